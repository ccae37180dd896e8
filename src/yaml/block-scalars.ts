import { jsonIn } from '../core/json.js';
import { plainScalar, type Scalar } from './scalars.js';

const PLAIN_START = /^(?:[\w/$(.=]|-[\w-])/;
/** Most values: no character of theirs has a meaning, except a colon at the end. */
const WITHOUT_SPACES = /^[\w/][!-~]*(?<!:)$/;
/** Tabs, control characters, other line breaks and byte order marks. */
const UNUSUAL = /[^\n -~\u00a0-\u2027\u202a-\ud7ff\ue000-\ufefe\u{10000}-\u{10ffff}]/u;
const SIMPLY_QUOTED = /^(?:'[ -&(-~]*'|"[ !#-[\]-~]*")$/;
const HEADER = /^[|>]-?$/;

/** The indentation goes into a pattern, which must stay small. */
const MOST_SPACES = 200;

function isPlain(line: string): boolean {
  const hasSyntax = line.includes(': ') || line.includes(' #') || line.endsWith(':') || line.endsWith(' ');
  return PLAIN_START.test(line) && !hasSyntax && !UNUSUAL.test(line);
}

/** The value of a scalar on one line; NaN if it needs the full parser. */
export function valueOfLine(line: string): Scalar {
  if (WITHOUT_SPACES.test(line)) return plainScalar(line);
  if (SIMPLY_QUOTED.test(line)) return line.slice(1, -1);
  return isPlain(line) ? plainScalar(line) : NaN;
}

/** The value of a `|` or `>` scalar from its whole lines, if the first has text and the others are indented as far. */
export function valueOfBlock(header: string, body: string, column: number): string | undefined {
  const indentation = HEADER.test(header) ? (/^ +(?=[!-~])/.exec(body)?.[0] ?? '') : '';
  if (indentation.length <= column || indentation.length > MOST_SPACES) return undefined;
  if (!body.endsWith('\n') || UNUSUAL.test(body)) return undefined;
  const lines = `\n${body}`;
  if (new RegExp(`\\n(?!${indentation}|\\n|$)`).test(lines)) return undefined;
  const unindented = lines.replaceAll(`\n${indentation}`, '\n');
  let end = unindented.length;
  while (unindented[end - 1] === '\n') end--;
  const literal = unindented.slice(1, end);
  // Lines that are indented further keep the breaks around them.
  const value = header.startsWith('>')
    ? literal.replace(/^([^ \n].*)\n(\n*)(?=[^ \n])/gm, (_, line: string, blanks: string) => line + (blanks || ' '))
    : literal;
  return header.endsWith('-') ? value : `${value}\n`;
}

/** Tools write only the escapes that JSON has, and two more where they fold a line. */
function valueOfDoubleQuoted(text: string): string | undefined {
  if (!text.endsWith('"') || UNUSUAL.test(text) || /[ \\]\n *\n| \n/.test(text)) return undefined;
  const unfolded = text.replaceAll(/\\\\|\\\n *|\\ |\n[\n ]*/g, (match) => {
    if (match.startsWith('\n')) return '\\n'.repeat(match.split('\n').length - 2) || ' ';
    return match === '\\\\' ? match : match === '\\ ' ? ' ' : '';
  });
  return jsonIn(unfolded) as string | undefined;
}

/** The value of a quoted scalar, or of a plain one that a tool has folded into several lines. */
export function valueOfLines(text: string): string | undefined {
  if (text.startsWith('"')) return valueOfDoubleQuoted(text);
  if (!text.startsWith("'")) {
    const lines = text.split(/\n */);
    return lines.length > 1 && lines.every(isPlain) ? lines.join(' ') : undefined;
  }
  const inner = text.slice(1, -1);
  const isClosed = text.length > 1 && text.endsWith("'") && !inner.replaceAll("''", '').includes("'");
  if (!isClosed || UNUSUAL.test(inner) || inner.includes(' \n')) return undefined;
  const unfolded = inner.replaceAll(/\n */g, '\n').replaceAll(/\n(\n*)/g, (_, blanks: string) => blanks || ' ');
  return unfolded.replaceAll("''", "'");
}
