import type { Use } from '../../../reach/effective-rules.js';
import { type RightName, rightsIn } from '../../../reach/rights.js';
import { isWrite, OBJECT_VERBS, tenantPermissionIn } from '../../../reach/tenant-rights.js';
import { allowedWords } from '../../../reach/words.js';
import { CONFINE, ratedByReach } from '../rated-uses.js';

/** Rights that only help others along, and have no rule of their own. */
const UNREPORTED: readonly RightName[] = ['createAccounts', 'writeOperatorGroups'];

export const otherTenants = ratedByReach({
  id: 'audit/other-tenants',
  level: 'warning',
  summary: "Someone may read or change other kinds of the platform's objects outside their own namespaces.",
  usesIn(effectiveRules, { graph, release }) {
    const { all, actor } = effectiveRules;
    const objects = all.flatMap((effectiveRule): Use[] => {
      const hasOwnRule = rightsIn(effectiveRule.rule).some(({ right }) => !UNREPORTED.includes(right));
      const permission = !hasOwnRule && tenantPermissionIn(effectiveRule.rule, release);
      return permission ? [{ actor, effectiveRule, permission }] : [];
    });
    return [...effectiveRules.everywhere(['deleteNamespaces']), ...objects]
      .filter(({ effectiveRule }) => graph.installScope.reachOf(actor, effectiveRule.namespace) !== 'own')
      .sort((a, b) => Number(isWrite(b.permission)) - Number(isWrite(a.permission)));
  },
  action: ({ effectiveRule, permission: { group, resource, subresource } }) =>
    allowedWords(
      effectiveRule.rule,
      OBJECT_VERBS.map((verb) => ({ verb, group, resource, subresource })),
    ),
  label: "those include other tenants' objects",
  help: CONFINE,
});
