import { ensure } from '../../core/collections.js';

const BATCH_CHARACTERS = 2 ** 23;

/** These name no file, so the versions of one operator have most of them in common. Nothing changes them afterwards. */
const SHARED_FIELDS = new Set(['rights', 'excerpt', 'object', 'releases', 'installModes', 'request']);

/** Parses a batch, and keeps once what is equal in it. */
function parseShared<T>(json: string): T[] {
  const [strings, fields] = [new Map<string, string>(), new Map<string, unknown>()];
  function shared(value: unknown, name?: string): unknown {
    if (typeof value === 'string') return ensure(strings, value, () => value);
    if (typeof value !== 'object' || value === null) return value;
    const first = name && SHARED_FIELDS.has(name) ? ensure(fields, JSON.stringify(value), () => value) : value;
    const record = value as Record<string, unknown>;
    if (first === value) for (const key of Object.keys(record)) record[key] = shared(record[key], key);
    return first;
  }
  return shared(JSON.parse(json)) as T[];
}

/**
 * Holds a run's results, compressed, until it ends. V8 lets garbage grow to several times what is alive, so results that
 * stayed objects would multiply the memory that thousands of installs take.
 */
export class Spool<T> {
  readonly #batches: Uint8Array[] = [];
  #items: string[] = [];
  #characters = 0;

  /** Takes plain data, of which it keeps a copy without the unset fields. */
  add(item: T): void {
    const json = JSON.stringify(item);
    this.#items.push(json);
    if ((this.#characters += json.length) < BATCH_CHARACTERS) return;
    this.#batches.push(process.getBuiltinModule('node:zlib').deflateSync(`[${this.#items.join()}]`, { level: 1 }));
    [this.#items, this.#characters] = [[], 0];
  }

  /** All that was added, in its order. */
  read(): T[] {
    const inflated = (batch: Uint8Array): string => process.getBuiltinModule('node:zlib').inflateSync(batch).toString();
    return this.#batches
      .flatMap((batch) => parseShared<T>(inflated(batch)))
      .concat(JSON.parse(`[${this.#items.join()}]`) as T[]);
  }
}
