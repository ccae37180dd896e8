import { valueOfBlock, valueOfLine, valueOfLines } from './block-scalars.js';
import { MAX_NESTING } from './limits.js';
import { Outline } from './outline.js';
import { plainScalar } from './scalars.js';

/** Reads a map or list of one entry with the full parser. It gives nothing if that is broken. */
export type EntryParser = (entry: string) => Outline | undefined;

/** Deeper documents go to the full parser, which holds them to the limit. */
const MOST_LEVELS = 50;
const MOST_FLOW_NODES = MAX_NESTING - MOST_LEVELS;
const [LINE_FEED, SPACE, HASH, DASH] = [0x0a, 0x20, 0x23, 0x2d];
const PLAIN_KEY = /\w[\w./-]*(?=:[ \n])/y;

/** Thrown at syntax that this reader does not handle. The text may still be valid. */
const GIVE_UP = new Error('not in plain block style');

class BlockReader {
  readonly outline: Outline;
  readonly #text: string;
  readonly #parseEntry: EntryParser;
  /** The next character that is neither blank nor in a comment, and its column: -1 at the end of the text. */
  #at = 0;
  #column = 0;
  #levels = 0;

  constructor(text: string, parseEntry: EntryParser) {
    this.#text = text;
    this.#parseEntry = parseEntry;
    this.outline = new Outline(text);
  }

  document(): unknown {
    this.#skipBlanks(0, 0);
    const value = this.#isAtKey() ? this.#collection({}) : undefined;
    if (!value || this.#column >= 0) throw GIVE_UP;
    return value;
  }

  #skipBlanks(from: number, column: number): void {
    const text = this.#text;
    let at = from;
    let lineStart = from - column;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === HASH) at = this.#lineEnd(at) - 1;
      else if (code === LINE_FEED) lineStart = at + 1;
      else if (code !== SPACE) break;
    }
    this.#at = at;
    this.#column = at < text.length ? at - lineStart : -1;
  }

  #lineEnd(from: number): number {
    const end = this.#text.indexOf('\n', from);
    return end < 0 ? this.#text.length : end;
  }

  #isAtKey(): boolean {
    PLAIN_KEY.lastIndex = this.#at;
    return PLAIN_KEY.test(this.#text);
  }

  #isAtDash(): boolean {
    return this.#text.charCodeAt(this.#at) === DASH && this.#text.charCodeAt(this.#at + 1) === SPACE;
  }

  #collection(value: unknown[] | Record<string, unknown>): unknown {
    const start = this.#at;
    const column = this.#column;
    const first = this.outline.size;
    if (++this.#levels > MOST_LEVELS) throw GIVE_UP;
    if (Array.isArray(value)) while (this.#column === column && this.#isAtDash()) value.push(this.#item(column));
    else while (this.#column === column) this.#pair(value, column);
    if (this.#column > column) throw GIVE_UP;
    this.#levels--;
    this.outline.add(start, this.#at, first, value);
    return value;
  }

  #item(column: number): unknown {
    const from = this.#at + 1;
    this.#skipBlanks(from, column + 1);
    if (this.#column <= column) throw GIVE_UP;
    if (this.#isAtDash()) return this.#collection([]);
    return this.#isAtKey() ? this.#collection({}) : this.#leaf(from, column, '-');
  }

  #pair(map: Record<string, unknown>, column: number): void {
    if (!this.#isAtKey()) throw GIVE_UP;
    const start = this.#at;
    const key = this.#text.slice(start, PLAIN_KEY.lastIndex);
    // Kubernetes reads a key such as `on` or `1` as another type, Kustomize refuses a repeated one, and assigning
    // `__proto__` is unsafe.
    if (key in map || plainScalar(key) !== key) throw GIVE_UP;
    const from = start + key.length + 1;
    this.#scalar(start, from - 1, key);

    const lineStart = start - column;
    this.#skipBlanks(from, from - lineStart);
    const isBelow = this.#at - this.#column !== lineStart;
    if (isBelow && this.#column >= column && this.#isAtDash()) map[key] = this.#collection([]);
    else if (this.#column <= column) map[key] = this.#scalar(from, from, null);
    else map[key] = isBelow && this.#isAtKey() ? this.#collection({}) : this.#leaf(from, column, 'k:');
  }

  /** The value after the dash or key in `column`, which ends at `from`. */
  #leaf(from: number, column: number, lead: string): unknown {
    const start = this.#at;
    const end = this.#lineEnd(start);
    const line = this.#text.slice(start, end);
    this.#skipBlanks(end, 0);
    if (this.#column <= column) {
      if (line === '{}' || line === '[]') return this.#scalar(start, end, line === '{}' ? {} : []);
      const value = valueOfLine(line);
      if (typeof value !== 'number' || Number.isFinite(value)) return this.#scalar(start, end, value);
    }
    if ('&*!'.includes(line.charAt(0))) throw GIVE_UP;
    let last = end;
    while (this.#column > column) this.#skipBlanks((last = this.#lineEnd(this.#at)), 0);

    const next = this.#at - Math.max(0, this.#column);
    const block = valueOfBlock(line, this.#text.slice(end + 1, next), column);
    if (block !== undefined) return this.#scalar(start, next, block);
    const folded = valueOfLines(this.#text.slice(start, last));
    if (folded !== undefined) return this.#scalar(start, last, folded);
    return this.#byFullParser(from, next, ' '.repeat(column) + lead, '[{'.includes(line.charAt(0)));
  }

  /** `before` stands in for the key or dash. */
  #byFullParser(from: number, to: number, before: string, isFlow: boolean): unknown {
    const entry = before + this.#text.slice(from, to);
    const parsed = isFlow && entry.includes('&') ? undefined : this.#parseEntry(entry);
    if (parsed?.root === undefined || (isFlow && parsed.size > MOST_FLOW_NODES)) throw GIVE_UP;
    const node = parsed.childrenOf(parsed.root)[before.endsWith('-') ? 0 : 1];
    const values = Object.values(parsed.valueOf(parsed.root) as object) as unknown[];
    if (node === undefined || values.length !== 1 || isFlow !== (typeof values[0] === 'object')) throw GIVE_UP;
    this.outline.graft(parsed, node, from - before.length);
    return values[0];
  }

  #scalar(start: number, end: number, value: unknown): unknown {
    this.outline.add(start, end, this.outline.size, value);
    return value;
  }
}

/**
 * Reads the plain block style that tools write, several times as fast as the full parser. It follows only indentation
 * and plain scalars, and hands other values to that parser one by one. At anchors, tags and errors it gives up.
 */
export function readBlocks(text: string, parseEntry: EntryParser): { value: unknown; outline: Outline } | undefined {
  if (text.includes('\r') || text.includes('\0')) return undefined;
  const reader = new BlockReader(text, parseEntry);
  try {
    return { value: reader.document(), outline: reader.outline };
  } catch (error) {
    if (error !== GIVE_UP) throw error;
    return undefined;
  }
}
