import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { diff } from '../src/index.js';
import { folderWith, sccout } from './support/files.js';
import { csv, deployment, podSpec, yamlOf } from './support/manifests.js';
import { hasProgram } from './support/programs.js';

const NAME = 'cakes.shop.example.com';
const object = (properties: object, more = {}) => ({ type: 'object', properties, ...more });
const version = (spec: object, name = 'v1', more = {}) => ({
  name,
  served: true,
  storage: name === 'v1',
  schema: { openAPIV3Schema: object({ spec }) },
  ...more,
});
const crd = (versions: object[], more = {}) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: NAME },
  spec: { group: 'shop.example.com', names: { kind: 'Cake', plural: 'cakes' }, scope: 'Namespaced', versions, ...more },
});
const withSize = (size: object, more = {}) => crd([version(object({ size }, more))]);
const TEXT = { type: 'string' };
const NUMBER = { type: 'integer' };

function bundles(old: object | string, now: object | string, csvs = [csv(), csv()]) {
  const files = (folder: string, definition: object | string, operator: object) => ({
    [`${folder}/manifests/csv.yaml`]: yamlOf(operator),
    [`${folder}/manifests/crd.yaml`]: typeof definition === 'string' ? definition : yamlOf(definition),
    [`${folder}/metadata/annotations.yaml`]: 'annotations: {}\n',
  });
  return folderWith({ ...files('old', old, csvs[0]), ...files('new', now, csvs[1]) });
}

async function linesIn(folder: string, options = {}) {
  const { changes } = await diff({ old: join(folder, 'old'), new: join(folder, 'new'), ...options });
  return changes.map(({ type, message, releases }) => `${type} ${message}${releases ? ` [${releases.join()}]` : ''}`);
}

test.skipIf(!hasProgram('kustomize'))('compares the schemas that kustomizations build', async () => {
  const folder = folderWith({
    'old/kustomization.yaml': 'resources: [all.yaml]',
    'old/all.yaml': yamlOf(csv(), withSize(TEXT)),
    'new/kustomization.yaml': 'resources: [all.yaml]',
    'new/all.yaml': yamlOf(csv(), withSize(NUMBER)),
  });
  expect(await linesIn(folder)).toEqual([expect.stringContaining('has type integer, and had string')]);
});

// Each row has the old field, the new one, and what v0 and v1 make of the change.
test.each([
  [TEXT, { ...TEXT, description: 'How large' }, undefined, undefined],
  [TEXT, { ...TEXT, nullable: false }, undefined, undefined],
  [{ ...TEXT, enum: ['s'] }, { ...TEXT, enum: ['m', 's'] }, undefined, undefined],
  [{ ...NUMBER, maximum: 5 }, { ...NUMBER, maximum: 9 }, undefined, undefined],
  [{ ...NUMBER, minimum: 1 }, NUMBER, undefined, undefined],
  [object({}), object({ unit: TEXT, box: object({ a: TEXT }, { required: ['a'] }) }), undefined, undefined],
  [TEXT, NUMBER, 'narrowed', 'has type integer, and had string'],
  [NUMBER, { type: 'number' }, undefined, 'has type number, and had integer'],
  [NUMBER, { 'x-kubernetes-int-or-string': true, anyOf: [NUMBER, TEXT] }, undefined, 'loses type integer'],
  [{ ...TEXT, enum: ['s', 'm'] }, { ...TEXT, enum: ['s'] }, 'narrowed', 'no longer lists m'],
  [{ ...TEXT, enum: ['s'] }, TEXT, undefined, 'no longer lists s'],
  [TEXT, { ...TEXT, enum: ['s'] }, 'narrowed', 'is limited to s'],
  [{ ...NUMBER, maximum: 5 }, { ...NUMBER, maximum: 3 }, 'narrowed', 'has maximum 3, and had 5'],
  [TEXT, { ...TEXT, minLength: 0 }, undefined, 'gets minLength 0'],
  [TEXT, { ...TEXT, pattern: '^a' }, 'narrowed', 'gets pattern ^a'],
  [{ ...TEXT, pattern: '^a' }, { ...TEXT, pattern: '^[ab]' }, 'undecided', 'has pattern ^[ab], and had ^a'],
  [TEXT, { ...TEXT, default: 's' }, undefined, 'gets default s'],
  [NUMBER, { ...NUMBER, format: 'int32' }, undefined, 'gets format int32'],
  [
    TEXT,
    { ...TEXT, 'x-kubernetes-validations': [{ rule: 'self == oldSelf' }] },
    undefined,
    'gets x-kubernetes-validations',
  ],
  [object({ a: TEXT }), object({ a: TEXT }, { required: ['a'] }), 'narrowed', 'now requires a'],
  [
    object({ a: { ...TEXT, default: 'x' } }),
    object({ a: { ...TEXT, default: 'x' } }, { required: ['a'] }),
    undefined,
    'now requires a',
  ],
])('%j becomes %j', async (old, now, inV0, words) => {
  const folder = bundles(withSize(old), withSize(now));
  expect(await linesIn(folder)).toEqual(inV0 ? [`crd-${inV0} in v1: spec.size ${words}`] : []);
  expect(await linesIn(folder, { olm: 'v1' })).toEqual(words ? [`crd-refused in v1: spec.size ${words}`] : []);
});

test('a field that a CEL rule asked for may become required', async () => {
  const asked = { 'x-kubernetes-validations': [{ rule: "has(self.size) && self.size != ''" }] };
  expect(await linesIn(bundles(withSize(TEXT, asked), withSize(TEXT, { required: ['size'] })))).toEqual([]);
});

test('only v1 refuses a removed field, and names the outermost', async () => {
  const folder = bundles(withSize(object({ a: TEXT })), crd([version(object({}))]));
  expect(await linesIn(folder)).toEqual([]);
  expect(await linesIn(folder, { olm: 'v1' })).toEqual(['crd-refused in v1: spec.size is removed']);
});

test('lists and maps are looked into, and fields that change alike are one entry', async () => {
  const holding = (item: object) =>
    withSize(object({ list: { type: 'array', items: item }, map: { type: 'object', additionalProperties: item } }));
  expect(await linesIn(bundles(holding(TEXT), holding(NUMBER)))).toEqual([
    'crd-narrowed in v1: spec.size.list[] has type integer, and had string, like 1 other field',
  ]);
});

test('v1 refuses a new description on 4.18 alone', async () => {
  const folder = bundles(withSize(TEXT), withSize({ ...TEXT, description: 'How large' }));
  expect(await linesIn(folder, { olm: 'v1', release: '4.18,4.19' })).toEqual([
    'crd-refused in v1: spec.size gets description [4.18]',
  ]);
});

describe('versions', () => {
  const [alpha, stable] = [version(object({ a: TEXT }), 'v1alpha1'), version(object({ b: TEXT }))];
  const conversion = { conversion: { strategy: 'Webhook' } };

  test.each(['v0', 'v1'])('%s refuses to drop the stored one, or to change the scope', async (olm) => {
    const stored = crd([{ ...alpha, storage: true }]);
    expect(await linesIn(bundles(stored, crd([stable], { scope: 'Cluster' })), { olm })).toEqual([
      'crd-refused drops v1alpha1, in which its resources are stored',
      'crd-refused has the scope Cluster, and had Namespaced',
    ]);
  });

  test('whether another one was ever stored is not known', async () => {
    const { status, stdout } = sccout(['diff', 'old', 'new'], { cwd: bundles(crd([alpha, stable]), crd([stable])) });
    expect([status, stdout]).toEqual([0, expect.stringContaining(`? ${NAME} drops v1alpha1, which must not be`)]);
  });

  test('a v1beta1 CRD is compared with its successor', async () => {
    const old = crd(undefined, { version: 'v1', validation: version(object({ size: TEXT })).schema });
    const folder = bundles({ ...old, apiVersion: 'apiextensions.k8s.io/v1beta1' }, withSize(NUMBER));
    expect(await linesIn(folder, { release: '4.8' })).toEqual([
      'crd-narrowed in v1: spec.size has type integer, and had string',
    ]);
  });

  test('v0 trusts a conversion webhook from 4.15', async () => {
    const folder = bundles(withSize(TEXT), crd([version(object({ size: NUMBER }))], conversion));
    expect(await linesIn(folder, { release: '4.14,4.15' })).toEqual([
      'crd-narrowed in v1: spec.size has type integer, and had string [4.14]',
    ]);
  });

  test('v1 wants new served versions alike, unless a webhook converts them', async () => {
    const [old, both] = [crd([{ ...alpha, storage: true }]), crd([stable, alpha])];
    const under = (folder: string) => linesIn(folder, { olm: 'v1' });
    expect(await under(bundles(old, both))).toEqual([
      'crd-refused serves v1alpha1 and v1 with no conversion webhook, and between them spec.a is removed',
    ]);
    expect(await under(bundles(old, crd([stable, alpha], conversion)))).toEqual([]);
    const converting = csv({ webhookdefinitions: [{ type: 'ConversionWebhook', conversionCRDs: [NAME] }] });
    expect(await under(bundles(old, both, [csv(), converting]))).toEqual([]);
    expect(await under(bundles(both, crd([alpha, stable])))).toEqual([]);
  });
});

test('a schema that cannot be read is named', async () => {
  const broken = yamlOf(withSize(TEXT)).replace('type: string', 'type: a: b: c');
  expect(await linesIn(bundles(withSize(TEXT), broken))).toEqual([
    'crd-undecided was not compared, as the new schema is not valid YAML',
  ]);
});

test('every format and the exit status tell of it, with the line of the keyword', () => {
  const now = yamlOf(withSize(TEXT, { required: ['size'] }));
  const cwd = bundles(withSize(TEXT), now.replaceAll('\n', '\r\n'));
  const line = now.split('\n').findIndex((text) => text.includes('required')) + 1;
  const run = (...more: string[]) => sccout(['diff', 'old', 'new', ...more], { cwd });
  expect(run()).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`! ${NAME} in v1: spec now requires size  new/manifests/crd.yaml:${line}\n`),
  });
  expect(run('--olm', 'v1', '--format', 'markdown').stdout).toMatch(/OLM refuses the upgrade[^]*\| \*\*refused\*\* \|/);
  expect(JSON.parse(run('--format', 'json').stdout)).toMatchObject({
    grows: false,
    blocksUpgrade: true,
    changes: [{ type: 'crd-narrowed', subject: NAME, file: 'new/manifests/crd.yaml', line }],
  });
});

test("plain manifests are not put to OLM's check", async () => {
  const folder = folderWith({
    'old/a.yaml': yamlOf(deployment(), withSize(TEXT)),
    'new/a.yaml': yamlOf(deployment(), withSize(NUMBER)),
  });
  expect(await linesIn(folder)).toEqual([]);
});

describe('a deployment whose name carries the version', () => {
  const named = (...names: string[]) => {
    const spec = { template: { spec: podSpec({ serviceAccountName: 'app' }) } };
    return csv({ strategy: { deployments: names.map((name) => ({ name, spec })) } });
  };
  const between = (old: string[], now: string[]) =>
    linesIn(bundles(withSize(TEXT), withSize(TEXT), [named(...old), named(...now)]));

  test.each([
    ['app-v1.4.0', 'app-v1.5.0'],
    ['app-1-4-0-manager', 'app-1-5-0-manager'],
    ['app.v0.9.0-rc.1', 'app.v0.9.0'],
    ['app', 'app-v2'],
  ])('%s is followed by %s', async (old, now) => {
    expect(await between([old, 'db'], ['db', now])).toEqual([`renamed takes the place of Deployment/${old}`]);
  });

  test.each([
    [['worker-1'], ['worker-2']],
    [['app-v1'], ['db-v1']],
    [['app-v1'], ['app-v2', 'app-v3']],
  ])('%j is not followed by %j', async (old, now) => {
    expect(await between(old, now)).toContain('workload-removed is removed');
  });
});
