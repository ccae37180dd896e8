import { heldRules } from '../admission/rbac/authorize.js';
import { isDefinition } from '../admission/state/cluster-state.js';
import { unique, uniqueBy } from '../core/collections.js';
import { valueAt } from '../k8s/field-path.js';
import { groupOf, type KubeObject } from '../k8s/object.js';
import { accountUser, isBinding, type PolicyRule } from '../k8s/rbac.js';
import type { ExpandedInstall } from './expand.js';
import { isHook } from './helm/hooks.js';
import type { Account } from './operator.js';
import { DEFAULT_NAMESPACE } from './settings.js';
import { type JudgedWorkload, perInstall, type Simulation } from './simulation.js';

/** A kind of custom resource, in whichever version. */
export interface CustomKind {
  group: string;
  kind: string;
  resource: string;
  namespaced: boolean;
}

export const isOfKind = (object: KubeObject, { group, kind }: Pick<CustomKind, 'group' | 'kind'>): boolean =>
  object.kind === kind && groupOf(object.apiVersion) === group;

function customKind(group: unknown, kind: unknown, resource: unknown, scope?: unknown): CustomKind[] {
  const isWhole = typeof group === 'string' && typeof kind === 'string' && typeof resource === 'string';
  return isWhole ? [{ group, kind, resource, namespaced: scope !== 'Cluster' }] : [];
}

export function kindsDefinedBy(object: KubeObject): CustomKind[] {
  const at = (...path: string[]): unknown => valueAt(object, ['spec', ...path]);
  return isDefinition(object) ? customKind(at('group'), at('names', 'kind'), at('names', 'plural'), at('scope')) : [];
}

/** The kinds whose CRDs an install holds, or its CSV owns. */
export const ownKindsOf = perInstall(({ manifests, bundle }: ExpandedInstall): CustomKind[] => {
  const owned = (bundle?.csv.object.spec?.customresourcedefinitions?.owned ?? []).flatMap((entry) => {
    const [resource, ...group] = entry.name?.split('.') ?? [];
    return customKind(group.join('.'), valueAt(entry, ['kind']), resource);
  });
  const defined = manifests.flatMap(({ object }) => kindsDefinedBy(object));
  return uniqueBy([...defined, ...owned], ({ group, kind }) => `${kind}.${group}`);
});

/** The install's own workloads, without Helm's hooks and tests, which come and go. */
export function lastingWorkloads({ workloads }: Simulation): JudgedWorkload[] {
  return workloads.filter(({ isOperand, manifest }) => !isOperand && !isHook(manifest.object));
}

/** The namespaces in which the install's bindings name an account. */
function boundIn({ manifests }: Simulation, account: string): string[] {
  return manifests.flatMap(({ object }) =>
    (isBinding(object) ? (object.subjects ?? []) : []).flatMap(({ kind, name, namespace }) =>
      kind === 'ServiceAccount' && name === account ? namespace || (object.metadata.namespace ?? []) : [],
    ),
  );
}

/** A workload that states no namespace is meant for the one in which its account is bound. */
export function meantAccountOf(simulation: Simulation, { ref, account }: JudgedWorkload): Account {
  const bound = unique(boundIn(simulation, account));
  const isElsewhere = bound.length === 1 && ref.namespace === DEFAULT_NAMESPACE;
  return { namespace: isElsewhere ? bound[0]! : ref.namespace, name: account };
}

function watchersOf(simulation: Simulation, kind: CustomKind, groups: readonly string[]): JudgedWorkload[] {
  const lists = (entries: readonly string[] | undefined, entry: string): boolean =>
    entries?.some((each) => each === entry || each === '*') ?? false;
  const watches = ({ apiGroups = [], resources, verbs }: PolicyRule): boolean =>
    apiGroups.some((group) => groups.includes(group)) && lists(resources, kind.resource) && lists(verbs, 'watch');
  return lastingWorkloads(simulation).filter((workload) => {
    const { namespace, name } = meantAccountOf(simulation, workload);
    return heldRules(simulation.state.rbac, accountUser(namespace, name), namespace, watches, 1).length > 0;
  });
}

/**
 * The workload that reconciles a kind: the one whose account may watch it. Where the install has the CRD, a wildcard
 * counts too, and so does being the only one with a role. Nothing if that leaves several accounts.
 */
export function controllerOfKind(simulation: Simulation, kind: CustomKind): JudgedWorkload | undefined {
  const isOwn = ownKindsOf(simulation.expanded).some((own) => own.kind === kind.kind && own.group === kind.group);
  const bound = lastingWorkloads(simulation).filter(({ account }) => boundIn(simulation, account).length > 0);
  const candidates = [
    watchersOf(simulation, kind, [kind.group]),
    ...(isOwn ? [watchersOf(simulation, kind, ['*']), bound] : []),
  ].find((workloads) => workloads.length > 0);
  const accounts = uniqueBy(candidates ?? [], ({ ref, account }) => `${ref.namespace}/${account}`);
  return accounts.length === 1 ? accounts[0] : undefined;
}
