import { subjectName } from '../admission/rbac/store.js';
import { ensure, groupBy } from '../core/collections.js';
import { valueAt } from '../k8s/field-path.js';
import { nameOf } from '../k8s/object.js';
import { accountUsername, type Binding, isBinding } from '../k8s/rbac.js';
import { isScc } from '../k8s/scc.js';
import { targetNamespaces } from '../simulate/olm/install-modes.js';
import { GLOBAL_OPERATORS } from '../simulate/olm/subscription.js';
import type { JudgedWorkload, Simulation } from '../simulate/simulation.js';
import { type Principal, principalKey, principalNamed } from './principals.js';
import { STAND_IN_ACCOUNT } from './unbound.js';

export type Reach = 'own' | 'named' | 'everywhere';

/** Stands for any other tenant's namespace. */
export const TENANT_NAMESPACE = 'another-tenant';

/** Every project has these. */
export const PRESET_ACCOUNTS = ['default', 'builder', 'deployer'];

export const isPlatforms = (namespace: string): boolean => /^(default|openshift|(kube|openshift)-.*)$/.test(namespace);

/** An install's own namespaces, and everyone to whom it gives rights. */
export class InstallScope {
  readonly simulation: Simulation;
  readonly own: ReadonlySet<string>;
  /** The workloads whose pods run, by their account's user name. */
  readonly running: ReadonlyMap<string, JudgedWorkload[]>;
  readonly #principals = new Map<string, Principal>();
  /** The namespaces in which OLM installs with its own rights. */
  readonly withOperatorGroup = new Set([GLOBAL_OPERATORS]);
  readonly #withAccounts = new Set<string | undefined>();
  #bindings: Map<string, Binding[]> | undefined;
  readonly #boundIn = new Map<string, Set<string>>();

  constructor(simulation: Simulation, alsoOwn: readonly string[]) {
    const { expanded, scenario, manifests, workloads, existing } = simulation;
    const own = new Set([
      expanded.namespace,
      ...alsoOwn,
      ...(scenario.mode ? targetNamespaces(scenario.mode, expanded.settings.watched) : []),
      ...workloads.map(({ ref }) => ref.namespace),
    ]);
    this.simulation = simulation;
    this.own = own;
    if (expanded.bundle) this.withOperatorGroup.add(expanded.namespace);
    this.running = groupBy(workloads, ({ ref, account }) => accountUsername(ref.namespace, account));
    for (const username of this.running.keys()) this.#add(username, false);

    for (const { object } of manifests) {
      const { namespace } = object.metadata;
      const claimed = object.kind === 'Namespace' ? nameOf(object) : object.kind === 'ServiceAccount' && namespace;
      if (claimed && !isPlatforms(claimed)) own.add(claimed);
      if (object.kind === 'ServiceAccount') this.#withAccounts.add(namespace);
      // What the cluster already has may give rights to an account that the install only creates.
      if (object.kind === 'ServiceAccount' && namespace && existing.length > 0)
        this.#add(accountUsername(namespace, nameOf(object)), false);
      if (object.kind === 'OperatorGroup' && !valueAt(object, ['spec', 'serviceAccountName']))
        this.withOperatorGroup.add(namespace ?? expanded.namespace);
      if (isScc(object)) {
        for (const name of object.users ?? []) this.#add(name, false);
        for (const name of object.groups ?? []) this.#add(name, true);
      }
      if (isBinding(object)) for (const { id, type } of this.#bound(object)) this.#add(id, type === 'group');
    }
    for (const { object } of existing) if (isBinding(object)) this.#bound(object);
    // A role that aggregates into one of the defaults reaches everyone without a binding.
    this.#add('system:authenticated', true);
  }

  get principals(): Principal[] {
    return [...this.#principals.values()];
  }

  /** None if the input gives them nothing. */
  principal(id: string, type: Principal['type'] = 'user'): Principal | undefined {
    return this.#principals.get(principalKey({ type, id }));
  }

  /** Whether an account does not exist: the input creates other accounts in its namespace, but not this one. */
  isAbsent({ account }: Principal): boolean {
    if (!account || PRESET_ACCOUNTS.includes(account.name) || account.name === STAND_IN_ACCOUNT) return false;
    const isListed = this.#withAccounts.has(account.namespace) && !isPlatforms(account.namespace);
    const ref = { kind: 'ServiceAccount', ...account };
    return isListed && !this.simulation.originOf(ref) && !this.simulation.expanded.settings.cluster?.find(ref);
  }

  /** The names of the bindings to a role, the platform's and that of a project's admin included. */
  bindingNames(namespace: string | undefined, kind: string, name: string): string[] {
    const { release, manifests } = this.simulation;
    this.#bindings ??= groupBy(
      [...release.defaults.bindings, ...manifests.map(({ object }) => object).filter(isBinding)],
      ({ metadata, roleRef }) => `${metadata.namespace} ${roleRef?.kind} ${roleRef?.name}`,
    );
    const isProjectAdminRole =
      namespace !== undefined && !isPlatforms(namespace) && kind === 'ClusterRole' && name === 'admin';
    return [
      ...(isProjectAdminRole ? ['admin'] : []),
      ...(this.#bindings.get(`${namespace} ${kind} ${name}`) ?? []).map(nameOf),
    ];
  }

  /** The namespaces in which a RoleBinding of the input names someone, or one of their groups. */
  namespacesBinding(principal: Principal): string[] {
    const keys = [
      principalKey(principal),
      ...(principal.user.groups ?? []).map((id) => principalKey({ type: 'group', id })),
    ];
    return [...new Set(keys.flatMap((key) => [...(this.#boundIn.get(key) ?? [])]))];
  }

  reachOf({ account }: Principal, namespace: string | undefined): Reach {
    if (namespace === undefined) return 'everywhere';
    return this.own.has(namespace) || account?.namespace === namespace ? 'own' : 'named';
  }

  /** Notes in which namespace a binding holds, and gives its subjects. */
  #bound(binding: Binding): Principal[] {
    const { namespace } = binding.metadata;
    return (binding.subjects ?? []).map((subject) => {
      const principal = principalNamed(subjectName(subject, binding), subject.kind === 'Group');
      if (namespace) ensure(this.#boundIn, principalKey(principal), () => new Set<string>()).add(namespace);
      return principal;
    });
  }

  #add(id: string, isGroup: boolean): Principal {
    return ensure(this.#principals, principalKey({ type: isGroup ? 'group' : 'user', id }), () =>
      principalNamed(id, isGroup),
    );
  }
}
