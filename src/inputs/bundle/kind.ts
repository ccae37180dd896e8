import { basename, dirname, join, posix } from 'node:path';
import type { FoundFile, Loaded } from '../../core/input.js';
import { mayRead, OUTSIDE_TREE, repositoryOf } from '../../host/checked-tree.js';
import { readText } from '../../host/file-text.js';
import { type FolderEntry, host } from '../../host/host.js';
import { byName, realPathOf, statsOf } from '../../host/paths.js';
import type { InputKind, LoadOptions } from '../discovery/kind.js';
import type { ParsedFile } from '../parsing/classify.js';
import { bundleOf, type ReadBundle } from './install.js';

function entriesOf(folder: string): FolderEntry[] {
  try {
    return host().list(folder).sort(byName);
  } catch {
    // The walk names a folder of manifests that cannot be listed, and the annotations are read by their name.
    return [];
  }
}

async function readMetadata(annotations: FoundFile): Promise<ReadBundle['metadata']> {
  const folder = dirname(annotations.path);
  const root = realPathOf(dirname(folder));
  const files = [{ name: annotations.name, content: await readText(annotations.name, annotations.path) }];
  for (const entry of entriesOf(folder)) {
    if (entry.name === basename(annotations.path)) continue;
    const name = posix.join(posix.dirname(annotations.name), entry.name);
    const path = realPathOf(join(folder, entry.name));
    if (!statsOf(path)?.isFile()) continue;
    const isInside = mayRead({ root }, path) || mayRead({ root: repositoryOf(root) ?? root }, path);
    files.push({ name, content: isInside ? await readText(name, path) : { ...OUTSIDE_TREE, file: name } });
  }
  return files;
}

async function loadBundle(
  name: string,
  annotations: FoundFile,
  manifests: readonly ParsedFile[],
  { forRights }: LoadOptions,
): Promise<Loaded[] | undefined> {
  const read = new Set(manifests.map(({ file }) => posix.basename(file.name)));
  const hasUnread = entriesOf(join(dirname(annotations.path), '..', 'manifests')).some(
    (entry) => !entry.isDirectory() && !read.has(entry.name),
  );
  return bundleOf({ name, manifests, metadata: await readMetadata(annotations), hasUnread, forRights });
}

/** An OLM bundle. A ClusterServiceVersion outside this layout makes one too: see grouping.ts. */
export const bundleKind: InputKind = {
  layout: {
    manifests: 'manifests',
    metadata: { folder: 'metadata', file: 'annotations.yaml' },
    skipReason: 'bundle-part',
    load: loadBundle,
  },
};
