import { type Binding, RBAC_API_VERSION, RBAC_GROUP, type Role, type User } from '../k8s/rbac.js';

export const CLUSTER_ADMIN: User = {
  username: 'kube:admin',
  groups: ['system:cluster-admins', 'system:authenticated'],
};

/** A real cluster may lack OpenShift's admin group, so this grants the simulated admin everything. */
export const CLUSTER_ADMIN_GRANT: { role: Role; binding: Binding } = {
  role: {
    apiVersion: RBAC_API_VERSION,
    kind: 'ClusterRole',
    metadata: { name: 'sccout:cluster-admin' },
    rules: [
      { verbs: ['*'], apiGroups: ['*'], resources: ['*'] },
      { verbs: ['*'], nonResourceURLs: ['*'] },
    ],
  },
  binding: {
    apiVersion: RBAC_API_VERSION,
    kind: 'ClusterRoleBinding',
    metadata: { name: 'sccout:cluster-admin' },
    roleRef: { apiGroup: RBAC_GROUP, kind: 'ClusterRole', name: 'sccout:cluster-admin' },
    subjects: [{ kind: 'User', name: CLUSTER_ADMIN.username }],
  },
};

/** Creates the bare Pods. A cluster admin may use every SCC, so their verdict would say nothing about the pod. */
export const PROJECT_ADMIN: User = {
  username: 'project-admin',
  groups: ['system:authenticated:oauth', 'system:authenticated'],
};

/** Creates the bare Pods of ACM's policies. ACM gives it every right, for which the admins' group stands here. */
export const POLICY_CONTROLLER: User = {
  username: 'system:serviceaccount:open-cluster-management-agent-addon:config-policy-controller-sa',
  groups: CLUSTER_ADMIN.groups,
};

export function projectAdminBinding(namespace: string): Binding {
  return {
    apiVersion: RBAC_API_VERSION,
    kind: 'RoleBinding',
    metadata: { name: 'sccout:project-admin', namespace },
    roleRef: { apiGroup: RBAC_GROUP, kind: 'ClusterRole', name: 'admin' },
    subjects: [{ kind: 'User', name: PROJECT_ADMIN.username }],
  };
}
