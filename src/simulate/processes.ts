import { unreadImage } from '../core/base-images.js';
import { CAPABILITIES, type Image, type NamedImage } from '../core/image.js';
import { listed } from '../core/phrases.js';
import { valueAt } from '../k8s/field-path.js';
import {
  type Container,
  type ContainerEntry,
  containersOf,
  isWindows,
  type Pod,
  type WholeContainer,
} from '../k8s/pod.js';
import type { KubeObject } from '../k8s/object.js';
import { container as containerShape } from '../k8s/schema/container.js';
import { conform } from '../k8s/shape.js';
import { type JudgedWorkload, perSimulation, type Simulation } from './simulation.js';

/** A container as the runtime starts it: its pod after admission, and its image. */
export interface Process extends ContainerEntry {
  container: WholeContainer;
  workload: JudgedWorkload;
  pod: Pod;
  /** A config map of the install, in its namespace. */
  configMapNamed: (name: string) => KubeObject | undefined;
  /** Unless `hasImage`, only what its name tells. */
  image: Image;
  hasImage: boolean;
  /** Unset where it is left to an image whose user is unknown. */
  uid?: number;
  /** False if it runs as the image's own user. */
  isUidFromPod: boolean;
  /** Whether an SCC chose it, so that it is none of the image's. */
  isUidAssigned: boolean;
  /** The primary group first. */
  groups: number[];
  /** The capabilities that any program in it can have at most. */
  bounding: ReadonlySet<string>;
  /** With no_new_privs, no setuid program or file capability gives it more than it has. */
  hasNoNewPrivileges: boolean;
  commandLine: string[];
  cache: Simulation['expanded']['cache'];
}

/** CRI-O's, which are fewer than Docker's. */
const DEFAULT_CAPABILITIES = 'CHOWN DAC_OVERRIDE FSETID FOWNER SETGID SETUID SETPCAP NET_BIND_SERVICE KILL'.split(' ');

/** A name fits a container's own, or its image with or without tag, digest, registry and path. */
function isImageFor(name: string, { name: containerName, image = '' }: Container): boolean {
  const repository = image.replace(/@.*/, '').replace(/:[^/:]*$/, '');
  return (
    name === containerName ||
    [image, image.replace(/@.*/, ''), repository].some((each) => each === name || each.endsWith(`/${name}`))
  );
}

/** An image that was given wins over one that was pulled. */
export function imageFor(images: readonly NamedImage[], container: Container): Image | undefined {
  return (
    images.findLast(
      ({ name, isPulled, isFound }) => !isPulled && !isFound && name !== undefined && isImageFor(name, container),
    ) ??
    images.findLast(({ name }) => name === undefined) ??
    images.find(({ name }) => name === container.image)
  )?.image;
}

function boundingSetOf({ securityContext }: Container): Set<string> {
  const names = (list: readonly string[] = []): string[] => list.map((name) => name.toUpperCase().replace(/^CAP_/, ''));
  const [add, drop] = [names(securityContext?.capabilities?.add), names(securityContext?.capabilities?.drop)];
  if (securityContext?.privileged) return new Set(CAPABILITIES);
  const base = drop.includes('ALL') ? [] : add.includes('ALL') ? CAPABILITIES : DEFAULT_CAPABILITIES;
  return new Set([...base, ...add].filter((name) => !drop.includes(name)));
}

export function imageUid({ user, accounts }: Image): number | undefined {
  const [name] = user?.value.split(':') ?? [];
  if (name === undefined || /^\d*$/.test(name)) return name === undefined ? undefined : Number(name);
  return accounts.find((account) => account.name === name)?.uid;
}

function processOf(
  workload: JudgedWorkload,
  pod: Pod,
  entry: ContainerEntry,
  given: Image | undefined,
): Omit<Process, 'configMapNamed' | 'cache'> {
  const image = given ?? unreadImage(entry.container.image);
  const container = conform(entry.container, containerShape).value as WholeContainer;
  const shared = pod.spec.securityContext ?? {};
  const { runAsUser = shared.runAsUser, runAsGroup = shared.runAsGroup } = container.securityContext ?? {};
  const writtenUids = [['spec'], entry.path].map((path) =>
    valueAt(workload.pod.object, [...path, 'securityContext', 'runAsUser']),
  );
  const uid = runAsUser ?? imageUid(image);
  // The kubelet passes on only the user of `USER uid:gid`. CRI-O takes the groups from /etc/passwd and /etc/group.
  const userName = runAsUser === undefined ? image.user?.value.split(':')[0] : undefined;
  const account = image.accounts.find((each) => each.name === userName || (uid !== undefined && each.uid === uid));
  const memberships = shared.supplementalGroupsPolicy === 'Strict' ? [] : (account?.groups ?? []);
  const ofPod = [...(shared.supplementalGroups ?? []), ...(shared.fsGroup === undefined ? [] : [shared.fsGroup])];
  const { command, args } = container;
  return {
    ...entry,
    container,
    workload,
    pod,
    image,
    hasImage: given !== undefined,
    uid,
    isUidFromPod: runAsUser !== undefined,
    isUidAssigned: runAsUser !== undefined && !writtenUids.includes(runAsUser),
    groups: [runAsGroup ?? account?.gid ?? 0, ...memberships, ...ofPod],
    bounding: boundingSetOf(container),
    hasNoNewPrivileges: container.securityContext?.allowPrivilegeEscalation === false,
    commandLine: [...(command ?? image.entrypoint), ...(args ?? (command ? [] : image.command))],
  };
}

function configMapsOf(simulation: Simulation): Map<string, KubeObject> {
  const configMaps = (): KubeObject[] =>
    simulation.manifests.map(({ object }) => object).filter(({ kind }) => kind === 'ConfigMap');
  return perSimulation(
    simulation,
    ['config maps'],
    () => new Map(configMaps().map((each) => [`${each.metadata.namespace}/${each.metadata.name}`, each])),
  );
}

/** The containers of the Linux pods that were admitted. */
export function processesOf(simulation: Simulation): Process[] {
  const { images = [] } = simulation.expanded.settings;
  return perSimulation(simulation, ['processes'], () =>
    simulation.workloads.flatMap((workload) => {
      const pod = workload.answer.allowed ? (workload.answer.object as Pod) : undefined;
      if (!pod || isWindows(pod.spec)) return [];
      return containersOf(pod.spec).map((entry) => ({
        ...processOf(workload, pod, entry, imageFor(images, entry.container)),
        cache: simulation.expanded.cache,
        configMapNamed: (name: string) => configMapsOf(simulation).get(`${workload.ref.namespace}/${name}`),
      }));
    }),
  );
}

const containersIn = ({ workloads }: Simulation): Container[] =>
  workloads.flatMap(({ pod }) => containersOf(pod.object.spec)).map(({ container }) => container);

/** Each NAME of `--image`, and whether it fits a container here. */
export function imageNamesIn(simulation: Simulation): { name: string; isUsed: boolean }[] {
  return (simulation.expanded.settings.images ?? []).flatMap(({ name, isPulled, isFound }) =>
    name === undefined || isPulled || isFound
      ? []
      : { name, isUsed: containersIn(simulation).some((container) => isImageFor(name, container)) },
  );
}

/** The images of admitted pods, where none was given or pulled. Otherwise `imageAssumptions` names those that lack. */
export function unreadImagesIn(simulation: Simulation): string[] {
  const { images = [], unpulled } = simulation.expanded.settings;
  if (images.some(({ isFound }) => !isFound) || unpulled) return [];
  // A Dockerfile that was found leaves out its base image.
  return processesOf(simulation).flatMap(({ container, image }) => (!image.isComplete && container.image) || []);
}

/** What the images that were given leave unjudged. */
export function imageAssumptions(simulation: Simulation): string[] {
  const { images = [], unpulled } = simulation.expanded.settings;
  if (images.every(({ isFound }) => isFound)) return [];
  const without = new Set(
    containersIn(simulation)
      .filter((container) => !imageFor(images, container))
      .map(({ image, name }) => image ?? name),
  );
  const partial = new Set(
    processesOf(simulation)
      .filter(({ image, hasImage }) => hasImage && !image.isComplete)
      .map(({ image }) => image.file),
  );
  const isWaiting = simulation.workloads.some(
    ({ answer, pod }) =>
      !answer.allowed && containersOf(pod.object.spec).some(({ container }) => imageFor(images, container)),
  );
  return [
    ...(isWaiting
      ? ["A refused pod's image is not judged, since admission decides its user; check again once it is admitted."]
      : []),
    ...[...partial].map(
      (file) =>
        `${file} says nothing of its base image, whose user, paths and programs are unknown; give the built image to have them judged.`,
    ),
    ...(without.size > 0 && !unpulled
      ? [`No --image was given for ${listed([...without].map(String))}, so those containers were not judged for it.`]
      : []),
  ];
}
