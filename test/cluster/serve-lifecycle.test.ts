import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import type { Fields } from '../support/cluster.js';
import { startControlPlane } from './support/control-plane.mjs';
import { podWith, project, sccOf, SCCS } from './support/pods.mjs';
import { freePort } from './support/processes.mjs';
import { eventually, startServe } from './support/serve.mjs';

const RBAC = '/apis/rbac.authorization.k8s.io/v1';
const BINDING = `${RBAC}/clusterrolebindings/system:openshift:scc:restricted-v2`;
const WEBHOOKS = '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/00-sccout';
const DEFINITION =
  '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/securitycontextconstraints.security.openshift.io';
const SECRET = '/api/v1/namespaces/sccout-system/secrets/sccout-authority';

let plane: Fields, create: (pod: Fields) => Promise<Fields>, port: number;
beforeAll(async () => {
  plane = await startControlPlane({ controllers: ['clusterrole-aggregation'] });
  ({ create } = await project(plane, 'demo'));
  port = await freePort();
});
afterAll(() => plane?.stop());

async function serving(...args: string[]) {
  const serve = await startServe(plane, { args, port });
  onTestFinished(() => serve.stop());
  return serve;
}

test('during the first start a pod is unchecked or filled in, and never refused', async () => {
  let isReady = false;
  const started = serving().then(() => (isReady = true));
  const refusals = [];
  while (!isReady) {
    const { status, body } = await create(podWith());
    if (status !== 201) refusals.push(body.message);
  }
  await started;
  expect(refusals).toEqual([]);
  expect(sccOf(await create(podWith()))).toBe('restricted-v2');
});

test('what is deleted returns, and pods do not notice', async () => {
  const serve = await serving();
  const outcomes = new Set();
  for (const path of [
    `${SCCS}/restricted-v2`,
    BINDING,
    `${RBAC}/clusterroles/system:openshift:scc:anyuid`,
    DEFINITION,
  ]) {
    const { metadata } = await plane.must('GET', path);
    await plane.must('DELETE', path);
    await eventually(async () => {
      outcomes.add(sccOf(await create(podWith())));
      return (await plane.must('GET', path)).metadata.uid !== metadata.uid;
    });
  }
  expect([...outcomes]).toEqual(['restricted-v2']);
  await eventually(async () => expect((await plane.must('GET', SCCS)).items).toHaveLength(13));
  await plane.must('DELETE', WEBHOOKS);
  await eventually(() => plane.must('GET', WEBHOOKS));
  // It would, each second, if what it writes differed from what the server stores.
  expect(serve.logs()).not.toContain('rewrote');
});

test('an edit is reverted, unless edits are kept', async () => {
  const edit = () => plane.must('PATCH', `${SCCS}/restricted`, { users: ['dev'], metadata: { labels: { team: 'a' } } });
  const first = await serving();
  await edit();
  await plane.must('PATCH', BINDING, { subjects: [] });
  await eventually(async () => {
    const { users, metadata } = await plane.must('GET', `${SCCS}/restricted`);
    expect([users, metadata.labels]).toEqual([undefined, { team: 'a' }]);
    expect((await plane.must('GET', BINDING)).subjects).toHaveLength(1);
  });
  await first.stop();

  await serving('--keep-edits');
  await edit();
  // The pass that brings this one back has looked at the other first.
  await plane.must('DELETE', `${SCCS}/restricted-v3`);
  await eventually(() => plane.must('GET', `${SCCS}/restricted-v3`));
  expect((await plane.must('GET', `${SCCS}/restricted`)).users).toEqual(['dev']);
});

test("another release replaces the defaults, and spares a user's copy of one", async () => {
  const first = await serving();
  const { metadata, ...scc } = await plane.must('GET', `${SCCS}/restricted-v3`);
  await plane.must('POST', SCCS, { ...scc, metadata: { name: 'copy', annotations: metadata.annotations } });
  await first.stop();
  await serving('--openshift', '4.12');
  const names = (await plane.must('GET', SCCS)).items.map((item: Fields) => item.metadata.name);
  expect(names.filter((name: string) => /copy|v3|nested/.test(name))).toEqual(['copy']);
  const { body } = await create(podWith());
  expect(body.spec.securityContext.seccompProfile).toEqual({ type: 'RuntimeDefault' });
  expect(body.metadata.annotations).not.toHaveProperty(['security.openshift.io/validated-scc-subject-type']);
});

test('stopped, it gives up its Lease and fails closed, but for exempt namespaces', async () => {
  const spared = await project(plane, 'spared');
  expect(await (await serving('--exempt-namespace', 'spared')).stop()).toBe(0);
  const lease = await plane.must('GET', '/apis/coordination.k8s.io/v1/namespaces/sccout-system/leases/sccout');
  expect(lease.spec.holderIdentity).toBe('');
  expect(sccOf(await create(podWith()))).toContain('failed calling webhook');
  expect((await spared.create(podWith())).status).toBe(201);
  for (const namespace of ['default', 'kube-system', 'sccout-system'])
    expect((await plane.request('POST', `/api/v1/namespaces/${namespace}/pods`, podWith())).status).toBe(201);
});

test('in warn mode it fills in, and refuses nothing, running or not', async () => {
  const serve = await serving('--mode', 'warn');
  expect(sccOf(await create(podWith()))).toBe('restricted-v2');
  const { status, warnings } = await create(podWith({ runAsUser: 0 }));
  expect(status).toBe(201);
  expect(warnings.filter((text: string) => text.startsWith('OpenShift would refuse this: pods'))).toHaveLength(1);
  await serve.stop();
  expect((await create(podWith({ runAsUser: 0 }))).status).toBe(201);
});

test('state in a newer format is left alone', async () => {
  const mark = (format: string) =>
    plane.must('PATCH', SECRET, { metadata: { annotations: { 'sccout.io/format': format } } });
  await mark('2');
  const serve = await startServe(plane, { wait: false });
  expect(await serve.exited).toBe(2);
  expect(serve.logs()).toContain('has format 2, which needs a newer sccout');
  await mark('1');
});

test('it renews its certificate past the life of the first, and no pod is turned away', async () => {
  await plane.must('DELETE', SECRET);
  const serve = await serving('--cert-lifetime', '21s');
  const expiry = () => serve.metric('sccout_certificate_expiry_timestamp_seconds');
  const first = await expiry();
  const outcomes = new Set();
  await eventually(async () => {
    outcomes.add(sccOf(await create(podWith())));
    return Date.now() / 1000 > first + 2;
  });
  expect([...outcomes]).toEqual(['restricted-v2']);
  expect(await expiry()).toBeGreaterThan(first);
});

test('it is not ready, and says why, while the API server cannot reach it', async () => {
  const serve = await startServe(plane, { registeredUrl: `https://127.0.0.1:${await freePort()}`, wait: false });
  onTestFinished(() => serve.stop());
  await eventually(async () => expect((await serve.get('/readyz')).body).toMatch(/connection refused.*Can it reach/));
  expect((await serve.get('/healthz')).status).toBe(200);
});
