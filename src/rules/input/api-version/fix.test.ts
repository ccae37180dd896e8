import { expect, test } from 'vitest';
import { fixed } from '../../../../test/support/fixing.js';
import { account, binding, deployment, role } from '../../../../test/support/manifests.js';
import { check } from '../../../index.js';

const object = (apiVersion: string, kind: string, spec = {}) => ({ apiVersion, kind, metadata: { name: 'x' }, spec });
const selector = { matchLabels: { app: 'app' } };
const budget = (spec = {}) => object('policy/v1beta1', 'PodDisruptionBudget', spec);
const workload = (apiVersion: string, kind: string, spec = {}) =>
  object(apiVersion, kind, { ...deployment().spec, ...spec });
const webhooks = (fields = {}) => ({
  ...object('admissionregistration.k8s.io/v1beta1', 'ValidatingWebhookConfiguration'),
  webhooks: [{ name: 'a.example.com', sideEffects: 'None', admissionReviewVersions: ['v1'], ...fields }],
});

test.each([
  [budget({ selector }), 'policy/v1'],
  [budget(), 'policy/v1'],
  [object('batch/v1beta1', 'CronJob', { jobTemplate: { spec: deployment().spec } }), 'batch/v1'],
  [object('autoscaling/v2beta2', 'HorizontalPodAutoscaler', { metrics: [{ type: 'Resource' }] }), 'autoscaling/v2'],
  [workload('apps/v1beta2', 'DaemonSet', { selector }), 'apps/v1'],
  [workload('extensions/v1beta1', 'Deployment', { selector, strategy: { type: 'Recreate' } }), 'apps/v1'],
  [webhooks({ failurePolicy: 'Fail', matchPolicy: 'Exact', timeoutSeconds: 5 }), 'admissionregistration.k8s.io/v1'],
  [object('v1', 'ImageStream'), 'image.openshift.io/v1'],
])('changes the version alone: %#', async (given, apiVersion) => {
  const { read, left } = await fixed([given, account()]);
  expect(read()[0]).toEqual(JSON.parse(JSON.stringify({ ...given, apiVersion })));
  expect(left).toEqual([]);
});

test.each([
  [budget({ selector: {} }), 'empty selector'],
  [budget({ selector: { matchLabels: {}, matchExpressions: [] } }), 'empty selector'],
  [object('autoscaling/v2beta1', 'HorizontalPodAutoscaler', { metrics: [{ type: 'Resource' }] }), 'target.type'],
  [workload('apps/v1beta1', 'Deployment'), 'add spec.selector'],
  [workload('extensions/v1beta1', 'DaemonSet', { selector, updateStrategy: { rollingUpdate: {} } }), 'OnDelete'],
  [webhooks(), 'failurePolicy: Ignore'],
  [
    object('networking.k8s.io/v1beta1', 'Ingress', { backend: { serviceName: 'a', servicePort: '80' } }),
    'service.port',
  ],
  [object('policy/v1beta1', 'PodSecurityPolicy'), 'remove it'],
  [object('rbac.authorization.k8s.io/v1alpha1', 'Role'), 'compare its fields'],
])('leaves what needs more, and says what: %#', async (given, step) => {
  const { report, options } = await fixed([given, account()]);
  expect(report.patches).toEqual([]);
  const { help } = (await check(options)).findings.find(({ rule }) => rule === 'input/api-version');
  expect(help).toContain(step);
  expect(help).not.toContain('sccout fix');
});

const template = { ...deployment().spec.template, metadata: { labels: selector.matchLabels } };
const rulesWith = (path: object) => [{ host: 'a.example.com', http: { paths: [{ path: '/', ...path }] } }];

test.each([
  ['Deployment', { template }, { template, selector, strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 1 } } }],
  ['DaemonSet', { template }, { template, selector, updateStrategy: { type: 'OnDelete' } }],
  [
    'Ingress',
    {
      backend: { serviceName: 'a', servicePort: 'http' },
      rules: rulesWith({ backend: { serviceName: 'b', servicePort: 80 } }),
    },
    {
      defaultBackend: { service: { name: 'a', port: { name: 'http' } } },
      rules: rulesWith({
        backend: { service: { name: 'b', port: { number: 80 } } },
        pathType: 'ImplementationSpecific',
      }),
    },
  ],
])('keeps the meaning of an old %s', async (kind, before, after) => {
  const { find, left, report } = await fixed([object('extensions/v1beta1', kind, before), account()]);
  expect(report.patches[0].diff).not.toMatch(/^\+.*<hidden>/m);
  expect([find(kind).spec, left]).toEqual([after, []]);
});

test("a new selector keeps a Template's parameters", async () => {
  const labels = { app: '${NAME}' };
  const objects = [object('apps/v1beta1', 'Deployment', { template: { ...template, metadata: { labels } } })];
  const parameters = [{ name: 'NAME', value: 'shop' }];
  const { find } = await fixed([
    { ...object('template.openshift.io/v1', 'Template'), spec: undefined, parameters, objects },
  ]);
  expect(find('Template').objects[0].spec.selector).toEqual({ matchLabels: labels });
});

test('mends a role and its binding, and says what a newer version needs', async () => {
  const old = [role([]), binding()].map((each) => ({ ...each, apiVersion: 'rbac.authorization.k8s.io/v1beta1' }));
  const { left, notes } = await fixed([account(), ...old, budget()]);
  expect(left).toEqual([]);
  expect(notes).toBe('it then needs OpenShift 4.8, or Kubernetes 1.21, or later');
});

test('does not break one chosen release for another', async () => {
  const { report } = await fixed([budget(), account()], { release: '4.7,4.12' });
  expect(report.patches).toEqual([]);
  expect(report.findings).toMatchObject([{ help: expect.stringContaining('4.7 lacks that version') }]);
});
