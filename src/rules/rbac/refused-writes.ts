import { fullResource, type Permission } from '../../admission/rbac/matching.js';
import type { Cause } from '../../admission/trace.js';
import { groupBy } from '../../core/collections.js';
import type { RuleResult } from '../../core/finding.js';
import { type Manifest, type Place, placeOf } from '../../core/manifest.js';
import type { FieldPath } from '../../k8s/field-path.js';
import { refOf, titleOf } from '../../k8s/object.js';
import { parseAccountUsername, type User } from '../../k8s/rbac.js';
import { nearestRule } from '../../simulate/nearest-rule.js';
import { PROJECT_ADMIN } from '../../simulate/people.js';
import { DEFAULT_NAMESPACE } from '../../simulate/settings.js';
import type { RefusedWrite, Simulation } from '../../simulate/simulation.js';

type Denial = Extract<Cause, { type: 'permission' }>;

export function userName({ username }: User): string {
  const account = parseAccountUsername(username);
  return account ? `account ${account.name}` : username;
}

/** `update on deployments/finalizers (apps)`. */
export function permissionWords(permission: Permission, verbs = permission.verb): string {
  const { group, path } = permission;
  return `${verbs} on ${path ?? fullResource(permission)}${group ? ` (${group})` : ''}`;
}

/** Where the writer's own role would take the permission, and what to say about that. */
export function whereToAdd(
  simulation: Simulation,
  { user, isOperand }: Pick<RefusedWrite, 'user' | 'isOperand'>,
  permission: Permission,
  words: string,
): Pick<RuleResult, 'help' | 'related'> {
  // The operator cannot widen its own rights through a role that it writes, but it can widen an operand's.
  const isOperator = user.username === simulation.operator?.username;
  const nearest =
    nearestRule(simulation, user, permission) ??
    (isOperator ? undefined : nearestRule(simulation, user, permission, 'operands'));
  if (nearest) {
    const fromCsv =
      nearest.manifest.origin.document === simulation.expanded.bundle?.csv.origin.document &&
      nearest.manifest.origin.path.length > 0;
    const role = fromCsv
      ? `the CSV's ${String(nearest.manifest.origin.path.at(-2))}`
      : titleOf(refOf(nearest.manifest.object));
    const place = placeOf(nearest.manifest, ['rules', nearest.held.index]);
    const also = simulation.operands.has(nearest.manifest) ? ', and for the operator that writes it' : '';
    return {
      help: `allow ${words} in ${role}${also}`,
      related: [{ place, message: `the rules of ${userName(user)}` }],
    };
  }
  const { bundle, namespace } = simulation.expanded;
  const account = parseAccountUsername(user.username);
  const definition = account && simulation.manifestOf({ kind: 'ServiceAccount', ...account });
  const isOperandAccount = !isOperator && definition !== undefined && simulation.operands.has(definition);
  // A bundle cannot put a Role into any namespace but its own.
  if (bundle && isOperand && !isOperandAccount && account?.namespace === namespace) {
    const list = permission.namespace === namespace ? 'permissions' : 'clusterPermissions';
    return { help: `allow ${words} for ${userName(user)} in the CSV's ${list}` };
  }
  const role = permission.namespace
    ? `a Role in namespace ${permission.namespace}`
    : 'a ClusterRole, bound cluster-wide';
  if (isOperand) {
    // A kustomization's namespace does not reach the operands, which then land in the default one.
    const isAstray = namespace === DEFAULT_NAMESPACE && permission.namespace === namespace;
    const home = isAstray && account?.namespace !== namespace ? account?.namespace : undefined;
    const hint = home === undefined ? '' : `; if it writes into its own namespace, check with -n ${home}`;
    return { help: `give ${userName(user)} ${words} through ${role}${hint}` };
  }
  const isStranger =
    permission.namespace && !simulation.expanded.install.installer && user.username !== PROJECT_ADMIN.username;
  return {
    help: `have a cluster admin install it, or give ${userName(user)} ${words}${isStranger ? `; --as ${PROJECT_ADMIN.username} judges as a namespace's admin` : ''}`,
  };
}

function placeOfDenial(manifest: Manifest, path: FieldPath): Place {
  return placeOf(manifest, path.length > 0 ? path : ['kind']);
}

/** One finding for each permission that is missing, however many objects need it. */
export function* deniedWrites(
  simulation: Simulation,
  reasons: Partial<Record<Denial['neededFor'], string>>,
): Generator<RuleResult> {
  const denials = [...simulation.refused].flatMap(
    ([manifest, write]): { manifest: Manifest; write: RefusedWrite; denial: Denial }[] => {
      const denial = write.trace.refusal;
      return denial?.type === 'permission' && denial.neededFor in reasons ? [{ manifest, write, denial }] : [];
    },
  );
  const byPermission = groupBy(denials, ({ write, denial }) =>
    JSON.stringify([write.user.username, { ...denial.permission, name: '' }]),
  );
  for (const [first, ...others] of byPermission.values()) {
    if (!first) continue;
    const {
      manifest,
      write,
      denial: { permission, neededFor, path },
    } = first;
    const words = permissionWords(permission);
    const { help, related = [] } = whereToAdd(simulation, write, permission, words);
    const scope = permission.namespace ? `in ${permission.namespace}` : 'cluster-wide';
    const alike = others.map((other) => ({
      place: placeOfDenial(other.manifest, other.denial.path),
      message: `${titleOf(refOf(other.manifest.object))} needs it too`,
    }));
    yield {
      title: `${userName(write.user)} cannot write ${titleOf(refOf(manifest.object))}`,
      label: `${reasons[neededFor]} takes ${words} ${scope}`,
      help,
      subject: fullResource(permission),
      serverMessage: write.message,
      place: placeOfDenial(manifest, path),
      related: [...related, ...alike],
      object: refOf(manifest.object),
    };
  }
}
