import { expect, test } from 'vitest';
import {
  account,
  checkObjects,
  csv,
  deployment,
  namespace,
  scc,
  stockGrant,
} from '../../../../test/support/manifests.js';

const spec = { serviceAccountName: 'app', securityContext: { runAsUser: 5 } };

test('shows every place where the namespace is hard-coded', async () => {
  const named = scc({ users: ['system:serviceaccount:demo:app'] });
  const { findings } = await checkObjects([account(), named, deployment(spec)]);
  expect(findings).toMatchObject([{ rule: 'scc/namespace-pinned', at: '- system:serviceaccount:demo:app' }]);
  const bound = await checkObjects([
    account(),
    stockGrant('anyuid', { namespace: 'demo', subject: { namespace: 'demo' } }),
    deployment(spec),
  ]);
  expect(bound.findings).toMatchObject([{ at: 'namespace: demo', relatedAt: ['namespace: demo'] }]);
});

test('sees an account that stays behind', async () => {
  const { findings } = await checkObjects([account('app', 'demo'), deployment({ serviceAccountName: 'app' })]);
  expect(findings).toMatchObject([{ rule: 'scc/namespace-pinned', at: 'namespace: demo' }]);
});

test("holds in all of a bundle's modes", async () => {
  const { findings } = await checkObjects([
    csv({ pod: spec }),
    stockGrant('anyuid', { subject: { namespace: 'demo' } }),
  ]);
  expect(findings.map(({ rule, installModes }) => [rule, installModes])).toEqual([['scc/namespace-pinned', undefined]]);
});

const inRange = deployment({ securityContext: { runAsUser: 1000650001 } });

test('sees a UID copied from one namespace', async () => {
  expect((await checkObjects([inRange])).findings).toMatchObject([
    { rule: 'scc/namespace-pinned', at: 'runAsUser: 1000650001' },
  ]);
});

test.each([
  [{ fsGroup: 1000650000 }, 'fsGroup: 1000650000'],
  [{ runAsUser: 1000659999 }, 'runAsUser: 1000659999'],
])("sees an ID at an end of the range in a bundle's pod: %j", async (securityContext, at) => {
  const { findings } = await checkObjects([csv({ pod: { securityContext } })]);
  expect(findings).toMatchObject([{ rule: 'scc/namespace-pinned', at }]);
});

test.each([
  ['the grant follows the namespace', [account(), stockGrant('anyuid'), deployment(spec)]],
  [
    'everything states its namespace',
    [account('app', 'demo'), stockGrant('anyuid', { namespace: 'demo' }), deployment(spec, {}, { namespace: 'demo' })],
  ],
  [
    'the Namespace states its range',
    [
      namespace({
        annotations: { 'openshift.io/sa.scc.uid-range': '1000650000/10000', 'openshift.io/sa.scc.mcs': 's0:c1,c0' },
      }),
      inRange,
    ],
  ],
])('is silent where %s', async (_, objects) => {
  expect((await checkObjects(objects)).rules).toEqual([]);
});

test('sees an SELinux level that fits only by chance', async () => {
  const { findings } = await checkObjects([
    deployment({ securityContext: { seLinuxOptions: { level: 's0:c26,c5' } } }),
  ]);
  expect(findings).toMatchObject([{ rule: 'scc/namespace-pinned', at: 'level: s0:c26,c5' }]);
});
