import type { RuleResult, ScopedRule } from '../../../core/finding.js';
import { type Manifest, placeOf } from '../../../core/manifest.js';
import { refOf, titleOf } from '../../../k8s/object.js';
import { isBinding, roleRefOf } from '../../../k8s/rbac.js';
import { isScc } from '../../../k8s/scc.js';
import { hostAccessAllowedBy } from '../../../reach/host-access.js';
import { isBroad, principalNamed } from '../../../reach/principals.js';
import { rightsIn } from '../../../reach/rights.js';
import type { AuditedSimulation } from '../../../reach/simulation-audit.js';
import type { Rule } from '../../rule.js';
import { scopeOf } from '../scoped-rules.js';

interface Given {
  what: string;
  isPowerful: () => boolean;
  rights?: () => ScopedRule[];
  to: { name: string; path: (string | number)[] }[];
}

function givenBy({ state: { rbac }, graph }: AuditedSimulation, { object }: Manifest): Given | undefined {
  if (isScc(object)) {
    const to = (object.groups ?? []).map((name, index) => ({ name, path: ['groups', index] }));
    return { what: `the SCC ${object.metadata.name}`, isPowerful: () => hostAccessAllowedBy(object) !== undefined, to };
  }
  const role = isBinding(object) && rbac.roleOf(object);
  if (!role) return undefined;
  const to = (object.subjects ?? []).flatMap(({ kind, name = '' }, index) =>
    kind === 'ServiceAccount' ? [] : { name, path: ['subjects', index, 'name'] },
  );
  const where = object.metadata.namespace ? ` in ${object.metadata.namespace}` : '';
  // Letting everyone read a public config map is common, and no power.
  const isPowerful = (): boolean =>
    rbac.rulesOf(role).some(({ rule }) => rightsIn(rule).some(({ right }) => right !== 'configMaps'));
  const scope = scopeOf(graph.installScope, object.metadata.namespace);
  const rights = (): ScopedRule[] => rbac.rulesOf(role).map(({ rule }) => ({ ...rule, scope }));
  return { what: titleOf(roleRefOf(object)) + where, isPowerful, rights, to };
}

export const broadGroup: Rule<'audit/broad-group'> = {
  id: 'audit/broad-group',
  level: 'error',
  summary: 'A role or an SCC is granted to every user, to every service account, or to those who have not logged in.',
  audit: (simulation) =>
    simulation.manifests.flatMap((manifest): RuleResult[] => {
      const given = givenBy(simulation, manifest);
      if (!given) return [];
      const { what, isPowerful, rights, to } = given;
      return to
        .filter(({ name }) => isBroad(principalNamed(name)))
        .map(({ name, path }) => {
          const isAnonymous = name === 'system:unauthenticated' || name === 'system:anonymous';
          return {
            severity: isAnonymous || isPowerful() ? 'error' : 'warning',
            title: `${what} is granted to ${name}`,
            label: isAnonymous ? 'that is anyone who can reach the API server' : 'that takes in every tenant',
            help: 'grant it by name to the accounts that need it',
            subject: name,
            rights: rights?.(),
            place: placeOf(manifest, path),
            object: refOf(manifest.object),
          };
        });
    }),
};
