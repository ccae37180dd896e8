import { addTo, groupBy } from '../../core/collections.js';
import { type FoundFile, type Loaded, problemsAmong } from '../../core/input.js';
import { type InputError, type Install, installOf } from '../../core/install.js';
import { fileOfManifest, type Manifest } from '../../core/manifest.js';
import type { UnjudgedDraft } from '../../core/unjudged.js';
import { GarbageLimit } from '../../host/garbage.js';
import { nameOfPath } from '../../host/paths.js';
import { FolderGrouping } from '../bundle/grouping.js';
import { contentOf } from '../discovery/content.js';
import type { Folder, InputKind, LoadRun, WalkResult } from '../discovery/kind.js';
import { unlessSuperseded } from '../discovery/shipped.js';
import {
  type ClassifiedFile,
  classifyLoose,
  mentionsCsv,
  outcomeOf,
  type ParsedFile,
  parseFile,
  skippedFile,
  skippedPart,
} from '../parsing/classify.js';
import { isFilledInLater } from '../parsing/object-tests.js';
import { heldByManifests, unjudgedFile } from '../parsing/unjudged.js';
import { isBesideWorkloads, settled } from './settle.js';
import { searchSkipped } from './skipped.js';

/** What the folders of one run share. */
interface Run extends LoadRun {
  parse: (file: FoundFile) => Promise<ParsedFile>;
  loose: Manifest[];
}

const PLACEHOLDERS = {
  reason: 'a program fills in its placeholders before it applies it',
  help: 'give it as a path, or with --operands',
};

async function classify(parsed: ParsedFile, { patches, copies }: Run): Promise<ClassifiedFile> {
  if (parsed.file.reach === 'named') return classifyLoose(parsed);
  if (patches.has(parsed.file.path)) return skippedPart(parsed, 'kustomize-patch');
  const file = await classifyLoose(parsed);
  return file.problems.length === 0 && copies.isCopy(file.manifests)
    ? skippedFile(parsed.file, 'copy', file.unjudged)
    : file;
}

async function* loadFolder(
  { name, isNamed }: Folder,
  files: AsyncIterable<ParsedFile> | ParsedFile[],
  run: Run,
): AsyncGenerator<Loaded> {
  const grouping = new FolderGrouping(name);
  const problems: InputError[] = [];
  let isAskedFor = isNamed;
  for await (const parsed of files) {
    isAskedFor ||= parsed.file.reach === 'named';
    const read = await classify(parsed, run);
    const isStray = read.problems.length > 0 && !isAskedFor && isBesideWorkloads(name, run);
    const file = isStray ? skippedFile(parsed.file, 'unlisted') : read;
    yield* outcomeOf(file);
    problems.push(...file.problems);
    for (const install of grouping.add(file, file.problems.length > 0 && mentionsCsv(parsed)))
      yield { install: { ...install, problems: problems.filter((each) => install.files.includes(each.file)) } };
  }
  const { bundle, problem, loose } = grouping.finish();
  if (problem) yield { problem };
  if (bundle) yield { install: { ...bundle, problems } };
  const isTaken = isAskedFor || !isFilledInLater(loose);
  for (const [path, own] of groupBy(loose, fileOfManifest)) {
    const holds = isTaken ? undefined : heldByManifests(own);
    if (isTaken || (run.forRights && holds === 'rights')) for (const manifest of own) run.loose.push(manifest);
    else {
      const objects = own.map(({ object }) => object);
      yield { skipped: { path, reason: 'placeholders' } };
      for (const unjudged of unjudgedFile(path, objects, holds, PLACEHOLDERS)) yield { unjudged };
    }
  }
}

/** A folder that is passed over is no part of the loose manifests, so its rights make an install of their own. */
async function* loadRights(folder: Folder, files: ParsedFile[], isFolder: boolean, run: Run): AsyncGenerator<Loaded> {
  const loose = isFolder ? [] : run.loose;
  for await (const loaded of loadFolder(folder, files, { ...run, loose })) if (!('skipped' in loaded)) yield loaded;
  if (isFolder && loose.length > 0) {
    const assumptions = [`Of ${folder.name}, which check passes over, the files that hold rights were read.`];
    yield { install: { ...installOf(folder.name, 'manifests', loose), assumptions } };
  }
}

async function* loadLayout(
  folder: Folder,
  { layout, metadata }: NonNullable<Folder['laidOut']>,
  run: Run,
): AsyncGenerator<Loaded> {
  const parsed: ParsedFile[] = [];
  for (const file of folder.files) parsed.push(await run.parse(file));
  const askedFor = parsed.filter(({ file }) => file.reach !== 'implied');
  yield* (await layout.load(folder.name, metadata, parsed, run)) ?? loadFolder(folder, askedFor, run);
}

async function* parseEach(files: readonly FoundFile[], run: Run): AsyncGenerator<ParsedFile> {
  for (const file of files) yield await run.parse(file);
}

/** The folders of each newest version, and under no key all the rest. */
function byVersion(folders: readonly Folder[], newest: WalkResult['newest']): Map<string | undefined, Folder[]> {
  const versions = new Map<string | undefined, Folder[]>();
  for (const folder of folders) {
    if (folder.laidOut) addTo(versions, newest.get(folder.name), folder);
    else
      for (const [entry, files] of groupBy(folder.files, ({ name }) => newest.get(name)))
        addTo(versions, entry, { ...folder, files });
  }
  return versions;
}

/** Reads folder by folder. Each bundle is yielded as soon as it is whole; all loose manifests follow as one install. */
async function* loadFiles(given: LoadRun): AsyncGenerator<Loaded> {
  const { paths, stdin, onProgress, taken, shipped } = given;
  const { folders, problems, newest } = given.walked;
  for (const folder of folders.filter(({ laidOut }) => !laidOut))
    folder.files = folder.files.filter(({ path, reach }) => reach === 'named' || !taken.has(path));
  const files = folders.flatMap((folder) => folder.files);
  let done = 0;
  const parse = async (file: FoundFile): Promise<ParsedFile> => {
    const parsed = parseFile(file, await contentOf(file, stdin));
    onProgress?.(++done, files.length, file.name);
    return parsed;
  };
  const run: Run = { ...given, parse, loose: [] };
  const looseProblems = [...problems];
  const unjudgedNearby: UnjudgedDraft[] = [];
  async function* loadLoose(loaded: AsyncIterable<Loaded>): AsyncGenerator<Loaded> {
    for await (const each of loaded) {
      looseProblems.push(...problemsAmong([each]));
      if ('unjudged' in each) unjudgedNearby.push(each.unjudged);
      yield each;
    }
  }

  const garbage = new GarbageLimit();
  async function* loadAll(some: readonly Folder[], into: Run): AsyncGenerator<Loaded> {
    for (const folder of some) {
      if (folder.laidOut) {
        yield* loadLayout(folder, folder.laidOut, into);
        await garbage.keep();
      } else yield* loadLoose(loadFolder(folder, parseEach(folder.files, into), into));
    }
  }

  const versions = byVersion(folders, newest);
  for await (const loaded of loadAll(versions.get(undefined) ?? [], run)) {
    if ('install' in loaded) shipped.rememberWorkloads(loaded.install.manifests);
    yield loaded;
  }
  shipped.rememberWorkloads(run.loose);
  for (const [entry, own] of versions) {
    if (entry === undefined) continue;
    const loose: Manifest[] = [];
    const { loaded, isSuperseded } = await unlessSuperseded(entry, loadAll(own, { ...run, loose }), shipped, loose);
    yield* loaded;
    if (!isSuperseded) for (const manifest of loose) run.loose.push(manifest);
  }
  for await (const found of searchSkipped(run)) {
    if ('unjudged' in found) {
      unjudgedNearby.push(found.unjudged);
      yield found;
    } else yield* loadRights({ name: found.name, files: [] }, found.files, found.isFolder, run);
  }
  await garbage.finish();
  for (const loaded of settled(paths.length === 1 ? nameOfPath(paths[0]!) : 'manifests', run.loose, run))
    yield 'install' in loaded ? { install: { ...loaded.install, problems: looseProblems, unjudgedNearby } } : loaded;
}

/** Plain YAML and JSON: the files that no other kind has claimed. They are edited where they are written. */
export const manifestsKind: InputKind = {
  async *load(_found, run) {
    for await (const loaded of loadFiles(run)) {
      if ('install' in loaded) {
        const { install } = loaded;
        const openEditor: Install['openEditor'] = async (session) =>
          (await import('./editor.js')).plainEditor(install, session, run.stdin);
        yield { install: { ...install, openEditor } };
      } else yield loaded;
    }
  },
};
