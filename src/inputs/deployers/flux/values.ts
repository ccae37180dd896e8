// A HelmRelease's values, in the order in which the controller merges them.
import type { DeployContext, UnknownSource, ValuesLayer } from '../../../core/deployed.js';
import { valueAt } from '../../../k8s/field-path.js';
import { isRecord } from '../../../k8s/object.js';
import { readDocuments } from '../../../yaml/read.js';
import type { Part } from './fields.js';
import { dataOf, type Entry, titleOfRef } from './references.js';

/** Charts often refuse to render without these, and any text does as well as the real one. */
const CREDENTIAL = /(?:password|secret|token|key|cert|crt)$/i;

function setLayer(ref: Part, key: string, text: string): ValuesLayer {
  const layer = { type: 'set', key, at: ref.place, isSecret: ref.text('kind') === 'Secret' } as const;
  if (ref.isOn('literal')) return { ...layer, value: text.replace(/[\\,[\]{}]/g, '\\$&'), isString: true };
  const isQuoted = /^(['"]).*\1$/s.test(text);
  return { ...layer, value: isQuoted ? text.replace(/^['"]+|(?<!['"])['"]+$/g, '') : text, isString: isQuoted };
}

function layerOf(ref: Part, data: Map<string, Entry> | undefined): ValuesLayer | UnknownSource | undefined {
  const [title, key] = [titleOfRef(ref), ref.text('valuesKey') ?? 'values.yaml'];
  const doubt = (reason: string, help: string): UnknownSource =>
    ref.unknown(`its values from ${title} ${reason}, and may change the verdict`, help);
  if (!data) return doubt('are not in the input', `give the file that holds ${title} too`);
  const entry = data.get(key);
  if (!entry && ref.isOn('optional')) return undefined;
  if (!entry) return doubt(`lack the key ${key}`, 'mend valuesKey: Flux installs nothing without that key');
  if (entry.text === undefined) return doubt('are encrypted', 'check a decrypted copy of the repository');
  const target = ref.text('targetPath');
  if (target) return setLayer(ref, target, entry.text);

  const { documents, problems } = readDocuments('', entry.text);
  const values = documents[0]?.value ?? {};
  if (problems.length > 0 || !isRecord(values)) return doubt('are no map in YAML', `mend the text under ${key}`);
  return { type: 'inline', values, at: entry.part.place, isText: true, isSecret: ref.text('kind') === 'Secret' };
}

function holds(values: unknown, key: string): boolean {
  const steps = key.replace(/\[.*/, '').split(/(?<!\\)\./);
  return (
    valueAt(
      values,
      steps.map((step) => step.replaceAll('\\', '')),
    ) !== undefined
  );
}

/** Later references win over earlier ones, and `values` over all but those with a `targetPath`. */
export function valuesOf(spec: Part, context: DeployContext): { layers: ValuesLayer[]; doubts: UnknownSource[] } {
  const [layers, last, doubts]: [ValuesLayer[], ValuesLayer[], UnknownSource[]] = [[], [], []];
  const values = spec.map('values');
  for (const ref of spec.items('valuesFrom')) {
    const layer = layerOf(ref, dataOf(ref, context));
    const target = ref.text('targetPath');
    if (layer?.type === 'unknown') {
      doubts.push(layer);
      if (target && CREDENTIAL.test(target)) layers.unshift(setLayer(ref, target, 'not-in-the-input'));
    } else if (layer) (target && holds(values, target) ? last : layers).push(layer);
  }
  if (values) layers.push({ type: 'inline', values, at: spec.at('values').place });
  return { layers: [...layers, ...last], doubts };
}
