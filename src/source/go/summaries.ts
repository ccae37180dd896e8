import type { Atom, Scope } from './values.js';

const typeKey = (atom: Atom): string =>
  atom.is === 'thing'
    ? `${atom.type?.package}.${atom.type?.name}${atom.role?.as}`
    : atom.is === 'function'
      ? `${atom.unit.name}${atom.node.start}`
      : '';

/** Tells objects apart by type, and a collection or wrapper by the types that it holds. */
export function shapeKey(atom: Atom): string {
  if (atom.is === 'constant') return typeof atom.value === 'boolean' || atom.value === null ? String(atom.value) : '';
  if (atom.is === 'foreign') return atom.yielded ? atom.name : '';
  const parts = atom.is === 'thing' && !atom.isOpaque ? [...atom.fields.values()].flat().map(typeKey) : [];
  return typeKey(atom) + [...new Set(parts)].join();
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
