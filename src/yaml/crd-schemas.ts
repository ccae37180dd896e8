import { hash } from 'node:crypto';
import { ensure } from '../core/collections.js';
import { isRecord } from '../k8s/object.js';
import { type EntryParser, readBlocks } from './block-reader.js';
import { YamlError } from './errors.js';
import { type AliasBudget, parseEntry, parseYaml } from './parse-yaml.js';

const SCHEMA_KEY = 'openAPIV3Schema';
const PLACEHOLDER = 'schema-left-unparsed';
const ALIAS = /(?:^|[\s[{,:])\*[^\s\]]/;

/** The maps with a schema in them, of a CustomResourceDefinition or a List of such. */
function schemaHolders(value: unknown): Record<string, unknown>[] {
  if (!isRecord(value)) return [];
  if (Array.isArray(value.items)) return value.items.flatMap(schemaHolders);
  const { apiVersion, kind, spec } = value;
  const isCrd =
    kind === 'CustomResourceDefinition' &&
    typeof apiVersion === 'string' &&
    apiVersion.startsWith('apiextensions.k8s.io/');
  if (!isCrd || !isRecord(spec)) return [];
  const versions = Array.isArray(spec.versions) ? spec.versions.filter(isRecord) : [];
  return [spec.validation, ...versions.map((version) => version.schema)]
    .filter(isRecord)
    .filter((holder) => Object.hasOwn(holder, SCHEMA_KEY));
}

/** Empties every schema, so that a CRD reads the same whether or not its text allowed the shortcut. */
export function emptySchemas(value: unknown): void {
  for (const holder of schemaHolders(value)) holder[SCHEMA_KEY] = {};
}

function mayOpenValue(body: string, offset: number): boolean {
  return /[\s[{,:]/.test(body.charAt(offset - 1));
}

/** In an open string every later quote is escaped, so only the last unescaped one can have opened it. */
function mayEndInString(body: string): boolean {
  // A search from the end is slow, and many schemas have no quote.
  const lastOf = (quote: string): number => (body.includes(quote) ? body.lastIndexOf(quote) : -1);
  let double = lastOf('"');
  while (double > 0 && body[double - 1] === '\\') double = body.lastIndexOf('"', double - 1);
  let single = lastOf("'");
  while (single > 1 && body[single - 1] === "'") single = body.lastIndexOf("'", single - 2);
  return mayOpenValue(body, double) || mayOpenValue(body, single);
}

/** Brackets that a schema leaves open show in the text after it, which is far shorter. */
function closesEarlierBracket(text: string): boolean {
  const open: string[] = [];
  for (const [bracket] of text.matchAll(/[[\]{}]/g)) {
    if (bracket === '[' || bracket === '{') open.push(bracket);
    else if (open.pop() !== (bracket === ']' ? '[' : '{')) return true;
  }
  return false;
}

/** The line break before the first line with content that does not start with the indentation. */
function endOfBlock(text: string, from: number, indentation: string): number {
  // The count keeps the pattern's own stack small.
  const lines = new RegExp(`(?:\\n${indentation}[^\\n]*){1,500}|\\n *(?:[\\r#][^\\n]*)?(?=\\n|$)`, 'y');
  let end = from;
  for (lines.lastIndex = from; lines.test(text);) end = lines.lastIndex;
  return end;
}

/** The text around the indented block under each schema key. */
function textBetweenSchemas(text: string): string[] | undefined {
  const keyLine = new RegExp(`${SCHEMA_KEY}: *\\r?\\n`, 'g');
  const kept: string[] = [];
  let from = 0;
  for (let key = keyLine.exec(text); key; key = keyLine.exec(text)) {
    const indentation = text.slice(text.lastIndexOf('\n', key.index) + 1, key.index);
    if (!/^ {1,100}$/.test(indentation)) continue;
    const start = keyLine.lastIndex - 1;
    const end = endOfBlock(text, start, `${indentation} `);
    // Kubernetes lets quotes and brackets run on into lines that are indented less.
    if (end < text.length && mayEndInString(text.slice(start, end))) return undefined;
    kept.push(text.slice(from, key.index));
    from = keyLine.lastIndex = end;
  }
  return from === 0 ? undefined : [...kept, text.slice(from)];
}

/**
 * Parses a CRD without its schemas, which are most of a bundle's bytes and which no rule reads. They are cut out by
 * indentation; at any doubt that the rest still means the same, this gives up and the caller parses everything.
 */
export function parseWithoutSchemas(text: string, budget: AliasBudget): { value: unknown } | undefined {
  const kept = textBetweenSchemas(text);
  return kept && parseBetweenSchemas(kept, budget);
}

function parseBetweenSchemas(kept: readonly string[], budget: AliasBudget): { value: unknown } | undefined {
  if (kept.slice(1).some(closesEarlierBracket)) return undefined;
  // An alias may refer to an anchor in a schema.
  if (kept.some((part) => ALIAS.test(part) || part.includes(PLACEHOLDER))) return undefined;
  const parsed = parseYaml(kept.join(`${SCHEMA_KEY}: ${PLACEHOLDER}`), budget).result;
  if (parsed instanceof YamlError) return undefined;
  // A placeholder that turns up anywhere else was cut from a string, or from another kind of object.
  const placed = schemaHolders(parsed.value).filter((holder) => holder[SCHEMA_KEY] === PLACEHOLDER);
  return placed.length === kept.length - 1 ? parsed : undefined;
}

/** The full parser lets a repeated key pass, so it gets no brackets to read. */
const parseScalarEntry: EntryParser = (entry) => (/^ *(k:|-)\s*[[{]/.test(entry) ? undefined : parseEntry(entry));

/** By a digest of the document, since overlays share their CRDs and each is read whole. */
const soundness = new Map<string, boolean>();

const isSound = (document: string): boolean =>
  ensure(soundness, hash('sha256', document), () => readBlocks(document, parseScalarEntry) !== undefined);

/** The same YAML, with `{}` for each schema that can be cut out safely, and in which no reader could find a fault. */
export function withEmptySchemas(text: string): string {
  if (!text.includes(SCHEMA_KEY)) return text;
  const emptied = (document: string): string => {
    const kept = textBetweenSchemas(document);
    const mayCut = kept && parseBetweenSchemas(kept, { left: 0 }) && isSound(document);
    return mayCut ? kept.join(`${SCHEMA_KEY}: {}`) : document;
  };
  return text
    .split(/((?<![^\n])---[^\n]*\n)/)
    .map(emptied)
    .join('');
}
