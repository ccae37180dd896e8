import { fullResource, type Permission, permissionsOf } from '../../../admission/rbac/matching.js';
import { groupBy, unique, uniqueBy } from '../../../core/collections.js';
import type { ChangedPermission } from '../../../core/diff.js';
import { listed } from '../../../core/phrases.js';
import type { AuditedSimulation } from '../../../reach/simulation-audit.js';
import { targetNamespaces } from '../../../simulate/olm/install-modes.js';
import { isAskedInNamespaces } from '../../access/questions/resource-types.js';
import type { DraftChange } from './change.js';
import { across, holderPairs, type Relocation } from './counterparts.js';
import type { GivenRule, Holder } from './holders.js';

interface Side {
  simulation: AuditedSimulation;
  holder: Holder;
}

interface Single {
  permission: Permission;
  given: GivenRule;
}

type Where = Pick<ChangedPermission, 'reach' | 'namespace'>;

function keyOf({ verb, group, name, namespace, path, ...rest }: Permission): string {
  return JSON.stringify([verb, group, fullResource({ verb, ...rest }), name, namespace, path]);
}

/** A permission, and each that a wildcard or a wider reach makes of it. */
function widerForms(permission: Permission): Permission[] {
  const openings: Partial<Permission>[] = [
    { verb: '*' },
    { group: '*' },
    { resource: '*', subresource: undefined },
    { name: undefined },
    { namespace: undefined },
  ];
  return openings.reduce<Permission[]>(
    (forms, opening) => forms.flatMap((form) => [form, { ...form, ...opening }]),
    [permission],
  );
}

function whereOf({ simulation, holder }: Side, namespace: string | undefined): Where {
  const { mode } = simulation.scenario;
  if (namespace === undefined) return { reach: 'everywhere' };
  if (mode && targetNamespaces(mode, simulation.expanded.settings.watched).includes(namespace))
    return { reach: 'watched' };
  return {
    reach: (holder.principal?.account?.namespace ?? simulation.expanded.namespace) === namespace ? 'own' : 'named',
    namespace,
  };
}

function whereWords({ reach, namespace }: Where): string {
  const words = { own: 'in its own namespace', watched: 'in the watched namespaces', everywhere: 'cluster-wide' };
  return reach === 'named' ? `in ${namespace}` : words[reach];
}

/** What one side may do and the other may not, less what a wider permission among them implies. */
function surplus(side: Side, other: Side, move: Relocation | undefined): Single[] {
  const singles = side.holder.rules
    .flatMap((given) =>
      permissionsOf(given.rule).map((each) => ({ given, permission: { ...each, namespace: given.namespace } })),
    )
    .filter(({ permission }) => permission.namespace === undefined || isAskedInNamespaces(side.simulation, permission))
    .filter(
      ({ permission }) =>
        !other.holder.allows(other.simulation, { ...permission, namespace: across(move, permission.namespace) }),
    );
  const keys = new Set(singles.map(({ permission }) => keyOf(permission)));
  return uniqueBy(singles, ({ permission }) => keyOf(permission)).filter(({ permission }) => {
    const own = keyOf(permission);
    return !widerForms(permission)
      .map(keyOf)
      .some((key) => key !== own && keys.has(key));
  });
}

/** Where the other side has a cluster-wide permission after all. */
function narrowerReach(other: Side, permission: Permission): string {
  if (permission.namespace !== undefined || !isAskedInNamespaces(other.simulation, permission)) return '';
  const namespaces = unique(other.holder.rules.flatMap(({ namespace }) => namespace ?? [])).filter((namespace) =>
    other.holder.allows(other.simulation, { ...permission, namespace }),
  );
  return listed(unique(namespaces.map((namespace) => whereWords(whereOf(other, namespace)))));
}

/** The verbs that the other side spells out, where this one has `*`. */
function narrowerVerbs(other: Side, permission: Permission, move: Relocation | undefined): string {
  if (permission.verb !== '*') return '';
  const namespace = across(move, permission.namespace);
  return unique(other.holder.rules.flatMap(({ rule }) => rule.verbs ?? []))
    .filter((verb) => other.holder.allows(other.simulation, { ...permission, verb, namespace }))
    .join(', ');
}

function changesOf(side: Side, other: Side, move: Relocation | undefined, grows: boolean): DraftChange[] {
  const rows = groupBy(surplus(side, other, move), ({ permission }) =>
    [
      keyOf({ ...permission, verb: '', namespace: undefined }),
      whereWords(whereOf(side, permission.namespace)),
      narrowerReach(other, permission),
    ].join(),
  );
  return [...rows.values()].map((singles) => {
    const { permission, given } = singles[0] as Single;
    const { group, name, path, namespace } = permission;
    const verbs = unique(singles.map((single) => single.permission.verb));
    const where = whereOf(side, namespace);
    const resource = path === undefined ? fullResource(permission) : undefined;
    const what = path ?? `${resource}${group ? ` (${group})` : ''}${name === undefined ? '' : ` named ${name}`}`;
    const narrower = narrowerReach(other, permission) || narrowerVerbs(other, permission, move);
    const reach = side.holder.principal ? ` ${whereWords(where)}` : '';
    return {
      type: grows ? 'permission-gained' : 'permission-lost',
      grows,
      subject: (grows ? side : other).holder.title,
      message: `${verbs.join(', ')} on ${what}${reach}${narrower && `; ${grows ? 'before' : 'now'} only ${narrower}`}`,
      permission: { verbs, group, resource, name, path, ...where },
      place: given.placeOf(permission),
    };
  });
}

/** A cluster may have a role that the input lacks, with any rules, so a binding to one counts as a permission. */
function unseenChanges(side: Side, other: Side, move: Relocation | undefined, grows: boolean): DraftChange[] {
  return side.holder.unseen
    .filter(
      ({ role, namespace }) =>
        !other.holder.unseen.some(
          (each) => each.role === role && [undefined, across(move, namespace)].includes(each.namespace),
        ),
    )
    .map(({ role, namespace, place }) => ({
      type: grows ? 'permission-gained' : 'permission-lost',
      grows,
      subject: (grows ? side : other).holder.title,
      message: `whatever ${role} allows ${whereWords(whereOf(side, namespace))}; it is not in the input`,
      place,
    }));
}

/** Every operator with a webhook gets these, and none can do without, so they are named but are no growth. */
function servingChanges(side: Side, other: Side, _: Relocation | undefined, isGain: boolean): DraftChange[] {
  if (!side.holder.servesAt || other.holder.servesAt) return [];
  const message = 'what OLM adds for a webhook or API service: token and access reviews, and reading its certificate';
  const { title: subject } = (isGain ? side : other).holder;
  return [
    {
      type: isGain ? 'permission-gained' : 'permission-lost',
      grows: false,
      subject,
      message,
      place: side.holder.servesAt,
    },
  ];
}

/** The permissions that each holder gains and loses, by asking each version about all that the other grants. */
export function permissionChanges(
  before: AuditedSimulation,
  after: AuditedSimulation,
  move: Relocation | undefined,
): DraftChange[] {
  return holderPairs(before, after, move).flatMap((pair) => {
    // One who is in only one version still has, in the other, what their name and groups get there.
    const absent = { ...((pair.before ?? pair.after) as Holder), rules: [], unseen: [], servesAt: undefined };
    const old = { simulation: before, holder: pair.before ?? absent };
    const now = { simulation: after, holder: pair.after ?? absent };
    const changes = [changesOf, unseenChanges, servingChanges].flatMap((find) => [
      ...find(now, old, move, true),
      ...find(old, now, move, false),
    ]);
    if (old.holder.principal?.account?.name === now.holder.principal?.account?.name) return changes;
    const [from, to] = [old.holder.title, now.holder.title];
    return [
      ...changes,
      { type: 'renamed', grows: false, subject: to, message: `takes the place of ${from}`, from, to },
    ];
  });
}
