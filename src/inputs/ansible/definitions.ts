// The objects that a task of the k8s module applies, and where each was written.
import type { FieldSource, Manifest, Place } from '../../core/manifest.js';
import { isRecord, type KubeObject } from '../../k8s/object.js';
import { type ReadDocument, readDocuments } from '../../yaml/read.js';
import { writtenAt } from '../editing/written-at.js';
import { extractManifests } from '../parsing/extract.js';
import { renderedFrom } from '../parsing/rendered.js';
import { causeIn, childOf, isUnknown } from './jinja/values.js';
import type { Lookups, Reading } from './lookups.js';
import { fieldsOf, listOf, type Task } from './task.js';
import { type Fields, fill } from './variables.js';

/** What one task got from one file, or from its own text. */
export interface Definition {
  manifests: Manifest[];
  reading?: Reading;
  /** Set if it gave no objects that can be used. `line` is in the file that was read. */
  fault?: { cause: string; line?: number };
}

/** Marks a document as rendered, and has its fields shown at the template's own lines. */
function traced({ file, lines }: Reading, document: ReadDocument): ReadDocument {
  const lineOf = (line: number): number => lines[line - 1] ?? 1;
  const sourceOf = ({ path }: Place): FieldSource => {
    const { line = 1, column, excerpt } = writtenAt({ document: document.source, path }).position;
    const shown = excerpt && {
      ...excerpt,
      lines: excerpt.lines.map(({ number, text }) => ({ number: lineOf(number), text })),
    };
    return { position: { file: file.name, line: lineOf(line), column, excerpt: shown } };
  };
  const { value, source } = renderedFrom(file.name, document);
  return { value, source: { ...source, trace: (places) => Promise.resolve(places.map(sourceOf)) } };
}

function ofReading(reading: Reading): Definition {
  if (reading.fault) return { manifests: [], reading, fault: reading.fault };
  const { documents, problems } = readDocuments(reading.file.name, reading.text);
  const { manifests, untyped, malformed, others } = extractManifests(
    reading.isTemplate ? documents.map((document) => traced(reading, document)) : documents,
  );
  if (problems.length + untyped.length + malformed.length + others.length === 0) return { manifests, reading };
  const line = reading.lines[(problems[0]?.line ?? 0) - 1];
  return {
    manifests: [],
    reading,
    fault: { line, cause: reading.gaps[0]?.cause ?? 'what it gives is no list of objects' },
  };
}

/** The module's own arguments stand in for what a definition leaves out. */
function completed(value: Fields, args: Fields): Fields {
  const metadata = isUnknown(value.metadata)
    ? value.metadata
    : { name: args.name, namespace: args.namespace, ...fieldsOf(value.metadata) };
  return JSON.parse(
    JSON.stringify({ apiVersion: args.api_version ?? 'v1', kind: args.kind, ...value, metadata }),
  ) as Fields;
}

function ofValue(value: unknown, place: Place, args: Fields, readings: readonly Reading[]): Definition[] {
  if (Array.isArray(value))
    return value.flatMap((item, at) => ofValue(item, { ...place, path: [...place.path, at] }, args, readings));
  if (typeof value === 'string') {
    const reading = readings.findLast(
      ({ text, fault }) => text.trim() === value.trim() || (fault && fault.cause === causeIn(value)),
    );
    if (reading) return [ofReading(reading)];
    const { documents, problems } = readDocuments('', value);
    if (problems.length === 0 && documents.every((document) => typeof document.value !== 'string'))
      return documents.flatMap((document) => ofValue(document.value, place, args, readings));
  }
  if (value === null) return [];
  if (!isRecord(value)) return [{ manifests: [], fault: { cause: causeIn(value) ?? 'its definition is no object' } }];

  // After `from_yaml` and `combine`, the template is still where most fields stand.
  const isSame = ({ object }: Manifest): boolean =>
    object.kind === value.kind && object.metadata.name === childOf(value.metadata, 'name');
  const source = readings
    .slice(-1)
    .map(ofReading)
    .find(({ manifests }) => manifests.some(isSame));
  const { manifests, untyped, malformed } = extractManifests([
    { value: completed(value, args), source: place.document },
  ]);
  if (untyped.length + malformed.length > 0)
    return [{ manifests: [], fault: { cause: causeIn(value) ?? 'its definition is no object' } }];
  const origin = source?.manifests.find(isSame)?.origin ?? place;
  return [{ manifests: manifests.map(({ object }) => ({ object, origin })), reading: source?.reading }];
}

export function definitionsOf({ args: written, frame, context }: Task, lookups: Lookups): Definition[] {
  const key = ['definition', 'resource_definition', 'inline'].find((each) => childOf(written, each) !== undefined);
  const before = lookups.readings.length;
  const args = fieldsOf(fill(written, context));
  if (!isRecord(written)) return [{ manifests: [], fault: { cause: 'its arguments are in free form' } }];

  const read = (name: unknown, isTemplate: boolean): Definition[] => {
    const text = lookups.read(childOf(name, 'path') ?? name, isTemplate, frame.folders, context);
    return ofValue(text, frame.place, args, lookups.readings.slice(before));
  };
  const place = key ? { ...frame.place, path: [...frame.place.path, key] } : frame.place;
  // A fact may hold what an earlier task has looked up.
  const readings = /^\{\{\s*\w+\s*[|}]/.test(String(childOf(written, key ?? '') as string))
    ? lookups.readings
    : lookups.readings.slice(before);
  const definitions = [
    ...listOf(args.template).flatMap((name) => read(name, true)),
    ...listOf(args.src).flatMap((name) => read(name, false)),
    ...(key || !(args.template ?? args.src) ? ofValue(key ? args[key] : {}, place, args, readings) : []),
  ];
  // A template that gives no YAML is better named than the filter that fails on it.
  const last = lookups.readings.length > before ? lookups.readings.at(-1) : undefined;
  return definitions.map(({ manifests, reading, fault }) => ({
    manifests: manifests.map((manifest) => ({ ...manifest, object: completed(manifest.object, args) as KubeObject })),
    reading: reading ?? (fault && last),
    fault: fault && !reading && last ? (ofReading(last).fault ?? fault) : fault,
  }));
}
