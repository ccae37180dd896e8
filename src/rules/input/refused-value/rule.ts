import type { RuleResult } from '../../../core/finding.js';
import type { Install } from '../../../core/install.js';
import { type Manifest, placeOf } from '../../../core/manifest.js';
import { type FieldPath, valueAt } from '../../../k8s/field-path.js';
import { hasForm, LABEL, type NameForm, refOf, SUBDOMAIN, titleOf } from '../../../k8s/object.js';
import { CONTAINER_LISTS } from '../../../k8s/pod.js';
import { mapOf, schemaViolationsOf, struct } from '../../../k8s/shape.js';
import { templateOf, templatePathOf } from '../../../k8s/workload.js';
import { isPlaceholder, isUnfilledName } from '../../placeholders.js';
import type { Rule } from '../../rule.js';
import { schemaViolationsIn, typeWords } from '../schema-violations.js';

type Words = Pick<RuleResult, 'label' | 'help'>;

function formFault(name: string, owner: string, form: NameForm): Words | undefined {
  if (hasForm(name, form) || isUnfilledName(name)) return undefined;
  const { longest, characters } = form;
  return name.length > longest
    ? { label: `the name of a ${owner} has at most ${longest} characters, not ${name.length}`, help: 'shorten it' }
    : {
        label: `this cannot be the name of a ${owner}`,
        help: `use ${characters}, with a letter or digit at each end`,
      };
}

function entryFault(name: string | undefined, owner: string, taken: ReadonlySet<string>): Words | undefined {
  if (!name) {
    const help = `add a name; if these lines belong to the ${owner} above, remove the dash before them`;
    return { label: `a ${owner} has no name`, help };
  }
  return (
    formFault(name, owner, LABEL) ??
    (taken.has(name) && LABEL.pattern.test(name)
      ? { label: `another ${owner} of the pod has this name`, help: 'rename or remove one of them' }
      : undefined)
  );
}

/** The names in a decoded workload that the server's validation refuses: its own, its containers' and its volumes'. */
function refusedNamesOf(manifest: Manifest): Omit<RuleResult, 'title'>[] {
  const { object } = manifest;
  const found: Omit<RuleResult, 'title'>[] = [];
  const report = (words: Words, path: FieldPath): void =>
    void found.push({ ...words, subject: 'name', place: placeOf(manifest, [...path, 'name']) });

  const own = object.metadata.name && formFault(object.metadata.name, object.kind, SUBDOMAIN);
  if (own) report(own, ['metadata']);

  const spec = templateOf(object)?.spec;
  for (const [owner, lists] of [
    ['container', CONTAINER_LISTS],
    ['volume', ['volumes']],
  ] as const) {
    const taken = new Set<string>();
    for (const list of lists) {
      spec?.[list]?.forEach(({ name }, index) => {
        const words = entryFault(name, owner, taken);
        if (words) report(words, [...(templatePathOf(object) ?? []), 'spec', list, index]);
        taken.add(name);
      });
    }
  }
  return found;
}

function refusal(manifest: Manifest, words: Omit<RuleResult, 'title'>): RuleResult {
  const object = refOf(manifest.object);
  return { title: `the server would refuse ${titleOf(object)}`, object, ...words };
}

const ANNOTATIONS_FILE = struct({ annotations: mapOf('string') });

/** These must be written as text. OLM's tools turn a number or boolean in any other annotation into text. */
const ONLY_TEXT =
  /^(?:operators\.operatorframework\.io\.bundle\.(?:package|channels|channel\.default)\.v1|com\.redhat\.openshift\.versions)$/;

/** The fields of a bundle's `metadata/annotations.yaml` that have the wrong type. */
function refusedAnnotationsOf({ bundleMetadata }: Install): RuleResult[] {
  if (!bundleMetadata) return [];
  const { value, origin } = bundleMetadata;
  return schemaViolationsOf(value ?? {}, ANNOTATIONS_FILE)
    .wrongTypes.filter(
      ({ path }) => path.length < 2 || typeof valueAt(value, path) === 'object' || ONLY_TEXT.test(String(path[1])),
    )
    .map((field) => ({ title: "the bundle's annotations cannot be read", ...typeWords({ origin }, field) }));
}

export const refusedValue: Rule<'input/refused-value'> = {
  id: 'input/refused-value',
  level: 'error',
  summary: 'A field that does not bear on the verdict has a type, or is a name, that the server would refuse.',
  isSameInEveryMode: true,
  *check(simulation) {
    for (const { manifest, wrongTypes } of schemaViolationsIn(simulation)) {
      for (const field of wrongTypes)
        if (!isPlaceholder(valueAt(manifest.object, field.path))) yield refusal(manifest, typeWords(manifest, field));
    }
    for (const { manifest } of simulation.workloads)
      for (const words of refusedNamesOf(manifest)) yield refusal(manifest, words);
    yield* refusedAnnotationsOf(simulation.expanded.install);
  },
};
