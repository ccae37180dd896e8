import { heldRules } from '../../admission/rbac/authorize.js';
import { coversAction, type Permission } from '../../admission/rbac/matching.js';
import { unique } from '../../core/collections.js';
import { refOf } from '../../k8s/object.js';
import { accountUser, isBinding, type User } from '../../k8s/rbac.js';
import type { Simulation } from '../simulation.js';
import type { Program } from './programs.js';

/** The namespaces in which a program may have rights. */
export function namespacesOf({ manifests }: Simulation, { workload }: Program): string[] {
  const bound = manifests.flatMap(({ object }) => (isBinding(object) ? (object.metadata.namespace ?? []) : []));
  return unique([workload.ref.namespace, ...bound]);
}

/** Whether a user has a permission on at least one object name. */
export function holds(
  { state }: Simulation,
  user: User,
  namespace: string | undefined,
  permission: Permission,
): boolean {
  return heldRules(state.rbac, user, namespace, (rule) => coversAction(rule, permission), 1).length > 0;
}

/** What all denials have in common, if the input holds no role of the account, or not all of them. */
export function lackOfRoles(
  simulation: Simulation,
  program: Program,
): { sharedCause: 'no-role' | 'lost-role'; isRemote?: true; onlyIf?: string } | undefined {
  const { state, manifestOf } = simulation;
  const { account, ref } = program.workload;
  const own = namespacesOf(simulation, program)
    .flatMap((namespace) => state.rbac.membershipsOf(program.user, namespace))
    .filter(
      ({ binding, subjectIndex }) => binding.subjects?.[subjectIndex]?.kind !== 'Group' || manifestOf(refOf(binding)),
    );
  const lost = own.find(({ binding }) => !state.rbac.roleOf(binding))?.binding.roleRef?.name;
  // Other rules report the role or the account that is missing.
  if (lost !== undefined)
    return { sharedCause: 'lost-role', isRemote: true, onlyIf: `the role ${lost} does not allow it` };
  if (own.length > 0) return undefined;
  const isShipped =
    account === 'default' || manifestOf({ kind: 'ServiceAccount', namespace: ref.namespace, name: account });
  return { sharedCause: 'no-role', ...(!isShipped && { isRemote: true, onlyIf: 'it gets none with its account' }) };
}

/** An installer may still correct a binding that names the account in a namespace in which nothing runs as it. */
export function misplacedBinding(
  simulation: Simulation,
  program: Program,
  missing: readonly Permission[],
): string | undefined {
  const { account } = program.workload;
  const bindings = simulation.manifests.map(({ object }) => object).filter(isBinding);
  for (const { subjects, metadata } of bindings)
    for (const { kind, name, namespace = metadata.namespace ?? simulation.expanded.namespace } of subjects ?? []) {
      if (kind !== 'ServiceAccount' || name !== account) continue;
      if (simulation.workloads.some((other) => other.account === account && other.ref.namespace === namespace))
        continue;
      const isHeld = (permission: Permission): boolean =>
        holds(simulation, accountUser(namespace, account), namespace, permission);
      if (missing.every(isHeld)) return `its binding keeps the namespace "${namespace}"`;
    }
  return undefined;
}
