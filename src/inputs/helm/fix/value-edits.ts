import { posix } from 'node:path';
import { changed } from '../../../core/edit.js';
import type { Drafts, EditFailure } from '../../../core/editor.js';
import { type FieldPath, valueAt } from '../../../k8s/field-path.js';
import type { KubeObject } from '../../../k8s/object.js';
import { readDocuments } from '../../../yaml/read.js';
import { newlineOf, type PathEdit } from '../../../yaml/splice.js';
import { toYaml } from '../../../yaml/write.js';
import { editedFile } from '../../editing/file-editor.js';
import { isScalar, renderedManifests } from '../../parsing/rendered.js';
import { documentsOf } from '../values.js';
import { findValues, type Target } from '../values-probe.js';
import { type Draft, type Job, renderDraft } from './draft.js';
import { textOfDraft, valuesHeading } from './layout.js';
import { isMade, listAt, manifestLike, type ObjectEdit, type Wanted } from './object-edits.js';
import { hasPostRenderer } from './post-renderer.js';
import { ITEM_LISTS, mapsFor, OBJECT_LISTS, type Reach, textsFor } from './reach.js';

async function withValues(job: Job, files: Drafts, edits: readonly PathEdit[]): Promise<Drafts | EditFailure> {
  const file = job.layout.values;
  const before = await textOfDraft(files, file);
  const document = readDocuments(file, before ?? '').documents.at(-1)?.source;
  const fresh = edits.reduce<unknown>((value, edit) => changed(value, edit.path, edit), {});
  const after =
    before !== undefined && document
      ? editedFile(
          before,
          edits.map(({ path, ...change }) => ({ ...change, place: { document, path } })),
        )
      : (before?.replace(/(?<=[^\n])$/, '\n') ?? valuesHeading(job.chart)) + toYaml(fresh);
  return typeof after === 'string' ? withPostRendererNamed(job, files.with(file, before, after)) : after;
}

/** Whoever finds only the values must learn that they are not enough. No file is started just to say so. */
export async function withPostRendererNamed({ layout }: Job, files: Drafts): Promise<Drafts> {
  const before = await textOfDraft(files, layout.values);
  const line = `# Values cannot do it all: install with the post-renderer in ${posix.basename(layout.postRenderer)}/ too.`;
  if (before === undefined || before.includes(line) || !hasPostRenderer(files, layout.postRenderer)) return files;
  const newline = newlineOf(before);
  return files.with(layout.values, before, before.replace(/(?<=[^\n])$/, newline) + line + newline);
}

/** Splices values into our file, or starts it, and renders the chart with them. */
export async function renderWithValues(
  job: Job,
  { files }: Draft,
  edits: readonly PathEdit[],
): Promise<Draft | EditFailure> {
  const changedFiles = await withValues(job, files, edits);
  return 'editFailure' in changedFiles ? changedFiles : renderDraft(job, changedFiles);
}

/** A draft, and the one of its renderings that edits were worked out on. */
export interface ValueStep {
  job: Job;
  draft: Draft;
  index: number;
}

/** Helm replaces a list whole. Another file's items, which may be secret, are not copied into ours. */
async function isOurList({ job, draft, index }: ValueStep, reach: Reach, path: FieldPath): Promise<boolean> {
  const ours = documentsOf(draft.rendered[index]!.request.values.filter(({ name }) => name === job.layout.values));
  return listAt(await reach.merged(), path).length === 0 || ours.some(({ value }) => listAt(value, path).length > 0);
}

/** The value that takes an edit as part of a map or list, or as text. */
async function namedValue(step: ValueStep, reach: Reach, edit: ObjectEdit): Promise<FieldPath | undefined> {
  const { object, path } = edit;
  const [holder, field] = [String(path.at(-2)), String(path.at(-1))];
  if (edit.op === 'append') {
    const probe = ITEM_LISTS.get(field);
    const list = probe && (await reach.sourcesOf(probe, object, path)).find(({ places }) => places.length === 1);
    return list && (await isOurList(step, reach, list.value)) ? list.value : undefined;
  }
  const depth = path.lastIndexOf('securityContext') + 1;
  if (depth > 0) {
    const sources = await reach.sourcesOf(mapsFor('securityContext'), object, path.slice(0, depth));
    const merged = await reach.merged();
    const values = sources.map(({ value }) => [...value, ...path.slice(depth)]);
    return values.find((value) => valueAt(merged, value) !== undefined) ?? (edit.op === 'set' ? values[0] : undefined);
  }
  // A pin or an account is for one workload, so its value must fill no other's.
  const isInMap = holder === 'annotations';
  const [source] = await (isInMap
    ? reach.sourcesOf(mapsFor(holder), object, path.slice(0, -1))
    : reach.sourcesOf(textsFor(field), object, path));
  if (!source?.places.every((place) => place.object === source.places[0]?.object)) return undefined;
  return isInMap ? [...source.value, field] : source.value;
}

/** The values that the edited fields follow now, whatever they are called. */
async function tracedValues(
  { draft, index }: ValueStep,
  reach: Reach,
  edits: readonly ObjectEdit[],
): Promise<[ObjectEdit, FieldPath][]> {
  const { request, output } = draft.rendered[index]!;
  const { manifests } = renderedManifests(output.documents);
  const targets = new Map<Target, ObjectEdit>();
  for (const edit of edits) {
    const [origin, value] = [manifestLike(manifests, edit.object)?.origin, valueAt(edit.object, edit.path)];
    if (origin && isScalar(value))
      targets.set({ document: origin.document, path: [...origin.path, ...edit.path], value, context: '' }, edit);
  }
  const subject = { chart: draft.chart, request, documents: output.documents, merged: await reach.merged() };
  return [...(await findValues(subject, [...targets.keys()]))]
    .filter(([, path]) => path.every((each) => typeof each === 'string'))
    .map(([target, path]) => [targets.get(target)!, path]);
}

async function proposals(
  step: ValueStep,
  reach: Reach,
  wanted: Wanted,
): Promise<Map<ObjectEdit | KubeObject, PathEdit>> {
  const found: [ObjectEdit, FieldPath][] = [];
  const untraced: ObjectEdit[] = [];
  for (const edit of wanted.edits) {
    const path = await namedValue(step, reach, edit);
    if (path) found.push([edit, path]);
    else if (edit.op === 'remove' || edit.path.includes('securityContext')) untraced.push(edit);
  }
  found.push(...(await tracedValues(step, reach, untraced)));
  const proposed = new Map<ObjectEdit | KubeObject, PathEdit>(
    found.map(([edit, path]) => [
      edit,
      edit.op === 'remove' ? { op: 'set', path, value: null } : { op: edit.op, path, value: edit.value },
    ]),
  );
  for (const { value: path, object } of wanted.additions.length > 0 ? await reach.landings(OBJECT_LISTS) : []) {
    if (!/^sccout\d+x$/.test(object.metadata.name ?? '') || !(await isOurList(step, reach, path))) continue;
    for (const value of wanted.additions) proposed.set(value, { op: 'append', path, value });
    break;
  }
  return proposed;
}

/** Makes what values can make. A value is kept only if the new rendering shows what it was for. */
export async function throughValues(
  step: ValueStep,
  reach: Reach,
  wanted: Wanted,
): Promise<{ draft: Draft; left: Wanted }> {
  let tried = [...(await proposals(step, reach, wanted))];
  while (tried.length > 0) {
    const draft = await renderWithValues(
      step.job,
      step.draft,
      tried.map(([, edit]) => edit),
    );
    if ('editFailure' in draft) {
      // A schema may forbid a key that the chart does not have, and still allow a null.
      const nulls = tried.filter(([, edit]) => edit.op === 'set' && edit.value === null);
      tried = nulls.length < tried.length ? nulls : [];
      continue;
    }
    const { manifests } = draft.renderings[step.index]!;
    const isShown = (each: ObjectEdit | KubeObject): boolean =>
      'metadata' in each ? Boolean(manifestLike(manifests, each)) : isMade(each, manifests);
    const kept = tried.filter(([each]) => isShown(each));
    if (kept.length === tried.length) {
      const edits = wanted.edits.filter((each) => !isShown(each));
      return { draft, left: { edits, additions: wanted.additions.filter((each) => !isShown(each)) } };
    }
    tried = kept;
  }
  return { draft: step.draft, left: wanted };
}
