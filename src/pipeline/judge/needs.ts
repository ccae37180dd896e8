// Says under which keys an object is offered to other installs, and which keys an install's objects ask for. Looking
// these up takes the place of giving every install the objects of all the others.
import { isDefinition } from '../../admission/state/cluster-state.js';
import { valueAt } from '../../k8s/field-path.js';
import { groupOf, isKind, type KubeObject, nameOf, objectKey, refKey } from '../../k8s/object.js';
import { isBinding, isRole, parseAccountUsername, roleRefOf } from '../../k8s/rbac.js';
import { isScc, REQUIRED_SCC_ANNOTATION, SCC_KIND } from '../../k8s/scc.js';
import { templateOf } from '../../k8s/workload.js';
import { accountsOfAddOn } from '../../simulate/add-ons/accounts.js';
import { isOlmKind } from '../../simulate/olm/subscription.js';

/** Without a name, it stands for a group that takes in service accounts. */
export interface Account {
  namespace?: string;
  name?: string;
}

function accountOf(kind: string | undefined, name = '', namespace?: string): Account | undefined {
  if (kind === 'ServiceAccount') return { namespace, name };
  if (kind !== 'Group') return parseAccountUsername(name);
  const group = /^system:(?:authenticated|serviceaccounts(?::(.*))?)$/.exec(name);
  return group ? { namespace: group[1] } : undefined;
}

export function granteesOf(object: KubeObject): Account[] {
  if (isBinding(object))
    return (object.subjects ?? []).flatMap(
      ({ kind, name, namespace = object.metadata.namespace }) => accountOf(kind, name, namespace) ?? [],
    );
  if (!isScc(object)) return [];
  return [
    ...(object.users ?? []).flatMap((name) => accountOf('User', name) ?? []),
    ...(object.groups ?? []).flatMap((name) => accountOf('Group', name) ?? []),
  ];
}

const grantTo = ({ namespace = '', name = '' }: Account): string => `grant ${namespace}/${name}`;
const accountKey = ({ namespace, name = '' }: Account): string => refKey({ kind: 'ServiceAccount', namespace, name });
const sccKey = (name: string): string => refKey({ kind: SCC_KIND, name });

/** What bears on every pod of a cluster. */
export const EVERYBODY = grantTo({});
export const ANY_SCC = 'any SCC';
export const ANY_OPERATOR = 'any operator';
const SCC_ROLE = 'system:openshift:scc:';
/** Each of these default roles takes in the rules of those after it. */
const AGGREGATED = ['admin', 'edit', 'view'];
const SHARED_KINDS = ['Namespace', 'ServiceAccount'];

/** Asked for by an audit, since whoever runs pods in a namespace can act as any of its accounts. */
export const accountsIn = (namespace = ''): string => `accounts ${namespace}`;

export function offersOf(object: KubeObject): string[] {
  const { kind, metadata } = object;
  if (isDefinition(object))
    return [`kind ${String(valueAt(object, ['spec', 'group']))}/${String(valueAt(object, ['spec', 'names', 'kind']))}`];
  if (isKind(object, 'storage.k8s.io', 'CSIDriver')) return [objectKey(object)];
  if (isOlmKind(object, 'Subscription')) return [ANY_OPERATOR];
  if (isOlmKind(object, 'OperatorGroup')) return [`operators ${metadata.namespace}`];
  const isShared = isRole(object) || isBinding(object) || isScc(object) || SHARED_KINDS.includes(kind);
  if (!isShared) return [];
  return [
    objectKey(object),
    // What a RoleBinding gives to everybody matters to the pods of its own namespace.
    ...granteesOf(object).flatMap(({ namespace = metadata.namespace, name }) => [
      grantTo({ namespace, name }),
      accountsIn(namespace),
    ]),
    ...(kind === 'ServiceAccount' ? [accountsIn(metadata.namespace)] : []),
    ...(kind === 'ClusterRole' ? Object.keys(metadata.labels ?? {}).map((label) => `label ${label}`) : []),
    ...(kind === SCC_KIND ? [ANY_SCC, ...(/^restricted(?:-v\d)?$/.test(nameOf(object)) ? [EVERYBODY] : [])] : []),
  ];
}

export function needsOfAccount(account: Account): string[] {
  return [accountKey(account), grantTo(account), grantTo({ namespace: account.namespace }), EVERYBODY];
}

/** What a role or binding stands on. */
export function needsOfGrant(object: KubeObject): string[] {
  if (isBinding(object)) {
    const role = roleRefOf(object);
    const aggregated = AGGREGATED.includes(role.name) ? AGGREGATED.slice(AGGREGATED.indexOf(role.name)) : [];
    return [
      refKey(role),
      ...(role.name.startsWith(SCC_ROLE) ? [sccKey(role.name.slice(SCC_ROLE.length))] : []),
      ...(role.name === 'cluster-admin' ? [ANY_SCC] : []),
      ...aggregated.map((name) => `label rbac.authorization.k8s.io/aggregate-to-${name}`),
    ];
  }
  if (!isRole(object)) return [];
  const labels = (object.aggregationRule?.clusterRoleSelectors ?? []).flatMap(({ matchLabels, matchExpressions }) => [
    ...Object.keys(matchLabels ?? {}),
    ...(matchExpressions ?? []).map(({ key }) => key),
  ]);
  const sccs = (object.rules ?? [])
    .filter(({ resources = [] }) => resources.includes('securitycontextconstraints') || resources.includes('*'))
    .flatMap(({ resourceNames }) => (resourceNames?.length ? resourceNames.map(sccKey) : ANY_SCC));
  return [...labels.map((label) => `label ${label}`), ...sccs];
}

/** The object has its namespace settled. */
export function needsOf(object: KubeObject): string[] {
  const { apiVersion, kind, metadata } = object;
  const { namespace } = metadata;
  const pod = templateOf(object);
  const required = pod?.metadata?.annotations?.[REQUIRED_SCC_ANNOTATION];
  const name = pod?.spec?.serviceAccountName || pod?.spec?.serviceAccount || 'default';
  const drivers = (pod?.spec?.volumes ?? []).flatMap((volume) => valueAt(volume, ['csi', 'driver']) ?? []);
  return [
    `kind ${groupOf(apiVersion)}/${kind}`,
    refKey({ kind: 'Namespace', name: namespace ?? (kind === 'Namespace' ? nameOf(object) : '') }),
    ...(pod ? needsOfAccount({ namespace, name }) : []),
    ...accountsOfAddOn(object).flatMap((each) => needsOfAccount({ namespace, name: each })),
    ...(kind === 'ServiceAccount' ? needsOfAccount({ namespace, name: nameOf(object) }) : []),
    ...(required ? [sccKey(required)] : []),
    ...drivers.flatMap((driver) => (typeof driver === 'string' ? refKey({ kind: 'CSIDriver', name: driver }) : [])),
    ...needsOfGrant(object),
    ...granteesOf(object).map(accountKey),
    ...(isBinding(object) ? [ANY_OPERATOR] : []),
    ...(isOlmKind(object, 'Subscription') ? [`operators ${namespace}`, accountsIn(namespace), EVERYBODY] : []),
  ];
}
