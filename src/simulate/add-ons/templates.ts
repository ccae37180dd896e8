// The kinds that hold an ordinary pod template.
import { type FieldPath, formatPath } from '../../k8s/field-path.js';
import { groupOf } from '../../k8s/object.js';
import { EACH, templatePathOf } from '../../k8s/workload.js';
import { Field } from './field.js';
import { PodDraft } from './pod-draft.js';
import type { DraftedPod, Reading } from './reading.js';

/** A custom resource may hold a pod's spec without a template around it. */
export const specOf = (template: Field): Field => (template.at('containers').exists ? template : template.at('spec'));

/** One of several templates goes by the name of the item that holds it, or else by its path. */
function partOf({ manifest, path }: Field, pattern: FieldPath): string {
  const item = path.slice(0, pattern.lastIndexOf(EACH) + 1);
  return new Field(manifest, item).at('name').text ?? formatPath(path);
}

function podOf(template: Field, { kind }: Reading, part?: string): DraftedPod {
  const spec = kind.addOn === 'configured' ? specOf(template) : template.at('spec');
  const draft = new PodDraft(template.implies({}));
  if (spec !== template) draft.set(['metadata'], template.at('metadata'));
  draft.set(['spec'], spec);
  const containers = kind.addOn === 'knative' ? spec.items('containers') : [];
  for (const [index, container] of containers.entries()) {
    const name = containers.length > 1 ? `user-container-${index}` : 'user-container';
    if (!container.at('name').exists) draft.put(['spec', 'containers', index, 'name'], name);
  }
  return { draft, source: template, part };
}

export function readTemplates(object: Field, reading: Reading): void {
  const paths = [reading.kind.template, ...(reading.kind.otherTemplates ?? [])];
  const isOnlyOne = paths.length === 1 && !reading.kind.template.includes(EACH);
  for (const path of paths)
    for (const template of object.all(path).filter(({ exists }) => exists || isOnlyOne))
      reading.add(() => podOf(template, reading, isOnlyOne ? undefined : partOf(template, path)));
}

/** A Rollout may take its template from a Deployment, a ReplicaSet or a PodTemplate. */
export function readRollout(rollout: Field, reading: Reading): void {
  const reference = rollout.at('spec', 'workloadRef');
  if (!reference.exists) return readTemplates(rollout, reading);
  const [apiVersion = 'apps/v1', kind = '', name] = ['apiVersion', 'kind', 'name'].map((key) => reference.at(key).text);
  const workload = reading.find(reference, { group: groupOf(apiVersion), kind, name });
  if (workload) reading.add(() => podOf(workload.at(...(templatePathOf(workload.manifest.object) ?? [])), reading));
}
