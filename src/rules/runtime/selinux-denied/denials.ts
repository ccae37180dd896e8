import { groupBy } from '../../../core/collections.js';
import { isBelow } from '../../../core/image.js';
import { valueAt } from '../../../k8s/field-path.js';
import { type Container, type PodSpec, type Volume, type WholeContainer } from '../../../k8s/pod.js';
import { type JudgedWorkload, perSimulation, type Simulation } from '../../../simulate/simulation.js';
import { type HostMount, hostMountsOf } from '../../host-mounts.js';
import { otherRuntimeAt } from '../../platform/runtime-socket/paths.js';
import { hostLabelOf } from './labels.js';

export const CONFINED = 'container_t';
export const LOG_READER = 'container_logreader_t';
export const UNCONFINED = 'spc_t';

export interface Denial extends HostMount {
  /** The type that the container has. */
  domain: string;
  label?: string;
  what: 'use' | 'write' | 'device' | 'claim';
  /** The least type that may do it; unset where a type is not the remedy. */
  needs?: typeof LOG_READER | typeof UNCONFINED;
}

/**
 * CRI-O gives no label to a container that is privileged or shares the node's PIDs, IPC or, by default, network
 * (server/container_create.go), and it then runs as spc_t. A container without a type has its pod's.
 */
function domainOf(spec: PodSpec, { securityContext: own }: Container): string {
  if (own?.privileged || spec.hostPID || spec.hostIPC || spec.hostNetwork) return UNCONFINED;
  return own?.seLinuxOptions?.type || spec.securityContext?.seLinuxOptions?.type || CONFINED;
}

/** Many manifests leave out readOnly on what they only read, so that alone does not show a write. */
const isWritten = ({ isReadOnly, type, path }: HostMount): boolean =>
  !isReadOnly &&
  (type.endsWith('OrCreate') || /^\/(?:opt|etc)\/cni(?:\/|$)|\/kubelet-plugins\/|^\/opt\/.*data/.test(path));

function denialOf(mount: HostMount, domain: string): Pick<Denial, 'what' | 'needs'> | undefined {
  const { allows } = hostLabelOf(mount.path);
  if (allows === 'undecided') return undefined;
  if (allows === 'device') return { what: 'device' };
  if (allows === 'read' || (allows === 'log' && domain === LOG_READER))
    return isWritten(mount) ? { what: 'write', needs: UNCONFINED } : undefined;
  return { what: 'use', needs: allows === 'log' && mount.isReadOnly ? LOG_READER : UNCONFINED };
}

/** The paths to which the install gives a container's label, with chcon or in a MachineConfig. */
function relabelledPaths(simulation: Simulation): string[] {
  return perSimulation(simulation, ['relabelled paths'], () => {
    const relabels = (value: unknown): boolean =>
      /container_file_t|svirt_sandbox_file_t|\bchcon\b/.test(JSON.stringify(value));
    if (simulation.manifests.some(({ object }) => object.kind === 'MachineConfig' && relabels(object))) return ['/'];
    return simulation.workloads.flatMap(({ pod: { object: pod } }) =>
      hostMountsOf(pod.spec).flatMap(({ container, path }) => {
        const { command, args } = container as WholeContainer;
        return relabels([command, args]) && domainOf(pod.spec, container) === UNCONFINED ? path : [];
      }),
    );
  });
}

/** The host path of the install's own PersistentVolume that a claim will get. */
function claimedHostPath(simulation: Simulation, namespace: string, name: string): Volume['hostPath'] {
  const byKind = perSimulation(simulation, ['objects by kind'], () =>
    groupBy(
      simulation.manifests.map(({ object }) => object),
      ({ kind }) => kind,
    ),
  );
  const volumes = byKind.get('PersistentVolume');
  if (!volumes) return undefined;
  const claim = byKind
    .get('PersistentVolumeClaim')
    ?.find(({ metadata }) => metadata.name === name && metadata.namespace === namespace);
  const [volumeName, storageClass] = ['volumeName', 'storageClassName'].map((key) => valueAt(claim, ['spec', key]));
  const volume = volumes.find((object) => {
    const reservedFor = valueAt(object, ['spec', 'claimRef', 'name']);
    if (volumeName || reservedFor) return volumeName ? volumeName === object.metadata.name : reservedFor === name;
    return storageClass !== undefined && storageClass === valueAt(object, ['spec', 'storageClassName']);
  });
  return valueAt(volume, ['spec', 'hostPath']) as Volume['hostPath'];
}

/** The mounts that SELinux denies to the containers of a workload's pod, given as it is written or as it is admitted. */
export function denialsIn(simulation: Simulation, { ref }: JudgedWorkload, spec: PodSpec): Denial[] {
  const hostPathOf = ({ hostPath, persistentVolumeClaim: claim }: Volume): Volume['hostPath'] =>
    claim?.claimName ? claimedHostPath(simulation, ref.namespace, claim.claimName) : hostPath;
  return hostMountsOf(spec, hostPathOf).flatMap((mount) => {
    const domain = domainOf(spec, mount.container);
    // Any other type is its author's choice, and may come from a policy of their own.
    const denial = [CONFINED, LOG_READER].includes(domain) && !otherRuntimeAt(mount.path) && denialOf(mount, domain);
    if (!denial || relabelledPaths(simulation).some((path) => isBelow(mount.path, path))) return [];
    const isClaim = !mount.volumeField.includes('hostPath');
    return { ...mount, domain, label: hostLabelOf(mount.path).label, ...(isClaim ? { what: 'claim' } : denial) };
  });
}

/** The least type that ends all these denials. */
export function typeFor(denials: readonly Denial[]): Denial['needs'] {
  return ([UNCONFINED, LOG_READER] as const).find((type) => denials.some(({ needs }) => needs === type));
}
