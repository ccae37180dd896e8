import { join, parse, relative } from 'node:path';
import { type FieldPath, valueAt } from '../../model/field-path.js';
import { isRecord } from '../../model/object.js';
import { readDocuments } from '../../yaml/read.js';
import { chartBudget, readChartFolder } from '../helm/chart-files.js';
import { refersOutside, SCHEMA_FILE } from '../helm/stage.js';
import { realPathOf, withForwardSlashes } from '../paths.js';
import type { Files } from '../programs.js';
import { scalarAt } from '../rendered.js';
import { isInline, type Reference } from './references.js';
import type { SourceFile, Sources } from './sources.js';
import type { Kustomization } from './tree.js';

/** Changes to the sources that last for one build. */
export interface SourceEdits {
  /** The new text of a resource or patch, if it has one. */
  file?: (file: SourceFile) => string | undefined;
  /** The new text of a patch that stands in a kustomization, at this field. */
  inlinePatch?: (layer: Kustomization, field: FieldPath, text: string) => string;
}

const PATCH_SECTIONS = ['patches', 'patchesStrategicMerge', 'patchesJson6902'];
const DROPPED = Symbol('dropped');

/** The copy mirrors absolute paths, so that every `../` leads where it did. */
export function stagedPath(path: string): string {
  return join('tree', path.slice(parse(path).root.length));
}

/** Whether a build goes without it. A generator's missing input is not among these: it becomes an empty file. */
export function isLeftOut({ found, role }: Reference, allowNetwork: boolean): boolean {
  return found === 'remote' ? !allowNetwork : found === 'missing' && role !== 'data';
}

function put(root: unknown, field: FieldPath, value: unknown): void {
  const holder = valueAt(root, field.slice(0, -1));
  if (typeof holder === 'object' && holder !== null) Object.assign(holder, { [field.at(-1)!]: value });
}

/** Kustomize fails on a patch whose object is not there, unless it finds the object through a `target`. */
function asTargetedPatches(entry: unknown, layer: Kustomization, files: ReadonlyMap<string, string>): unknown[] {
  if (valueAt(entry, ['target'])) return [entry];
  const written = typeof entry === 'string' ? entry : scalarAt(entry, 'path') || scalarAt(entry, 'patch');
  const text = isInline(written) ? written : files.get(join(layer.folder, written));
  if (text === undefined) return [isRecord(entry) ? entry : { path: entry }];
  return readDocuments('', text).documents.map(({ value, source }) => ({
    patch: source.text,
    target: { kind: valueAt(value, ['kind']), name: valueAt(value, ['metadata', 'name']) },
  }));
}

function stagedKustomization(layer: Kustomization, allowNetwork: boolean, edits: SourceEdits): Record<string, unknown> {
  const value = JSON.parse(JSON.stringify(layer.document?.value ?? {})) as Record<string, unknown>;
  for (const section of PATCH_SECTIONS) {
    const entries = value[section];
    for (const [index, entry] of (Array.isArray(entries) ? (entries as unknown[]) : []).entries()) {
      const field = isRecord(entry) ? [section, index, 'patch'] : [section, index];
      const text = valueAt(value, field);
      if (typeof text === 'string' && isInline(text))
        put(value, field, edits.inlinePatch?.(layer, field, text) ?? text);
    }
  }
  for (const { found, role, field, path } of layer.references) {
    if (found !== 'folder' || role === 'chart') continue;
    put(value, field, withForwardSlashes(relative(layer.folder, realPathOf(path))) || '.');
  }
  for (const { field } of layer.references.filter((each) => isLeftOut(each, allowNetwork)))
    put(value, field.slice(0, 2), DROPPED);
  for (const [section, entries] of Object.entries(value)) {
    if (Array.isArray(entries)) value[section] = entries.filter((entry) => entry !== DROPPED);
  }
  // This old spelling of helmCharts always pulls.
  if (!allowNetwork) delete value.helmChartInflationGenerator;
  return value;
}

function stageChartFolder(path: string, allowNetwork: boolean, files: Files): void {
  const chart = readChartFolder(path, path, chartBudget());
  for (const [name, content] of chart instanceof Map ? chart : []) {
    if (allowNetwork || !name.endsWith(SCHEMA_FILE) || !refersOutside(content.toString()))
      files.set(stagedPath(join(path, name)), content);
  }
}

/** The files that Kustomize is given: all that the kustomization reads, less what is out of reach. */
export function stageSources(
  { top, layers, files: sources }: Sources,
  allowNetwork: boolean,
  edits: SourceEdits,
): Files {
  const files: Files = new Map();
  const patches = new Map<string, string>();
  for (const file of sources) {
    const content = edits.file?.(file) ?? file.content;
    files.set(stagedPath(file.path), content);
    if (file.role === 'patch') patches.set(file.path, content.toString());
  }
  const references = layers.flatMap((layer) => layer.references);
  for (const { role, found, path } of references) {
    if (role === 'data' && found === 'missing') files.set(stagedPath(path), '');
    if (role === 'chart' && found === 'folder') stageChartFolder(path, allowNetwork, files);
  }

  const lacksObjects = references.some((each) => isLeftOut(each, allowNetwork) && !isGeneratedCsv(each));
  for (const layer of layers) {
    const value = stagedKustomization(layer, allowNetwork, edits);
    if (lacksObjects) {
      const entries = [value.patchesStrategicMerge ?? [], value.patches ?? []].flat();
      value.patches = entries.flatMap((entry) => asTargetedPatches(entry, layer, patches));
      for (const section of ['patchesStrategicMerge', 'replacements', 'vars', 'replicas']) delete value[section];
      for (const generator of [value.configMapGenerator, value.secretGenerator].flat().filter(isRecord)) {
        if (generator.behavior) generator.name = `${scalarAt(generator, 'name')}-${layers.indexOf(layer)}`;
        delete generator.behavior;
      }
    }
    // Each object then says which file it came from.
    value.buildMetadata = layer === top ? ['originAnnotations'] : undefined;
    value.resources ??= [];
    files.set(stagedPath(join(layer.folder, layer.fileName)), JSON.stringify(value));
  }
  return files;
}

/** operator-sdk lists the base of the CSV before `make bundle` has first written it. */
export function isGeneratedCsv({ entry }: Reference): boolean {
  return entry.endsWith('.clusterserviceversion.yaml');
}
