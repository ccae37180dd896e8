// Breaks a part of the cluster while namespaces and pods are being created, then looks at everything that was stored.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import type { Fields } from '../support/cluster.js';
import { startBalancer } from './support/balancer.mjs';
import { startControlPlane } from './support/control-plane.mjs';
import { inParallel } from './support/in-parallel.mjs';
import { binding, clusterRole, namespaceNamed } from './support/objects.mjs';
import { freePort } from './support/processes.mjs';
import { eventually, startServe } from './support/serve.mjs';

const NAMES = Array.from({ length: 500 }, (_, index) => `team-${index}`);
const [RANGE, GROUPS, LEVEL] = ['uid-range', 'supplemental-groups', 'mcs'].map((key) => `openshift.io/sa.scc.${key}`);
const CONTAINERS = {
  plain: { name: 'app', image: 'registry.example/app:1' },
  privileged: { name: 'app', image: 'registry.example/app:1', securityContext: { privileged: true } },
};

/** Two replicas behind one address, as behind a Service. */
async function startCluster() {
  // Without the ServiceAccount plugin a pod need not wait for its account, and reaches the webhook in a namespace's first moment.
  const plane = await startControlPlane({
    controllers: false,
    apiServerFlags: ['--disable-admission-plugins=ServiceAccount'],
  });
  onTestFinished(() => plane.stop());
  await plane.apply([
    clusterRole('pod-maker', [{ apiGroups: [''], resources: ['pods'], verbs: ['create'] }]),
    binding({ name: 'pod-maker' }, 'pod-maker', { kind: 'User', name: 'dev' }),
  ]);
  const ports = [await freePort(), await freePort()];
  const balancer = await startBalancer(ports);
  onTestFinished(() => balancer.stop());
  const replicas = await Promise.all(ports.map((port) => startServe(plane, { port, registeredUrl: balancer.url })));
  for (const replica of replicas) onTestFinished(() => replica.kill());
  const leaders = async () => {
    const flags = await Promise.all(replicas.map((replica) => replica.metric('sccout_leader')));
    return replicas.filter((_, index) => flags[index] === 1);
  };
  await eventually(async () => (await leaders()).length === 1);
  const [leader] = await leaders();
  return { plane, balancer, leader, follower: replicas.find((replica) => replica !== leader), leaders };
}

/** Sends plain and privileged pods until stopped, to the newest namespace and to older ones, and counts the answers. */
function sendPods(plane: Fields, created: string[]) {
  const answers: Record<string, number> = {};
  const stopped = new AbortController();
  async function send(sort: string, container: Fields, age: number) {
    const pod = { metadata: { generateName: `${sort}-` }, spec: { containers: [container] } };
    while (!stopped.signal.aborted) {
      const path = `/api/v1/namespaces/${created.at(-age) ?? created[0]}/pods`;
      const { status, body } = await plane
        .request('POST', path, pod, { as: 'dev' })
        .catch(() => ({ status: 'unreachable' }));
      // An API server that has just started refuses by itself, until it has read RBAC.
      const outcome = status === 403 && body.message.startsWith('admission webhook') ? 'refused' : status;
      answers[`${sort} ${outcome}`] = (answers[`${sort} ${outcome}`] ?? 0) + 1;
      await sleep(50);
    }
  }
  const senders = Object.entries(CONTAINERS).flatMap(([sort, container]) =>
    [1, 1, 50].map((age) => send(sort, container, age)),
  );
  return {
    answers,
    /** Waits until another pod of each sort has had its right answer. */
    async answered() {
      const before = { ...answers };
      await eventually(() => ['plain 201', 'privileged refused'].every((key) => answers[key]! > (before[key] ?? 0)));
    },
    async stop() {
      stopped.abort();
      await Promise.all(senders);
    },
  };
}

/** Creates the namespaces, with `disrupt` starting in their midst, and pods before, during and after. */
async function createThrough(plane: Fields, disrupt: () => Promise<unknown>) {
  const created: string[] = [];
  const create = async (name: string) => {
    await eventually(async () => {
      const { status } = await plane.request('POST', '/api/v1/namespaces', namespaceNamed(name));
      // A request whose answer was lost may have been carried out.
      return status === 201 || status === 409;
    });
    created.push(name);
  };
  await inParallel(NAMES.slice(0, 50), 4, create);
  const pods = sendPods(plane, created);
  onTestFinished(() => pods.stop());
  await pods.answered();
  let disruption = Promise.resolve<unknown>(undefined);
  await inParallel(NAMES.slice(50), 4, async (name: string, index: number) => {
    if (index === 50) disruption = disrupt();
    await create(name);
    // Slowly enough that a lease runs out, and the next leader starts, before the last one.
    await sleep(120);
  });
  await disruption;
  await pods.answered();
  await pods.stop();
  console.log(`Answers to pods: ${JSON.stringify(pods.answers)}`);
  expect(pods.answers).not.toHaveProperty('plain refused');
  expect(pods.answers).not.toHaveProperty('privileged 201');
}

async function expectSoundState(plane: Fields) {
  const namespaces: Fields[] = await eventually(async () => {
    const { items } = await plane.must('GET', '/api/v1/namespaces');
    const lacking = items.filter(({ metadata }: Fields) => !metadata.annotations?.[RANGE]);
    expect(lacking.map(({ metadata }: Fields) => metadata.name)).toEqual([]);
    return items;
  });
  const allocations = new Map(namespaces.map(({ metadata }) => [metadata.name, metadata.annotations]));
  expect(NAMES.filter((name) => !allocations.has(name))).toEqual([]);
  // Whole blocks of one size cannot overlap unless they are equal.
  const forms = { [RANGE]: /^\d+0000\/10000$/, [GROUPS]: /^\d+0000\/10000$/, [LEVEL]: /^s0:c\d+,c\d+$/ };
  for (const [key, form] of Object.entries(forms)) {
    const values = [...allocations.values()].map((annotations) => annotations[key]);
    for (const value of values) expect(value).toMatch(form);
    expect(
      values.filter((value, index) => values.indexOf(value) !== index),
      `repeated ${key}`,
    ).toEqual([]);
  }

  // A pod holds the range that its namespace had then, so this also shows that none was given twice and changed.
  const { items: pods } = await plane.must('GET', '/api/v1/pods');
  expect(pods.length).toBeGreaterThan(1);
  for (const { metadata, spec } of pods) {
    const allocation = allocations.get(metadata.namespace);
    expect(metadata).toMatchObject({ generateName: 'plain-', annotations: { 'openshift.io/scc': 'restricted-v2' } });
    expect(spec.containers[0].securityContext.runAsUser).toBe(Number.parseInt(allocation[RANGE]));
    expect(spec.securityContext).toMatchObject({
      fsGroup: Number.parseInt(allocation[GROUPS]),
      seLinuxOptions: { level: allocation[LEVEL] },
    });
  }
}

test('the leading replica is killed', async () => {
  const { plane, leader, follower } = await startCluster();
  await createThrough(plane, () => leader.kill());
  await expectSoundState(plane);
  await eventually(async () => (await follower.metric('sccout_leader')) === 1);
});

test('the API server is killed and started again', async () => {
  const { plane, leaders } = await startCluster();
  await createThrough(plane, () => plane.restartApiServer());
  await expectSoundState(plane);
  await eventually(async () => (await leaders()).length === 1);
});

test('the leading replica is frozen past its lease, and wakes while its successor allocates', async () => {
  const { plane, balancer, leader, follower, leaders } = await startCluster();
  await createThrough(plane, async () => {
    process.kill(leader.pid, 'SIGSTOP');
    balancer.withdraw(leader.port);
    await eventually(async () => (await follower.metric('sccout_leader')) === 1, { interval: 20 });
    process.kill(leader.pid, 'SIGCONT');
    balancer.restore(leader.port);
  });
  await expectSoundState(plane);
  await eventually(async () => expect(await leaders()).toEqual([follower]));
});

test('with no replica left, no pod is admitted', async () => {
  const { plane, leader, follower } = await startCluster();
  await plane.apply([namespaceNamed('team')]);
  const pod = { metadata: { generateName: 'plain-' }, spec: { containers: [CONTAINERS.plain] } };
  const send = () => plane.request('POST', '/api/v1/namespaces/team/pods', pod, { as: 'dev' });
  await eventually(async () => (await send()).status === 201);
  await Promise.all([leader.kill(), follower.kill()]);
  expect(await send()).toMatchObject({
    status: 500,
    body: { message: expect.stringContaining('failed calling webhook') },
  });
});
