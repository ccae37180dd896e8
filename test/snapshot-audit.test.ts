import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { audit, check } from '../src/index.js';
import { FORMATS, renderReport } from '../src/report/formats.js';
import { folderWith, sccout } from './support/files.js';
import { account, deployment, scc, stockGrant, yamlOf } from './support/manifests.js';
import { defaultScc, replicaSet, runningPod, shop, snapshotOf } from './support/snapshots.js';
import { releaseOf } from '../src/releases/release.js';

const app = account('app', 'shop');
const anyuid = stockGrant('anyuid', { namespace: 'shop' });
const web = [replicaSet('web-1'), runningPod('a', 'restricted-v2', 'web-1'), runningPod('b', 'restricted-v2', 'web-1')];
const said = async (objects: unknown[], options = {}) =>
  (await audit({ cluster: snapshotOf(objects, options) })).findings.map(
    ({ severity, message }) => `${severity}: ${message}`,
  );

test('a cluster in which nothing has changed has no finding', async () => {
  const report = await audit({ cluster: snapshotOf([app, ...web, runningPod('bare', 'restricted-v2')]) });
  expect(report).toMatchObject({ complete: true, findings: [], audits: [] });
  expect(report.assumptions).toContain('Judged a restart of 3 running pods.');
});

test('an edited default names its fields, and the order of a list is no edit', async () => {
  const shipped = defaultScc('nonroot');
  const edited = {
    ...shipped,
    volumes: shipped.volumes.toReversed(),
    priority: null,
    allowHostPorts: true,
    users: ['x'],
  };
  expect((await audit({ cluster: snapshotOf([edited]) })).findings).toMatchObject([
    {
      rule: 'scc/default-modified',
      label: 'allowHostPorts is true, not false',
      related: [{ message: 'users gains x' }],
    },
  ]);
});

test('a missing default is an error only if it stops every pod, which is then one finding', async () => {
  expect(await said([app, ...web], { without: ['anyuid'] })).toEqual([
    'error: the cluster admits no pod at all: the cluster lacks the default SCCs anyuid',
  ]);
  expect(await said([], { without: ['restricted-v3'] })).toEqual([expect.stringMatching(/^warning.*restricted-v3$/)]);
});

describe('a restart', () => {
  test('starts from the template, and names the workload, both SCCs and the grant', async () => {
    expect(await said([app, anyuid, ...web])).toEqual([
      'warning: a restart would move 2 pods of Deployment/web in shop from restricted-v2 to anyuid: anyuid is tried first for its priority 10, and RoleBinding/system:openshift:scc:anyuid grants it',
    ]);
  });

  test('moves nothing that is pinned, or has ended', async () => {
    const pinned = replicaSet('web-1', {}, { 'openshift.io/required-scc': 'restricted-v2' });
    const ended = { ...runningPod('ended', 'restricted-v2'), status: { phase: 'Succeeded' } };
    expect(await said([app, anyuid, ...web, pinned, ended])).toEqual([]);
  });

  test('without a template, takes back what the SCC filled in and says so', async () => {
    expect(await said([app, anyuid, runningPod('a', 'restricted-v2', 'gone')])).toEqual([
      expect.stringMatching(/may move 1 pod of ReplicaSet\/gone .* to anyuid.*for want of a template/),
    ]);
  });

  test('counts the containers that a webhook added', async () => {
    const containers = [{ name: 'app' }, { name: 'proxy', securityContext: { privileged: true } }];
    const pod = runningPod('a', 'privileged', 'web-1', { containers, securityContext: {} });
    expect(await said([app, stockGrant('privileged', { namespace: 'shop' }), replicaSet('web-1'), pod])).toEqual([]);
  });

  test.each([
    ['anyuid', [app], 'account app may not use anyuid, and restricted-v2 refuses runAsUser: 0'],
    ['gone', [app], 'the SCC gone no longer exists'],
    ['anyuid', [anyuid], 'its account app no longer exists'],
    [
      'anyuid',
      [app, anyuid, shop({ 'pod-security.kubernetes.io/enforce': 'restricted' })],
      'Pod Security level restricted',
    ],
  ])('is refused: %#', async (from, objects, why) => {
    const [message] = await said([...objects, replicaSet('web-1', { runAsUser: 0 }), runningPod('a', from, 'web-1')]);
    expect(message).toMatch(/^error: 1 pod of Deployment\/web in shop, now under \w+, would be refused/);
    expect(message).toContain(why);
  });

  test('is only a note where the creator, who may hold the SCC, is not known', async () => {
    expect(await said([app, runningPod('a', 'privileged', undefined, { hostPID: true })])).toEqual([
      expect.stringMatching(/^note: .*whoever created/),
    ]);
  });
});

test('every format shows the findings, which leave the verdicts of installs alone', async () => {
  const root = folderWith({ 'a.yaml': yamlOf(deployment()), 'b.yaml': yamlOf(deployment()) });
  const cluster = snapshotOf([app, anyuid, ...web, { ...defaultScc('nonroot'), allowHostPorts: true }]);
  for (const installs of [[], ['a.yaml', 'b.yaml'].map((name) => ({ paths: [join(root, name)] }))]) {
    const report = await audit({ cluster, installs });
    for (const format of FORMATS) {
      const text = await renderReport(report, format, { version: '1', failOn: 'error' });
      expect(text).toContain('audit/restart-changes-scc');
      expect(text).not.toContain('undefined');
    }
    expect(await renderReport(report, 'text', { version: '1', failOn: 'error' })).not.toContain('undecided');
  }
});

describe('a must-gather', () => {
  const list = (kind: string, apiVersion: string, items: unknown[]) => `---\n${yamlOf({ apiVersion, kind, items })}`;
  const SCCS = 'cluster-scoped-resources/security.openshift.io/securitycontextconstraints';
  const vendor = scc({ priority: 20, groups: ['system:authenticated'] }, 'vendor');
  const gathered = (more: Record<string, string>) => {
    const files = {
      'cluster-scoped-resources/config.openshift.io/clusterversions/version.yaml': yamlOf({
        apiVersion: 'config.openshift.io/v1',
        kind: 'ClusterVersion',
        status: { desired: { version: '4.16.9' } },
      }),
      'namespaces/shop/shop.yaml': yamlOf(shop()),
      'namespaces/shop/core/secrets.yaml': '{ not: read',
      'namespaces/shop/apps/replicasets.yaml': list('ReplicaSetList', 'apps/v1', [web[0]]),
      'namespaces/shop/core/pods.yaml': list('PodList', 'v1', web.slice(1)),
      'namespaces/shop/pods/a/a.yaml': yamlOf(web[1]),
      'namespaces/shop/pods/a/app/app/logs/current.log': '\0',
      ...more,
    };
    return folderWith(
      Object.fromEntries(Object.entries(files).map(([name, text]) => [`gather/quay-io-sha256-0/${name}`, text])),
    );
  };
  const sccList = (...more: unknown[]) => ({
    [`${SCCS}.yaml`]: list('SecurityContextConstraintsList', 'security.openshift.io/v1', [
      ...releaseOf('4.16').defaults.sccs,
      ...more,
    ]),
  });

  test.each([
    ['a list', sccList(vendor)],
    ["only a product's own SCC", { [`${SCCS}/vendor.yaml`]: yamlOf(vendor) }],
  ])('with %s gives its version, SCCs and pods, and says that RBAC is partial', async (_, files) => {
    const report = await audit({ cluster: gathered(files) });
    expect(report.releases).toEqual(['4.16']);
    expect(report.findings.map(({ title }) => title)).toEqual([
      "the cluster's SCC vendor captures plain pods in every namespace",
      'a restart may move 2 pods of Deployment/web in shop from restricted-v2 to vendor',
    ]);
    expect(report.assumptions.join()).toContain('its RBAC is partial');
    expect(report.assumptions.join()).not.toContain('damaged');
  });

  test('states nothing as certain that rests on what it lacks', async () => {
    const cluster = gathered({
      ...sccList(),
      'namespaces/shop/pods/c/c.yaml': yamlOf(runningPod('c', 'privileged', 'x', { hostPID: true })),
    });
    const report = await audit({ cluster });
    expect(report.findings).toEqual([]);
    expect(report.assumptions.join()).toContain('Not judged: 1 running pod whose grant');
    const stdin = yamlOf(deployment({ hostPID: true }), deployment({ serviceAccountName: 'app' }, {}, { name: 'b' }));
    expect((await check({ cluster, paths: ['-'], stdin, namespace: 'shop' })).findings).toMatchObject([
      { rule: 'scc/rejected', label: expect.stringContaining('unless a grant that the must-gather lacks') },
      { rule: 'rbac/missing-service-account', severity: 'warning' },
    ]);
    expect(sccout(['can-i', 'get', 'pods', '--as', 'shop/app', '--cluster', cluster]).stderr).toContain(
      'known only in part',
    );
  });

  test('an empty list of SCCs is a cluster without any', async () => {
    const cluster = gathered({ [`${SCCS}.yaml`]: list('List', 'v1', []) });
    expect((await audit({ cluster })).findings).toMatchObject([{ rule: 'scc/defaults-missing', severity: 'error' }]);
  });

  test('damage is said, and ends the run if it hits an SCC', async () => {
    const { assumptions } = await audit({ cluster: gathered({ 'namespaces/shop/core/pods.yaml': 'a: [' }) });
    expect(assumptions.join()).toMatch(/1 damaged part .*pods\.yaml:\d/);
    await expect(audit({ cluster: gathered({ [`${SCCS}.yaml`]: 'a: [' }) })).rejects.toThrow(/constraints\.yaml:\d/);
    await expect(audit({ cluster: folderWith({ 'a.yaml': '' }) })).rejects.toThrow('is no must-gather');
  });

  test('is no part of the input that it lies in', async () => {
    const root = gathered({ '../../app.yaml': yamlOf(deployment()) });
    expect((await check({ paths: [root], cluster: join(root, 'gather') })).workloads).toMatchObject([{ name: 'app' }]);
  });
});
