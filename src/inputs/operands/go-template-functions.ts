import { isTrue, textOf, type Value, yamlOf } from './go-template-values.js';

/** Returns nothing for arguments that it cannot be sure about. */
export type Computation = (...values: Value[]) => unknown;

const MAX_INDENTATION = 200;

export const onText =
  (compute: (...texts: string[]) => unknown): Computation =>
  (...values) =>
    values.length === compute.length ? compute(...values.map(textOf)) : undefined;

const onNumbers =
  (compare: (a: number, b: number) => boolean): Computation =>
  (...values) => {
    const [a = NaN, b = NaN] = values.map((value) => Number(textOf(value)));
    return Number.isNaN(a + b) ? undefined : compare(a, b);
  };

const onOne =
  (compute: (value: Value) => string | boolean): Computation =>
  (value, ...others) =>
    value && others.length === 0 ? compute(value) : undefined;

function equals(a: Value, b: Value): boolean {
  return a.data === undefined || b.data === undefined ? !isTrue(a) && !isTrue(b) : textOf(a) === textOf(b);
}

function indented(width?: Value, value?: Value): string | undefined {
  const count = width?.data;
  if (!value || typeof count !== 'number' || count < 0 || count > MAX_INDENTATION) return undefined;
  return textOf(value).replace(/^/gm, ' '.repeat(count));
}

function formatted(format?: Value, ...values: Value[]): string | undefined {
  const text = format ? textOf(format) : '%';
  const verbs = (text.match(/%.?/g) ?? []).filter((verb) => verb !== '%%');
  if (verbs.length !== values.length || !verbs.every((verb) => /%[svdtq]/.test(verb))) return undefined;
  return text.replace(/%./g, (verb) => {
    if (verb === '%%') return '%';
    const value = textOf(values.shift()!);
    return verb === '%q' ? JSON.stringify(value) : value;
  });
}

/** Go's own functions and the Sprig ones that operators commonly add, where they only compute from their arguments. */
export const FUNCTIONS = new Map<string, Computation>(
  Object.entries({
    not: onOne((value) => !isTrue(value)),
    empty: onOne((value) => !isTrue(value)),
    any: (...values) => values.some(isTrue),
    all: (...values) => values.every(isTrue),
    eq: (first, ...others) => (others.length > 0 ? others.some((other) => equals(first, other)) : undefined),
    ne: (a, b) => a && b && !equals(a, b),
    lt: onNumbers((a, b) => a < b),
    le: onNumbers((a, b) => a <= b),
    gt: onNumbers((a, b) => a > b),
    ge: onNumbers((a, b) => a >= b),
    contains: onText((part, text) => text.includes(part)),
    hasPrefix: onText((part, text) => text.startsWith(part)),
    hasSuffix: onText((part, text) => text.endsWith(part)),
    quote: onText((text) => JSON.stringify(text)),
    squote: onText((text) => `'${text}'`),
    toString: onText((text) => text),
    lower: onText((text) => text.toLowerCase()),
    upper: onText((text) => text.toUpperCase()),
    trim: onText((text) => text.trim()),
    trimPrefix: onText((part, text) => (text.startsWith(part) ? text.slice(part.length) : text)),
    trimSuffix: onText((part, text) => (text.endsWith(part) ? text.slice(0, text.length - part.length) : text)),
    trunc: onText((count, text) => (Number(count) < 0 ? text.slice(Number(count)) : text.slice(0, Number(count)))),
    b64enc: onText((text) => Buffer.from(text).toString('base64')),
    printf: formatted,
    indent: indented,
    nindent: (width, value) => indented(width, value)?.replace(/^/, '\n'),
    toJson: onOne(({ data }) => JSON.stringify(data) ?? ''),
    toYaml: onOne(yamlOf),
    yaml: onOne(yamlOf),
  } satisfies Record<string, Computation>),
);
