import { memoize } from '../core/collections.js';
import type { InputError } from '../core/install.js';
import type { SourceDocument } from '../core/manifest.js';
import { emptySchemas, parseWithoutSchemas } from './crd-schemas.js';
import { ERROR_TEXTS, type ErrorText, YamlError } from './errors.js';
import { readJsonStream, type Segment } from './json-stream.js';
import { MAX_ALIAS_EXPANSION, MAX_BROKEN_DOCUMENTS, MAX_DOCUMENTS, MAX_VALUES } from './limits.js';
import { LineIndex, skipByteOrderMark, withLineFeeds } from './lines.js';
import type { Outline } from './outline.js';
import { parseYaml } from './parse-yaml.js';

/** Matches once per value, roughly. A bracket or comma at the end of a line is counted by the line break. */
const VALUE_START = /\n|[,[{](?!\r?\n)|- (?=- )/g;
const SEPARATOR = /\n---/g;

function occursMoreThan(limit: number, pattern: RegExp, text: string): boolean {
  if (text.length <= limit) return false;
  let count = 0;
  for (pattern.lastIndex = 0; count <= limit && pattern.test(text);) count++;
  return count > limit;
}

/** Estimates from punctuation whether a file is too large, since parsing it would already use the memory. */
function sizeError(text: string): ErrorText | undefined {
  if (occursMoreThan(MAX_VALUES, VALUE_START, text)) return ERROR_TEXTS.values;
  const mayHaveTooMany = text.length > MAX_DOCUMENTS * '\n---'.length;
  return mayHaveTooMany && occursMoreThan(MAX_DOCUMENTS, SEPARATOR, text) ? ERROR_TEXTS.documents : undefined;
}

export { MAX_ALIAS_EXPANSION, MAX_NESTING } from './limits.js';

export interface ReadDocument {
  value: unknown;
  source: SourceDocument;
}

export interface ReadResult {
  documents: ReadDocument[];
  problems: InputError[];
}

/** A document with what reading it found, so that it need not be parsed again. A copy of it has only the text. */
class ParsedDocument implements SourceDocument {
  file: string;
  text: string;
  offset: number;
  line: number;
  column: number;
  readonly #value: unknown;
  readonly #outline: Outline | undefined;

  constructor({ file, text, offset, line, column }: SourceDocument, value: unknown, outline: Outline | undefined) {
    [this.file, this.text, this.offset, this.line, this.column] = [file, text, offset, line, column];
    [this.#value, this.#outline] = [value, keepsOutline(this) ? outline : undefined];
  }

  get value(): unknown {
    return this.#value;
  }

  get outline(): Outline | undefined {
    return this.#outline;
  }
}

/** An outline takes ten times the memory of its text. A short document is quickly read again, and there may be very many. */
export const keepsOutline = ({ text }: SourceDocument): boolean => text.length > 4096;

/** It looks for the dashes, which are far fewer than line breaks. */
function nextSeparator(text: string, from: number): number {
  let at = text.indexOf('---', from);
  while (at > from && text[at - 1] !== '\n') at = text.indexOf('---', at + '---'.length);
  return at < 0 ? text.length : at;
}

/** kubectl splits at every line that starts with "---" before it parses, so documents share no anchors. */
function* readYamlStream(text: string, from: number): Generator<Segment> {
  const budget = { left: MAX_ALIAS_EXPANSION };
  for (let next = from; next < text.length;) {
    const start = skipByteOrderMark(text, next);
    const end = nextSeparator(text, start);
    const document = text.slice(start, end);
    const result = parseWithoutSchemas(document, budget);
    if (document) yield { start, end, ...(result ? { result } : parseYaml(document, budget)) };

    next = text.indexOf('\n', end) + 1 || text.length;
    if (/^\s*[^\s#]/.test(text.slice(end + '---'.length, next))) {
      yield { start: end, end: next, result: new YamlError(ERROR_TEXTS.separator, 0) };
    }
  }
}

/**
 * Reads a YAML stream, JSON or a JSON stream as Kubernetes does. Empty documents are dropped, and a broken one does not
 * affect the others. A CRD's `openAPIV3Schema` always comes out as `{}`. Aliases share one value.
 */
export function readDocuments(file: string, text: string): ReadResult {
  const scanned = withLineFeeds(text);
  const bulk = sizeError(scanned);
  if (bulk) return { documents: [], problems: [{ file, ...bulk }] };
  const lines = new LineIndex(scanned);
  const json = readJsonStream(scanned, skipByteOrderMark(scanned, 0));
  const documents: ReadDocument[] = [];
  const problems: InputError[] = [];
  for (const segments of [json.segments, readYamlStream(scanned, json.rest)]) {
    for (const { start, end, result, outline } of segments) {
      if (result instanceof YamlError) {
        const isLast = problems.length === MAX_BROKEN_DOCUMENTS;
        const errorText = isLast ? ERROR_TEXTS.broken : result.errorText;
        problems.push({ file, ...lines.positionOf(start + result.offset), ...errorText });
        if (isLast) return { documents, problems };
      } else if (result.value !== null) {
        emptySchemas(result.value);
        const source = { file, text: text.slice(start, end), offset: start, ...lines.positionOf(start) };
        documents.push({ value: result.value, source: new ParsedDocument(source, result.value, outline) });
      }
    }
  }
  return { documents, problems };
}

const readAgain = memoize(({ file, text }: SourceDocument): unknown => readDocuments(file, text).documents[0]?.value);

export function valueOf(document: SourceDocument): unknown {
  return document instanceof ParsedDocument ? document.value : readAgain(document);
}

export function outlineOf(document: SourceDocument): Outline {
  const parse = (): Outline => parseYaml(withLineFeeds(document.text), { left: MAX_ALIAS_EXPANSION }).outline;
  return (document instanceof ParsedDocument && document.outline) || parse();
}
