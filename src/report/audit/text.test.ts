import { expect, test } from 'vitest';
import {
  auditOf,
  clusterWide,
  CREATE_JOBS,
  operator,
  rankedReport,
  READ_SECRETS,
  running,
} from '../../../test/support/audit-reports.js';
import { binding, role, yamlOf } from '../../../test/support/manifests.js';
import { render } from '../../../test/support/reports.js';

const textOf = async (objects, options = {}) => render(await auditOf(objects, options), 'text');
const rowsOf = (text) =>
  text
    .split('\n')
    .filter((line) => /^(narrow|partial|reader|wide)  /.test(line))
    .map((line) => line.split(/ {2,}/));

test('leads with the verdict and the rule to remove, and places every step', async () => {
  const objects = clusterWide(CREATE_JOBS);
  const line =
    yamlOf(...objects)
      .split('\n')
      .findIndex((text) => text.includes('- apiGroups')) + 1;
  const text = await textOf(objects);
  expect(text.split('\n').slice(0, 3)).toEqual([
    '<stdin>: as good as cluster admin',
    '  Removing 1 rule lowers it to "confined to its namespaces":',
    `    create on jobs (<stdin>:${line})`,
  ]);
  const places = [...text.matchAll(/^ {2}\d\. .* \((.*)\)$/gm)].map(([, place]) => place.replace(/\d+/, 'N'));
  expect(new Set(places)).toEqual(new Set(['<stdin>:N', "the platform's default, in no file"]));
  expect(text).not.toMatch(/admitted|UID range|--operands/);
});

test('the safest mode comes first, and a path names the modes that have it', async () => {
  const text = await textOf([operator([READ_SECRETS])]);
  expect(text).toMatch(/^<stdin>: confined to its namespaces in OwnNamespace mode, the safest that it supports\n/);
  expect(text).toContain('Other modes:\n  AllNamespaces: reaches other tenants');
  expect(text.match(/^Path.*/gm)).toEqual(["Path to another tenant's secrets in AllNamespaces mode:"]);
});

test('what modes and releases share is said once', async () => {
  const text = await textOf([operator([READ_SECRETS], undefined, 'clusterPermissions')], { release: '4.21,4.22' });
  expect(text.match(/^Path.*/gm)).toEqual(["Path to another tenant's secrets in every mode:"]);
});

test('releases that differ are told apart, the widest first', async () => {
  const report = await auditOf(clusterWide(READ_SECRETS), { release: '4.21,4.22' });
  report.audits[1].verdict = 'as good as cluster admin';
  expect((await render(report, 'text')).match(/^<stdin>.*/gm)).toEqual([
    '<stdin> on OpenShift 4.22: as good as cluster admin',
    '<stdin> on OpenShift 4.21: reaches other tenants',
  ]);
});

test('a role without a binding is said to be judged as if bound', async () => {
  const text = await textOf([role([READ_SECRETS], 'ClusterRole')]);
  expect(text).toMatch(/^<stdin>: reaches other tenants\n.*judged as if bound/);
});

test.each([
  ['a missing role', [...running(), binding('absent')], {}],
  [
    'a missing role that is ignored',
    [...running(), binding('absent')],
    { ignore: [{ rule: 'rbac/missing-role', reason: 'x' }] },
  ],
  ['a missing role whose rule is off', [...running(), binding('absent')], { rules: { 'rbac/missing-role': 'off' } }],
  ['an unreadable document', [], { stdin: `${yamlOf(...running())}---\nkind: [\n` }],
  ['an unbound role', [role([READ_SECRETS])], {}],
  ['nothing', [], {}],
])('%s never reads as confined', async (_, objects, options) => {
  const report = await auditOf(objects, options);
  for (const format of ['text', 'sarif', 'junit', 'markdown', 'html']) {
    expect(await render(report, format), format).not.toContain('confined to its');
  }
});

test('many installs are ranked by reach, with paths and findings of one, or of all if verbose', async () => {
  const report = await rankedReport();
  const text = await render(report, 'text');
  expect(rowsOf(text)).toEqual([
    ['wide', 'admin', '-', '1 → confined', expect.stringMatching(/^create jobs/)],
    ['reader', 'tenants', 'All', '1 → confined', 'get secrets anywhere'],
    ['partial', 'undecided', '-', 'RoleBinding/absent'],
    ['narrow', 'confined', '-'],
  ]);
  expect(text.match(/^\w+(?=: )|audit\/[\w-]+/gm)).toEqual(['MODE', 'wide', 'audit/workloads']);
  expect(await render(report, 'text', { verbose: true })).toMatch(/Path to cluster admin.*error audit\/workloads/s);
});

test('a ranking shows what could not be read, and holds it against its install', async () => {
  const text = await render(await rankedReport({}, { 'narrow/broken.yaml': 'apiVersion: v1\nkind: [\n' }), 'text');
  expect(text).toContain('error input/unreadable');
  expect(Object.fromEntries(rowsOf(text))).toMatchObject({ narrow: 'undecided' });
});

test('a ranking gives the reasons for what was accepted', async () => {
  const report = await rankedReport({ ignore: [{ rule: 'audit/cluster-secrets', reason: 'it is a vault' }] });
  expect(await render(report, 'text')).toContain('Accepted:\n  audit/cluster-secrets (1 finding): it is a vault');
});

test('long names that share no folder stay in their column', async () => {
  const report = await rankedReport();
  const long = JSON.stringify(report).replace(/"(install|name)":"([^"]*)"/g, `"$1":"$2-${'x'.repeat(40)}"`);
  const lines = (await render(JSON.parse(long), 'text')).split('\n');
  const head = lines.findIndex((line) => line.startsWith('INSTALL'));
  expect(lines[head + 1].indexOf('admin ', 40)).toBe(lines[head].indexOf('REACH'));
});
