import { constraintsOf } from '../admission/scc/constraints.js';
import { accessesTo, sccUser } from '../admission/scc/access.js';
import { select } from '../admission/scc/selection.js';
import type { Fill, SccAccess, SccTrace, SccViolation } from '../admission/scc/trace.js';
import { allocationAround } from '../admission/state/allocation.js';
import { OTHER_NAMESPACE } from '../model/install.js';
import type { Namespace } from '../model/namespace.js';
import { accountUser, podIdentity, type User } from '../model/rbac.js';
import { tryScc } from '../admission/scc/trial.js';
import { defaultPodIn } from '../admission/pod-defaults.js';
import { alignSeccomp } from '../admission/storage.js';
import type { Pod } from '../model/pod.js';
import type { Scc } from '../model/scc.js';
import { conform } from '../model/shape.js';
import type { Release } from '../releases/release.js';
import { perScene } from './per-scene.js';
import type { JudgedWorkload, Scene } from './scene.js';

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
export function underScc(scene: Scene, workload: JudgedWorkload, scc: Scc): Outcome | undefined {
  return tryIn(scene, workload.ref.namespace, workload.pod.object, scc);
}

export function tryIn({ state, release }: Scene, namespaceName: string, given: Pod, scc: Scc): Outcome | undefined {
  const namespace = state.namespace(namespaceName);
  const constraints = namespace && constraintsOf(scc, namespace);
  if (!constraints || !('scc' in constraints)) return undefined;
  const draft = tryScc(defaulted(given, release), constraints, release);
  // Older servers copy seccomp settings between field and annotation after selection, and then check again.
  const isCheckedAgain =
    release.has.seccompFieldCopiedToAnnotation && draft.violations.length === 0 && alignSeccomp(draft.pod, release);
  return isCheckedAgain ? tryScc(draft.pod, constraints, release) : draft;
}

/** Every way in which a workload's pod may use an SCC: through its own account, and through whoever asks for it. */
export function accessesOf(
  scene: Scene,
  { ref: { namespace }, account, creator }: JudgedWorkload,
  scc: Scc,
): SccAccess[] {
  const { rbac, sccs } = scene.state;
  const find = (): SccAccess[] =>
    [
      sccUser(rbac, 'serviceaccount', podIdentity(namespace, account), namespace),
      sccUser(rbac, 'user', creator, namespace),
    ].flatMap((user) => [...accessesTo(scc, user)]);
  const { name } = scc.metadata;
  // Only a stored SCC is known by its name.
  return sccs.get(name) === scc ? perScene(scene, ['accesses', name, namespace, account, creator], find) : find();
}

/** SCC selection alone, which does not ask whether the namespace is exempt or the account exists. */
export function selectionFor({ state, release }: Scene, namespace: Namespace, user: User, given: Pod): SccTrace {
  return select({ state, namespace, user, pod: defaulted(given, release), mayFill: () => true }).trace;
}

/** SCC selection for the plainest pod of an unrelated namespace. */
export function plainPodSelection(scene: Scene): SccTrace {
  const namespace = {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: OTHER_NAMESPACE, annotations: allocationAround(1_000_000_000) },
  };
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: {}, spec: { containers: [{ name: 'app' }] } };
  return selectionFor(scene, namespace, accountUser('kube-system', 'replicaset-controller'), pod);
}
