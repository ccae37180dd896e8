// Finds all the files of the catalogues in a folder, and keeps them from being read as manifests.
import { dirname, posix, resolve } from 'node:path';
import { Readable } from 'node:stream';
import type { CatalogFile, Entry, Store } from '../../core/catalog.js';
import { unique } from '../../core/collections.js';
import type { FoundFile } from '../../core/input.js';
import type { Skipped } from '../../core/install.js';
import { contains, mayRead } from '../../host/checked-tree.js';
import { decode } from '../../host/file-text.js';
import { host } from '../../host/host.js';
import { nameOfPath, realPathOf, statsOf, withForwardSlashes } from '../../host/paths.js';
import type { LoadRun } from '../discovery/kind.js';
import { filesAt } from '../discovery/passed-over.js';
import { excludeTest } from '../discovery/skip-rules.js';
import { contentsOf, type FileContents } from './contents.js';
import { problemOf } from './images.js';
import { indexIgnorer } from './index-ignore.js';
import { sniff } from './recognise.js';

const MAX_IGNORE_BYTES = 1024 * 1024;
/** The walk passes over a folder for these by its name, which may as well be that of a package. */
const BY_NAME = new Set<Skipped['reason']>(['example', 'development', 'test-data', 'tooling', 'old-version']);

function ignoreTextAt(path: string): string | undefined {
  const stats = statsOf(path);
  try {
    return stats?.isFile() && stats.size <= MAX_IGNORE_BYTES ? decode(host().read(path)) : undefined;
  } catch {
    return undefined;
  }
}

/** Takes the files out of what the other kinds will read. */
export function takeFiles({ walked, taken }: LoadRun, paths: Iterable<string>): void {
  const own = new Set(paths);
  for (const path of own) taken.add(path);
  for (const folder of walked.folders.filter(({ laidOut }) => !laidOut))
    folder.files = folder.files.filter(({ path }) => !own.has(path));
  walked.inputs = walked.inputs.filter(({ path }) => !own.has(path));
}

class DiskCatalogs {
  readonly found: FileContents[] = [];
  readonly #run: LoadRun;
  readonly #roots: string[];
  readonly #texts = new Map<string, string>();
  readonly #ignorerOf = indexIgnorer(ignoreTextAt);
  readonly #store: Store = {
    open: (paths) => this.#open(paths),
    follow: (from, ref) => {
      const path = realPathOf(resolve(dirname(from.path), ref));
      const isReadable = !this.#texts.has(from.path) && mayRead({ root: this.#rootOf(from.path) }, path);
      return isReadable ? { name: posix.join(posix.dirname(from.name), ref), path } : undefined;
    },
  };

  constructor(run: LoadRun) {
    this.#run = run;
    this.#roots = run.paths.filter((path) => statsOf(path)?.isDirectory()).map(realPathOf);
  }

  #rootOf(path: string): string {
    return this.#roots.find((root) => contains(root, path)) ?? dirname(path);
  }

  async *#open(paths: readonly string[]): ReturnType<Store['open']> {
    for (const path of paths) {
      const text = this.#texts.get(path);
      if (text === undefined && !statsOf(path)?.isFile()) continue;
      const bytes = text === undefined ? host().stream(path) : Readable.from([Buffer.from(text)]);
      try {
        yield { path, bytes };
      } finally {
        bytes.destroy();
      }
    }
  }

  /** The folder whose `.indexignore` leaves it out. */
  #ignoredBy({ path, reach }: FoundFile): string | undefined {
    if (reach === 'named') return undefined;
    return this.#ignorerOf(withForwardSlashes(path), withForwardSlashes(this.#rootOf(path)));
  }

  /** Gives nothing if it only mentions a catalogue's schema, as a template for one does. */
  async #read(found: FoundFile): Promise<FileContents | undefined> {
    const { name, path, reach, content } = found;
    if (typeof content === 'string') this.#texts.set(path, content);
    const file: CatalogFile = { name, path, store: this.#store, isNamed: reach === 'named' };
    for await (const { bytes } of this.#open([path])) {
      const contents = await contentsOf(file, bytes).catch((error: unknown): FileContents => {
        return { entries: [], problems: [problemOf(name, error)], hasManifests: false, isTemplate: false };
      });
      if (contents.isTemplate && file.isNamed) {
        takeFiles(this.#run, [path]);
        return { ...contents, entries: [], problems: [{ file: name, ...TEMPLATE }] };
      }
      if (contents.isTemplate || contents.entries.length === 0) return undefined;
      if (!contents.hasManifests) takeFiles(this.#run, [path]);
      return contents;
    }
    return undefined;
  }

  async add(files: readonly FoundFile[]): Promise<void> {
    for (const file of files) {
      const contents = this.#ignoredBy(file) ? undefined : await this.#read(file);
      if (contents) this.found.push(contents);
    }
  }

  /** A package may keep each bundle in a file that is named after its version, or be called `kuttl`. */
  async addPassedOver(): Promise<void> {
    const { walked, paths, exclude = [] } = this.#run;
    const isExcluded = excludeTest(exclude);
    const isLeftOut = ({ name, path }: Pick<FoundFile, 'name' | 'path'>, isFolder: boolean): boolean =>
      !this.#roots.some((root) => mayRead({ root }, path)) ||
      paths.some((root) => isExcluded(name, nameOfPath(root), isFolder));
    const declared = this.#entries().filter(({ schema }) => schema === 'olm.package');
    const homes = unique(declared.map(({ file }) => posix.dirname(file.name)));
    const catalogs = new Set(homes.map((home) => posix.dirname(home)));
    const isInHome = (name: string): boolean => homes.some((home) => home === '.' || name.startsWith(`${home}/`));
    for (const skipped of walked.skipped.filter(({ reason }) => BY_NAME.has(reason))) {
      const { path: name, reason } = skipped;
      const isVersion = reason === 'old-version' && isInHome(name);
      if (!isVersion && !catalogs.has(posix.dirname(name))) continue;
      const own: FileContents[] = [];
      for (const file of filesAt([], name, isLeftOut)) {
        const isCatalog = !this.#ignoredBy(file) && (await sniff(file)) === 'catalog';
        const contents = isCatalog && (await this.#read(file));
        if (contents) own.push(contents);
      }
      const packages = own.flatMap(({ entries }) => entries.filter(({ schema }) => schema === 'olm.package'));
      const belongs = isVersion ? packages.length === 0 : packages.some((each) => each.name === posix.basename(name));
      if (!belongs || own.length === 0) continue;
      this.found.push(...own);
      walked.skipped = walked.skipped.filter((each) => each !== skipped);
    }
  }

  #entries(): Entry[] {
    return this.found.flatMap(({ entries }) => entries);
  }

  /** The objects that bundles refer to are theirs. What else an `.indexignore` of a catalogue matches is passed over. */
  takeParts(): void {
    const { walked } = this.#run;
    const referred = this.#entries().flatMap((entry) =>
      entry.schema === 'olm.bundle' ? entry.refs.flatMap((ref) => this.#store.follow(entry.file, ref)?.path ?? []) : [],
    );
    const homes = unique(this.#entries().map(({ file }) => withForwardSlashes(file.path)));
    const isReferred = new Set(referred);
    for (const folder of walked.folders.filter(({ laidOut }) => !laidOut)) {
      folder.files = folder.files.filter((file) => {
        if (isReferred.has(file.path)) return file.reach === 'named';
        const ignorer = this.#ignoredBy(file);
        if (!ignorer || !homes.some((home) => contains(ignorer, home))) return true;
        walked.skipped.push({ path: file.name, reason: 'index-ignored' });
        return false;
      });
    }
    for (const path of referred) this.#run.taken.add(path);
  }
}

const TEMPLATE = {
  message: 'it is a template for a catalogue, and has yet to be filled in',
  help: 'render it, as with "opm alpha render-template", or give a bundle image as a path, with --pull',
};

/** Takes files that seem to be catalogues. */
export async function readFromDisk(files: readonly FoundFile[], run: LoadRun): Promise<FileContents[]> {
  const catalogs = new DiskCatalogs(run);
  await catalogs.add(files);
  if (catalogs.found.length === 0) return [];
  await catalogs.addPassedOver();
  catalogs.takeParts();
  return catalogs.found;
}
