import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { folderWith } from '../../../../test/support/files.js';
import { fixed } from '../../../../test/support/fixing.js';
import { testMessages, testSilence } from '../../../../test/support/log-messages.js';
import { checkObjects, pod, yamlOf } from '../../../../test/support/manifests.js';
import { check, fix } from '../../../index.js';

const RULE = 'platform/dns-egress';
const udp = (port?: number | string, more = {}) => [{ protocol: 'UDP', port, ...more }];
const inNamespace = (name: string, more = {}) => [
  { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } }, ...more },
];
const block = (cidr: string, ...except: string[]) => [{ ipBlock: { cidr, except } }];
const labelled = (app: string) => ({ podSelector: { matchLabels: { app } } });
const KUBE_DNS_PODS = { podSelector: { matchLabels: { 'k8s-app': 'kube-dns' } } };
const PLAIN = { ports: udp(53) };
const OPENSHIFT = { to: inNamespace('openshift-dns'), ports: udp(5353) };

const policy = (egress: unknown, spec = {}, metadata = {}) => ({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'NetworkPolicy',
  metadata: { name: 'dns', ...metadata },
  spec: { podSelector: {}, egress, ...spec },
});
const other = (egress: unknown, spec = {}, metadata = {}) => policy(egress, spec, { name: 'other', ...metadata });
const app = (spec = {}) => pod(spec, {}, { labels: { app: 'shop' } });

async function findingsFor(objects: unknown[], options = {}) {
  return (await checkObjects(objects, options)).findings.filter(({ rule }) => rule === RULE);
}

test.each([
  ['port 53 anywhere', [PLAIN]],
  ['every port of kube-system', [{ to: inNamespace('kube-system') }]],
  ['kube-dns in any namespace', [{ to: [{ namespaceSelector: {}, ...KUBE_DNS_PODS }] }]],
  ['the right namespace and the wrong port', [{ ...OPENSHIFT, ...PLAIN }]],
  ['the right port and the wrong namespace', [{ ...OPENSHIFT, to: inNamespace('kube-system') }]],
  ['the wrong pods there', [PLAIN, { ...OPENSHIFT, to: inNamespace('openshift-dns', KUBE_DNS_PODS) }]],
  ['5353 for TCP alone', [PLAIN, { ports: [{ port: 5353 }] }]],
  ['a range that ends too soon', [{ ports: udp(1, { endPort: 1024 }) }]],
  ['a named port of kube-system', [{ to: inNamespace('kube-system'), ports: udp('dns') }]],
  ["the service's address", [{ ...PLAIN, to: block('172.30.0.10/32') }]],
  ['the internet besides', [PLAIN, { to: block('0.0.0.0/0', '10.0.0.0/8') }]],
  ['its own namespace besides', [PLAIN, { to: [{ podSelector: {} }] }]],
])('reports %s', async (_, egress) => {
  expect(await findingsFor([app(), policy(egress)])).toMatchObject([{ severity: 'warning' }]);
});

test.each([
  ["OpenShift's DNS", [OPENSHIFT]],
  ['everything', [{}]],
  ['empty lists', [{ to: [], ports: [] }]],
  ['every namespace', [{ to: [{ namespaceSelector: {} }] }]],
  ['all of UDP', [{ ports: udp() }]],
  ['a range', [{ ports: udp(53, { endPort: 5353 }) }]],
  ['a named port', [{ ports: udp('dns') }]],
  ['the pod network', [{ to: block('10.0.0.0/8', '10.0.0.1/32') }]],
  ['a label that admins add', [{ to: [{ namespaceSelector: { matchLabels: { name: 'openshift-dns' } } }] }]],
])('is silent if another rule or policy allows %s', async (_, egress) => {
  expect(await findingsFor([app(), policy([PLAIN, ...egress])])).toEqual([]);
  expect(await findingsFor([app(), policy([PLAIN]), other(egress, labelled('shop'))])).toEqual([]);
});

test.each([
  ['no DNS on any cluster', [app(), policy([{ ports: [{ port: 443 }] }])]],
  ['a denial of everything', [app(), policy([], { policyTypes: ['Egress'] })]],
  ['a public resolver', [app(), policy([{ ...PLAIN, to: block('8.8.8.8/32') }])]],
  ['rules that policyTypes leaves out', [app(), policy([PLAIN], { policyTypes: ['Ingress'] })]],
  ['the host network', [app({ hostNetwork: true }), policy([PLAIN])]],
  ["the node's resolver", [app({ dnsPolicy: 'Default' }), policy([PLAIN])]],
  ['unknown pods that another policy may select', [policy([PLAIN]), other([OPENSHIFT], labelled('a'))]],
  ['a policy of the wrong types', [app(), policy('all'), other([{ ...PLAIN, to: [7] }])]],
])('is silent for %s', async (_, objects) => {
  expect(await findingsFor(objects)).toEqual([]);
});

test.each([
  ['is for other pods', other([OPENSHIFT], labelled('till'))],
  ['is in another namespace', other([OPENSHIFT], {}, { namespace: 'elsewhere' })],
  ['is for ingress', other([OPENSHIFT], { policyTypes: ['Ingress'] })],
  ['has the same fault', other([PLAIN])],
])('reports once beside a policy that %s', async (_, second) => {
  expect(await findingsFor([app(), policy([PLAIN]), second])).toMatchObject([{ object: { name: 'dns' } }]);
});

test('judges a policy whose pods the install lacks', async () => {
  const objects = [policy([PLAIN], labelled('a')), other([OPENSHIFT], labelled('b'))];
  expect(await findingsFor(objects)).toHaveLength(1);
});

test('is silent where egress rules are ignored', async () => {
  expect(await findingsFor([app(), policy([PLAIN])], { release: ['4.9'] })).toEqual([]);
  expect(await findingsFor([app(), policy([PLAIN])], { release: ['4.10'] })).toHaveLength(1);
});

test("counts the cluster's own policies", async () => {
  const given = folderWith({ 'dns.yaml': yamlOf(other([OPENSHIFT])) });
  expect(await findingsFor([app(), policy([PLAIN])], { with: [given] })).toEqual([]);
});

test.each([
  ['Allow', 'openshift-dns', 0],
  ['Pass', 'openshift-dns', 1],
  ['Allow', 'openshift-monitoring', 1],
])("an admin's %s to %s leaves %i findings", async (action, name, count) => {
  const admin = {
    apiVersion: 'policy.networking.k8s.io/v1alpha1',
    kind: 'AdminNetworkPolicy',
    metadata: { name: 'all' },
    spec: { egress: [{ action, to: [{ pods: inNamespace(name)[0] }] }] },
  };
  expect(await findingsFor([app(), policy([PLAIN]), admin])).toHaveLength(count);
});

test.each([
  [{ namespaces: {} }, undefined, 0],
  [{ namespaces: inNamespace('demo')[0].namespaceSelector }, undefined, 0],
  [{ namespaces: inNamespace('other')[0].namespaceSelector }, undefined, 1],
  [{ namespaces: { matchLabels: { tenant: 'a' } } }, undefined, 0],
  [{ pods: { namespaceSelector: {}, ...labelled('shop') } }, undefined, 0],
  [{ pods: { namespaceSelector: {}, ...labelled('db') } }, undefined, 1],
  [{ namespaces: {} }, [{ portNumber: udp(5353)[0] }], 0],
  [{ namespaces: {} }, [{ portNumber: udp(53)[0] }], 1],
  [{ namespaces: {} }, [{ portRange: { protocol: 'UDP', start: 5000, end: 6000 } }], 0],
  [{ namespaces: {} }, [{ namedPort: 'dns' }], 0],
])("an admin's Allow for %j on the ports %j leaves %i findings", async (subject, ports, count) => {
  const admin = {
    apiVersion: 'policy.networking.k8s.io/v1alpha1',
    kind: 'AdminNetworkPolicy',
    metadata: { name: 'dns' },
    spec: { subject, egress: [{ action: 'Allow', to: [{ namespaces: {} }], ports }] },
  };
  expect(await findingsFor([app(), policy([PLAIN]), admin])).toHaveLength(count);
});

test('fix adds one rule, for the protocols that were allowed', async () => {
  const { find, left } = await fixed([app(), policy([PLAIN])]);
  expect([find('NetworkPolicy').spec.egress, left]).toEqual([[PLAIN, OPENSHIFT], []]);
  const both = await fixed([app(), policy([{ ports: [...udp(53), { port: 53 }] }])]);
  expect(both.find('NetworkPolicy').spec.egress[1].ports).toEqual([...udp(5353), { protocol: 'TCP', port: 5353 }]);
});

test('fix mends a kustomization that labels every selector', async () => {
  const paths = [
    folderWith({
      'kustomization.yaml': 'resources: [app.yaml]\ncommonLabels: { team: a }\n',
      'app.yaml': yamlOf(app(), policy([PLAIN])),
    }),
  ];
  expect((await fix({ paths, write: true })).fixes).toMatchObject([{ rule: RULE, status: 'ready' }]);
  expect((await check({ paths })).findings).toEqual([]);
});

test("fix uses a chart's list of more egress rules", async () => {
  const root = folderWith({
    'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
    'values.yaml': 'networkPolicy:\n  extraEgress: []\n',
    'templates/app.yaml': `${yamlOf(app(), policy([PLAIN]))}{{- with .Values.networkPolicy.extraEgress }}{{ toYaml . | nindent 4 }}{{ end }}\n`,
  });
  const { patches } = await fix({ paths: [root], write: true });
  expect(patches).toHaveLength(1);
  expect(parse(readFileSync(join(root, 'values-openshift.yaml'), 'utf8'))).toEqual({
    networkPolicy: { extraEgress: [OPENSHIFT] },
  });
});

testMessages(RULE, [
  ['dial tcp: lookup db on 172.30.0.10:53: read udp 10.128.2.9:41234->172.30.0.10:53: i/o timeout', 'warning', '5353'],
]);
testSilence(['lookup db on 172.30.0.10:53: no such host', 'read udp 10.0.0.4:4123->10.96.0.10:53: i/o timeout']);
