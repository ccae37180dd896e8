import { offsetWithoutNulls } from './empty-items.js';
import { skipBlanks, type Span } from './lines.js';
import { MERGE_TAG } from './scalars.js';
import type { ParserState } from './schema.js';

/** Numbers kept for each node: where it starts and ends, and the first node of its subtree. */
const WIDTH = 3;

/** Stands for the value of a `<<` key, which a quoted "<<" is not. */
export const MERGE = Symbol('merge');

/** Stands for the value of an alias. */
export class AliasOf {
  readonly node: number;

  constructor(node: number) {
    this.node = node;
  }
}

const PROPERTY = /[&!][^\s,[\]{}]*/y;

function skipAnchorAndTag(text: string, offset: number): number {
  let start = skipBlanks(text, offset);
  while (text[start] === '&' || text[start] === '!') {
    PROPERTY.lastIndex = start;
    PROPERTY.test(text);
    start = skipBlanks(text, PROPERTY.lastIndex);
  }
  return start;
}

/**
 * Where the parser met each node of a document, children before their parent. Every document gets one as it is read,
 * so that no long one is parsed again to find a line; flat arrays keep that cheap. A node is its index.
 */
export class Outline {
  /** Where nulls were written into the text that was parsed. */
  nulls: readonly number[] = [];
  readonly #text: string;
  readonly #numbers: number[] = [];
  readonly #values: unknown[] = [];
  /** The start and the first descendant of each node that is being read. */
  readonly #open: number[] = [];
  #anchors: Map<string, number> | undefined;

  constructor(text: string) {
    this.#text = text;
  }

  open(start: number): void {
    this.#open.push(start, this.#values.length);
  }

  close({ position, result, kind, tag, anchor }: ParserState): void {
    const values = this.#values;
    const first = this.#open.pop()!;
    const start = this.#open.pop()!;
    // js-yaml tries a value as the first key of a map, and keeps what it has read if no colon follows.
    const isRepeat = first < values.length && (kind === null || values.at(-1) === result);
    if (!isRepeat) this.add(start, position, first, tag === MERGE_TAG ? MERGE : result);
    if (kind === null && !isRepeat) this.#noteAlias(start, position);
    if (anchor !== null) (this.#anchors ??= new Map()).set(anchor, values.length - 1);
  }

  /** Adds a node of another outline with all below it. That one's text starts at `offset` in this one's. */
  graft(other: Outline, root: number, offset: number): void {
    const firstOf = (node: number): number => other.#numbers[node * WIDTH + 2]!;
    const shift = this.size - firstOf(root);
    for (let node = firstOf(root); node <= root; node++) {
      const { start, end } = other.spanOf(node);
      this.add(start + offset, end + offset, firstOf(node) + shift, other.valueOf(node));
    }
  }

  /** After a syntax error, keeps what was read before it. */
  closeAll(end: number): void {
    while (this.#open.length > 0) {
      const [start, first] = this.#open.splice(-2) as [number, number];
      const isList = /^(?:\[|-\s)/.test(this.#text.substr(skipAnchorAndTag(this.#text, start), 2));
      this.add(start, end, first, isList ? [] : {});
    }
  }

  get size(): number {
    return this.#values.length;
  }

  get root(): number | undefined {
    return this.#values.length > 0 ? this.#values.length - 1 : undefined;
  }

  valueOf(node: number): unknown {
    return this.#values[node];
  }

  holds(node: number, other: number): boolean {
    return this.#numbers[node * WIDTH + 2]! <= other && other <= node;
  }

  childrenOf(node: number): number[] {
    const children: number[] = [];
    for (let child = node - 1; this.holds(node, child); child = this.#numbers[child * WIDTH + 2]! - 1)
      children.push(child);
    return children.reverse();
  }

  /** Without its anchor, its tag and the blanks around it. An empty value has an empty span. */
  spanOf(node: number): Span {
    const text = this.#text;
    // js-yaml adds a line break to a text that ends without one.
    let end = Math.min(text.length, this.#numbers[node * WIDTH + 1]!);
    const start = Math.min(end, skipAnchorAndTag(text, this.#numbers[node * WIDTH]!));
    while (end > start && text.charCodeAt(end - 1) <= 0x20) end--;
    return { start: offsetWithoutNulls(start, this.nulls), end: offsetWithoutNulls(end, this.nulls) };
  }

  /** `first` is the outline's size from before the node's children were added. */
  add(start: number, end: number, first: number, value: unknown): void {
    this.#numbers.push(start, end, first);
    this.#values.push(value);
  }

  #noteAlias(start: number, end: number): void {
    if (!this.#anchors) return;
    const written = this.#text.slice(skipBlanks(this.#text, start), end);
    const target = written.startsWith('*') ? this.#anchors.get(written.slice(1).trimEnd()) : undefined;
    if (target !== undefined) this.#values[this.#values.length - 1] = new AliasOf(target);
  }
}
