import { expect, test } from 'vitest';
import { folderWith } from '../../../../test/support/files.js';
import { account, binding, checkObjects, csv, deployment, role, yamlOf } from '../../../../test/support/manifests.js';
import { audit, check } from '../../../index.js';

const RULE = 'input/api-version';
const object = (apiVersion: string, kind: string, fields = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'x' },
  ...fields,
});
const budget = object('policy/v1beta1', 'PodDisruptionBudget');
const definition = (name = 'caches.example.com') =>
  object('apiextensions.k8s.io/v1beta1', 'CustomResourceDefinition', {
    metadata: { name },
    spec: {
      group: 'example.com',
      version: 'v1',
      names: { kind: 'Cache', plural: 'caches' },
      validation: { openAPIV3Schema: { type: 'object' } },
    },
  });
const ours = ({ findings }) => findings.filter(({ rule }) => rule === RULE);

test.each([
  [deployment(), 'v1', 'apps/v1'],
  [deployment(), 'app/v1', 'apps/v1'],
  [role([]), 'v1', 'rbac.authorization.k8s.io/v1'],
  [account(), 'apps/v1', 'v1'],
])('does not pass over a well-known kind in the wrong group: %#', async (given, apiVersion, right) => {
  expect((await checkObjects([{ ...given, apiVersion }])).findings).toMatchObject([
    { rule: 'input/api-version', help: `write apiVersion: ${right}` },
  ]);
});

test('leaves a custom resource of the same kind alone', async () => {
  expect((await checkObjects([account(), { ...deployment(), apiVersion: 'example.com/v1' }])).rules).toEqual([]);
});

test.each([
  [deployment(), 'deployment', 'write kind: Deployment'],
  [deployment(), 'Ｄｅｐｌｏｙｍｅｎｔ.', 'write kind: Deployment'],
  [deployment(), 'Deploymnet', expect.stringMatching(/^write one of .*Deployment/)],
  [account(), 'Serviceaccount', 'write kind: ServiceAccount'],
])('does not pass over a misspelt kind: %#', async (given, kind, help) => {
  expect((await checkObjects([role([]), { ...given, kind }])).findings).toMatchObject([
    { rule: 'input/api-version', help, at: `kind: ${kind}` },
  ]);
});

test('leaves other kinds in v1 alone', async () => {
  expect((await checkObjects([role([]), { ...account(), kind: 'Config' }])).rules).toEqual([]);
});

test.each([
  ['policy/v1beta1', 'PodDisruptionBudget', '4.11', '4.12', 'after 4.11', 'write apiVersion: policy/v1'],
  ['policy/v1', 'PodDisruptionBudget', '4.8', '4.7', 'before 4.8', 'write apiVersion: policy/v1beta1 for this release'],
  ['policy/v1beta1', 'PodSecurityPolicy', '4.11', '4.12', 'after 4.11', 'remove it, since SCCs'],
  ['autoscaling/v2beta2', 'HorizontalPodAutoscaler', '4.12', '4.13', 'after 4.12', 'write apiVersion: autoscaling/v2'],
  ['extensions/v1beta1', 'NetworkPolicy', '4.3', '4.4', 'after 4.3', 'write apiVersion: networking.k8s.io/v1'],
  [
    'extensions/v1beta1',
    'Ingress',
    '4.8',
    '4.9',
    'after 4.8',
    'write apiVersion: networking.k8s.io/v1; write serviceName',
  ],
  ['events.k8s.io/v1beta1', 'Event', '4.11', '4.12', 'after 4.11', 'write apiVersion: events.k8s.io/v1;'],
  ['flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema', '4.18', '4.19', 'after 4.18', '.k8s.io/v1'],
  [
    'flowcontrol.apiserver.k8s.io/v1beta1',
    'FlowSchema',
    '4.12',
    '4.13',
    'after 4.12',
    '.k8s.io/v1beta3 for this release',
  ],
  ['admissionregistration.k8s.io/v1beta1', 'ValidatingAdmissionPolicy', '4.19', '4.20', 'after 4.19', '.k8s.io/v1'],
  ['admissionregistration.k8s.io/v1', 'MutatingAdmissionPolicy', '4.23', '4.22', 'before 4.23', 'serves it from 4.23'],
  ['resource.k8s.io/v1', 'DeviceClass', '4.21', '4.20', 'before 4.21', 'serves it from 4.21'],
])('%s %s is served on %s, and not on %s', async (apiVersion, kind, served, unserved, when, help) => {
  const given = [object(apiVersion, kind), account()];
  expect(ours(await checkObjects(given, { release: served }))).toEqual([]);
  expect(ours(await checkObjects(given, { release: unserved }))).toMatchObject([
    {
      severity: 'error',
      label: `the server has no ${kind} in ${apiVersion} ${when}`,
      help: expect.stringContaining(help),
      serverMessage: `no matches for kind "${kind}" in version "${apiVersion}"`,
      at: `apiVersion: ${apiVersion}`,
    },
  ]);
});

test.each([
  ['resource.k8s.io/v1beta1', 'DeviceClass', '4.19'],
  ['storage.k8s.io/v1beta1', 'VolumeAttributesClass', '4.18'],
  ['settings.k8s.io/v1alpha1', 'PodPreset', '4.6'],
])('%s %s is off on %s, whose Kubernetes has it', async (apiVersion, kind, release) => {
  expect((await checkObjects([object(apiVersion, kind)], { release })).findings).toMatchObject([
    { rule: RULE, label: expect.stringContaining('off by default') },
  ]);
});

test.each([
  ['apps/v1', 'Service', 'write apiVersion: v1'],
  ['v1', 'Route', 'write apiVersion: route.openshift.io/v1'],
  ['policy/v2', 'PodDisruptionBudget', 'write apiVersion: policy/v1'],
  ['v1', 'Configmap', 'write kind: ConfigMap'],
])('a slip such as %s %s is one finding', async (apiVersion, kind, help) => {
  expect((await checkObjects([object(apiVersion, kind)])).findings).toMatchObject([{ rule: RULE, help }]);
});

test.each([
  ['autoscaling/v1', 'HorizontalPodAutoscaler'],
  ['serving.knative.dev/v1', 'Service'],
  ['config.openshift.io/v1', 'Ingress'],
  ['kueue.x-k8s.io/v1beta1', 'Workload'],
  ['migration.k8s.io/v1alpha1', 'StorageVersionMigration'],
  ['snapshot.storage.k8s.io/v1', 'VolumeSnapshotClass'],
])('is silent on %s %s', async (apiVersion, kind) => {
  expect(ours(await checkObjects([object(apiVersion, kind), account()]))).toEqual([]);
});

test.each([
  ['snapshot.storage.k8s.io/v1beta1', 'VolumeSnapshotClass', '4.10,4.11', /k8s.io\/v1$/],
  ['console.openshift.io/v1alpha1', 'ConsolePlugin', '4.19,4.20', /openshift.io\/v1; compare its fields/],
])('knows that OpenShift removed %s %s between %s', async (apiVersion, kind, release, help) => {
  expect(ours(await checkObjects([object(apiVersion, kind)], { release }))).toMatchObject([
    { releases: release.split(',').slice(1), help: expect.stringMatching(help) },
  ]);
});

test('sees the items of a List and of a Template, where OpenShift 3 kinds get their groups', async () => {
  const template = object('template.openshift.io/v1', 'Template', {
    objects: [definition(), object('v1', 'ImageStreamTag'), object('v1', 'Route')],
  });
  expect(ours(await checkObjects([{ apiVersion: 'v1', kind: 'List', items: [budget] }, template]))).toMatchObject([
    { at: '- apiVersion: policy/v1beta1' },
    { help: expect.stringContaining('move version and validation into spec.versions') },
  ]);
});

const CHART = 'apiVersion: v2\nname: app\nversion: 1.0.0\n';
const ADAPTIVE_BUDGET = yamlOf(budget).replace(
  'v1beta1',
  '{{ .Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget" | ternary "v1" "v1beta1" }}',
);

test('judges a chart as it renders for each release', async () => {
  const root = folderWith({
    'Chart.yaml': CHART,
    'crds/cache.yaml': yamlOf(definition()),
    'templates/account.yaml': yamlOf(account()),
    'templates/budget.yaml': ADAPTIVE_BUDGET,
  });
  expect(ours(await check({ paths: [root], release: '4.7,4.22' }))).toMatchObject([
    { object: { kind: 'CustomResourceDefinition' }, releases: ['4.22'], line: 1 },
  ]);
});

test('a cluster-scoped kind has no namespace in a removed version either', async () => {
  const [finding] = (await checkObjects([definition()])).findings;
  expect(finding.object).toEqual({ kind: 'CustomResourceDefinition', name: 'caches.example.com' });
});

test("an operand's chart is not blamed for the version that it chose for a newer release", async () => {
  const chart = folderWith({ 'Chart.yaml': CHART, 'templates/budget.yaml': ADAPTIVE_BUDGET });
  const options = { operands: [chart], operator: 'demo/app', release: '4.7,4.22' };
  expect(ours(await checkObjects([account()], options))).toEqual([]);
});

test('an audit reports only the objects that may hide rights', async () => {
  const stdin = yamlOf(account(), budget, definition(), {
    ...role([]),
    apiVersion: 'rbac.authorization.k8s.io/v1beta1',
  });
  expect(ours(await audit({ paths: ['-'], stdin }))).toMatchObject([{ object: { kind: 'Role' } }]);
});

test("an operator's write in a removed version is refused, not unjudged", async () => {
  const operands = [`${folderWith({ 'budget.yaml': yamlOf(budget) })}/budget.yaml`];
  expect((await checkObjects([account()], { operands, operator: 'demo/app' })).rules).toEqual([RULE]);
});

const bundle = (objects: unknown[], { versions = 'v4.6', properties = [], ...fields } = {}) =>
  folderWith({
    'manifests/csv.yaml': yamlOf(csv(fields)),
    ...Object.fromEntries(objects.map((each, index) => [`manifests/${index}.yaml`, yamlOf(each)])),
    'metadata/annotations.yaml': yamlOf({ annotations: { 'com.redhat.openshift.versions': versions } }),
    'metadata/properties.yaml': yamlOf({ properties }),
  });

test('OLM v0 converts RBAC, and neither a definition nor a budget; OLM v1 converts nothing', async () => {
  const old = [role([]), binding()].map((each) => ({ ...each, apiVersion: 'rbac.authorization.k8s.io/v1beta1' }));
  const paths = [bundle([definition(), budget, ...old])];
  const kinds = async (olm) => ours(await check({ paths, olm })).map((finding) => finding.object.kind);
  expect(await kinds('v0')).toEqual(['CustomResourceDefinition', 'PodDisruptionBudget']);
  expect(await kinds('v1')).toEqual(['CustomResourceDefinition', 'PodDisruptionBudget', 'Role', 'RoleBinding']);
});

const LIMIT = { type: 'olm.maxOpenShiftVersion', value: '4.9' };

test.each([
  { versions: 'v4.6-v4.9' },
  { properties: [LIMIT] },
  { annotations: { 'olm.properties': JSON.stringify([LIMIT]) } },
])('a bundle that declares %j gets an error within that, and one note beyond it', async (declaration) => {
  const paths = [bundle([definition(), definition('pools.example.com')], declaration)];
  expect(ours(await check({ paths, release: '4.9' }))).toMatchObject([{ severity: 'error' }, { severity: 'error' }]);
  expect(ours(await check({ paths, release: '4.10' }))).toMatchObject([
    {
      severity: 'note',
      help: expect.stringMatching(/^the bundle declares OpenShift .*to 4\.9;/),
      related: [{ line: 1 }],
    },
  ]);
});
