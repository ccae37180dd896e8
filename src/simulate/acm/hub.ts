import { admit } from '../../admission/admit.js';
import { grantsRights } from '../../core/contents.js';
import type { ExpandedInstall } from '../expand.js';
import { type JudgedWorkload, perSimulation, type Simulation } from '../simulation.js';

/** A workload beside a policy stays on the hub, so it is judged without the grants that the policy sends to other clusters. */
export function onTheHub(
  simulation: Simulation,
  workload: JudgedWorkload,
  simulate: (part: ExpandedInstall) => Simulation,
): JudgedWorkload {
  const { expanded } = simulation;
  const { policyOf } = expanded;
  if (policyOf.size === 0 || policyOf.has(workload.manifest.origin) || !workload.answer.allowed) return workload;
  const hub = perSimulation(simulation, ['hub'], () => {
    const manifests = expanded.manifests.filter(
      ({ object, origin }) => !(policyOf.has(origin) && grantsRights(object)),
    );
    return manifests.length < expanded.manifests.length ? simulate({ ...expanded, manifests }).state : undefined;
  });
  if (!hub) return workload;
  const answer = admit(hub, { user: workload.creator, operation: 'CREATE', object: workload.pod.object });
  return { ...workload, answer, scc: answer.allowed ? answer.trace.scc?.chosen : undefined, hub };
}
