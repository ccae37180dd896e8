import type { Loaded } from '../../core/input.js';
import type { InputKind } from '../discovery/kind.js';
import { candidatesIn, isImagePath, makesChoice, splitChoice } from './recognise.js';

const NO_EFFECT = '--package, --channel and --bundle-version have no effect on what is not a catalogue.';

async function* notingChoice(others: AsyncIterable<Loaded>): AsyncGenerator<Loaded> {
  for await (const each of others) {
    if ('install' in each) each.install.assumptions = [...(each.install.assumptions ?? []), NO_EFFECT];
    yield each;
  }
}

/** File-based catalogues, and the images of bundles and of catalogues. */
export const catalogKind: InputKind = {
  claimsPath: (given) => isImagePath(given) || splitChoice(given).name !== undefined,
  async *around(others, run) {
    const candidates = await candidatesIn(run);
    const claimed = run.walked.inputs.flatMap(({ kind, path }) => (kind === catalogKind ? path : []));
    if (candidates.files.length + candidates.binaries.length + claimed.length === 0)
      yield* makesChoice(run.choice) ? notingChoice(others) : others;
    else yield* (await import('./load.js')).loadCatalogs(candidates, claimed, others, run);
  },
};
