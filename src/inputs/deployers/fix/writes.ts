// Writes changed values and patches into a deployer's object, or into the files that it takes its values from.
import { posix } from 'node:path';
import { groupBy, uniqueBy } from '../../../core/collections.js';
import { type Change, changed, type Edit, type FieldEdit } from '../../../core/edit.js';
import type { Drafts, EditFailure } from '../../../core/editor.js';
import type { Place, SourceDocument } from '../../../core/manifest.js';
import { withDrafts } from '../../../host/draft-files.js';
import { type FieldPath, startsWith, valueAt } from '../../../k8s/field-path.js';
import { isRecord, type KubeObject, nameOf } from '../../../k8s/object.js';
import { readDocuments } from '../../../yaml/read.js';
import { newlineOf, spliceDocument } from '../../../yaml/splice.js';
import { toYaml } from '../../../yaml/write.js';
import { editedFile, placeOfEdit } from '../../editing/file-editor.js';
import { setKeyOf } from '../../helm/values.js';
import { patchEntry, resourceEntry, withEntries } from '../../kustomize/fix/entries.js';
import { type Folder, KustomizeTree } from '../../kustomize/tree.js';
import { existingPart, leavesOf } from '../../parsing/rendered.js';
import type { Repository } from '../repository.js';
import type { Asked } from '../route.js';
import { isArgos, type Layer, type Layers, type Target } from './layers.js';
import { documentInBlock, generatorFileOf, writtenPlaces, writtenValue } from './places.js';
import { valuesFrom } from './trace.js';

/** An edit of a field or, with `inText`, of the YAML that this field holds as a string. */
export type Write = FieldEdit & { inText?: { path: FieldPath; values: unknown } };

/** The outermost map that the removals leave empty, so that no `{}` stays behind. */
function emptiedBy({ path }: Target, { values }: Layer, neighbours: readonly Target[]): FieldPath {
  const goes = (at: FieldPath): boolean => {
    const value = valueAt(values, at);
    if (neighbours.some((each) => !each.isRemoval && startsWith(each.path, at))) return false;
    if (neighbours.some((each) => startsWith(at, each.path))) return true;
    return isRecord(value) && Object.keys(value).length > 0 && Object.keys(value).every((key) => goes([...at, key]));
  };
  return path.map((_, end) => path.slice(0, end + 1)).find(goes) ?? path;
}

export function writesFor(targets: readonly Target[], layers: Layers): Write[] {
  const { at } = layers.source;
  const writes = [...groupBy(targets, ({ into }) => into)].flatMap(([into, own]): Write[] => {
    if (into === 'values' && isArgos(layers.source))
      return [{ op: 'set', place: layers.below(at, [into]), value: toYaml(valuesFrom(own)) }];
    return own.map((target): Write => {
      const { value, isRemoval } = target;
      const parameter = { name: setKeyOf(target.path), value: String(value) };
      if (into === 'parameters') return { op: 'append', place: layers.below(at, [into]), value: parameter };
      if (typeof into === 'string') return { op: 'set', place: layers.below(at, [into, ...target.path]), value };
      const { given, document, values } = into;
      if (given.type === 'set') {
        const item = { ...given.at, path: given.at.path.slice(0, -1) };
        if (isRemoval) return { op: 'remove', place: item };
        return given.isString
          ? { op: 'set', place: item, value: parameter }
          : { op: 'set', place: given.at, value: parameter.value };
      }
      const change: Change = isRemoval ? { op: 'remove' } : { op: 'set', value };
      const path = isRemoval ? emptiedBy(target, into, own) : target.path;
      if (document) return { ...change, place: { document, path } };
      return given.type === 'inline' && given.isText
        ? { ...change, place: given.at, inText: { path, values } }
        : { ...change, place: layers.within(into, path) };
    });
  });
  // Taking an item out of a list moves those behind it.
  const indexOf = ({ op, place }: Write): number | undefined =>
    op === 'remove' && typeof place.path.at(-1) === 'number' ? Number(place.path.at(-1)) : undefined;
  const items = writes.filter((each) => indexOf(each) !== undefined).sort((a, b) => indexOf(b)! - indexOf(a)!);
  return [...writes.filter((each) => !items.includes(each)), ...items];
}

/** A string of several lines is written in quotes, where a person would write a literal block. */
function withLiteralBlocks(given: Drafts, edits: readonly Edit[]): Drafts {
  const texts = edits
    .flatMap((edit) => ('value' in edit ? [...leavesOf(edit.value)] : []))
    .flatMap(({ value }) => (typeof value === 'string' && /^\S[^]*\n$/.test(value) ? value : []));
  const byQuoted = new Map(texts.map((text) => [toYaml(text).trimEnd(), text]));
  const valuesIn = (text: string): string =>
    JSON.stringify(readDocuments('', text).documents.map((each) => each.value));
  return (texts.length > 0 ? given.changes : []).reduce((drafts, { file, before, after }) => {
    const literal = after.replaceAll(/^([ -]*)(\w+): (".*")$/gm, (line, lead: string, key: string, quoted: string) => {
      const body = byQuoted
        .get(quoted)
        ?.trimEnd()
        .replaceAll(/^(?=.)/gm, ' '.repeat(lead.length + 2));
      return body ? `${lead}${key}: |\n${body}`.replaceAll('\n', newlineOf(after)) : line;
    });
    return literal !== after && valuesIn(literal) === valuesIn(after) ? drafts.with(file, before, literal) : drafts;
  }, given);
}

/** Text in a block lies within another document, which is edited after it. */
async function withEdits(given: Drafts, edits: readonly Edit[]): Promise<Drafts | EditFailure> {
  let drafts = given;
  for (const [file, own] of groupBy(edits, (edit) => placeOfEdit(edit).document.file)) {
    const before = await drafts.read(file);
    if (typeof before !== 'string') return before;
    const documents = readDocuments(file, before).documents.map(({ source }) => source);
    const indexOf = (edit: Edit): number => {
      const { offset, text } = placeOfEdit(edit).document;
      return documents.findIndex((each) => each.offset === offset && each.text.trimEnd() === text.trimEnd());
    };
    const between = editedFile(
      before,
      own.filter((edit) => indexOf(edit) < 0),
    );
    if (typeof between !== 'string') return between;
    const moved = readDocuments(file, between).documents;
    const outer = own.flatMap((edit): Edit[] => {
      const document = moved[indexOf(edit)]?.source;
      if (!document) return [];
      const place = { document, path: placeOfEdit(edit).path };
      return [edit.op === 'add' ? { ...edit, beside: place } : { ...edit, place }];
    });
    const after = editedFile(between, outer);
    if (typeof after !== 'string') return after;
    drafts = drafts.with(file, before, after);
  }
  return withLiteralBlocks(drafts, edits);
}

const inDocument = (document: SourceDocument, { inText, ...write }: Write): FieldEdit => ({
  ...write,
  place: { document, path: inText!.path },
});

/** An operation of a JSON patch is nothing without its value. */
const orItsOperation = ({ document, path }: Place): Place => ({
  document,
  path: path.length === 2 && typeof path[0] === 'number' && path[1] === 'value' ? path.slice(0, 1) : path,
});

/** One edit that sets the whole string anew. */
function asOneString(place: Place, writes: readonly Write[]): FieldEdit[] | EditFailure {
  const edits = writes.map(({ inText, place: _, ...change }) => ({ ...change, path: inText!.path }));
  const value = spliceDocument(String(writtenValue(place)), edits);
  return typeof value === 'string' ? [{ op: 'set', place, value }] : value;
}

/** Makes the writes where each field is written, and adds objects behind the deployer's. */
export async function inSources(
  drafts: Drafts,
  writes: readonly Write[],
  additions: readonly KubeObject[],
  { manifest }: Asked,
  repository: Repository,
): Promise<Drafts | EditFailure> {
  const written = await writtenPlaces([manifest.origin, ...writes.map(({ place }) => place)]);
  const unwritten = ({ document }: Place): EditFailure => ({
    editFailure: `the deployer's field is not plain YAML in ${document.file}`,
  });
  const edits: Edit[] = [];
  for (const [at, own] of groupBy(writes, ({ place }) => place)) {
    const { place } = written.get(at)!;
    const inText = own[0]!.inText;
    const document =
      inText &&
      (place ? documentInBlock(place) : await withDrafts(drafts, () => generatorFileOf(at, inText.values, repository)));
    if (document) edits.push(...own.map((write) => inDocument(document, write)));
    else if (!place) return unwritten(at);
    else {
      const made = inText
        ? asOneString(place, own)
        : own.map((write) => ({ ...write, place: write.op === 'remove' ? orItsOperation(place) : place }));
      if ('editFailure' in made) return made;
      edits.push(...made);
    }
  }
  const beside = written.get(manifest.origin)!.place;
  if (additions.length > 0 && !beside) return unwritten(manifest.origin);
  return withEdits(drafts, [...edits, ...additions.map((object): Edit => ({ op: 'add', object, beside: beside! }))]);
}

/** What goes below one missing key becomes one operation. */
function joined(writes: readonly Write[], object: KubeObject): Write[] {
  const after = writes.reduce<unknown>((value, write) => changed(value, write.place.path, write), object);
  const widened = writes.map((write): Write => {
    const { document, path } = write.place;
    const top = path.slice(0, existingPart(object, path).length + 1);
    return top.length < path.length ? { op: 'set', place: { document, path: top }, value: valueAt(after, top) } : write;
  });
  return uniqueBy(widened, ({ place, ...change }) => JSON.stringify([place.path, change]));
}

/** Makes the writes with a JSON patch of the kustomization that holds the deployer, which alone can set a null there. */
export async function inOverlay(
  drafts: Drafts,
  writes: readonly Write[],
  additions: readonly KubeObject[],
  { manifest: { object, origin } }: Asked,
  folder: Folder,
): Promise<Drafts | EditFailure> {
  const layer = (await withDrafts(drafts, () => KustomizeTree.read([folder]))).at(folder.path);
  if (!layer || writes.some(({ place, inText }) => inText || place.document !== origin.document))
    return { editFailure: `no patch in ${posix.join(folder.name, '/')} reaches the deployer's field` };
  const target = { kind: object.kind, name: nameOf(object) };
  const entries = [
    ...(writes.length > 0 ? [patchEntry(target, object, joined(writes, object))] : []),
    ...additions.map(resourceEntry),
  ];
  const patched = await withEntries(drafts, layer, entries);
  return 'editFailure' in patched ? patched : withLiteralBlocks(patched, writes);
}
