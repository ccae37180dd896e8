import type { FieldPath } from './field-path.js';
import type { KubeObject, ObjectMeta } from './object.js';

export interface SeLinuxOptions {
  user?: string;
  role?: string;
  type?: string;
  level?: string;
}

/** A seccomp or an AppArmor profile. */
export interface Profile {
  type?: string;
  localhostProfile?: string;
}

/** What both a pod and a container may set. */
export interface SharedSecurityContext {
  runAsUser?: number;
  runAsGroup?: number;
  runAsNonRoot?: boolean;
  seLinuxOptions?: SeLinuxOptions;
  seccompProfile?: Profile;
  appArmorProfile?: Profile;
  windowsOptions?: { hostProcess?: boolean };
}

export interface PodSecurityContext extends SharedSecurityContext {
  fsGroup?: number;
  supplementalGroups?: number[];
  supplementalGroupsPolicy?: string;
  sysctls?: { name?: string; value?: string }[];
}

export interface SecurityContext extends SharedSecurityContext {
  privileged?: boolean;
  allowPrivilegeEscalation?: boolean;
  readOnlyRootFilesystem?: boolean;
  procMount?: string;
  capabilities?: { add?: string[]; drop?: string[] };
}

export interface Handler {
  httpGet?: { host?: string };
  tcpSocket?: { host?: string };
}

export interface Container {
  name: string;
  image?: string;
  securityContext?: SecurityContext;
  ports?: { containerPort?: number; hostPort?: number }[];
  volumeMounts?: { name?: string; mountPath?: string; readOnly?: boolean }[];
  livenessProbe?: Handler;
  readinessProbe?: Handler;
  startupProbe?: Handler;
  lifecycle?: { postStart?: Handler; preStop?: Handler };
}

/** A container with the fields that only the kubelet and the runtime read. Decoding does not check their types. */
export interface WholeContainer extends Container {
  command?: string[];
  args?: string[];
  workingDir?: string;
  restartPolicy?: string;
  env?: { name?: string; value?: string; valueFrom?: object }[];
  envFrom?: object[];
  ports?: { containerPort?: number; hostPort?: number; protocol?: string; hostIP?: string }[];
  volumeMounts?: { name?: string; mountPath?: string; readOnly?: boolean; subPath?: string; subPathExpr?: string }[];
}

export interface ProjectedSource {
  serviceAccountToken?: { path?: string; audience?: string; expirationSeconds?: number };
  configMap?: { name?: string; items?: { key?: string; path?: string }[] };
  downwardAPI?: { items?: { path?: string; fieldRef?: { apiVersion?: string; fieldPath?: string } }[] };
}

export interface Volume {
  name: string;
  hostPath?: { path?: string; type?: string };
  csi?: { driver?: string };
  flexVolume?: { driver?: string };
  projected?: { sources?: ProjectedSource[] };
  persistentVolumeClaim?: { claimName?: string; readOnly?: boolean };
  [source: string]: unknown;
}

export interface PodSpec {
  restartPolicy?: string;
  containers?: Container[];
  initContainers?: Container[];
  ephemeralContainers?: Container[];
  volumes?: Volume[];
  securityContext?: PodSecurityContext;
  serviceAccountName?: string;
  serviceAccount?: string;
  automountServiceAccountToken?: boolean;
  hostNetwork?: boolean;
  hostPID?: boolean;
  hostIPC?: boolean;
  hostUsers?: boolean;
  os?: { name?: string };
  schedulingGates?: unknown[];
}

export interface PodTemplate {
  metadata: ObjectMeta;
  spec: PodSpec;
}

export interface Pod extends KubeObject {
  spec: PodSpec;
}

export const CONTAINER_LISTS = ['initContainers', 'containers', 'ephemeralContainers'] as const;
export type ContainerList = (typeof CONTAINER_LISTS)[number];

export interface ContainerEntry {
  container: Container;
  list: ContainerList;
  index: number;
  /** From the pod's root. */
  path: FieldPath;
}

/** Init, regular and ephemeral containers: the order in which the API server reports on them. */
export function containersOf(spec: PodSpec): ContainerEntry[] {
  const entries: ContainerEntry[] = [];
  for (const list of CONTAINER_LISTS)
    spec[list]?.forEach((container, index) => entries.push({ container, list, index, path: ['spec', list, index] }));
  return entries;
}

export function isPod(object: KubeObject): object is Pod {
  return object.kind === 'Pod' && object.apiVersion === 'v1';
}

export function isWindows(spec: PodSpec): boolean {
  return spec.os?.name === 'windows';
}

export function accountOf(spec: PodSpec): string {
  return spec.serviceAccountName || spec.serviceAccount || 'default';
}

const VOLUME_FIELDS = `awsElasticBlockStore azureDisk azureFile cephfs cinder configMap csi downwardAPI emptyDir ephemeral
  fc flexVolume flocker gcePersistentDisk gitRepo glusterfs hostPath image iscsi nfs persistentVolumeClaim
  photonPersistentDisk portworxVolume projected quobyte rbd scaleIO secret storageos vsphereVolume`;
export const VOLUME_SOURCES: ReadonlySet<string> = new Set(VOLUME_FIELDS.split(/\s+/));

/** The field that gives a volume its source, such as `hostPath`. */
export function sourceOf(volume: Volume): string | undefined {
  return Object.keys(volume).find((field) => VOLUME_SOURCES.has(field));
}

/** The sysctl that gives the lowest port which any user may bind. */
export const UNPRIVILEGED_PORT_START = 'net.ipv4.ip_unprivileged_port_start';

export const SECCOMP_POD_ANNOTATION = 'seccomp.security.alpha.kubernetes.io/pod';
export const SECCOMP_CONTAINER_PREFIX = 'container.seccomp.security.alpha.kubernetes.io/';
export const APPARMOR_PREFIX = 'container.apparmor.security.beta.kubernetes.io/';

/** The field for a profile as annotations name it; none for a name that no field can express. */
export function profileFromName(name: string): Profile | undefined {
  if (name === 'runtime/default') return { type: 'RuntimeDefault' };
  if (name === 'unconfined') return { type: 'Unconfined' };
  const localhostProfile = name.startsWith('localhost/') && name.slice('localhost/'.length);
  return localhostProfile ? { type: 'Localhost', localhostProfile } : undefined;
}

export function seccompProfileFromName(name: string): Profile | undefined {
  return profileFromName(name === 'docker/default' ? 'runtime/default' : name);
}

export function profileName({ type, localhostProfile }: Profile): string {
  if (type === 'RuntimeDefault') return 'runtime/default';
  if (type === 'Unconfined') return 'unconfined';
  return type === 'Localhost' && localhostProfile !== undefined ? `localhost/${localhostProfile}` : '';
}
