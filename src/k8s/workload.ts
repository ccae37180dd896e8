import { type FieldPath, valueAt } from './field-path.js';
import { groupOf, type KubeObject } from './object.js';
import type { PodTemplate } from './pod.js';

interface PodKind {
  kind: string;
  /** The group that serves it today, then those that once did. */
  groups: readonly string[];
  resource: string;
  /** Where its pod template is. `*` stands for each item of a list or a map. */
  template: FieldPath;
  /** The account that creates its pods: `NAMESPACE/NAME`, or the name of one in `kube-system`. */
  controller?: string;
}

/** A kind that OpenShift itself serves. */
export interface WorkloadKind extends PodKind {
  addOn?: undefined;
}

/** A kind that an add-on serves. Only its pods are judged, since its schema and versions are the add-on's. */
export interface AddOnKind extends PodKind {
  /** How its pods are put together. With `tekton` and `workflow`, `template` leads to a spec in that project's own form. */
  addOn: 'template' | 'rollout' | 'knative' | 'tekton' | 'workflow' | 'configured';
  controller: string;
  otherTemplates?: readonly FieldPath[];
}

export const EACH = '*';

const SPEC = ['spec'];
const TEMPLATE = ['spec', 'template'];
const APPS = ['apps', 'extensions'];
const ARGO = ['argoproj.io'];
const KNATIVE = {
  groups: ['serving.knative.dev'],
  template: TEMPLATE,
  controller: 'replicaset-controller',
  addOn: 'knative',
} as const;
const ANALYSIS = {
  groups: ARGO,
  template: ['spec', 'metrics', EACH, 'provider', 'job', ...TEMPLATE],
  controller: 'job-controller',
  addOn: 'template',
} as const;
const WORKFLOW = { groups: ARGO, template: SPEC, controller: 'argo/argo', addOn: 'workflow' } as const;
const TEKTON = {
  groups: ['tekton.dev'],
  template: SPEC,
  controller: 'openshift-pipelines/tekton-pipelines-controller',
  addOn: 'tekton',
} as const;

// prettier-ignore
const POD_KINDS: readonly (WorkloadKind | AddOnKind)[] = [
  { kind: 'Pod', groups: [''], resource: 'pods', template: [] },
  { kind: 'Deployment', groups: APPS, resource: 'deployments', template: TEMPLATE, controller: 'replicaset-controller' },
  { kind: 'DaemonSet', groups: APPS, resource: 'daemonsets', template: TEMPLATE, controller: 'daemon-set-controller' },
  { kind: 'StatefulSet', groups: ['apps'], resource: 'statefulsets', template: TEMPLATE, controller: 'statefulset-controller' },
  { kind: 'ReplicaSet', groups: APPS, resource: 'replicasets', template: TEMPLATE, controller: 'replicaset-controller' },
  { kind: 'Job', groups: ['batch'], resource: 'jobs', template: TEMPLATE, controller: 'job-controller' },
  { kind: 'CronJob', groups: ['batch'], resource: 'cronjobs', template: ['spec', 'jobTemplate', ...TEMPLATE], controller: 'job-controller' },
  { kind: 'ReplicationController', groups: [''], resource: 'replicationcontrollers', template: TEMPLATE, controller: 'replication-controller' },
  { kind: 'DeploymentConfig', groups: ['apps.openshift.io', ''], resource: 'deploymentconfigs', template: TEMPLATE, controller: 'replication-controller' },
  { kind: 'Rollout', groups: ARGO, resource: 'rollouts', template: TEMPLATE, controller: 'replicaset-controller', addOn: 'rollout' },
  { kind: 'Experiment', groups: ARGO, resource: 'experiments', template: ['spec', 'templates', EACH, 'template'], controller: 'replicaset-controller', addOn: 'template' },
  { kind: 'AnalysisTemplate', resource: 'analysistemplates', ...ANALYSIS },
  { kind: 'ClusterAnalysisTemplate', resource: 'clusteranalysistemplates', ...ANALYSIS },
  { kind: 'AnalysisRun', resource: 'analysisruns', ...ANALYSIS },
  { kind: 'Workflow', resource: 'workflows', ...WORKFLOW },
  { kind: 'WorkflowTemplate', resource: 'workflowtemplates', ...WORKFLOW },
  { kind: 'ClusterWorkflowTemplate', resource: 'clusterworkflowtemplates', ...WORKFLOW },
  { kind: 'CronWorkflow', resource: 'cronworkflows', ...WORKFLOW, template: ['spec', 'workflowSpec'] },
  { kind: 'Service', resource: 'services', ...KNATIVE },
  { kind: 'Configuration', resource: 'configurations', ...KNATIVE },
  { kind: 'Task', resource: 'tasks', ...TEKTON },
  { kind: 'ClusterTask', resource: 'clustertasks', ...TEKTON },
  { kind: 'StepAction', resource: 'stepactions', ...TEKTON },
  { kind: 'Pipeline', resource: 'pipelines', ...TEKTON },
  { kind: 'TaskRun', resource: 'taskruns', ...TEKTON },
  { kind: 'PipelineRun', resource: 'pipelineruns', ...TEKTON },
  { kind: 'TriggerTemplate', resource: 'triggertemplates', ...TEKTON, groups: ['triggers.tekton.dev'] },
  { kind: 'ScaledJob', groups: ['keda.sh'], resource: 'scaledjobs', template: ['spec', 'jobTargetRef', 'template'], controller: 'job-controller', addOn: 'template' },
  { kind: 'JobSet', groups: ['jobset.x-k8s.io'], resource: 'jobsets', template: ['spec', 'replicatedJobs', EACH, 'template', ...TEMPLATE], controller: 'job-controller', addOn: 'template' },
];

export const WORKLOAD_KINDS = POD_KINDS.filter((row) => row.addOn === undefined);
export const ADD_ON_KINDS = POD_KINDS.filter((row) => row.addOn !== undefined);

const BY_KIND = new Map(WORKLOAD_KINDS.map((entry) => [entry.kind, entry]));
const ADD_ON_NAMES = new Set(ADD_ON_KINDS.map(({ kind }) => kind));

/** `configured` are the kinds that the user added. */
export function addOnKindOf(
  { apiVersion, kind }: { apiVersion: string; kind: string },
  configured: readonly AddOnKind[] = [],
): AddOnKind | undefined {
  const matches = (row: AddOnKind): boolean => row.kind === kind && row.groups.includes(groupOf(apiVersion));
  return (ADD_ON_NAMES.has(kind) ? ADD_ON_KINDS.find(matches) : undefined) ?? configured.find(matches);
}

/** Whether its containers are steps, which get their inputs and their account from a run. */
export const hasSteps = (kind: AddOnKind | undefined): boolean =>
  kind?.addOn === 'tekton' || kind?.addOn === 'workflow';

/** A custom resource that happens to be called `Job` or `StatefulSet` is no workload. */
export function workloadKindOf({ apiVersion, kind }: { apiVersion: string; kind: string }): WorkloadKind | undefined {
  const entry = BY_KIND.get(kind);
  return entry?.groups.includes(groupOf(apiVersion)) ? entry : undefined;
}

/** Where an object holds a pod; a PodTemplate holds one although nothing runs it. */
export function templatePathOf(object: KubeObject): FieldPath | undefined {
  return object.kind === 'PodTemplate' && object.apiVersion === 'v1' ? ['template'] : workloadKindOf(object)?.template;
}

/** The pod that a decoded object holds. It shares its fields with the object. */
export function templateOf(object: KubeObject): PodTemplate | undefined {
  const path = templatePathOf(object);
  const { metadata = {}, spec } = (path && (valueAt(object, path) as Partial<PodTemplate> | undefined)) ?? {};
  return spec && { metadata, spec };
}
