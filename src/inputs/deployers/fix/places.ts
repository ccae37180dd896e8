// From a field of a deployer's object, which a kustomization may have built, to the file in which it is written.
import { posix, resolve } from 'node:path';
import { groupBy } from '../../../core/collections.js';
import { sameValue } from '../../../core/equal.js';
import { type FieldSource, type Manifest, type Place, placeOf, type SourceDocument } from '../../../core/manifest.js';
import { readText } from '../../../host/file-text.js';
import { statsOf } from '../../../host/paths.js';
import { type FieldPath, startsWith, valueAt } from '../../../k8s/field-path.js';
import { type ReadDocument, readDocuments } from '../../../yaml/read.js';
import { pointerTo } from '../../editing/file-editor.js';
import { writtenAt } from '../../editing/written-at.js';
import { listAt } from '../../helm/fix/object-edits.js';
import { inlineDocuments } from '../../kustomize/trace.js';
import type { Repository } from '../repository.js';

/** Tracing builds again, so all places are asked for at once. */
export async function writtenPlaces(places: readonly Place[]): Promise<Map<Place, FieldSource>> {
  const sources = new Map<Place, FieldSource>();
  for (const [trace, own] of groupBy(places, ({ document }) => document.trace)) {
    const traced = await trace?.(own);
    for (const [index, place] of own.entries()) {
      const { file, isRendered } = place.document;
      sources.set(place, isRendered ? (traced?.[index] ?? { position: { file } }) : writtenAt(place));
    }
  }
  return sources;
}

export function writtenValue({ document, path }: Place): unknown {
  return valueAt(readDocuments('', document.text).documents[0]?.value, path);
}

/** The YAML in a literal block, as a document with the file's own lines. */
export function documentInBlock(place: Place): SourceDocument | undefined {
  const text = writtenValue(place);
  const inline = typeof text === 'string' ? inlineDocuments(place, text) : undefined;
  return inline?.isLocated ? inline.documents[0]?.source : undefined;
}

/** Where a patch's text gives a field, if it does. */
function pathInPatch(patch: unknown, path: FieldPath): FieldPath | undefined {
  if (!Array.isArray(patch)) return valueAt(patch, path) === undefined ? undefined : path;
  for (const [index, operation] of [...patch.entries()].reverse()) {
    const end = path.findIndex((_, last) => pointerTo(path.slice(0, last + 1)) === valueAt(operation, ['path'])) + 1;
    const inner = [index, 'value', ...path.slice(end)];
    if (end > 0 && valueAt(patch, inner) !== undefined) return inner;
  }
  return undefined;
}

/** As `placeOf`. A field that the deployer's own deployer has patched is looked for in that patch. */
export function writerOf(manifest: Manifest, path: FieldPath): Place {
  const by = manifest.moved?.find((each) => startsWith(path, each.path))?.to;
  const document = by?.path.at(-1) === 'patch' && !by.document.isRendered ? documentInBlock(by) : undefined;
  const inner = document && pathInPatch(writtenValue({ document, path: [] }), path);
  return document && inner ? { document, path: inner } : placeOf(manifest, path);
}

async function firstDocumentOf(file: string, repository: Repository): Promise<ReadDocument | undefined> {
  const text = repository.holds(resolve(file)) && statsOf(file)?.isFile() ? await readText(file, file) : undefined;
  return typeof text === 'string' ? readDocuments(file, text).documents[0] : undefined;
}

/** The file from which a `configMapGenerator` took the values at a ConfigMap's key. */
export async function generatorFileOf(
  { document, path }: Place,
  values: unknown,
  repository: Repository,
): Promise<SourceDocument | undefined> {
  const kustomization = document.isRendered ? await firstDocumentOf(document.file, repository) : undefined;
  const generators = listAt(kustomization?.value, ['configMapGenerator']);
  const name = String(writtenValue({ document, path: ['metadata', 'name'] }));
  for (const generator of generators.filter((each) => name.includes(String(valueAt(each, ['name']))))) {
    for (const entry of listAt(generator, ['files'])) {
      const [file = '', key = posix.basename(file)] = String(entry).split('=').reverse();
      if (key !== path.at(-1)) continue;
      const found = await firstDocumentOf(posix.join(posix.dirname(document.file), file), repository);
      if (found && sameValue(found.value, values)) return found.source;
    }
  }
  return undefined;
}
