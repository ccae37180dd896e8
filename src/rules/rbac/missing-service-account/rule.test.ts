import { expect, test } from 'vitest';
import { account, checkObjects, deployment } from '../../../../test/support/manifests.js';

test.each(['serviceAccountName', 'serviceAccount'])('points at %s', async (field) => {
  const { findings } = await checkObjects([deployment({ [field]: 'app' })]);
  expect(findings).toMatchObject([{ rule: 'rbac/missing-service-account', at: field + ': app' }]);
});

test('shows an account of that name in another namespace', async () => {
  const { findings } = await checkObjects([account('app', 'other'), deployment({ serviceAccountName: 'app' })]);
  expect(findings).toMatchObject([{ relatedAt: ['namespace: other'] }]);
});

test.each(['default', 'builder', 'deployer'])('every namespace has %s', async (serviceAccountName) => {
  expect((await checkObjects([deployment({ serviceAccountName })])).sccs).toEqual(['restricted-v2']);
});

test.each([
  ['other', undefined, /^only the account names a namespace: .* -n other$/],
  [undefined, 'other', /^only the workload names a namespace: .* -n other$/],
  ['other', 'third', /^put the account and the workload in one namespace$/],
])('with the account in %s and the workload in %s, it says how they meet', async (ofAccount, namespace, help) => {
  const workload = deployment({ serviceAccountName: 'app' }, {}, { namespace });
  expect((await checkObjects([account('app', ofAccount), workload])).findings[0].help).toMatch(help);
});

test.each([
  ['openshift-gitops-argocd-application-controller', 'openshift-gitops', 'restricted-v2'],
  ['team-argocd-server', 'gitops', 'restricted-v2'],
  ['team-argocd-server', 'other', null],
  ['absent-argocd-server', 'gitops', null],
])('OpenShift GitOps and the account %s in %s', async (serviceAccountName, namespace, scc) => {
  const instance = {
    apiVersion: 'argoproj.io/v1beta1',
    kind: 'ArgoCD',
    metadata: { name: 'team', namespace: 'gitops' },
  };
  expect((await checkObjects([instance, deployment({ serviceAccountName }, {}, { namespace })])).sccs).toEqual([scc]);
});
