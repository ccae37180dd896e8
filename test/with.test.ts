import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { audit, check } from '../src/index.js';
import { folderWith, sccout } from './support/files.js';
import {
  account,
  binding,
  csv,
  deployment,
  namespace,
  role,
  scc,
  stockGrant,
  useRule,
  yamlOf,
} from './support/manifests.js';
import { chartFiles, enterFolderWith, hasProgram } from './support/programs.js';

const FIXED = { serviceAccountName: 'app', securityContext: { runAsUser: 5 } };
const APP = { 'app.yaml': yamlOf(account(), deployment(FIXED)) };
const GRANT = yamlOf(stockGrant('nonroot-v2'));
const ADMIN = { roleKind: 'ClusterRole', kind: 'ClusterRoleBinding' };
const adminFor = (name: string) => binding('cluster-admin', { ...ADMIN, name, subject: { name, namespace: 'demo' } });
const bundle = (folder: string, ...objects: unknown[]) => ({
  [`${folder}/manifests/all.yaml`]: yamlOf(...objects),
  [`${folder}/metadata/annotations.yaml`]: 'annotations: {}',
});

async function checked(files: Record<string, string>, options = {}) {
  enterFolderWith(files);
  const report = await check({ paths: ['app.yaml'], with: ['cluster'], ...options });
  const findings = report.findings.map(({ rule, file, line }) => `${rule} ${file}${line ? `:${line}` : ''}`);
  return { ...report, findings, sccs: report.workloads.map(({ name, scc: chosen }) => `${name} ${chosen}`) };
}

test('a bundle that names an SCC is told of --with, and is admitted with it', () => {
  const strategy = { permissions: [{ serviceAccountName: 'app', rules: [useRule('custom')] }] };
  const cwd = folderWith({ ...bundle('bundle', csv({ pod: FIXED, strategy })), 'scc.yaml': yamlOf(scc()) });
  expect(sccout(['check', 'bundle'], { cwd }).stdout).toContain('give its file with --with');
  expect(sccout(['check', '.', '--with', 'scc.yaml'], { cwd }).stdout).toMatch(/ custom\n\n.* No findings\./);
});

test('what it gives counts, and gets no verdict or finding', async () => {
  const faulty = yamlOf(deployment({ hostPID: true }, {}, { name: 'other' }), binding('nothing'));
  const files = { ...APP, 'cluster/grant.yaml': GRANT, 'cluster/faulty.yaml': faulty };
  for (const paths of [['app.yaml'], ['.'], ['app.yaml', 'cluster']])
    expect(await checked(files, { paths })).toMatchObject({ sccs: ['app nonroot-v2'], findings: [], complete: true });
  expect(await checked(files, { with: ['.'] })).toMatchObject({ sccs: ['app nonroot-v2'], findings: [] });
  await expect(checked(files, { with: ['app.yaml'] })).rejects.toThrow('nothing is left to judge');
});

test("an account and a grant that name their namespace do not count as the install's hard-coding", async () => {
  const cluster = yamlOf(account('app', 'demo'), stockGrant('nonroot-v2', { namespace: 'demo' }));
  const files = {
    'app.yaml': yamlOf(deployment(FIXED), namespace({ labels: { 'pod-security.kubernetes.io/warn': 'privileged' } })),
  };
  expect(await checked({ ...files, 'cluster/all.yaml': cluster })).toMatchObject({
    sccs: ['app nonroot-v2'],
    findings: [],
  });
});

test("a Namespace's range and labels count, also where the install declares it again", async () => {
  const annotations = { 'openshift.io/sa.scc.uid-range': '1/10', 'openshift.io/sa.scc.mcs': 's0:c1,c0' };
  const files = { 'app.yaml': APP['app.yaml'] + '---\n' + yamlOf(namespace()) };
  const report = await checked({ ...files, 'cluster/ns.yaml': yamlOf(namespace({ annotations })) });
  expect(report).toMatchObject({ sccs: ['app restricted-v2'], findings: [] });
});

test('what cannot be read or stored is said', async () => {
  const report = await checked(
    {
      ...APP,
      'cluster/grant.yaml': GRANT,
      'cluster/broken.yaml': 'kind: Role\napiVersion: [',
      'cluster/old.yaml': yamlOf({ ...role([]), apiVersion: 'rbac.authorization.k8s.io/v1beta1' }),
      'cluster/typed.yaml': yamlOf(scc({ priority: 'high' })),
      'cluster/operator.yaml': yamlOf({
        apiVersion: 'operators.coreos.com/v1alpha1',
        kind: 'Subscription',
        metadata: { name: 'x' },
      }),
    },
    { with: ['cluster', 'missing'] },
  );
  expect(report.findings.map((each) => each.replace(/:\d+$/, ''))).toEqual(
    ['cluster/broken.yaml', 'cluster/old.yaml', 'cluster/typed.yaml', 'missing'].map(
      (file) => `input/unreadable ${file}`,
    ),
  );
  expect(report.unjudged.map(({ file }) => file)).toContain('cluster/operator.yaml');
  expect(report).toMatchObject({ complete: false, sccs: ['app nonroot-v2'] });
});

test('what is passed over in it is counted, and so is a folder that stands for listed installs', async () => {
  const files = { ...APP, 'cluster/grant.yaml': GRANT, 'cluster/test/scc.yaml': yamlOf(scc()) };
  expect((await checked(files)).skipped).toEqual([{ path: 'cluster/test', reason: 'test-data' }]);
  const { assumptions } = await checked(files, { installs: [{ paths: ['cluster/grant.yaml'] }] });
  expect(assumptions).toContain('Under "cluster", only the listed installs count.');
});

test('a path that holds no object is an error', async () => {
  const { findings } = await checked(
    { ...APP, 'grant.yaml': GRANT, 'cluster/values.yaml': 'a: 1' },
    { with: ['grant.yaml', 'cluster'] },
  );
  expect(findings).toEqual(['input/unreadable cluster']);
});

test('an SCC of the cluster that blocks every pod is cited at its line', async () => {
  const { findings } = await checked({ ...APP, 'cluster/scc.yaml': yamlOf(scc({ runAsUser: { type: 'MustRunAs' } })) });
  expect(findings).toEqual(['scc/invalid cluster/scc.yaml:6']);
});

test('explain, can-i and who-can cite its lines, and it may come from standard input', () => {
  const cwd = folderWith({ ...APP, 'grant.yaml': GRANT });
  for (const words of [
    ['explain', 'Deployment/app'],
    ['can-i', 'use', 'scc/nonroot-v2'],
    ['who-can', 'use', 'scc/nonroot-v2'],
  ])
    expect(sccout([...words, 'app.yaml', '--with', 'grant.yaml'], { cwd }).stdout).toMatch(/grant\.yaml:\d+/);
  expect(sccout(['diff', 'app.yaml', 'app.yaml', '--with', '-'], { cwd, input: GRANT })).toMatchObject({
    status: 0,
    stderr: '',
  });
  expect(sccout(['check', '-', '--with', '-'], { cwd, input: GRANT }).stderr).toContain('only once');
});

test("an audit counts what it gives the install's accounts, and not what it gives others", async () => {
  const everyone = binding('view', { ...ADMIN, subject: { kind: 'User', name: 'ann' } });
  enterFolderWith({ ...APP, 'own.yaml': yamlOf(adminFor('app')), 'other.yaml': yamlOf(adminFor('other'), everyone) });
  const own = await audit({ paths: ['app.yaml'], with: ['own.yaml'] });
  expect(own.audits).toMatchObject([{ verdict: 'as good as cluster admin' }]);
  expect(own.audits[0].paths[0].steps).toMatchObject([{ file: 'own.yaml', line: 8 }]);
  expect(await audit({ paths: ['app.yaml'], with: ['other.yaml'] })).toMatchObject({
    audits: [{ verdict: 'confined to its namespaces' }],
    findings: [],
  });
});

test('an audit follows the install into an account that the cluster has in its namespace', async () => {
  const runsPods = role([{ apiGroups: [''], resources: ['pods'], verbs: ['create'] }]);
  enterFolderWith({
    ...APP,
    'role.yaml': yamlOf(runsPods, binding()),
    'other.yaml': yamlOf(account('other'), adminFor('other')),
  });
  const { audits } = await audit({ paths: ['.'], with: ['other.yaml'] });
  expect(audits[0].verdict).toBe('as good as cluster admin');
  expect(audits[0].paths[0].steps.map(({ file }) => file)).toEqual(['role.yaml', 'other.yaml']);
});

test('a bundle that can serve all namespaces is taken to be in openshift-operators', () => {
  const strategy = {
    permissions: [{ serviceAccountName: 'op', rules: [{ apiGroups: [''], resources: ['secrets'], verbs: ['get'] }] }],
  };
  const cwd = folderWith({ ...APP, ...bundle('bundle', csv({ strategy })) });
  const { stdout } = sccout(['who-can', 'get', 'secrets', 'app.yaml', '--with', 'bundle'], { cwd });
  expect(stdout).toMatch(/openshift-operators\/op[^]*bundle\/manifests\/all\.yaml:\d+/);
});

test('fix changes none of it', () => {
  const narrow = yamlOf(scc({ users: ['system:serviceaccount:demo:app'] }));
  const cwd = folderWith({
    'app.yaml': yamlOf(account(), deployment({ serviceAccountName: 'app', hostPID: true })),
    'scc.yaml': narrow,
  });
  const { stdout } = sccout(['fix', '.', '--with', 'scc.yaml', '--allow-grants', '--write'], { cwd });
  expect(stdout).toContain('app.yaml');
  expect(readFileSync(join(cwd, 'scc.yaml'), 'utf8')).toBe(narrow);
  expect(sccout(['check', '.', '--with', 'scc.yaml'], { cwd }).status).toBe(0);
});

test.skipIf(!hasProgram('kustomize'))('fix leaves a file of it that a judged kustomization includes', () => {
  const cwd = folderWith({ ...APP, 'kustomization.yaml': 'resources: [app.yaml]' });
  const { stdout } = sccout(['fix', '.', '--with', 'app.yaml', '--write'], { cwd });
  expect(stdout).toContain('app-deployment-patch.yaml');
  expect(readFileSync(join(cwd, 'app.yaml'), 'utf8')).toBe(APP['app.yaml']);
});

test.skipIf(!hasProgram('helm'))("a chart is read with its listing's values, and cited at its template", () => {
  const cwd = folderWith({
    ...APP,
    ...chartFiles('platform', 'platform', {
      'templates/grant.yaml': `{{- if .Values.grant }}\n${GRANT}{{- end }}\n---\n${yamlOf(account('x'))}`,
    }),
    'sccout.yaml': 'installs: [{path: platform, set: grant=true}, {path: app.yaml, with: platform}]',
  });
  expect(sccout(['explain', 'Deployment/app'], { cwd }).stdout).toMatch(/platform\/templates\/grant\.yaml:\d+/);
  expect(
    sccout(['check', 'app.yaml', '--no-config', '--with', 'platform', '--set', 'grant=true'], { cwd }).status,
  ).toBe(1);
});

test('a configuration that was found reads nothing outside the repository, and hides no grant from an audit', () => {
  const root = folderWith({
    'outside.yaml': GRANT,
    'repo/.git/HEAD': '',
    'repo/app.yaml': yamlOf(deployment()),
    'repo/admin.yaml': yamlOf(adminFor('other')),
    'repo/sccout.yaml': 'with: admin.yaml',
  });
  const cwd = join(root, 'repo');
  const audited = (...flags: string[]) => JSON.parse(sccout(['audit', '--format', 'json', ...flags], { cwd }).stdout);
  expect(audited()).toMatchObject({ audits: [{ verdict: 'undecided' }], unjudged: [{ file: 'admin.yaml' }] });
  expect(audited('--config', 'sccout.yaml')).toMatchObject({ audits: [{ verdict: 'confined to its namespaces' }] });

  const other = folderWith({ '.git/HEAD': '', ...APP, 'sccout.yaml': 'with: link.yaml' });
  symlinkSync(join(root, 'outside.yaml'), join(other, 'link.yaml'));
  expect(sccout(['check'], { cwd: other }).stderr).toContain('outside the repository');
});
