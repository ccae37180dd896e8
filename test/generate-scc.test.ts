import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { generateScc } from '../src/index.js';
import { sccout } from './support/files.js';
import { account, checkObjects, deployment, pod, yamlOf } from './support/manifests.js';

const generated = (objects: unknown[], target = 'app', options = {}) =>
  generateScc(target, { paths: ['-'], stdin: yamlOf(...objects), ...options });

test('what it prints gets the workload admitted in any namespace, and grants nothing to default', async () => {
  const input = yamlOf(deployment({ hostPID: true }, {}, { namespace: 'shop' }));
  const { status, stdout, stderr } = sccout(['generate', 'scc', 'deploy/app', '-', '--openshift', '4.10,4.22'], {
    input,
  });
  const items = parseAllDocuments(stdout).map((each) => each.toJS());
  expect([status, items.map(({ kind }) => kind)]).toEqual([
    0,
    ['SecurityContextConstraints', 'ServiceAccount', 'Role', 'RoleBinding'],
  ]);
  expect(JSON.stringify(items)).not.toMatch(/shop|"namespace"|"default"/);
  const { template } = JSON.parse(/oc patch deployment\/app --type=merge -p '(.*)'/.exec(stderr)![1]).spec;
  const patched = deployment({ hostPID: true, ...template.spec }, {}, template.metadata);
  const { sccs } = await checkObjects([...items, patched], { namespace: 'other', release: ['4.10', '4.22'] });
  expect(sccs).toEqual(['app', 'app']);
});

test('a Pod gets a patch and no command', async () => {
  const { patch, command } = await generated([account(), pod({ serviceAccountName: 'app', hostPID: true })]);
  expect([patch, command]).toEqual([{ metadata: { annotations: { 'openshift.io/required-scc': 'app' } } }, undefined]);
});

test('it warns of others that the grant reaches', async () => {
  const spec = { serviceAccountName: 'app', hostPID: true };
  const { remarks } = await generated([account(), deployment(spec), deployment(spec, {}, { name: 'twin' })]);
  expect(remarks).toEqual([expect.stringContaining('Deployment/twin')]);
});

test('it never takes the name of a default SCC', async () => {
  const { items } = await generated([deployment({}, {}, { name: 'privileged' })], 'privileged');
  expect(items[0].metadata.name).toBe('privileged-2');
});

const pinnedTo = (name: string) => [
  account(),
  deployment({ serviceAccountName: 'app', hostPID: true }, {}, { annotations: { 'openshift.io/required-scc': name } }),
];

test('a pin that names no SCC yet gives the name, so the workload needs no change', async () => {
  const { items, patch } = await generated(pinnedTo('hardware'));
  expect([items[0].metadata.name, patch]).toEqual(['hardware', undefined]);
  expect((await checkObjects([...items, ...pinnedTo('hardware')])).sccs).toEqual(['hardware']);
});

test.each([
  ['a default', 'anyuid', '4.22'],
  ["a later release's default", 'restricted-v3', '4.16'],
  ['no valid name', 'Not/One', '4.22'],
])('a pin that is %s does not give the name', async (_, pin, release) => {
  const { items, patch } = await generated(pinnedTo(pin), 'app', { release });
  expect([items[0].metadata.name, JSON.stringify(patch)]).toEqual(['app', expect.stringContaining('scc":"app"')]);
});

test("a pin to the input's own SCC, which others may use, does not give the name", async () => {
  const { items } = await generated(pinnedTo('hardware'));
  expect((await generated([...items, ...pinnedTo('hardware')])).items[0].metadata.name).toBe('app');
});

test.each([
  ['found no workload', [deployment({}, {}, { name: 'api' })]],
  ['need different things', [deployment(), pod({ hostPID: true })]],
  [
    'no SCC gets Deployment/app admitted',
    [deployment({}, { securityContext: { privileged: true, allowPrivilegeEscalation: false } })],
  ],
])('it fails with "%s"', async (message, objects) => {
  await expect(generated(objects)).rejects.toThrow(message);
});
