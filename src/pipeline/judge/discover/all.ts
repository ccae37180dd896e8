import type { Finder } from './finder.js';

/** In the order in which they are asked. */
export const FINDERS: readonly Finder[] = [];
