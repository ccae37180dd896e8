import { ensure } from '../../core/collections.js';
import type { Role, User } from '../../k8s/rbac.js';
import { type Scc, SCC_GROUP, SCC_RESOURCE } from '../../k8s/scc.js';
import type { WrittenRule } from '../rbac/aggregation.js';
import { grantOf, type HeldRule, isMaster } from '../rbac/authorize.js';
import { coversAction, coversName } from '../rbac/matching.js';
import type { Membership, RbacStore } from '../rbac/store.js';
import type { SccAccess } from './trace.js';

export const USE_SCC = { verb: 'use', group: SCC_GROUP, resource: SCC_RESOURCE };

/** Someone on whose behalf SCCs are tried, with every rule of theirs that allows the use of some SCC. */
export interface SccUser {
  identity: SccAccess['identity'];
  user: User;
  rules: HeldRule[];
}

const sifted = new WeakMap<readonly WrittenRule[], WrittenRule[]>();

/** The rules of a role that allow the use of some SCC. Most roles have none. */
export function sccRulesOf(rbac: RbacStore, role: Role | undefined): readonly WrittenRule[] {
  if (!role) return [];
  const rules = rbac.rulesOf(role);
  return ensure(sifted, rules, () => rules.filter(({ rule }) => coversAction(rule, USE_SCC)));
}

function sccRulesThrough(rbac: RbacStore, memberships: readonly Membership[]): HeldRule[] {
  const rules: HeldRule[] = [];
  for (const { binding, subjectIndex } of memberships) {
    for (const { rule, role, index } of sccRulesOf(rbac, rbac.roleOf(binding)))
      rules.push({ binding, subjectIndex, rule, role, index });
  }
  return rules;
}

export function sccUser(rbac: RbacStore, identity: SccAccess['identity'], user: User, namespace: string): SccUser {
  return { identity, user, rules: sccRulesThrough(rbac, rbac.membershipsOf(user, namespace)) };
}

/** Past this many, a search of someone's bindings or of an SCC's users is not made again for each pod. */
const FEW = 50;

/** As `sccUser`, with only the first rule that allows each SCC, which is all that selection asks for. */
export function decidingSccUser(
  rbac: RbacStore,
  identity: SccAccess['identity'],
  user: User,
  namespace: string,
): SccUser {
  const keyOf = (): string => JSON.stringify(['SCC rules', user.username, user.groups, namespace]);
  const known = rbac.conclusions.size > 0 ? (rbac.conclusions.get(keyOf()) as HeldRule[] | undefined) : undefined;
  if (known) return { identity, user, rules: known };
  const memberships = rbac.membershipsOf(user, namespace);
  if (memberships.length <= FEW) return { identity, user, rules: sccRulesThrough(rbac, memberships) };

  const allowed = new Set<string | undefined>();
  const addsScc = ({ rule: { resourceNames } }: HeldRule): boolean => {
    const before = allowed.size;
    for (const name of resourceNames?.length ? resourceNames : [undefined]) allowed.add(name);
    return allowed.size > before;
  };
  const rules = sccRulesThrough(rbac, memberships).filter(addsScc);
  rbac.conclusions.set(keyOf(), rules);
  return { identity, user, rules };
}

const positions = new WeakMap<readonly string[], Map<string, number>>();

/** Where one of an SCC's lists first names someone; -1 if it does not. */
export function positionIn(names: readonly string[] | undefined, name: string): number {
  if (!names || names.length <= FEW) return names?.indexOf(name) ?? -1;
  const index = (): Map<string, number> => new Map(names.map((each, at) => [each, at] as const).reverse());
  return ensure(positions, names, index).get(name) ?? -1;
}

/** Every way in which someone may use an SCC. */
export function* accessesTo(
  { metadata, users, groups }: Scc,
  { identity, user, rules }: SccUser,
): Generator<SccAccess, undefined> {
  const index = positionIn(users, user.username);
  if (index >= 0) yield { identity, through: 'users', name: user.username, index };
  for (const name of groups?.length ? (user.groups ?? []) : []) {
    if (groups?.includes(name)) yield { identity, through: 'groups', name, index: groups.indexOf(name) };
  }
  for (const held of rules) {
    if (coversName(held.rule, metadata.name)) yield { identity, through: 'rbac', grant: grantOf(held) };
  }
  if (isMaster(user)) yield { identity, through: 'masters' };
}

/** Whether there is any such way. It is asked of every SCC for every pod, so it builds nothing. */
export function mayUse({ metadata, users, groups }: Scc, { user, rules }: SccUser): boolean {
  for (const { rule } of rules) if (coversName(rule, metadata.name)) return true;
  return Boolean(
    positionIn(users, user.username) >= 0 || groups?.some((group) => user.groups?.includes(group)) || isMaster(user),
  );
}

export function firstAccess(scc: Scc, users: readonly SccUser[]): SccAccess | undefined {
  for (const user of users) if (mayUse(scc, user)) return accessesTo(scc, user).next().value;
  return undefined;
}
