import { ansibleFinder } from './ansible.js';
import type { Finder } from './finder.js';
import { goSourceFinder } from './go-source.js';
import { samplesFinder } from './samples.js';

/** In the order in which they are asked. */
export const FINDERS: readonly Finder[] = [samplesFinder, goSourceFinder, ansibleFinder];
