// The filters and tests that Ansible adds to Jinja, and those of Jinja that MiniJinja lacks or treats otherwise.
// One that throws makes its expression unknown.
import { hash } from 'node:crypto';
import { posix } from 'node:path';
import { sameValue } from '../../../core/equal.js';
import { isRecord } from '../../../k8s/object.js';
import { readDocuments } from '../../../yaml/read.js';
import { toYaml } from '../../../yaml/write.js';
import { childOf, isTruthy, isUnknown, MAX_LENGTH, textOf } from './values.js';

type Fields = Record<string, unknown>;
export type Filter = (positional: unknown[], named: Fields) => unknown;

function refuse(): never {
  throw new TypeError('no value can be given for these arguments');
}

const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : refuse());
const record = (value: unknown): Fields => (isRecord(value) ? value : refuse());
const has = (items: unknown, item: unknown): boolean => list(items).some((each) => sameValue(each, item));
const distinct = (items: unknown[]): unknown[] => [...new Map(items.map((item) => [textOf(item), item])).values()];

/** Asked before a text is built, since one that is too long would use up the memory. */
function allowLength(length: number): void {
  if (!(length <= MAX_LENGTH)) refuse();
}

function combine(base: Fields, over: Fields, isRecursive: boolean): Fields {
  const merged = Object.entries(over).map(([key, value]): [string, unknown] => {
    const old = childOf(base, key);
    if (!isRecursive || !isRecord(value)) return [key, value];
    return [key, isRecord(old) ? combine(old, value, true) : isUnknown(old) ? old : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}

function indent([value, ...rest]: unknown[], { width = rest[0] ?? 4, first = rest[1] }: Fields): string {
  const lines = textOf(value).split('\n');
  allowLength(lines.length * Number(width));
  return lines.map((line, at) => ((at > 0 ? line : first) ? ' '.repeat(Number(width)) + line : line)).join('\n');
}

function join(items: unknown, separator: unknown = ''): string {
  allowLength(list(items).length * textOf(separator).length);
  return list(items).map(textOf).join(textOf(separator));
}

function yamlDocuments(text: unknown): unknown[] {
  const { documents, problems } = readDocuments('', textOf(text));
  return problems.length > 0 ? refuse() : documents.map(({ value }) => value);
}

function regexOf(pattern: unknown, { ignorecase, multiline }: Fields, flags = ''): RegExp {
  const source = textOf(pattern).replaceAll('(?P<', '(?<');
  // Python's anchors would be read as letters.
  if (/\\[AZ]/.test(source)) refuse();
  return new RegExp(source, `${flags}${ignorecase ? 'i' : ''}${multiline ? 'm' : ''}`);
}

function replace(value: unknown, pattern: string | RegExp, replacement: string): string {
  const text = textOf(value);
  allowLength((text.split(pattern).length + 1) * replacement.length);
  allowLength(text.length * replacement.split(/\$\d/).length);
  return text.replaceAll(pattern, replacement);
}

const literally = (value: unknown): string => textOf(value ?? '').replaceAll('$', '$$$$');

function toNumber(value: unknown, otherwise: unknown = 0): number {
  const number = typeof value === 'object' || value === '' ? Number.NaN : Number(value);
  return Number.isNaN(number) ? Number(otherwise) : number;
}

const toJson: Filter = ([value]) => JSON.stringify(value);
const digest = (algorithm: string, value: unknown): string => hash(algorithm, textOf(value));

// prettier-ignore
export const FILTERS: Readonly<Record<string, Filter>> = {
  b64decode: ([value]) => Buffer.from(textOf(value), 'base64').toString(),
  b64encode: ([value]) => Buffer.from(textOf(value)).toString('base64'),
  basename: ([value]) => textOf(value).split('/').at(-1),
  batch: refuse,
  bool: ([value]) => /^(?:true|yes|on|1)$/i.test(textOf(value)),
  checksum: ([value]) => digest('sha1', value),
  combine: (all, { recursive, list_merge: lists = 'replace' }) =>
    lists === 'replace' ? all.flat().map(record).reduce((a, b) => combine(a, b, isTruthy(recursive)), {}) : refuse(),
  dict2items: ([value], { key_name: key = 'key', value_name: name = 'value' }) =>
    Object.entries(record(value)).map((entry) => ({ [textOf(key)]: entry[0], [textOf(name)]: entry[1] })),
  difference: ([a, b]) => distinct(list(a)).filter((item) => !has(b, item)),
  dirname: ([value]) => (textOf(value).includes('/') ? posix.dirname(`${textOf(value)}x`) : ''),
  flatten: ([value, levels]) => list(value).flat(Number(levels ?? 100)).filter((item) => item !== null),
  float: ([value, otherwise]) => toNumber(value, otherwise),
  from_json: ([value]) => JSON.parse(textOf(value)) as unknown,
  from_yaml: ([value]) => (typeof value === 'string' ? (yamlDocuments(value)[0] ?? null) : value),
  from_yaml_all: ([value]) => yamlDocuments(value),
  hash: ([value, algorithm = 'sha1']) => digest(textOf(algorithm), value),
  indent,
  int: ([value, otherwise, base], named) => (base ?? named.base ? refuse() : Math.trunc(toNumber(value, otherwise ?? named.default))),
  intersect: ([a, b]) => distinct(list(a)).filter((item) => has(b, item)),
  items2dict: ([value], { key_name: key = 'key', value_name: name = 'value' }) =>
    Object.fromEntries(list(value).map((item) => [textOf(childOf(item, textOf(key))), childOf(item, textOf(name))])),
  join: ([items, separator], { attribute }) => (attribute ? refuse() : join(items, separator)),
  lower: ([value]) => textOf(value).toLowerCase(),
  mandatory: ([value]) => value,
  md5: ([value]) => digest('md5', value),
  quote: ([value]) => (/^[\w@%+=:,./-]+$/.test(textOf(value)) ? value : `'${textOf(value).replaceAll("'", `'"'"'`)}'`),
  regex_replace: ([value, pattern, by], named) =>
    named.count ? refuse() : replace(value, regexOf(pattern, named, 'g'), literally(by).replace(/\\(\d)|\\g<(\d)>/g, '$$$1$2')),
  regex_search: ([value, pattern, group], named) => (group ? refuse() : (regexOf(pattern, named).exec(textOf(value))?.[0] ?? null)),
  replace: ([value, old, by, count]) => (count === undefined ? replace(value, textOf(old), literally(by)) : refuse()),
  sha1: ([value]) => digest('sha1', value),
  slice: refuse,
  string: ([value]) => textOf(value),
  ternary: ([value, yes, no, none]) => (value === null && none !== undefined ? none : isTruthy(value) ? yes : no),
  to_json: toJson,
  to_nice_json: toJson,
  to_nice_yaml: ([value]) => toYaml(value),
  // PyYAML writes a list or map of scalars in flow style, and templates rely on that to keep it on its key's line.
  to_yaml: ([value]) =>
    Object.values(value ?? {}).some((item) => typeof item === 'object' && item) ? toYaml(value) : `${JSON.stringify(value)}\n`,
  tojson: toJson,
  union: ([a, b]) => distinct([...list(a), ...list(b)]),
  upper: ([value]) => textOf(value).toUpperCase(),
  // Python's methods, which are rewritten as filters.
  _get: ([value, key, otherwise = null]) => childOf(record(value), textOf(key)) ?? otherwise,
  _join: ([separator, items]) => join(items, separator),
};

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

export const BUILT_IN_FILTERS = words(`abs capitalize count d default dictsort first items last length list map max min
  reject rejectattr reverse round safe select selectattr sort split sum title trim unique`);

/** These move the parts of a value around, and look at none, so the parts may be unknown. */
export const CARRYING_FILTERS = words(`combine d default dict2items from_yaml from_yaml_all indent list mandatory safe
  string to_json to_nice_json to_nice_yaml to_yaml tojson trim`);

export const BUILT_IN_METHODS = words('endswith items keys lower lstrip rstrip split startswith strip upper values');
export const METHODS_AS_FILTERS: ReadonlyMap<string, string> = new Map([
  ['get', '_get'],
  ['join', '_join'],
  ['replace', 'replace'],
]);

const COMPARISONS: Readonly<Record<string, readonly number[]>> = {
  '< lt': [-1],
  '<= le': [-1, 0],
  '== = eq': [0],
  '!= <> ne': [-1, 1],
  '>= ge': [0, 1],
  '> gt': [1],
};

const version: Filter = ([value, other, given = 'eq'], { operator = given }) => {
  const order = Math.sign(textOf(value).localeCompare(textOf(other), 'en', { numeric: true }));
  const row = Object.entries(COMPARISONS).find(([names]) => names.split(' ').includes(textOf(operator))) ?? refuse();
  return row[1].includes(order);
};
const search: Filter = ([value, pattern], named) => regexOf(pattern, named).test(textOf(value));

export const TESTS: Readonly<Record<string, Filter>> = {
  contains: ([items, item]) => has(items, item),
  falsy: ([value]) => !isTruthy(value),
  match: ([value, pattern], named) => regexOf(pattern, named, 'y').test(textOf(value)),
  regex: search,
  search,
  sequence: ([value]) => typeof value === 'string' || (typeof value === 'object' && value !== null),
  subset: ([a, b]) => list(a).every((item) => has(b, item)),
  superset: ([a, b]) => list(b).every((item) => has(a, item)),
  truthy: ([value]) => isTruthy(value),
  version,
  version_compare: version,
};
