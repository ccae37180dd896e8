// Kubernetes' own controllers meet OpenShift's refusal, and get their pods once `sccout fix` has changed the manifests.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Fields } from '../support/cluster.js';
import { startControlPlane } from './support/control-plane.mjs';
import { namespaceNamed } from './support/objects.mjs';
import { inCheckout } from './support/processes.mjs';
import { eventually, startServe } from './support/serve.mjs';

const SEEDS = inCheckout('../shared/corpus/seeds');
const REFUSAL = 'is forbidden: unable to validate against any security context constraint: [';

let plane: Fields, serve: Fields;
beforeAll(async () => {
  plane = await startControlPlane();
  serve = await startServe(plane);
});
afterAll(async () => {
  await serve?.stop();
  await plane?.stop();
});

const sccout = (...args: string[]) => execFileSync(process.execPath, [inCheckout('dist/cli.js'), ...args]);
const scratchFolder = () => mkdtempSync(join(plane.folder, 'manifests-'));

/** Other operators serve these, or the operator itself does, and no pod runs here. */
const UNSERVED = /^(cert-manager\.io|monitoring\.coreos\.com|admissionregistration\.k8s\.io)\//;

function install(folder: string, namespace: string) {
  const items = readdirSync(folder)
    .sort()
    .flatMap((file) => loadAll(readFileSync(join(folder, file), 'utf8')) as Fields[])
    .filter((object) => object && !UNSERVED.test(object.apiVersion));
  const list = { apiVersion: 'v1', kind: 'List', items: [namespaceNamed(namespace), ...items] };
  plane.kubectl(['apply', '--validate=false', '-n', namespace, '-f', '-'], JSON.stringify(list));
}

const listed = async (namespace: string, resource: string): Promise<Fields[]> =>
  (await plane.must('GET', `/api/v1/namespaces/${namespace}/${resource}`)).items;

/** The event's message, and the first UID of the namespace's range. */
async function refusalIn(namespace: string): Promise<{ message: string; uid: number }> {
  const { message } = await eventually(async () => {
    const events = await listed(namespace, 'events');
    return events.find((event) => event.reason === 'FailedCreate' && event.message.includes(REFUSAL)) ?? false;
  });
  expect(await listed(namespace, 'pods')).toEqual([]);
  const { metadata } = await plane.must('GET', `/api/v1/namespaces/${namespace}`);
  return { message, uid: Number.parseInt(metadata.annotations['openshift.io/sa.scc.uid-range']) };
}

async function podAfterFix(folder: string, namespace: string, ...flags: string[]): Promise<Fields> {
  sccout('fix', folder, '--write', '--no-config', '-n', namespace, ...flags);
  install(folder, namespace);
  return eventually(async () => (await listed(namespace, 'pods'))[0] ?? false);
}

const outOfRange = (user: number, uid: number) =>
  `provider restricted-v2: .containers[0].runAsUser: Invalid value: ${user}: must be in the ranges: [${uid}, ${uid + 9999}]`;

function expectRestricted({ metadata, spec }: Fields, uid: number) {
  expect(metadata.annotations['openshift.io/scc']).toBe('restricted-v2');
  expect(spec.securityContext.fsGroup).toBe(uid);
  for (const { securityContext } of spec.containers) expect(securityContext.runAsUser).toBe(uid);
}

test('a Deployment with a fixed UID', async () => {
  const folder = scratchFolder();
  writeFileSync(
    join(folder, 'web.yaml'),
    `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - name: web
          image: registry.example/web:1
          securityContext:
            runAsUser: 1001
`,
  );
  install(folder, 'web');
  const { message, uid } = await refusalIn('web');
  expect(message).toMatch(
    /^Error creating: admission webhook "[^"]+" denied the request: pods "web-\w+-" is forbidden/,
  );
  expect(message).toContain(outOfRange(1001, uid));
  expectRestricted(await podAfterFix(folder, 'web'), uid);
});

if (!existsSync(SEEDS)) console.log(`Skipped the memcached and NFD operators: ${SEEDS} is not here.`);

describe.runIf(existsSync(SEEDS))('real operators', () => {
  test('memcached, as Operator SDK 1.3.0 scaffolds it', async () => {
    const [folder, namespace] = [scratchFolder(), 'memcached-operator-system'];
    writeFileSync(join(folder, 'all.yaml'), readFileSync(join(SEEDS, 'operator-sdk/memcached-v1.3.0.yaml')));
    install(folder, namespace);
    const { message, uid } = await refusalIn(namespace);
    expect(message).toContain(outOfRange(65532, uid));
    expectRestricted(await podAfterFix(folder, namespace), uid);
  });

  test("NFD's worker, outside the namespace that its grants name", async () => {
    const [folder, namespace] = [scratchFolder(), 'nfd'];
    const seed = join(SEEDS, 'nfd-operator/2-namespace-bug/assets/worker');
    for (const file of readdirSync(seed)) writeFileSync(join(folder, file), readFileSync(join(seed, file)));
    // It is a DaemonSet, which makes pods only for nodes.
    const labels = { 'node-role.kubernetes.io/worker': '' };
    await plane.apply([{ apiVersion: 'v1', kind: 'Node', metadata: { name: 'worker', labels } }]);
    install(folder, namespace);
    const { message } = await refusalIn(namespace);
    expect(message).toContain(`pods "nfd-worker-" ${REFUSAL}`);
    expect(message).toContain('Host network is not allowed to be used');
    const pod = await podAfterFix(folder, namespace, '--allow-grants');
    expect(pod.metadata.annotations['openshift.io/scc']).toBe('nfd-worker');
  });
});
