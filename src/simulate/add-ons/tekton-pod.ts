// Tekton makes one pod of each task, with a container for each step and sidecar.
import type { Manifest } from '../../core/manifest.js';
import type { FieldPath } from '../../k8s/field-path.js';
import { type Field, firstOf } from './field.js';
import { PIPELINE_ACCOUNT } from './openshift-pipelines.js';
import { PodDraft } from './pod-draft.js';
import { type DraftedPod, filler, type Parameters, type Reading, valuesOf } from './reading.js';

/** `$(params.a)`, `$(params['a'])`, the older `$(inputs.params.a)`, and a TriggerTemplate's `$(tt.params.a)`. */
export const PARAMETER = /\$\((?:inputs\.|(tt\.))?params(?:\.|\[["'])([\w.-]+)(?:["']\])?\)/g;

const POD_TEMPLATE_FIELDS =
  'securityContext hostNetwork hostUsers nodeSelector tolerations affinity runtimeClassName automountServiceAccountToken dnsPolicy dnsConfig'.split(
    ' ',
  );

/** How a task is run. In each list, the one that wins comes first. */
export interface Run {
  /** Empty if nothing starts the task. */
  accounts: Field[];
  podTemplates: Field[];
  metadata: Field[];
  workspaces: Field[];
  values: Parameters;
  through: Manifest[];
  part?: string;
  /** Fills in the parameters of a TriggerTemplate. */
  fill?: (text: string) => string;
}

export const NO_RUN: Run = {
  accounts: [],
  podTemplates: [],
  metadata: [],
  workspaces: [],
  values: new Map(),
  through: [],
};

/** A spec's defaults count where the caller gives no value. */
export function withDefaults(spec: Field, given: Parameters, prefix = ''): Parameters {
  return new Map([
    ...valuesOf([...spec.items('inputs', 'params'), ...spec.items('params')], ['default'], prefix),
    ...given,
  ]);
}

export function passedBy(caller: Field, own: Parameters): [string, string][] {
  const fill = filler(PARAMETER, own);
  return valuesOf(caller.items('params'), ['value']).map(([name, value]) => [name, fill(value)]);
}

/** Of the resolvers, only `cluster` reads objects that an install may hold. */
export function resolve(reference: Field, usual: string, reading: Reading): Field | undefined {
  const resolver = reference.at('resolver').text;
  if (reference.at('bundle').exists || (resolver && resolver !== 'cluster')) {
    reading.skip(reference, `it runs a ${usual} that a resolver fetches`, `give that ${usual} as a path of its own`);
    return undefined;
  }
  if (!(reference.at('apiVersion').text ?? 'tekton.dev/').startsWith('tekton.dev/')) {
    reading.skip(reference, 'it runs a custom task', 'check the workloads that its controller makes');
    return undefined;
  }
  const params = new Map(passedBy(reference, new Map()));
  const target = resolver
    ? { kind: usual, name: params.get('name'), namespace: params.get('namespace') }
    : { kind: reference.at('kind').text === 'ClusterTask' ? 'ClusterTask' : usual, name: reference.at('name').text };
  return reading.find(reference, { group: 'tekton.dev', ...target });
}

function addContainer(draft: PodDraft, written: Field, name: string, template?: Field): FieldPath {
  const path = draft.append(['spec', 'containers'], written);
  if (template) draft.merge(path, template);
  draft.put([...path, 'name'], name);
  // A script takes the place of the image's entry point.
  if (draft.get([...path, 'script']))
    draft.set([...path, 'command'], written.at('script').implies([`/tekton/scripts/${name}`]));
  draft.put([...path, 'script'], undefined);
  return path;
}

/** Tekton adds volumes of these types, which an SCC must allow. Every step may write where they are mounted. */
function addOwnVolumes(draft: PodDraft, task: Field, steps: readonly FieldPath[]): void {
  const name = 'tekton-internal';
  const workspaces = task.items('workspaces').flatMap((each) => each.at('mountPath').text ?? []);
  const mounts = ['/tekton', '/workspace', ...workspaces].map((mountPath) => ({ name, mountPath }));
  draft.append(['spec', 'volumes'], task.implies({ name, emptyDir: {} }));
  draft.append(['spec', 'volumes'], task.implies({ name: `${name}-downward`, downwardAPI: {} }));
  for (const path of steps) draft.merge([...path, 'volumeMounts'], task.implies(mounts));
}

function addRun(draft: PodDraft, { accounts, podTemplates, metadata, workspaces, part }: Run): void {
  const account = ['spec', 'serviceAccountName'];
  if (accounts.length > 0) draft.set(account, firstOf(...accounts));
  if (!draft.get(account)) draft.put(account, PIPELINE_ACCOUNT);
  for (const name of podTemplates.length > 0 ? POD_TEMPLATE_FIELDS : [])
    draft.set(['spec', name], firstOf(...podTemplates.map((each) => each.at(name))));
  for (const each of podTemplates) draft.merge(['spec', 'volumes'], each.at('volumes'));
  // The metadata of a pipeline or its run goes to all its pods, so it is no place for what one of them needs.
  if (!part) draft.set(['metadata', 'annotations'], metadata[0]!.at('annotations'));
  for (const each of metadata)
    for (const name of ['labels', 'annotations'])
      draft.merge(['metadata', name], part ? each.at(name).implies(each.at(name).value) : each.at(name));
  for (const workspace of workspaces) {
    const path = draft.append(['spec', 'volumes'], workspace);
    draft.put([...path, 'name'], `ws-${workspace.at('name').text ?? ''}`);
    if (workspace.at('volumeClaimTemplate').exists)
      draft.put([...path, 'persistentVolumeClaim'], { claimName: 'workspace' });
  }
}

/** `task` is the spec of a task, or that of a StepAction, which is then the only step. */
export function podOfTask(task: Field, run: Run, reading: Reading): DraftedPod | undefined {
  const draft = new PodDraft(task.implies({}));
  const values = withDefaults(task, run.values);
  const through = [...run.through];
  const written = task.manifest.object.kind === 'StepAction' ? [task] : task.items('steps');
  const steps = written.flatMap((step, index) => {
    const action = step.at('ref').exists ? resolve(step.at('ref'), 'StepAction', reading)?.at('spec') : step;
    if (!action) return [];
    const path = addContainer(
      draft,
      action,
      `step-${step.at('name').text ?? `unnamed-${index}`}`,
      task.at('stepTemplate'),
    );
    if (action !== step) {
      through.push(action.manifest);
      draft.fill(filler(PARAMETER, withDefaults(action, new Map(passedBy(step, values)))), path);
    }
    return [path];
  });
  if (steps.length === 0 && written.length > 0) return undefined;
  for (const sidecar of task.items('sidecars'))
    addContainer(draft, sidecar, `sidecar-${sidecar.at('name').text ?? ''}`);
  draft.merge(['spec', 'volumes'], task.at('volumes'));
  addRun(draft, run);
  addOwnVolumes(draft, task, steps);
  draft.fill(filler(PARAMETER, values));
  if (run.fill) draft.fill(run.fill);
  return { draft, source: task, part: run.part, through };
}
