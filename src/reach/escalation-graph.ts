import { isAllowed } from '../admission/rbac/authorize.js';
import { ClusterState } from '../admission/state/cluster-state.js';
import { ensure, groupBy, memoize, unique, uniqueBy } from '../core/collections.js';
import { placeOf } from '../core/manifest.js';
import { titleOf } from '../k8s/object.js';
import { accountUsername, RBAC_GROUP } from '../k8s/rbac.js';
import type { Release } from '../releases/release.js';
import type { NamespaceInventory } from './account-edges.js';
import { clusterEdges } from './cluster-edges.js';
import { type Edge, type EdgeTarget, edgeTo } from './edge.js';
import { type EffectiveRule, EffectiveRules, sourceAt, type Use } from './effective-rules.js';
import { hostAccessUsedBy, sccUses } from './host-access.js';
import { type InstallScope, TENANT_NAMESPACE } from './install-scope.js';
import { hostSccUses, namespaceEdges } from './namespace-edges.js';
import { neighboursOf, type Principal, principalNamed } from './principals.js';
import { isEverything, type RightName, rightsIn } from './rights.js';
import { selfGrants } from './self-grants.js';

/** The platform's accounts that may grant anything. Its other accounts would open no further path. */
const platformAdminsOf = memoize((release: Release): Principal[] => {
  const { rbac } = new ClusterState(release);
  const accounts = release.defaults.bindings.flatMap(({ subjects = [] }) =>
    subjects.filter(({ kind }) => kind === 'ServiceAccount'),
  );
  return unique(accounts.map(({ namespace = '', name = '' }) => accountUsername(namespace, name)))
    .map((id) => principalNamed(id))
    .filter(({ user }) => isAllowed(rbac, { user, verb: 'escalate', group: RBAC_GROUP, resource: 'clusterroles' }));
});

/** It holds accounts that can grant anything, and no SCC applies in it. */
const PLATFORM_NAMESPACE = 'kube-system';

const allowsSelfGrant = ({ rule }: EffectiveRule): boolean =>
  !isEverything(rule) && rightsIn(rule).some(({ right }) => /^(bind|escalate)/.test(right));

/** A principal's edges: cluster-wide, and in each namespace that is worth searching. */
interface OutgoingEdges {
  clusterWide: Edge[];
  namespaces: string[];
  /** The edges of each namespace in `namespaces`, filled in as the search reaches it. */
  byTarget: Partial<Record<EdgeTarget, Edge[][]>>;
}

/** Every principal's edges, computed lazily and cached across searches. */
export class EscalationGraph {
  readonly installScope: InstallScope;
  readonly #admins: readonly Principal[];
  readonly #accounts: ReadonlyMap<string | undefined, Principal[]>;
  readonly #byName: ReadonlyMap<string | undefined, Principal[]>;
  readonly #effectiveRules = new Map<Principal, EffectiveRules>();
  readonly #inventories = new Map<string, NamespaceInventory>();
  #allEffectiveRules: EffectiveRules[] | undefined;
  readonly #outgoing = new Map<Principal, OutgoingEdges>();

  constructor(installScope: InstallScope) {
    this.installScope = installScope;
    this.#admins = platformAdminsOf(installScope.simulation.release);
    const everyone = [...this.#admins, ...installScope.principals, ...neighboursOf(installScope.simulation)];
    this.#accounts = groupBy(everyone, ({ account }) => account?.namespace);
    this.#byName = groupBy(everyone, ({ account }) => account?.name);
  }

  /** For every principal to whom the input grants rights. */
  get allEffectiveRules(): readonly EffectiveRules[] {
    return (this.#allEffectiveRules ??= this.installScope.principals.map((actor) => this.#effectiveRulesOf(actor)));
  }

  #effectiveRulesOf(actor: Principal): EffectiveRules {
    return ensure(this.#effectiveRules, actor, () => {
      // Binding one of the platform's accounts does not give the install its rights; running as it does.
      const withDefaults = this.#admins.some(
        (admin) => admin === actor || (admin.id === actor.id && this.installScope.running.has(actor.id)),
      );
      const effectiveRules = new EffectiveRules(this.installScope, actor, withDefaults);
      const acquire = (): EffectiveRule[] => {
        const gained = selfGrants(this.installScope, effectiveRules, () => this.#namespacesOf(effectiveRules));
        for (const effectiveRule of gained) effectiveRules.add(effectiveRule);
        return gained;
      };
      if (acquire().some(allowsSelfGrant)) acquire();
      return effectiveRules;
    });
  }

  /** Yields edges in batches, so that a search that ends early computes no more. */
  *edgesOf(actor: Principal, target: EdgeTarget): Generator<readonly Edge[]> {
    const { installScope } = this;
    const effectiveRules = this.#effectiveRulesOf(actor);
    const { clusterWide, namespaces, byTarget } = ensure(this.#outgoing, actor, (): OutgoingEdges => ({
      clusterWide: (effectiveRules.all.length > 0 ? clusterEdges(installScope, effectiveRules) : []).concat(
        this.#ownPodEdges(effectiveRules),
      ),
      namespaces: this.#namespacesOf(effectiveRules),
      byTarget: {},
    }));
    const matching = clusterWide.filter(({ to }) => (typeof to === 'string' ? to : 'accounts') === target);
    // The first of equally short paths is shown, and reading secrets is plainer than intercepting them.
    if (target !== 'secrets') yield matching;
    let index = 0;
    for (const namespace of namespaces)
      yield ((byTarget[target] ??= [])[index++] ??= namespaceEdges(
        installScope,
        effectiveRules,
        namespace,
        this.#inventoryOf(namespace),
        target,
      ));
    if (target === 'secrets') yield matching;
  }

  /** The namespaces to search. For cluster-wide rights, a few representative ones are enough. */
  #namespacesOf(effectiveRules: EffectiveRules): string[] {
    const { all, actor } = effectiveRules;
    const scopes = unique(all.map(({ namespace }) => namespace));
    const bound = scopes.filter((namespace) => namespace !== undefined);
    if (bound.length === scopes.length) return bound;
    const namesFor = (...rights: RightName[]): string[] => rights.flatMap((right) => effectiveRules.namesFor(right));
    const withNamedAccounts = namesFor('mintTokens', 'impersonateAccounts')
      .flatMap((name) => this.#byName.get(name) ?? [])
      .flatMap(({ account }) => account?.namespace ?? []);
    return unique([
      TENANT_NAMESPACE,
      actor.account?.namespace ?? this.installScope.simulation.expanded.namespace,
      ...bound,
      PLATFORM_NAMESPACE,
      ...namesFor('labelNamespaces', 'deleteNamespaces'),
      ...withNamedAccounts,
    ]);
  }

  #inventoryOf(namespace: string): NamespaceInventory {
    return ensure(this.#inventories, namespace, () => {
      const { installScope } = this;
      const all = this.#accounts.get(namespace) ?? [];
      const isAbsent = (account: Principal): boolean => installScope.isAbsent(account);
      const byName = groupBy(all, ({ account }) => account?.name);
      const pods = groupBy(
        all.flatMap((account) =>
          (installScope.running.get(account.id) ?? []).flatMap(({ ref: { kind, name } }) =>
            kind === 'Pod' || kind === 'StatefulSet' ? { account, pod: kind === 'Pod' ? name : `${name}-0` } : [],
          ),
        ),
        ({ pod }) => pod,
      );
      const hostUses = new Map<readonly Principal[], Use[]>();
      return {
        accounts: all.filter((account) => !isAbsent(account)),
        absent: all.filter(isAbsent),
        running: all.filter(({ id }) => installScope.running.has(id)),
        isAbsent,
        named: (name) => byName.get(name) ?? [],
        ofPod: (name) => (pods.get(name) ?? []).map(({ account }) => account),
        // What an account could grant itself is a separate edge, followed once that account is reached.
        hostUses: (accounts) =>
          ensure(hostUses, accounts, () =>
            uniqueBy(
              accounts
                .flatMap((account) => hostSccUses(installScope, this.#effectiveRulesOf(account), namespace))
                .filter(({ effectiveRule }) => !effectiveRule.acquiredBy),
              ({ effectiveRule }) => effectiveRule.source?.key,
            ),
          ),
      };
    });
  }

  /** A workload that is admitted with host access reaches the node without any RBAC permission. */
  #ownPodEdges(effectiveRules: EffectiveRules): Edge[] {
    const { simulation, running } = this.installScope;
    const { actor } = effectiveRules;
    return (running.get(actor.id) ?? []).flatMap(({ answer, pod, ref, scc: name, manifest }) => {
      const access = answer.allowed && hostAccessUsedBy(pod.object.spec);
      if (!access) return [];
      const scc = simulation.state.sccs.get(name ?? '');
      const granted = scc
        ? sccUses(simulation, effectiveRules, scc, ref.namespace).filter(
            ({ effectiveRule }) => !effectiveRule.acquiredBy,
          )
        : [];
      const source = sourceAt(placeOf(manifest, ['metadata', 'name']), () => titleOf(ref));
      const ungranted = {
        actor,
        permission: { verb: 'run', namespace: ref.namespace },
        effectiveRule: { rule: {}, source },
      };
      return edgeTo('node', `runs ${titleOf(ref)} with ${access}`, granted.length > 0 ? granted : [ungranted]);
    });
  }
}
