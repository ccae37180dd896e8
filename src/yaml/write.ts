import { isRecord } from '../k8s/object.js';
import { plainScalar } from './scalars.js';

/** What YAML forbids, folds or takes for a line break, and what would hide or reorder text in a terminal. */
const NEEDS_ESCAPE = /[\p{C}\u2028\u2029]/gu;
const PLAIN = /^(?:[\w/]|--?[a-z])(?:[\w ./@+=,()*:-]*[\w./@+=)*-])?$/i;
/** Other readers make dates and base-60 numbers of these, or read more as numbers than Kubernetes does. */
const NUMBER_LIKE =
  /^(?:\d{4}-\d\d?-\d|[\d_]+(?::\d+)+(?:\.[\d_]*)?$|0[box][\da-f_]+$|[\d_]+\.?[\d_]*(?:e[-+]?\d+)?$)/i;
/** A longer key must be introduced by a question mark. */
const LONGEST_SIMPLE_KEY = 1000;

function escaped(character: string): string {
  const code = character.codePointAt(0)!;
  return code > 0xffff ? `\\U${code.toString(16).padStart(8, '0')}` : `\\u${code.toString(16).padStart(4, '0')}`;
}

function stringText(text: string): string {
  const isText = plainScalar(text) === text && !NUMBER_LIKE.test(text);
  if (isText && PLAIN.test(text) && !text.includes(': ')) return text;
  // As kubectl does: double quotes for what would change its type or needs escapes, single ones for the rest.
  if (isText && !text.includes("'") && text.search(NEEDS_ESCAPE) < 0) return `'${text}'`;
  return JSON.stringify(text).replace(NEEDS_ESCAPE, escaped);
}

function entriesOf(value: unknown): [string, unknown][] {
  return isRecord(value) ? Object.entries(value).filter(([, item]) => item !== undefined) : [];
}

function isBlock(value: unknown): boolean {
  return (Array.isArray(value) ? value : entriesOf(value)).length > 0;
}

function inlineText(value: unknown): string {
  return typeof value === 'string' ? stringText(value) : JSON.stringify(value ?? null);
}

const LINES_OF_YAML = /^\w+: [ -~]*[!-~](?:\n[ -~]*[!-~])+$/;

/** An item of a list or map on one line or, if it is YAML in a string, as a block that people can read. */
export function itemLines(value: unknown, indent: string): string[] {
  return typeof value === 'string' && LINES_OF_YAML.test(value)
    ? ['|-', ...value.split('\n').map((line) => indent + line)]
    : [inlineText(value)];
}

/** `lead` starts the first line, and `indent` the others. */
function* linesOf(value: unknown, lead: string, indent: string): Generator<string> {
  if (!isBlock(value)) {
    yield lead + (lead ? itemLines(value, indent).join('\n') : inlineText(value));
  } else if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* linesOf(item, `${index ? indent : lead}- `, `${indent}  `);
  } else {
    for (const [index, [key, item]] of entriesOf(value).entries()) {
      const [start, name] = [index ? indent : lead, stringText(key)];
      const isLong = name.length > LONGEST_SIMPLE_KEY;
      if (isLong) yield `${start}? ${name}`;
      const head = isLong ? `${indent}:` : `${start}${name}:`;
      yield isBlock(item) ? head : `${head} ${itemLines(item, `${indent}  `).join('\n')}`;
      const inner = Array.isArray(item) && !isLong ? indent : `${indent}  `;
      if (isBlock(item)) yield* linesOf(item, inner, inner);
    }
  }
}

/** JSON data as block YAML in kubectl's style, with a final line break. Keys keep their order; unset ones are left out. */
export function toYaml(value: unknown): string {
  return `${[...linesOf(value, '', '')].join('\n')}\n`;
}

/** A document for each object, with `---` between them. */
export function toYamlStream(objects: readonly unknown[]): string {
  return objects.map(toYaml).join('---\n');
}
