import { ansibleFinder } from './ansible.js';
import { assetsFinder } from './assets.js';
import { dockerfileFinder } from './dockerfile.js';
import type { Finder } from './finder.js';
import { goSourceFinder } from './go-source.js';
import { helmOperatorFinder } from './helm-operator.js';
import { otherGrantsFinder } from './other-grants.js';
import { ownersFinder } from './owners.js';
import { samplesFinder } from './samples.js';
import { separateSccsFinder } from './separate-sccs.js';

/** In the order in which they are asked. */
export const FINDERS: readonly Finder[] = [
  samplesFinder,
  goSourceFinder,
  dockerfileFinder,
  assetsFinder,
  helmOperatorFinder,
  ansibleFinder,
  separateSccsFinder,
  ownersFinder,
  otherGrantsFinder,
];
