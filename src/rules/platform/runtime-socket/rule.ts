import { unique } from '../../../core/collections.js';
import { type RuleResult, SEVERITIES, type Severity } from '../../../core/finding.js';
import { isBelow } from '../../../core/image.js';
import { titleOf } from '../../../k8s/object.js';
import type { JudgedWorkload } from '../../../simulate/simulation.js';
import { type HostMount, hostMountsOf } from '../../host-mounts.js';
import type { Rule } from '../../rule.js';
import { podPlace } from '../../workload-words.js';
import { runtimeSocketLogs } from './logs.js';
import { CRIO_SOCKET, otherRuntimeAt } from './paths.js';

/** The types of hostPath for which the kubelet waits until the path exists. */
const MUST_EXIST = ['Socket', 'File', 'Directory'];

/** How sure it is that the pod fails for lack of this mount; unset if it has what it needs. */
function severityOf({ path, type }: HostMount, isSocket: boolean, all: readonly HostMount[]): Severity | undefined {
  if (MUST_EXIST.includes(type)) return 'error';
  // An image that runs its own daemon makes these paths itself.
  if (all.some(({ container }) => /\bdind\b/.test(String(container.image)))) return undefined;
  const mounts = (pattern: RegExp): boolean => all.some((each) => pattern.test(each.path));
  if (mounts(/^\/(?:run\/crio|var\/lib\/containers)(?:\/|$)/)) return undefined;
  if (!isSocket) {
    // Log shippers mount Docker's directory only because the links in /var/log may lead there.
    if (!isBelow(path, '/var/lib/docker/containers')) return 'note';
    return mounts(/^\/(?:var(?:\/log(?:\/pods)?)?)?$/) ? undefined : 'warning';
  }
  const sockets = all.map((each) => otherRuntimeAt(each.path)).filter((row) => row?.isSocket);
  const isProbe = unique(sockets.map((row) => row?.runtime)).length > 1;
  return isProbe || all.some((each) => isBelow(CRIO_SOCKET, each.path)) ? 'note' : 'warning';
}

function resultsFor(workload: JudgedWorkload): RuleResult[] {
  const mounts = hostMountsOf(workload.pod.object.spec);
  return mounts.flatMap((mount) => {
    const { runtime, isSocket = false } = otherRuntimeAt(mount.path) ?? {};
    const severity = runtime && severityOf(mount, isSocket, mounts);
    if (!severity) return [];
    const outcome = severity === 'error' ? `with type: ${mount.type} the pod never starts` : 'the mount is empty';
    return {
      severity,
      title: `${titleOf(workload.ref)} mounts the ${isSocket ? 'socket' : 'files'} of ${runtime}, which OpenShift does not run`,
      label: `its nodes run CRI-O and have no ${mount.written}, so ${outcome}`,
      help: isSocket
        ? `if the program speaks the CRI, mount /var${CRIO_SOCKET}; if it needs ${runtime}'s own API, choose a mode that needs no socket, or build images with Buildah`
        : 'container logs are in /var/log/pods, and images in /var/lib/containers; mount those, or remove the volume',
      place: podPlace(workload, mount.volumeField),
      object: workload.ref,
    };
  });
}

const rank = ({ severity = 'note' }: RuleResult): number => SEVERITIES.indexOf(severity);

export const runtimeSocket: Rule<'platform/runtime-socket'> = {
  id: 'platform/runtime-socket',
  level: 'warning',
  summary: 'A pod mounts the socket of Docker or containerd, and OpenShift runs CRI-O.',
  // No grant would help, so refused pods are reported too. Each gets its surest result.
  check: ({ workloads }) =>
    workloads.flatMap((workload) =>
      resultsFor(workload)
        .sort((a, b) => rank(a) - rank(b))
        .slice(0, 1),
    ),
  logs: runtimeSocketLogs,
};
