import { expect, test } from 'vitest';
import { folderWith } from '../../../../test/support/files.js';
import { account, binding, checkObjects, deployment, role, yamlOf } from '../../../../test/support/manifests.js';

const viewer = (kind: string, subject: object) => binding('view', { roleKind: 'ClusterRole', kind, subject });

test.each([
  ['ClusterRoleBinding', {}, 'namespace'],
  ['ClusterRoleBinding', { namespace: '' }, 'namespace'],
  ['RoleBinding', { kind: 'serviceaccount' }, 'kind'],
  ['RoleBinding', { kind: undefined }, 'kind'],
  ['RoleBinding', { name: '' }, 'name'],
  ['RoleBinding', { name: 'system:serviceaccount:shop:app' }, 'name'],
  ['RoleBinding', { apiGroup: 'rbac.authorization.k8s.io' }, 'apiGroup'],
  ['RoleBinding', { kind: 'Group', apiGroup: 'user.openshift.io' }, 'apiGroup'],
])('a %s with the subject %j is refused for its %s', async (kind, subject, field) => {
  expect((await checkObjects([viewer(kind, subject)])).findings).toMatchObject([
    { rule: 'rbac/invalid-subject', severity: 'error', subject: field },
  ]);
});

test.each([
  ['RoleBinding', {}],
  ['RoleBinding', { apiGroup: '' }],
  ['RoleBinding', { name: '${ACCOUNT}' }],
  ['ClusterRoleBinding', { namespace: 'shop' }],
  ['ClusterRoleBinding', { kind: 'User', name: 'Jo@example.com' }],
  ['ClusterRoleBinding', { kind: 'Group', name: 'shop:admins', apiGroup: 'rbac.authorization.k8s.io' }],
])('a %s with the subject %j is valid', async (kind, subject) => {
  expect((await checkObjects([viewer(kind, subject)])).rules).toEqual([]);
});

test('what the binding was to grant is not reported again, and what it would not grant is', async () => {
  const written = (kind: string) => ({ apiVersion: 'v1', kind, metadata: { name: 'app' } });
  const operands = [folderWith({ 'all.yaml': yamlOf(written('Secret'), written('ConfigMap')) })];
  const objects = [
    account(),
    deployment({ serviceAccountName: 'app' }),
    role([{ apiGroups: [''], resources: ['secrets'], verbs: ['create'] }], 'ClusterRole'),
    binding('app', { roleKind: 'ClusterRole', kind: 'ClusterRoleBinding' }),
  ];
  const { findings } = await checkObjects(objects, { operands });
  expect(findings.map(({ rule, subject }) => `${rule} ${subject}`).sort()).toEqual([
    'rbac/invalid-subject namespace',
    'rbac/missing-permission configmaps',
  ]);
});
