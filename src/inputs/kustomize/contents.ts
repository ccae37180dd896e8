// What can be told of a kustomization without building it.
import { heldByText } from '../../core/contents.js';
import type { Manifest } from '../../core/manifest.js';
import type { Holds } from '../../core/unjudged.js';
import { decode } from '../../host/file-text.js';
import { extractManifests } from '../parsing/extract.js';
import { heldByManifests } from '../parsing/unjudged.js';
import type { Role } from './fields.js';
import type { Sources } from './sources.js';

export function manifestsOf({ files }: Sources, role: Role): Manifest[] {
  return extractManifests(files.filter((file) => file.role === role).flatMap((file) => file.documents)).manifests;
}

export const resourcesOf = (sources: Sources): Manifest[] => manifestsOf(sources, 'resource');

export function textsOf({ layers, files }: Sources): string[] {
  return [...layers.map(({ document }) => document?.source.text ?? ''), ...files.map(({ content }) => decode(content))];
}

/** What a kustomization that is not built may hold, its patches and generated objects included. */
export function heldBy(sources: Sources): Holds | undefined {
  const isRemote = sources.layers.some(({ references }) =>
    references.some(({ role, found }) => role === 'chart' || (role === 'resource' && found === 'remote')),
  );
  const mentionsRights = isRemote || textsOf(sources).some((text) => heldByText(text) === 'rights');
  return mentionsRights ? 'rights' : heldByManifests(resourcesOf(sources));
}
