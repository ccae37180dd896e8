import type { Evaluator } from './evaluator.js';
import {
  type Address,
  joinAll,
  mapOptions,
  optionsOf,
  type Origin,
  type Struct,
  type Term,
  type Type,
  UNKNOWN,
} from './terms.js';

const METADATA = new Set(
  'name generatename namespace labels annotations uid generation resourceversion finalizers ownerreferences creationtimestamp deletiontimestamp'.split(
    ' ',
  ),
);
/** Embedded structs of Kubernetes, whose fields are kept on the struct that embeds them. */
const FLATTENED = new Map<string, (key: string) => boolean>([
  ['ObjectMeta', (key) => METADATA.has(key)],
  ['TypeMeta', (key) => key === 'kind' || key === 'apiversion'],
  ['VolumeSource', (key) => key !== 'name'],
]);
const MOST_HOPS = 40;

/** Other modules' types are not read, so their fields go by what the names in Go and in JSON share. */
function keyOf({ types }: Evaluator, type: Type | undefined, name: string): string {
  return types.fieldsOf(type)?.has(name) ? name : name.toLowerCase();
}

export function pointerTo({ memory }: Evaluator, value: Term): Term {
  return { is: 'pointer', cell: memory.cell(value), path: [] };
}

export function load(evaluator: Evaluator, { cell, path }: Address, hops = 0): Term {
  return path.reduce((term, name) => fieldOf(evaluator, term, name, hops + 1), cell.value);
}

/** What a pointer leads to. Anything else stands for itself, since the types of Kubernetes' fields are not known. */
export function target(evaluator: Evaluator, term: Term, hops = 0): Term {
  if (hops > MOST_HOPS) return UNKNOWN;
  if (term.is === 'pointer') return target(evaluator, load(evaluator, term, hops + 1), hops + 4);
  if (term.is !== 'choice') return term;
  evaluator.step();
  return mapOptions(term, (option) => target(evaluator, option, hops + 1));
}

/** A path on which a nil pointer is followed ends there. */
export function withoutNil(term: Term): Term {
  const options = optionsOf(term);
  return options.length > 1 && options.some(({ is }) => is === 'pointer')
    ? joinAll(options.filter(({ is }) => is !== 'zero'))
    : term;
}

function ownField(evaluator: Evaluator, holder: Term, name: string): Term {
  const type = evaluator.types.fieldsOf(holder.type)?.get(name)?.type;
  const belongs = FLATTENED.get(name);
  if (belongs && holder.is === 'struct')
    return { ...holder, type, fields: new Map([...holder.fields].filter(([key]) => belongs(key))) };
  const held = holder.is === 'struct' ? holder.fields.get(type ? name : name.toLowerCase()) : undefined;
  if (held) return evaluator.typed(held, type);
  const isZero = holder.is === 'zero' || (holder.is === 'struct' && !holder.isOpen);
  const from = holder.from && `${holder.from}.${evaluator.jsonNameOf(holder.type, name)}`.replace(/\.$/, '');
  return isZero ? { is: 'zero', type, from } : evaluator.typed(UNKNOWN, type);
}

export function fieldOf(evaluator: Evaluator, term: Term, name: string, hops = 0): Term {
  return mapOptions(target(evaluator, withoutNil(term), hops), (holder) => {
    const [first = name, ...rest] = evaluator.types.pathTo(holder.type, name, METADATA.has(name.toLowerCase()));
    return rest.reduce((at, next) => fieldOf(evaluator, at, next, hops + 1), ownField(evaluator, holder, first));
  });
}

export function asStruct(term: Term): Term & Struct {
  if (term.is === 'struct') return term;
  return { is: 'struct', fields: new Map(), isOpen: term.is !== 'zero', type: term.type, from: term.from };
}

export function withField(evaluator: Evaluator, holder: Term, name: string, value: Term, origin?: Origin): Term {
  const struct = asStruct(holder);
  const [fields, setAt] = [new Map(struct.fields), new Map(struct.setAt)];
  const belongs = FLATTENED.get(name);
  if (!belongs) {
    const key = keyOf(evaluator, holder.type, name);
    if (origin) setAt.set(key, origin);
    return { ...struct, fields: fields.set(key, value), setAt };
  }
  const part = asStruct(joinAll(optionsOf(target(evaluator, value)).map(asStruct)));
  for (const key of fields.keys()) if (belongs(key)) fields.delete(key);
  if (part.isOpen) for (const key of [...METADATA, 'hostpath']) if (belongs(key)) fields.set(key, UNKNOWN);
  for (const [key, held] of part.fields) if (belongs(key)) fields.set(key, held);
  return { ...struct, fields, setAt: new Map([...setAt, ...(part.setAt ?? [])]) };
}

function updated(
  evaluator: Evaluator,
  term: Term,
  path: readonly string[],
  write: { value: Term; origin?: Origin },
  hops: number,
): Term {
  const [name, ...rest] = path;
  if (name === undefined) return write.value;
  if (hops > MOST_HOPS) return UNKNOWN;
  evaluator.step();
  return mapOptions(withoutNil(term), (holder) => {
    if (holder.is === 'pointer') {
      const { cell } = holder;
      evaluator.memory.set(cell, updated(evaluator, cell.value, [...holder.path, ...path], write, hops + 4));
      return holder;
    }
    const [first = name, ...promoted] = evaluator.types.pathTo(holder.type, name, METADATA.has(name.toLowerCase()));
    const below = [...promoted, ...rest];
    if (below.length === 0) return withField(evaluator, holder, first, write.value, write.origin);
    const old = ownField(evaluator, holder, first);
    const value = updated(evaluator, old, below, write, hops + 1);
    return value === old ? holder : withField(evaluator, holder, first, value);
  });
}

export function store(evaluator: Evaluator, { cell, path }: Address, value: Term, origin?: Origin): void {
  const before = cell.value;
  const after = updated(evaluator, before, path, { value, origin }, 0);
  if (after !== before) evaluator.memory.set(cell, after);
}

/** Writes to what a pointer may lead to. */
export function storeThrough(evaluator: Evaluator, pointer: Term, change: (old: Term) => Term): void {
  for (const option of optionsOf(pointer))
    if (option.is === 'pointer') store(evaluator, option, change(load(evaluator, option)));
}

const MOST_COPIED = 24;

export function deepCopy(evaluator: Evaluator, term: Term, depth = 0): Term {
  const copy = (part: Term): Term => deepCopy(evaluator, part, depth + 1);
  const { memory } = evaluator;
  evaluator.step();
  if (depth > MOST_COPIED) return UNKNOWN;
  switch (term.is) {
    case 'pointer':
      return { ...term, cell: memory.cell(copy(load(evaluator, term))), path: [] };
    case 'map':
      return { ...term, cell: memory.cell(copy(term.cell.value)) };
    case 'list':
      return { ...term, items: term.items.map((item) => ({ ...item, cell: memory.cell(copy(item.cell.value)) })) };
    case 'struct':
      return { ...term, fields: new Map([...term.fields].map(([key, held]) => [key, copy(held)])) };
    case 'choice':
      return { ...term, options: term.options.map(copy) };
    default:
      return term;
  }
}
