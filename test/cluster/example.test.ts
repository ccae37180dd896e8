// The example operator through its life, in one namespace and then in another. Each test goes on from the one before.
import { readFileSync } from 'node:fs';
import { loadAll } from 'js-yaml';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Fields } from '../support/cluster.js';
import { sccout } from '../support/files.js';
import { inExample, objectsIn, openPods, startExampleCluster, startOperator } from './example-support.js';
import { eventually } from './support/eventually.mjs';
import { namespaceNamed } from './support/objects.mjs';

let plane: Fields, auditLog: string, stop: () => Promise<void>;
beforeAll(async () => {
  ({ plane, auditLog, stop } = await startExampleCluster());
});
afterAll(() => stop?.());

describe.sequential.each(['lab', 'tenant-b'])('in namespace %s', (namespace) => {
  const SET = `/apis/nodes.example.com/v1alpha1/namespaces/${namespace}/nodesets/compute`;
  const JOBS = `/apis/batch/v1/namespaces/${namespace}/jobs`;
  const CORE = `/api/v1/namespaces/${namespace}`;
  let operator: Fields;
  afterAll(() => operator?.end());

  const apply = (path: string) => plane.kubectl(['apply', '-n', namespace, '-f', inExample(path)]);
  const listed = async (path: string): Promise<Fields[]> => (await plane.must('GET', path)).items;
  const edit = (spec: object) => plane.must('PATCH', SET, { spec });
  const status = async () => (await plane.must('GET', SET)).status;
  const jobsOf = async (prefix: string) =>
    (await listed(JOBS)).filter(({ metadata }) => metadata.name.startsWith(prefix));
  const requests = () =>
    readFileSync(auditLog, 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter(({ user }) => user.username === `system:serviceaccount:${namespace}:node-operator`);

  /** Waits for each node's `PHASE` or `PHASE SERVICE`, as of the set's last edit. */
  const expectNodes = (expected: Record<string, string>) =>
    eventually(async () => {
      const { metadata, status } = await plane.must('GET', SET);
      expect(status.conditions[0].observedGeneration).toBe(metadata.generation);
      const states = status.nodes.map(({ name, phase, service = '' }) => [name, `${phase} ${service}`.trim()]);
      expect(Object.fromEntries(states)).toEqual(expected);
    });

  /** Waits until just these pods are open. */
  const expectPods = (...work: string[]) =>
    eventually(async () => {
      const pods = await openPods(plane, namespace);
      expect(pods.map((pod) => pod.work).sort()).toEqual(work);
      return pods;
    });

  async function end(work: string, phase = 'Succeeded') {
    const pod = await eventually(
      async () => (await openPods(plane, namespace)).find((each) => each.work === work) ?? false,
    );
    await pod.end(phase);
  }

  async function expectRestricted({ metadata, spec }: Fields) {
    const range = (await plane.must('GET', CORE)).metadata.annotations['openshift.io/sa.scc.uid-range'];
    expect(metadata.annotations['openshift.io/scc']).toBe('restricted-v2');
    expect(spec.containers[0].securityContext.runAsUser).toBe(Number.parseInt(range));
  }

  test('it installs, and its own pod is restricted', async () => {
    await plane.apply([namespaceNamed(namespace)]);
    apply('deploy');
    plane.kubectl(['wait', '--for=condition=Established', '-f', inExample('deploy/crds.yaml')]);
    await expectRestricted(await eventually(async () => (await listed(`${CORE}/pods`))[0] ?? false));
    operator = await startOperator(plane, namespace);
  });

  test('each node starts with the first service alone', async () => {
    apply('samples');
    await expectNodes({
      'worker-1': 'Running check-cpu',
      'worker-2': 'Running check-cpu',
      'worker-3': 'Running check-cpu',
    });
    const pods = await expectPods('check-cpu on worker-1', 'check-cpu on worker-2', 'check-cpu on worker-3');
    for (const pod of pods) await expectRestricted(pod);
  });

  test('a failure stops that node alone, and shows in its status', async () => {
    await end('check-cpu on worker-2', 'Failed');
    await end('check-cpu on worker-1');
    await end('pull-python on worker-1');
    await expectNodes({ 'worker-1': 'Succeeded', 'worker-2': 'Failed check-cpu', 'worker-3': 'Running check-cpu' });
    expect((await status()).nodes[1].message).toMatch(/^Job check-cpu-worker-2-\w+ failed: BackoffLimitExceeded$/);
  });

  test('after a crash it goes on, and repeats nothing', async () => {
    await operator.end('SIGKILL');
    await end('check-cpu on worker-3');
    operator = await startOperator(plane, namespace);
    await end('pull-python on worker-3');
    await expectNodes({ 'worker-1': 'Succeeded', 'worker-2': 'Failed check-cpu', 'worker-3': 'Succeeded' });
    expect((await status()).conditions).toMatchObject([
      { type: 'Ready', status: 'False', reason: 'Failed', message: '2 of 3 nodes succeeded' },
    ]);
    expect(await jobsOf('pull-python-worker-2')).toEqual([]);
    expect(requests().filter(({ verb }) => verb === 'create')).toHaveLength(5);
  });

  test('deleting the failed Job tries it again', async () => {
    const [failed] = await jobsOf('check-cpu-worker-2');
    plane.kubectl(['delete', 'job', '-n', namespace, failed.metadata.name]);
    await end('check-cpu on worker-2');
    await end('pull-python on worker-2');
    await expectNodes({ 'worker-1': 'Succeeded', 'worker-2': 'Succeeded', 'worker-3': 'Succeeded' });
    expect((await status()).conditions).toMatchObject([{ status: 'True', reason: 'Succeeded' }]);
  });

  test('an edit runs the new node, and removes the Jobs of those that left', async () => {
    const kept = await jobsOf('check-cpu-worker-1');
    await edit({ nodes: ['worker-1', 'worker-4'] });
    await end('check-cpu on worker-4');
    await end('pull-python on worker-4');
    await expectNodes({ 'worker-1': 'Succeeded', 'worker-4': 'Succeeded' });
    await eventually(async () => expect(await listed(JOBS)).toHaveLength(4));
    expect(await jobsOf('check-cpu-worker-1')).toEqual(kept);
  });

  test('a missing service blocks, and is named', async () => {
    await edit({ services: ['check-cpu', 'pull-python', 'fpga'] });
    await expectNodes({ 'worker-1': 'Blocked fpga', 'worker-4': 'Blocked fpga' });
    expect((await status()).nodes[0].message).toBe('NodeService fpga does not exist');
  });

  test('a hardware service gets no pods without its SCC', async () => {
    apply('fpga/service.yaml');
    const refusal = await eventually(
      async () => (await listed(`${CORE}/events`)).find(({ message }) => message.includes('pods "fpga-')) ?? false,
    );
    expect(refusal).toMatchObject({
      reason: 'FailedCreate',
      involvedObject: { name: expect.stringMatching(/^fpga-/) },
    });
    // The SCC is the cluster's, so the second namespace lacks only the grant.
    expect(refusal.message).toMatch(namespace === 'lab' ? /fpga.* not found/ : /"fpga": Forbidden: not usable/);
    await expectNodes({ 'worker-1': 'Pending fpga', 'worker-4': 'Pending fpga' });
    await expectPods();
  });

  test('with the generated SCC it runs', async () => {
    apply('fpga/scc.yaml');
    for (const { metadata, spec, end } of await expectPods('fpga on worker-1', 'fpga on worker-4')) {
      expect(metadata.annotations['openshift.io/scc']).toBe('fpga');
      expect(spec.volumes).toMatchObject([{ hostPath: { path: '/lib/modules' } }]);
      expect(spec.containers[0].securityContext.capabilities.add).toEqual(['SYS_MODULE']);
      await end('Succeeded');
    }
    await expectNodes({ 'worker-1': 'Succeeded', 'worker-4': 'Succeeded' });
  });

  test('the committed operands are the Jobs that it created', async () => {
    const { uid } = (await plane.must('GET', SET)).metadata;
    const essence = ({ metadata: { name, labels, annotations, ownerReferences, uid: own }, spec }: Fields) =>
      JSON.stringify({ name, labels, annotations, ownerReferences, spec }, null, 1)
        .replaceAll(own, 'JOB')
        .replaceAll(uid, '00000000-0000-0000-0000-000000000000');
    // A dry run gives them the server's defaults.
    const dryRun = (job: Fields) => plane.must('POST', '/apis/batch/v1/namespaces/default/jobs?dryRun=All', job);
    const committed = await Promise.all([...objectsIn('jobs/basic.yaml'), ...objectsIn('jobs/fpga.yaml')].map(dryRun));
    const created = (await listed(JOBS)).filter(({ metadata }) => metadata.name.includes('-worker-1-'));
    expect(created.map(essence).sort()).toEqual(committed.map(essence).sort());
  });

  test('a changed service runs again, but not before the pod of its last version is gone', async () => {
    const service = SET.replace('nodesets/compute', 'nodeservices/pull-python');
    await edit({ nodes: ['worker-1'] });
    await expectNodes({ 'worker-1': 'Succeeded' });
    await plane.must('PATCH', service, { spec: { image: 'python:2' } });
    const [{ metadata }] = await expectPods('pull-python on worker-1');
    // The finalizer holds the pod, as a kubelet does while a container stops.
    const pod = `${CORE}/pods/${metadata.name}`;
    await plane.must('PATCH', pod, { metadata: { finalizers: ['example.com/stopping'] } });
    await plane.must('PATCH', service, { spec: { image: 'python:3' } });
    await eventually(async () => expect((await plane.must('GET', pod)).metadata.deletionTimestamp).toBeDefined());
    await eventually(async () => expect((await status()).nodes[0].message).toMatch(/^Waiting for Job pull-python-/));
    await plane.must('PATCH', pod, { metadata: { finalizers: null } });
    await eventually(async () => {
      const [next] = await expectPods('pull-python on worker-1');
      expect(next.spec.containers[0].image).toBe('python:3');
    });
    await end('pull-python on worker-1');
    await expectNodes({ 'worker-1': 'Succeeded' });
  });

  test('a Job that the server refuses blocks that node alone', async () => {
    await edit({ nodes: ['Not_A_Node', 'worker-5'], services: ['check-cpu'] });
    await end('check-cpu on worker-5');
    await expectNodes({ Not_A_Node: 'Blocked check-cpu', 'worker-5': 'Succeeded' });
    expect((await status()).nodes[0].message).toMatch(/^Job.batch "check-cpu-Not_A_Node-\w+" is invalid/);
  });

  test('its Jobs go with the set, and it stops when asked', async () => {
    await plane.must('DELETE', SET);
    await eventually(async () => expect(await listed(JOBS)).toEqual([]));
    expect(await operator.end('SIGTERM')).toBe(0);
  });

  test('it was forbidden nothing, and its roles are those generated from the audit log', () => {
    expect(requests().filter(({ responseStatus }) => responseStatus?.code === 403)).toEqual([]);
    const flags = ['--audit-log', auditLog, '--user', `${namespace}/node-operator`, '--any-namespace'];
    const { status, stdout, stderr } = sccout(['generate', 'rbac', ...flags]);
    expect([status, stderr]).toEqual([0, '']);
    expect(loadAll(stdout)).toEqual(objectsIn('deploy/roles.yaml'));
    const compared = sccout(['generate', 'rbac', inExample('deploy'), ...flags, '--format', 'json']);
    expect(JSON.parse(compared.stdout)).toMatchObject({ items: [], unused: [] });
  });

  describe('offline', () => {
    const run = (...args: string[]) => sccout([...args, '-n', namespace], { cwd: inExample('') });
    const reportOf = (...args: string[]) => JSON.parse(run(...args, '--format', 'json').stdout);
    const BASIC = ['deploy', '--operands', 'jobs/basic.yaml'];
    const WITH_FPGA = ['deploy', 'fpga', '--operands', 'jobs'];

    test("the hardware service's SCC is the generated one", () => {
      const job = `job/${objectsIn('jobs/fpga.yaml')[0].metadata.name}`;
      const { stdout } = run('generate', 'scc', job, 'deploy', 'fpga/service.yaml', '--operands', 'jobs');
      expect(stdout).toBe(readFileSync(inExample('fpga/scc.yaml'), 'utf8'));
    });

    test.each([
      ['confined to its namespaces', BASIC, Array(3).fill('restricted-v2')],
      ['holds nodes', WITH_FPGA, [...Array(3).fill('restricted-v2'), 'fpga']],
    ])('check is clean where audit says "%s"', (verdict, input, sccs) => {
      const workloads = sccs.map((scc) => ({ scc }));
      expect(reportOf('check', ...input)).toMatchObject({ complete: true, findings: [], workloads });
      expect(reportOf('audit', ...input)).toMatchObject({ complete: true, audits: [{ verdict }] });
    });
  });
});
