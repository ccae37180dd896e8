// Before 4.11, the SCC restricted listed the group system:authenticated. OpenShift creates that SCC once and does not
// overwrite it, so a cluster that was installed then keeps the grant through every upgrade.
import { nameOf } from '../../k8s/object.js';
import type { Scc } from '../../k8s/scc.js';
import { LAST_WITH_OPEN_RESTRICTED } from '../../releases/names.js';
import { type Release, releaseOf } from '../../releases/release.js';
import { simulate } from '../simulate.js';
import { type JudgedWorkload, perSimulation, type Simulation } from '../simulation.js';
import { underScc } from '../what-if.js';

const restrictedOf = ({ defaults }: Release): Scc => defaults.sccs.find((scc) => nameOf(scc) === 'restricted')!;

function afterUpgrade({ expanded, scenario, release, manifests }: Simulation): Simulation {
  const { groups } = restrictedOf(releaseOf(LAST_WITH_OPEN_RESTRICTED));
  // Only verdicts are read of this simulation, so the SCC's place is never shown.
  const kept = { object: { ...restrictedOf(release), groups }, origin: manifests[0]!.origin };
  const settings = { ...expanded.settings, existing: [kept, ...(expanded.settings.existing ?? [])] };
  return simulate({ ...expanded, settings }, scenario);
}

const upgraded = (simulation: Simulation): Simulation =>
  perSimulation(simulation, ['upgraded'], () => afterUpgrade(simulation));

/** The workload on a cluster that was upgraded from 4.10 or earlier, if it fares otherwise there. */
export function onUpgradedCluster(simulation: Simulation, workload: JudgedWorkload): JudgedWorkload | undefined {
  const { release, expanded, workloads } = simulation;
  // A saved cluster shows its own grants.
  if (!release.has.v2Sccs || expanded.settings.cluster) return undefined;
  // The grant matters only to a pod that gets as far as that SCC, and that it would admit.
  const { candidates = [] } = workload.answer.trace.scc ?? {};
  const first = candidates.find(({ name, outcome }) => name === 'restricted' || outcome === 'chosen');
  if (first?.outcome !== 'unusable' || underScc(simulation, workload, restrictedOf(release))?.violations.length !== 0)
    return undefined;
  const there = upgraded(simulation).workloads[workloads.indexOf(workload)];
  return there && (there.answer.allowed !== workload.answer.allowed || there.scc !== workload.scc) ? there : undefined;
}
