// Finds the deployers among what was walked. Those that no other deployer installs are where following starts.
import { posix } from 'node:path';
import { groupBy } from '../../core/collections.js';
import type { FoundFile, RenderOptions } from '../../core/input.js';
import type { Install } from '../../core/install.js';
import type { Manifest } from '../../core/manifest.js';
import { refKey, refOf } from '../../k8s/object.js';
import { contentOf } from '../discovery/content.js';
import type { LoadRun } from '../discovery/kind.js';
import { loadCharts } from '../helm/installs.js';
import { buildKustomization, installsOf } from '../kustomize/build.js';
import { kustomizeKind } from '../kustomize/kind.js';
import { readSources } from '../kustomize/sources.js';
import { KustomizeTree } from '../kustomize/tree.js';
import { classifyLoose, parseFile } from '../parsing/classify.js';
import { isDeployer, mentionsDeployer } from '../parsing/deployers.js';

/** A loose file, a kustomization or a chart that holds deployers. */
export interface EntryPoint extends FoundFile {
  cluster: string;
  manifests: Manifest[];
  /** The objects that are applied along with it. */
  beside: Manifest[];
}

/** The cluster of loose Applications that nothing tells apart. */
export const LOCAL_CLUSTER = 'in-cluster';

/** Repositories keep what each cluster applies under `clusters/NAME`. */
export const clusterFolderOf = (name: string): string | undefined =>
  /^(?:.*\/)?clusters\/[^/]+(?=\/)/.exec(`${name}/`)?.[0];

export const deployersIn = (manifests: readonly Manifest[]): Manifest[] =>
  manifests.filter(({ object }) => isDeployer(object));

async function looseEntries(run: LoadRun, owned: ReadonlySet<string>): Promise<EntryPoint[]> {
  const files = run.walked.folders
    .flatMap((folder) => (folder.laidOut ? [] : folder.files))
    .filter(({ path, reach }) => reach === 'named' || !(owned.has(path) || run.taken.has(path)));
  if (!files.some((file) => file.mentionsDeployer)) return [];
  const read = [];
  for (const file of files) {
    const { manifests } = await classifyLoose(parseFile(file, await contentOf(file, run.stdin)));
    read.push({ ...file, manifests, folder: posix.dirname(file.name), deployers: deployersIn(manifests) });
  }
  const namesakes = groupBy(
    read.flatMap(({ deployers }) => deployers),
    ({ object }) => refKey(refOf(object)),
  );
  // Flux is pointed at a folder for each cluster, and one cluster cannot have two deployers of one name.
  const isApart = ({ object }: Manifest): boolean =>
    object.kind === 'Kustomization' || namesakes.get(refKey(refOf(object)))!.length > 1;
  const apart = new Set(read.filter(({ deployers }) => deployers.some(isApart)).map(({ folder }) => folder));
  const clusterOf = ({ folder }: { folder: string }): string =>
    clusterFolderOf(folder) ?? (apart.has(folder) ? folder : LOCAL_CLUSTER);
  const byCluster = groupBy(read, clusterOf);
  const objects = new Map([...byCluster].map(([cluster, own]) => [cluster, own.flatMap(({ manifests }) => manifests)]));
  return read
    .filter(({ deployers }) => deployers.length > 0)
    .map((file) => ({ ...file, cluster: clusterOf(file), beside: objects.get(clusterOf(file))! }));
}

const entryOf = (found: FoundFile, manifests: Manifest[]): EntryPoint => ({
  ...found,
  cluster: clusterFolderOf(found.name) ?? found.name,
  manifests,
  beside: manifests,
});

/** What cannot be rendered is left to its own kind to report. */
export async function entryPointsOf(
  run: LoadRun,
  render: RenderOptions,
  charts: readonly FoundFile[],
): Promise<EntryPoint[]> {
  const folders = run.walked.inputs.filter(({ kind }) => kind === kustomizeKind);
  const tree = await KustomizeTree.read(folders);
  const owned = tree.ownPaths();
  const entries = await looseEntries(run, owned);
  for (const found of folders.filter(({ path, reach }) => reach === 'named' || !owned.has(path))) {
    const top = tree.at(found.path);
    const sources = top && !top.isComponent && readSources(top);
    if (!sources || sources.problems.length > 0) continue;
    if (!sources.files.some(({ role, content }) => role === 'resource' && mentionsDeployer(content))) continue;
    const output = await buildKustomization(sources, render.allowNetwork);
    if ('failure' in output) continue;
    const [install] = installsOf(sources, output.documents, render.allowNetwork);
    if (install) entries.push(entryOf(found, traceable(install)));
  }
  for (const found of charts.filter(({ path, reach }) => reach === 'named' || !owned.has(path)))
    for await (const loaded of loadCharts([found], render))
      if ('install' in loaded) entries.push(entryOf(found, traceable(loaded.install)));
  return entries;
}

/** The findings of another install may point into these objects, which only their own install can trace. */
export function traceable({ manifests, trace }: Install): Manifest[] {
  for (const { object, origin } of manifests)
    if (origin.document.isRendered && (isDeployer(object) || ['ConfigMap', 'Secret'].includes(object.kind)))
      origin.document.trace ??= trace;
  return manifests;
}
