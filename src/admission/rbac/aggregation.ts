import { compareText, ensure, uniqueBy } from '../../core/collections.js';
import { selects } from '../../k8s/selects.js';
import { nameOf } from '../../k8s/object.js';
import type { PolicyRule, Role } from '../../k8s/rbac.js';

/** A rule, and the role in which it is written. */
export interface WrittenRule {
  rule: PolicyRule;
  role: Role;
  index: number;
}

export function writtenRules(role: Role): WrittenRule[] {
  return (role.rules ?? []).map((rule, index) => ({ rule, role, index }));
}

const contentKeys = new WeakMap<PolicyRule, string>();

function contentKey({ rule }: WrittenRule): string {
  return ensure(contentKeys, rule, () =>
    JSON.stringify(
      [rule.verbs, rule.apiGroups, rule.resources, rule.resourceNames, rule.nonResourceURLs].map((list) => list ?? []),
    ),
  );
}

export interface Aggregation {
  rules: WrittenRule[];
  /** Whether the rules may be others once this ClusterRole comes or goes. */
  dependsOn: (role: Role) => boolean;
}

/** The rules that an aggregated ClusterRole ends up with. One that collects nothing keeps those written in it. */
export function aggregate(root: Role, clusterRoles: readonly Role[]): Aggregation {
  const settled = new Map<Role, WrittenRule[]>();

  function rulesOf(role: Role): WrittenRule[] {
    const known = settled.get(role);
    if (known) return known;
    // Roles may select each other; one that is still being worked out adds nothing new.
    settled.set(role, []);
    const collected = (role.aggregationRule?.clusterRoleSelectors ?? []).flatMap((selector) =>
      clusterRoles
        .filter((other) => other !== role && selects(selector, other.metadata.labels))
        .sort((a, b) => compareText(nameOf(a), nameOf(b)))
        .flatMap(rulesOf),
    );
    const rules = collected.length > 0 ? uniqueBy(collected, contentKey) : writtenRules(role);
    settled.set(role, rules);
    return rules;
  }

  const rules = rulesOf(root);
  const selectors = [...settled.keys()].flatMap((role) => role.aggregationRule?.clusterRoleSelectors ?? []);
  return {
    rules,
    dependsOn: (role) => role === root || selectors.some((selector) => selects(selector, role.metadata.labels)),
  };
}
