import { valueAt } from '../../../k8s/field-path.js';
import type { Schema } from './definition.js';
import { changed, type Difference, type Field, listIn, lostValues, newlyRequired, tighterLimits } from './schemas.js';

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

/** Whether the old CRD gave every resource this field, by a default or a CEL rule, without listing it as required. */
function isAlwaysSet({ name, old }: Field, key: string): boolean {
  const asksForIt = (entry: unknown): boolean => {
    const rule = String(valueAt(entry, ['rule']));
    return !/[|?]/.test(rule) && rule.split('&&').some((term) => term.trim() === `has(self.${key})`);
  };
  return (
    (name === '' && ALWAYS_SET.has(key)) ||
    valueAt(old, ['properties', key, 'default']) !== undefined ||
    listIn(old, 'x-kubernetes-validations').some(asksForIt)
  );
}

/** The limits, patterns and alternatives that are new or have changed. */
function newConstraints(old: Schema, now: Schema): Difference[] {
  const keywords = [
    'exclusiveMinimum',
    'exclusiveMaximum',
    'pattern',
    'multipleOf',
    ...(CHECKED_FORMAT.test(String(now.format)) ? ['format'] : []),
    // The two forms of int-or-string are the same to the server.
    ...(now['x-kubernetes-int-or-string'] ? [] : ['allOf', 'anyOf', 'oneOf', 'not']),
  ];
  return [
    // No length or count is below 0.
    ...tighterLimits(old, now).filter(({ keyword = '' }) => now[keyword] !== 0 || !/^min[A-Z]/.test(keyword)),
    // Whether one pattern or set of alternatives takes all that another does is not worked out.
    ...keywords
      .filter((keyword) => now[keyword])
      .flatMap((keyword) =>
        changed(keyword, old, now).map((each) => ({ ...each, isUndecided: Boolean(old[keyword]) })),
      ),
  ];
}

/**
 * How a field may refuse what it took before. OLM v0 reads each resource through the old CRD, with its defaults, and
 * checks it against the new schema. That check applies no defaults, prunes nothing, and runs no CEL rules.
 */
export function narrowingsOf(field: Field): Difference[] {
  const { old, now } = field;
  if (!now) return [];
  const retyped = otherType(old, now);
  if (retyped.length > 0) return retyped;
  // The few values of an enum may all meet a new constraint.
  const isListed = listIn(old, 'enum').length > 0;
  return [
    ...newlyRequired(old, now, (key) => isAlwaysSet(field, key)),
    ...(listIn(now, 'enum').length > 0 ? lostValues(old, now) : []),
    ...(old.nullable && !now.nullable ? [{ words: 'may no longer be null' }] : []),
    ...newConstraints(old, now).map((each) => (isListed ? { ...each, isUndecided: true } : each)),
  ];
}
