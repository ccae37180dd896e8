import { skipBlanks, type Span } from './lines.js';
import { AliasOf, MERGE, type Outline } from './outline.js';

interface Source {
  text: string;
  outline: Outline;
  root?: Field;
}

/** What a field holds. `written` has its own keys and values alone, without what aliases and merges bring. */
interface Content {
  written: Field[];
  entries?: Map<string, Field>;
  items?: Field[];
}

const characterAt = (start: number): Span => ({ start, end: start + 1 });

/** A value where it is written. An alias has none of its own: it is the field that holds the anchor. */
export class Field {
  readonly key: Span | undefined;
  /** The key of the nearest field above that has one. */
  readonly parentKey: Span | undefined;
  readonly #source: Source;
  readonly #node: number | undefined;
  /** Stands in for an empty list item. */
  #dash: Span | undefined;
  #content: Content | undefined;

  static rootOf(text: string, outline: Outline): Field {
    const source: Source = { text, outline };
    return (source.root = new Field(source, outline.root));
  }

  private constructor(source: Source, node: number | undefined, key?: Span, parentKey?: Span) {
    this.#source = source;
    this.#node = node;
    this.key = key;
    this.parentKey = parentKey;
  }

  get scalar(): string | undefined {
    const value = this.#value;
    if (typeof value === 'object' && value !== null) return undefined;
    return value === MERGE ? '<<' : String(value as string | number | boolean | null);
  }

  /** A scalar's text, or else the value's first key or character. */
  get head(): Span | undefined {
    const span = this.#span;
    if (!span) return this.#dash;
    const { text } = this.#source;
    const { start } = span;
    if (this.scalar !== undefined)
      return '|>'.includes(text[start]!) ? { start, end: start + text.substr(start, 3).search(/[^|>+\d-]|$/) } : span;
    const showsKey = !Array.isArray(this.#value) && (text[start] !== '{' || !(this.key ?? this.parentKey));
    return (showsKey && this.#read().written[0]?.head) || characterAt(start);
  }

  at(step: string | number): Field | undefined {
    const { items, entries } = this.#read();
    return typeof step === 'number' && items ? items[step] : entries?.get(String(step));
  }

  get #value(): unknown {
    return this.#node === undefined ? null : this.#source.outline.valueOf(this.#node);
  }

  get #span(): Span | undefined {
    const span = this.#node === undefined ? undefined : this.#source.outline.spanOf(this.#node);
    return span && span.start < span.end ? span : undefined;
  }

  #read(): Content {
    if (this.#content) return this.#content;
    // An alias looks for its anchor through the fields that have been read so far.
    const content: Content = (this.#content = { written: [] });
    if (this.scalar !== undefined) return content;
    const nodes = this.#source.outline.childrenOf(this.#node!).reverse();
    if (Array.isArray(this.#value)) content.items = this.#readItems(nodes);
    else {
      content.entries = new Map();
      while (nodes.length > 0) this.#readPair(nodes, content.entries);
    }
    return content;
  }

  /** The nodes are a stack, with the next one on top. */
  #readItems(nodes: number[]): Field[] {
    const { text, outline } = this.#source;
    const { start, end } = this.#span ?? { start: 0, end: 0 };
    const items: Field[] = [];
    if (text[start] === '[') {
      while (nodes.length > 0)
        items.push(this.#hasColon(outline.spanOf(nodes.at(-1)!)) ? this.#pairItem(nodes) : this.#child(nodes.pop()));
      return items;
    }
    // The parser reports nothing for most empty items, so the dashes are followed.
    for (let dash = start; dash < end && text[dash] === '-';) {
      const next = skipBlanks(text, dash + 1);
      const span = nodes.length > 0 ? outline.spanOf(nodes.at(-1)!) : undefined;
      const isWritten = span !== undefined && (span.start <= next || text[next] !== '-');
      const item = this.#child(isWritten ? nodes.pop() : undefined);
      item.#dash ??= characterAt(dash);
      items.push(item);
      dash = isWritten ? skipBlanks(text, Math.max(span.end, dash + 1)) : next;
    }
    return items;
  }

  /** `[a: 1]` is a list that holds a map, for which the parser reports no node. */
  #pairItem(nodes: number[]): Field {
    const item = new Field(this.#source, nodes.at(-1), undefined, this.key ?? this.parentKey);
    const entries = new Map<string, Field>();
    this.#readPair(nodes, entries);
    item.#content = { written: [], entries };
    return item;
  }

  #readPair(nodes: number[], entries: Map<string, Field>): void {
    const node = nodes.pop()!;
    const key = this.#source.outline.spanOf(node);
    const hasValue = this.#hasColon(key);
    const written = this.#child(node);
    // A block map ends with an attempt at one more key, which reads nothing.
    if (!hasValue && key.start === key.end) return;
    const value = this.#child(hasValue ? nodes.pop() : undefined, key);
    if (written.#value !== MERGE) entries.set(written.scalar ?? '', value);
    else {
      for (const merged of value.#read().items?.toReversed() ?? [value])
        merged.#read().entries?.forEach((field, name) => entries.set(name, field));
    }
  }

  #hasColon({ end }: Span): boolean {
    const { text } = this.#source;
    return text[skipBlanks(text, end)] === ':';
  }

  #child(node: number | undefined, key?: Span): Field {
    const child = new Field(this.#source, node, key, this.key ?? this.parentKey);
    const value = child.#value;
    if (value instanceof AliasOf)
      return this.#source.root!.#find(value.node) ?? new Field(this.#source, undefined, key);
    if (node !== undefined) this.#content!.written.push(child);
    return child;
  }

  #find(node: number): Field | undefined {
    if (node === this.#node) return this;
    const { written } = this.#read();
    // Nodes are numbered in order, children first, so the first that is not below this one holds it.
    let [low, high] = [0, written.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (written[middle]!.#node! < node) low = middle + 1;
      else high = middle;
    }
    const holder = written[low];
    return holder && holder.#find(node);
  }
}
