import { EMBEDDED_HELP, heldByDocument, heldByObject, heldByText } from '../../core/contents.js';
import type { FoundFile, Remark } from '../../core/input.js';
import type { InputError, SkipReason } from '../../core/install.js';
import { type Manifest, placeOf } from '../../core/manifest.js';
import { mostOf, type UnjudgedDraft } from '../../core/unjudged.js';
import { valueAt } from '../../k8s/field-path.js';
import { isRecord, type KubeObject, refOf } from '../../k8s/object.js';
import { type ReadDocument, valueOf } from '../../yaml/read.js';
import { documentsIn, type Extracted, extractManifests, readsLikeManifest, type UnlocatedError } from './extract.js';
import { isCsvTemplate, isEvidentPatch, isKustomization, isStubCsv, isToolSettings } from './object-tests.js';
import {
  causedByTemplate,
  hasTemplateSyntax,
  isYttTemplate,
  TEMPLATE_ERROR,
  unfilledField,
  whyUnrendered,
} from './templates.js';
import { heldByManifests, unjudgedFile } from './unjudged.js';

export interface ParsedFile extends Extracted {
  file: FoundFile;
  text: string;
  /** From reading the file or parsing its documents. */
  problems: InputError[];
}

/** What a file adds to the run. A skipped one has no manifests and no problems. */
export interface ClassifiedFile {
  name: string;
  manifests: Manifest[];
  problems: InputError[];
  skip?: SkipReason;
  unjudged?: UnjudgedDraft[];
}

export function parseFile(file: FoundFile, content: string | InputError): ParsedFile {
  const text = typeof content === 'string' ? content : '';
  const { documents, problems } = documentsIn(file.name, content);
  const extracted = extractManifests(documents);
  const manifests = extracted.manifests.filter(({ object }) => !isKustomization(object));
  return { ...extracted, manifests, file, text, problems };
}

export function skippedFile({ name }: FoundFile, skip: SkipReason, unjudged?: UnjudgedDraft[]): ClassifiedFile {
  return { name, manifests: [], problems: [], skip, unjudged };
}

export function outcomeOf({ name, skip, problems, unjudged = [] }: ClassifiedFile): Remark[] {
  return [
    ...(skip ? [{ skipped: { path: name, reason: skip } }] : []),
    ...problems.map((problem) => ({ problem })),
    ...unjudged.map((entry) => ({ unjudged: entry })),
  ];
}

async function locateErrors(inputErrors: UnlocatedError[]): Promise<InputError[]> {
  if (inputErrors.length === 0) return [];
  const { locate } = await import('../../yaml/locate.js');
  return inputErrors.map(({ place, message, help }) => {
    const { line, column } = locate(place);
    return { file: place.document.file, line, column, message, help };
  });
}

const NOT_AN_OBJECT = {
  message: 'it reads like a manifest, but does not parse as an object with apiVersion and kind',
  help: 'check its first lines and the spelling of those keys; a colon needs a space after it, and JSON takes no comments',
};
const NESTED = { reason: 'it is no manifest, but has pods or rights in it', help: EMBEDDED_HELP };

/** A slip can leave a manifest valid YAML, such as one long string, or a map with `Kind` for `kind`. */
function isGarbled({ value, source }: ReadDocument): boolean {
  const outermost = isRecord(value) ? Object.keys(value).map((key) => `${key}:`) : [];
  const text = typeof value === 'string' ? source.text : outermost.join('\n');
  return heldByText(source.text) !== undefined && readsLikeManifest(text);
}

async function accept(parsed: ParsedFile, reportsUntyped: boolean): Promise<ClassifiedFile> {
  const { file, manifests, untyped, malformed, others } = parsed;
  const isClean = parsed.problems.length + untyped.length + malformed.length + others.length === 0;
  if (isClean && manifests.length > 0) return { name: file.name, manifests, problems: [], unjudged: [] };
  const garbled = others.filter(isGarbled);
  const isMeant = ({ place }: UnlocatedError): boolean =>
    reportsUntyped ||
    manifests.length > 0 ||
    (valueAt(valueOf(place.document), [...place.path, 'metadata']) !== undefined &&
      heldByText(place.document.text) !== undefined);
  const inputErrors = [
    ...untyped.filter(isMeant),
    ...malformed,
    ...garbled.map(({ source }) => ({ place: { document: source, path: [] }, ...NOT_AN_OBJECT })),
  ];
  const problems = [...parsed.problems, ...(await locateErrors(inputErrors))].sort(
    (a, b) => (a.line ?? 0) - (b.line ?? 0),
  );
  const rest = [
    ...others.filter((document) => !garbled.includes(document)).map(({ value }) => value),
    ...untyped.filter((inputError) => !isMeant(inputError)).map(({ place }) => valueOf(place.document)),
  ];
  const unjudged = unjudgedFile(file.name, rest, mostOf(rest.map(heldByDocument)), NESTED);
  if (manifests.length === 0 && problems.length === 0) return skippedFile(file, 'not-a-manifest', unjudged);
  return { name: file.name, manifests, problems, unjudged };
}

/** A file that was named outright: templates are problems, and the file's other documents still count. */
function classifyNamed(parsed: ParsedFile): Promise<ClassifiedFile> {
  const ofTemplate = new Set(causedByTemplate(parsed.text, parsed.problems));
  const problems = parsed.problems.filter((problem) => !ofTemplate.has(problem));
  const [first] = ofTemplate;
  if (first) problems.push({ ...first, ...TEMPLATE_ERROR });

  const manifests: Manifest[] = [];
  const malformed = [...parsed.malformed];
  const mayBeTemplate = hasTemplateSyntax(parsed.text);
  let isReported = first !== undefined;
  for (const manifest of parsed.manifests) {
    const field = mayBeTemplate ? unfilledField(manifest.object) : undefined;
    if (!field) manifests.push(manifest);
    else if (!isReported) malformed.push({ place: placeOf(manifest, field), ...TEMPLATE_ERROR });
    isReported ||= field !== undefined;
  }
  return accept({ ...parsed, manifests, malformed, problems }, true);
}

const PARTIAL = {
  reason: 'it was taken for a patch or for the settings of a tool, but has rights in it',
  help: 'give it as a path',
};

/** Skips a patch or a tool's settings. Its containers make no pod, but `kubectl apply` would still take a binding from it. */
export function skippedPart({ file, text, manifests }: ParsedFile, skip: SkipReason): ClassifiedFile {
  const held = [heldByManifests(manifests), skip === 'kustomize-patch' ? heldByText(text) : undefined];
  const holds = held.includes('rights') ? 'rights' : undefined;
  return skippedFile(file, skip, unjudgedFile(file.name, text, holds, PARTIAL));
}

function skipReasonOf({ file, manifests, problems, malformed, others }: ParsedFile): SkipReason | undefined {
  const isWhole = problems.length + malformed.length === 0 && !others.some(({ value }) => heldByDocument(value));
  const holdsOnly = (test: (object: KubeObject) => boolean): boolean =>
    isWhole && manifests.length > 0 && manifests.every(({ object }) => test(object));
  if (holdsOnly(isToolSettings)) return 'not-a-manifest';
  if (holdsOnly((object) => isEvidentPatch(object, file.name))) return 'kustomize-patch';
  return holdsOnly(isStubCsv) ? 'stub-csv' : undefined;
}

/** Of a file that parses, only the objects that are still to be filled in go unjudged. */
async function withoutUnfilled(parsed: ParsedFile): Promise<ClassifiedFile> {
  const unfilled = new Set(
    hasTemplateSyntax(parsed.text) ? parsed.manifests.filter(({ object }) => unfilledField(object)) : [],
  );
  const manifests = parsed.manifests.filter((manifest) => !unfilled.has(manifest));
  const file = await accept({ ...parsed, manifests }, false);
  const why = whyUnrendered(file.name, unfilled.size > 0 ? parsed.text : '');
  const entries = [...unfilled].flatMap(({ object, origin: { document } }) =>
    unjudgedFile(file.name, object, heldByObject(object) ?? heldByText(document.text), why).map((entry) => ({
      ...entry,
      object: refOf(object),
      line: document.line,
    })),
  );
  const skip = file.skip && unfilled.size > 0 ? 'unrendered-template' : file.skip;
  return { ...file, skip, unjudged: [...(file.unjudged ?? []), ...entries] };
}

export async function classifyLoose(parsed: ParsedFile): Promise<ClassifiedFile> {
  const { file, text, problems, manifests } = parsed;
  if (file.reach === 'named') return classifyNamed(parsed);
  if (
    isYttTemplate(text) ||
    manifests.some(({ object }) => isCsvTemplate(object)) ||
    causedByTemplate(text, problems).length > 0
  )
    return skippedFile(
      file,
      'unrendered-template',
      unjudgedFile(file.name, text, heldByText(text), whyUnrendered(file.name, text)),
    );
  // A file that could not be read has no text to go by.
  if (problems.length > 0 && text !== '' && manifests.length === 0 && !readsLikeManifest(text))
    return skippedFile(file, 'not-a-manifest', unjudgedFile(file.name, text, heldByText(text), NESTED));
  const reason = skipReasonOf(parsed);
  return reason ? skippedPart(parsed, reason) : withoutUnfilled(parsed);
}

/** OLM installs a bundle's files as they are, so none is taken for a template, a patch or a stub. */
export function classifyInBundle(parsed: ParsedFile): Promise<ClassifiedFile> {
  return accept(parsed, parsed.file.reach === 'named' || (parsed.untyped.length > 0 && mentionsCsv(parsed)));
}

/** Whether a file was meant to hold a CSV, to tell a bundle with a broken one from a folder with none. */
export function mentionsCsv({ file, text }: ParsedFile): boolean {
  return (
    /(?:clusterserviceversion|\bcsv)\.(?:ya?ml|json)$/i.test(file.name) ||
    /^kind: *["']?ClusterServiceVersion\b|"kind": *"ClusterServiceVersion"/m.test(text)
  );
}
