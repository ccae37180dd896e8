import { basename, dirname, join, posix, sep } from 'node:path';
import { compareText } from '../core/collections.js';
import { type FileStats, host } from './host.js';

export const STDIN_PATH = '-';
export const STDIN_NAME = '<stdin>';

export function withForwardSlashes(path: string): string {
  return path.replaceAll(sep, '/');
}

/** The glob that matches this path alone. */
export function literalGlob(path: string): string {
  return withForwardSlashes(path).replaceAll(/[*?[\]{}()!+@|]/g, '\\$&');
}

const SCHEME = /^(?:docker|oci):\/\//;
const TAGGED_IN_REGISTRY = /^(?:localhost(?::\d+)?|\w[\w-]*(?:[.:][\w-]+)+)\/[\w./-]+[:@][\w.:@-]+(?:#[^/]+)?$/;

/** Whether an argument names something in a registry: by its scheme, or as `HOST/NAME:TAG` that is no file. */
export function isReference(path: string): boolean {
  return SCHEME.test(path) || (TAGGED_IN_REGISTRY.test(path) && !host().exists(path));
}

/** A path as reports name it. */
export function nameOfPath(path: string): string {
  if (path === STDIN_PATH) return STDIN_NAME;
  if (SCHEME.test(path)) return path;
  return posix.normalize(withForwardSlashes(path)).replace(/(?<=.)\/$/, '');
}

export const byName = (left: { name: string }, right: { name: string }): number => compareText(left.name, right.name);

/** An absolute path and the folders above it, nearest first. */
export function selfAndAncestors(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [path] : [path, ...selfAndAncestors(parent)];
}

/** The path with links resolved; as it is where that fails, as for a pipe of the shell's. */
export function realPathOf(path: string): string {
  try {
    return host().realPath(path);
  } catch {
    return path;
  }
}

/** An absolute path with links resolved as far as it exists. */
export function realPathOfNew(path: string): string {
  const parent = dirname(path);
  return host().exists(path) || parent === path ? realPathOf(path) : join(realPathOfNew(parent), basename(path));
}

/** What a path leads to, if that can be found out. */
export function statsOf(path: string): FileStats | undefined {
  try {
    return host().exists(path) ? host().stat(path) : undefined;
  } catch {
    return undefined;
  }
}
