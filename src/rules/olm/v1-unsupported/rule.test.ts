import { describe, expect, test } from 'vitest';
import { folderWith, sccout } from '../../../../test/support/files.js';
import { checkObjects, csv, deployment, yamlOf } from '../../../../test/support/manifests.js';
import { check } from '../../../index.js';

const NAME = 'cakes.shop.example.com';
const crd = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: NAME },
  spec: {
    group: 'shop.example.com',
    names: { kind: 'Cake', plural: 'cakes' },
    versions: [{ name: 'v1', served: true }],
  },
};
const owning = { customresourcedefinitions: { owned: [{ name: NAME, kind: 'Cake', version: 'v1' }] } };
const webhook = (more = {}) => ({
  type: 'ValidatingAdmissionWebhook',
  generateName: 'v.example.com',
  deploymentName: 'app',
  sideEffects: 'None',
  admissionReviewVersions: ['v1'],
  ...more,
});
const conversion = (generateName = 'c') => webhook({ type: 'ConversionWebhook', generateName, conversionCRDs: [NAME] });
const hooked = (...webhookdefinitions: object[]) => ({ ...owning, modes: ['AllNamespaces'], webhookdefinitions });
const ofKind = (kind: string, apiVersion: string) => ({
  'manifests/x.yaml': { apiVersion, kind, metadata: { name: 'x' } },
});
const needing = (type: string) => [{ type, value: { packageName: 'db' } }];

function bundle(fields = {}, files = {}) {
  const all = {
    'manifests/csv.yaml': csv(fields),
    'manifests/crd.yaml': crd,
    'metadata/annotations.yaml': { annotations: { 'operators.operatorframework.io.bundle.package.v1': 'app' } },
    ...files,
  };
  return folderWith(Object.fromEntries(Object.entries(all).map(([name, object]) => [name, yamlOf(object)])));
}

async function findingsOf(folder: string, options = {}) {
  const { findings } = await check({ paths: [folder], olm: 'v1', ...options });
  return findings.filter(({ rule }) => rule === 'olm/v1-unsupported');
}

const [app] = csv().spec.install.spec.deployments;

// The last column says whether v0 installs it, and so gives the note.
test.each([
  ['no AllNamespaces mode', { modes: ['OwnNamespace'] }, {}, true],
  ['an owned API service', { apiservicedefinitions: { owned: [{ deploymentName: 'app' }] } }, {}, true],
  ['a dependency', { customresourcedefinitions: { required: [{ name: 'dbs.example.com' }] } }, {}, true],
  ['a dependency', { annotations: { 'olm.properties': JSON.stringify(needing('olm.constraint')) } }, {}, true],
  ['a dependency', {}, { 'metadata/dependencies.yaml': { dependencies: needing('olm.package') } }, true],
  ['a dependency', {}, { 'metadata/properties.yaml': { properties: needing('olm.package.required') } }, true],
  ['the webhook v.example.com', hooked(webhook({ rules: [{ apiGroups: ['olm.operatorframework.io'] }] })), {}, true],
  ['the webhook v.example.com', hooked(webhook({ rules: [{ apiGroups: ['*'] }] })), {}, false],
  ['the webhook v.example.com', hooked(webhook({ deploymentName: 'other' })), {}, false],
  ['the webhook v.example.com', hooked(webhook(), webhook()), {}, false],
  ['the webhook d', hooked(conversion(), conversion('d')), {}, true],
  ['the webhook c-', hooked(conversion('c-')), {}, true],
  ['the webhook c', { ...hooked(conversion()), modes: ['OwnNamespace', 'AllNamespaces'] }, {}, false],
  ['the deployment app twice', { strategy: { deployments: [app, app] } }, {}, true],
  [`the CRD ${NAME} twice`, {}, { 'manifests/copy.yaml': crd }, true],
  ['no CRD dbs.example.com', { customresourcedefinitions: { owned: [{ name: 'dbs.example.com' }] } }, {}, false],
  ['the Route x', {}, ofKind('Route', 'route.openshift.io/v1'), false],
  ['the Subscription x', {}, ofKind('Subscription', 'operators.coreos.com/v1alpha1'), true],
  ['the folder more', {}, { 'manifests/more/x.yaml': ofKind('ConfigMap', 'v1')['manifests/x.yaml'] }, false],
  ['the file README.md', {}, { 'manifests/README.md': 'These are the manifests.' }, true],
  ['no package name', {}, { 'metadata/annotations.yaml': { annotations: {} } }, false],
])('refuses %s', async (subject, fields, files, isNoted) => {
  const folder = bundle(fields, files);
  expect(await findingsOf(folder)).toMatchObject([{ severity: 'error', subject }]);
  expect(await findingsOf(folder, { olm: 'v0' })).toMatchObject(
    isNoted ? [{ severity: 'note', message: expect.stringContaining(subject) }] : [],
  );
});

test.each([
  ['a plain bundle', owning, {}],
  [
    'webhooks of two types with one name',
    hooked(webhook(), webhook({ type: 'MutatingAdmissionWebhook' }), conversion()),
    {},
  ],
  ["a webhook on v0's group", hooked(webhook({ rules: [{ apiGroups: ['operators.coreos.com'] }] })), {}],
  ['a dependency on a label', {}, { 'metadata/dependencies.yaml': { dependencies: needing('olm.label') } }],
  ['empty lists', { customresourcedefinitions: { required: [] }, apiservicedefinitions: { owned: [] } }, {}],
  ['a PodMonitor', {}, ofKind('PodMonitor', 'monitoring.coreos.com/v1')],
])('takes %s', async (_, fields, files) => expect(await findingsOf(bundle(fields, files))).toEqual([]));

test.each([
  [{}, {}, ['4.17']],
  [hooked(webhook()), {}, ['4.17', '4.18', '4.20']],
  [{}, ofKind('NetworkPolicy', 'networking.k8s.io/v1'), ['4.17', '4.18']],
])('goes by what each release ships', async (fields, files, refusing) => {
  const findings = await findingsOf(bundle(fields, files), { release: '4.17,4.18,4.20,4.21' });
  expect(findings.flatMap(({ releases }) => releases).sort()).toEqual(refusing);
});

test('dependencies in several places are one finding', async () => {
  const required = { customresourcedefinitions: { required: [{ name: 'qs.example.com', kind: 'Queue' }] } };
  const folder = bundle(required, { 'metadata/dependencies.yaml': { dependencies: needing('olm.package') } });
  expect(await findingsOf(folder)).toMatchObject([
    { label: expect.stringContaining('db and Queue'), related: [{ file: expect.stringContaining('csv.yaml') }] },
  ]);
});

test('a previewed mode that is asked for is a warning', async () => {
  const levelsOf = async (installMode: string) =>
    (await findingsOf(bundle(), { installMode })).map(({ severity }) => severity);
  expect([await levelsOf('OwnNamespace'), await levelsOf('MultiNamespace')]).toEqual([['warning'], ['error']]);
});

describe('under v0', () => {
  test('all reasons, modes and releases share one note', async () => {
    const folder = bundle({ ...hooked(webhook()), modes: ['OwnNamespace', 'SingleNamespace'] });
    expect(await findingsOf(folder, { olm: undefined, release: '4.16,4.18,4.22' })).toMatchObject([
      { severity: 'note', message: expect.stringContaining('no AllNamespaces mode and a webhook') },
    ]);
    expect(await findingsOf(folder, { olm: undefined, release: '4.16' })).toEqual([]);
  });

  test('sccout.yaml may choose v1, and the flag wins over it', () => {
    const cwd = bundle({ modes: ['OwnNamespace'] }, { 'sccout.yaml': { olm: 'v1' } });
    const statusOf = (...flags: string[]) => sccout(['check', '.', ...flags], { cwd }).status;
    expect([statusOf(), statusOf('--olm', 'v0'), statusOf('--olm', 'v2')]).toEqual([1, 0, 2]);
  });
});

test('is silent on what is no bundle', async () => {
  expect((await checkObjects([deployment()], { olm: 'v1', release: '4.16' })).rules).toEqual([]);
});
