import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { auditBundle, findingsBy, object } from '../../../../test/support/bundles.js';
import { checkObjects, csv } from '../../../../test/support/manifests.js';

const found = findingsBy('olm/invalid-bundle');
const NAME = 'widgets.example.com';
const crd = (spec = {}) => ({
  ...object('CustomResourceDefinition', 'apiextensions.k8s.io/v1'),
  metadata: { name: NAME },
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { kind: 'Widget', plural: 'widgets' },
    versions: [
      { name: 'v1', served: true, storage: true },
      { name: 'v1alpha1', served: false, storage: false },
    ],
    ...spec,
  },
});
const owning = (...entries) => ({
  customresourcedefinitions: {
    owned: entries.map((entry) => ({ name: NAME, version: 'v1', kind: 'Widget', ...entry })),
  },
});
const hook = (fields = {}) => ({
  type: 'ValidatingAdmissionWebhook',
  generateName: 'vwidget.example.com',
  deploymentName: 'app',
  sideEffects: 'None',
  admissionReviewVersions: ['v1'],
  ...fields,
});
const hooks = (...entries) => ({ webhookdefinitions: entries.map(hook) });
const converting = (fields = {}) => ({
  modes: ['AllNamespaces'],
  ...owning({}),
  ...hooks({ type: 'ConversionWebhook', generateName: 'c', conversionCRDs: [NAME], ...fields }),
});
const rules = (apiGroups, resources = ['*']) => ({ rules: [{ apiGroups, resources }] });
const foundIn = (spec, files = {}, options = {}) =>
  found({ 'manifests/csv.yaml': csv(spec), 'manifests/crd.yaml': crd(), ...files }, options);

test.each([
  ['no such CRD', owning({ name: 'gadgets.example.com' })],
  ['has no version v2', owning({ version: 'v2' })],
  ['is Widget', owning({ kind: 'widget' })],
  ['does not serve v1alpha1', owning({}, { version: 'v1alpha1' })],
  ['no deployment other to serve this webhook', hooks({ deploymentName: 'other' })],
  ['API service names no deployment', { apiservicedefinitions: { owned: [{ name: 'a' }] } }],
  ['same generateName', hooks({}, { type: 'MutatingAdmissionWebhook' })],
  ['all API groups', hooks(rules(['*']))],
  ["OLM's own group", hooks(rules(['operators.coreos.com']))],
  ['webhook configurations', hooks(rules(['admissionregistration.k8s.io']))],
  ['three parts', hooks({ generateName: 'example.com' })],
  ['too long', hooks({ generateName: `${'v'.repeat(60)}.example.com` })],
  ['sideEffects', hooks({ sideEffects: 'Unknown' })],
  ['1 to 30', hooks({ timeoutSeconds: 60 })],
  ['no review version', hooks({ admissionReviewVersions: ['v1alpha1'] })],
  ['no such type', hooks({ type: 'Validating' })],
  ['only AllNamespaces', { ...converting(), modes: ['OwnNamespace', 'AllNamespaces'] }],
  ['names no CRD', converting({ conversionCRDs: [] })],
  ['does not own it', converting({ conversionCRDs: ['gadgets.example.com'] })],
  ['three numbers', { minKubeVersion: '1.25' }],
  ['no semantic version', { version: '1.0.0.1' }],
  ['no install mode', { modes: [] }],
  ['listed twice', { modes: ['AllNamespaces', 'AllNamespaces'] }],
  ['allows 256', { annotations: { 'alm-examples': 'x'.repeat(2 ** 18) } }],
])('it says "%s"', async (words, spec) => {
  expect(await foundIn(spec)).toEqual([expect.stringMatching(new RegExp(`^error manifests/csv.yaml:.*${words}`))]);
});

test.each([
  ['a sound conversion webhook', converting()],
  ['an unserved version that a later entry hides', owning({ version: 'v1alpha1' }, {})],
  ['a required CRD', { customresourcedefinitions: { required: [{ name: 'a.b.c', version: 'v1', kind: 'A' }] } }],
  ['plural names', hooks(rules(['admissionregistration.k8s.io'], ['validatingwebhookconfigurations']))],
  ['what a release fills in', { version: '1.${PATCH}', minKubeVersion: 'KUBE_VERSION' }],
  ['a branch for a version', { version: 'master' }],
  ['versions as OLM tolerates them', { version: 'v1.02', minKubeVersion: 'v1.25.0-0' }],
])('it is silent on %s', async (_, spec) => {
  expect(await foundIn(spec)).toEqual([]);
});

test('a CRD that preserves unknown fields cannot be converted', async () => {
  expect(await foundIn(converting(), { 'manifests/crd.yaml': crd({ preserveUnknownFields: true }) })).toEqual([
    expect.stringContaining('preserves unknown fields'),
  ]);
});

test('a CRD in a later document is missing', async () => {
  expect(await foundIn(owning({}), { 'manifests/crd.yaml': [object('ConfigMap'), crd()] })).toHaveLength(1);
});

test('no CRD is called missing that may be in a file that was not read', async () => {
  expect(await foundIn(owning({}), {}, { exclude: ['crd.yaml'] })).toEqual([]);
  expect(await foundIn(owning({}), { 'manifests/crd.yaml': 'kind: [' })).toEqual([]);
  expect((await checkObjects([csv(owning({}))])).rules).toEqual([]);
});

test('a bundle needs exactly one CSV', async () => {
  expect(await found({ 'manifests/csv.yaml': null, 'manifests/crd.yaml': crd() })).toEqual([
    'error metadata/annotations.yaml:1 manifests/ holds no ClusterServiceVersion',
  ]);
  const files = { 'manifests/second.yaml': { ...csv(), metadata: { name: 'app.v2' } } };
  expect(await found(files)).toEqual([expect.stringMatching(/^error manifests\/second.yaml:2 /)]);
  expect((await auditBundle(files)).unjudged).toMatchObject([{ object: { name: 'app.v2' }, holds: 'rights' }]);
});

test('the size counts many small files too', async () => {
  const files = Array.from({ length: 30 }, (_, index) => {
    const data = createHash('shake256', { outputLength: 30_000 }).update(String(index)).digest('base64');
    return [
      `manifests/${index}.yaml`,
      { ...object('ConfigMap', 'v1', { data: { data } }), metadata: { name: `n${index}` } },
    ];
  });
  expect(await found(Object.fromEntries(files))).toEqual([expect.stringMatching(/^error .* gzip/)]);
});

test('the size counts compressed from 4.9', async () => {
  const holding = (data: string) => ({ 'manifests/x.yaml': object('ConfigMap', 'v1', { data: { data } }) });
  const repeated = holding('x'.repeat(1_100_000));
  expect(await found(repeated, { release: ['4.8'] })).toEqual([expect.stringMatching(/^error .* take 1075 KiB/)]);
  expect(await found(repeated, { release: ['4.9'] })).toEqual([]);
  const noise = (outputLength: number) => holding(createHash('shake256', { outputLength }).digest('base64'));
  expect(await found(noise(700_000))).toEqual([]);
  expect(await found(noise(780_000))).toEqual([expect.stringMatching(/^warning .* gzip/)]);
  expect(await found(noise(900_000))).toEqual([expect.stringMatching(/^error .* gzip/)]);
});
