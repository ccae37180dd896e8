/** V8 copies a part of a string that is shorter than this, and makes a longer one point into the whole. */
const SHORTEST_SLICE = 13;

/** These name no file, so the versions of one operator have most of them in common. Nothing changes them afterwards. */
const SHARED_FIELDS = new Set(['rights', 'excerpt', 'object', 'releases', 'installModes', 'request']);

/** Versions come one after another, so what was seen long ago may be forgotten. */
const MOST_CHARACTERS_KNOWN = 2_000_000;

export type Detach = <T>(root: T) => T;

/**
 * Copies plain data so that it has no unset fields, and shares no string with the files' text, which would otherwise
 * stay in memory. What is equal in the copies that one such function makes is kept once.
 */
export function detaching(): Detach {
  const [strings, fields] = [new Map<string, string>(), new Map<string, unknown>()];
  let characters = 0;

  function remember<V>(known: Map<string, V>, key: string, value: V): V {
    if ((characters += key.length) > MOST_CHARACTERS_KNOWN) {
      strings.clear();
      fields.clear();
      characters = 0;
    }
    known.set(key, value);
    return value;
  }

  function sharedCopyOf(field: unknown): unknown {
    const json = JSON.stringify(field);
    return fields.get(json) ?? remember(fields, json, copyOf(field));
  }

  function copyOf(value: unknown): unknown {
    if (typeof value === 'string') {
      const known = value.length < SHORTEST_SLICE ? value : strings.get(value);
      if (known !== undefined) return known;
      // Slicing a joined string writes it out anew.
      const copy = ` ${value}`.slice(1);
      return remember(strings, copy, copy);
    }
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map(copyOf);
    const record: Record<string, unknown> = {};
    for (const key in value) {
      const field = (value as Record<string, unknown>)[key];
      if (field !== undefined && key !== '__proto__')
        record[key] = SHARED_FIELDS.has(key) ? sharedCopyOf(field) : copyOf(field);
    }
    return record;
  }

  return copyOf as Detach;
}

export const detached: Detach = (root) => detaching()(root);
