import type { WrittenRule } from '../admission/rbac/aggregation.js';
import type { HeldRule } from '../admission/rbac/authorize.js';
import { coversName, type Permission } from '../admission/rbac/matching.js';
import type { Membership } from '../admission/rbac/store.js';
import { addTo, ensure, memoize } from '../core/collections.js';
import { type Manifest, type Place, placeOf } from '../core/manifest.js';
import { refOf } from '../k8s/object.js';
import type { Binding, PolicyRule, Role } from '../k8s/rbac.js';
import type { Release } from '../releases/release.js';
import { cached, type Simulation } from '../simulate/simulation.js';
import type { InstallScope } from './install-scope.js';
import { grantsFor, type Principal } from './principals.js';
import { type RightName, RIGHTS, rightsIn } from './rights.js';

/** What to remove to take a right away: a rule, a binding to a default role, or an entry of an SCC. */
export interface Source {
  key: string;
  place: Place;
  /** Lazy, since few sources are ever shown. */
  describe: () => string;
}

/** A rule that someone holds, or can give themselves. */
export interface EffectiveRule {
  rule: PolicyRule;
  /** Unset for every namespace. */
  namespace?: string;
  held?: HeldRule;
  /** Unset for the platform's defaults. */
  source?: Source;
  /** For a rule not yet held: the rights that get it, each with its alternatives, and what they lead to. */
  acquiredBy?: { needs: Use[][]; effect: string };
}

/** One way to exercise a right. */
export interface Use {
  actor: Principal;
  permission: Permission;
  effectiveRule: EffectiveRule;
}

export function sourceAt(place: Place, describe: () => string): Source {
  return { key: `${place.document.file} ${place.document.offset} ${place.path.join('/')}`, place, describe };
}

function describeRule({ verbs = [], resources = [], resourceNames = [] }: PolicyRule): string {
  const some = (list: readonly string[], most: number): string =>
    list.slice(0, most).join(', ') + (list.length > most ? ', …' : '');
  return `${some(verbs, 8)} on ${some(resources, 4)}${resourceNames.length > 0 ? ` named ${some(resourceNames, 3)}` : ''}`;
}

/** Cached, since all install modes share their roles. */
const ruleSourcesIn = ({ expanded }: Grants, role: Manifest): Source[] =>
  cached(expanded, role, 'sources', () =>
    ((role.object as Role).rules ?? []).map((rule, index) =>
      sourceAt(placeOf(role, ['rules', index]), () => describeRule(rule)),
    ),
  );

const defaultRbacOf = memoize(({ defaults }: Release) => new Set([...defaults.roles, ...defaults.bindings]));

type Grants = ReturnType<typeof grantsFor>;

/** Most of what applies to anyone is the platform's, which need not be looked for in the input. */
function manifestOfStored({ release, manifestOf }: Grants, object: Role | Binding): Manifest | undefined {
  return defaultRbacOf(release).has(object) ? undefined : manifestOf(refOf(object));
}

/** The platform's rules have none. */
export function sourceOfRule(grants: Grants, { role, index }: WrittenRule): Source | undefined {
  const manifest = manifestOfStored(grants, role);
  return manifest && ruleSourcesIn(grants, manifest)[index];
}

function bindingSource(grants: Grants, binding: Binding): Source | undefined {
  const bound = manifestOfStored(grants, binding);
  return bound && sourceAt(placeOf(bound, ['roleRef', 'name']), () => `the binding to ${binding.roleRef?.name}`);
}

/** The rules granted by a binding: only those due to the input, unless `withDefaults` is set. */
function effectiveRulesThrough(
  { state: { rbac } }: Simulation,
  grants: Grants,
  { binding, subjectIndex }: Membership,
  withDefaults: boolean,
): EffectiveRule[] {
  const role = rbac.roleOf(binding);
  const bound = bindingSource(grants, binding);
  if (!role || !(bound || withDefaults || role.aggregationRule || manifestOfStored(grants, role))) return [];
  const { namespace } = binding.metadata;
  const effectiveRules: EffectiveRule[] = [];
  for (const written of rbac.rulesOf(role)) {
    const { rule, role: writtenIn, index } = written;
    const source = sourceOfRule(grants, written) ?? bound;
    if (source || withDefaults)
      effectiveRules.push({ rule, namespace, held: { binding, subjectIndex, rule, role: writtenIn, index }, source });
  }
  return effectiveRules;
}

export function useAt(use: Use, namespace: string | undefined, name: string | undefined): Use {
  const { actor, effectiveRule, permission } = use;
  if (permission.namespace === namespace && permission.name === name) return use;
  const { verb, group, resource, subresource } = permission;
  return { actor, effectiveRule, permission: { verb, group, resource, subresource, namespace, name } };
}

/** Someone's rules, indexed by the rights that they give. */
export class EffectiveRules {
  readonly actor: Principal;
  readonly all: EffectiveRule[] = [];
  readonly #byNamespace = new Map<string | undefined, EffectiveRule[]>();
  readonly #byRight = new Map<RightName, Map<string | undefined, Use[]>>();

  /** Collects what the input grants. `withDefaults` adds the platform's own grants, for its accounts. */
  constructor(installScope: InstallScope, actor: Principal, withDefaults: boolean) {
    this.actor = actor;
    const { simulation } = installScope;
    const grants = grantsFor(simulation, actor);
    for (const namespace of [undefined, ...installScope.namespacesBinding(actor)]) {
      for (const membership of simulation.state.rbac.membershipsOf(actor.user, namespace)) {
        if (membership.binding.metadata.namespace !== namespace) continue;
        for (const effectiveRule of effectiveRulesThrough(simulation, grants, membership, withDefaults))
          this.add(effectiveRule);
      }
    }
  }

  add(effectiveRule: EffectiveRule): void {
    this.all.push(effectiveRule);
    addTo(this.#byNamespace, effectiveRule.namespace, effectiveRule);
    for (const { right, permission } of rightsIn(effectiveRule.rule)) {
      if (RIGHTS[right].clusterScoped && effectiveRule.namespace !== undefined) continue;
      const byNamespace = ensure(this.#byRight, right, () => new Map<string | undefined, Use[]>());
      const name = effectiveRule.rule.resourceNames?.[0];
      addTo(
        byNamespace,
        effectiveRule.namespace,
        useAt({ actor: this.actor, effectiveRule, permission }, effectiveRule.namespace, name),
      );
    }
  }

  /** The rules that hold in a namespace. */
  in(namespace: string): EffectiveRule[] {
    return [namespace, undefined].flatMap((scope) => this.#byNamespace.get(scope) ?? []);
  }

  has(right: RightName): boolean {
    return this.#byRight.has(right);
  }

  /** Every use of these rights, wherever it holds. */
  everywhere(rights: readonly RightName[]): Use[] {
    const found: Use[] = [];
    for (const right of rights) this.#byRight.get(right)?.forEach((uses) => uses.forEach((use) => found.push(use)));
    return found;
  }

  /** As they are stored: those that hold in every namespace name none. */
  #holdingIn(right: RightName, namespace: string | undefined): Use[] {
    const byNamespace = this.#byRight.get(right);
    const wide = byNamespace?.get(undefined) ?? [];
    const own = namespace === undefined ? undefined : byNamespace?.get(namespace);
    return own ? own.concat(wide) : wide;
  }

  /** The uses of a right in a namespace or, without one, cluster-wide; including those limited by name. */
  some(right: RightName, namespace?: string): Use[] {
    return this.#holdingIn(right, namespace).map((use) => useAt(use, namespace, use.permission.name));
  }

  /** The names that the rules for a right list. */
  namesFor(right: RightName, namespace?: string): string[] {
    return this.#holdingIn(right, namespace).flatMap(({ effectiveRule }) => effectiveRule.rule.resourceNames ?? []);
  }

  /** The uses of a right on the object of this name or, without one, on all. */
  on(right: RightName, namespace: string | undefined, name: string | undefined): Use[] {
    return this.#holdingIn(right, namespace)
      .filter((use) => coversName(use.effectiveRule.rule, name))
      .map((use) => useAt(use, namespace, name));
  }
}
