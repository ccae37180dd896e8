import { hostAccessAllowedBy, withHostAccess } from '../../audit/host-access.js';
import { listedUses } from '../../audit/scc-uses.js';
import { gathered, remembered } from '../../model/collections.js';
import type { Scc } from '../../model/scc.js';
import { ratedByReach } from './rated-uses.js';

const lenientOf = remembered((all: readonly Scc[]) => [
  ...withHostAccess(all),
  ...all.filter((scc) => !hostAccessAllowedBy(scc) && scc.runAsUser?.type === 'RunAsAny'),
]);

export const sccUse = ratedByReach({
  name: 'audit/scc-use',
  level: 'warning',
  summary: 'Someone may use every SCC, or one that allows root or access to the node.',
  usesIn(holdings, scene) {
    const byRule = holdings.everywhere(['useSccs']);
    return [
      ...byRule.filter(({ permission }) => permission.name === undefined),
      ...gathered(lenientOf(scene.state.sccs.ordered()), (scc) => {
        const { name } = scc.metadata;
        const named = byRule.filter(({ holding }) => holding.rule.resourceNames?.includes(name));
        const { actor } = holdings;
        const listed = (actor.type === 'group' ? scc.groups : scc.users)?.includes(actor.id)
          ? listedUses(scene, actor, scc, undefined).slice(0, 1)
          : [];
        return [...named.map((use) => ({ ...use, permission: { ...use.permission, name } })), ...listed];
      }),
    ];
  },
  label: 'a rule without resourceNames means every SCC; one with host access lets a pod out to its node',
  help: 'name the strictest SCC that admits its pods, and grant it with a Role',
});
