// What calls returned, and the keys that tell when a later call may share that.
import { ensure, unique } from '../../core/collections.js';
import { isVersioned } from './api-types.js';
import type { Heap } from './heap.js';
import type { PodEvent } from './pods/writers.js';
import type { Syntax } from './syntax.js';
import type { AbstractObject, Atom, Callable, Scope, Value } from './values.js';

const DIGESTS = 2 ** 45 - 55;

const typeKey = (atom: Atom): string =>
  atom.is === 'thing'
    ? `${atom.type?.package}.${atom.type?.name}${atom.role?.as}`
    : atom.is === 'function'
      ? `${atom.unit.name}${atom.node.start}`
      : '';

/** A value never changes, so a shape holds for as long as the fields have the same ones. */
const shapes = new WeakMap<AbstractObject, { values: Value[]; key: string }>();

function partsKey(abstractObject: AbstractObject): string {
  const values = [...abstractObject.fields.values()];
  const known = shapes.get(abstractObject);
  if (known?.values.length === values.length && known.values.every((value, index) => value === values[index]))
    return known.key;
  const parts = new Set<string>();
  for (const value of values) for (const atom of value) parts.add(typeKey(atom));
  // A digest keeps the keys of wide structs short.
  let digest = 0;
  for (const part of parts)
    for (let at = 0; at < part.length; at++) digest = (digest * 131 + part.charCodeAt(at)) % DIGESTS;
  const key = `{${digest}}`;
  shapes.set(abstractObject, { values, key });
  return key;
}

/** Tells objects apart by type, and a collection or wrapper by the types that it holds. */
export function shapeKey(atom: Atom): string {
  if (atom.is === 'constant') return typeof atom.value === 'boolean' || atom.value === null ? String(atom.value) : '';
  if (atom.is === 'foreign') return atom.yielded ? atom.name : '';
  return typeKey(atom) + (atom.is === 'thing' && !atom.isOpaque ? partsKey(atom) : '');
}

function exactKey(atom: Atom): string {
  if (atom.is === 'thing') return atom.type || !atom.isOpaque ? `#${atom.id}:${atom.fields.size}` : '?';
  return atom.is === 'constant' ? String(atom.value) : atom.is === 'foreign' ? atom.name : typeKey(atom);
}

/** The types of what a closure can see. */
function capturedKey(closure: Scope | undefined): string {
  const keys = new Set<string>();
  for (let at = closure; at; at = at.parent)
    for (const { value } of at.variables.values()) for (const atom of value) keys.add(typeKey(atom));
  return [...keys].join();
}

/** Equal for two calls of a function that give the same results. `isByShape` tells the arguments apart only by type. */
export function callKey(
  { typeArguments, closure, receiver }: Callable,
  values: readonly Value[],
  circumstances: string,
  isByShape: boolean,
): string {
  const keyOf = isByShape ? shapeKey : exactKey;
  let key = (typeArguments ? JSON.stringify(typeArguments) : '""') + capturedKey(closure) + circumstances;
  if (receiver) key += keyOf(receiver);
  for (const value of values) key += `;${value.length === 1 ? keyOf(value[0]!) : unique(value.map(keyOf)).join()}`;
  return key;
}

interface Summary {
  results: Value[];
  /** The first ID of a thing that the call made. */
  since: number;
  podEvents: PodEvent[];
}

export class Summaries {
  readonly #heap: Heap;
  readonly #byFunction = new Map<Syntax, Map<string, Summary>>();

  constructor(heap: Heap) {
    this.#heap = heap;
  }

  get(node: Syntax, key: string): Summary | undefined {
    const known = this.#byFunction.get(node)?.get(key);
    return known && this.#renewed(known);
  }

  set(node: Syntax, key: string, summary: Summary): void {
    ensure(this.#byFunction, node, () => new Map<string, Summary>()).set(key, this.#renewed(summary));
  }

  clear(): void {
    this.#byFunction.clear();
  }

  /** Each caller of a builder gets an object of its own, to read into or to give an owner. */
  #renewed({ since, results, podEvents }: Summary): Summary {
    const isBuilt = ({ id, callSite, type }: AbstractObject): boolean =>
      id >= since && callSite !== undefined && isVersioned(type?.package ?? '');
    const own = results.map((value) =>
      value.map((atom) =>
        atom.is === 'thing' && atom.fields.has('Name') && isBuilt(atom) ? this.#heap.copy(atom, 0) : atom,
      ),
    );
    return { since, results: own, podEvents };
  }
}
