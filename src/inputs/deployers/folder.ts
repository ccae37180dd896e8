import { join, relative } from 'node:path';
import picomatch from 'picomatch';
import type { FolderSource } from '../../core/deployed.js';
import type { FoundFile } from '../../core/input.js';
import { type Install, installOf } from '../../core/install.js';
import { OUTSIDE_TREE } from '../../host/checked-tree.js';
import { diskProblem, readText } from '../../host/file-text.js';
import { host } from '../../host/host.js';
import { byName, realPathOf, statsOf, withForwardSlashes } from '../../host/paths.js';
import { CHART_FILE } from '../helm/names.js';
import { loadKustomization } from '../kustomize/installs.js';
import { KUSTOMIZATION_FILES } from '../kustomize/names.js';
import { readSources } from '../kustomize/sources.js';
import { KustomizeTree } from '../kustomize/tree.js';
import { classifyInBundle, parseFile } from '../parsing/classify.js';
import type { RenderResult } from '../parsing/rendered.js';
import { resultOf, type SourceOptions, type SourceResult, whyUnread } from './source.js';

const JSONNET = {
  reason: 'it is Jsonnet',
  help: 'render it, and pipe the result to "sccout check -"',
  holds: 'rights',
} as const;

export const hasKustomization = (folder: string): boolean =>
  KUSTOMIZATION_FILES.some((name) => statsOf(join(folder, name))?.isFile());

export async function buildFolder(path: string, options: SourceOptions): Promise<RenderResult[]> {
  const folder = { name: options.repository.nameOf(path), path: realPathOf(path) };
  const tree = await KustomizeTree.read([folder]);
  for (const own of [folder.path, ...tree.ownPaths()]) options.take(own);
  const isAsked = (other: string): boolean => options.repository.holds(other);
  return loadKustomization(readSources(tree.at(folder.path)!), { ...options, isAsked }, true);
}

interface Listing {
  files: FoundFile[];
  kustomizations: string[];
  results: RenderResult[];
}

function listed({ path: top, recurse, include, exclude, generates }: FolderSource, options: SourceOptions): Listing {
  const listing: Listing = { files: [], kustomizations: [], results: [] };
  // As in Argo CD, a star also matches a slash.
  const matches = (glob: string, path: string): boolean =>
    picomatch.isMatch(withForwardSlashes(relative(top, path)), glob, { bash: true, dot: true });
  const entered = new Set<string>();
  const enter = (folder: string): void => {
    if (entered.size === entered.add(realPathOf(folder)).size) return;
    for (const child of host().list(folder).sort(byName)) {
      const path = join(folder, child.name);
      const [name, stats] = [options.repository.nameOf(path), statsOf(path)];
      const isFolder = stats?.isDirectory() ?? false;
      const isWanted = isFolder
        ? recurse && child.name !== '.git' && !host().exists(join(path, CHART_FILE))
        : /\.(?:ya?ml|json|jsonnet)$/.test(path) &&
          (!include || matches(include, path)) &&
          !(exclude && matches(exclude, path));
      if (generates && !isFolder && !(/\.ya?ml$/.test(path) && generates.takes(path))) continue;
      if (!isWanted || options.isExcluded(path, isFolder)) continue;
      if (!options.repository.holds(path)) listing.results.push({ problem: { file: name, ...OUTSIDE_TREE } });
      else if (
        isFolder &&
        hasKustomization(path) &&
        !include &&
        !exclude &&
        (generates?.takes(join(path, KUSTOMIZATION_FILES[0]!)) ?? true)
      )
        listing.kustomizations.push(path);
      else if (isFolder) enter(path);
      else if (stats?.isFile()) listing.files.push({ name, path: realPathOf(path), reach: 'walked' });
    }
  };
  try {
    enter(top);
  } catch (error) {
    listing.results.push({ problem: diskProblem(options.repository.nameOf(top), error) });
  }
  return listing;
}

async function readFiles(name: string, files: readonly FoundFile[], options: SourceOptions): Promise<RenderResult[]> {
  const read = [];
  for (const file of files) {
    options.take(file.path);
    const text = file.name.endsWith('.jsonnet') ? undefined : await readText(file.name, file.path);
    read.push(
      text === undefined
        ? { manifests: [], problems: [], unjudged: [{ file: file.name, ...JSONNET }] }
        : await classifyInBundle(parseFile(file, text)),
    );
  }
  const install: Install = {
    ...installOf(
      name,
      'manifests',
      read.flatMap(({ manifests }) => manifests),
    ),
    unjudged: read.flatMap(({ unjudged = [] }) => unjudged),
    openEditor: async (session) => (await import('../manifests/editor.js')).plainEditor(install, session, undefined),
  };
  return [...read.flatMap(({ problems }) => problems.map((problem) => ({ problem }))), { install }];
}

/** The folder's kustomization, or else its manifests and the kustomizations below it. */
export async function loadFolderSource(source: FolderSource, options: SourceOptions): Promise<SourceResult> {
  const why = whyUnread(source.path, options);
  if (why) return why;
  if (hasKustomization(source.path)) return resultOf(await buildFolder(source.path, options), 'kustomize');
  const { files, kustomizations, results } = listed(source, options);
  if (files.length > 0 || kustomizations.length === 0)
    results.push(...(await readFiles(options.repository.nameOf(source.path), files, options)));
  for (const folder of kustomizations) results.push(...(await buildFolder(folder, options)));
  return resultOf(results, 'kustomize');
}
