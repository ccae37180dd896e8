import { coversAction, type Permission, splitResource } from '../admission/rbac/matching.js';
import { groupBy, memoize, uniqueBy } from '../core/collections.js';
import { type PolicyRule, RBAC_GROUP } from '../k8s/rbac.js';
import { SCC_GROUP, SCC_RESOURCE } from '../k8s/scc.js';
import { WORKLOAD_KINDS } from '../k8s/workload.js';

/** Equivalent permissions; any one of them is enough. */
export interface Right {
  permissions: readonly Permission[];
  /** Set if only a ClusterRoleBinding can give it. */
  clusterScoped: boolean;
}

const READ = 'get list watch';
const CHANGE = 'update patch';
const DELETE = 'delete deletecollection';
const WRITE = `create ${CHANGE}`;

function on(verbs: string, group: string, resources: string): Permission[] {
  return resources
    .split(' ')
    .flatMap((resource) => verbs.split(' ').map((verb) => ({ verb, group, ...splitResource(resource) })));
}

const namespaced = (...permissions: Permission[][]): Right => ({
  permissions: permissions.flat(),
  clusterScoped: false,
});
const clusterWide = (...permissions: Permission[][]): Right => ({
  permissions: permissions.flat(),
  clusterScoped: true,
});

const ADMISSION = 'admissionregistration.k8s.io';
const OLM = 'operators.coreos.com';
const USERS = 'user.openshift.io';
const CERTIFICATES = 'certificates.k8s.io';

export const RIGHTS = {
  readSecrets: namespaced(on(READ, '', 'secrets')),
  createSecrets: namespaced(on('create', '', 'secrets')),
  writeSecrets: namespaced(on(`${WRITE} delete deletecollection`, '', 'secrets')),
  configMaps: namespaced(on(`${READ} ${WRITE} delete deletecollection`, '', 'configmaps')),

  createWorkloads: namespaced(
    ...WORKLOAD_KINDS.map(({ groups: [group = ''], resource }) => on('create', group, resource)),
  ),
  // An update cannot change the account of a Pod or a Job, but it can that of any other workload.
  changeWorkloads: namespaced(
    ...WORKLOAD_KINDS.filter(({ kind }) => kind !== 'Pod' && kind !== 'Job').map(({ groups: [group = ''], resource }) =>
      on(CHANGE, group, resource),
    ),
  ),
  // The kinds in which the platform runs its own operators.
  changePlatform: clusterWide(
    on(CHANGE, 'apps', 'deployments daemonsets statefulsets replicasets'),
    on(CHANGE, 'batch', 'cronjobs'),
    on(CHANGE, OLM, 'clusterserviceversions'),
  ),
  createAccounts: namespaced(on('create', '', 'serviceaccounts')),
  createPods: namespaced(on('create', '', 'pods')),
  enterPods: namespaced(on('create get', '', 'pods/exec pods/attach'), on(CHANGE, '', 'pods/ephemeralcontainers pods')),
  mintTokens: namespaced(on('create', '', 'serviceaccounts/token')),
  impersonateAccounts: namespaced(on('impersonate', '', 'serviceaccounts')),
  impersonateUsers: clusterWide(on('impersonate', '', 'users')),
  impersonateGroups: clusterWide(on('impersonate', '', 'groups')),

  bindClusterRoles: namespaced(on('bind', RBAC_GROUP, 'clusterroles')),
  bindRoles: namespaced(on('bind', RBAC_GROUP, 'roles')),
  escalateClusterRoles: clusterWide(on('escalate', RBAC_GROUP, 'clusterroles')),
  escalateRoles: namespaced(on('escalate', RBAC_GROUP, 'roles')),
  createClusterRoles: clusterWide(on('create', RBAC_GROUP, 'clusterroles')),
  changeClusterRoles: clusterWide(on(CHANGE, RBAC_GROUP, 'clusterroles')),
  createRoles: namespaced(on('create', RBAC_GROUP, 'roles')),
  changeRoles: namespaced(on(CHANGE, RBAC_GROUP, 'roles')),
  createClusterBindings: clusterWide(on('create', RBAC_GROUP, 'clusterrolebindings')),
  changeClusterBindings: clusterWide(on(CHANGE, RBAC_GROUP, 'clusterrolebindings')),
  createBindings: namespaced(on('create', RBAC_GROUP, 'rolebindings')),
  changeBindings: namespaced(on(CHANGE, RBAC_GROUP, 'rolebindings')),
  revokeRights: clusterWide(on(`${CHANGE} ${DELETE}`, RBAC_GROUP, 'clusterrolebindings clusterroles')),

  mutateRequests: clusterWide(on(WRITE, ADMISSION, 'mutatingwebhookconfigurations mutatingadmissionpolicies')),
  watchRequests: clusterWide(on(WRITE, ADMISSION, 'validatingwebhookconfigurations')),
  blockRequests: clusterWide(
    on(
      WRITE,
      ADMISSION,
      'validatingadmissionpolicies validatingadmissionpolicybindings mutatingadmissionpolicybindings',
    ),
  ),
  liftGuards: clusterWide(
    on(DELETE, ADMISSION, 'validatingwebhookconfigurations mutatingwebhookconfigurations'),
    on(DELETE, ADMISSION, 'validatingadmissionpolicies validatingadmissionpolicybindings'),
    on(DELETE, ADMISSION, 'mutatingadmissionpolicies mutatingadmissionpolicybindings'),
  ),
  createDefinitions: clusterWide(on('create', 'apiextensions.k8s.io', 'customresourcedefinitions')),
  changeDefinitions: clusterWide(on(`${CHANGE} ${DELETE}`, 'apiextensions.k8s.io', 'customresourcedefinitions')),
  writeApiServices: clusterWide(on(WRITE, 'apiregistration.k8s.io', 'apiservices')),
  writeNodes: clusterWide(on(`${CHANGE} delete`, '', 'nodes'), on(CHANGE, '', 'nodes/status')),
  proxyNodes: clusterWide(on('create get', '', 'nodes/proxy')),
  writeVolumes: clusterWide(on(WRITE, '', 'persistentvolumes')),
  approveCertificates: clusterWide(on(CHANGE, CERTIFICATES, 'certificatesigningrequests/approval')),
  approveForSigner: clusterWide(on('approve', CERTIFICATES, 'signers')),
  requestCertificates: clusterWide(on('create', CERTIFICATES, 'certificatesigningrequests')),

  useSccs: namespaced(on('use', SCC_GROUP, SCC_RESOURCE)),
  writeSccs: clusterWide(on(WRITE, SCC_GROUP, SCC_RESOURCE)),
  // A request for a Namespace counts as made inside it, so a RoleBinding can allow this.
  labelNamespaces: namespaced(on(CHANGE, '', 'namespaces')),
  deleteNamespaces: namespaced(on('delete', '', 'namespaces'), on('delete', 'project.openshift.io', 'projects')),
  writeMachineConfigs: clusterWide(on(WRITE, 'machineconfiguration.openshift.io', 'machineconfigs')),
  writeOAuthTokens: clusterWide(on('create', 'oauth.openshift.io', 'oauthaccesstokens oauthauthorizetokens')),
  readOAuth: clusterWide(
    on(`${READ} ${CHANGE}`, 'oauth.openshift.io', 'oauthaccesstokens oauthauthorizetokens oauthclients'),
  ),
  writeUsers: clusterWide(on(WRITE, USERS, 'groups users identities useridentitymappings')),
  changeGroups: clusterWide(on(CHANGE, USERS, 'groups')),
  mapIdentities: clusterWide(on(WRITE, USERS, 'useridentitymappings')),
  changeUsers: clusterWide(on(CHANGE, USERS, 'users')),
  writeIdentities: clusterWide(on(WRITE, USERS, 'identities')),
  // The steps of an InstallPlan are in its status.
  subscribe: namespaced(on(WRITE, OLM, 'subscriptions'), on(CHANGE, OLM, 'installplans/status')),
  writeOperatorGroups: namespaced(on(WRITE, OLM, 'operatorgroups')),
  changeOperators: namespaced(on(CHANGE, OLM, 'clusterserviceversions')),
  installExtensions: clusterWide(on(WRITE, 'olm.operatorframework.io', 'clusterextensions')),
  runBuilds: namespaced(on('create', 'build.openshift.io', 'builds buildconfigs')),
  runCustomBuilds: namespaced(on('create', 'build.openshift.io', 'builds/custom')),
} as const satisfies Record<string, Right>;

export type RightName = keyof typeof RIGHTS;

/** A rule with `resourceNames` never allows `create`, except on a subresource, whose URL has the name. */
export function canMatch(rule: PolicyRule, permission: Permission): boolean {
  return (
    coversAction(rule, permission) &&
    !(rule.resourceNames?.length && permission.verb === 'create' && !permission.subresource)
  );
}

interface Entry {
  right: RightName;
  permission: Permission;
}

const BY_GROUP = groupBy(
  (Object.entries(RIGHTS) as [RightName, Right][]).flatMap(([name, { permissions }]) =>
    permissions.map((permission): Entry => ({ right: name, permission })),
  ),
  ({ permission }) => permission.group,
);
const ALL = [...BY_GROUP.values()].flat();

/** The rights that a rule gives, each with the first of its permissions that the rule allows. */
export const rightsIn = memoize((rule: PolicyRule): readonly Entry[] => {
  const { apiGroups = [], resources = [] } = rule;
  const candidates = apiGroups.includes('*') ? ALL : apiGroups.flatMap((group) => BY_GROUP.get(group) ?? []);
  if (candidates.length === 0) return candidates;
  // Most rules are about other resources, which this finds out at little cost.
  const named = new Set(resources.map((text) => splitResource(text).resource));
  const isWild = named.has('*');
  return uniqueBy(
    candidates.filter(({ permission }) => (isWild || named.has(permission.resource)) && canMatch(rule, permission)),
    ({ right }) => right,
  );
});

export function isEverything({ verbs, apiGroups, resources, resourceNames }: PolicyRule): boolean {
  return (
    !resourceNames?.length && Boolean(resources?.includes('*') && apiGroups?.includes('*') && verbs?.includes('*'))
  );
}
