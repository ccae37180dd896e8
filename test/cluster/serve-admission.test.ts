import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import type { Fields } from '../support/cluster.js';
import { startControlPlane } from './support/control-plane.mjs';
import { exchange } from './support/https.mjs';
import { binding, clusterRole, namespaceNamed } from './support/objects.mjs';
import { AS_DEV, DEV, podWith, project, sccOf, SCCS } from './support/pods.mjs';
import { freePort } from './support/processes.mjs';
import { eventually, startServe } from './support/serve.mjs';
import { startWatchGate } from './support/watch-gate.mjs';

const ROOT = podWith({ runAsUser: 0 });
const NO_SCC = 'unable to validate against any security context constraint';

let plane: Fields, gate: Fields, serve: Fields;
beforeAll(async () => {
  plane = await startControlPlane({ controllers: ['clusterrole-aggregation'] });
  gate = await startWatchGate(plane);
  serve = await startServe(plane, { kubeconfig: gate.kubeconfig });
});
afterEach(() => gate.open());
afterAll(async () => {
  await serve?.stop();
  gate?.stop();
  await plane?.stop();
});

const accountIn = (namespace: string) => ({ kind: 'ServiceAccount', name: 'default', namespace });
const grant = (metadata: Fields, namespace: string) =>
  binding(metadata, 'system:openshift:scc:anyuid', accountIn(namespace));

/** A project whose range the webhook has seen, and in which root is refused. */
async function settled(name: string) {
  const made = await project(plane, name);
  expect(sccOf(await made.create(ROOT))).toContain(NO_SCC);
  return made;
}

describe('while the watches lag', () => {
  test.each([
    ['role-binding', (name: string) => grant({ name, namespace: name }, name)],
    ['cluster-role-binding', (name: string) => grant({ name }, name)],
  ])('a new %s counts', async (name, granted) => {
    const { create } = await settled(name);
    gate.hold();
    await plane.apply([granted(name)]);
    expect(sccOf(await create(ROOT))).toBe('anyuid');
  });

  test('a new SCC counts, and what was confirmed is not kept', async () => {
    const { create } = await settled('new-scc');
    gate.hold();
    const anything = { type: 'RunAsAny' };
    const users = ['system:serviceaccount:new-scc:default'];
    const scc = { metadata: { name: 'fresh' }, runAsUser: anything, seLinuxContext: anything, users };
    await plane.must('POST', SCCS, {
      apiVersion: 'security.openshift.io/v1',
      kind: 'SecurityContextConstraints',
      ...scc,
    });
    expect(sccOf(await create(ROOT))).toBe('fresh');
    await plane.must('DELETE', `${SCCS}/fresh`);
    expect(sccOf(await create(ROOT))).toContain(NO_SCC);
  });

  test('a namespace that the controller has not seen gets its range', async () => {
    gate.hold();
    const { body } = await (await project(plane, 'unseen')).create(podWith());
    const { metadata } = await plane.must('GET', '/api/v1/namespaces/unseen');
    expect(`${body.spec.securityContext.fsGroup}/10000`).toBe(metadata.annotations['openshift.io/sa.scc.uid-range']);
  });

  test('a new right to set finalizers counts', async () => {
    await settled('owners');
    const owner = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'a', uid: 'a', blockOwnerDeletion: true };
    const owned = { metadata: { generateName: 'owned-', ownerReferences: [owner] } };
    const create = () => plane.request('POST', '/api/v1/namespaces/owners/configmaps', owned, AS_DEV);
    expect((await create()).body.message).toContain("refers to a resource you can't set finalizers on");
    gate.hold();
    const rule = { apiGroups: ['apps'], resources: ['deployments/finalizers'], verbs: ['update'] };
    await plane.apply([clusterRole('finalize', [rule]), binding({ name: 'finalize' }, 'finalize', DEV)]);
    expect((await create()).status).toBe(201);
  });
});

test('a burst of refusals shares its questions to the API server, and does not cost the Lease', async () => {
  const { create } = await settled('burst');
  const questions = async () => {
    const series = /^apiserver_request_total\{code="201".*resource="subjectaccessreviews".* (\d+)$/m;
    return Number(series.exec(await plane.must('GET', '/metrics'))![1]);
  };
  const start = await questions();
  await create(ROOT);
  const before = await questions();
  const answers = await Promise.all(Array.from({ length: 200 }, () => create(ROOT)));
  expect(answers.map(sccOf).filter((message) => !message.includes(NO_SCC))).toEqual([]);
  expect((await questions()) - before).toBeLessThan((before - start) * answers.length);
  expect(serve.logs()).not.toContain('no longer leading');
});

test('a grant that is withdrawn while the watches are cut stops counting once they return', async () => {
  const { create } = await settled('withdrawn');
  const [granted] = await plane.apply([grant({ name: 'root', namespace: 'withdrawn' }, 'withdrawn')]);
  await eventually(async () => sccOf(await create(podWith())) === 'anyuid');
  gate.cut();
  await plane.must('DELETE', await plane.pathOf(granted));
  // The next API server has no history from before its start, so the watches' versions have expired.
  await plane.restartApiServer();
  gate.open();
  await eventually(async () => sccOf(await create(podWith())) === 'restricted-v2');
  expect(sccOf(await create(ROOT))).toContain(NO_SCC);
});

test('a pod is checked again after another webhook has changed it', async () => {
  const { create } = await settled('injected');
  const [cert, key] = ['crt', 'key'].map((ending) => readFileSync(join(plane.folder, `apiserver.${ending}`)));
  async function inject(incoming: any, outgoing: any) {
    const { request, ...envelope } = (await json(incoming)) as Fields;
    const { metadata, spec } = request.object;
    const privileged = metadata.labels.sidecar === 'bad';
    const sidecar = { name: 'sidecar', image: 'sidecar', securityContext: { privileged } };
    const steps = [];
    if (spec.containers.length === 1) steps.push({ op: 'add', path: '/spec/containers/-', value: sidecar });
    // It is called again after sccout has filled the sidecar in, and nobody may change the pod after that.
    else if (metadata.labels.sidecar === 'late') steps.push({ op: 'add', path: '/spec/hostPID', value: true });
    const response = { uid: request.uid, allowed: true, patchType: 'JSONPatch', patch: btoa(JSON.stringify(steps)) };
    outgoing.setHeader('content-type', 'application/json').end(JSON.stringify({ ...envelope, response }));
  }
  const injector = createServer({ cert, key }, (incoming, outgoing) => void inject(incoming, outgoing));
  await once(injector.listen(await freePort(), '127.0.0.1'), 'listening');
  onTestFinished(() => injector.close().closeAllConnections());
  const webhook = {
    name: 'injector.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    reinvocationPolicy: 'IfNeeded',
    clientConfig: {
      url: `https://127.0.0.1:${(injector.address() as Fields).port}`,
      caBundle: cert!.toString('base64'),
    },
    objectSelector: { matchExpressions: [{ key: 'sidecar', operator: 'Exists' }] },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['pods'], operations: ['CREATE'] }],
  };
  const type = { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'MutatingWebhookConfiguration' };
  await plane.apply([{ ...type, metadata: { name: 'injector' }, webhooks: [webhook] }]);

  const labelled = (sidecar: string) => create(podWith({}, { labels: { sidecar } }));
  const { spec } = await eventually(async () => {
    const { body } = await labelled('good');
    return body.spec.containers.length > 1 && body;
  });
  expect(spec.containers[1].securityContext.runAsUser).toBe(spec.securityContext.fsGroup);
  expect(sccOf(await labelled('bad'))).toContain('Privileged containers are not allowed');
  expect(sccOf(await labelled('late'))).toContain('Host PID is not allowed to be used');
});

test('labels follow the grants, but one that a user set stays', async () => {
  await settled('labels');
  const path = '/api/v1/namespaces/labels';
  const levels = async () => {
    const { labels } = (await plane.must('GET', path)).metadata;
    return ['warn', 'audit'].map((mode) => labels[`pod-security.kubernetes.io/${mode}`]).join();
  };
  await eventually(async () => expect(await levels()).toBe('restricted,restricted'));
  const [granted] = await plane.apply([grant({ name: 'root', namespace: 'labels' }, 'labels')]);
  await eventually(async () => expect(await levels()).toBe('baseline,baseline'));
  await plane.must('PATCH', path, { metadata: { labels: { 'pod-security.kubernetes.io/warn': 'privileged' } } });
  await plane.must('DELETE', await plane.pathOf(granted));
  await eventually(async () => expect(await levels()).toBe('privileged,restricted'));
});

test('a block of which a user gave a namespace any part is passed over, even without the ledger', async () => {
  const ledger = '/api/v1/namespaces/sccout-system/configmaps/sccout-ranges';
  const next = Number((await plane.must('GET', ledger)).data.next);
  const rangeOf = (block: number) => `${1_000_000_000 + block * 10_000}/10000`;
  const annotations = {
    'openshift.io/sa.scc.uid-range': rangeOf(next),
    'openshift.io/sa.scc.supplemental-groups': `5/5,${rangeOf(next + 1)}`,
  };
  await plane.must('DELETE', ledger);
  await plane.apply([{ ...namespaceNamed(''), metadata: { name: 'given', annotations } }, namespaceNamed('after')]);
  await eventually(async () => {
    const { metadata } = await plane.must('GET', '/api/v1/namespaces/after');
    expect(metadata.annotations['openshift.io/sa.scc.uid-range']).toBe(rangeOf(next + 2));
  });
});

describe('its own port', () => {
  const post = (body: string, headers = {}) =>
    exchange(`${serve.url}/mutate`, { method: 'POST', rejectUnauthorized: false, headers }, body);

  test.each([[{}], [{ 'transfer-encoding': 'chunked' }]])('refuses a body past the limit, with %j', async (headers) => {
    expect((await post(' '.repeat(9 * 2 ** 20), headers)).status).toBe(413);
  });

  test.each(['', '{"secret', 'null', '{"request":{"uid":"secret","object":7}}'])('refuses %j', async (body) => {
    const { status, text } = await post(body);
    expect(status).toBe(400);
    expect(text).not.toContain('secret');
  });

  test('has metrics, and logs nothing but JSON', async () => {
    expect(await serve.metric('sccout_reviews_total{phase="fill",outcome="refused"}')).toBeGreaterThan(0);
    expect(await serve.metric('sccout_confirmations_total{outcome="overturned"}')).toBeGreaterThan(0);
    const lines = serve.logs().trim().split('\n');
    expect(lines.map((line: string) => JSON.parse(line).msg)).toContain('refused');
  });
});
