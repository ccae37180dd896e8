import { heldRules, isAllowed } from '../../../admission/rbac/authorize.js';
import { covers, type Permission } from '../../../admission/rbac/matching.js';
import { USE_SCC } from '../../../admission/scc/access.js';
import type { Place } from '../../../core/manifest.js';
import { nameOf, refOf, titleOf } from '../../../k8s/object.js';
import { type PolicyRule, type Role, roleRefOf } from '../../../k8s/rbac.js';
import { type Principal, principalKey } from '../../../reach/principals.js';
import type { AuditedSimulation } from '../../../reach/simulation-audit.js';
import { actorWords } from '../../../reach/words.js';
import { olmGrantAt } from '../../../simulate/olm/own-grants.js';
import type { Simulation } from '../../../simulate/simulation.js';
import { cite, entryPath, grantThrough, listedIn, sccAskedAbout } from '../../access/questions/grants.js';

export interface GivenRule {
  rule: PolicyRule;
  /** Unset for every namespace. */
  namespace?: string;
  placeOf: (permission: Permission) => Place | undefined;
}

/** Someone to whom a version gives rights. */
export interface Holder {
  title: string;
  principal?: Principal;
  isOwnAccount: boolean;
  /** What the input gives them by name; what comes through a group is that group's. */
  rules: GivenRule[];
  /** Their bindings to roles that are neither in the input nor defaults. */
  unseen: { role: string; namespace?: string; place?: Place }[];
  /** Where the CSV has them serve a webhook or an API service, for which OLM gives them rights of its own accord. */
  servesAt?: Place;
  /** Whether they may do something in this simulation, by any means. */
  allows: (simulation: Simulation, permission: Permission) => boolean;
}

function principalHolder(simulation: AuditedSimulation, principal: Principal): Holder {
  const { installScope } = simulation.graph;
  const { type, id, user, account } = principal;
  const byName = type === 'group' ? user : { username: id };
  const namespaces = [undefined, ...installScope.namespacesBinding(principal)];
  const unseen = namespaces.flatMap((namespace) =>
    simulation.state.rbac
      .membershipsOf(byName, namespace)
      .filter(
        ({ binding }) =>
          binding.metadata.namespace === namespace && binding.roleRef?.name && !simulation.state.rbac.roleOf(binding),
      )
      .map(({ binding }) => ({
        role: titleOf(roleRefOf(binding)),
        namespace,
        place: cite(simulation, binding, ['roleRef', 'name']).place,
      }))
      .filter(({ place }) => place),
  );
  const bound = namespaces.flatMap((namespace) =>
    heldRules(simulation.state.rbac, byName, namespace, () => true)
      .filter(({ binding }) => binding.metadata.namespace === namespace && simulation.manifestOf(refOf(binding)))
      .map((held): GivenRule => ({
        rule: held.rule,
        namespace,
        placeOf(permission) {
          const { source, binding } = grantThrough(simulation, held, permission);
          return source?.place ?? binding?.place;
        },
      })),
  );
  const inSccs = simulation.state.sccs
    .ordered()
    .flatMap((scc) => listedIn(simulation, scc, byName))
    .flatMap(({ scc }): GivenRule[] => {
      const rule = { verbs: [USE_SCC.verb], apiGroups: [USE_SCC.group], resources: [USE_SCC.resource] };
      return scc?.place ? [{ rule: { ...rule, resourceNames: [scc.name] }, placeOf: () => scc.place }] : [];
    });
  const servesAt = simulation.state.rbac
    .membershipsOf(byName, undefined)
    .map(({ binding }) => olmGrantAt(simulation, refOf(binding))?.origin)
    .find(Boolean);
  return {
    title: actorWords(principal),
    principal,
    isOwnAccount:
      account !== undefined &&
      (simulation.unbound || installScope.own.has(account.namespace) || installScope.running.size === 0),
    rules: [...bound, ...inSccs],
    unseen,
    servesAt,
    allows(other, permission) {
      const scc = sccAskedAbout(other, permission);
      return (
        isAllowed(other.state.rbac, { user, ...permission }) || Boolean(scc && listedIn(other, scc, user).length > 0)
      );
    },
  };
}

/** The default roles that the input adds rules to. A rule counts for the smallest that has it, as `view` feeds `edit`. */
function aggregateHolders(simulation: Simulation): [string, Holder][] {
  const rulesIn = ({ state: { rbac } }: Simulation, role: Role): ReturnType<typeof rbac.rulesOf> =>
    rbac.rulesOf(rbac.storedRole(role) ?? role);
  const seen = new Set<PolicyRule>();
  return simulation.release.defaults.roles
    .filter((role) => role.aggregationRule || simulation.manifestOf(refOf(role)))
    .sort((a, b) => rulesIn(simulation, a).length - rulesIn(simulation, b).length)
    .map((role) => {
      const rules = rulesIn(simulation, role)
        // The roles that OLM makes for a CSV's own kinds come with every new kind, and are nobody's choice.
        .filter((written) => simulation.manifestOf(refOf(written.role))?.origin.path.includes('owned') === false)
        .filter(({ rule }) => !seen.has(rule) && seen.add(rule))
        .map(({ rule, role: source, index }): GivenRule => ({
          rule,
          namespace: role.metadata.namespace,
          placeOf: (permission) => cite(simulation, source, entryPath(rule, index, permission)).place,
        }));
      const title = `whoever holds ${role.kind}/${nameOf(role)}`;
      const allows: Holder['allows'] = (other, permission) =>
        rulesIn(other, role).some(({ rule }) => covers(rule, permission));
      return [title, { title, isOwnAccount: false, rules, unseen: [], allows }];
    });
}

export function holdersOf(simulation: AuditedSimulation): Map<string, Holder> {
  return new Map([
    ...simulation.graph.installScope.principals.map((each): [string, Holder] => [
      principalKey(each),
      principalHolder(simulation, each),
    ]),
    ...aggregateHolders(simulation),
  ]);
}
