import type { AbstractObject, Atom, Scope, Value } from './values.js';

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

export function exactKey(atom: Atom): string {
  if (atom.is === 'thing') return atom.type || !atom.isOpaque ? `#${atom.id}:${atom.fields.size}` : '?';
  return atom.is === 'constant' ? String(atom.value) : atom.is === 'foreign' ? atom.name : typeKey(atom);
}

/** The types of what a closure can see. */
export function capturedKey(closure: Scope | undefined): string {
  const keys = new Set<string>();
  for (let at = closure; at; at = at.parent)
    for (const { value } of at.variables.values()) for (const atom of value) keys.add(typeKey(atom));
  return [...keys].join();
}
