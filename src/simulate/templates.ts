import { jsonIn } from '../core/json.js';
import { type Manifest, placeOf } from '../core/manifest.js';
import { UsageError } from '../core/usage-error.js';
import type { FieldPath } from '../k8s/field-path.js';
import { groupOf, isRecord, type KubeObject } from '../k8s/object.js';
import { conform, listOf, mapOf, struct, type WrongType } from '../k8s/shape.js';
import { generatedValue } from './generated-values.js';
import type { InputFault } from './simulation.js';

interface Template {
  objects?: Partial<KubeObject>[];
  labels?: Record<string, string>;
  parameters?: { name?: string; value?: string; generate?: string; from?: string; required?: boolean }[];
}

type Lookup = (name: string) => string | undefined;

const OBJECT = struct({ apiVersion: 'string', kind: 'string', metadata: struct() });
const OBJECTS = listOf(OBJECT);
const LIST = struct({ items: OBJECTS });
const TEMPLATE = struct({
  metadata: struct({ name: 'string' }),
  objects: OBJECTS,
  labels: mapOf('string'),
  parameters: listOf(
    struct({ name: 'string', value: 'string', generate: 'string', from: 'string', required: 'boolean' }),
  ),
});

const MAX_SUBSTITUTED = 8_000_000;
const AS_TEXT = /\$\{(\w+)\}/g;
const AS_JSON = /^\$\{\{(\w+)\}\}$/;

export function isTemplate({ apiVersion, kind }: KubeObject): boolean {
  return kind === 'Template' && ['template.openshift.io', ''].includes(groupOf(apiVersion));
}

/** Looks parameters up, and refuses a Template that they make too large. */
function boundedLookup(values: ReadonlyMap<string, string>, { origin: { document } }: Manifest): Lookup {
  let left = MAX_SUBSTITUTED;
  return (name) => {
    const value = values.get(name);
    if ((left -= value?.length ?? 0) >= 0) return value;
    const limit = `the limit of ${MAX_SUBSTITUTED / 1e6} million characters`;
    throw new UsageError(`${document.file}:${document.line}: parameters expand this Template by more than ${limit}`);
  };
}

function substitute(node: unknown, valueOf: Lookup): unknown {
  const inText = (text: string): string =>
    text.replace(AS_TEXT, (reference, name: string) => valueOf(name) ?? reference);
  if (Array.isArray(node)) return node.map((item) => substitute(item, valueOf));
  if (isRecord(node))
    return Object.fromEntries(Object.entries(node).map(([key, value]) => [inText(key), substitute(value, valueOf)]));
  if (typeof node !== 'string') return node;
  const whole = valueOf(AS_JSON.exec(node)?.[1] ?? '');
  if (whole === undefined) return inText(node);
  const json = jsonIn(whole);
  return json === undefined ? whole : json;
}

export interface Processed {
  manifests: Manifest[];
  faults: InputFault[];
  parameters: string[];
}

/** What `oc process` makes of a Template. A required parameter without a value stays as it is written. */
export function processTemplate(manifest: Manifest, given: Readonly<Record<string, string>>): Processed {
  const { value, wrongTypes } = conform(manifest.object, TEMPLATE);
  const { objects = [], labels, parameters = [] } = value as Template;
  const faults: InputFault[] = [];
  const addWrongTypes = (fields: readonly WrongType[], at: FieldPath): void => {
    for (const field of fields)
      faults.push({ type: 'wrong-type', manifest, field: { ...field, path: [...at, ...field.path] } });
  };
  addWrongTypes(wrongTypes, []);

  const values = new Map<string, string>();
  for (const [index, { name = '', value: preset, generate, from = '', required }] of parameters.entries()) {
    if (!name) continue;
    const written = (Object.hasOwn(given, name) ? given[name] : preset) ?? '';
    const isKnown = generate === 'expression';
    const chosen = written || !generate ? written : isKnown ? generatedValue(name, from) : undefined;
    const field = chosen !== undefined ? 'name' : isKnown ? 'from' : 'generate';
    if (chosen || (chosen === '' && !required)) values.set(name, chosen);
    else faults.push({ type: 'missing-parameter', manifest, name, path: ['parameters', index, field] });
  }

  const valueOf = boundedLookup(values, manifest);
  const expand = (written: Partial<KubeObject>, path: FieldPath): Manifest[] => {
    const { apiVersion, kind, metadata = {}, ...body } = written;
    if (!apiVersion || !kind) {
      faults.push({ type: 'missing-field', manifest, path: [...path, kind ? 'apiVersion' : 'kind'] });
      return [];
    }
    if (kind === 'List') {
      const list = conform(written, LIST);
      addWrongTypes(list.wrongTypes, path);
      const { items = [] } = list.value as { items?: Partial<KubeObject>[] };
      return items.flatMap((item, index) => expand(item, [...path, 'items', index]));
    }
    // Processing drops a namespace unless a parameter supplies it.
    if (typeof metadata.namespace === 'string' && !metadata.namespace.includes('${')) delete metadata.namespace;
    if (labels) metadata.labels = { ...metadata.labels, ...labels };
    const object = substitute({ apiVersion, kind, metadata, ...body }, valueOf) as KubeObject;
    // A parameter may have put anything in the place of these two.
    const { wrongTypes: wrong } = conform({ apiVersion: object.apiVersion ?? 0, kind: object.kind ?? 0 }, OBJECT);
    addWrongTypes(wrong, path);
    if (wrong.length > 0) return [];
    return [{ object, origin: placeOf(manifest, path) }];
  };
  const manifests = objects.flatMap((object, index) => expand(object, ['objects', index]));
  return { manifests, faults, parameters: parameters.map(({ name = '' }) => name) };
}
