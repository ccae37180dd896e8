// Reads the content of chosen files of an image, as streams, so that nothing is unpacked to disk or held whole.
import { posix } from 'node:path';
import type { OpenedFile } from '../../core/catalog.js';
import { groupBy } from '../../core/collections.js';
import { BadArchive } from '../../host/archive/bytes.js';
import { tarEntries } from '../../host/archive/tar.js';
import { valueAt } from '../../k8s/field-path.js';
import { layerStreams, readImageArchive } from './archive.js';
import { type Directory, imageBudget, isDirectory, type Node } from './layers.js';

export interface ImageFiles {
  label(key: string): string | undefined;
  /** The absolute paths of the files at or below a path. */
  list(path: string): string[];
  /** In the order in which they are stored. Links, and what does not exist, are left out. */
  open(paths: readonly string[]): AsyncIterable<OpenedFile>;
}

function nodeAt(root: Directory, path: string): Node | undefined {
  let node: Node | undefined = root;
  for (const name of path.split('/').filter(Boolean)) node = isDirectory(node) ? node.children.get(name) : undefined;
  return node;
}

function filesBelow(node: Node | undefined, path: string): string[] {
  if (!isDirectory(node)) return node ? [path] : [];
  return [...node.children].flatMap(([name, child]) => filesBelow(child, posix.join(path, name)));
}

/** Takes an OCI layout or a tarball. */
export async function imageFilesOf(archive: string, isFolder: boolean): Promise<ImageFiles> {
  const { configuration, root, stored } = await readImageArchive(archive, isFolder);
  const layerOf = (path: string): string | undefined => {
    const file = nodeAt(root, path);
    return file && stored.findLast(({ layer }) => nodeAt(layer, path) === file)?.path;
  };
  return {
    label(key) {
      const value = valueAt(configuration, ['config', 'Labels', key]);
      return typeof value === 'string' ? value : undefined;
    },
    list: (path) => filesBelow(nodeAt(root, path), path).sort(),
    async *open(paths) {
      const byLayer = groupBy(paths, layerOf);
      const wanted = [...byLayer.keys()].filter((name) => name !== undefined);
      for await (const { name, bytes } of layerStreams(archive, isFolder, wanted)) {
        const [own, seen] = [new Set(byLayer.get(name)), new Set<string>()];
        for await (const entry of tarEntries(bytes, imageBudget())) {
          const path = posix.resolve('/', entry.path);
          if (!own.has(path)) continue;
          // The second would replace the first, which has been judged by then.
          if (seen.size === seen.add(path).size) throw new BadArchive(`one of its layers holds ${path} twice`);
          if (entry.type === 'file') yield { path, bytes: entry.body() };
        }
      }
    },
  };
}
