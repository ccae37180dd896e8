// A repository often keeps an overlay that nobody has built for years, beside those that it ships.
import { posix } from 'node:path';
import { fileOfManifest, type Manifest } from '../../core/manifest.js';
import { isWorkload } from '../parsing/object-tests.js';
import type { RenderResult } from '../parsing/rendered.js';
import { unjudgedFile } from '../parsing/unjudged.js';
import { heldBy, manifestsOf, resourcesOf, textsOf } from './contents.js';
import type { Sources } from './sources.js';
import { isGeneratedCsv } from './stage.js';

export interface Outcome {
  results: RenderResult[];
  /** Set if it was only come upon, so that nobody has asked for it to build. */
  found?: Sources;
}

const workloadFilesOf = (manifests: readonly Manifest[]): string[] =>
  manifests.filter(({ object }) => isWorkload(object)).map(fileOfManifest);

/** Why Kustomize would not build it as it stands. A remote base that was left out is only a warning. */
function faultOf(results: readonly RenderResult[], { top }: Sources): string | undefined {
  if (results.some((each) => 'install' in each && each.install.name === top.name && !each.install.isPartial))
    return undefined;
  const problems = results.flatMap((each) => ('problem' in each ? each.problem : []));
  return problems.find(({ severity }) => severity !== 'warning')?.message;
}

/** Where none of its workloads can be seen, patches of other objects show a helper, and a CSV yet to be written a scaffold. */
function addsNoWorkload(sources: Sources, judged: ReadonlySet<string>): boolean {
  const files = workloadFilesOf(resourcesOf(sources));
  if (files.length > 0) return files.every((file) => judged.has(file));
  const patches = manifestsOf(sources, 'patch');
  const isScaffold = sources.top.references.some((each) => isGeneratedCsv(each) && each.found === 'missing');
  return judged.size > 0 && (patches.length > 0 || isScaffold) && workloadFilesOf(patches).length === 0;
}

/** Names as unjudged a found kustomization that does not build, if others that do build have its workloads. */
export async function* withStaleUnjudged(outcomes: AsyncIterable<Outcome>): AsyncGenerator<RenderResult> {
  const judged = new Set<string>();
  const broken: { results: RenderResult[]; sources: Sources; fault: string }[] = [];
  for await (const { results, found } of outcomes) {
    for (const each of results)
      if ('install' in each && !each.install.problems?.some(({ severity }) => severity !== 'warning'))
        for (const file of workloadFilesOf(each.install.manifests)) judged.add(file);
    const fault = found && faultOf(results, found);
    if (fault) broken.push({ results, sources: found, fault });
    else yield* results;
  }
  for (const { results, sources, fault } of broken) {
    const { name, fileName } = sources.top;
    if (!addsNoWorkload(sources, judged)) {
      yield* results;
      continue;
    }
    // What a broken wrapper for OLM includes was built in its place.
    yield* results.filter((each) => 'install' in each && each.install.name !== name);
    const why = { reason: `it does not build: ${fault}`, help: 'give its folder as a path to see the error' };
    const [entry] = unjudgedFile(posix.join(name, fileName), textsOf(sources), heldBy(sources) ?? 'pods', why);
    yield { unjudged: { ...entry!, install: name } };
  }
}
