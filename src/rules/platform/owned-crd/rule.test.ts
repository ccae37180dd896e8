import { expect, test } from 'vitest';
import { folderWith } from '../../../../test/support/files.js';
import { testMessages } from '../../../../test/support/log-messages.js';
import { checkObjects, csv, yamlOf } from '../../../../test/support/manifests.js';
import { check } from '../../../index.js';

const RULE = 'platform/owned-crd';

const crd = (group = 'gateway.networking.k8s.io', kind = 'Gateway', plural = `${kind.toLowerCase()}s`) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${plural}.${group}` },
  spec: { group, scope: 'Namespaced', names: { kind, plural }, versions: [{ name: 'v1', served: true }] },
});

test.each([
  ['gateway.networking.k8s.io', '4.17', []],
  ['gateway.networking.k8s.io', '4.18', ['note']],
  ['gateway.networking.k8s.io', '4.19', ['error']],
  ['gateway.networking.k8s.io', '5.0', ['error']],
  ['gateway.networking.x-k8s.io', '4.18', ['note']],
  ['gateway.networking.x-k8s.io', '4.19', ['error']],
  ['gateway.networking.x-k8s.io', '4.20', []],
  ['inference.networking.k8s.io', '4.19', []],
  ['networking.istio.io', '4.18', []],
])('a CRD of %s on %s gives %j', async (group, release, levels) => {
  const { findings } = await checkObjects([crd(group)], { release: [release] });
  expect(findings.filter(({ rule }) => rule === RULE).map(({ severity }) => severity)).toEqual(levels);
});

test('the CRDs of one file are one finding', async () => {
  const { findings } = await checkObjects([crd(), crd(undefined, 'HTTPRoute')]);
  expect(findings).toMatchObject([{ rule: RULE, relatedAt: ['group: gateway.networking.k8s.io'] }]);
});

test('a group that only some releases guard is a finding of its own', async () => {
  const { findings } = await checkObjects([crd(), crd('gateway.networking.x-k8s.io')], { release: ['4.19', '4.20'] });
  expect(findings.map(({ releases }) => releases)).toEqual([['4.19', '4.20'], ['4.19']]);
});

const CHART = { 'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n' };

test.each([
  [{ ...CHART, 'crds/a.yaml': yamlOf(crd()) }, /others; install with --skip-crds/],
  [
    {
      ...CHART,
      'charts/gw/Chart.yaml': CHART['Chart.yaml'].replace('shop', 'gw'),
      'charts/gw/crds/a.yaml': yamlOf(crd()),
    },
    /the subchart gw /,
  ],
  [{ ...CHART, 'templates/crds/a.yaml': yamlOf(crd()) }, /no others$/],
  [{ 'manifests/csv.yaml': yamlOf(csv()), 'manifests/a.yaml': yamlOf(crd()) }, /nativeAPIs/],
])('the help fits the input %#', async (files, help) => {
  const { findings } = await check({ paths: [folderWith(files)] });
  expect(findings.find(({ rule }) => rule === RULE)?.help).toMatch(help);
});

testMessages(RULE, [
  [
    `customresourcedefinitions.apiextensions.k8s.io "gateways.gateway.networking.k8s.io" is forbidden: ValidatingAdmissionPolicy 'openshift-ingress-operator-gatewayapi-crd-admission' with binding 'openshift-ingress-operator-gatewayapi-crd-admission' denied request: Gateway API Custom Resource Definitions are managed by the Ingress Operator and may not be modified`,
    'error',
    '--skip-crds',
  ],
]);
