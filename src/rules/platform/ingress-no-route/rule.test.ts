import { expect, test } from 'vitest';
import { folderWith } from '../../../../test/support/files.js';
import { fixed } from '../../../../test/support/fixing.js';
import { testMessages } from '../../../../test/support/log-messages.js';
import { checkObjects, deployment, yamlOf } from '../../../../test/support/manifests.js';

const RULE = 'platform/ingress-no-route';
const HOST = 'shop.example.com';
const backend = (name = 'shop') => ({ service: { name, port: { number: 80 } } });
const path = (more = {}) => ({ path: '/', pathType: 'Prefix', backend: backend(), ...more });
const rule = (host?: string, ...paths: unknown[]) => ({ host, http: { paths: paths.length > 0 ? paths : [path()] } });
const withPaths = (...paths: unknown[]) => ({ rules: [rule(HOST, ...paths)] });
const EXACT = path({ path: '/api', pathType: 'Exact' });
const PASSTHROUGH = { 'route.openshift.io/termination': 'passthrough' };
const TLS = { tls: [{ hosts: [HOST], secretName: 'shop' }] };

const ingress = (spec = {}, annotations = {}) => ({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'Ingress',
  metadata: { name: 'shop', annotations },
  spec: { ...withPaths(), ...spec },
});
const ingressClass = (controller = 'k8s.io/ingress-nginx', annotations = {}) => ({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'IngressClass',
  metadata: { name: 'nginx', annotations },
  spec: { controller },
});
const core = (kind: string, fields = {}) => ({ apiVersion: 'v1', kind, metadata: { name: 'shop' }, ...fields });
const service = (port: number) => core('Service', { spec: { ports: [{ port, targetPort: 80 }] } });
const NGINX = ingress({ ingressClassName: 'nginx', rules: [rule()] });

async function reasonsFor(objects: unknown[], options = {}) {
  const { findings } = await checkObjects(objects, options);
  return findings.filter((each) => each.rule === RULE).map(({ severity, subject }) => `${severity} ${subject}`);
}

test.each([
  ['note class', [NGINX]],
  ['note class', [ingress({ ingressClassName: 'openshift-default' }, { 'kubernetes.io/ingress.class': 'alb' })]],
  ['warning no-host', [NGINX, ingressClass('openshift.io/ingress-to-route')]],
  ['warning no-host', [ingress({ rules: [rule(), rule('')] }), ingressClass()]],
  ['note no-host', [ingress({ rules: [rule(HOST), rule()] })]],
  ['warning default-backend', [ingress({ rules: [{ host: HOST }], defaultBackend: backend() })]],
  ['warning wildcard', [ingress({ rules: [rule('*.example.com')] })]],
  ['warning exact-path', [ingress(withPaths(EXACT, path({ backend: backend('other') })))]],
  ['warning exact-path', [ingress(withPaths(EXACT, path({ path: '/ap' })))]],
  ['warning resource-backend', [ingress(withPaths(path({ backend: { resource: { kind: 'Bucket' } } })))]],
  ['warning service-port', [ingress(), service(8080)]],
  ['warning passthrough-path', [ingress({}, PASSTHROUGH)]],
  ['warning tls-without-secret', [ingress({ tls: [{ hosts: [HOST] }] })]],
  ['warning tls-secret', [ingress(TLS), core('Secret')]],
])('gives %s', async (reason, objects) => {
  expect(await reasonsFor(objects)).toEqual([reason]);
});

test.each([
  ['a sound Ingress', [ingress(TLS), service(80), core('Secret', { type: 'kubernetes.io/tls' })]],
  ['a Service and a Secret that the cluster may have', [ingress(TLS)]],
  ["a router's class", [ingress({ ingressClassName: 'openshift-internal' })]],
  ["the router's certificate", [ingress({ tls: [{}, { hosts: ['other.example.com'] }] })]],
  ['a default backend beside a rule', [ingress({ defaultBackend: backend() })]],
  ['an exact path that a prefix covers', [ingress(withPaths(EXACT, path()))]],
  ['a class of the install', [NGINX, ingressClass()]],
  ['a controller with a flag', [NGINX, deployment({}, { args: ['--ingress-class=nginx'] })]],
  [
    'a default class of the install',
    [ingress({ rules: [rule()] }), ingressClass(undefined, { 'ingressclass.kubernetes.io/is-default-class': 'true' })],
  ],
  ["the cluster's ingress configuration", [{ ...NGINX, apiVersion: 'config.openshift.io/v1' }]],
  ['wrong types', [ingress({ rules: [{ host: 7, http: [] }] })]],
])('is silent for %s', async (_, objects) => {
  expect(await reasonsFor(objects)).toEqual([]);
});

test('counts a class that the cluster has', async () => {
  expect(await reasonsFor([NGINX], { with: [folderWith({ 'class.yaml': yamlOf(ingressClass()) })] })).toEqual([]);
});

test('classes and path types are ignored before 4.8', async () => {
  const objects = [ingress({ ingressClassName: 'nginx', ...withPaths(EXACT) })];
  expect(await reasonsFor(objects, { release: ['4.7'] })).toEqual([]);
});

test('fix removes the root path from a passthrough Ingress', async () => {
  const { find, left } = await fixed([deployment(), ingress({}, PASSTHROUGH)]);
  expect(find('Ingress').spec).toEqual(withPaths({ pathType: 'ImplementationSpecific', backend: backend() }));
  expect(left).toEqual([]);
});

test.each([
  ['an exact path', ingress(withPaths(EXACT))],
  ['a longer path with passthrough', ingress(withPaths(path({ path: '/api' })), PASSTHROUGH)],
])('fix leaves %s, since it would expose more', async (_, object) => {
  expect((await fixed([deployment(), object])).statuses).toEqual(['by-hand']);
});

const EVENT = 'Normal IncompleteIngressToRouteRules ingress/shop Incomplete ingress to route rules detected:';
testMessages(RULE, [
  [`${EVENT} Missing host field in rule at index 0`, 'host'],
  [`${EVENT} Unsupported exact path type in rule at index 0, path index 1`, 'Prefix'],
  [`${EVENT} Invalid or missing TLS secret for rule host "${HOST}" at index 0, path index 0`, 'Secret'],
]);
