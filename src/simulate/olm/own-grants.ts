import { LABEL_SYNC_SWITCH } from '../../admission/pod-security/label-sync.js';
import { type Manifest, type Place, placeOf } from '../../core/manifest.js';
import { nameOf, objectKey, type ObjectRef, refKey } from '../../k8s/object.js';
import { type PolicyRule, RBAC_API_VERSION, RBAC_GROUP } from '../../k8s/rbac.js';
import type { Release } from '../../releases/release.js';
import type { ExpandedInstall } from '../expand.js';
import type { PreparedNamespace } from '../namespaces.js';
import { perInstall, type Simulation } from '../simulation.js';
import type { Csv } from './csv.js';
import { accountOfDeployment, certificateSecretOf, servingPathOf } from './deployments.js';
import { accountsOf } from './permissions.js';

/** The CSV, if OLM v0 installs it. v1 adds nothing of what this file describes. */
function csvUnderV0({ bundle, settings }: ExpandedInstall): Manifest<Csv> | undefined {
  return settings.olm === 'v1' ? undefined : bundle?.csv;
}

/** These objects have no fields in the input, so all of them stand at what causes them. */
function madeAt(origin: Place, kind: string, { name, namespace }: Omit<ObjectRef, 'kind'>, fields: object): Manifest {
  const metadata = { name, ...(namespace && { namespace }) };
  return { object: { apiVersion: RBAC_API_VERSION, kind, metadata, ...fields }, origin };
}

function bindingFields(kind: string, role: string, accounts: readonly string[], namespace: string): object {
  const subjects = accounts.map((name) => ({ kind: 'ServiceAccount', name, namespace }));
  return { roleRef: { apiGroup: RBAC_GROUP, kind, name: role }, subjects };
}

/** A Role for one object, which both it and its binding are named after. */
function roleOn(name: string, rule: PolicyRule, accounts: string[], namespace: string, origin: Place): Manifest[] {
  return [
    madeAt(origin, 'Role', { name, namespace }, { rules: [{ ...rule, resourceNames: [name] }] }),
    madeAt(origin, 'RoleBinding', { name, namespace }, bindingFields('Role', name, accounts, namespace)),
  ];
}

/** What a deployment that serves a webhook or an API service needs to read its certificate and check its callers. */
const servingGrantsOf = perInstall((expanded: ExpandedInstall): Manifest[] => {
  const [csv, home] = [csvUnderV0(expanded), expanded.namespace];
  return (csv?.object.spec?.install?.spec?.deployments ?? []).flatMap((deployment) => {
    const { name = '' } = deployment;
    const path = csv && servingPathOf(csv.object, name);
    if (!path) return [];
    const [origin, accounts] = [placeOf(csv, path), [accountOfDeployment(deployment)]];
    const getSecret = { verbs: ['get'], apiGroups: [''], resources: ['secrets'] };
    return [
      ...roleOn(certificateSecretOf(name), getSecret, accounts, home, origin),
      madeAt(
        origin,
        'ClusterRoleBinding',
        { name: `${name}-service-system:auth-delegator` },
        bindingFields('ClusterRole', 'system:auth-delegator', accounts, home),
      ),
      madeAt(
        origin,
        'RoleBinding',
        { name: `${name}-service-auth-reader`, namespace: 'kube-system' },
        bindingFields('Role', 'extension-apiserver-authentication-reader', accounts, home),
      ),
    ];
  });
});

const conditionGrantsOf = perInstall((expanded: ExpandedInstall): Manifest[] => {
  const csv = csvUnderV0(expanded);
  if (!csv) return [];
  const accounts = accountsOf(csv).map(({ object }) => nameOf(object));
  const rule = {
    verbs: ['get', 'update', 'patch'],
    apiGroups: ['operators.coreos.com'],
    resources: ['operatorconditions'],
  };
  const origin = placeOf(csv, ['metadata', 'name']);
  return roleOn(nameOf(csv.object), rule, accounts.length > 0 ? accounts : ['default'], expanded.namespace, origin);
});

/**
 * The roles and bindings that OLM adds whatever the CSV's permissions say. They count in every answer, but are not among
 * the install's manifests: its author can neither edit nor remove them.
 */
export function olmGrantsOf(expanded: ExpandedInstall, release: Release): Manifest[] {
  return [...servingGrantsOf(expanded), ...(release.has.operatorConditions ? conditionGrantsOf(expanded) : [])];
}

export function olmGrantAt({ expanded, release }: Simulation, ref: ObjectRef): Manifest | undefined {
  const key = refKey(ref);
  return olmGrantsOf(expanded, release).find(({ object }) => objectKey(object) === key);
}

/** Label sync passes over `openshift-` namespaces, so OLM turns it on in each that holds a CSV. */
export function withOlmLabel(prepared: PreparedNamespace, expanded: ExpandedInstall): PreparedNamespace {
  const { metadata } = prepared.object;
  if (!csvUnderV0(expanded) || metadata.name !== expanded.namespace || !metadata.name.startsWith('openshift-'))
    return prepared;
  const labels = { [LABEL_SYNC_SWITCH]: 'true', ...metadata.labels };
  return { ...prepared, object: { ...prepared.object, metadata: { ...metadata, labels } } };
}
