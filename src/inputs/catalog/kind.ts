import type { InputKind } from '../discovery/kind.js';
import { candidatesIn, isImagePath, splitChoice } from './recognise.js';

/** File-based catalogues, and the images of bundles and of catalogues. */
export const catalogKind: InputKind = {
  claimsPath: (given) => isImagePath(given) || splitChoice(given).name !== undefined,
  async *around(others, run) {
    const candidates = await candidatesIn(run);
    const claimed = run.walked.inputs.flatMap(({ kind, path }) => (kind === catalogKind ? path : []));
    if (candidates.files.length + candidates.binaries.length + claimed.length === 0) yield* others;
    else yield* (await import('./load.js')).loadCatalogs(candidates, claimed, others, run);
  },
};
