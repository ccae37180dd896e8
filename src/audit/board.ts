import { isAllowed } from '../admission/rbac/authorize.js';
import { ClusterState } from '../admission/state/cluster-state.js';
import { ensure, gathered, groupBy, remembered, unique, uniqueBy } from '../model/collections.js';
import { placeOf } from '../model/manifest.js';
import { titleOf } from '../model/object.js';
import { accountUsername, RBAC_GROUP } from '../model/rbac.js';
import type { Release } from '../releases/release.js';
import { clusterMoves } from './cluster-moves.js';
import { type Holding, Holdings, sourceAt, type Use } from './holdings.js';
import { hostAccessUsedBy } from './host-access.js';
import { type Aim, type Move, move } from './move.js';
import { hostSccUses, namespaceMoves } from './namespace-moves.js';
import { type Principal, principalNamed } from './principals.js';
import { sccUses } from './scc-uses.js';
import { selfGrants } from './self-grants.js';
import type { Residents } from './takeovers.js';
import { isEverything, rightsIn } from './rights.js';
import { TENANT_NAMESPACE, type Territory } from './territory.js';

/** The platform's accounts that can grant anything. The others add nothing to a way into their namespace. */
const platformAdminsOf = remembered((release: Release): Principal[] => {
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

const leadsFurther = ({ rule }: Holding): boolean =>
  !isEverything(rule) && rightsIn(rule).some(([right]) => /^(bind|escalate)/.test(right));

/** What someone can do: across the cluster, and in each namespace that is worth trying. */
interface Options {
  wide: Move[];
  namespaces: string[];
  /** The moves in the first few of those namespaces. */
  byAim: Partial<Record<Aim, Move[][]>>;
}

/** Everyone's possible moves, each worked out once however often paths are searched. */
export class Board {
  readonly territory: Territory;
  readonly #admins: readonly Principal[];
  readonly #accounts: ReadonlyMap<string | undefined, Principal[]>;
  readonly #byName: ReadonlyMap<string | undefined, Principal[]>;
  readonly #holdings = new Map<Principal, Holdings>();
  readonly #residents = new Map<string, Residents>();
  #allHoldings: Holdings[] | undefined;
  readonly #options = new Map<Principal, Options>();

  constructor(territory: Territory) {
    this.territory = territory;
    this.#admins = platformAdminsOf(territory.scene.release);
    const everyone = [...this.#admins, ...territory.principals];
    this.#accounts = groupBy(everyone, ({ account }) => account?.namespace);
    this.#byName = groupBy(everyone, ({ account }) => account?.name);
  }

  /** Of everyone to whom the input gives rights. */
  get allHoldings(): readonly Holdings[] {
    return (this.#allHoldings ??= this.territory.principals.map((actor) => this.#holdingsOf(actor)));
  }

  #holdingsOf(actor: Principal): Holdings {
    return ensure(this.#holdings, actor, () => {
      // Binding one of the platform's accounts does not give the install its rights; running as it does.
      const withDefaults = this.#admins.some(
        (admin) => admin === actor || (admin.id === actor.id && this.territory.running.has(actor.id)),
      );
      const holdings = new Holdings(this.territory, actor, withDefaults);
      const acquire = (): Holding[] => {
        const gained = selfGrants(this.territory, holdings, () => this.#namespacesOf(holdings));
        for (const holding of gained) holdings.add(holding);
        return gained;
      };
      if (acquire().some(leadsFurther)) acquire();
      return holdings;
    });
  }

  /** In groups, each worked out only if a search gets as far. */
  *movesOf(actor: Principal, aim: Aim): Generator<readonly Move[]> {
    const { territory } = this;
    const holdings = this.#holdingsOf(actor);
    const { wide, namespaces, byAim } = ensure(this.#options, actor, (): Options => ({
      wide: (holdings.all.length > 0 ? clusterMoves(territory, holdings) : []).concat(this.#ownPods(holdings)),
      namespaces: this.#namespacesOf(holdings),
      byAim: {},
    }));
    const across = wide.filter(({ to }) => (typeof to === 'string' ? to : 'accounts') === aim);
    // The first of equally short paths is shown, and reading secrets is plainer than intercepting them.
    if (aim !== 'secrets') yield across;
    let index = 0;
    for (const namespace of namespaces)
      yield ((byAim[aim] ??= [])[index++] ??= namespaceMoves(
        territory,
        holdings,
        namespace,
        this.#residentsOf(namespace),
        aim,
      ));
    if (aim === 'secrets') yield across;
  }

  /** Where someone's rights are worth trying. For those that hold everywhere, a few namespaces stand for all. */
  #namespacesOf(holdings: Holdings): string[] {
    const { all, actor } = holdings;
    const scopes = unique(all.map(({ namespace }) => namespace));
    const bound = scopes.filter((namespace) => namespace !== undefined);
    if (bound.length === scopes.length) return bound;
    const namesFor = (...rights: Parameters<Holdings['some']>[0][]): string[] =>
      gathered(rights, (right) => holdings.namesFor(right));
    const withNamedAccounts = namesFor('mintTokens', 'impersonateAccounts')
      .flatMap((name) => this.#byName.get(name) ?? [])
      .flatMap(({ account }) => account?.namespace ?? []);
    return unique([
      TENANT_NAMESPACE,
      actor.account?.namespace ?? this.territory.scene.plan.namespace,
      ...bound,
      PLATFORM_NAMESPACE,
      ...namesFor('labelNamespaces', 'deleteNamespaces'),
      ...withNamedAccounts,
    ]);
  }

  #residentsOf(namespace: string): Residents {
    return ensure(this.#residents, namespace, () => {
      const { territory } = this;
      const all = this.#accounts.get(namespace) ?? [];
      const isAbsent = (account: Principal): boolean => territory.isAbsent(account);
      const byName = groupBy(all, ({ account }) => account?.name);
      const pods = groupBy(
        all.flatMap((account) =>
          (territory.running.get(account.id) ?? []).flatMap(({ ref: { kind, name } }) =>
            kind === 'Pod' || kind === 'StatefulSet' ? { account, pod: kind === 'Pod' ? name : `${name}-0` } : [],
          ),
        ),
        ({ pod }) => pod,
      );
      const hostUses = new Map<readonly Principal[], Use[]>();
      return {
        accounts: all.filter((account) => !isAbsent(account)),
        absent: all.filter(isAbsent),
        running: all.filter(({ id }) => territory.running.has(id)),
        isAbsent,
        named: (name) => byName.get(name) ?? [],
        ofPod: (name) => (pods.get(name) ?? []).map(({ account }) => account),
        // What an account could grant itself is its own move, made once it is held.
        hostUses: (accounts) =>
          ensure(hostUses, accounts, () =>
            uniqueBy(
              accounts
                .flatMap((account) => hostSccUses(territory, this.#holdingsOf(account), namespace))
                .filter(({ holding }) => !holding.acquiredBy),
              ({ holding }) => holding.source?.key,
            ),
          ),
      };
    });
  }

  /** A workload that is admitted with access to the node holds it without asking the API server for anything. */
  #ownPods(holdings: Holdings): Move[] {
    const { scene, running } = this.territory;
    const { actor } = holdings;
    return (running.get(actor.id) ?? []).flatMap(({ answer, pod, ref, scc: name, manifest }) => {
      const access = answer.allowed && hostAccessUsedBy(pod.object.spec);
      if (!access) return [];
      const scc = scene.state.sccs.get(name ?? '');
      const granted = scc
        ? sccUses(scene, holdings, scc, ref.namespace).filter(({ holding }) => !holding.acquiredBy)
        : [];
      const source = sourceAt(placeOf(manifest, ['metadata', 'name']), () => titleOf(ref));
      const ungranted = { actor, permission: { verb: 'run', namespace: ref.namespace }, holding: { rule: {}, source } };
      return move('node', `runs ${titleOf(ref)} with ${access}`, granted.length > 0 ? granted : [ungranted]);
    });
  }
}
