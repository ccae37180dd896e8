import { expect, test } from 'vitest';
import { folderWith, sccout } from './support/files.js';
import { account, binding, csv, deployment, role, yamlOf } from './support/manifests.js';
import { chartFiles, hasProgram } from './support/programs.js';

const crd = (group: string) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `pots.${group}` },
  spec: {
    group,
    scope: 'Namespaced',
    names: { kind: 'Pot', plural: 'pots' },
    versions: [{ name: 'v1', served: true }],
  },
});
const FIXED = { securityContext: { runAsUser: 5 } };
const refused = (name: string, image: string) => deployment(FIXED, { image }, { name });
const kustomization = (folder: string, ...objects: unknown[]) => ({
  [`${folder}/kustomization.yaml`]: 'resources: [all.yaml]',
  [`${folder}/all.yaml`]: yamlOf(...objects),
});
const threeForms = () =>
  folderWith({
    'bundle/manifests/csv.yaml': yamlOf(csv({ pod: FIXED })),
    'bundle/manifests/crd.yaml': yamlOf(crd('example.com')),
    'bundle/metadata/annotations.yaml': 'annotations: {}',
    ...chartFiles('chart', 'pot', {
      'templates/all.yaml': yamlOf(crd('example.com'), refused('demo-pot', 'example.com/pot:1')),
    }),
    ...kustomization('config', crd('example.com'), refused('manager', 'controller')),
  });
const reportOf = (cwd: string, ...flags: string[]) =>
  JSON.parse(sccout(['check', '.', '--format', 'json', ...flags], { cwd }).stdout);
const withTools = test.skipIf(!hasProgram('helm') || !hasProgram('kustomize'));

withTools('the forms of one operator share a finding, which stands at the one that people edit', () => {
  const cwd = threeForms();
  expect(reportOf(cwd).findings).toMatchObject([
    { rule: 'scc/rejected', install: 'config', repeats: [{ install: 'chart' }, { install: 'bundle' }] },
  ]);
  expect(sccout(['check', '.'], { cwd }).stdout).toMatch(
    /^error scc\/rejected[^]*^ {2}the same in chart\/templates\/all.yaml:\d+ and bundle\/manifests\/csv.yaml:\d+$/m,
  );
  expect(JSON.parse(sccout(['check', '.', '--format', 'sarif'], { cwd }).stdout).runs[0].results).toHaveLength(3);
  expect(sccout(['check', '.', '--format', 'junit'], { cwd }).stdout.match(/<failure/g)).toHaveLength(3);
  expect(sccout(['explain', 'demo-pot', '.'], { cwd }).stdout).toContain('scc/rejected');
});

withTools('a baseline, or a report that serves as one, covers every form', () => {
  const cwd = threeForms();
  sccout(['check', '.', '--write-baseline', '.baseline.json'], { cwd });
  sccout(['check', '.', '--format', 'json', '--output', '.report.json'], { cwd });
  for (const file of ['.baseline.json', '.report.json']) {
    const { findings, suppressed } = reportOf(cwd, '--baseline', file);
    expect([findings.length, suppressed.length]).toEqual([0, 3]);
  }
});

withTools('a form that is not suppressed is still reported', () => {
  const cwd = threeForms();
  const ignored = folderWith({ 'sccout.yaml': 'ignore: [{ rule: scc/rejected, install: config, reason: known }]' });
  expect(reportOf(cwd, '--config', `${ignored}/sccout.yaml`).findings).toMatchObject([
    { install: 'chart', repeats: [{ install: 'bundle' }] },
  ]);
});

withTools('other products, and other workloads of one install, keep their findings', () => {
  const cwd = folderWith({
    ...kustomization('a', crd('a.example.com'), refused('manager', 'a')),
    ...kustomization('b', crd('b.example.com'), refused('manager', 'b'), refused('web', 'b')),
  });
  expect(reportOf(cwd).findings.map(({ repeats }) => repeats)).toEqual([undefined, undefined, undefined]);
});

test('a long report keeps to 80 lines, and still has a line for each error', () => {
  const cwd = folderWith({ 'all.yaml': yamlOf(...Array.from({ length: 25 }, (_, n) => refused(`app-${n}`, 'app'))) });
  const { stdout } = sccout(['check', '.'], { cwd });
  expect(stdout.split('\n').length).toBeLessThanOrEqual(81);
  expect(stdout.match(/^error /gm)).toHaveLength(25);
  expect(stdout).toContain('and 17 more (--verbose lists them)');
  expect(sccout(['check', '.', '--verbose'], { cwd }).stdout.match(/^ {2}help: /gm)).toHaveLength(25);
});

withTools("an audit of a repository shows its operator's findings below the ranking", () => {
  const granted = (resource: string, verb: string) => [
    account(),
    deployment({ serviceAccountName: 'app' }),
    role([{ apiGroups: [''], resources: [resource], verbs: [verb] }], 'ClusterRole'),
    binding('app', { roleKind: 'ClusterRole', kind: 'ClusterRoleBinding', subject: { namespace: 'demo' } }),
  ];
  const cwd = folderWith({
    ...kustomization('operator', ...granted('pods', 'create')),
    ...kustomization('ui', ...granted('configmaps', 'get')),
  });
  for (const format of ['text', 'markdown']) {
    const { stdout } = sccout(['audit', '.', '--format', format], { cwd });
    expect(stdout).toContain('audit/workloads');
    expect(stdout).not.toContain('audit/cluster-configmaps');
  }
});

withTools('one value of a chart is one finding, however many workloads it sets', () => {
  const template = (name: string) =>
    yamlOf(deployment({ securityContext: { runAsUser: 'UID' } }, {}, { name })).replace('UID', '{{ .Values.uid }}');
  const files = { 'templates/a.yaml': template('a'), 'templates/b.yaml': template('b'), 'values.yaml': 'uid: 5' };
  expect(reportOf(folderWith(chartFiles('chart', 'pot', files))).findings).toMatchObject([
    { valuesKey: 'uid', object: { name: 'a' }, repeats: [{ object: { name: 'b' } }] },
  ]);
});

withTools('the missing entries of one kustomization are one finding', () => {
  const files = {
    ...kustomization('app', deployment()),
    'app/kustomization.yaml': 'resources:\n- all.yaml\n- a.yaml\n- b.yaml',
  };
  expect(reportOf(folderWith(files)).findings).toMatchObject([
    { rule: 'input/unreadable', line: 3, repeats: [{ line: 4 }] },
  ]);
});

test('the note on a bundle for older releases is no repeat of the error on another', () => {
  const old = yamlOf({ ...crd('example.com'), apiVersion: 'apiextensions.k8s.io/v1beta1' });
  const bundle = (name: string, versions: string) => ({
    [`${name}/manifests/csv.yaml`]: yamlOf(csv()),
    [`${name}/manifests/crd.yaml`]: old,
    [`${name}/metadata/annotations.yaml`]: `annotations: {com.redhat.openshift.versions: ${versions}}`,
  });
  const { findings } = reportOf(folderWith({ ...bundle('a', 'v4.6'), ...bundle('b', 'v4.6-v4.8') }));
  expect(findings.filter(({ rule }) => rule === 'input/api-version')).toMatchObject([
    { install: 'a', severity: 'error' },
    { install: 'b', severity: 'note' },
  ]);
});
