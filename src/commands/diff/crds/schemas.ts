import { sameValue } from '../../../core/equal.js';
import { clipped, listed } from '../../../core/phrases.js';
import type { FieldPath } from '../../../k8s/field-path.js';
import { isRecord } from '../../../k8s/object.js';
import type { Schema } from './definition.js';

/** One field in two schemas. */
export interface Field {
  /** As a resource has it: `spec.ports[].name`. */
  name: string;
  /** From the root of the schema. */
  path: FieldPath;
  old: Schema;
  /** Unset if the field is removed. */
  now?: Schema;
}

/** How a field changes, and under which keyword of its schema. */
export interface Difference {
  keyword?: string;
  words: string;
  /** Set if the new schema may still take all that the old one did. */
  isUndecided?: boolean;
}

const propertiesOf = ({ properties }: Schema): Schema => (isRecord(properties) ? properties : {});
export const listIn = (schema: Schema, keyword: string): unknown[] =>
  Array.isArray(schema[keyword]) ? schema[keyword] : [];
export const shown = (value: unknown): string =>
  clipped(typeof value === 'string' ? value || '""' : JSON.stringify(value), 40);

/** Each field of the old schema, down to where the new one ends. */
export function* fieldsOf(field: Field, intoMaps: boolean): Generator<Field> {
  yield field;
  const { name, path, old, now } = field;
  if (!now) return;
  const child = (suffix: string, steps: FieldPath, before: unknown, after: unknown): Iterable<Field> =>
    isRecord(before)
      ? fieldsOf(
          { name: name + suffix, path: [...path, ...steps], old: before, now: isRecord(after) ? after : undefined },
          intoMaps,
        )
      : [];
  const kept = propertiesOf(now);
  for (const [key, value] of Object.entries(propertiesOf(old)))
    yield* child(`${name && '.'}${key}`, ['properties', key], value, Object.hasOwn(kept, key) && kept[key]);
  yield* child('[]', ['items'], old.items, now.items);
  if (intoMaps) yield* child('.*', ['additionalProperties'], old.additionalProperties, now.additionalProperties);
}

const LIMITS = 'minimum maximum minItems maxItems minLength maxLength minProperties maxProperties'.split(' ');

export function tighterLimits(old: Schema, now: Schema): Difference[] {
  return LIMITS.flatMap((keyword) => {
    const [before, after] = [old[keyword], now[keyword]];
    if (typeof after !== 'number') return [];
    if (typeof before !== 'number') return { keyword, words: `gets ${keyword} ${after}` };
    const isTighter = keyword.startsWith('min') ? after > before : after < before;
    return isTighter ? { keyword, words: `has ${keyword} ${after}, and had ${before}` } : [];
  });
}

/** The values of the old enum that the new one lacks. */
export function lostValues(old: Schema, now: Schema): Difference[] {
  const [before, after] = [listIn(old, 'enum'), listIn(now, 'enum')];
  if (before.length === 0)
    return after.length > 0 ? [{ keyword: 'enum', words: `is limited to ${listed(after.map(shown))}` }] : [];
  const kept = new Set(after.map((value) => JSON.stringify(value)));
  const lost = before.filter((value) => !kept.has(JSON.stringify(value)));
  return lost.length > 0 ? [{ keyword: 'enum', words: `no longer lists ${listed(lost.map(shown))}` }] : [];
}

export function newlyRequired(old: Schema, now: Schema, isAlwaysSet = (_: string): boolean => false): Difference[] {
  const before = new Set(listIn(old, 'required'));
  const added = listIn(now, 'required').filter((key) => !before.has(key) && !isAlwaysSet(String(key)));
  return added.length > 0 ? [{ keyword: 'required', words: `now requires ${listed(added.map(shown))}` }] : [];
}

/** The server does not tell `false` or an empty text from an absent keyword, but for these. */
const ZERO_COUNTS = new Set(['default', 'additionalProperties']);

export function changed(keyword: string, old: Schema, now: Schema): Difference[] {
  const [before, after] = [old, now].map(
    ({ [keyword]: value }) => (ZERO_COUNTS.has(keyword) || value === 0 ? value : value || undefined) ?? undefined,
  );
  if (sameValue(before, after)) return [];
  const isPlain = [before, after].every((value) => typeof value !== 'object') && keyword !== 'description';
  const [was, is] = [before, after].map((value) => (isPlain ? ` ${shown(value ?? '')}` : ''));
  const words =
    before === undefined
      ? `gets ${keyword}${is}`
      : after === undefined
        ? `loses ${keyword}${was}`
        : isPlain
          ? `has ${keyword}${is}, and had${was}`
          : `changes its ${keyword}`;
  return [{ keyword, words }];
}
