// Bundle images and catalogue images, saved or in a registry.
import { posix } from 'node:path';
import type { CatalogFile, OpenedFile, Store } from '../../core/catalog.js';
import type { Loaded } from '../../core/input.js';
import type { InputError } from '../../core/install.js';
import { BadArchive, TooLarge } from '../../host/archive/bytes.js';
import { diskProblem, MAX_FILE_BYTES, textOf } from '../../host/file-text.js';
import { isReference, statsOf } from '../../host/paths.js';
import { noCsvProblem } from '../bundle/grouping.js';
import { bundleOf } from '../bundle/install.js';
import { type ImageFiles, imageFilesOf } from '../image/files.js';
import { Puller, type Unpulled } from '../image/pull.js';
import { OR_GIVE } from '../image/pull-failures.js';
import { splitReference } from '../image/pull-reference.js';
import { parseFile } from '../parsing/classify.js';
import { contentsOf, type FileContents } from './contents.js';
import { INDEX_IGNORE, indexIgnorer } from './index-ignore.js';

const CONFIGS_LABEL = 'operators.operatorframework.io.index.configs.v1';
const DATABASE_LABEL = 'operators.operatorframework.io.index.database.v1';

export const LINK = { message: 'it is a link, or is missing', help: 'put the file itself in its place' };
export const SQLITE = {
  message: 'it is a SQLite index, and only file-based catalogues are read',
  help: 'convert it with "opm render INDEX > catalog.json", and give that file as a path',
};
const NEITHER = {
  message: 'the image holds neither a bundle nor a file-based catalogue',
  help: "give a workload's image with --image",
};

/** What is no reference may hold anything, such as a password. */
export const shownReference = (image: string): string =>
  splitReference(image.replace(/^docker:\/\//, '')) ? image : '(not an image reference)';

/** The OCI layout of an image, in the cache. */
export async function pulledLayout(image: string): Promise<string | Unpulled> {
  const layout = await new Puller().layoutOf(image.replace(/^docker:\/\//, ''));
  if (typeof layout === 'string') return layout;
  // `--image` takes only a workload's image. What stood before it is now the last of the choices.
  return { ...layout, help: layout.help.replace(`, ${OR_GIVE}`, '').replace(/, (?=push it$)/, ', or ') };
}

export function problemOf(file: string, error: unknown): InputError {
  if ((error as NodeJS.ErrnoException).syscall) return diskProblem(file, error);
  if (!(error instanceof BadArchive)) throw error;
  return { file, message: error.message, help: 'save the image again, alone, with "podman save" or "skopeo copy"' };
}

/** The bytes of a bundle's files, by their paths. They are held together, and so share one limit. */
export async function bytesOf(files: AsyncIterable<OpenedFile>): Promise<Map<string, Buffer>> {
  const read = new Map<string, Buffer>();
  let size = 0;
  for await (const { path, bytes } of files) {
    const parts: Buffer[] = [];
    for await (const part of bytes) {
      if ((size += part.length) > MAX_FILE_BYTES)
        throw new TooLarge(`the bundle is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB`);
      parts.push(part);
    }
    read.set(path, Buffer.concat(parts));
  }
  return read;
}

export async function bundleIn(name: string, image: ImageFiles): Promise<Loaded[]> {
  const manifests = image.list('/manifests');
  const metadata = image.list('/metadata').filter((path) => posix.dirname(path) === '/metadata');
  const read = await bytesOf(image.open([...manifests, ...metadata]));
  const contentOf = (path: string): string | InputError => {
    const bytes = read.get(path);
    return bytes ? textOf(name + path, bytes) : { file: name + path, ...LINK };
  };
  const loaded = await bundleOf({
    name,
    manifests: manifests.map((path) => parseFile({ name: name + path, path, reach: 'walked' }, contentOf(path))),
    metadata: metadata.map((path) => ({ name: name + path, content: contentOf(path) })),
  });
  const readOnly = 'the bundle is in an image: fix its source, and build the image again';
  return (loaded ?? [{ problem: noCsvProblem(name), of: name }]).map((each) =>
    'install' in each ? { install: { ...each.install, readOnly } } : each,
  );
}

/** All the files below the root that no `.indexignore` leaves out, whatever their names, as opm reads them. */
async function servedFiles(image: ImageFiles, root: string): Promise<string[]> {
  const paths = image.list(root);
  const ignoreFiles = await bytesOf(image.open(paths.filter((path) => posix.basename(path) === INDEX_IGNORE)));
  const ignorerOf = indexIgnorer((path) => ignoreFiles.get(path)?.toString());
  return paths.filter((path) => !ignoreFiles.has(path) && !ignorerOf(path, root));
}

async function catalogIn(name: string, image: ImageFiles, root: string): Promise<FileContents[]> {
  const store: Store = {
    open: (paths) => image.open(paths),
    follow(from, ref) {
      const path = posix.resolve(posix.dirname(from.path), ref);
      return { name: name + path, path };
    },
  };
  const unread = new Set(await servedFiles(image, root));
  const all: FileContents[] = [];
  for await (const { path, bytes } of image.open([...unread])) {
    const file: CatalogFile = { name: name + path, path, store, isNamed: true };
    all.push(await contentsOf(file, bytes));
    unread.delete(path);
  }
  const problems = [...unread].map((path): InputError => ({ file: name + path, ...LINK }));
  if (all.every(({ entries }) => entries.length === 0))
    problems.push({ file: name, message: `its catalogue in ${root} is empty`, help: 'check how it was built' });
  return [...all, { entries: [], problems, hasManifests: false, isTemplate: false }];
}

/** A bundle is read only in its turn, so that memory does not follow the number of images. */
export type ImageContents = { problem: InputError } | { bundle: () => Promise<Loaded[]> } | { catalog: FileContents[] };

/** Reads an image that was given as a path or as a reference. */
export async function readImage(given: string, path: string, mayPull = false): Promise<ImageContents> {
  const name = isReference(path) ? shownReference(given) : given;
  const failed = (why: Omit<InputError, 'file'>): ImageContents => ({ problem: { file: name, ...why } });
  if (isReference(path) && !mayPull)
    return failed({ message: 'it is in a registry', help: 'add --pull, or save the image and give that as a path' });
  const archive = isReference(path) ? await pulledLayout(path) : path;
  if (typeof archive !== 'string') return failed({ ...archive, message: `it was not pulled: ${archive.message}` });
  try {
    const image = await imageFilesOf(archive, statsOf(archive)?.isDirectory() === true);
    const has = (folder: string): boolean => image.list(folder).length > 0;
    const configs = image.label(CONFIGS_LABEL);
    if (configs) return { catalog: await catalogIn(name, image, posix.resolve('/', configs)) };
    if (image.label(DATABASE_LABEL) || has('/database/index.db')) return failed(SQLITE);
    const unread = (error: unknown): Loaded[] => [{ problem: problemOf(name, error), of: name }];
    if (has('/manifests')) return { bundle: () => bundleIn(name, image).catch(unread) };
    return has('/configs') ? { catalog: await catalogIn(name, image, '/configs') } : failed(NEITHER);
  } catch (error) {
    return failed(problemOf(name, error));
  }
}
