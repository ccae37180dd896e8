// Splits a template at its tags. The engine could render it whole, but would tell neither which line gave which, nor
// which branches it left out, and it would stop at the first value that is unknown.

/** `line` and `end` count from 1. */
export type Node =
  | { type: 'text'; line: number; text: string }
  | { type: 'output'; line: number; expression: string }
  | Statement;

/** A tag such as `set`, or a block such as `if`, which has a clause for each of `if`, `elif` and `else`. */
export interface Statement {
  type: 'statement';
  line: number;
  clauses: Clause[];
}

export interface Clause {
  keyword: string;
  rest: string;
  line: number;
  /** The line of the tag that ends it. */
  end: number;
  body: Node[];
}

export class TemplateFault extends Error {
  readonly line: number;

  constructor(message: string, line: number) {
    super(message);
    this.line = line;
  }
}

const MAX_DEPTH = 50;
const BLOCKS = new Set(['if', 'for', 'macro', 'call', 'filter', 'block', 'with']);
const IN_TAG = /"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'|%\}|[{}]/g;
const RAW_END = /\{%[-+]?\s*endraw\s*[-+]?%\}/g;

export const hasJinja = (text: string): boolean => /\{[{%]/.test(text);

/** Where the two characters that close a tag are. */
function closeOf(text: string, start: number): number {
  if (text[start + 1] === '#') return text.indexOf('#}', start + 2);
  let depth = 0;
  IN_TAG.lastIndex = start + 2;
  for (let found = IN_TAG.exec(text); found; found = IN_TAG.exec(text)) {
    if (found[0] === '%}' || (found[0] === '}' && depth === 0)) return text[found.index + 1] === '}' ? found.index : -1;
    if (found[0] === '{') depth++;
    if (found[0] === '}') depth--;
  }
  return -1;
}

/** With `trim_blocks`, as Ansible has it. */
export function parseTemplate(text: string): Node[] {
  const root: Node[] = [];
  const open: Statement[] = [];
  const stripsBlocks = /^#jinja2:.*lstrip_blocks: *["']?true/i.test(text);
  const opening = /\{[{%#]/g;
  let [at, line] = [0, 1];
  const advance = (to: number): void => {
    for (; at < to; at++) if (text[at] === '\n') line++;
  };
  const add = (node: Node): number => (open.at(-1)?.clauses.at(-1)?.body ?? root).push(node);

  while (at < text.length) {
    opening.lastIndex = at;
    const start = opening.exec(text)?.index ?? text.length;
    const [sign, trim] = [text[start + 1], text[start + 2]];
    const before = text.slice(at, start);
    const lineStart = text.lastIndexOf('\n', start) + 1;
    const isStripped = stripsBlocks && sign !== '{' && trim !== '+' && !text.slice(lineStart, start).trim();
    add({
      type: 'text',
      line,
      text: trim === '-' ? before.trimEnd() : isStripped ? text.slice(at, lineStart) : before,
    });
    advance(start);
    if (sign === undefined) break;

    const close = closeOf(text, start);
    if (close < 0) throw new TemplateFault('a tag is not closed', line);
    const inside = text
      .slice(start + 2, close)
      .replace(/^[-+]|[-+]$/g, '')
      .trim();
    const keyword = sign === '%' ? (/^\w+/.exec(inside)?.[0] ?? '') : undefined;
    let end = close + 2;
    if (sign === '{') add({ type: 'output', line, expression: inside });
    else if (keyword === 'raw') {
      RAW_END.lastIndex = end;
      const rawEnd = RAW_END.exec(text);
      if (!rawEnd) throw new TemplateFault('a raw block is not closed', line);
      add({ type: 'text', line, text: text.slice(end, rawEnd.index) });
      end = RAW_END.lastIndex;
    } else if (keyword !== undefined) {
      const clause: Clause = { keyword, rest: inside.slice(keyword.length).trim(), line, end: line, body: [] };
      if (/^(?:end|elif$|else$)/.test(keyword)) {
        const block = keyword.startsWith('end') ? open.pop() : open.at(-1);
        if (!block) throw new TemplateFault('a block ends that did not start', line);
        block.clauses.at(-1)!.end = line;
        if (!keyword.startsWith('end')) block.clauses.push(clause);
      } else {
        const statement: Statement = { type: 'statement', line, clauses: [clause] };
        add(statement);
        if (BLOCKS.has(keyword) || (keyword === 'set' && !inside.includes('='))) open.push(statement);
        if (open.length > MAX_DEPTH) throw new TemplateFault('blocks are nested too deeply', line);
      }
    }
    if (text[end - 3] === '-') while (/\s/.test(text[end] ?? '')) end++;
    else if (sign !== '{' && text[end - 3] !== '+' && text[end] === '\n') end++;
    advance(end);
  }
  if (open[0]) throw new TemplateFault('a block is not closed', open[0].line);
  return root;
}
