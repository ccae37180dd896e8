// Reads the objects that a ConfigurationPolicy asks for, each with its place in the policy.
import { heldByDocument, heldByText } from '../../core/contents.js';
import type { Edit } from '../../core/edit.js';
import { type Manifest, type Place, placeOf } from '../../core/manifest.js';
import { type FieldPath, valueAt } from '../../k8s/field-path.js';
import { isRecord } from '../../k8s/object.js';
import { readDocuments } from '../../yaml/read.js';
import type { UnjudgedObject } from '../unjudged.js';

export interface ObjectTemplate {
  manifest: Manifest;
  /** Set for `mustonlyhave`, which replaces what the cluster has. `musthave` adds to it. */
  isWhole: boolean;
  /** Set if it applies to the existing objects that have certain labels. */
  hasSelector?: boolean;
}

export interface Templates {
  templates: ObjectTemplate[];
  unjudged: UnjudgedObject[];
}

export const RAW = 'object-templates-raw';
/** Each raw text is looked for in the whole policy, which takes too long in one that is larger than any in use. */
const MOST_SEARCHED = 300_000;
export const RESOLVE_HELP = 'resolve it with "policytools template-resolver", and give the result as a path';

/** An action that repeats lines, leaves them out, or stands for whole lines. */
const SHAPES_TEXT = /\{\{(?:hub)?-?\s*(?:if|range|with|define|block)\b|^[ \t]*(?:- +)?\{\{/m;

export const hasAction = (text: string): boolean => text.includes('{{');

export function itemsAt(value: unknown, ...path: FieldPath): unknown[] {
  const items = valueAt(value, path);
  return Array.isArray(items) ? items : [];
}

/** The controllers ignore the letter case of their keywords. */
export function wordAt(value: unknown, ...path: FieldPath): string {
  const word = valueAt(value, path);
  return typeof word === 'string' ? word.toLowerCase() : '';
}

function manifestOf(value: unknown, origin: Place): Manifest | undefined {
  if (!isRecord(value)) return undefined;
  const { apiVersion, kind, metadata } = value;
  if (typeof apiVersion !== 'string' || typeof kind !== 'string') return undefined;
  return { object: { ...value, apiVersion, kind, metadata: isRecord(metadata) ? metadata : {} }, origin };
}

export function objectAt(outer: Manifest, path: FieldPath): Manifest | undefined {
  const inner = manifestOf(valueAt(outer.object, path), placeOf(outer, path));
  const below = outer.moved?.filter((move) => path.every((step, index) => move.path[index] === step));
  return inner && { ...inner, moved: below?.map((move) => ({ ...move, path: move.path.slice(path.length) })) };
}

/** The lines of a literal block are YAML as they stand, so they can serve as a document of the same file. */
function placeOfText(raw: string, field: Place): Place {
  const { file, text, offset, line, isRendered } = field.document;
  const wanted = raw.trimEnd().split('\n');
  const lines = isRendered || text.length > MOST_SEARCHED ? [] : text.split('\n');
  const first = lines.findIndex(
    (_, at) => lines[at - 1]?.includes(RAW) && wanted.every((each, index) => lines[at + index]?.trim() === each.trim()),
  );
  if (first < 0) return field;
  const document = {
    file,
    text: lines.slice(first, first + wanted.length).join('\n'),
    offset: offset + lines.slice(0, first).join('\n').length + 1,
    line: line + first,
    column: 1,
  };
  return { document, path: [] };
}

function templatesIn(items: readonly unknown[], policy: Manifest, placeFor: (path: FieldPath) => Place): Templates {
  const found: Templates = { templates: [], unjudged: [] };
  for (const [index, item] of items.entries()) {
    const type = wordAt(item, 'complianceType');
    if (type === 'mustnothave') continue;
    const manifest = manifestOf(valueAt(item, ['objectDefinition']), placeFor([index, 'objectDefinition']));
    const hasSelector = isRecord(valueAt(item, ['objectSelector']));
    if (manifest && (type === 'musthave' || type === 'mustonlyhave'))
      found.templates.push({ manifest, isWhole: type === 'mustonlyhave', hasSelector });
    else {
      const holds = heldByDocument(item);
      const reason = 'one of its object templates has no valid complianceType, apiVersion or kind';
      if (holds) found.unjudged.push({ manifest: policy, holds, reason, help: 'mend that template', content: item });
    }
  }
  return found;
}

export function objectTemplatesOf(policy: Manifest): Templates {
  const raw = valueAt(policy.object, ['spec', RAW]);
  if (typeof raw !== 'string' || raw === '') {
    const list = ['spec', 'object-templates'];
    return templatesIn(itemsAt(policy.object, ...list), policy, (path) => placeOf(policy, [...list, ...path]));
  }
  const read = SHAPES_TEXT.test(raw) ? undefined : readDocuments('', raw);
  const items = read?.problems.length === 0 ? read.documents[0]?.value : undefined;
  if (Array.isArray(items)) {
    const list = placeOfText(raw, placeOf(policy, ['spec', RAW]));
    return templatesIn(items, policy, (path) => ({ ...list, path: [...list.path, ...path] }));
  }
  const holds = heldByText(raw);
  const why = hasAction(raw)
    ? { reason: `a template writes its ${RAW} on the cluster`, help: RESOLVE_HELP }
    : { reason: `its ${RAW} is no list in YAML`, help: 'mend that text' };
  return { templates: [], unjudged: holds ? [{ ...why, holds, manifest: policy, content: raw }] : [] };
}

/** An object beside a policy would stay on the hub. One that goes with an object of the policy becomes a template too. */
export function withinPolicy(edit: Edit): Edit {
  if (edit.op !== 'add' || edit.beside.path.at(-1) !== 'objectDefinition') return edit;
  const { document, path } = edit.beside;
  const value = { complianceType: 'musthave', objectDefinition: edit.object };
  return { op: 'append', place: { document, path: path.slice(0, -2) }, value };
}
