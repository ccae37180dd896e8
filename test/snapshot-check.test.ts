import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { audit, check, diagnose, diff, fix, generateScc } from '../src/index.js';
import { folderWith, sccout } from './support/files.js';
import { account, binding, checkObjects, deployment, role, scc, stockGrant, yamlOf } from './support/manifests.js';
import { savedAs, shop, SHOP_UID, snapshotOf, snapshotText } from './support/snapshots.js';

const FIXTURE = 'test/fixtures/snapshot-v1.json';
const asUid = (runAsUser: number) => deployment({ serviceAccountName: 'app' }, { securityContext: { runAsUser } });
const app = account('app', 'shop');
const anyuid = stockGrant('anyuid', { namespace: 'shop' });
const vendor = scc({ priority: 20, groups: ['system:authenticated'] }, 'vendor');
const on = (cluster: string, objects: unknown[], options = {}) =>
  check({ paths: ['-'], stdin: yamlOf(...objects), namespace: 'shop', cluster, ...options });
const rulesOf = ({ findings }) => findings.map(({ severity, rule }) => `${severity} ${rule}`);

describe('the file', () => {
  const text = readFileSync(FIXTURE, 'utf8');

  test.each([
    ['as it is', text],
    ['with a byte order mark and CRLF', `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['as UTF-16', Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['laid out anew', JSON.stringify(JSON.parse(text), undefined, 4)],
  ])('version 1 opens %s', async (_, content) => {
    const cluster = savedAs(content);
    expect((await on(cluster, [asUid(0)])).workloads).toMatchObject([{ release: '4.18', scc: 'anyuid' }]);
    const [moved] = (await audit({ cluster })).findings;
    const lines = (typeof content === 'string' ? content : text).split('\n');
    expect(lines[moved.line - 1]).toContain('"openshift.io/scc"');
  });

  test.each([
    [text.replace('"schemaVersion": 1', '"schemaVersion": 2'), 'version 2, and this sccout reads only version 1'],
    [text.slice(0, 900), 'damaged or cut short'],
    [text.replace('"served"', '"other"'), 'damaged at served'],
    [
      text.replace('"subjects":[', '"subjects":7,"x":['),
      'cluster.json:12: the snapshot is damaged: subjects must be a list',
    ],
    [yamlOf(app), 'is no snapshot'],
    ['', 'is no snapshot'],
  ])('a bad one is an error: %#', async (content, message) => {
    await expect(on(savedAs(content), [deployment()])).rejects.toThrow(message);
  });
});

test('the version, range, accounts and grants are those of the cluster', async () => {
  const report = await on(snapshotOf([app], { release: '4.16' }), [asUid(SHOP_UID)]);
  expect(report).toMatchObject({ releases: ['4.16'], findings: [], workloads: [{ scc: 'restricted-v2' }] });
  expect(report.installs[0].namespaces).toEqual([{ name: 'shop', uidRange: `${SHOP_UID}/10000`, source: 'cluster' }]);
  expect((await on(snapshotOf([app, anyuid]), [asUid(0)])).workloads[0].scc).toBe('anyuid');
  expect(rulesOf(await on(snapshotOf(), [asUid(SHOP_UID)]))).toEqual(['error rbac/missing-service-account']);
});

test('a binding of the input replaces that of the cluster, for that install alone', async () => {
  const root = folderWith({ 'a.yaml': yamlOf(asUid(0), { ...anyuid, subjects: [] }), 'b.yaml': yamlOf(asUid(0)) });
  const installs = ['a.yaml', 'b.yaml'].map((name) => ({ paths: [join(root, name)] }));
  const { workloads } = await check({ installs, namespace: 'shop', cluster: snapshotOf([app, anyuid]) });
  expect(workloads.map((row) => row.scc)).toEqual([null, 'anyuid']);
});

test("an SCC can be installed where OpenShift's group of admins is unknown", async () => {
  const cluster = snapshotOf([app], { without: ['cluster-admins'] });
  const own = scc({ users: ['system:serviceaccount:shop:app'] });
  expect((await on(cluster, [own, asUid(0)])).workloads[0].scc).toBe('custom');
});

test('a newer release is judged as after an upgrade, and settles a version that is not known', async () => {
  const report = await on(snapshotOf([], { release: '4.10' }), [deployment()], { release: '4.10,4.22' });
  expect(report.workloads.map((row) => row.scc)).toEqual(['restricted', 'restricted-v2']);
  const unknown = snapshotOf([], { version: { kubernetes: 'v1.31.2' } });
  expect((await on(unknown, [deployment()])).assumptions.join()).toContain('4.18 is assumed from its Kubernetes 1.31');
  expect((await on(unknown, [deployment()], { release: '4.22' })).assumptions.join()).not.toContain('assumed');
});

test('enforced labels count, and synced ones follow the grants of the install', async () => {
  const privileged = [
    stockGrant('privileged'),
    deployment({ serviceAccountName: 'app' }, { securityContext: { privileged: true } }),
  ];
  const labelled = (mode: string) => snapshotOf([app, shop({ [`pod-security.kubernetes.io/${mode}`]: 'restricted' })]);
  expect(rulesOf(await on(labelled('enforce'), privileged))).toEqual(['error psa/violation']);
  expect(rulesOf(await on(labelled('warn'), privileged))).toEqual([]);
});

test("a vendor's SCC is reported at the workload that it takes, and not otherwise", async () => {
  const cluster = snapshotOf([vendor]);
  expect((await on(cluster, [deployment()])).findings).toMatchObject([
    {
      rule: 'scc/captured',
      file: '<stdin>',
      help: expect.stringContaining('required-scc: restricted-v2'),
      related: [{ file: cluster }],
    },
  ]);
  const annotations = { 'openshift.io/required-scc': 'restricted-v2' };
  expect(rulesOf(await on(cluster, [deployment({}, {}, { annotations })]))).toEqual([]);
});

test('what blocks every pod is one finding', async () => {
  const two = [deployment(), deployment({}, {}, { name: 'other' })];
  const cluster = snapshotOf([scc({ runAsUser: { type: 'MustRunAs' } }, 'broken')]);
  expect((await on(cluster, two)).findings).toMatchObject([
    { rule: 'scc/invalid', file: cluster, object: { name: 'broken' } },
  ]);
  expect(rulesOf(await on(snapshotOf([], { without: ['anyuid'] }), two))).toEqual(['error scc/defaults-missing']);
});

test("a binding may name one of the cluster's roles", async () => {
  const objects = [deployment(), binding('theirs', { roleKind: 'ClusterRole' })];
  expect(rulesOf(await checkObjects(objects))).toContain('warning rbac/missing-role');
  expect(rulesOf(await on(snapshotOf([role([], 'ClusterRole', 'theirs')]), objects))).toEqual([]);
});

test('fix, diff, generate scc and diagnose go by the cluster', async () => {
  const root = folderWith({ 'old.yaml': yamlOf(asUid(SHOP_UID)), 'new.yaml': yamlOf(asUid(0)) });
  const [old, now] = [join(root, 'old.yaml'), join(root, 'new.yaml')];
  const options = { cluster: snapshotOf([app, anyuid], { release: '4.16' }), namespace: 'shop' };
  expect(await fix({ ...options, paths: [now] })).toMatchObject({ fixes: [], findings: [] });
  expect(await diff({ ...options, old, new: now })).toMatchObject({ releases: ['4.16'], changes: [] });
  expect((await diagnose({ ...options, text: '', against: [now] })).workloads[0].scc).toBe('anyuid');
  expect((await generateScc('app', { ...options, paths: [now] })).remarks.join()).toContain(
    'The cluster is the snapshot',
  );
});

test('can-i and who-can need no path, and cite the snapshot', () => {
  const cwd = folderWith({ 'cluster.json': snapshotText([app, anyuid]) });
  const ask = (words: string) => sccout([...words.split(' '), '--cluster', 'cluster.json'], { cwd });
  expect(ask('can-i use scc anyuid --as shop/app')).toMatchObject({
    status: 0,
    stderr: '',
    stdout: expect.stringMatching(/cluster\.json:\d+/),
  });
  expect(ask('can-i use scc/privileged --as app -n shop')).toMatchObject({ status: 1, stderr: '' });
  expect(JSON.parse(ask('who-can use scc/anyuid -n shop --format json').stdout).answers[0].subjects).toMatchObject([
    { name: 'app' },
  ]);
  expect(ask('check')).toMatchObject({ status: 2, stderr: 'sccout: name at least one file or folder\n' });
});

test("sccout.yaml may name the cluster, and the flag sets aside that file's releases", () => {
  const files = { 'app.yaml': yamlOf(deployment()), 'cluster.json': snapshotText([], { release: '4.16' }) };
  const releasesWith = (config: string, ...flags: string[]) =>
    JSON.parse(
      sccout(['check', '--format', 'json', ...flags], { cwd: folderWith({ ...files, 'sccout.yaml': config }) }).stdout,
    ).releases;
  expect(releasesWith('cluster: cluster.json')).toEqual(['4.16']);
  expect(releasesWith('openshift: 4.22', '--cluster', 'cluster.json')).toEqual(['4.16']);
});
