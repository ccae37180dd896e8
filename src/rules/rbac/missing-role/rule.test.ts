import { expect, test } from 'vitest';
import { binding, checkObjects, role } from '../../../../test/support/manifests.js';

test.each([
  [[binding('gone')], 'warning', 'name: gone'],
  [[binding('app'), role([], 'ClusterRole')], 'warning', 'kind: Role'],
  [[binding('cluster-monitoring-view', { roleKind: 'ClusterRole' })], 'note', 'name: cluster-monitoring-view'],
  [[binding('tekton-aggregate-edit', { roleKind: 'ClusterRole' })], 'note', 'name: tekton-aggregate-edit'],
  [[binding('team-argocd-server')], 'note', 'name: team-argocd-server'],
])('case %#: tells a slip from a role of the platform', async (objects, severity, at) => {
  expect((await checkObjects(objects)).findings).toMatchObject([{ rule: 'rbac/missing-role', severity, at }]);
});

test('knows the default roles, also those of other namespaces', async () => {
  const reader = binding('extension-apiserver-authentication-reader', { namespace: 'kube-system' });
  expect((await checkObjects([binding('view', { roleKind: 'ClusterRole' }), reader])).rules).toEqual([]);
});

test.each([
  [{ ...binding(), roleRef: null }, 'it names no role'],
  [binding('app', { kind: 'ClusterRoleBinding', subject: { namespace: 'demo' } }), 'can refer only to a ClusterRole'],
])('says what is wrong with a malformed reference: %#', async (object, words) => {
  expect((await checkObjects([object])).findings).toMatchObject([
    { rule: 'rbac/missing-role', message: expect.stringContaining(words) },
  ]);
});

test('names the namespace of a Role that its binding cannot reach', async () => {
  const elsewhere = { ...role([]), metadata: { name: 'app', namespace: 'tea' } };
  expect((await checkObjects([elsewhere, binding('app')])).findings).toMatchObject([
    { rule: 'rbac/missing-role', label: 'Role/app is in namespace tea, and this binding in demo' },
  ]);
});
