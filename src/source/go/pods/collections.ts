import type { Evaluator } from './evaluator.js';
import { asStruct, target } from './fields.js';
import {
  asList,
  type Item,
  join,
  joinAll,
  mapOptions,
  MOST_ITEMS,
  optionsOf,
  scalar,
  stringOf,
  type Term,
  UNKNOWN,
  ZERO,
} from './terms.js';

export interface Entry {
  key: Term;
  value: Term;
  isMaybe?: boolean;
}

/** Stands among the options of a map's value for the paths on which the key is not there. */
const mayBeAbsent = (value: Term): boolean => value.is === 'choice' && value.options.some(({ is }) => is === 'zero');
/** The key under which a map keeps the values whose keys are not known. */
const ANY_KEY = '\0';

function unknownElement(evaluator: Evaluator, { type }: Term): Term {
  return evaluator.typed(UNKNOWN, evaluator.types.elementOf(type));
}

/** What a `range` visits. One entry that is not sure stands for all that is unknown. */
export function entriesOf(evaluator: Evaluator, term: Term): Entry[] {
  const collection = target(evaluator, term);
  const maps = optionsOf(collection).flatMap((option) => (option.is === 'map' ? option : []));
  if (maps.length === 0) {
    const list = asList(collection);
    const entries = list.items.map(({ cell, isMaybe }, index) => ({ key: scalar(index), value: cell.value, isMaybe }));
    return list.isOpen
      ? [...entries, { key: UNKNOWN, value: unknownElement(evaluator, list), isMaybe: true }]
      : entries;
  }
  const { fields, isOpen } = asStruct(
    joinAll(optionsOf(collection).map((option) => asStruct(option.is === 'map' ? option.cell.value : option))),
  );
  const entries = [...fields].map(([key, value]): Entry => ({
    key: key === ANY_KEY ? UNKNOWN : scalar(key),
    value: mayBeAbsent(value) ? joinAll(optionsOf(value).filter(({ is }) => is !== 'zero')) : value,
    isMaybe: key === ANY_KEY || mayBeAbsent(value),
  }));
  return isOpen ? [...entries, { key: UNKNOWN, value: unknownElement(evaluator, maps[0]!), isMaybe: true }] : entries;
}

/** An element, and whether it is there. */
export function lookUp(evaluator: Evaluator, term: Term, key: Term): [Term, Term] {
  const name = stringOf(key);
  const found = optionsOf(target(evaluator, term)).map((collection): [Term, Term] => {
    const zero: Term = { ...ZERO, type: evaluator.types.elementOf(collection.type), from: collection.from };
    if (collection.is === 'zero') return [zero, scalar(false)];
    if (collection.is === 'list') {
      const item = name === undefined ? undefined : collection.items[Number(name)];
      return [item?.cell.value ?? joinAll(entriesOf(evaluator, collection).map(({ value }) => value)), UNKNOWN];
    }
    if (collection.is !== 'map') return [unknownElement(evaluator, collection), UNKNOWN];
    const { fields, isOpen } = asStruct(collection.cell.value);
    const held = name === undefined ? undefined : fields.get(name);
    if (held) return [held, mayBeAbsent(held) || held.is === 'unknown' ? UNKNOWN : scalar(true)];
    const others = name === undefined ? [...fields.values()] : (fields.get(ANY_KEY) ?? []);
    const possible = [others, isOpen ? unknownElement(evaluator, collection) : []].flat();
    return [joinAll([zero, ...possible]), possible.length === 0 ? scalar(false) : UNKNOWN];
  });
  return [joinAll(found.map(([value]) => value)), joinAll(found.map(([, isThere]) => isThere))];
}

/** Sets an element or, without a value, deletes it from a map. */
export function put(evaluator: Evaluator, term: Term, key: Term, value: Term | undefined): void {
  const { memory } = evaluator;
  const name = stringOf(key);
  for (const collection of optionsOf(target(evaluator, term))) {
    if (collection.is === 'list' && value)
      for (const [index, { cell }] of collection.items.entries())
        if (name === undefined || Number(name) === index) memory.set(cell, name ? value : join(cell.value, value));
    if (collection.is !== 'map') continue;
    const content = asStruct(collection.cell.value);
    const fields = new Map(content.fields);
    memory.steps += fields.size >> 3;
    if (name === undefined) {
      for (const [each, held] of fields) fields.set(each, join(held, value ?? ZERO));
      if (value && !fields.has(ANY_KEY)) fields.set(ANY_KEY, value);
    } else if (value) fields.set(name, value);
    else fields.delete(name);
    memory.set(collection.cell, { ...content, fields });
  }
}

export function listOf({ memory }: Evaluator, values: readonly Term[]): Term {
  const items = values.slice(0, MOST_ITEMS).map((value) => ({ cell: memory.cell(value) }));
  return { is: 'list', items, isOpen: values.length > MOST_ITEMS };
}

export function concatenated({ memory }: Evaluator, first: Term, second: Term): Term {
  const more = asList(second);
  const added = more.items.map((item): Item => ({ ...item, cell: memory.cell(item.cell.value) }));
  return mapOptions(first, (option) => {
    const list = asList(option);
    const items = [...list.items, ...added];
    const isOpen = list.isOpen || more.isOpen || items.length > MOST_ITEMS;
    return { ...list, items: items.slice(0, MOST_ITEMS), isOpen };
  });
}

export function lengthOf(evaluator: Evaluator, term: Term): Term {
  return mapOptions(target(evaluator, term), (option) => {
    if (option.is === 'scalar') return scalar(String(option.value).length, option.from);
    const entries = entriesOf(evaluator, option);
    return entries.some(({ isMaybe }) => isMaybe) ? UNKNOWN : scalar(entries.length, option.from);
  });
}
