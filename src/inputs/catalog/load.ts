import { posix } from 'node:path';
import type { Bundle, Package } from '../../core/catalog.js';
import type { CatalogChoice, FoundFile, Loaded } from '../../core/input.js';
import type { InputError } from '../../core/install.js';
import { BadArchive, collect } from '../../host/archive/bytes.js';
import { expanded } from '../../host/archive/compression.js';
import { tarEntries } from '../../host/archive/tar.js';
import { host } from '../../host/host.js';
import { nameOfPath } from '../../host/paths.js';
import type { LoadRun } from '../discovery/kind.js';
import { walk } from '../discovery/walk.js';
import { isArchive } from '../image/images.js';
import { imageBudget } from '../image/layers.js';
import { loadBundles } from './bundles.js';
import { choose } from './choose.js';
import { type FileContents, packagesOf } from './contents.js';
import { type ImageContents, readImage, SQLITE } from './images.js';
import { readFromDisk, takeFiles } from './on-disk.js';
import { type Candidates, candidatesIn, isImagePath, makesChoice, splitChoice } from './recognise.js';
import { Repeats } from './repeats.js';

/** What the candidates turned out to hold. */
export interface Found {
  packages: Package[];
  bundleImages: (() => Promise<Loaded[]>)[];
  problems: InputError[];
}

/** A chart has all its files in one folder, and an image has its manifest at the top. */
async function holdsChart(path: string): Promise<boolean> {
  const stream = host().stream(path);
  try {
    for await (const entry of tarEntries(await expanded(stream), imageBudget())) {
      const name = posix.normalize(entry.path);
      if (/^(?:manifest\.json|index\.json|oci-layout|blobs\/.*)$/.test(name)) return false;
      if (name.endsWith('/Chart.yaml')) break;
    }
  } catch (error) {
    if (!(error instanceof BadArchive) && !(error as NodeJS.ErrnoException).syscall) throw error;
  } finally {
    stream.destroy();
  }
  return true;
}

async function readBinary(file: FoundFile): Promise<ImageContents | undefined> {
  const { name, path } = file;
  if ('kind' in file) return (await holdsChart(path)) ? undefined : readImage(name, path);
  if (await isArchive(path)) return readImage(name, path);
  const isDatabase = (await collect(host().stream(path, 15))).toString() === 'SQLite format 3';
  return isDatabase ? { problem: { file: name, ...SQLITE } } : undefined;
}

export function foundIn(images: readonly ImageContents[], onDisk: FileContents[] = []): Found {
  const catalogs = [onDisk, ...images.map((each) => ('catalog' in each ? each.catalog : []))];
  return {
    packages: catalogs.flatMap((files) => packagesOf(files.flatMap(({ entries }) => entries))),
    bundleImages: images.flatMap((each) => ('bundle' in each ? each.bundle : [])),
    problems: [
      ...images.flatMap((each) => ('problem' in each ? each.problem : [])),
      ...catalogs.flat().flatMap(({ problems }) => problems),
    ],
  };
}

async function read({ files, binaries }: Candidates, images: readonly string[], run: LoadRun): Promise<Found> {
  const contents: ImageContents[] = [];
  for (const path of images) contents.push(await readImage(nameOfPath(path), path, run.pull));
  for (const file of binaries) {
    const own = await readBinary(file);
    if (!own) continue;
    contents.push(own);
    takeFiles(run, [file.path]);
  }
  return foundIn(contents, await readFromDisk(files, run));
}

/** A catalogue that was given as `PATH#NAME`, and the choice that this makes. */
async function readChosen(path: string, name: string, given: LoadRun): Promise<[Found, CatalogChoice]> {
  const paths = isImagePath(path) ? [] : [path];
  const run = {
    ...given,
    paths,
    walked: walk(given.walked.kinds, paths, given.exclude ?? []),
    taken: new Set<string>(),
  };
  const found = await read(await candidatesIn(run), paths.length > 0 ? [] : [path], run);
  if (found.packages.length + found.problems.length === 0)
    found.problems.push({ file: nameOfPath(path), message: 'it holds no catalogue', help: `leave out "#${name}"` });
  const owner = found.packages.find((each) => each.name !== name && name.startsWith(`${each.name}.`));
  const holder = found.packages.find(({ bundles }) => bundles.some((bundle) => bundle.name === name)) ?? owner;
  const { channel, bundleVersion } = given.choice ?? {};
  return [
    found,
    holder ? { packages: [holder.name], bundleVersion: name } : { packages: [name], channel, bundleVersion },
  ];
}

const HEADS =
  "A catalogue stood for the head of each package's default channel; --package, --channel and --bundle-version choose from it.";

/** The path that means a package's default bundle, whichever version that will be. */
function pathOf({ name, file, channels, bundles }: Package): string {
  const files = [...channels, ...bundles].map((each) => `${each.file.name}/`);
  let shared = file.name;
  while (shared !== posix.dirname(shared) && !files.every((each) => each.startsWith(`${shared}/`)))
    shared = posix.dirname(shared);
  return `${shared}#${name}`;
}

async function* loadChosen(
  found: Found,
  choice: CatalogChoice,
  run: LoadRun,
  repeats: Repeats,
): AsyncGenerator<Loaded> {
  for (const problem of found.problems) yield { problem, of: problem.file };
  for (const load of found.bundleImages) yield* await load();
  if (run.isExisting) run.onCatalog?.(found.packages);
  if (run.isExisting && !choice.packages) return;
  if (found.packages.length === 0) return;
  const isAskedFor = makesChoice(choice) || run.paths.length > 1;
  const isComeUpon = ({ file }: Package | Bundle): boolean => !isAskedFor && !file.isNamed;
  // A build may add all the bundles to packages and channels that are written by hand.
  const isSkeleton = found.packages.every(({ bundles }) => bundles.length === 0);
  const skipped = ({ file, package: name }: Package | Bundle, reason: 'copy' | 'unrendered-template'): Loaded => ({
    skipped: { path: `${file.name}#${name}`, reason },
  });
  const paths = new Map<Bundle, string>();
  for (const [own, result] of choose(found.packages, choice)) {
    // A repository publishes its catalogue from its bundles. For rights, only the very same bundle is a copy.
    if (isComeUpon(own) && !run.forRights && repeats.packages.has(own.name)) yield skipped(own, 'copy');
    else if (isComeUpon(own) && isSkeleton) yield skipped(own, 'unrendered-template');
    else if ('problem' in result) yield { problem: result.problem, of: `${own.file.name}#${own.name}` };
    else for (const bundle of result.bundles) paths.set(bundle, pathOf(own));
  }
  const bundles = [...paths.keys()];
  // An entry that has the objects tells more than one that has not.
  const known = new Set([...repeats.names, ...bundles.flatMap(({ name, hasObjects }) => (hasObjects ? name : []))]);
  const isRepeated = ({ name, image, hasObjects }: Bundle): boolean =>
    !hasObjects && (known.has(name) || known.size === known.add(`${name} ${image}`).size);
  const fresh: Bundle[] = [];
  for (const bundle of bundles) {
    if (isComeUpon(bundle) && isRepeated(bundle)) yield skipped(bundle, 'copy');
    else fresh.push(bundle);
  }
  const sentences = (choice.channel ?? choice.bundleVersion) === undefined ? [HEADS] : [];
  for await (const { bundle, loaded } of loadBundles(fresh, run)) {
    const install = loaded.find((each) => 'install' in each)?.install;
    if (install)
      Object.assign(install, {
        listedAs: paths.get(bundle),
        assumptions: [...(install.assumptions ?? []), ...sentences],
      });
    if (install && !repeats.remember(install) && isComeUpon(bundle)) yield skipped(bundle, 'copy');
    else yield* loaded;
  }
}

/** Catalogues are found first, so that no other kind reads their files, and judged last, so that copies are known. */
export async function* loadCatalogs(
  candidates: Candidates,
  claimed: readonly string[],
  others: AsyncIterable<Loaded>,
  run: LoadRun,
): AsyncGenerator<Loaded> {
  const choices = claimed.map(splitChoice);
  const images = choices.flatMap(({ path, name }) => (name === undefined ? path : []));
  const all: [Found, CatalogChoice][] = [[await read(candidates, images, run), run.choice ?? {}]];
  for (const { path, name } of choices) if (name !== undefined) all.push(await readChosen(path, name, run));
  const repeats = new Repeats();
  const hasPackages = all.some(([{ packages }]) => packages.length > 0);
  for await (const loaded of others) {
    if (hasPackages && 'install' in loaded) repeats.remember(loaded.install);
    yield loaded;
  }
  for (const [found, choice] of all) yield* loadChosen(found, choice, run, repeats);
}
