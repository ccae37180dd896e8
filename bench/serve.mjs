// Measures `sccout serve` beside a real control plane. Runs alone too: node bench/serve.mjs
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { Agent } from 'node:https';
import { availableParallelism, loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { startControlPlane } from '../test/cluster/support/control-plane.mjs';
import { exchange } from '../test/cluster/support/https.mjs';
import { missingPrograms } from '../test/cluster/support/processes.mjs';
import { eventually, startServe } from '../test/cluster/support/serve.mjs';
import { admitted, refused } from './pods.mjs';
import { BINDINGS, fillCluster, NAMESPACES } from './serve-cluster.mjs';
import { print, whole } from './timing.mjs';

const RATE = 200;
const LIMITS = { milliseconds: 10, megabytes: 400 };
const POD = {
  kind: { group: '', version: 'v1', kind: 'Pod' },
  resource: { group: '', version: 'v1', resource: 'pods' },
};

/** Pods as the API server hands them to a webhook: defaulted, and with a token volume. */
function asReviewed(plane, requests) {
  const dryRun = ({ object }) => {
    const metadata = { ...object.metadata, namespace: NAMESPACES[0] };
    return plane.must('POST', `/api/v1/namespaces/${NAMESPACES[0]}/pods?dryRun=All`, { ...object, metadata });
  };
  return Promise.all(
    requests.map(async (request) => {
      const { status, metadata, ...pod } = await dryRun(request);
      const { name, uid, creationTimestamp, generation, ...sent } = metadata;
      return { userInfo: request.user, object: { ...pod, metadata: sent } };
    }),
  );
}

function applyPatch(object, patch) {
  for (const { op, path, value } of JSON.parse(Buffer.from(patch, 'base64'))) {
    const keys = path
      .split('/')
      .slice(1)
      .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
    const last = keys.pop();
    const parent = keys.reduce((inner, key) => inner[key], object);
    if (Array.isArray(parent))
      parent.splice(last === '-' ? parent.length : last, op === 'add' ? 0 : 1, ...(op === 'remove' ? [] : [value]));
    else if (op === 'remove') delete parent[last];
    else parent[last] = value;
  }
}

/** Does what the API server does for one pod: asks /mutate, and /validate about the result. Gives the time of each call. */
async function review(serve, agent, { userInfo, object: template }, namespace) {
  const object = structuredClone(template);
  object.metadata.namespace = namespace;
  const calls = [];
  for (const path of ['/mutate', '/validate']) {
    const request = { uid: randomUUID(), ...POD, namespace, operation: 'CREATE', userInfo, object };
    const body = JSON.stringify({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request });
    const start = performance.now();
    const { text } = await exchange(
      serve.url + path,
      { method: 'POST', agent, headers: { 'content-type': 'application/json' } },
      body,
    );
    calls.push(performance.now() - start);
    const { allowed, patch, status } = JSON.parse(text).response;
    if (!allowed) return { calls, outcome: status.code };
    if (patch) applyPatch(object, patch);
  }
  return { calls, outcome: object.metadata.annotations?.['openshift.io/scc'] ? 'admitted' : 'not filled in' };
}

/** Sends on schedule whether or not answers have come, so that a pause of the server counts against every pod it delays. */
async function load(seconds, send) {
  const start = performance.now();
  const answers = [];
  for (let index = 0; index < seconds * RATE; index++) {
    const wait = start + (index * 1000) / RATE - performance.now();
    if (wait > 0) await sleep(wait);
    answers.push(send(index));
  }
  return Promise.all(answers);
}

function printTimes(label, times, limit) {
  const sorted = times.toSorted((a, b) => a - b);
  const [median, tail] = [0.5, 0.99].map((share) => sorted[Math.ceil(share * sorted.length) - 1]);
  const target = limit ? ` (${tail < limit ? 'under' : 'NOT under'} ${limit} ms)` : '';
  print(label, `p50 ${median.toFixed(1)} ms, p99 ${tail.toFixed(1)} ms${target}`);
}

/** User and system time, which Linux counts in hundredths of a second. */
function cpuMilliseconds(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13, 15);
  return (Number(user) + Number(system)) * 10;
}

const perPod = (answers) => answers.map(({ calls }) => calls.reduce((sum, time) => sum + time));

async function measure(plane) {
  await fillCluster(plane);
  const [good, bad] = [await asReviewed(plane, admitted), await asReviewed(plane, refused)];
  const start = performance.now();
  const elapsed = () => `${((performance.now() - start) / 1000).toFixed(1)} s`;
  const serve = await startServe(plane);
  // The wait for a free connection counts. Without a bound, one pause would turn into a storm of handshakes.
  const agent = new Agent({ keepAlive: true, maxSockets: 32, rejectUnauthorized: false });
  try {
    print('ready after', elapsed());
    const isSettled = ({ metadata: { name, annotations, labels } }) =>
      !name.startsWith('team-') ||
      (annotations?.['openshift.io/sa.scc.uid-range'] && labels['pod-security.kubernetes.io/warn']);
    await eventually(async () => (await plane.must('GET', '/api/v1/namespaces')).items.every(isSettled), {
      timeout: 600_000,
      interval: 2000,
    });
    print('every namespace allocated and labelled after', elapsed());

    let turn = 0;
    const wrong = [];
    async function send(pods, expected) {
      // A stride without a factor in common with the count reaches every namespace, and the pods take turns.
      const namespace = NAMESPACES[(++turn * 7) % NAMESPACES.length];
      const answer = await review(serve, agent, pods[turn % pods.length], namespace);
      if (answer.outcome !== expected) wrong.push(`${answer.outcome} for ${expected}`);
      return answer;
    }
    const admit = () => send(good, 'admitted');
    // No account but the operator's may use the host's network.
    const refuse = () =>
      send(
        bad.filter(({ object }) => object.spec.hostNetwork),
        403,
      );

    printTimes(
      'first 5 s, each call',
      (await load(5, admit)).flatMap(({ calls }) => calls),
    );
    const cpuBefore = cpuMilliseconds(serve.pid);
    const steady = await load(30, admit);
    const cpu = (cpuMilliseconds(serve.pid) - cpuBefore) / steady.length;
    printTimes(
      'next 30 s, each call',
      steady.flatMap(({ calls }) => calls),
      LIMITS.milliseconds,
    );
    printTimes('  both calls of a pod together', perPod(steady), LIMITS.milliseconds);
    print('  CPU time of the webhook for a pod', `${cpu.toFixed(1)} ms`);
    print(
      '  load average, since other work spoils these figures',
      `${loadavg()[0].toFixed(1)} on ${availableParallelism()} cores`,
    );
    const mixed = await load(15, (index) => (index % 50 === 0 ? refuse() : admit()));
    printTimes(
      'with 2% refused: an admitted pod, both calls',
      perPod(mixed.filter(({ outcome }) => outcome === 'admitted')),
    );
    printTimes(
      '  a refused pod, confirmed with the API server',
      perPod(mixed.filter(({ outcome }) => outcome !== 'admitted')),
    );

    print('wrong answers', `${wrong.length} of ${whole(turn)} ${[...new Set(wrong)].join(', ')}`);
    if (wrong.length > 0) process.exitCode = 1;

    const megabytes =
      (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${serve.pid}/status`, 'utf8'))[1]) * 1024) / 1e6;
    print(
      'peak resident memory',
      `${whole(megabytes)} MB (${megabytes < LIMITS.megabytes ? 'under' : 'NOT under'} ${LIMITS.megabytes} MB)`,
    );
  } finally {
    agent.destroy();
    await serve.stop();
  }
}

export async function benchServe() {
  console.log(
    `sccout serve: ${whole(NAMESPACES.length)} namespaces, ${whole(BINDINGS)} bindings, ${RATE} pods a second`,
  );
  if (process.platform !== 'linux') return print('not measured', 'it needs Linux');
  const missing = missingPrograms();
  if (missing.length > 0) return print('not measured', `run .ci/install-tools for ${missing.join(', ')}`);
  const plane = await startControlPlane({ controllers: ['clusterrole-aggregation'] });
  try {
    await measure(plane);
  } finally {
    await plane.stop();
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await benchServe();
