// A snapshot of a real API server, and whether the answers drawn from it are what that cluster then does.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { hasCode, KubeClient } from '../../src/kube/client.js';
import { takeSnapshot } from '../../src/kube/snapshot.js';
import type { Fields } from '../support/cluster.js';
import { sccout } from '../support/files.js';
import { pod, scc } from '../support/manifests.js';
import { startControlPlane } from './support/control-plane.mjs';
import { binding, clusterRole, namespaceNamed } from './support/objects.mjs';
import { eventually, startServe } from './support/serve.mjs';

const SECRET = 'planted-secret';
const MANY = 520;
const folder = mkdtempSync(join(tmpdir(), 'sccout-snapshot-'));
const [auditLog, saved] = [join(folder, 'audit.log'), join(folder, 'cluster.json')];

let plane: Fields, serve: Fields;
const apply = (...items: unknown[]) =>
  plane.kubectl(['apply', '--validate=false', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
const account = (name: string) => ({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace: 'shop' } });
const subject = (name: string) => ({ kind: 'ServiceAccount', name, namespace: 'shop' });
const grant = (name: string, to: string) =>
  binding({ name: `${to}-${name}`, namespace: 'shop' }, `system:openshift:scc:${name}`, subject(to));
const podsOf = async (app: string): Promise<Fields[]> =>
  (await plane.must('GET', `/api/v1/namespaces/shop/pods?labelSelector=app=${app}`)).items;
const snapshot = (kubeconfig = plane.kubeconfig) => sccout(['snapshot', '--kubeconfig', kubeconfig, '--output', saved]);
const reportOf = (args: string[], input?: string) =>
  JSON.parse(sccout([...args, '--cluster', saved, '--format', 'json'], { input }).stdout);

const workload = (name: string, securityContext = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name, namespace: 'shop' },
  spec: {
    replicas: 2,
    selector: { matchLabels: { app: name } },
    template: {
      metadata: { labels: { app: name, note: SECRET }, annotations: { note: SECRET } },
      spec: {
        serviceAccountName: name,
        volumes: [{ name: 'keys', secret: { secretName: SECRET } }],
        containers: [
          {
            name,
            image: 'app',
            args: [SECRET],
            env: [{ name: 'PASSWORD', value: SECRET }],
            livenessProbe: { httpGet: { port: 80, httpHeaders: [{ name: 'Authorization', value: SECRET }] } },
            securityContext,
          },
        ],
      },
    },
  },
});

beforeAll(async () => {
  const policy = join(folder, 'policy.json');
  const rules = [{ level: 'Metadata', users: ['system:serviceaccount:shop:reader'], omitStages: ['RequestReceived'] }];
  writeFileSync(policy, JSON.stringify({ apiVersion: 'audit.k8s.io/v1', kind: 'Policy', rules }));
  plane = await startControlPlane({
    apiServerFlags: [`--audit-policy-file=${policy}`, `--audit-log-path=${auditLog}`, '--etcd-compaction-interval=3s'],
  });
});
afterAll(async () => {
  await serve?.stop();
  await plane?.stop();
  rmSync(folder, { recursive: true, force: true });
});

test('plain Kubernetes has an assumed version, and is said to be no OpenShift', () => {
  expect(snapshot()).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/is assumed from its Kubernetes 1\.\d+/),
  });
  expect(reportOf(['check', '-'], JSON.stringify(pod())).findings).toMatchObject([
    { rule: 'scc/defaults-missing', help: expect.stringContaining('sccout serve') },
  ]);
});

test('it pages, only reads, and saves no secret', async () => {
  serve = await startServe(plane);
  apply(
    namespaceNamed('shop'),
    ...['reader', 'tenant', 'web', 'db', 'steady'].map(account),
    { ...account('keeper'), secrets: [{ name: SECRET }] },
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'keys', namespace: 'shop' }, stringData: { key: SECRET } },
    clusterRole('reader', [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'] }]),
    binding({ name: 'reader' }, 'reader', subject('reader')),
    grant('anyuid', 'db'),
    workload('web'),
    workload('db', { runAsUser: 0 }),
    workload('steady'),
  );
  for (let index = 0; index < MANY; index++)
    await plane.must('POST', '/api/v1/namespaces/shop/serviceaccounts', account(`many-${index}`));
  for (const app of ['web', 'db', 'steady']) await eventually(async () => (await podsOf(app)).length === 2);

  expect(snapshot(await plane.kubeconfigFor('shop', 'reader')).status).toBe(0);
  const text = readFileSync(saved, 'utf8');
  expect(text).not.toContain(SECRET);
  expect(text.match(/"many-\d+"/g)).toHaveLength(MANY);
  expect(JSON.parse(text)).toMatchObject({
    schemaVersion: 1,
    version: { serve: '4.22' },
    missing: [],
    exempt: expect.arrayContaining(['sccout-system']),
  });
  const requests = readFileSync(auditLog, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(new Set(requests.map(({ verb }) => verb))).toEqual(new Set(['get', 'list']));
  expect(requests.filter(({ requestURI }) => /secrets|configmaps/.test(requestURI))).toEqual([]);
  expect(requests.some(({ requestURI }) => /serviceaccounts\?.*continue=/.test(requestURI))).toBe(true);
  expect(reportOf(['audit'])).toMatchObject({ complete: true, findings: [] });
});

test('a listing whose token expires is started again', async () => {
  const client = KubeClient.connect({ kubeconfig: plane.kubeconfig });
  const get = client.get.bind(client);
  let expired: unknown;
  // It holds back the second page until the server has dropped the version of the first.
  client.get = async (path, call) => {
    if (expired || !call?.query?.['continue']) return get(path, call);
    throw (expired = await eventually(() =>
      get(path, call).then(
        () => false,
        (error) => error,
      ),
    ));
  };
  const { objects } = await takeSnapshot(client);
  client.close();
  expect(hasCode(expired, 410)).toBe(true);
  expect(objects.filter(({ metadata }) => metadata.name?.startsWith('many-'))).toHaveLength(MANY);
});

test('the restart audit foretells what the cluster does', async () => {
  apply(grant('anyuid', 'web'));
  plane.kubectl(['delete', 'rolebinding', 'db-anyuid', '-n', 'shop']);
  snapshot();
  expect(reportOf(['audit']).findings.map(({ title }: Fields) => title)).toEqual([
    '2 pods of Deployment/db in shop, now under anyuid, would be refused on a restart',
    'a restart would move 2 pods of Deployment/web in shop from restricted-v2 to anyuid',
  ]);
  plane.kubectl(['delete', 'pods', '--all', '-n', 'shop']);
  const sccsOf = async (app: string) =>
    (await podsOf(app)).map(({ metadata }) => metadata.annotations['openshift.io/scc']);
  await eventually(async () => {
    expect([await sccsOf('web'), await sccsOf('steady')]).toEqual([
      ['anyuid', 'anyuid'],
      ['restricted-v2', 'restricted-v2'],
    ]);
    expect(plane.kubectl(['get', 'events', '-n', 'shop'])).toMatch(/FailedCreate.*db-.*unable to validate/);
  });
  expect(await sccsOf('db')).toEqual([]);
});

test("check agrees with the cluster on a vendor's SCC and on a namespace's range", async () => {
  const { annotations } = (await plane.must('GET', '/api/v1/namespaces/shop')).metadata;
  const uid = Number.parseInt(annotations['openshift.io/sa.scc.uid-range']);
  const vendor = { priority: 20, groups: ['system:authenticated'], runAsUser: { type: 'MustRunAs', uid: 4242 } };
  apply(scc(vendor, 'vendor'), account('plain'), account('ranged'));
  const workloads = [workload('plain'), workload('ranged', { runAsUser: uid })];
  snapshot();
  const report = reportOf(['check', '-'], workloads.map((each) => JSON.stringify(each)).join('\n'));
  expect(report.workloads.map((row: Fields) => row.scc)).toEqual(['vendor', 'restricted-v2']);
  expect(report.findings.map(({ title }: Fields) => title)).toContain(
    "the cluster's SCC vendor captures Deployment/plain",
  );
  apply(...workloads);
  for (const { name, scc: foretold } of report.workloads) {
    const made = await eventually(async () => (await podsOf(name))[0] ?? false);
    expect(made.metadata.annotations['openshift.io/scc']).toBe(foretold);
  }
});

test('what may not be listed is said, then and later', async () => {
  apply(
    clusterRole('namespaces', [{ verbs: ['list'], apiGroups: [''], resources: ['namespaces'] }]),
    binding({ name: 'namespaces' }, 'namespaces', subject('tenant')),
  );
  const { status, stderr } = snapshot(await plane.kubeconfigFor('shop', 'tenant'));
  expect([status, stderr]).toEqual([
    0,
    expect.stringContaining('missing SecurityContextConstraints objects (forbidden)'),
  ]);
  const report = reportOf(['check', '-'], JSON.stringify(pod()));
  expect(report.workloads[0].admitted).toBe(true);
  expect(report.assumptions.join()).toContain('its RBAC is partial');
});

test('a failed run leaves the last snapshot as it was', async () => {
  const [before, files] = [readFileSync(saved, 'utf8'), readdirSync(folder)];
  expect(snapshot(await plane.kubeconfigFor('shop', 'keeper'))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('may list nothing'),
  });
  await plane.restartApiServer(() => {
    expect(snapshot()).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^sccout: cannot take a snapshot of .*\n$/),
    });
  });
  expect([readFileSync(saved, 'utf8'), readdirSync(folder)]).toEqual([before, files]);
});
