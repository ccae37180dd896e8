import { valueAt } from '../../../k8s/field-path.js';
import type { Schema } from './definition.js';
import {
  changed,
  type Difference,
  type Field,
  listIn,
  lostValues,
  newlyRequired,
  propertiesOf,
  tighterLimits,
} from './schemas.js';

/** The formats in common use that the server checks a string against. */
const CHECKED_FORMAT = /^(byte|cidr|date|date-?time|duration|email|hostname|ipv[46]|mac|uri|uuid[345]?)$/;
const ALWAYS_SET = new Set(['apiVersion', 'kind', 'metadata']);

function typesOf(schema: Schema): unknown[] | undefined {
  if (schema['x-kubernetes-int-or-string']) return ['integer', 'string'];
  return schema.type === 'number' ? ['integer', 'number'] : schema.type ? [schema.type] : undefined;
}

function otherType(old: Schema, now: Schema): Difference[] {
  const [before, after] = [typesOf(old), typesOf(now)];
  if (!before || !after || before.every((type) => after.includes(type))) return [];
  const nameOf = ({ type }: Schema): string => (typeof type === 'string' ? type : 'integer or string');
  return [{ keyword: 'type', words: `has type ${nameOf(now)}, and had ${nameOf(old)}` }];
}

/**
 * How a field may refuse what it took before. OLM v0 reads each resource through the old CRD, with its defaults, and
 * checks it against the new schema. That check applies no defaults, prunes nothing, and runs no CEL rules.
 */
export function narrowingsOf({ name, old, now }: Field): Difference[] {
  if (!now) return [];
  const retyped = otherType(old, now);
  if (retyped.length > 0) return retyped;
  const isAlwaysSet = (key: string): boolean =>
    (name === '' && ALWAYS_SET.has(key)) || valueAt(propertiesOf(old), [key, 'default']) !== undefined;
  const isListed = listIn(old, 'enum').length > 0;
  const ifSet = (keyword: string): Difference[] => (now[keyword] ? changed(keyword, old, now) : []);
  // The two forms of int-or-string are the same to the server.
  const combined = now['x-kubernetes-int-or-string'] ? [] : ['allOf', 'anyOf', 'oneOf', 'not'].flatMap(ifSet);
  return [
    ...newlyRequired(old, now, isAlwaysSet),
    ...(listIn(now, 'enum').length > 0 ? lostValues(old, now) : []),
    ...(old.nullable && !now.nullable ? [{ words: 'may no longer be null' }] : []),
    ...[
      ...tighterLimits(old, now).filter(({ keyword = '' }) => now[keyword] !== 0 || !/^min[A-Z]/.test(keyword)),
      ...ifSet('exclusiveMinimum'),
      ...ifSet('exclusiveMaximum'),
      ...(CHECKED_FORMAT.test(String(now.format)) ? ifSet('format') : []),
      ...ifSet('pattern'),
      ...ifSet('multipleOf'),
      ...combined,
    ].map((difference) => ({
      ...difference,
      // Whether one pattern or set of alternatives takes all that another does is not worked out.
      isUndecided:
        isListed || (!/^m(in|ax)/.test(difference.keyword ?? '') && old[difference.keyword ?? ''] !== undefined),
    })),
  ];
}
