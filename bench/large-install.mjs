// One install with as many bindings as workloads, in the shapes that such an install takes.
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';

const RBAC = 'rbac.authorization.k8s.io';
const READING = { apiGroups: [''], resources: ['configmaps', 'secrets'], verbs: ['get', 'list', 'watch'] };
const USING_SCC = {
  apiGroups: ['security.openshift.io'],
  resources: ['securitycontextconstraints'],
  resourceNames: ['nonroot-v2'],
  verbs: ['use'],
};

/**
 * Each workload has an account of its own and a RoleBinding to a shared role, is admitted, and is in one namespace and
 * one file with the others, except where a shape says otherwise.
 */
export const SHAPES = {
  'an account each': {},
  'one account': { oneAccount: true },
  'a namespace each': { namespaceEach: true },
  'a role each': { roleEach: true },
  'ClusterRoleBindings, as a List': { clusterWide: true, layout: 'list' },
  'SCC grants, a file each': { sccGrants: true, layout: 'files' },
  'one account, with SCC grants': { oneAccount: true, sccGrants: true, roleEach: true },
  'all refused': { refused: true },
};

function objectsOf(index, { oneAccount, namespaceEach, roleEach, clusterWide, sccGrants, refused }) {
  const name = `app-${index}`;
  const namespace = namespaceEach ? `team-${index}` : 'shop';
  const account = oneAccount ? 'app' : name;
  const roleKind = clusterWide || (namespaceEach && !roleEach) ? 'ClusterRole' : 'Role';
  const roleName = roleEach ? name : 'app';
  const serviceAccount = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: account, namespace } };
  const role = {
    apiVersion: `${RBAC}/v1`,
    kind: roleKind,
    metadata: { name: roleName, ...(roleKind === 'Role' && { namespace }) },
    rules: [sccGrants ? USING_SCC : READING],
  };
  const binding = {
    apiVersion: `${RBAC}/v1`,
    kind: clusterWide ? 'ClusterRoleBinding' : 'RoleBinding',
    metadata: { name, ...(!clusterWide && { namespace }) },
    roleRef: { apiGroup: RBAC, kind: roleKind, name: roleName },
    subjects: [{ kind: 'ServiceAccount', name: account, namespace }],
  };
  const spec = {
    serviceAccountName: account,
    securityContext: refused ? { runAsUser: 0 } : sccGrants ? { runAsUser: 1001 } : { runAsNonRoot: true },
    containers: [{ name: 'app', image: `registry.example/${name}:1.0` }],
  };
  const deployment = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace },
    spec: { selector: { matchLabels: { app: name } }, template: { metadata: { labels: { app: name } }, spec } },
  };
  return [
    ...(index === 0 || !oneAccount || namespaceEach ? [serviceAccount] : []),
    ...(index === 0 || roleEach ? [role] : []),
    binding,
    deployment,
  ];
}

/** It writes as it goes, because a child's peak memory starts at its parent's. */
export function writeInstall(folder, count, shape) {
  mkdirSync(folder, { recursive: true });
  const whole = join(folder, 'install.yaml');
  if (shape.layout === 'list') appendFileSync(whole, 'apiVersion: v1\nkind: List\nitems:\n');
  for (let index = 0; index < count; index++) {
    const objects = objectsOf(index, shape);
    const text = shape.layout === 'list' ? dump(objects) : objects.map((object) => `---\n${dump(object)}`).join('');
    appendFileSync(shape.layout === 'files' ? join(folder, `app-${index}.yaml`) : whole, text);
  }
}
