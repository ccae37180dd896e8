// Checks and builds a kustomization, for whichever kind of input has one.
import type { InputError } from '../../core/install.js';
import type { Manifest } from '../../core/manifest.js';
import type { ReadDocument } from '../../yaml/read.js';
import { renderedManifests } from '../parsing/rendered.js';
import { buildKustomization } from './build.js';
import { buildProblem, leftOutProblem } from './failure.js';
import type { Reference } from './references.js';
import type { Sources } from './sources.js';
import { isLeftOut } from './stage.js';
import type { Kustomization } from './tree.js';
import { takeUsed, type Taking } from './unbuilt-rights.js';

export interface Rendered {
  /** The files that cannot be read, which keep it from being built; or else the entries that it was built without. */
  unread: InputError[];
  failure?: InputError;
  /** Set if the failure is that there is no Kustomize. */
  lacksProgram?: boolean;
  built?: { documents: ReadDocument[]; manifests: Manifest[]; problems: InputError[] };
}

interface Options extends Taking {
  allowNetwork: boolean;
  withoutSchemas?: boolean;
  /** Whether it is no fault that the build goes without this entry. */
  excuses?: (layer: Kustomization, reference: Reference) => boolean;
}

async function render(sources: Sources, { allowNetwork, excuses, withoutSchemas }: Options): Promise<Rendered> {
  if (sources.problems.length > 0) return { unread: sources.problems };
  const unread: InputError[] = [];
  for (const layer of sources.layers)
    for (const reference of layer.references)
      if (isLeftOut(reference, allowNetwork) && !excuses?.(layer, reference))
        unread.push(await leftOutProblem(layer, reference));
  const output = await buildKustomization(sources, allowNetwork, { withoutSchemas });
  if ('failure' in output) {
    const lacksProgram = output.failure === 'missing';
    const missing = { file: sources.top.name, message: 'there is no kustomize on PATH', help: 'install it' };
    return { unread, lacksProgram, failure: lacksProgram ? missing : buildProblem(output, sources.top) };
  }
  const { manifests, problems } = renderedManifests(output.documents);
  return { unread, built: { documents: output.documents, manifests, problems: [...output.problems, ...problems] } };
}

export async function renderKustomization(sources: Sources, options: Options): Promise<Rendered> {
  const rendered = await render(sources, options);
  // What a patch is for may be in the part that is missing.
  takeUsed(sources, rendered.unread.length > 0 ? undefined : rendered.built?.manifests, options);
  return rendered;
}
