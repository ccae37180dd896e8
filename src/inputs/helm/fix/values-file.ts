// Where chosen values are written. Which values change is for the other files of this folder to say.
import { posix } from 'node:path';
import { changed } from '../../../core/edit.js';
import type { Drafts, EditFailure } from '../../../core/editor.js';
import { readDocuments } from '../../../yaml/read.js';
import { newlineOf, type PathEdit } from '../../../yaml/splice.js';
import { toYaml } from '../../../yaml/write.js';
import { editedFile } from '../../editing/file-editor.js';
import { type Draft, type Job, renderDraft } from './draft.js';
import { textOfDraft, valuesHeading } from './layout.js';
import { hasPostRenderer } from './post-renderer.js';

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
