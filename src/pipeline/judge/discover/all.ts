import type { Finder } from './finder.js';
import { samplesFinder } from './samples.js';

/** In the order in which they are asked. */
export const FINDERS: readonly Finder[] = [samplesFinder];
