import type { ReadProblem, SkipReason } from '../model/install.js';
import { type Manifest, placeOf } from '../model/manifest.js';
import type { KubeObject } from '../model/object.js';
import { type ReadResult, readDocuments } from '../yaml/read.js';
import { isKustomization, isStubCsv, isToolSettings } from './kinds.js';
import { isEvidentPatch } from './evident-patch.js';
import type { Remark } from './loaded.js';
import { type Extracted, extractManifests, type Flaw, readsLikeManifest } from './manifests.js';
import { causedByTemplate, hasTemplateSyntax, isYttTemplate, TEMPLATE_COMPLAINT, templatedField } from './templates.js';
import type { FoundFile } from './walk.js';

export interface ParsedFile extends Extracted {
  file: FoundFile;
  text: string;
  /** From reading the file or parsing its documents. */
  problems: ReadProblem[];
}

/** What a file adds to the run. A skipped one has no manifests and no problems. */
export interface ClassifiedFile {
  name: string;
  manifests: Manifest[];
  problems: ReadProblem[];
  skip?: SkipReason;
}

export function parseFile(file: FoundFile, content: string | ReadProblem): ParsedFile {
  const text = typeof content === 'string' ? content : '';
  const { documents, problems }: ReadResult =
    typeof content === 'string' ? readDocuments(file.name, text) : { documents: [], problems: [content] };
  const { manifests, untyped, malformed } = extractManifests(documents);
  const wanted = manifests.filter(({ object }) => !isKustomization(object));
  return { manifests: wanted, untyped, malformed, file, text, problems };
}

export function skippedFile({ name }: FoundFile, skip: SkipReason): ClassifiedFile {
  return { name, manifests: [], problems: [], skip };
}

export function outcomeOf({ name, skip, problems }: ClassifiedFile): Remark[] {
  return [...(skip ? [{ skipped: { path: name, reason: skip } }] : []), ...problems.map((problem) => ({ problem }))];
}

async function locateFlaws(flaws: Flaw[]): Promise<ReadProblem[]> {
  if (flaws.length === 0) return [];
  const { locate } = await import('../yaml/locate.js');
  return flaws.map(({ place, message, help }) => {
    const { line, column } = locate(place);
    return { file: place.document.file, line, column, message, help };
  });
}

async function accept(parsed: ParsedFile, reportsUntyped: boolean): Promise<ClassifiedFile> {
  const { file, manifests, untyped, malformed } = parsed;
  const flaws = reportsUntyped || manifests.length > 0 ? [...untyped, ...malformed] : malformed;
  const problems = [...parsed.problems, ...(await locateFlaws(flaws))].sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  if (manifests.length === 0 && problems.length === 0) return skippedFile(file, 'not-a-manifest');
  return { name: file.name, manifests, problems };
}

/** A file that was named outright: templates are problems, and the file's other documents still count. */
function classifyNamed(parsed: ParsedFile): Promise<ClassifiedFile> {
  const ofTemplate = new Set(causedByTemplate(parsed.text, parsed.problems));
  const problems = parsed.problems.filter((problem) => !ofTemplate.has(problem));
  const [first] = ofTemplate;
  if (first) problems.push({ ...first, ...TEMPLATE_COMPLAINT });

  const manifests: Manifest[] = [];
  const malformed = [...parsed.malformed];
  const mayBeTemplate = hasTemplateSyntax(parsed.text);
  let isReported = first !== undefined;
  for (const manifest of parsed.manifests) {
    const field = mayBeTemplate ? templatedField(manifest.object) : undefined;
    if (!field) manifests.push(manifest);
    else if (!isReported) malformed.push({ place: placeOf(manifest, field), ...TEMPLATE_COMPLAINT });
    isReported ||= field !== undefined;
  }
  return accept({ ...parsed, manifests, malformed, problems }, true);
}

function skipReasonOf({ text, manifests, problems, malformed }: ParsedFile): SkipReason | undefined {
  if (isYttTemplate(text)) return 'unrendered-template';
  const objects = manifests.map(({ object }) => object);
  if (hasTemplateSyntax(text) && (causedByTemplate(text, problems).length > 0 || objects.some(templatedField))) {
    return 'unrendered-template';
  }
  if (problems.length > 0) {
    // A file that could not be read has no text to go by.
    return text === '' || objects.length > 0 || readsLikeManifest(text) ? undefined : 'not-a-manifest';
  }
  const holdsOnly = (test: (object: KubeObject) => boolean): boolean =>
    objects.length > 0 && malformed.length === 0 && objects.every(test);
  if (holdsOnly(isToolSettings)) return 'not-a-manifest';
  if (holdsOnly(isEvidentPatch)) return 'kustomize-patch';
  return holdsOnly(isStubCsv) ? 'stub-csv' : undefined;
}

export async function classifyLoose(parsed: ParsedFile): Promise<ClassifiedFile> {
  if (parsed.file.reach === 'named') return classifyNamed(parsed);
  const reason = skipReasonOf(parsed);
  return reason ? skippedFile(parsed.file, reason) : accept(parsed, false);
}

/** OLM installs a bundle's files as they are, so none is taken for a template, a patch or a stub. */
export function classifyInBundle(parsed: ParsedFile): Promise<ClassifiedFile> {
  return accept(parsed, parsed.file.reach === 'named' || (parsed.untyped.length > 0 && mentionsCsv(parsed)));
}

/** Whether a file was meant to hold a CSV, to tell a bundle with a broken one from a folder with none. */
export function mentionsCsv({ file, text }: ParsedFile): boolean {
  return (
    /(?:clusterserviceversion|\bcsv)\.(?:ya?ml|json)$/i.test(file.name) ||
    /^\uFEFF?kind: *["']?ClusterServiceVersion\b|"kind": *"ClusterServiceVersion"/m.test(text)
  );
}
