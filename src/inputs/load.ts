import { sep } from 'node:path';
import { groupBy, unique } from '../core/collections.js';
import type { FoundFile, Loaded } from '../core/input.js';
import type { Skipped, SkipReason } from '../core/install.js';
import { nameOfPath, realPathOf, STDIN_PATH } from '../host/paths.js';
import { INPUT_KINDS } from './all.js';
import { CopyFinder } from './discovery/copies.js';
import { withDocumented } from './discovery/documented.js';
import type { FoundInput, InputKind, LoadOptions, LoadRun, WalkResult } from './discovery/kind.js';
import { nameSpared } from './discovery/passed-over.js';
import { runsPods, Shipped, unlessSuperseded } from './discovery/shipped.js';
import { BESIDE_PRODUCT, isSpared } from './discovery/side-folders.js';
import { withoutOldVersions } from './discovery/versions.js';
import { walk } from './discovery/walk.js';
import { isBuildInput } from './parsing/templates.js';

const judgesAll = ({ forRights, productOnly }: LoadOptions): boolean => forRights === true && !productOnly;

function findSparing(options: LoadOptions, spares: readonly SkipReason[]): WalkResult {
  const { exclude = [] } = options;
  const claimed = unique(options.paths).flatMap((path): FoundInput[] => {
    const kind = INPUT_KINDS.find((each) => each.claimsPath?.(path));
    return kind ? [{ kind, name: nameOfPath(path), path, reach: 'named' }] : [];
  });
  const paths = options.paths.filter((path) => !claimed.some((input) => input.path === path));
  const walked = walk(INPUT_KINDS, paths, exclude, spares);
  walked.inputs.push(...claimed);
  return judgesAll(options) ? walked : withDocumented(withoutOldVersions(walked, paths), paths, exclude);
}

export function findInputs(options: LoadOptions): WalkResult {
  return findSparing(options, judgesAll(options) ? [] : BESIDE_PRODUCT.flat());
}

/** Whether more than one install may come of what was found. No file is read. */
export function mayHoldSeveral({ inputs, folders }: WalkResult): boolean {
  // The files of an owned folder are in none of the `folders`, unless they were named.
  const isInInput = ({ path }: FoundFile): boolean =>
    inputs.some((input) => !input.kind.ownedFolder && path.startsWith(input.path + sep));
  const hasLoose = folders.some(({ laidOut, files }) => !laidOut && !files.every(isInInput));
  return inputs.length + folders.filter(({ laidOut }) => laidOut).length + Number(hasLoose) > 1;
}

/** The newest of several versions comes last, when it is known whether the repository has its source too. */
async function* loadKind(kind: InputKind, run: LoadRun): AsyncGenerator<Loaded> {
  const { inputs, newest } = run.walked;
  const found = inputs.filter((each) => each.kind === kind && (each.reach === 'named' || !run.taken.has(each.path)));
  if (!kind.load) return;
  const current = found.filter(({ name }) => !newest.has(name));
  if (!kind.claims || current.length > 0) yield* kind.load(current, run);
  for (const [entry, versions] of groupBy(found, ({ name }) => newest.get(name))) {
    const left = versions.filter(({ path }) => !run.taken.has(path));
    if (entry && left.length > 0) yield* (await unlessSuperseded(entry, kind.load(left, run), run.shipped)).loaded;
  }
}

async function* loadKinds(run: LoadRun): AsyncGenerator<Loaded> {
  const { walked } = run;
  for (const problem of walked.problems) yield { problem };
  for (const kind of walked.kinds) {
    for await (const loaded of loadKind(kind, run)) {
      if (kind.claims && 'install' in loaded) {
        const createdElsewhere = kind.ownedFolder && run.shipped.rolesElsewhere(loaded.install);
        run.copies.remember(loaded.install);
        run.shipped.remember(loaded.install);
        yield createdElsewhere?.size ? { install: { ...loaded.install, createdElsewhere } } : loaded;
      } else yield loaded;
    }
  }
  // A template may be an operand's, and a kustomization or a deployer may use an old version, an example or a test.
  for (const skipped of walked.skipped) {
    const mayBeRead =
      run.taken.size > 0 && (isSpared(skipped) || ['unrendered-template', 'test-data'].includes(skipped.reason));
    if (!mayBeRead || !run.taken.has(realPathOf(skipped.path))) yield { skipped };
  }
}

function loadFound(options: LoadOptions, walked: WalkResult): AsyncIterable<Loaded> {
  const run: LoadRun = {
    ...options,
    walked,
    taken: new Set(options.operandPaths),
    patches: new Set(),
    copies: new CopyFinder(),
    shipped: new Shipped(),
  };
  return walked.kinds.reduce<AsyncIterable<Loaded>>((all, kind) => kind.around?.(all, run) ?? all, loadKinds(run));
}

/** An install that could not be loaded may have been the product, and so may what a deployer installs. */
function isProduct(loaded: Loaded): boolean {
  if ('install' in loaded)
    return loaded.install.deployed !== undefined || loaded.install.manifests.some(({ object }) => runsPods(object));
  return 'problem' in loaded && loaded.of !== undefined;
}

/** Holds back what is loaded until there is a product among it. If there is none, it starts again and spares less. */
async function* loadProduct(options: LoadOptions, walked: WalkResult): AsyncGenerator<Loaded> {
  const isTold = (loaded: Loaded): boolean =>
    options.forRights || !('unjudged' in loaded && isBuildInput(loaded.unjudged));
  // Standard input can be read only once.
  let held: Loaded[] | undefined = options.paths.includes(STDIN_PATH) ? undefined : [];
  for await (const loaded of loadFound(options, walked)) {
    if (held && isProduct(loaded)) {
      yield* held.filter(isTold);
      held = undefined;
    }
    if (held) held.push(loaded);
    else if (isTold(loaded)) yield loaded;
  }
  if (!held) return;
  const met = new Set(held.flatMap((each) => ('skipped' in each ? each.skipped.reason : [])));
  const next = BESIDE_PRODUCT.find((row) => row.some((reason) => met.has(reason) && walked.spares.includes(reason)));
  if (!next) return yield* held;
  const spares = walked.spares.filter((reason) => !next.includes(reason));
  yield* loadProduct(options, findSparing(options, spares));
}

/** Reads the installs under the given paths, kind by kind. Each is yielded as soon as it is read, and then forgotten. */
export async function* loadInstalls(options: LoadOptions, walked = findInputs(options)): AsyncGenerator<Loaded> {
  const spared: Skipped[] = [];
  for await (const loaded of loadProduct(options, walked)) {
    if ('skipped' in loaded && isSpared(loaded.skipped)) spared.push(loaded.skipped);
    yield loaded;
  }
  if (options.forRights) for await (const unjudged of nameSpared(walked.kinds, spared, options)) yield { unjudged };
}
