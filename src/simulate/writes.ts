import { admit } from '../admission/admit.js';
import { subjectName } from '../admission/rbac/store.js';
import { affectsAdmission, type ClusterState, isDefinition } from '../admission/state/cluster-state.js';
import type { Manifest } from '../core/manifest.js';
import { isNamespace } from '../k8s/namespace.js';
import { type KubeObject, objectKey, refKey } from '../k8s/object.js';
import { isBinding, isRole, roleRefOf, type User } from '../k8s/rbac.js';
import { isScc } from '../k8s/scc.js';
import { identityOf } from './duplicates.js';
import { isJudged, isSccOfAnyVersion } from './expand.js';
import { CLUSTER_ADMIN } from './people.js';
import type { RefusedWrite } from './simulation.js';

/** What others depend on goes first, as Helm and operators order it. */
const FIRST_KINDS = [
  'Namespace',
  'SecurityContextConstraints',
  'ServiceAccount',
  'ClusterRole',
  'Role',
  'ClusterRoleBinding',
  'RoleBinding',
];

function inWritingOrder(manifests: readonly Manifest[]): Manifest[] {
  const rank = ({ object }: Manifest): number =>
    FIRST_KINDS.includes(object.kind) ? FIRST_KINDS.indexOf(object.kind) : FIRST_KINDS.length;
  return manifests.toSorted((a, b) => rank(a) - rank(b));
}

/** The input's bindings that name a user, and their roles. These count as existing before the user installs. */
export function rightsOf({ username, groups = [] }: User, manifests: readonly Manifest[]): Set<Manifest> {
  const ownGroups = groups.filter(
    (group) => group !== 'system:authenticated' && !group.startsWith('system:serviceaccounts'),
  );
  const bindings = manifests.filter(
    ({ object }) =>
      isBinding(object) &&
      object.subjects?.some((subject) =>
        subject.kind === 'Group' ? ownGroups.includes(subject.name ?? '') : subjectName(subject, object) === username,
      ),
  );
  const roles = new Set(bindings.map(({ object }) => refKey(roleRefOf(object))));
  return new Set([...bindings, ...manifests.filter(({ object }) => isRole(object) && roles.has(objectKey(object)))]);
}

/** Writes an install's objects to a cluster, and keeps track of what is stored and what is refused. */
export class Writer {
  readonly refused = new Map<Manifest, RefusedWrite>();
  /** By `refKey`. */
  readonly stored = new Map<string, Manifest>();
  readonly #state: ClusterState;
  /** Each puts back what a refused grant replaced. */
  readonly #undo: (() => void)[] = [];

  constructor(state: ClusterState) {
    this.#state = state;
  }

  install(manifests: readonly Manifest[], installer: User | undefined): void {
    const given = installer ? rightsOf(installer, manifests) : new Set(manifests);
    for (const manifest of given) {
      // A cluster admin may write anything, so only the kind's version and an SCC's own validity can stand in the way.
      const { object } = manifest;
      const mayFail =
        isJudged(object) && !isDefinition(object) && (isSccOfAnyVersion(object) || !this.#state.kinds.find(object));
      if (mayFail) this.#submit(manifest, CLUSTER_ADMIN, false);
      else this.#store(manifest);
    }
    if (!installer) return;
    for (const manifest of inWritingOrder(manifests))
      if (!given.has(manifest)) this.#submit(manifest, installer, false);
  }

  /** An operand that was also installed is an update. */
  operate(operands: readonly Manifest[], operator: User, installed: readonly Manifest[]): void {
    const existing = new Map(installed.map(({ object }) => [identityOf(object), object]));
    for (const operand of inWritingOrder(operands))
      this.#submit(operand, operator, true, existing.get(identityOf(operand.object)));
  }

  /** Removes refused grants before pods are judged. Later writes were judged as if they had succeeded. */
  withdrawRefusedGrants(): void {
    for (const undo of this.#undo.reverse()) undo();
  }

  #submit(manifest: Manifest, user: User, isOperand: boolean, oldObject?: KubeObject): void {
    const { object } = manifest;
    const answer = admit(this.#state, { user, operation: oldObject ? 'UPDATE' : 'CREATE', object, oldObject });
    if (!answer.allowed) {
      this.refused.set(manifest, { ...answer, user, isOperand });
      const type = answer.trace.refusal?.type;
      if (type === 'unknown-kind' || type === 'invalid') return;
      // It is stored all the same, so that one missing permission does not fail every write that follows.
      if (isRole(object) || isBinding(object) || isScc(object)) {
        const replaced = oldObject ?? (isScc(object) ? this.#state.sccs.get(object.metadata.name) : undefined);
        this.#undo.push(() => (replaced ? this.#state.put(replaced) : this.#state.remove(object)));
      }
    }
    this.#store(manifest);
  }

  #store(manifest: Manifest): void {
    const { object } = manifest;
    if (!isJudged(object)) return;
    this.stored.set(objectKey(object), manifest);
    if (affectsAdmission(object) && !isNamespace(object)) this.#state.put(object);
  }
}
