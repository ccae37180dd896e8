import { sep } from 'node:path';
import type { ReadProblem } from '../model/install.js';
import type { Manifest } from '../model/manifest.js';
import { type BundleFolder, isBundleFolder, loadBundle } from './bundle-folder.js';
import { FolderGrouping, installOf } from './bundles.js';
import {
  type ClassifiedFile,
  classifyLoose,
  mentionsCsv,
  outcomeOf,
  type ParsedFile,
  parseFile,
  skippedFile,
} from './classify.js';
import { CopyFinder } from './copies.js';
import { checkText, readStandardInput, readText } from './file-text.js';
import type { Loaded } from './loaded.js';
import { nameOfPath, STDIN_PATH } from './paths.js';
import { isFilledInLater } from './placeholders.js';
import type { RenderOptions } from './render-options.js';
import { type Folder, type FoundFile, walk } from './walk.js';

export { MAX_FILE_BYTES } from './file-text.js';
export type { Loaded } from './loaded.js';

/** Takes some of the bundles off the loader's hands. */
export interface BundleHelper<T> {
  /** What stands for the bundle at this index; nothing if the loader is to read it itself. */
  outcomeOf(index: number): Promise<T[] | undefined>;
  stop(): void;
}

export interface LoadOptions<T = never> {
  paths: string[];
  /** Globs of what to pass over below a folder. */
  exclude?: string[];
  /** The text for the path `-`; without it, standard input is read. */
  stdin?: string;
  /** Without it, charts and kustomizations are not read. */
  render?: RenderOptions;
  /** Called after each file is read. */
  onProgress?: (done: number, total: number, file: string) => void;
  startHelper?: (bundles: readonly BundleFolder[]) => Promise<BundleHelper<T> | undefined>;
}

/** What the folders of one run share. */
interface Run {
  parse: (file: FoundFile) => Promise<ParsedFile>;
  /** The real paths of the patches that kustomizations list in comments. */
  patches: ReadonlySet<string>;
  copies: CopyFinder;
  loose: Manifest[];
}

async function classify(parsed: ParsedFile, { patches, copies }: Run): Promise<ClassifiedFile> {
  if (parsed.file.reach === 'named') return classifyLoose(parsed);
  if (patches.has(parsed.file.path)) return skippedFile(parsed.file, 'kustomize-patch');
  const file = await classifyLoose(parsed);
  return file.problems.length === 0 && copies.isCopy(file.manifests) ? skippedFile(parsed.file, 'copy') : file;
}

async function* loadFolder(
  { name, isNamed }: Folder,
  files: AsyncIterable<ParsedFile> | ParsedFile[],
  run: Run,
): AsyncGenerator<Loaded> {
  const grouping = new FolderGrouping(name);
  let isAskedFor = isNamed;
  for await (const parsed of files) {
    isAskedFor ||= parsed.file.reach === 'named';
    const file = await classify(parsed, run);
    yield* outcomeOf(file);
    for (const install of grouping.add(file, file.problems.length > 0 && mentionsCsv(parsed))) yield { install };
  }
  const { bundle, problem, loose } = grouping.finish();
  if (problem) yield { problem };
  if (bundle) yield { install: bundle };
  if (isAskedFor || !isFilledInLater(loose)) for (const manifest of loose) run.loose.push(manifest);
  else
    for (const path of installOf(name, 'manifests', loose).files) yield { skipped: { path, reason: 'placeholders' } };
}

async function* loadBundleFolder(folder: BundleFolder, run: Run): AsyncGenerator<Loaded> {
  const parsed: ParsedFile[] = [];
  for (const file of folder.files) parsed.push(await run.parse(file));
  const askedFor = parsed.filter(({ file }) => file.reach !== 'implied');
  yield* (await loadBundle(folder, parsed)) ?? loadFolder(folder, askedFor, run);
}

async function* parseEach(files: readonly FoundFile[], run: Run): AsyncGenerator<ParsedFile> {
  for (const file of files) yield await run.parse(file);
}

function contentOf({ name, path }: FoundFile, stdin: string | undefined): Promise<string | ReadProblem> {
  if (path !== STDIN_PATH) return readText(name, path);
  return stdin === undefined ? readStandardInput(name) : Promise.resolve(checkText(name, stdin));
}

/** Whether the paths hold more than one chart, kustomization, bundle or set of loose files. No file is read. */
export function mayHoldSeveral(paths: readonly string[], exclude: readonly string[]): boolean {
  const { folders, charts, kustomizations } = walk(paths, exclude);
  const bundles = folders.filter(isBundleFolder);
  const isKustomized = ({ path }: FoundFile): boolean =>
    kustomizations.some((each) => path.startsWith(each.path + sep));
  const hasLoose = folders.some(({ bundleMetadata, files }) => !bundleMetadata && !files.every(isKustomized));
  return charts.length + kustomizations.length + bundles.length + Number(hasLoose) > 1;
}

/**
 * Reads the installs under the given paths: kustomizations, charts and bundles, each in the order of their names. Each
 * is yielded as soon as it is read and then forgotten; all loose manifests follow as one install.
 */
export async function* loadInstalls<T = never>(options: LoadOptions<T>): AsyncGenerator<Loaded | T> {
  const { paths, exclude = [], stdin, render, onProgress } = options;
  const { folders, charts, kustomizations, skipped, problems } = walk(paths, exclude);
  for (const problem of problems) yield { problem };
  for (const entry of skipped) yield { skipped: entry };

  const copies = new CopyFinder();
  let patches: ReadonlySet<string> = new Set();
  if (render && charts.length + kustomizations.length > 0) {
    const { readRenderable } = await import('./renderable.js');
    const { ownFiles, commentedPatches, loaded } = await readRenderable(charts, kustomizations, render);
    patches = commentedPatches;
    for (const folder of folders.filter(({ bundleMetadata }) => !bundleMetadata))
      folder.files = folder.files.filter(({ path, reach }) => reach === 'named' || !ownFiles.has(path));
    for await (const each of loaded) {
      if ('install' in each) copies.remember(each.install);
      yield each;
    }
  }

  const files = folders.flatMap((folder) => folder.files);
  let done = 0;
  const parse = async (file: FoundFile): Promise<ParsedFile> => {
    const parsed = parseFile(file, await contentOf(file, stdin));
    onProgress?.(++done, files.length, file.name);
    return parsed;
  };
  const run: Run = { parse, patches, copies, loose: [] };

  const helper = await options.startHelper?.(folders.filter(isBundleFolder));
  let bundleIndex = 0;
  try {
    for (const folder of folders) {
      if (!isBundleFolder(folder)) yield* loadFolder(folder, parseEach(folder.files, run), run);
      else {
        const helped = await helper?.outcomeOf(bundleIndex++);
        if (helped) onProgress?.((done += folder.files.length), files.length, folder.name);
        yield* helped ?? loadBundleFolder(folder, run);
      }
    }
  } finally {
    helper?.stop();
  }
  if (run.loose.length > 0) {
    yield { install: installOf(paths.length === 1 ? nameOfPath(paths[0]!) : 'manifests', 'manifests', run.loose) };
  }
}
