import { posix } from 'node:path';
import { uniqueBy } from '../../../core/collections.js';
import { valueAt } from '../../../k8s/field-path.js';
import { HOOK } from '../../../simulate/helm/hooks.js';
import { newlineOf, type PathEdit, spliceDocument } from '../../../yaml/splice.js';
import { counterpart, existingPart, renderedManifests } from '../../parsing/rendered.js';
import { editTemplate } from '../actions.js';
import { selfAndSubcharts } from '../chart.js';
import { renderMarked } from '../trace.js';
import { type Draft, renderDraft } from './draft.js';
import { isMade, manifestLike, type ObjectEdit } from './object-edits.js';
import type { ValueStep } from './values-file.js';

const ONLY_ACTIONS = /^\s*(?:sccout\d+x\s*)+$/;
const indentOf = (line: string): number => line.search(/\S/);

/** The key's line and those below it that belong to its value, up to the first that is only an action. */
function blockLength(lines: readonly string[], column: number): number {
  let length = 1;
  for (const [index, line] of lines.entries()) {
    if (index === 0 || /^\s*(?:#|$)/.test(line)) continue;
    const isBelow = indentOf(line) > column || (indentOf(line) === column && /^\s*-\s/.test(line));
    if (!isBelow || ONLY_ACTIONS.test(line)) break;
    length = index + 1;
  }
  return length;
}

/**
 * Edits the literal YAML under the key at an offset of a template. The edit's path starts with that key. Undefined if
 * that would touch an action.
 */
export function editedTemplate(template: string, keyOffset: number, edit: PathEdit): string | undefined {
  const start = template.lastIndexOf('\n', keyOffset) + 1;
  const lead = template.slice(start, keyOffset);
  if (!/^[ -]*$/.test(lead) || /sccout\d+x/.test(template)) return undefined;
  const actions: string[] = [];
  const masked = editTemplate(template.slice(keyOffset), { action: (action) => `sccout${actions.push(action) - 1}x` });
  const blank = ' '.repeat(lead.length);
  const lines = (blank + masked).split(/(?<=\n)/);
  const length = blockLength(lines, lead.length);
  const block = lines.slice(0, length).join('');

  const isWholeKey = edit.op === 'remove' && edit.path.length === 1;
  const edited = isWholeKey ? '' : spliceDocument(block, [edit], newlineOf(template));
  const actionsIn = (text: string): string => String(text.match(/sccout\d+x/g));
  if (typeof edited !== 'string' || actionsIn(edited) !== actionsIn(block)) return undefined;
  if (isWholeKey ? lead !== blank : !edited.startsWith(blank)) return undefined;
  const rest = (isWholeKey ? '' : lead + edited.slice(lead.length)) + lines.slice(length).join('');
  return template.slice(0, start) + rest.replaceAll(/sccout(\d+)x/g, (_, index: string) => actions[Number(index)]!);
}

/** Makes what can be made in the literal text of templates: all of that, or none if the rendering does not show it. */
export async function throughTemplates(
  { job, draft, index }: ValueStep,
  edits: readonly ObjectEdit[],
): Promise<{ draft: Draft; left: ObjectEdit[] }> {
  const { request, output } = draft.rendered[index]!;
  const { manifests } = renderedManifests(output.documents);
  const placed = edits.flatMap((edit) => {
    const origin = manifestLike(manifests, edit.object)?.origin;
    // A pin or an account belongs to one cluster's install, not to the chart.
    const field = String(edit.path.at(-1));
    const isPin = edit.path.includes('annotations') && !field.startsWith(HOOK);
    if (!origin || isPin || field.startsWith('serviceAccount')) return [];
    const key = existingPart(edit.object, edit.path);
    return { edit, document: origin.document, path: [...origin.path, ...key], below: edit.path.slice(key.length - 1) };
  });
  const marked = placed.length > 0 ? await renderMarked(draft.chart, request, placed) : undefined;
  const folders = selfAndSubcharts(draft.chart).flatMap(({ folder, location }) => (folder ? location : []));
  const sited = placed.flatMap((each) => {
    const again = counterpart(each.document, output.documents, marked?.documents ?? [])?.value;
    const found = marked?.marks.siteOf(again, each.path);
    const isOnDisk = folders.some((folder) => found?.site.file.startsWith(posix.join(folder, 'templates/')));
    return found?.isExact && isOnDisk && valueAt(again, each.path) !== undefined ? { ...each, ...found.site } : [];
  });

  let { files } = draft;
  const made: ObjectEdit[] = [];
  // Workloads may share a helper, whose line is edited once.
  const distinct = uniqueBy(sited, ({ edit, file, key, below }) =>
    JSON.stringify([file, key, below, edit.op !== 'remove' && edit.value]),
  );
  // From the end of a file, so that the offsets of the others hold.
  for (const { edit, file, key, below } of distinct.sort((a, b) => b.key.start - a.key.start)) {
    const before = await files.read(file);
    if (typeof before !== 'string') continue;
    const after = editedTemplate(before, key.start, { ...edit, path: below });
    if (after === undefined) continue;
    files = files.with(file, before, after);
    made.push(edit);
  }
  const next = made.length > 0 ? await renderDraft(job, files) : undefined;
  const shown = next && 'renderings' in next ? next.renderings[index]!.manifests : [];
  return next && 'renderings' in next && made.every((edit) => isMade(edit, shown))
    ? { draft: next, left: edits.filter((edit) => !isMade(edit, shown)) }
    : { draft, left: [...edits] };
}
