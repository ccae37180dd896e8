import { expect, test } from 'vitest';
import { account, checkObjects, deployment } from '../../test/support/manifests.js';
import { generatedValue } from './generated-values.js';

const template = (objects, parameters = []) => ({
  apiVersion: 'template.openshift.io/v1',
  kind: 'Template',
  metadata: { name: 't' },
  objects,
  parameters,
});
const parameterised = deployment(
  { securityContext: { runAsUser: '${{UID}}' } },
  {},
  { name: '${NAME}-web', namespace: 'dropped' },
);
const parameters = [
  { name: 'NAME', value: 'shop' },
  { name: 'UID', value: '1001' },
];

test('fills in text and typed parameters, and points into the Template', async () => {
  const { workloads, findings } = await checkObjects([template([parameterised], parameters)]);
  expect(workloads).toMatchObject([{ name: 'shop-web', namespace: 'demo', admitted: false }]);
  expect(findings).toMatchObject([{ rule: 'scc/rejected', at: 'runAsUser: ${{UID}}' }]);
});

test('given values win, and one that nothing takes is mentioned', async () => {
  const { sccs, assumptions } = await checkObjects([template([parameterised], parameters)], {
    params: { UID: '1000650001', OTHER: 'secret' },
  });
  expect(sccs).toEqual(['restricted-v2']);
  expect(assumptions).toEqual([
    'Nothing takes the parameter OTHER, so it had no effect.',
    'Not judged: what is inside 1 image; --pull or --image reads that.',
  ]);
});

test('names a required parameter without a value, unless it is generated', async () => {
  const required = [
    { name: 'TOKEN', required: true },
    { name: 'PASSWORD', required: true, generate: 'expression', from: '[a-z]{8}' },
  ];
  const { findings, complete, sccs } = await checkObjects([template([deployment()], required)]);
  expect(findings).toMatchObject([{ rule: 'input/missing-parameter', at: '- name: TOKEN' }]);
  expect([complete, sccs]).toEqual([false, ['restricted-v2']]);
});

test.each([
  ['80[0-9]{2}', /^80[1-8]{2}$/],
  ['user[A-Z0-9]{3}', /^user[A-Z\d]{3}$/],
  ['[\\w]{8}-[\\d]{2}', /^[a-z]{8}-[1-9]{2}$/],
  ['[a-z_]{3}[0-9]', /^\[a-z_\]\{3\}\[0-9\]$/],
])('generates a value from %s, the same each time', (from, form) => {
  expect(generatedValue('A', from)).toMatch(form);
  expect(generatedValue('A', from)).toBe(generatedValue('A', from));
});

test('generated numbers and names are valid, and differ by parameter', async () => {
  const generated = Object.entries({ A: '[a-zA-Z0-9]{8}', B: '[a-zA-Z0-9]{8}', PORT: '[0-9]{4}' });
  const named = (name: string) => deployment({}, { ports: [{ containerPort: '${{PORT}}' }] }, { name });
  const { findings, sccs } = await checkObjects([
    template(
      [named('${A}'), named('${B}')],
      generated.map(([name, from]) => ({ name, generate: 'expression', from })),
    ),
  ]);
  expect([findings, sccs]).toEqual([[], ['restricted-v2', 'restricted-v2']]);
});

test.each([
  [{ from: '[abc]{3}' }, 'from:'],
  [{ from: '[z-a]{3}' }, 'from:'],
  [{ from: '[a-z]{256}' }, 'from:'],
  [{ from: '[a-z]{3}', generate: 'random' }, 'generate:'],
  [{ required: true }, 'name:'],
])('names a parameter that cannot be generated from %o, unless it is given', async (fields, field) => {
  const objects = [template([deployment()], [{ name: 'A', generate: 'expression', ...fields }])];
  const { findings } = await checkObjects(objects);
  expect(findings).toMatchObject([{ rule: 'input/missing-parameter', at: expect.stringContaining(field) }]);
  expect((await checkObjects(objects, { params: { A: 'a' } })).findings).toEqual([]);
});

test("OpenShift's own kind of binding grants like any other", async () => {
  const binding = {
    apiVersion: 'authorization.openshift.io/v1',
    kind: 'RoleBinding',
    metadata: { name: 'b' },
    roleRef: { name: 'system:openshift:scc:anyuid' },
    userNames: ['system:serviceaccount:demo:app'],
  };
  expect(
    (await checkObjects([template([account(), binding, deployment({ serviceAccountName: 'app' })])])).sccs,
  ).toEqual(['anyuid']);
});
