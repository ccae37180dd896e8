import { heldRules } from '../../admission/rbac/authorize.js';
import { coversAction, fullResource, type Permission } from '../../admission/rbac/matching.js';
import type { Membership } from '../../admission/rbac/store.js';
import { unique } from '../../core/collections.js';
import { refOf } from '../../k8s/object.js';
import { accountUser, isBinding, type PolicyRule, type User } from '../../k8s/rbac.js';
import { SCC_RESOURCE } from '../../k8s/scc.js';
import { olmGrantAt } from '../olm/own-grants.js';
import { DEFAULT_NAMESPACE } from '../settings.js';
import type { Simulation } from '../simulation.js';
import type { Program } from './programs.js';

/** Rights that a file of the project may give an account, and that the install as rendered does not. */
export interface OtherGrant {
  account: string;
  file: string;
  isClusterWide: boolean;
  permissions: Permission[];
}

/** The file that gives what is missing, if other grants give all of it. */
export function grantedElsewhere(
  { expanded }: Simulation,
  { workload }: Program,
  missing: readonly Permission[],
  isClusterWide: boolean,
): string | undefined {
  const grants = (expanded.settings.otherGrants ?? []).filter(
    (grant) => grant.account === workload.account && (grant.isClusterWide || !isClusterWide),
  );
  const files = missing.map(
    (wanted) => grants.find(({ permissions }) => permissions.some((each) => coversAction(ruleFor(each), wanted)))?.file,
  );
  return files.includes(undefined) ? undefined : files[0];
}

function ruleFor(permission: Permission): PolicyRule {
  return { verbs: [permission.verb], apiGroups: [permission.group ?? ''], resources: [fullResource(permission)] };
}

/** Whether nothing but sccout's default put a program in its namespace. */
export function isNamespaceAssumed({ expanded }: Simulation, { workload }: Program): boolean {
  return expanded.settings.namespace === undefined && workload.ref.namespace === DEFAULT_NAMESPACE;
}

/** The namespaces in which a program may have rights. */
export function namespacesOf({ manifests }: Simulation, { workload }: Program): string[] {
  const bound = manifests.flatMap(({ object }) => (isBinding(object) ? (object.metadata.namespace ?? []) : []));
  return unique([workload.ref.namespace, ...bound]);
}

/** Whether a user has a permission on at least one object name. */
export function holds(
  simulation: Simulation,
  user: User,
  namespace: string | undefined,
  permission: Permission,
): boolean {
  // The one Secret that OLM lets it read is mounted, so it is hardly the one that the program asks for.
  return heldRules(simulation.state.rbac, user, namespace, (rule) => coversAction(rule, permission)).some(
    ({ role }) => permission.resource !== 'secrets' || !olmGrantAt(simulation, refOf(role)),
  );
}

/** What all denials have in common, if the input holds no role of the account but for SCCs, or not all of them. */
export function lackOfRoles(
  simulation: Simulation,
  program: Program,
): { sharedCause: 'no-role' | 'lost-role'; isRemote?: true; onlyIf?: string } | undefined {
  const { state, originOf } = simulation;
  const { account, ref } = program.workload;
  const own = namespacesOf(simulation, program)
    .flatMap((namespace) => state.rbac.membershipsOf(program.user, namespace))
    .filter(
      ({ binding, subjectIndex }) => binding.subjects?.[subjectIndex]?.kind !== 'Group' || originOf(refOf(binding)),
    )
    .filter(({ binding }) => !olmGrantAt(simulation, refOf(binding)));
  const lost = own.find(({ binding }) => !state.rbac.roleOf(binding))?.binding.roleRef?.name;
  // Other rules report the role or the account that is missing.
  if (lost !== undefined)
    return { sharedCause: 'lost-role', isRemote: true, onlyIf: `the role ${lost} does not allow it` };
  const grantsOnlySccs = ({ binding }: Membership): boolean => {
    const rules = state.rbac.rulesOf(state.rbac.roleOf(binding)!);
    return rules.length > 0 && rules.every(({ rule }) => String(rule.resources) === SCC_RESOURCE);
  };
  if (!own.every(grantsOnlySccs)) return undefined;
  const isShipped =
    account === 'default' || originOf({ kind: 'ServiceAccount', namespace: ref.namespace, name: account });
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
