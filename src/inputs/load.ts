import { sep } from 'node:path';
import type { FoundFile, Loaded } from '../core/input.js';
import { realPathOf } from '../host/paths.js';
import { INPUT_KINDS } from './all.js';
import { CopyFinder } from './discovery/copies.js';
import type { LoadOptions, LoadRun, WalkResult } from './discovery/kind.js';
import { walk } from './discovery/walk.js';

export function findInputs({ paths, exclude = [] }: LoadOptions): WalkResult {
  return walk(INPUT_KINDS, paths, exclude);
}

/** Whether more than one install may come of what was found. No file is read. */
export function mayHoldSeveral({ inputs, folders }: WalkResult): boolean {
  // The files of an owned folder are in none of the `folders`, unless they were named.
  const isInInput = ({ path }: FoundFile): boolean =>
    inputs.some((input) => !input.kind.ownedFolder && path.startsWith(input.path + sep));
  const hasLoose = folders.some(({ laidOut, files }) => !laidOut && !files.every(isInInput));
  return inputs.length + folders.filter(({ laidOut }) => laidOut).length + Number(hasLoose) > 1;
}

/** Reads the installs under the given paths, kind by kind. Each is yielded as soon as it is read, and then forgotten. */
export async function* loadInstalls(options: LoadOptions, walked = findInputs(options)): AsyncGenerator<Loaded> {
  for (const problem of walked.problems) yield { problem };
  const operandPaths = new Set(options.operandPaths);
  for (const skipped of walked.skipped) {
    const isOperand =
      operandPaths.size > 0 && skipped.reason === 'unrendered-template' && operandPaths.has(realPathOf(skipped.path));
    if (!isOperand) yield { skipped };
  }
  const run: LoadRun = {
    ...options,
    walked,
    taken: new Set(options.operandPaths),
    patches: new Set(),
    copies: new CopyFinder(),
  };
  for (const kind of walked.kinds) {
    const found = walked.inputs.filter(
      (each) => each.kind === kind && (each.reach === 'named' || !run.taken.has(each.path)),
    );
    if (!kind.load || (kind.claims && found.length === 0)) continue;
    for await (const loaded of kind.load(found, run)) {
      if (kind.claims && 'install' in loaded) run.copies.remember(loaded.install);
      yield loaded;
    }
  }
}
