import { type HeldRule, isAllowed } from '../../admission/rbac/authorize.js';
import { fullResource, type Permission } from '../../admission/rbac/matching.js';
import { groupBy, sortedSet, unique } from '../../core/collections.js';
import { addBeside, appendItem, type Edit } from '../../core/edit.js';
import type { Manifest } from '../../core/manifest.js';
import { listed } from '../../core/phrases.js';
import { refKey, refOf } from '../../k8s/object.js';
import { accountUsername, parseAccountUsername, type PolicyRule, type User } from '../../k8s/rbac.js';
import { statedNamespace } from '../../simulate/as-written.js';
import { nearestRule } from '../../simulate/nearest-rule.js';
import type { RefusedWrite, Simulation } from '../../simulate/simulation.js';
import type { FixCandidate, Fixer, Target } from '../fixing/fix-candidate.js';
import { csvRuleEdits, feedsDefaultRole, roleForAccount, roleWithBinding } from '../fixing/grant-objects.js';
import { freeName } from '../fixing/written.js';
import { permissionWords, userName } from './refused-writes.js';

export function ruleFor(permission: Permission, verbs: string[]): PolicyRule {
  const { group = '', name, path } = permission;
  if (path !== undefined) return { nonResourceURLs: [path], verbs };
  return {
    apiGroups: [group],
    resources: [fullResource(permission)],
    ...(name !== undefined && { resourceNames: [name] }),
    verbs,
  };
}

export function targetsOf(missing: readonly Permission[]): Target[] {
  return [...groupBy(missing, (permission) => JSON.stringify({ ...permission, verb: '' })).values()].map((same) => ({
    permission: same[0] as Permission,
    verbs: unique(same.map(({ verb }) => verb)),
  }));
}

export function allowing(user: User, targets: readonly Target[]): string {
  const words = listed(targets.map(({ permission, verbs }) => permissionWords(permission, verbs.join('/'))));
  return `allow ${userName(user)} ${words}`;
}

/** Adds verbs on one resource to a role: to the held rule if that then allows nothing else, or as a new rule. */
export function additionAt(manifest: Manifest, { rule, index }: HeldRule, { permission, verbs }: Target): Edit[] {
  const wanted = ruleFor(permission, verbs);
  const [field, ...others] = (['verbs', 'resources', 'apiGroups', 'resourceNames', 'nonResourceURLs'] as const).filter(
    (each) => String(sortedSet(rule[each] ?? [])) !== String(sortedSet(wanted[each] ?? [])),
  );
  return others.length === 0 && (field === 'verbs' || field === 'resources')
    ? (wanted[field] ?? []).map((entry) => appendItem(manifest, ['rules', index, field], entry))
    : [appendItem(manifest, ['rules'], wanted)];
}

/** Adds them to the user's nearest role. */
export function additionOf(simulation: Simulation, user: User, target: Target): Edit[] | undefined {
  const nearest = nearestRule(simulation, user, target.permission);
  return nearest && !feedsDefaultRole(nearest.manifest.object)
    ? additionAt(nearest.manifest, nearest.held, target)
    : undefined;
}

/** A role for just these rules, for an account of the install that has none to take them. */
export function newRole(simulation: Simulation, user: User, targets: readonly Target[]): Edit[] | undefined {
  const account = parseAccountUsername(user.username);
  if (!account || account.name === 'default') return undefined;
  const rules = targets.map(({ permission, verbs }) => ruleFor(permission, verbs));
  const scope = targets.every(({ permission }) => permission.namespace) ? targets[0]?.permission.namespace : undefined;
  const { bundle, namespace: home } = simulation.expanded;
  if (bundle)
    return account.namespace === home
      ? csvRuleEdits(bundle.csv, scope === home ? 'permissions' : 'clusterPermissions', account.name, rules)
      : undefined;

  const anchor =
    simulation.manifestOf({ kind: 'ServiceAccount', ...account }) ??
    simulation.manifests.find((each) => !simulation.operands.has(each));
  if (!anchor) return undefined;
  const kind = scope ? 'Role' : 'ClusterRole';
  const name = freeName(simulation, account.name, [
    { kind, namespace: scope },
    { kind: `${kind}Binding`, namespace: scope },
  ]);
  const stated = statedNamespace(simulation, anchor);
  const objects =
    scope === account.namespace
      ? roleWithBinding(name, rules, account.name, stated ?? (scope === home ? undefined : scope))
      : roleForAccount(name, rules, { name: account.name, namespace: account.namespace }, scope);
  return objects.map((object) => addBeside(anchor, object));
}

/** Whoever installs a role must hold all that it grants. */
export function installersShare(simulation: Simulation, targets: readonly Target[]): Edit[] {
  const { installer } = simulation.expanded.settings;
  return installer ? targets.flatMap((target) => additionOf(simulation, installer, target) ?? []) : [];
}

export function* grantsTo(
  simulation: Simulation,
  { user, isOperand }: Pick<RefusedWrite, 'user' | 'isOperand'>,
  missing: readonly Permission[],
): Generator<FixCandidate> {
  const targets = targetsOf(missing);
  const summary = allowing(user, targets);
  const additions = targets.map((target) => additionOf(simulation, user, target));
  const inPlace = additions.includes(undefined) ? undefined : additions.flatMap((each) => each ?? []);
  if (inPlace) yield { summary, edits: inPlace, widensAccess: true };
  // An installer cannot install the role that it lacks.
  if (!isOperand) return;
  const share = installersShare(simulation, targets);
  if (inPlace && share.length > 0)
    yield {
      summary: `${summary}, and its installer too, who grants it`,
      edits: [...inPlace, ...share],
      widensAccess: true,
    };
  const apart = newRole(simulation, user, targets);
  if (apart)
    yield {
      summary: simulation.expanded.bundle ? summary : `${summary}, through a new role`,
      edits: apart,
      widensAccess: true,
    };
}

const READ_VERBS = ['get', 'list', 'watch'];
/** These are only ever sent: the server keeps none, or nobody reads them back. */
const WRITE_ONLY = /^(\w+reviews|events|bindings|projectrequests|processedtemplates|imagestream(import|mapping)s)$/;
/** Reading these is taking them. */
const CREDENTIALS = /^(secrets|oauth\w+)$/;
const RUNS_ONCE = new Set(['Job', 'CronJob', 'Pod']);

/** A person, an installer or a job writes once. A controller keeps a cache of what it writes. */
function isController({ workloads }: Simulation, { user, isOperand }: RefusedWrite): boolean {
  const own = workloads.filter(({ ref, account }) => accountUsername(ref.namespace, account) === user.username);
  const runsOnce = own.length > 0 && own.every(({ ref }) => RUNS_ONCE.has(ref.kind));
  return isOperand && parseAccountUsername(user.username) !== undefined && !runsOnce;
}

/** The write together with the reads that its controller lacks. */
function* withReads(simulation: Simulation, write: RefusedWrite, permission: Permission): Generator<FixCandidate> {
  const { resource = '', subresource } = permission;
  if (subresource || WRITE_ONLY.test(resource) || !isController(simulation, write)) return;
  const { user } = write;
  const reads = READ_VERBS.map((verb) => ({ ...permission, verb })).filter(
    (read) => !isAllowed(simulation.state.rbac, { ...read, user }),
  );
  if (reads.length === 0) return;
  const objectionTo = ({ state }: Simulation): string | undefined =>
    CREDENTIALS.test(resource) && reads.some((read) => isAllowed(state.rbac, { ...read, namespace: undefined, user }))
      ? `it could then read the ${resource} of the whole cluster`
      : undefined;
  const notes = ['a controller reads and watches what it writes; --source shows whether it also updates or deletes it'];
  for (const grant of grantsTo(simulation, write, [...reads, permission])) yield { ...grant, notes, objectionTo };
}

export const forMissingPermission: Fixer = function* ({ simulation, finding: { object } }) {
  const write = [...simulation.refused].find(
    ([manifest]) => object && refKey(refOf(manifest.object)) === refKey(object),
  )?.[1];
  const cause = write?.trace.refusal;
  if (write && cause?.type === 'escalation')
    yield* grantsTo(
      simulation,
      write,
      cause.missing.map(({ permission }) => permission),
    );
  if (!write || cause?.type !== 'permission') return;
  // The operator writes many objects of a kind, so a missing verb is not tied to this one's name. A held one is.
  const permission = { ...cause.permission, name: undefined };
  // Source that was read says which requests are made, so nothing is guessed.
  const guesses = cause.neededFor === 'request' && !simulation.expanded.settings.source;
  const wider = guesses ? [...withReads(simulation, write, permission)] : [];
  yield* wider;
  const notes =
    wider.length > 0
      ? [`${READ_VERBS.join('/')} would reach too far and is not added, though a controller may need it`]
      : [];
  for (const grant of grantsTo(simulation, write, [permission])) yield { ...grant, notes };
};
