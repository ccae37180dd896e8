import { type Manifest, placeOf } from '../core/manifest.js';
import { type FieldPath, startsWith } from '../k8s/field-path.js';
import { groupOf, type KubeObject, nameOf, type OwnerReference } from '../k8s/object.js';
import { accountOf, type Pod, type Volume } from '../k8s/pod.js';
import { accountUser, type User } from '../k8s/rbac.js';
import { templateOf, type WorkloadKind, workloadKindOf } from '../k8s/workload.js';

/** The pod that a workload leads to, placed where its fields are written, and who asks for it. */
export interface PodRequest {
  pod: Manifest<Pod>;
  account: string;
  creator: User;
}

/** `oc get all` prints the pods of builds, which are privileged. */
const BUILD_CONTROLLER = accountUser('openshift-infra', 'build-controller');

/** The user for a `controller` in the table of kinds. */
export function controllerUser(controller: string): User {
  const [name = '', namespace = 'kube-system'] = controller.split('/').reverse();
  return accountUser(namespace, name);
}

export function controllerOf({
  metadata,
}: KubeObject): Required<Pick<OwnerReference, 'apiVersion' | 'kind' | 'name'>> | undefined {
  const { apiVersion, kind, name } = metadata.ownerReferences?.find(({ controller }) => controller) ?? {};
  return apiVersion && kind && name ? { apiVersion, kind, name } : undefined;
}

/** A StatefulSet's pod mounts a claim for each template, ahead of its own volumes and in place of any of the same name. */
function volumesOf(
  workload: KubeObject,
  written: readonly Volume[],
  template: FieldPath,
): { volume: Volume; path: FieldPath }[] {
  const { volumeClaimTemplates = [] } =
    workload.kind === 'StatefulSet' ? (workload['spec'] as { volumeClaimTemplates?: Partial<KubeObject>[] }) : {};
  const claims = volumeClaimTemplates.map(({ metadata: { name = '' } = {} }, index) => ({
    volume: { name, persistentVolumeClaim: { claimName: `${name}-${nameOf(workload)}-0` } },
    path: ['spec', 'volumeClaimTemplates', index],
  }));
  const own = written.map((volume, index) => ({ volume, path: [...template, 'spec', 'volumes', index] }));
  return [...claims, ...own.filter(({ volume }) => !claims.some((claim) => claim.volume.name === volume.name))];
}

function podName(workload: KubeObject): Pod['metadata'] {
  const { name, generateName } = workload.metadata;
  if (workload.kind === 'Pod') return name ? { name } : { generateName };
  return workload.kind === 'StatefulSet' ? { name: `${nameOf(workload)}-0` } : { generateName: `${nameOf(workload)}-` };
}

/** `person` is who creates a Pod that no controller owns. */
export function podRequestOf(workload: Manifest, kind: WorkloadKind, person: User): PodRequest {
  const { object } = workload;
  const { metadata: { labels, annotations } = {}, spec: written = {} } = templateOf(object) ?? {};
  const volumes = volumesOf(object, written.volumes ?? [], kind.template);
  // An exported pod may have been debugged, and no pod can be created with ephemeral containers.
  const { ephemeralContainers: _, ...spec } = { ...written, volumes: volumes.map(({ volume }) => volume) };
  const metadata = { ...podName(object), namespace: object.metadata.namespace, labels, annotations };

  const annotationPaths = Object.keys(annotations ?? {}).map((key) => ['metadata', 'annotations', key]);
  const moved = [
    ...volumes.map(({ path }, index) => ({ path: ['spec', 'volumes', index], to: placeOf(workload, path) })),
    ...(workload.moved
      ? annotationPaths.map((path) => ({ path, to: placeOf(workload, [...kind.template, ...path]) }))
      : []),
    ...(workload.moved ?? [])
      .filter(({ path }) => startsWith(path, [...kind.template, 'spec']))
      .map(({ path, to }) => ({ path: path.slice(kind.template.length), to })),
  ];
  const owner = controllerOf(object);
  const controller = kind.controller ?? (owner && workloadKindOf(owner)?.controller);
  const isBuild = owner?.kind === 'Build' && groupOf(owner.apiVersion) === 'build.openshift.io';
  return {
    pod: { object: { apiVersion: 'v1', kind: 'Pod', metadata, spec }, origin: placeOf(workload, kind.template), moved },
    account: accountOf(spec),
    creator: controller ? controllerUser(controller) : isBuild ? BUILD_CONTROLLER : person,
  };
}
