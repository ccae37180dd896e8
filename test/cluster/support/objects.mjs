const RBAC = 'rbac.authorization.k8s.io';

export const namespaceNamed = (name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

export const clusterRole = (name, rules) => ({
  apiVersion: `${RBAC}/v1`,
  kind: 'ClusterRole',
  metadata: { name },
  rules,
});

/** Binds a ClusterRole, in a namespace if the metadata has one. */
export const binding = (metadata, role, subject) => ({
  apiVersion: `${RBAC}/v1`,
  kind: metadata.namespace ? 'RoleBinding' : 'ClusterRoleBinding',
  metadata,
  roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role },
  subjects: [subject],
});
