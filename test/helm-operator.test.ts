import { readFileSync, symlinkSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { tarOf } from './support/archives.js';
import { folderWith, sccout } from './support/files.js';
import { scc, yamlOf } from './support/manifests.js';
import { allow, operatorText, store } from './support/operators.js';
import { chartFiles, checkHere, deploymentText, enterFolderWith, hasProgram } from './support/programs.js';

const FINALIZERS = allow('example.com', ['stores/finalizers'], ['update']);
const SECRETS = allow('', ['secrets']);
const ALL = [FINALIZERS, SECRETS, allow('apps', ['deployments'])];
const WATCH = { group: 'example.com', version: 'v1', kind: 'Store', chart: '/opt/helm/helm-charts/store' };
const CHART = chartFiles('helm-charts/store', 'store', {
  'values.yaml': 'user: null\n',
  'templates/db.yaml': deploymentText('{{ .Release.Name }}-db', 'securityContext:', '  runAsUser: {{ .Values.user }}'),
  'templates/test.yaml':
    'apiVersion: v1\nkind: Pod\nmetadata: {name: t, annotations: {helm.sh/hook: test}}\nspec: {containers: [{name: t, image: t}]}\n',
});

function project({ rules = ALL, watch = {}, spec = {}, container = {}, files = {} } = {}) {
  return enterFolderWith({
    'deploy/operator.yaml': operatorText(rules, container),
    'watches.yaml': yamlOf([{ ...WATCH, ...watch }]),
    'config/samples/store.yaml': yamlOf(store(spec)),
    ...CHART,
    ...files,
  });
}

const summed = async (options = {}) =>
  (await checkHere(options)).findings.map(({ severity, rule, subject }) => `${severity} ${rule} ${subject}`);

describe.skipIf(!hasProgram('helm'))('the chart of a Helm operator', () => {
  test('is an operand under the name of the sample, and no install', async () => {
    project({ spec: { sidecars: [{ name: 'a', image: 'a' }] } });
    const { workloads, findings, unjudged } = await checkHere();
    expect(workloads.map(({ name, operand, scc: chosen }) => [name, operand, chosen])).toEqual([
      ['app', undefined, 'restricted-v2'],
      ['main-db', true, 'restricted-v2'],
    ]);
    expect([findings, unjudged]).toEqual([[], []]);
  });

  test("is that of OpenShift's watches, where each platform has its own", async () => {
    project({ watch: { chart: 'gone' }, files: { 'watches-openshift.yaml': yamlOf([WATCH]) } });
    const { workloads, unjudged } = await checkHere();
    expect([workloads.map(({ name }) => name), unjudged]).toEqual([['app', 'main-db'], []]);
  });

  test('takes its values from the sample, and a finding points at both', async () => {
    project({ spec: { user: 7 } });
    const { findings, rejected } = await checkHere();
    expect(findings).toHaveLength(1);
    expect(rejected).toMatchObject([
      { at: 'helm-charts/store/templates/db.yaml:12', also: ['config/samples/store.yaml:6'], valuesKey: 'user' },
    ]);
    expect(rejected[0].help).not.toContain('--set');
  });

  test('takes them from the sample of its own kustomization', async () => {
    const files = {
      'config/kustomization.yaml': 'resources: [../deploy, samples/store.yaml]\n',
      'deploy/kustomization.yaml': 'resources: [operator.yaml]\n',
      'deploy/crds/store_cr.yaml': yamlOf(store({}, 'other')),
    };
    project({ spec: { user: 7 }, files });
    expect((await checkHere()).rejected).toMatchObject([{ also: ['config/samples/store.yaml:6'] }]);
  });

  test.each([
    ['9', 'runAsUser: 9'],
    ['${DB_USER}', 'runAsUser: 8'],
    ['$UNSET', 'runAsUser: 7'],
  ])('has the override %s over the sample', async (user, setting) => {
    const container = { env: [{ name: 'DB_USER', value: '8' }] };
    project({ spec: { user: 7 }, watch: { overrideValues: { user } }, container });
    expect((await checkHere()).rejected).toMatchObject([{ message: expect.stringContaining(setting) }]);
  });

  test.each([
    [ALL.slice(1), {}, ['error rbac/owner-ref-finalizers stores/finalizers']],
    [ALL.toSpliced(1, 1), {}, ['error rbac/missing-permission secrets']],
    [ALL.slice(0, 2), {}, ['error rbac/missing-permission deployments']],
    [ALL.with(2, allow('apps', ['deployments'], ['create'])), {}, ['error rbac/missing-permission deployments']],
    [ALL.with(2, allow('apps', ['*'], ['create', 'get'])), {}, ['warning rbac/missing-permission deployments']],
    [ALL.with(2, allow('apps', ['*'], ['create', 'get'])), { watchDependentResources: false }, []],
  ])('takes the rights that the operator uses, each reported once: %#', async (rules, watch, findings) => {
    project({ rules, watch });
    expect(await summed()).toEqual(findings);
  });

  test.each([
    ['is not there', { watch: { chart: 'helm-charts/absent' } }, 'watches.yaml'],
    [
      'fails',
      { files: { 'helm-charts/store/templates/x.yaml': '{{ fail "no" }}' } },
      'helm-charts/store/templates/x.yaml',
    ],
  ])('that %s is unjudged, and its owner still needs finalizers', async (_, change, file) => {
    project({ ...change, rules: ALL.slice(1) });
    const { unjudged, findings } = await checkHere();
    expect(unjudged.map((each) => each.file)).toEqual([file]);
    expect(findings.map(({ rule }) => rule)).toEqual(['rbac/owner-ref-finalizers']);
  });

  test.each([
    [
      'is bound in the namespace that it is meant for',
      (text) =>
        text
          .replace('kind: RoleBinding', 'kind: ClusterRoleBinding')
          .replaceAll('kind: Role\n', 'kind: ClusterRole\n')
          .replace('- kind: ServiceAccount', '- namespace: shop\n    kind: ServiceAccount'),
      ['shop'],
    ],
    [
      'has no role in the install',
      (text) =>
        text
          .split('---\n')
          .filter((each) => !each.includes('rbac.'))
          .join('---\n'),
      [],
    ],
  ])('draws no missing permission if its account %s', async (_, change, namespaces) => {
    project({ files: { 'deploy/operator.yaml': change(operatorText(ALL)) } });
    const { workloads, findings } = await checkHere();
    expect(workloads.filter(({ operand }) => operand).map(({ namespace }) => namespace)).toEqual(namespaces);
    expect(findings).toEqual([]);
  });

  test('is rendered whatever the names in the sample and the overrides', async () => {
    const overrideValues = { 'a[0]': 'x\0', [`${'a.'.repeat(20_000)}b`]: 'x' };
    const files = {
      'watches.yaml': JSON.stringify([{ ...WATCH, overrideValues }]),
      'config/samples/store.yaml': yamlOf(store({}, '<name>')),
    };
    project({ files });
    expect((await checkHere()).workloads.map(({ name }) => name)).toEqual(['app', 'sample-db']);
  });

  test('that no install runs is unjudged', async () => {
    project({ watch: { group: 'example.org' } });
    expect((await checkHere()).unjudged).toMatchObject([{ file: 'helm-charts/store' }]);
  });

  test('is not read from outside the folder', async () => {
    const outside = `${folderWith(CHART)}/helm-charts/store`;
    symlinkSync(outside, `${project({ watch: { chart: 'linked' } })}/linked`);
    const { workloads, unjudged } = await checkHere({ exclude: ['helm-charts'] });
    expect(workloads.filter(({ operand }) => operand)).toEqual([]);
    expect(unjudged.map(({ file }) => file)).toContain('watches.yaml');
  });

  test('is an install without discovery', async () => {
    project();
    const { workloads } = await checkHere({ discover: false });
    expect(workloads.find(({ name }) => name === 'demo-db')).toMatchObject({ install: 'helm-charts/store' });
  });

  test.each([
    ['default', 'custom'],
    ['stranger', null],
  ])('has an SCC that is shipped apart if that names its account: %s', async (name, chosen) => {
    const files = {
      'deploy/kustomization.yaml': 'resources: [operator.yaml]\n',
      'openshift/scc.yaml': yamlOf(scc({ users: [`system:serviceaccount:shop:${name}`] })),
    };
    project({ spec: { user: 7 }, files });
    const { workloads, findings } = await checkHere();
    expect(workloads.find(({ operand }) => operand).scc).toBe(chosen);
    expect(findings.filter(({ install }) => install === 'deploy').map(({ rule }) => rule)).toEqual(
      chosen ? [] : ['scc/rejected'],
    );
  });

  test("stays as it is when fix mends the operator's role", async () => {
    const cwd = project({ rules: ALL.slice(2), spec: { user: 7 } });
    sccout(['fix', '.', '--write', '--allow-grants'], { cwd });
    expect(await summed()).toEqual(['error scc/rejected runAsUser']);
    for (const [name, text] of Object.entries(CHART)) expect(readFileSync(name, 'utf8')).toBe(text);
  });

  test.each(['helm-charts/store', 'store-1.0.0.tgz'])('can be named with --operands: %s', async (chart) => {
    const packed = Object.entries(CHART).map(([name, text]) => [name.replace('helm-charts/', ''), text]);
    project({ files: { 'store-1.0.0.tgz': gzipSync(await tarOf(Object.fromEntries(packed))) } });
    const { rejected, problems } = await checkHere({ paths: ['deploy'], operands: [chart], set: ['user=7'] });
    expect(problems).toEqual([]);
    expect(rejected).toMatchObject([{ at: `${chart}/templates/db.yaml:12`, object: { name: 'demo-db' } }]);
  });
});
