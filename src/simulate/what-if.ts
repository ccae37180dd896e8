import { defaultPodIn } from '../admission/pod-defaults.js';
import type { Admitted } from '../admission/request.js';
import { accessesTo, sccUser } from '../admission/scc/access.js';
import { constraintsOf } from '../admission/scc/constraints.js';
import { select } from '../admission/scc/selection.js';
import type { Fill, SccAccess, SccTrace, SccViolation } from '../admission/scc/trace.js';
import { tryScc } from '../admission/scc/trial.js';
import { allocationAround } from '../admission/state/allocation.js';
import { alignSeccomp } from '../admission/storage.js';
import { OTHER_NAMESPACE } from '../core/install.js';
import type { Namespace } from '../k8s/namespace.js';
import type { Pod } from '../k8s/pod.js';
import { accountUser, podIdentity, type User } from '../k8s/rbac.js';
import type { Scc } from '../k8s/scc.js';
import { conform } from '../k8s/shape.js';
import type { Release } from '../releases/release.js';
import { type JudgedWorkload, perSimulation, type Simulation } from './simulation.js';

export interface Outcome {
  violations: SccViolation[];
  fills: Fill[];
  pod: Pod;
}

function defaulted(given: Pod, release: Release): Pod {
  const pod = conform(given, undefined).value as Pod;
  defaultPodIn(pod, release);
  return pod;
}

/** What an SCC would make of a workload's pod, if it were usable and tried. None if the SCC is incomplete. */
export function underScc(simulation: Simulation, workload: JudgedWorkload, scc: Scc): Outcome | undefined {
  return tryIn(simulation, workload.ref.namespace, workload.pod.object, scc);
}

export function tryIn(
  { state, release }: Simulation,
  namespaceName: string,
  given: Pod,
  scc: Scc,
): Outcome | undefined {
  const namespace = state.namespace(namespaceName);
  const constraints = namespace && constraintsOf(scc, namespace);
  if (!constraints || !('scc' in constraints)) return undefined;
  const draft = tryScc(defaulted(given, release), constraints, release);
  // Older servers copy seccomp settings between field and annotation after selection, and then check again.
  const isCheckedAgain =
    release.has.seccompFieldCopiedToAnnotation && draft.violations.length === 0 && alignSeccomp(draft.pod, release);
  return isCheckedAgain ? tryScc(draft.pod, constraints, release) : draft;
}

/** A simulation of just this workload, as if admission had made `pod` of it. Only rules on processes can read it. */
export function runningAs(simulation: Simulation, workload: JudgedWorkload, pod: Pod): Simulation {
  const answer: Admitted = { allowed: true, object: pod, warnings: [], trace: workload.answer.trace };
  return { ...simulation, workloads: [{ ...workload, answer }] };
}

/** Every way in which a workload's pod may use an SCC: through its own account, and through whoever asks for it. */
export function accessesOf(
  simulation: Simulation,
  { ref: { namespace }, account, creator, hub }: JudgedWorkload,
  scc: Scc,
): SccAccess[] {
  const { rbac, sccs } = hub ?? simulation.state;
  const find = (): SccAccess[] =>
    [
      sccUser(rbac, 'serviceaccount', podIdentity(namespace, account), namespace),
      sccUser(rbac, 'user', creator, namespace),
    ].flatMap((user) => [...accessesTo(scc, user)]);
  const { name } = scc.metadata;
  // Only a stored SCC is known by its name.
  return sccs.get(name) === scc
    ? perSimulation(simulation, ['accesses', name, namespace, account, creator, Boolean(hub)], find)
    : find();
}

/** SCC selection alone, which does not ask whether the namespace is exempt or the account exists. */
export function selectionFor({ state, release }: Simulation, namespace: Namespace, user: User, given: Pod): SccTrace {
  return select({ state, namespace, user, pod: defaulted(given, release), mayFill: () => true }).trace;
}

/** SCC selection for the plainest pod of an unrelated namespace. */
export function plainPodSelection(simulation: Simulation): SccTrace {
  const namespace = {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: OTHER_NAMESPACE, annotations: allocationAround(1_000_000_000) },
  };
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: {}, spec: { containers: [{ name: 'app' }] } };
  return selectionFor(simulation, namespace, accountUser('kube-system', 'replicaset-controller'), pod);
}
