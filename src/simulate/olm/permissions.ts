import { uniqueBy } from '../../core/collections.js';
import { type Manifest, type Place, placeOf } from '../../core/manifest.js';
import { nameOf } from '../../k8s/object.js';
import { type PolicyRule, RBAC_API_VERSION, RBAC_GROUP } from '../../k8s/rbac.js';
import type { Release } from '../../releases/release.js';
import type { ExpandedInstall } from '../expand.js';
import { cached } from '../simulation.js';
import { type Csv, STRATEGY_PATH } from './csv.js';
import { accountOfDeployment } from './deployments.js';
import { type InstallMode, targetNamespaces } from './install-modes.js';

interface Entry {
  name: string;
  account: string;
  rules: PolicyRule[];
  origin: Place;
  accountPlace: Place;
}

/** OLM adds this very rule to `permissions` in AllNamespaces mode, so nobody can remove it. */
export const WATCH_NAMESPACES = { verbs: ['get', 'list', 'watch'], apiGroups: [''], resources: ['namespaces'] };
const GET_CRD = { verbs: ['get'], apiGroups: ['apiextensions.k8s.io'], resources: ['customresourcedefinitions'] };
const ROLES_ON_OWNED = Object.entries({
  admin: ['*'],
  edit: ['create', 'update', 'patch', 'delete'],
  view: ['get', 'list', 'watch'],
}).map(([role, verbs]) => ({ role, verbs, labels: { [`${RBAC_GROUP}/aggregate-to-${role}`]: 'true' } }));

type Field = 'permissions' | 'clusterPermissions';

function entriesOf(csv: Manifest<Csv>, field: Field, unnamed = ''): Entry[] {
  return (csv.object.spec?.install?.spec?.[field] ?? []).map(({ serviceAccountName, rules = [] }, index) => ({
    // OLM ends these names in a hash; the position serves as well, and tells the reader where to look.
    name: `${nameOf(csv.object)}-${field}-${index}`,
    account: serviceAccountName || unnamed,
    rules,
    origin: placeOf(csv, [...STRATEGY_PATH, field, index]),
    accountPlace: placeOf(csv, [...STRATEGY_PATH, field, index, 'serviceAccountName']),
  }));
}

function roleAndBinding(
  { name, account, rules, origin, accountPlace }: Entry,
  home: string,
  namespace?: string,
): Manifest[] {
  const kind = namespace ? 'Role' : 'ClusterRole';
  const common = { apiVersion: RBAC_API_VERSION, metadata: { name, ...(namespace && { namespace }) } };
  const subjects = [{ kind: 'ServiceAccount', name: account, namespace: home }];
  return [
    { object: { ...common, kind, rules }, origin },
    {
      object: { ...common, kind: `${kind}Binding`, roleRef: { apiGroup: RBAC_GROUP, kind, name }, subjects },
      origin: accountPlace,
    },
  ];
}

/** The roles through which `admin`, `edit` and `view` get the kinds that the CSV owns. */
function rolesForOwnedKinds(csv: Manifest<Csv>): Manifest[] {
  const { customresourcedefinitions: crds, apiservicedefinitions: services } = csv.object.spec ?? {};
  const owned = [
    ...(crds?.owned ?? []).map(({ name = '' }, index) => ({ name, field: 'customresourcedefinitions', index })),
    ...(services?.owned ?? []).map(({ name = '', group = '' }, index) => ({
      name: `${name}.${group}`,
      field: 'apiservicedefinitions',
      index,
    })),
  ];
  return uniqueBy(owned, ({ name }) => name).flatMap(({ name, field, index }) => {
    const [resource = '', ...group] = name.split('.');
    const [apiGroups, resources] = [[group.join('.')], [resource]];
    const origin = placeOf(csv, ['spec', field, 'owned', index]);
    const onDefinition = field === 'customresourcedefinitions' ? [{ ...GET_CRD, resourceNames: [name] }] : [];
    return ROLES_ON_OWNED.map(({ role, verbs, labels }) => ({
      object: {
        apiVersion: RBAC_API_VERSION,
        kind: 'ClusterRole',
        metadata: { name: `${name}-olm-${role}`, labels },
        rules: [{ verbs, apiGroups, resources }, ...(role === 'view' ? onDefinition : [])],
      },
      origin,
    }));
  });
}

function accountAt(name: string, origin: Place, namespace?: string): Manifest {
  return {
    object: { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, ...(namespace && { namespace }) } },
    origin,
  };
}

/** The accounts that OLM creates, unless the bundle has them already. */
export function accountsOf(csv: Manifest<Csv>): Manifest[] {
  const entries = [...entriesOf(csv, 'permissions'), ...entriesOf(csv, 'clusterPermissions')];
  return uniqueBy(entries, ({ account }) => account)
    .filter(({ account }) => account)
    .map(({ account, accountPlace }) => accountAt(account, accountPlace));
}

/** The accounts that nothing but a deployment names. */
function deploymentAccountsOf(csv: Manifest<Csv>, { manifests, namespace }: ExpandedInstall): Manifest[] {
  const known = manifests.flatMap(({ object }) => (object.kind === 'ServiceAccount' ? nameOf(object) : []));
  return (csv.object.spec?.install?.spec?.deployments ?? []).flatMap((deployment, index) => {
    const name = accountOfDeployment(deployment);
    const path = [...STRATEGY_PATH, 'deployments', index, 'spec', 'template', 'spec', 'serviceAccountName'];
    return ['default', ...known].includes(name) ? [] : accountAt(name, placeOf(csv, path), namespace);
  });
}

/** The roles and bindings that OLM makes of a CSV in one install mode. Modes share equal manifests. */
export function rbacOf(
  expanded: ExpandedInstall,
  { has }: Release,
  mode: InstallMode | undefined,
  watched: readonly string[],
): Manifest[] {
  const { bundle, namespace: home, settings } = expanded;
  if (!bundle || !mode) return [];
  const { csv } = bundle;
  const isV1 = settings.olm === 'v1';
  const entriesIn = (field: Field): Entry[] => entriesOf(csv, field, isV1 ? 'default' : '');
  const granted = (field: Field, namespace?: string): Manifest[] =>
    cached(expanded, csv, `${field} ${home} ${namespace}`, () =>
      entriesIn(field).flatMap((entry) => roleAndBinding(entry, home, namespace)),
    );
  const widened = mode === 'AllNamespaces' ? entriesIn('permissions') : [];
  const added = !isV1 || has.olmV1GrantsNamespaces ? [WATCH_NAMESPACES] : [];
  // v1 makes Roles only in the namespaces that are watched.
  const atHome = !isV1 || mode === 'OwnNamespace' ? [home] : [];
  return [
    ...granted('clusterPermissions'),
    ...widened.flatMap((entry) => roleAndBinding({ ...entry, rules: [...entry.rules, ...added] }, home)),
    ...[...atHome, ...targetNamespaces(mode, watched)].flatMap((namespace) => granted('permissions', namespace)),
    ...(isV1 ? [] : cached(expanded, csv, 'owned', () => rolesForOwnedKinds(csv))),
    ...(isV1 && has.olmV1CreatesDeploymentAccounts ? deploymentAccountsOf(csv, expanded) : []),
  ];
}
