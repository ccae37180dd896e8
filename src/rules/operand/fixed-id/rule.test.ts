import { expect, test } from 'vitest';
import { csv, stockGrant, useRule, yamlOf } from '../../../../test/support/manifests.js';
import { allow, operatorText, store } from '../../../../test/support/operators.js';
import { chartFiles, checkHere, enterFolderWith, hasProgram } from '../../../../test/support/programs.js';

const FIXED = { securityContext: { fsGroup: 7, runAsUser: 7 } };

async function judged(files: Record<string, string>, options = {}) {
  enterFolderWith(files);
  const report = await checkHere(options);
  const found = report.findings.filter(({ rule }) => rule === 'operand/fixed-id');
  return { ...report, found, places: found.map(({ file, line }) => `${file}:${line}`) };
}

const withSample = (spec: object, rules: unknown[] = [], name = 'store.yaml') =>
  judged({ 'operator.yaml': operatorText(rules), [name]: yamlOf(store(spec)) });

test('a resource has one finding, at its user, and is then not called unjudged', async () => {
  const { found, unjudged } = await withSample(FIXED);
  expect(found).toMatchObject([{ severity: 'warning', file: 'store.yaml', line: 8, related: [{ line: 7 }] }]);
  expect(unjudged).toEqual([]);
});

test.each([
  [{ ...FIXED, sidecars: [{ name: 'a', image: 'a' }] }],
  [{ securityContext: { runAsUser: 7, privileged: true } }],
])('what it says beyond IDs stays unjudged: %j', async (spec) => {
  const { found, unjudged } = await withSample(spec);
  expect([found.length, unjudged.map(({ object }) => object.kind)]).toEqual([1, ['Store']]);
});

test.each([[{ dbRunAsUser: 7 }], [{ pools: [{ fs_group: '7' }] }], [{ runAsUser: 0, openshift: false }]])(
  'finds the ID of %j',
  async (spec) => expect((await withSample(spec)).found).toHaveLength(1),
);

test.each([
  ['groups that the default SCC leaves free', { runAsGroup: 7, supplementalGroups: [7] }, []],
  ['a part that is off', { backup: { enabled: false, ...FIXED } }, []],
  ['a setting for OpenShift', { ...FIXED, openshift: true }, []],
  ['no number', { runAsUser: { rule: 'MustRunAs' }, fsGroup: null }, []],
  ['an SCC that the operator can pass on', FIXED, [useRule('nonroot-v2')]],
  ['an operator that may bind any role', FIXED, [allow('rbac.authorization.k8s.io', ['clusterroles'], ['bind'])]],
])('is silent for %s', async (_, spec, rules) => expect((await withSample(spec, rules)).found).toEqual([]));

test('an SCC that does not allow the ID is no excuse', async () => {
  expect((await withSample({ runAsUser: 0 }, [useRule('nonroot-v2')])).found).toHaveLength(1);
});

test('is silent for an example of the setting', async () => {
  expect((await withSample(FIXED, [], 'security-context.yaml')).found).toEqual([]);
});

test.each([
  [{ 'docs/basic.yaml': FIXED, 'docs/tuned-for-load.yaml': FIXED }, ['docs/basic.yaml:8']],
  [{ 'docs/basic.yaml': {}, 'docs/tuned.yaml': FIXED }, []],
  [{ 'config/samples/a.yaml': {}, 'examples/basic.yaml': FIXED }, []],
])('of examples only the plainest counts, and only without a sample: %j', async (specs, places) => {
  const files = Object.entries(specs).map(([name, spec], index) => [name, yamlOf(store(spec, `s${index}`))]);
  expect((await judged({ 'operator.yaml': operatorText(), ...Object.fromEntries(files) })).places).toEqual(places);
});

test.each([
  [[7, 0, 0], ['warning a']],
  [[0, 7, 8, 0, 0], ['note b']],
  [
    [7, 8, 9],
    ['warning a', 'note b'],
  ],
  [
    [0, 7, 8],
    ['warning b', 'note c'],
  ],
])(
  'of samples with the users %j, the first warns, or one for most, and the rest share a note',
  async (users, expected) => {
    const files = users.map((runAsUser, index) => {
      const name = 'abcde'[index]!;
      const file = `config/samples/${index === 0 ? 'basic' : name}.yaml`;
      return [file, yamlOf(store(runAsUser ? { runAsUser } : {}, name))];
    });
    const { found } = await judged({ 'operator.yaml': operatorText(), ...Object.fromEntries(files) });
    expect(found.map(({ severity, object }) => `${severity} ${object?.name}`)).toEqual(expected);
  },
);

test.each(['\n', '\r\n'])('points into alm-examples (lines end in %j)', async (end) => {
  const annotations = { 'alm-examples': `${JSON.stringify([store({}, 'plain'), store(FIXED)], null, 2)}\n` };
  const owned = [{ name: 'stores.example.com', kind: 'Store', version: 'v1' }];
  const text = yamlOf(csv({ annotations, customresourcedefinitions: { owned } }));
  const line = text.split('\n').findIndex((each) => each.includes('runAsUser')) + 1;
  const { places } = await judged({ 'manifests/app.clusterserviceversion.yaml': text.replaceAll('\n', end) });
  expect(places).toEqual([`manifests/app.clusterserviceversion.yaml:${line}`]);
});

test.skipIf(!hasProgram('helm')).each([
  ['', ['user']],
  [yamlOf(stockGrant('nonroot-v2', { subject: { name: 'default' } })), []],
])('a chart of a resource is judged once, with its own grants: %#', async (grant, keys) => {
  const { found } = await judged({
    'operator.yaml': operatorText(),
    'watches.yaml': '[]\n',
    ...chartFiles('store', 'store', {
      'values.yaml': 'user: 7\n',
      'templates/store.yaml': yamlOf(store({ runAsUser: 'USER' })).replace('USER', '{{ .Values.user }}'),
      'templates/grant.yaml': grant,
    }),
  });
  expect(found.map(({ valuesKey }) => valuesKey)).toEqual(keys);
});
