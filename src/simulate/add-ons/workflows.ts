// Argo Workflows makes one pod of each template that has a container, a script or a set of containers.
import type { Manifest } from '../../core/manifest.js';
import { valueAt } from '../../k8s/field-path.js';
import { isRecord } from '../../k8s/object.js';
import { EACH } from '../../k8s/workload.js';
import { readDocuments } from '../../yaml/read.js';
import { type Field, firstOf } from './field.js';
import { PodDraft } from './pod-draft.js';
import { type DraftedPod, filler, type Reading, valuesOf } from './reading.js';

const PARAMETER = /\{\{\s*((?:inputs|workflow)\.parameters\.)([\w-]+)\s*\}\}/g;
const BEARS_ON_ADMISSION = /securityContext|host[A-Z]|volumes|serviceAccount|^\s*\{\{[^{}]*\}\}\s*$/;
/** A template's own replace the workflow's whole. */
const POD_FIELDS = [
  'serviceAccountName',
  'securityContext',
  'automountServiceAccountToken',
  'nodeSelector',
  'tolerations',
  'affinity',
];
/** These run only Argo's executor, but with the template's settings for the pod. */
const EXECUTOR_ONLY = ['resource', 'data'];

/** The rules on a container's start take this form for a value that they do not know. */
const asUnknown = (text: string): string => text.replaceAll(/\{\{[^{}]*\}\}/g, () => '$(unknown)');

interface Workflow {
  /** A field of its spec, or else of the WorkflowTemplate that it is started from. */
  setting: (name: string) => Field;
  values: [string, string][];
}

function addContainers(draft: PodDraft, template: Field, defaults: Field): void {
  const containers = ['spec', 'containers'];
  for (const type of ['container', 'script'].filter((each) => template.at(each).exists)) {
    const path = draft.append(containers, template.at(type));
    draft.merge(path, defaults.at(type));
    draft.put([...path, 'name'], 'main');
    draft.put([...path, 'source'], undefined);
  }
  for (const container of template.items('containerSet', 'containers'))
    draft.merge([...draft.append(containers, container), 'volumeMounts'], template.at('containerSet', 'volumeMounts'));
  if (!draft.get(containers)) draft.append(containers, template.implies({ name: 'main' }));
  for (const holder of [template, defaults]) {
    draft.merge(containers, holder.at('sidecars'));
    draft.merge(['spec', 'initContainers'], holder.at('initContainers'));
  }
}

/** The pod gets only the volumes that it mounts. */
function addVolumes(draft: PodDraft, declared: readonly Field[], fill: (text: string) => string): void {
  const listAt = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
  const mounted = new Set(
    ['containers', 'initContainers']
      .flatMap((list) => listAt(draft.get(['spec', list])))
      .flatMap((container) => listAt(valueAt(container, ['volumeMounts'])))
      .map((mount) => fill(String(valueAt(mount, ['name'])))),
  );
  for (const volume of declared)
    if (mounted.delete(fill(volume.at('name').text ?? ''))) draft.append(['spec', 'volumes'], volume);
}

/** Argo adds emptyDir volumes for its executor and for input artifacts. */
function addOwnVolume(draft: PodDraft, template: Field): void {
  const name = 'var-run-argo';
  const artifacts = template.items('inputs', 'artifacts').flatMap((each) => each.at('path').text ?? []);
  const mounts = ['/var/run/argo', ...artifacts].map((mountPath) => ({ name, mountPath }));
  draft.append(['spec', 'volumes'], template.implies({ name, emptyDir: {} }));
  draft.merge(['spec', 'containers', 0, 'volumeMounts'], template.implies(mounts));
}

/** Whether the patch was applied, or can be left out. */
function applyPatch(draft: PodDraft, patch: Field, fill: (text: string) => string): boolean {
  const text = fill(patch.text ?? '');
  if (!BEARS_ON_ADMISSION.test(text)) return true;
  const value = readDocuments('', asUnknown(text)).documents[0]?.value;
  if (!isRecord(value) || /\$(?:patch|retainKeys)|\bnull\b/.test(text)) return false;
  draft.merge(['spec'], patch.implies(value), true);
  return true;
}

function podOfTemplate(template: Field, { setting, values }: Workflow, reading: Reading): PodDraft | undefined {
  const draft = new PodDraft(template.implies({}));
  const defaults = setting('templateDefaults');
  const own = (name: string): Field => firstOf(template.at(name), defaults.at(name));
  const ofWorkflow = filler(PARAMETER, new Map(values));
  const inputs = valuesOf(template.items('inputs', 'parameters'), ['value', 'default'], 'inputs.parameters.');
  const fill = filler(
    PARAMETER,
    new Map([...values, ...inputs.map(([name, value]) => [name, ofWorkflow(value)] as const)]),
  );

  addContainers(draft, template, defaults);
  for (const name of POD_FIELDS) draft.set(['spec', name], firstOf(own(name), setting(name)));
  for (const name of ['hostNetwork', 'dnsPolicy', 'dnsConfig']) draft.set(['spec', name], setting(name));
  draft.set(['metadata'], template.at('metadata'));
  for (const holder of [defaults.at('metadata'), setting('podMetadata')]) draft.merge(['metadata'], holder);
  const claims = setting('volumeClaimTemplates')
    .items()
    .map((claim) => {
      const name = claim.at('metadata', 'name').text;
      return claim.implies({ name, persistentVolumeClaim: { claimName: name } });
    });
  addVolumes(draft, [...own('volumes').items(), ...setting('volumes').items(), ...claims], fill);
  addOwnVolume(draft, template);
  draft.fill((text) => asUnknown(fill(text)));
  const unread = [setting('podSpecPatch'), own('podSpecPatch')].find((patch) => !applyPatch(draft, patch, fill));
  if (!unread) return draft;
  reading.skip(unread, 'what its podSpecPatch does is only known when it runs', 'check a pod that it has made');
  return undefined;
}

/** The steps, tasks and hooks by which a template or a spec calls templates. */
function callsOf(holder: Field): Field[] {
  const calls = [...holder.all(['steps', EACH, EACH]), ...holder.items('dag', 'tasks')];
  return [...calls, ...[holder, ...calls].flatMap((each) => each.all(['hooks', EACH]))];
}

function libraryOf(reference: Field, reading: Reading): Field | undefined {
  const kind = reference.at('clusterScope').value === true ? 'ClusterWorkflowTemplate' : 'WorkflowTemplate';
  return reading.find(reference, { group: 'argoproj.io', kind, name: reference.at('name').text })?.at('spec');
}

function templateNamed(spec: Field | undefined, name: Field): Field[] {
  return spec?.items('templates').filter((each) => name.exists && each.at('name').text === name.text) ?? [];
}

export function readWorkflow(object: Field, reading: Reading): void {
  const spec = object.at(...reading.kind.template);
  const reference = spec.at('workflowTemplateRef');
  const base = reference.exists ? libraryOf(reference, reading) : spec;
  if (!base) return;
  const workflow: Workflow = {
    setting: (name) => firstOf(spec.at(name), base.at(name)),
    values: [base, spec].flatMap((each) =>
      valuesOf(each.items('arguments', 'parameters'), ['value', 'default'], 'workflow.parameters.'),
    ),
  };

  // A template that is borrowed from another object runs with the settings of the workflow that calls it.
  const waiting = [base, ...base.items('templates')].map((template) => ({
    template,
    home: base,
    name: template.at('name').text,
  }));
  const seen = new Set<unknown>();
  for (const { template, home, name } of waiting) {
    if (seen.size === seen.add(template.value).size) continue;
    const through: Manifest[] = [...new Set([base, home].map(({ manifest }) => manifest))].filter(
      (each) => each !== object.manifest,
    );
    if (['container', 'script', 'containerSet', ...EXECUTOR_ONLY].some((type) => template.at(type).exists))
      reading.add((): DraftedPod | undefined => {
        const draft = podOfTemplate(template, workflow, reading);
        return draft && { draft, source: template, part: `template ${name}`, through };
      });
    for (const call of callsOf(template)) {
      if (call.at('inline').exists) waiting.push({ template: call.at('inline'), home, name: call.at('name').text });
      const borrowed = call.at('templateRef');
      const from = borrowed.exists ? libraryOf(borrowed, reading) : home;
      for (const called of templateNamed(from, (borrowed.exists ? borrowed : call).at('template')))
        waiting.push({ template: called, home: from!, name: called.at('name').text });
    }
  }
}
