import { scoreOf } from '../../../admission/scc/order.js';
import { ensure, memoize } from '../../../core/collections.js';
import { titleOf } from '../../../k8s/object.js';
import { REQUIRED_SCC_ANNOTATION, type Scc } from '../../../k8s/scc.js';
import { hostAccessAllowedBy } from '../../../reach/host-access.js';
import type { Release } from '../../../releases/release.js';
import { PIPELINES_SCC, runsAsPipeline } from '../../../simulate/add-ons/openshift-pipelines.js';
import { placeOfAccess } from '../../../simulate/scc-grants.js';
import type { JudgedWorkload, Simulation } from '../../../simulate/simulation.js';
import { underScc } from '../../../simulate/what-if.js';
import type { Rule } from '../../rule.js';
import { isDefaultScc } from '../../scc/default-sccs.js';
import { accountPlace } from '../../workload-words.js';

const CAPABILITY_POINTS = 10_000;

const scoresIn = memoize((release: Release) => memoize((scc: Scc) => scoreOf(scc, release)));

/** The strictest default SCC that admits the pod as it is written, if that allows clearly less than the one it gets. */
function stricterScc(
  simulation: Simulation,
  workload: JudgedWorkload,
  current: Scc,
): { scc: Scc; assignsUid: boolean } | undefined {
  const score = scoresIn(simulation.release);
  const tier = (scc: Scc): number => Math.floor(score(scc) / CAPABILITY_POINTS);
  const [isOpen, currentTier] = [hostAccessAllowedBy(current) !== undefined, tier(current)];
  // The server's score overlooks host PID and IPC, and capabilities that are as strong as privileged.
  const isStricter = (scc: Scc): boolean =>
    hostAccessAllowedBy(scc) ? isOpen && tier(scc) < currentTier : isOpen || tier(scc) < currentTier;
  const candidates = simulation.state.sccs
    .ordered()
    .filter((scc) => isStricter(scc) && isDefaultScc(simulation, scc.metadata.name));
  for (const scc of candidates.sort((a, b) => score(a) - score(b))) {
    const outcome = underScc(simulation, workload, scc);
    if (outcome?.violations.length !== 0) continue;
    const uids = (spec: typeof outcome.pod.spec): string =>
      String(spec.containers?.map(({ securityContext }) => securityContext?.runAsUser));
    return {
      scc,
      assignsUid: uids(outcome.pod.spec) !== uids(underScc(simulation, workload, current)?.pod.spec ?? {}),
    };
  }
  return undefined;
}

/** Install modes that are alike share their workloads. */
const known = new WeakMap<JudgedWorkload, ReturnType<typeof stricterScc>[]>();

export const sccExcessive: Rule<'audit/scc-excessive'> = {
  id: 'audit/scc-excessive',
  level: 'warning',
  summary: 'A stricter SCC would admit the workload unchanged.',
  *audit(simulation) {
    for (const workload of simulation.workloads) {
      // OpenShift Pipelines grants this, and not the install.
      if (runsAsPipeline(workload) && workload.scc === PIPELINES_SCC) continue;
      const winner = workload.answer.trace.scc?.candidates.find(({ name }) => name === workload.scc);
      const current = winner && simulation.state.sccs.get(winner.name);
      const stricter = current && ensure(known, workload, () => [stricterScc(simulation, workload, current)])[0];
      if (!winner || !stricter) continue;
      const { name } = stricter.scc.metadata;
      const pin = simulation.release.has.requiredScc
        ? `, or annotate the pod template ${REQUIRED_SCC_ANNOTATION}: ${name}`
        : '';
      yield {
        title: `${titleOf(workload.ref)} runs under ${winner.name}, although ${name} would admit it`,
        label: `its pods ask for nothing that ${name} refuses`,
        help: `grant ${name} in place of ${winner.name}${pin}${stricter.assignsUid ? "; it then runs as an assigned UID, not as its image's user" : ''}`,
        subject: winner.name,
        place:
          (winner.access && placeOfAccess({ manifestOf: simulation.originOf }, winner.name, winner.access)) ??
          accountPlace(workload),
        object: workload.ref,
      };
    }
  },
};
