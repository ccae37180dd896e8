import { addTo, groupBy, unique } from '../core/collections.js';
import { nameOf } from '../k8s/object.js';
import { type Binding, isRole, RBAC_API_VERSION, type Role } from '../k8s/rbac.js';
import { perSimulation, type Simulation } from '../simulate/simulation.js';
import { type EffectiveRule, type EffectiveRules, sourceOfRule, type Use } from './effective-rules.js';
import type { InstallScope } from './install-scope.js';
import { isEverything, type RightName, rightsIn } from './rights.js';

/** Every account with `bind` is tried against each Role, so this bounds the work. */
const MOST_ROLES = 20;

function rightsOf({ rules = [] }: Role): string[] {
  return rules.flatMap((rule) =>
    rightsIn(rule).map(({ right }) =>
      right === 'useSccs' ? `${right} ${rule.resourceNames?.join()}` : `${right} ${!rule.resourceNames?.length}`,
    ),
  );
}

/** The input's Roles in a namespace or, where there are many, a sample that has all of their rights. */
function bindableRoles(simulation: Simulation, namespace: string): { names: string[]; isSample: boolean } {
  return perSimulation(simulation, ['bindable roles', namespace], () => {
    const byNamespace = perSimulation(simulation, ['roles by namespace'], () =>
      groupBy(simulation.manifests.map(({ object }) => object).filter(isRole), ({ metadata }) => metadata.namespace),
    );
    const roles = byNamespace.get(namespace) ?? [];
    const isSample = roles.length > MOST_ROLES;
    const seen = new Set<string>();
    const addsRight = (role: Role): boolean =>
      rightsOf(role).filter((key) => seen.size < seen.add(key).size).length > 0;
    return { names: (isSample ? roles.filter(addsRight) : roles).map(nameOf), isSample };
  });
}

const EVERYTHING = { verbs: ['*'], apiGroups: ['*'], resources: ['*'] };
const GRANTING = ['bindClusterRoles', 'bindRoles', 'escalateClusterRoles', 'escalateRoles'] as const;

/** Rights in one namespace, or cluster-wide. Rules that allow everything are skipped: there is nothing to gain. */
class Scope {
  readonly installScope: InstallScope;
  readonly effectiveRules: EffectiveRules;
  readonly namespace: string | undefined;

  constructor(installScope: InstallScope, effectiveRules: EffectiveRules, namespace: string | undefined) {
    this.installScope = installScope;
    this.effectiveRules = effectiveRules;
    this.namespace = namespace;
  }

  on(right: RightName, name?: string): Use[] {
    return this.effectiveRules
      .on(right, this.namespace, name)
      .filter(({ effectiveRule }) => !isEverything(effectiveRule.rule));
  }

  namesFor(right: RightName): string[] {
    return this.effectiveRules.namesFor(right, this.namespace);
  }

  newBindings(): Use[] {
    return this.on(this.namespace === undefined ? 'createClusterBindings' : 'createBindings');
  }

  /** A binding's role cannot change, so an update only helps where the role is bound already. */
  bindingsTo(kind: Role['kind'], name: string): Use[] {
    const right = this.namespace === undefined ? 'changeClusterBindings' : 'changeBindings';
    const existing = this.installScope.bindingNames(this.namespace, kind, name);
    const names = existing.filter((each, index) => index === 0 || this.namesFor(right).includes(each));
    return [...this.newBindings(), ...names.flatMap((each) => this.on(right, each))];
  }
}

function* boundRoles(scope: Scope): Generator<EffectiveRule> {
  const { installScope, namespace } = scope;
  const { rbac } = installScope.simulation.state;
  const local = namespace === undefined ? undefined : bindableRoles(installScope.simulation, namespace);
  const candidates = [
    ['bindClusterRoles', 'ClusterRole', ['cluster-admin', ...(scope.newBindings().length > 0 ? [] : ['admin'])]],
    ...(local ? [['bindRoles', 'Role', local.names] as const] : []),
  ] as const;
  for (const [right, kind, known] of candidates) {
    for (const name of unique([...(scope.on(right).length > 0 ? known : []), ...scope.namesFor(right)])) {
      const needs = [scope.bindingsTo(kind, name), scope.on(right, name)];
      const binding: Binding = {
        apiVersion: RBAC_API_VERSION,
        kind: 'RoleBinding',
        metadata: { namespace },
        roleRef: { kind, name },
      };
      const role = rbac.roleOf(binding);
      if (!role || needs.some((uses) => uses.length === 0)) continue;
      const acquiredBy = { needs, effect: `can give itself the role ${name}` };
      // With only a sample of the Roles, a rule that is removed may still exist in another.
      const isRemovable = kind === 'ClusterRole' || !local?.isSample;
      for (const written of rbac.rulesOf(role)) {
        const source = isRemovable ? sourceOfRule(installScope.simulation, written) : undefined;
        yield { rule: written.rule, namespace, source, acquiredBy };
      }
    }
  }
}

/** `escalate` lets any rule into a role, which is of use only once that role is bound. */
function* escalatedRoles(scope: Scope): Generator<EffectiveRule> {
  const { installScope, effectiveRules, namespace } = scope;
  const { rbac } = installScope.simulation.state;
  const cluster = new Scope(installScope, effectiveRules, undefined);
  const everything = (effect: string, ...needs: Use[][]): EffectiveRule[] =>
    needs.every((uses) => uses.length > 0) ? [{ rule: EVERYTHING, namespace, acquiredBy: { needs, effect } }] : [];
  if (effectiveRules.some('escalateClusterRoles').length + effectiveRules.some('escalateRoles', namespace).length === 0)
    return;

  const held = new Map<string, Role[]>();
  for (const { binding } of rbac.membershipsOf(effectiveRules.actor.user, namespace)) {
    const role = binding.metadata.namespace === namespace && rbac.roleOf(binding);
    if (role) addTo(held, role.kind, role);
  }
  for (const [kind, where, change, escalate] of [
    ['ClusterRole', cluster, 'changeClusterRoles', 'escalateClusterRoles'],
    ['Role', scope, 'changeRoles', 'escalateRoles'],
  ] as const) {
    const named = [...where.namesFor(change), ...where.namesFor(escalate)];
    for (const name of unique((held.get(kind) ?? []).map(nameOf)).filter((each, at) => !at || named.includes(each)))
      yield* everything('can write any rule into its own role', where.on(change, name), where.on(escalate, name));
  }
  if (held.get('ClusterRole')?.some(({ aggregationRule }) => aggregationRule)) {
    const effect = 'can write any rule into a new role that is aggregated into one of its own';
    yield* everything(effect, cluster.on('createClusterRoles'), cluster.on('escalateClusterRoles'));
  }

  const [create, change, escalate, bind] =
    namespace === undefined
      ? (['createClusterRoles', 'changeClusterRoles', 'escalateClusterRoles', 'bindClusterRoles'] as const)
      : (['createRoles', 'changeRoles', 'escalateRoles', 'bindRoles'] as const);
  const bindings = scope.newBindings();
  const filling = 'can bind an empty role to itself, and then write any rule into it';
  yield* everything(filling, bindings, scope.on(change), scope.on(escalate));
  const binds = effectiveRules.some(bind, namespace);
  yield* everything('can bind a new role with any rule', scope.on(create), scope.on(escalate), bindings, binds);
}

/** The rules that someone can give themselves. Writing roles or bindings gets none without `escalate` or `bind`. */
export function selfGrants(
  installScope: InstallScope,
  effectiveRules: EffectiveRules,
  namespaces: () => string[],
): EffectiveRule[] {
  if (!GRANTING.some((right) => effectiveRules.has(right))) return [];
  return [undefined, ...namespaces()].flatMap((namespace) => {
    const scope = new Scope(installScope, effectiveRules, namespace);
    return [...boundRoles(scope), ...escalatedRoles(scope)];
  });
}
