import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { auditBundle, bundleWith, checkBundle, findingsBy, object } from '../../../../test/support/bundles.js';
import { checkObjects, csv, deployment, scc, stockGrant } from '../../../../test/support/manifests.js';
import { fix } from '../../../index.js';

const found = findingsBy('olm/unsupported-kind');

test.each([
  ['Route', 'route.openshift.io/v1'],
  ['Namespace', 'v1'],
  ['PodMonitor', 'monitoring.coreos.com/v1'],
  ['Template', 'template.openshift.io/v1'],
])('a %s fails the InstallPlan', async (kind, apiVersion) => {
  expect(await found({ 'manifests/x.yaml': object(kind, apiVersion) })).toEqual([
    `error manifests/x.yaml:2 a bundle may hold no ${kind}`,
  ]);
});

test.each([
  ['ConsoleLink', 'console.openshift.io/v1', '4.9', '4.10'],
  ['NetworkPolicy', 'networking.k8s.io/v1', '4.11', '4.12'],
  ['ConsolePlugin', 'console.openshift.io/v1', '4.19', '4.20'],
])('a %s is refused up to the release that takes it', async (kind, apiVersion, last, first) => {
  const files = { 'manifests/x.yaml': object(kind, apiVersion) };
  expect(await found(files, { release: [last] })).toEqual([
    `error manifests/x.yaml:2 a bundle may hold a ${kind} only from OpenShift ${first}`,
  ]);
  expect(await found(files, { release: [first] })).toEqual([]);
});

test('a list is one finding, and the grants in it admit nothing', async () => {
  const files = {
    'manifests/csv.yaml': csv({ pod: { securityContext: { runAsUser: 0 } } }),
    'manifests/x.yaml': { apiVersion: 'v1', kind: 'List', items: [stockGrant('anyuid'), object('ConfigMap')] },
  };
  const { findings } = await checkBundle(files);
  expect(findings.map(({ rule }) => rule).sort()).toEqual(['olm/unsupported-kind', 'scc/rejected']);
});

test('a refused workload gets no verdict, and an audit names it', async () => {
  const files = { 'manifests/x.yaml': deployment({}, {}, { name: 'extra' }) };
  expect((await checkBundle(files)).workloads.map(({ name }) => name)).toEqual(['app']);
  expect((await auditBundle(files)).unjudged).toMatchObject([{ object: { name: 'extra' }, holds: 'pods' }]);
});

test('an SCC is reported once, by the rule on SCCs', async () => {
  const { findings } = await checkBundle({ 'manifests/x.yaml': scc() });
  expect(findings.filter(({ severity }) => severity === 'error').map(({ rule }) => rule)).toEqual(['scc/invalid']);
});

test('it is silent on the kinds that OLM installs, under v1, and beside a loose CSV', async () => {
  const kinds = ['Service', 'Secret', 'ConfigMap', 'ServiceAccount'];
  expect(await found(Object.fromEntries(kinds.map((kind) => [`manifests/${kind}.yaml`, object(kind)])))).toEqual([]);
  expect(await found({ 'manifests/x.yaml': object('Namespace') }, { olm: 'v1' })).toEqual([]);
  expect((await checkObjects([csv(), object('Widget', 'example.com/v1')])).rules).not.toContain('olm/unsupported-kind');
});

test('neither advice nor a fix puts an SCC into a bundle', async () => {
  const { spec } = deployment(
    { serviceAccountName: 'app' },
    { securityContext: { capabilities: { add: ['SYS_TIME'] } } },
  );
  const files = { 'manifests/csv.yaml': csv({ strategy: { deployments: [{ name: 'app', spec }] } }) };
  expect((await checkBundle(files)).findings).toMatchObject([
    { rule: 'scc/rejected', help: expect.stringContaining('a bundle cannot hold') },
  ]);
  const paths = [bundleWith(files)];
  await fix({ paths, allowGrants: true, write: true });
  expect(readdirSync(join(paths[0], 'manifests'))).toEqual(['csv.yaml']);
  expect(readFileSync(join(paths[0], 'manifests/csv.yaml'), 'utf8')).not.toContain('kind: SecurityContextConstraints');
});
