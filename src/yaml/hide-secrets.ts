import { isMap, isPair, isScalar, isSeq, parseDocument, type Scalar, type YAMLMap } from 'yaml';
import type { FieldPath } from '../k8s/field-path.js';
import { isHarmless } from './harmless-fields.js';
import { type Span, withLineFeeds } from './lines.js';

/** Text that is not known to be harmless. A scalar's `value` is the same however it is quoted. */
export interface HiddenSpan extends Span {
  value?: string;
}

const ACTION = /\{\{(?:(?!\{\{)[^])*?\}\}/g;
/** What an action may hold and still have no text of its own, which could be a secret. */
const HARMLESS_IN_ACTION =
  /\b(?:include|template|define|Has) +"[\w./-]+"|\bn?indent +\d+|[.$][\w.]*|\b(?:if|else|end|range|with|and|or|not|eq|ne|default|empty|hasKey|omit|dict|list|tpl|toYaml|toJson|quote|int|trim|true|false)\b|[\s{}|(),:=-]/g;
const PLAIN_KEY = /^[\w./<$-]+$/;
const BLOCK_HEADER = /^[|>][\d+-]*/;
const INLINE_PATCHES = new Set<unknown>(['patch', 'patchesStrategicMerge']);
/** A line that is harmless wherever it stands, if its key is. */
const SIMPLE_LINE = /^[\s-]*"?(\w+)"?: +(\d+|true|false),?\s*$/;

const holdsYaml = (path: FieldPath): boolean =>
  INLINE_PATCHES.has(path.at(-1)) || (path.at(-1) === 'values' && path.at(-2) === 'helm');

function* matchesOf(pattern: RegExp, text: string, offset: number): Generator<Span & { text: string }> {
  for (const { 0: found, index } of text.matchAll(pattern))
    yield { start: offset + index, end: offset + index + found.length, text: found };
}

/** In a JSON patch, `value` is the field that `path` points at. */
function pointerOf(map: YAMLMap): string[] | undefined {
  const pointer = map.get('path');
  if (!map.has('op') || typeof pointer !== 'string' || !/^\/[\w./~-]*$/.test(pointer)) return undefined;
  const steps = pointer.split('/').filter((step) => !/^(?:\d*|-)$/.test(step));
  return steps.map((step) => step.replaceAll('~1', '/'));
}

/** Every scalar of a node in text order, with its path, or a boolean if it is already known whether it may show. */
function* scalarsOf(node: unknown, path: FieldPath | boolean): Generator<[Scalar, FieldPath | boolean]> {
  if (isScalar(node)) yield [node, path];
  if (!isSeq(node) && !isMap(node)) return;
  const pointer = isMap(node) && Array.isArray(path) ? pointerOf(node) : undefined;
  for (const item of node.items) {
    if (!isPair(item)) {
      yield* scalarsOf(item, path);
      continue;
    }
    const key = isScalar(item.key) ? String(item.key.value) : '';
    // A key without a colon is just text, as in `{a: b, c}`.
    yield* scalarsOf(item.key, path !== false && item.value !== null && PLAIN_KEY.test(key));
    if (typeof path === 'boolean') yield* scalarsOf(item.value, false);
    else if (pointer && key === 'value') yield* scalarsOf(item.value, [...path, ...pointer]);
    else if (pointer && isScalar(item.value) && /^(?:op|path)$/.test(key)) yield [item.value, true];
    else yield* scalarsOf(item.value, [...path, key]);
  }
}

function* hiddenInScalar(
  scalar: Scalar,
  path: FieldPath | boolean,
  text: string,
  offset: number,
): Generator<HiddenSpan> {
  const [start, end] = scalar.range!;
  const value = String(scalar.value);
  const written = text.slice(start, end);
  const header = BLOCK_HEADER.exec(written)?.[0];
  if (header === undefined) {
    if (!(typeof path === 'boolean' ? path : isHarmless(path, value)))
      yield { start: offset + start, end: offset + end, value };
    return;
  }
  const body = written.indexOf('\n') + 1 || written.length;
  yield { start: offset + start + header.length, end: offset + start + body };
  if (Array.isArray(path) && holdsYaml(path) && !path.some((step) => /data$/i.test(String(step))))
    yield* hiddenInDocument(written.slice(body), offset + start + body);
  else yield { start: offset + start + body, end: offset + end, value };
}

/** After a syntax error, the path of a line's field is unknown. */
function* hiddenInUnparsed(text: string, offset: number): Generator<HiddenSpan> {
  for (const { text: line, ...span } of matchesOf(/[^\n]+/g, text, offset)) {
    const [, key, value = ''] = SIMPLE_LINE.exec(line) ?? [];
    if (!key || !isHarmless([key], value)) yield span;
  }
}

function* hiddenInDocument(text: string, offset: number): Generator<HiddenSpan> {
  const { contents, errors } = parseDocument(text, { uniqueKeys: false, schema: 'failsafe', prettyErrors: false });
  const firstError = errors.reduce((least, { pos }) => Math.min(least, pos[0]), Infinity);
  const parsed = errors.length > 0 ? text.lastIndexOf('\n', firstError - 1) + 1 : text.length;
  // Between the scalars are only punctuation, and comments, tags and directives, which may say anything.
  const between = (start: number, end: number): Iterable<Span> =>
    matchesOf(
      /[#%][^\n]*|(?<!!)!(?!!(?:str|int|bool|null|map|seq|binary)\s)\S+/g,
      text.slice(start, end),
      offset + start,
    );
  let from = 0;
  for (const [scalar, path] of scalarsOf(contents, [])) {
    const [start, end] = scalar.range!;
    if (start >= parsed) break;
    yield* between(from, start);
    yield* hiddenInScalar(scalar, end > parsed ? false : path, text, offset);
    from = end;
  }
  yield* between(from, parsed);
  yield* hiddenInUnparsed(text.slice(parsed), offset + parsed);
}

/** A template as YAML of the same length: an action becomes a word, or blank if no YAML comes before or after it. */
function withoutActions(text: string): string {
  const marked = text.replace(ACTION, (action) => action.replace(/[^\n]/g, '\uffff'));
  return marked.replace(/^[ \t\uffff]+$/gm, (line) => ' '.repeat(line.length)).replaceAll('\uffff', 'x');
}

/**
 * What may not be shown of YAML, JSON or a template of them: all but keys, punctuation and the values of harmless
 * fields. Only the documents for which `isWanted` holds are looked into; the others are hidden whole.
 */
export function* hiddenInYaml(written: string, isWanted: (document: Span) => boolean): Generator<HiddenSpan> {
  const original = withLineFeeds(written).replaceAll('\ufeff', ' ');
  for (const { text, ...span } of matchesOf(ACTION, original, 0))
    if (text.replace(HARMLESS_IN_ACTION, '') !== '') yield span;
  const text = withoutActions(original);
  let start = written.startsWith('\ufeff') ? 1 : 0;
  for (const separator of [...matchesOf(/(?<![^\n])---[^\n]*/g, text.slice(start), start), undefined]) {
    const document = { start, end: separator?.start ?? text.length };
    if (isWanted(document)) yield* hiddenInDocument(text.slice(start, document.end), start);
    else yield document;
    if (separator) yield { start: separator.start + '---'.length, end: separator.end };
    start = separator?.end ?? start;
  }
}
