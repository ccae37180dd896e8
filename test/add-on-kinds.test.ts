import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { audit, check, generateScc } from '../src/index.js';
import { auditObjects } from './support/audit.js';
import { folderWith, sccout } from './support/files.js';
import { fixed } from './support/fixing.js';
import { adminBinding } from './support/hiding-places.js';
import { account, checkObjects, deployment, namespace, podSpec, stockGrant, yamlOf } from './support/manifests.js';

const custom =
  (apiVersion: string) =>
  (kind: string, spec: object, name = 'x') => ({ apiVersion, kind, metadata: { name }, spec });
const argo = custom('argoproj.io/v1alpha1');
const tekton = custom('tekton.dev/v1');
const knative = custom('serving.knative.dev/v1');
const example = custom('example.com/v1');

const PRIVILEGED = { securityContext: { privileged: true } };
const FIXED_UID = { securityContext: { runAsUser: 1234 } };
const template = (container = {}) => ({ spec: podSpec({}, container) });
const job = (container = {}) => ({ spec: { template: template(container) } });
const step = (fields = {}) => ({ name: 'one', image: 'app', ...fields });
const task = (fields = {}, name = 'bake') => tekton('Task', { steps: [step(fields)] }, name);
const workflow = (container = {}, spec = {}, own = {}) => ({
  templates: [{ name: 'main', container: { image: 'app', ...container }, ...own }],
  ...spec,
});
const verdictsOf = ({ workloads }) =>
  workloads.map(({ kind, part, serviceAccount, scc }) =>
    [kind, part, serviceAccount, scc ?? 'refused'].filter(Boolean).join(' '),
  );
const reasonsOf = ({ unjudged }) => unjudged.map(({ reason }) => reason);

describe.each<[string, (container: object) => object, string]>([
  ['Rollout', (each) => argo('Rollout', { template: template(each) }), 'replicaset-controller'],
  [
    'Experiment',
    (each) => argo('Experiment', { templates: [{ name: 'a', template: template(each) }] }),
    'replicaset-controller',
  ],
  [
    'AnalysisTemplate',
    (each) => argo('AnalysisTemplate', { metrics: [{ name: 'a', provider: { job: job(each) } }, { name: 'b' }] }),
    'job-controller',
  ],
  ['Workflow', (each) => argo('Workflow', workflow(each)), 'argo'],
  ['WorkflowTemplate', (each) => argo('WorkflowTemplate', { templates: [{ name: 'a', script: step(each) }] }), 'argo'],
  [
    'ClusterWorkflowTemplate',
    (each) =>
      argo('ClusterWorkflowTemplate', { templates: [{ name: 'a', containerSet: { containers: [step(each)] } }] }),
    'argo',
  ],
  ['CronWorkflow', (each) => argo('CronWorkflow', { workflowSpec: workflow(each) }), 'argo'],
  [
    'Service',
    (each) => knative('Service', { template: { spec: { containers: [{ image: 'app', ...each }] } } }),
    'replicaset-controller',
  ],
  ['Configuration', (each) => knative('Configuration', { template: template(each) }), 'replicaset-controller'],
  ['Task', (each) => task(each), 'tekton-pipelines-controller'],
  [
    'ClusterTask',
    (each) => tekton('ClusterTask', { steps: [step()], sidecars: [step(each)] }),
    'tekton-pipelines-controller',
  ],
  ['StepAction', (each) => tekton('StepAction', { image: 'app', ...each }), 'tekton-pipelines-controller'],
  [
    'Pipeline',
    (each) => tekton('Pipeline', { finally: [{ name: 'a', taskSpec: { steps: [step(each)] } }] }),
    'tekton-pipelines-controller',
  ],
  [
    'TaskRun',
    (each) => tekton('TaskRun', { taskSpec: { stepTemplate: each, steps: [step()] } }),
    'tekton-pipelines-controller',
  ],
  [
    'ScaledJob',
    (each) => custom('keda.sh/v1alpha1')('ScaledJob', { jobTargetRef: { template: template(each) } }),
    'job-controller',
  ],
  [
    'JobSet',
    (each) => custom('jobset.x-k8s.io/v1alpha2')('JobSet', { replicatedJobs: [{ name: 'a', template: job(each) }] }),
    'job-controller',
  ],
])('%s', (kind, objectWith, controller) => {
  test('is admitted in silence, and refused at the line as written', async () => {
    const plain = await checkObjects([objectWith({})], { explain: true });
    expect(plain).toMatchObject({ findings: [], unjudged: [], workloads: [{ kind, admitted: true }] });
    expect(JSON.stringify(plain.workloads[0].explanation)).toContain(`:${controller}"`);
    const { findings } = await checkObjects([objectWith(PRIVILEGED)]);
    expect(findings).toMatchObject([{ rule: 'scc/rejected', at: 'privileged: true', object: { kind } }]);
  });

  test('is named if its fields have any other shape', async () => {
    const { findings, unjudged } = await checkObjects([objectWith({ securityContext: 'none' })]);
    expect([findings, reasonsOf({ unjudged })]).toEqual([[], ['its securityContext is a string']]);
  });
});

describe('pod templates', () => {
  test("Knative's Service is not the core one", async () => {
    const core = custom('v1')('Service', { ports: [{ port: 80 }] });
    const report = await checkObjects([core, knative('Service', { template: template() })]);
    expect([report.findings, verdictsOf(report)]).toEqual([[], ['Service default restricted-v2']]);
  });

  test('a Rollout takes the template that it refers to', async () => {
    const rollout = argo('Rollout', { workloadRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'app' } });
    expect((await checkObjects([rollout, deployment({}, PRIVILEGED)])).sccs).toEqual([null, null]);
    expect(reasonsOf(await checkObjects([rollout]))).toEqual(['it refers to a Deployment that is not in the input']);
  });

  test('an installer who is no admin need not define the kind', async () => {
    const { workloads } = await checkObjects([argo('Rollout', { template: template() })], { as: 'ann' });
    expect(workloads).toMatchObject([{ admitted: true }]);
  });

  test('a workload beside an ACM policy has none of its grants', async () => {
    const templates = [{ complianceType: 'musthave', objectDefinition: stockGrant('privileged') }];
    const policy = custom('policy.open-cluster-management.io/v1')('ConfigurationPolicy', {
      remediationAction: 'enforce',
      namespaceSelector: { include: ['demo'] },
      'object-templates': templates,
    });
    const rollout = argo('Rollout', { template: { spec: podSpec({ serviceAccountName: 'app' }, PRIVILEGED) } });
    const { findings } = await checkObjects([policy, rollout, account()]);
    expect(findings).toMatchObject([
      { rule: 'scc/rejected', help: expect.stringContaining('add-scc-to-user privileged') },
    ]);
  });

  test('fix and generate scc write into the template', async () => {
    const { sccs, find } = await fixed([knative('Service', { template: template(FIXED_UID) })]);
    expect([sccs, find('Service').spec.template.spec.containers[0].securityContext]).toEqual([
      ['restricted-v2'],
      { runAsNonRoot: true },
    ]);
    const stdin = yamlOf(argo('Rollout', { template: template(PRIVILEGED) }));
    const { patch } = await generateScc('Rollout/x', { paths: ['-'], stdin });
    expect(patch).toMatchObject({ spec: { template: { spec: { serviceAccountName: 'x' } } } });
  });
});

describe('Tekton', () => {
  const run = (spec = {}) => tekton('TaskRun', { taskRef: { name: 'bake' }, ...spec });
  const GRANTED = [account(), stockGrant('privileged')];

  test('pipelines-scc allows root and SETFCAP, unless the namespace names another SCC', async () => {
    const root = task({ securityContext: { runAsUser: 0, capabilities: { add: ['SETFCAP'] } } });
    expect(verdictsOf(await checkObjects([root]))).toEqual(['Task pipeline pipelines-scc']);
    expect(verdictsOf(await checkObjects([root, account('pipeline')]))).toEqual(['Task pipeline pipelines-scc']);
    const annotated = namespace({ annotations: { 'operator.tekton.dev/scc': 'restricted-v2' } });
    expect((await checkObjects([root, annotated])).sccs).toEqual([null]);
  });

  test('a Task is judged as its run starts it', async () => {
    const report = await checkObjects([task(PRIVILEGED), run({ serviceAccountName: 'app' }), ...GRANTED]);
    expect([report.findings, verdictsOf(report)]).toEqual([[], ['TaskRun app privileged', 'Task app privileged']]);
    const { findings } = await checkObjects([task(), run({ podTemplate: { hostNetwork: true } })]);
    expect(findings).toMatchObject([{ at: 'hostNetwork: true' }]);
  });

  test("each task of a pipeline has its own account, or else the run's", async () => {
    const tasks = ['a', 'b'].map((name) => ({ name, taskRef: { name: 'bake' } }));
    const taskRunSpecs = [{ pipelineTaskName: 'b', serviceAccountName: 'app' }];
    const objects = [
      task(PRIVILEGED),
      tekton('Pipeline', { tasks }),
      tekton('PipelineRun', { pipelineRef: { name: 'x' }, taskRunSpecs }),
    ];
    expect(
      verdictsOf(await checkObjects([...objects, ...GRANTED])).filter((each) => each.startsWith('PipelineRun')),
    ).toEqual(['PipelineRun task a pipeline refused', 'PipelineRun task b app privileged']);
  });

  test('a TriggerTemplate is judged by its runs and its defaults', async () => {
    const trigger = custom('triggers.tekton.dev/v1beta1')('TriggerTemplate', {
      params: [{ name: 'as', default: 'app' }],
      resourcetemplates: [run({ serviceAccountName: '$(tt.params.as)' })],
    });
    const report = await checkObjects([task(PRIVILEGED), trigger, ...GRANTED]);
    expect(report).toMatchObject({ findings: [], unjudged: [], sccs: ['privileged', 'privileged'] });
  });

  test('a step overrides its template, and takes a StepAction', async () => {
    const steps = [step({ securityContext: { privileged: false } })];
    expect((await checkObjects([tekton('Task', { stepTemplate: PRIVILEGED, steps })])).findings).toEqual([]);
    const { findings } = await checkObjects([
      tekton('Task', { steps: [{ ref: { name: 'x' } }] }),
      tekton('StepAction', step(PRIVILEGED)),
    ]);
    expect(findings).toMatchObject([{ object: { kind: 'Task' }, at: 'privileged: true' }]);
  });

  test('a parameter has its value or default, and otherwise leaves the pod undecided', async () => {
    const adding = (param = {}) =>
      tekton(
        'Task',
        {
          params: [{ name: 'c', ...param }],
          steps: [step({ securityContext: { capabilities: { add: ['$(params.c)'] } } })],
        },
        'bake',
      );
    expect((await checkObjects([adding({ default: 'SETFCAP' })])).sccs).toEqual(['pipelines-scc']);
    expect(
      (await checkObjects([adding({ default: 'SETFCAP' }), run({ params: [{ name: 'c', value: 'SYS_ADMIN' }] })])).sccs,
    ).toEqual([null, null]);
    expect(await checkObjects([adding()])).toMatchObject({
      workloads: [],
      findings: [],
      unjudged: [{ reason: expect.stringMatching(/parameter/) }],
    });
  });

  test.each([
    [[run()], 'it refers to a Task that is not in the input'],
    [[run({ taskRef: { resolver: 'git' } })], 'it runs a Task that a resolver fetches'],
    [[task(), run({ serviceAccountName: 'absent' })], 'it runs as an account that is not in the input'],
    [
      [task({ script: `oc apply -f - <<END\n${yamlOf(adminBinding())}END` })],
      'it holds roles or bindings, which a controller may create',
    ],
  ])('names what it cannot judge: %#', async (objects, reason) => {
    const report = await checkObjects(objects);
    expect([report.findings, reasonsOf(report)]).toEqual([[], [reason]]);
  });

  test('a Task is judged on its own if its run is not', async () => {
    expect(verdictsOf(await checkObjects([task(), run({ serviceAccountName: 'absent' })]))).toEqual([
      'Task pipeline pipelines-scc',
    ]);
  });

  test('a run takes the nearest version of its Task', async () => {
    const root = folderWith({
      'a/task.yaml': yamlOf(task(PRIVILEGED)),
      'b/task.yaml': yamlOf(task()),
      'b/run.yaml': yamlOf(run()),
    });
    expect(verdictsOf(await check({ paths: [root] }))).toContain('TaskRun pipeline pipelines-scc');
  });

  test("a script takes the place of its image's entry point", async () => {
    expect((await checkObjects([task({ image: 'nginx', script: 'true', ...FIXED_UID })])).findings).toEqual([]);
  });

  test('fix grants nothing to the account that all runs share', async () => {
    const { read, left } = await fixed([task(PRIVILEGED)], { allowGrants: true });
    expect([read(), left]).toEqual([[task(PRIVILEGED)], ['scc/rejected']]);
    const own = await fixed([task(PRIVILEGED), run({ serviceAccountName: 'app' }), account()], { allowGrants: true });
    expect([own.left, own.find('Task')]).toEqual([[], task(PRIVILEGED)]);
  });

  test("audit does not put OpenShift Pipelines' own grant down to the install", async () => {
    expect(await auditObjects([task()])).toMatchObject({ findings: [] });
  });
});

describe('Argo Workflows', () => {
  const sccsOf = async (...objects) => (await checkObjects(objects)).sccs;
  const HOST = { volumes: [{ name: 'host', hostPath: { path: '/data' } }] };

  test("a template's security context replaces the workflow's", async () => {
    expect(await sccsOf(argo('Workflow', workflow({}, FIXED_UID)))).toEqual([null]);
    expect(
      await sccsOf(argo('Workflow', workflow({}, FIXED_UID, { securityContext: { runAsNonRoot: true } }))),
    ).toEqual(['restricted-v2']);
  });

  test('a pod has only the volumes that it mounts', async () => {
    expect(await sccsOf(argo('Workflow', workflow({}, HOST)))).toEqual(['restricted-v2']);
    expect(
      await sccsOf(argo('Workflow', workflow({ volumeMounts: [{ name: 'host', mountPath: '/data' }] }, HOST))),
    ).toEqual([null]);
  });

  test('a podSpecPatch is applied, or named', async () => {
    const patched = (podSpecPatch: string) => checkObjects([argo('Workflow', workflow({}, { podSpecPatch }))]);
    expect((await patched(JSON.stringify({ containers: [{ name: 'main', ...PRIVILEGED }] }))).sccs).toEqual([null]);
    expect(await patched('{{workflow.parameters.patch}}')).toMatchObject({
      workloads: [],
      unjudged: [{ reason: expect.stringMatching(/podSpecPatch/) }],
    });
  });

  test.each([
    { workflowTemplateRef: { name: 'library' } },
    { templates: [{ name: 'a', steps: [[{ name: 'b', templateRef: { name: 'library', template: 'main' } }]] }] },
  ])('a borrowed template runs as its caller: %j', async (spec) => {
    const objects = [
      argo('WorkflowTemplate', workflow(PRIVILEGED), 'library'),
      argo('Workflow', { serviceAccountName: 'app', ...spec }),
    ];
    const report = await checkObjects([...objects, account(), stockGrant('privileged')]);
    expect([report.findings, verdictsOf(report)]).toEqual([
      [],
      ['Workflow template main app privileged', 'WorkflowTemplate app privileged'],
    ]);
  });

  test('templates that call each other are judged once', async () => {
    const calling = (name: string, other: string) =>
      argo(
        'WorkflowTemplate',
        workflow({}, {}, { hooks: { exit: { templateRef: { name: other, template: 'main' } } } }),
        name,
      );
    expect((await checkObjects([calling('a', 'b'), calling('b', 'a')])).unjudged).toEqual([]);
  });

  test('a path that is only known in a run is not said to be unwritable', async () => {
    const container = { image: 'busybox', command: ['sh', '-c', 'echo > {{outputs.parameters.a.path}}'] };
    expect((await checkObjects([argo('Workflow', workflow(container))])).findings).toEqual([]);
  });

  test('fix mends what several pods share, and moves none to an account without rights', async () => {
    const templates = ['a', 'b'].map((name) => ({ name, container: { image: 'app' } }));
    expect((await fixed([argo('Workflow', { ...FIXED_UID, templates })])).sccs).toEqual([
      'restricted-v2',
      'restricted-v2',
    ]);
    expect((await fixed([argo('Workflow', workflow(PRIVILEGED))], { allowGrants: true })).accounts).toEqual([
      'default',
    ]);
  });
});

describe('a configured kind', () => {
  const kindWith = (template: string | string[]) => [{ group: 'example.com', kind: 'Worker', template }];
  const worker = (spec: object) => example('Worker', spec);

  test.each([
    ['spec.pod', { pod: template(PRIVILEGED) }],
    ['spec', podSpec({}, PRIVILEGED)],
    ['spec.pools[*].pod', { pools: [{ pod: template(PRIVILEGED) }] }],
    ['spec.roles.*', { roles: { chief: template(PRIVILEGED) } }],
    [['spec.a', 'spec.b'], { b: template(PRIVILEGED) }],
  ])('is judged at %j', async (path, spec) => {
    const report = await checkObjects([worker(spec)], { kinds: kindWith(path) });
    expect(report).toMatchObject({ findings: [{ at: 'privileged: true' }], unjudged: [] });
  });

  test.each([
    ['pods', { pod: template(), other: template(PRIVILEGED) }],
    ['pods', { pod: { spec: { ...podSpec(), other: template(PRIVILEGED) } } }],
    ['pods', {}],
    ['rights', { pod: template(), role: 'cluster-admin' }],
  ])('still has its other %s named: %#', async (holds, spec) => {
    expect((await checkObjects([worker(spec)], { kinds: kindWith('spec.pod') })).unjudged).toMatchObject([{ holds }]);
  });

  test('has no effect on an audit if its file was only found', async () => {
    const objects = yamlOf(worker({ pod: template() }), account(), stockGrant('privileged'));
    const cwd = folderWith({ 'app.yaml': objects, 'sccout.yaml': yamlOf({ kinds: kindWith('spec.pod') }) });
    expect(sccout(['check'], { cwd }).stdout).toContain('1 workload: 1 admitted');
    expect(sccout(['audit'], { cwd }).stdout).toMatch(/not judged[^]*Its kinds had no effect/);
    expect((await audit({ config: join(cwd, 'sccout.yaml') })).unjudged).toEqual([]);
  });

  test.each([
    [{ group: 'example.com/v1' }, 'sccout.yaml:2.*without a version'],
    [{ template: 'spec..pod' }, 'sccout.yaml:4.*path to a pod template'],
    [{ group: 'tekton.dev', kind: 'Task' }, 'judged already'],
    [{ tempalte: 'spec' }, 'did you mean "template"'],
  ])('is refused with %j', (fields, message) => {
    const cwd = folderWith({ 'sccout.yaml': yamlOf({ kinds: [{ ...kindWith('spec.pod')[0], ...fields }] }) });
    expect(sccout(['check'], { cwd })).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  });
});
