import { ensure } from '../../core/collections.js';
import { isNamespace, type Namespace } from '../../k8s/namespace.js';
import { isKind, type KubeObject, nameOf } from '../../k8s/object.js';
import { isBinding, isRole } from '../../k8s/rbac.js';
import { isScc, type Scc } from '../../k8s/scc.js';
import type { Release } from '../../releases/release.js';
import { withSyncedLabels } from '../pod-security/label-sync.js';
import { type Network, parseNetwork } from '../rbac/networks.js';
import { RbacStore } from '../rbac/store.js';
import { sccRulesOf } from '../scc/access.js';
import { KindStore } from './kinds.js';
import { NamespaceStore } from './namespaces.js';
import { SccStore } from './sccs.js';
import { UsableSccs } from './usable-sccs.js';

export interface ClusterSettings {
  /** The feature gate `OpenShiftPodSecurityAdmission`: Pod Security is enforced without being asked for. Off by default. */
  enforcePodSecurity?: boolean;
  /** The pod and service networks, as CIDR. By default OpenShift's: 10.128.0.0/14 and 172.30.0.0/16. */
  networks?: readonly string[];
  /** Whether a namespace without a UID range gets one. On by default; turn it off to mirror a live cluster. */
  allocate?: boolean;
}

const DEFAULT_NETWORKS = ['10.128.0.0/14', '172.30.0.0/16'].map(parseNetwork);

const isAccount = (object: KubeObject): boolean => isKind(object, '', 'ServiceAccount');
const isDriver = (object: KubeObject): boolean => isKind(object, 'storage.k8s.io', 'CSIDriver');
export const isDefinition = (object: KubeObject): boolean =>
  isKind(object, 'apiextensions.k8s.io', 'CustomResourceDefinition');

const STORED_KINDS = [isRole, isBinding, isAccount, isNamespace, isScc, isDriver, isDefinition];

/** Whether admission ever looks at stored objects of this kind. */
export function affectsAdmission(object: KubeObject): boolean {
  return STORED_KINDS.some((is) => is(object));
}

const defaultRbac = new WeakMap<Release, RbacStore>();

function defaultRbacOf(release: Release): RbacStore {
  return ensure(defaultRbac, release, () => {
    const rbac = new RbacStore();
    for (const role of release.defaults.roles) rbac.putRole(role);
    for (const binding of release.defaults.bindings) rbac.putBinding(binding);
    return rbac;
  });
}

/** All that admission reads. It takes decoded objects and never changes them. */
export class ClusterState {
  readonly release: Release;
  readonly enforcePodSecurity: boolean;
  readonly networks: readonly Network[];
  readonly rbac: RbacStore;
  readonly sccs: SccStore;
  readonly kinds: KindStore;
  readonly csiDrivers = new Map<string, KubeObject>();
  /** The users that may create pods by roles which are not at hand, since they come with an add-on. */
  readonly podControllers = new Set<string>();
  readonly #namespaces: NamespaceStore;
  readonly #accounts = new Map<string, Map<string, KubeObject>>();
  readonly #usable = new Map<string, UsableSccs>();
  readonly #labelled = new Map<string, Namespace>();

  constructor(release: Release, { enforcePodSecurity = false, networks, allocate = true }: ClusterSettings = {}) {
    this.release = release;
    this.enforcePodSecurity = enforcePodSecurity;
    this.networks = networks?.map(parseNetwork) ?? DEFAULT_NETWORKS;
    this.sccs = new SccStore(release);
    this.kinds = new KindStore(release);
    this.#namespaces = new NamespaceStore(release.defaults.namespaces, allocate);
    this.rbac = new RbacStore(defaultRbacOf(release));
  }

  put(object: KubeObject): void {
    const name = nameOf(object);
    this.#forgetLabels(object);
    if (isRole(object)) this.rbac.putRole(object);
    else if (isBinding(object)) this.rbac.putBinding(object);
    else if (isAccount(object))
      ensure(this.#accounts, object.metadata.namespace ?? '', () => new Map<string, KubeObject>()).set(name, object);
    else if (isDriver(object)) this.csiDrivers.set(name, object);
    else if (isDefinition(object)) this.kinds.put(object);
    else if (isNamespace(object)) this.#namespaces.put(object);
    else if (isScc(object)) this.sccs.put(object);
    this.#forgetLabels(object);
  }

  remove(object: KubeObject): void {
    const name = nameOf(object);
    const { namespace = '' } = object.metadata;
    this.#forgetLabels(object);
    if (isAccount(object)) this.#accounts.get(namespace)?.delete(name);
    if (this.#accounts.get(namespace)?.size === 0) this.#accounts.delete(namespace);
    if (isDriver(object)) this.csiDrivers.delete(name);
    if (isDefinition(object)) this.kinds.remove(object);
    if (isRole(object)) this.rbac.removeRole(object);
    if (isBinding(object)) this.rbac.removeBinding(object);
    if (isNamespace(object)) this.#namespaces.remove(name);
    if (isScc(object)) this.sccs.remove(name);
  }

  /** The namespace with its allocation and its synced Pod Security labels. */
  namespace(name: string): Namespace | undefined {
    const stored = this.#namespaces.get(name);
    return stored && ensure(this.#labelled, name, () => this.labelled(stored));
  }

  /** What label sync makes of this version of a namespace. */
  labelled(namespace: Namespace): Namespace {
    const { name } = namespace.metadata;
    const usable = (): Scc[] =>
      ensure(this.#usable, name, () => new UsableSccs(name, this.accountNames(name), this)).current();
    return withSyncedLabels(namespace, usable, this);
  }

  account(namespace: string, name: string): KubeObject | undefined {
    const stored = this.#accounts.get(namespace)?.get(name);
    return (
      stored ??
      (name === 'default' ? { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name } } : undefined)
    );
  }

  accountNames(namespace: string): string[] {
    return [...new Set(this.#accounts.get(namespace)?.keys()).add('default')];
  }

  /** Forgets what label sync concluded from the stored object of this name. A change calls it before and after. */
  #forgetLabels(object: KubeObject): void {
    if (this.#labelled.size + this.#usable.size === 0 || isDriver(object) || isDefinition(object)) return;
    // Most roles and bindings have nothing to do with SCCs. Any ClusterRole may, through aggregation.
    if (object.kind === 'Role' && sccRulesOf(this.rbac, this.rbac.storedRole(object)).length === 0) return;
    const binding = isBinding(object) ? this.rbac.storedBinding(object) : undefined;
    if (isBinding(object) && (!binding || sccRulesOf(this.rbac, this.rbac.roleOf(binding)).length === 0)) return;

    const namespace = isNamespace(object) ? nameOf(object) : object.metadata.namespace;
    if (!namespace) {
      this.#labelled.clear();
      this.#usable.clear();
      return;
    }
    this.#labelled.delete(namespace);
    if (binding) this.#usable.get(namespace)?.bindingChanged(binding);
    else if (isAccount(object)) this.#usable.get(namespace)?.accountChanged(nameOf(object));
    else this.#usable.delete(namespace);
  }
}
