import type { FieldSource, Place, SourceDocument } from '../../core/manifest.js';
import { type FieldPath, valueAt } from '../../k8s/field-path.js';
import { isRecord } from '../../k8s/object.js';
import { type ReadDocument, readDocuments } from '../../yaml/read.js';
import { writtenAt } from '../editing/written-at.js';
import { counterpart, existingPart, isScalar } from '../parsing/rendered.js';
import { buildKustomization } from './build.js';
import type { Sources } from './sources.js';
import type { Kustomization } from './tree.js';

/** A field of a resource or patch, and what it says there. */
export interface Site {
  place: Place;
  value: unknown;
}

const SUFFIX = '-sccout-at';
/** For what a patch may only mention, to find its way. It counts where no resource has the field. */
const WEAK_SUFFIX = '-sccout-via';
/** Stands for a whole object or list item, which has no key. */
const WHOLE = 'whole';

/**
 * Finds the file and line that set a field. Each key of interest gets a twin beside it that holds a number. Kustomize
 * merges the twins as it merges the keys, so the number that comes out is that of the last one to set the field.
 */
class SourceMarks {
  readonly #keys: ReadonlySet<unknown>;
  readonly #sites: Site[] = [];

  constructor(keys: Iterable<unknown>) {
    this.#keys = new Set(keys);
  }

  /** The text of a resource or patch, with twins. */
  mark(documents: readonly ReadDocument[], isPatch: boolean): string {
    const texts = documents.map(({ value, source }) => {
      // Their schemas were not read, and could not be written again.
      if (source.text.includes('openAPIV3Schema')) return source.text;
      const place = { document: source, path: [] };
      const isOperations = isPatch && Array.isArray(value);
      return JSON.stringify(isOperations ? this.#markOperations(value, place) : this.#mark(value, place, isPatch));
    });
    // Kustomize would take text that starts with a brace for a single JSON value.
    return texts.length > 1 ? `---\n${texts.join('\n---\n')}` : texts.join('');
  }

  /** The site of a field of marked output, or of the nearest field above it that has one. */
  siteOf(root: unknown, path: FieldPath): { site: Site; below: FieldPath } | undefined {
    for (let end = path.length; end >= 0; end--) {
      const [above, step] = [path.slice(0, Math.max(0, end - 1)), path[end - 1]];
      const [holder, key] = typeof step === 'string' ? [above, step] : [path.slice(0, end), WHOLE];
      const number = valueAt(root, [...holder, key + SUFFIX]) ?? valueAt(root, [...holder, key + WEAK_SUFFIX]);
      const site = typeof number === 'string' ? this.#sites[Number(number.slice(1))] : undefined;
      if (site) return { site, below: path.slice(end) };
    }
    return undefined;
  }

  #number(value: unknown, place: Place): string {
    return `n${this.#sites.push({ place, value }) - 1}`;
  }

  #mark(value: unknown, { document, path }: Place, merges: boolean): unknown {
    const at = (step: string | number): Place => ({ document, path: [...path, step] });
    if (Array.isArray(value)) return value.map((item, index) => this.#mark(item, at(index), merges));
    if (!isRecord(value)) return value;
    const entries = Object.entries(value).flatMap(([key, child]): [string, unknown][] => {
      if (!this.#keys.has(key) && key !== 'items') return [[key, child]];
      const marked: [string, unknown] = [key, this.#mark(child, at(key), merges)];
      const leadsOn = isRecord(child) || (Array.isArray(child) && child.some(isRecord));
      const isOwn =
        !merges || !(leadsOn || key === 'name' || path.length === 0 || (path.length === 1 && key === 'namespace'));
      return [marked, [key + (isOwn ? SUFFIX : WEAK_SUFFIX), this.#number(child, at(key))]];
    });
    if (typeof path.at(-1) !== 'string')
      entries.push([WHOLE + (merges ? WEAK_SUFFIX : SUFFIX), this.#number(value, { document, path })]);
    return Object.fromEntries(entries);
  }

  #markOperations(operations: readonly unknown[], { document }: Place): unknown[] {
    return operations.flatMap((operation, index) => {
      if (
        !isRecord(operation) ||
        typeof operation.path !== 'string' ||
        !['add', 'replace'].includes(String(operation.op))
      )
        return [operation];
      const place = { document, path: [index, 'value'] };
      const key = operation.path.split('/').at(-1)!.replaceAll('~1', '/').replaceAll('~0', '~');
      const value = this.#mark(operation.value, place, false);
      const isItem = /^(?:\d+|-)$/.test(key);
      const whole =
        isItem && isRecord(value) ? { ...value, [WHOLE + SUFFIX]: this.#number(operation.value, place) } : value;
      const twin = { op: 'add', path: operation.path + SUFFIX, value: this.#number(operation.value, place) };
      return [{ ...operation, value: whole }, ...(!isItem && this.#keys.has(key) ? [twin] : [])];
    });
  }
}

/** A patch that stands in a kustomization. If it is a literal block, its lines are the file's own. */
export function inlineDocuments(holder: Place, text: string): { documents: ReadDocument[]; isLocated: boolean } {
  const { documents } = readDocuments(holder.document.file, text);
  const { line = 0, column = 0 } = writtenAt(holder).position;
  const lines = holder.document.text.split('\n');
  const head = line - holder.document.line;
  const [only, second] = documents;
  if (!only || second || lines[head]?.[column - 1] !== '|') return { documents, isLocated: false };
  const first = head + only.source.line;
  const own = lines.slice(first, first + only.source.text.trimEnd().split('\n').length).join('\n');
  const offset = holder.document.offset + lines.slice(0, first).join('\n').length + 1;
  const source = { file: holder.document.file, text: own, offset, line: holder.document.line + first, column: 1 };
  return { documents: [{ value: only.value, source }], isLocated: true };
}

/** The outermost kustomization that moves everything into this namespace. */
function namespacePlace(layers: readonly Kustomization[], path: FieldPath, value: unknown): Place | undefined {
  const setting = layers.findLast(({ document }) => value && valueAt(document?.value, ['namespace']) === value);
  return path.at(-1) === 'namespace' && setting?.document
    ? { document: setting.document.source, path: ['namespace'] }
    : undefined;
}

/** Names get prefixes and suffixes on their way. Any other change was made by something that leaves no mark. */
function isSameSetting(written: unknown, rendered: unknown, path: FieldPath): boolean {
  if (!isScalar(rendered) || written === rendered) return true;
  return /name$/i.test(String(path.at(-1))) && typeof written === 'string' && String(rendered).includes(written);
}

/** Traces fields of a kustomization's output to the resource or patch that set them. It takes one more build. */
export async function traceKustomization(
  sources: Sources,
  allowNetwork: boolean,
  documents: readonly ReadDocument[],
  places: readonly Place[],
): Promise<FieldSource[]> {
  const marks = new SourceMarks(places.flatMap(({ path }) => path));
  const files = new Set(places.map(({ document }) => document.file));
  const holders = new Map<SourceDocument, Place>();
  const marked = await buildKustomization(sources, allowNetwork, {
    withoutSchemas: true,
    file: ({ name, role, documents: own }) =>
      role === 'patch' || (role === 'resource' && files.has(name)) ? marks.mark(own, role === 'patch') : undefined,
    inlinePatch: (layer, path, text) => {
      const holder = { document: layer.document!.source, path };
      const inline = inlineDocuments(holder, text);
      if (!inline.isLocated) for (const { source } of inline.documents) holders.set(source, holder);
      return marks.mark(inline.documents, true);
    },
  });

  return places.map(({ document, path: asked }): FieldSource => {
    const object = documents.find(({ source }) => source === document)?.value;
    const path = existingPart(object, asked);
    const rendered = valueAt(object, path);
    const again = 'documents' in marked ? counterpart(document, documents, marked.documents) : undefined;
    const found = marks.siteOf(again?.value, path);
    if (found && isSameSetting(valueAt(found.site.value, found.below), rendered, path)) {
      const { place } = found.site;
      const holder = holders.get(place.document);
      // The excerpt would be the whole patch.
      if (holder) return { position: { ...writtenAt(holder).position, excerpt: undefined } };
      return writtenAt({
        document: place.document,
        path: [...place.path, ...found.below, ...asked.slice(path.length)],
      });
    }
    const moved = namespacePlace(sources.layers, path, rendered);
    return moved ? writtenAt(moved) : { position: { file: document.file } };
  });
}
