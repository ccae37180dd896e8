import type { FieldPath } from './field-path.js';
import { isRecord } from './object.js';

const isString = (value: unknown): boolean => typeof value === 'string';
const isInt32 = (value: unknown): boolean => typeof value === 'number' && (value | 0) === value;

const SCALARS = {
  string: { name: 'a string', zero: '' },
  boolean: { name: 'true or false', zero: false },
  integer: { name: 'a whole number', zero: 0 },
  int32: { name: 'a whole number', zero: 0 },
  'int-or-string': { name: 'a whole number or a string', zero: 0 },
  quantity: { name: 'a quantity such as 100m or 64Mi', zero: 0 },
};
const QUANTITY = /^\s*[+-]?(?=.)\d*(?:\.\d*)?(?:[KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?\s*$/;

/** The type of a field. Fields that a struct does not list are carried along unchecked. */
export type Shape =
  | keyof typeof SCALARS
  | { readonly list: Shape }
  | { readonly map: Shape }
  | { readonly fields: ReadonlyMap<string, Shape> };

export const listOf = (list: Shape): Shape => ({ list });
export const mapOf = (map: Shape): Shape => ({ map });
export const struct = (fields: Record<string, Shape> = {}): Shape => ({ fields: new Map(Object.entries(fields)) });

/** Some of a value's fields, or of each item's in a list. `true` takes a field whole. */
export type Selection = true | { readonly [field: string]: Selection };

/** The part of a shape that any of the selections names. */
export function selected(shape: Shape, ...selections: Selection[]): Shape {
  const partial = selections.filter((each) => each !== true);
  if (partial.length < selections.length || typeof shape === 'string' || 'map' in shape) return shape;
  if ('list' in shape) return listOf(selected(shape.list, ...partial));
  const fields = [...shape.fields].flatMap(([name, below]): [string, Shape][] => {
    const named = partial.flatMap((each) => (Object.hasOwn(each, name) ? [each[name]!] : []));
    return named.length > 0 ? [[name, selected(below, ...named)]] : [];
  });
  return { fields: new Map(fields) };
}

export function fieldNamesOf(shape: Shape): string[] {
  return typeof shape === 'object' && 'fields' in shape ? [...shape.fields.keys()] : [];
}

/** Fields of one type, named with spaces between. */
export function all(shape: Shape, names: string): Record<string, Shape> {
  return Object.fromEntries(names.split(' ').map((name) => [name, shape]));
}

export interface WrongType {
  path: FieldPath;
  expected: string;
  /** The type that was found, never the value, which may be secret. */
  found: string;
}

function expectedName(shape: Shape): string {
  if (typeof shape === 'string') return SCALARS[shape].name;
  return 'list' in shape ? 'a list' : 'a map';
}

export const OUT_OF_RANGE = 'a number that large';
export const OTHER_TEXT = 'other text';

function foundName(value: unknown, shape: Shape): string {
  if (Array.isArray(value)) return 'a list';
  if (isRecord(value)) return 'a map';
  if (Number.isInteger(value) && fits(0, shape)) return OUT_OF_RANGE;
  return shape === 'quantity' && typeof value === 'string' ? OTHER_TEXT : `a ${typeof value}`;
}

function fits(value: unknown, shape: Shape): boolean {
  switch (shape) {
    case 'string':
    case 'boolean':
      return typeof value === shape;
    case 'integer':
      return Number.isInteger(value) && Math.abs(value as number) <= 2 ** 63;
    case 'int32':
      return isInt32(value);
    case 'int-or-string':
      return typeof value === 'string' || isInt32(value);
    case 'quantity':
      return typeof value === 'number' || (typeof value === 'string' && QUANTITY.test(value));
    default:
      return 'list' in shape ? Array.isArray(value) : isRecord(value);
  }
}

function wrongTypeAt(path: FieldPath, value: unknown, shape: Shape): WrongType {
  return { path: [...path], expected: expectedName(shape), found: foundName(value, shape) };
}

/** A null in a list reads as the type's zero value, so a blank `apiGroups` entry means the core group. */
function zeroOf(shape: Shape): unknown {
  if (typeof shape !== 'string') return 'list' in shape ? [] : {};
  return SCALARS[shape].zero;
}

function shapeAt(shape: Exclude<Shape, string | { list: Shape }>, key: string): Shape | undefined {
  return 'map' in shape ? shape.map : shape.fields.get(key);
}

export interface SchemaViolations {
  wrongTypes: WrongType[];
  /** The fields that their struct does not list. */
  unlisted: FieldPath[];
}

type Path = (string | number)[];

/** A copy without null fields of a value whose type nothing checks. Client libraries hand timestamps over as dates. */
function copyUnchecked(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(copyUnchecked);
  if (value instanceof Date) return value.toJSON();
  const result: Record<string, unknown> = {};
  for (const key in value) {
    const entry = (value as Record<string, unknown>)[key];
    if (isKept(key, entry)) result[key] = copyUnchecked(entry);
  }
  return result;
}

/** No Kubernetes type has a `__proto__` field, and assigning one would change the copy's prototype. */
function isKept(key: string, value: unknown): boolean {
  return value !== null && value !== undefined && key !== '__proto__';
}

function copy(value: unknown, shape: Shape | undefined, path: Path, wrongTypes: WrongType[]): unknown {
  if (shape === undefined) return copyUnchecked(value);
  if (!fits(value, shape)) {
    wrongTypes.push(wrongTypeAt(path, value, shape));
    return zeroOf(shape);
  }
  if (typeof shape === 'string') return value;
  if ('list' in shape) {
    // The lists of policy rules are most of what is decoded.
    if (shape.list === 'string' && (value as unknown[]).every(isString)) return (value as unknown[]).slice();
    const items: unknown[] = [];
    for (const item of value as unknown[]) {
      path.push(items.length);
      items.push(copy(item ?? zeroOf(shape.list), shape.list, path, wrongTypes));
      path.pop();
    }
    return items;
  }
  const fields: Record<string, unknown> = {};
  for (const key in value as object) {
    const entry = (value as Record<string, unknown>)[key];
    if (!isKept(key, entry)) continue;
    path.push(key);
    fields[key] = copy(entry, shapeAt(shape, key), path, wrongTypes);
    path.pop();
  }
  return fields;
}

/** A deep copy without null fields, as the API server would hold it, and the fields that it would refuse. */
export function conform(root: unknown, shape: Shape | undefined): { value: unknown; wrongTypes: WrongType[] } {
  const wrongTypes: WrongType[] = [];
  return { value: copy(root, shape, [], wrongTypes), wrongTypes };
}

function visit(value: unknown, shape: Shape | undefined, path: Path, violations: SchemaViolations): void {
  if (value === null || value === undefined) return;
  if (shape === undefined) violations.unlisted.push(path.slice());
  else if (!fits(value, shape)) violations.wrongTypes.push(wrongTypeAt(path, value, shape));
  else if (typeof shape === 'string') return;
  else if ('list' in shape) {
    for (let index = 0; index < (value as unknown[]).length; index++) {
      path.push(index);
      visit((value as unknown[])[index], shape.list, path, violations);
      path.pop();
    }
  } else {
    for (const key in value) {
      path.push(key);
      visit((value as Record<string, unknown>)[key], shapeAt(shape, key), path, violations);
      path.pop();
    }
  }
}

/** Where a value departs from its shape. Unlike `conform`, it copies nothing. */
export function schemaViolationsOf(root: object, shape: Shape): SchemaViolations {
  const violations: SchemaViolations = { wrongTypes: [], unlisted: [] };
  visit(root, shape, [], violations);
  return violations;
}
