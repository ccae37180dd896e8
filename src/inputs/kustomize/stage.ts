// The copy that Kustomize builds. Each layer gets a numbered folder, and each file that it reads a numbered name in
// that folder, so no path of the input reaches Kustomize, and no URL but that of a file that it may download.
import { basename, posix } from 'node:path';
import { ensure } from '../../core/collections.js';
import type { InputError } from '../../core/install.js';
import { contains } from '../../host/checked-tree.js';
import { decode } from '../../host/file-text.js';
import { realPathOf } from '../../host/paths.js';
import type { Files } from '../../host/programs.js';
import type { Outcome } from '../../host/spawn.js';
import { type FieldPath, valueAt } from '../../k8s/field-path.js';
import { isRecord } from '../../k8s/object.js';
import { withEmptySchemas } from '../../yaml/crd-schemas.js';
import { readDocuments } from '../../yaml/read.js';
import { toYamlStream } from '../../yaml/write.js';
import { scalarAt } from '../parsing/rendered.js';
import { chartEntriesOf, type ChartEntry } from './chart-entries.js';
import { leftOutError, NEEDS_PLUGIN, NOT_FETCHED, unknownField } from './failure.js';
import { type FileField, HELM_PLUGIN, kustomizationSettings, pluginSettings, type Settings } from './fields.js';
import { Refusal, runKustomize } from './program.js';
import { chartReference, isInline, keyOfFile, type Reference, referenceTo } from './references.js';
import { remoteBaseOf, withRemoteBase } from './remote.js';
import { readSourceFile, type SourceFile, type Sources } from './sources.js';
import { stageChartEntry } from './stage-chart.js';
import { type Kustomization, nameFrom } from './tree.js';

type TextOf = (file: string) => string | undefined;

/** Kustomize fails on a patch whose object is not there, unless it finds the object through a `target`. */
export function asTargetedPatches(entry: unknown, textOf: TextOf): unknown[] {
  if (valueAt(entry, ['target'])) return [entry];
  const file = typeof entry === 'string' ? entry : scalarAt(entry, 'path');
  const text = file ? textOf(file) : scalarAt(entry, 'patch');
  if (!text) return [typeof entry === 'string' ? { path: entry } : entry];
  return readDocuments('', text).documents.map(({ value, source }) => ({
    patch: source.text,
    target: { kind: valueAt(value, ['kind']), name: valueAt(value, ['metadata', 'name']) },
  }));
}

/** Changes a kustomization so that it builds though some objects are not there. `suffix` is its own among the layers. */
function tolerateMissingObjects(value: Record<string, unknown>, suffix: number, textOf: TextOf): void {
  value.patches = [value.patchesStrategicMerge ?? [], value.patches ?? []]
    .flat()
    .flatMap((entry) => asTargetedPatches(entry, textOf));
  for (const section of ['patchesStrategicMerge', 'replacements', 'vars', 'replicas']) delete value[section];
  for (const generator of [value.configMapGenerator, value.secretGenerator].flat().filter(isRecord)) {
    if (generator.behavior) generator.name = `${scalarAt(generator, 'name')}-${suffix}`;
    delete generator.behavior;
  }
}

/** Changes to the sources that last for one build. */
export interface SourceEdits {
  /** Empties the schemas of CRDs, which take most of a build's time. A build that then fails is run again with them. */
  withoutSchemas?: boolean;
  /** The new text of a resource or patch, if it has one. */
  file?: (file: SourceFile) => string | undefined;
  /** The new text of a patch that stands in a kustomization, at this field. */
  inlinePatch?: (layer: Kustomization, field: FieldPath, text: string) => string;
}

/** The user's own sources, or those of a remote base. */
interface Scope {
  sources: Sources;
  edits: SourceEdits;
  /** The remote bases through which it was reached. */
  remotes: readonly string[];
}

/** A layer, and its folder in the copy. */
interface Home extends Scope {
  layer: Kustomization;
  folder: string;
}

const KUSTOMIZATION_FILE = 'kustomization.yaml';
const MAX_REMOTE_DEPTH = 10;
const DROPPED = Symbol('dropped');

/** Whether a build goes without it. A generator's missing input is not among these: it becomes an empty file. */
export function isLeftOut({ found, role, isOutside }: Reference, allowNetwork: boolean): boolean {
  return found === 'remote' ? !allowNetwork : found === 'missing' && (role !== 'data' || isOutside === true);
}

/** operator-sdk lists the base of the CSV before `make bundle` has first written it. */
export function isGeneratedCsv({ entry, isOutside }: Reference): boolean {
  return entry.endsWith('.clusterserviceversion.yaml') && !isOutside;
}

function put(root: unknown, field: FieldPath, value: unknown): void {
  const holder = valueAt(root, field.slice(0, -1));
  if (typeof holder === 'object' && holder !== null) Object.assign(holder, { [field.at(-1)!]: value });
}

function checkFaults({ faults: [fault] }: Settings): void {
  if (fault) throw new Refusal({ message: `it, a base or a plugin has the field ${fault}`, help: 'mend that field' });
}

function editInlinePatches({ value, fileFields }: Settings, { layer, edits }: Home): void {
  for (const section of ['patches', 'patchesJson6902']) {
    for (const index of Array.isArray(value[section]) ? value[section].keys() : []) {
      const field = [section, index, 'patch'];
      const text = valueAt(value, field);
      if (typeof text === 'string') put(value, field, edits.inlinePatch?.(layer, field, text) ?? text);
    }
  }
  for (const each of fileFields.filter((field) => field.role === 'patch' && isInline(field)))
    each.written = edits.inlinePatch?.(layer, each.field, each.written) ?? each.written;
}

export class Stage {
  /** The name in reports of each of the user's files, by its path in the copy. */
  readonly origins = new Map<string, string>();
  readonly problems: InputError[] = [];

  readonly #files: Files = new Map();
  readonly #withoutSchemas: Files = new Map();
  readonly #folders = new Map<Kustomization, string>();
  readonly #contents = new Map<SourceFile, string | Buffer>();
  readonly #allowNetwork: boolean;
  #hasCharts = false;
  #downloads = false;

  constructor(allowNetwork: boolean) {
    this.#allowNetwork = allowNetwork;
  }

  /** Copies all that a kustomization reads, less what is out of reach, and returns its folder. Throws a `Refusal`. */
  add(sources: Sources, edits: SourceEdits): Promise<string> {
    return this.#addLayer(sources.top, { sources, edits, remotes: [] });
  }

  async build(folder: string, ...flags: string[]): Promise<Outcome> {
    const all = [...flags, ...(this.#hasCharts ? ['--enable-helm'] : [])];
    const run = (files: Files): Promise<Outcome> =>
      runKustomize(files, folder, all, this.#downloads ? 'download' : 'offline');
    if (this.#withoutSchemas.size === 0) return run(this.#files);
    const outcome = await run(new Map([...this.#files, ...this.#withoutSchemas]));
    return 'failure' in outcome && outcome.failure === 'error' ? run(this.#files) : outcome;
  }

  async #addLayer(layer: Kustomization, scope: Scope): Promise<string> {
    const known = this.#folders.get(layer);
    if (known) return known;
    // A ValueAddTransformer reads the last part of the folder's name.
    const folder = `${this.#folders.size}/${basename(layer.folder).replaceAll(/[^\w.-]/g, '_') || '_'}`;
    this.#folders.set(layer, folder);
    const value = await this.#kustomizationFor({ ...scope, layer, folder });
    const { top, layers } = scope.sources;
    const lacksObjects = layers.some(({ references }) =>
      references.some((each) => isLeftOut(each, this.#allowNetwork) && !isGeneratedCsv(each)),
    );
    const textOf = (file: string): string | undefined => this.#textOf(posix.join(folder, file));
    if (lacksObjects) tolerateMissingObjects(value, layers.indexOf(layer), textOf);
    // Each object then says which file it came from.
    value.buildMetadata = layer === top ? ['originAnnotations'] : undefined;
    value.resources ??= [];
    const path = posix.join(folder, KUSTOMIZATION_FILE);
    this.#files.set(path, JSON.stringify(value));
    if (scope.remotes.length === 0) this.origins.set(path, posix.join(layer.name, layer.fileName));
    return folder;
  }

  async #kustomizationFor(home: Home): Promise<Record<string, unknown>> {
    const { document, references } = home.layer;
    const settings = kustomizationSettings(document?.value);
    const { value, fileFields, unknownKeys } = settings;
    if (unknownKeys[0] !== undefined) throw new Refusal(unknownField(unknownKeys[0]));
    checkFaults(settings);
    if (value.kind === HELM_PLUGIN) throw new Refusal({ message: 'its kind is not Kustomization', help: 'mend it' });
    const inline = new Set(fileFields.filter(isInline));
    editInlinePatches(settings, home);

    const leftOut = references.filter((each) => isLeftOut(each, this.#allowNetwork));
    // Nothing reports on the entries of a remote base.
    if (leftOut[0] && home.remotes.length > 0) this.#checkReach(leftOut[0]);
    const dropped = new Set(leftOut.map(({ field }) => field.slice(0, 2).join()));
    const isKept = ({ field }: { field: FieldPath }): boolean => !dropped.has(field.slice(0, 2).join());
    // What a plugin's settings name has the same field as the plugin, and comes after it.
    const byField = new Map(references.toReversed().map((each) => [each.field.join(), each]));
    for (const each of fileFields.filter(isKept)) {
      const reference = inline.has(each) ? undefined : byField.get(each.field.join());
      put(value, each.field, await this.#entryFor(each, reference, home));
    }
    const charts: unknown[] = [];
    for (const entry of chartEntriesOf(value).filter(isKept)) charts.push(await this.#chartFor(entry, home));

    for (const { field } of leftOut) put(value, field.slice(0, 2), DROPPED);
    const { helmGlobals, helmCharts, helmChartInflationGenerator, ...rest } = value;
    for (const [section, entries] of Object.entries(rest)) {
      if (Array.isArray(entries)) rest[section] = entries.filter((entry) => entry !== DROPPED);
    }
    return { ...rest, helmCharts: charts };
  }

  /** What a field says in the copy. One that holds its YAML itself has no reference. */
  async #entryFor(fileField: FileField, reference: Reference | undefined, home: Home): Promise<string> {
    const { role, field, written } = fileField;
    if (role === 'plugin') {
      const text = reference ? await this.#pluginText(reference, home) : written;
      return this.#addFile(await this.#rebuiltPlugins(text, home), home, reference);
    }
    if (!reference) return this.#addFile(written, home);
    const entry = await this.#reach(reference, home);
    return field.at(-2) === 'files' ? `${keyOfFile(fileField) ?? posix.basename(written)}=${entry}` : entry;
  }

  /** The way from a layer's folder to the copy of what it refers to. */
  async #reach(reference: Reference, home: Home): Promise<string> {
    this.#checkReach(reference);
    const { found, path } = reference;
    if (found === 'remote') return this.#reachRemote(reference, home);
    if (found === 'missing') return this.#addFile('', home);
    if (found === 'file') return this.#addFile(this.#contentOf(reference, home), home, reference);
    const included = home.layer.includes.find(({ folder }) => folder === realPathOf(path));
    if (!included) throw new Refusal(leftOutError(reference));
    // Kustomize takes a folder above the kustomization for a cycle, which the copy's folders would not show.
    if (contains(included.folder, home.layer.folder)) return '.';
    return `../../${await this.#addLayer(included, home)}`;
  }

  async #reachRemote({ role, entry }: Reference, { remotes }: Home): Promise<string> {
    const isHttp = /^https?:\/\//i.test(entry);
    const isFile =
      (role !== 'resource' && role !== 'plugin') || (isHttp && /^[^?]*\.(?:ya?ml|json)(?:\?|$)/.test(entry));
    const base = isFile ? undefined : remoteBaseOf(entry);
    if (remotes.includes(entry) || remotes.length === MAX_REMOTE_DEPTH)
      throw new Refusal({ message: 'its remote bases include each other without end', help: 'check their entries' });
    const folder =
      base &&
      (await withRemoteBase(base, (sources) => {
        const [problem] = sources.problems;
        if (problem) throw new Refusal({ ...problem, message: `in a remote base, ${problem.message}` });
        return this.#addLayer(sources.top, { sources, edits: {}, remotes: [...remotes, entry] });
      }));
    if (folder) return `../../${folder}`;
    // Kustomize takes a URL that it cannot fetch for a path.
    if (!isHttp || entry.split(/[\\/]/).includes('..')) throw new Refusal(NOT_FETCHED);
    this.#downloads = true;
    return entry;
  }

  /** A folder's patches can make a plugin's settings say anything, so these are built first and then looked into. */
  async #pluginText(reference: Reference, home: Home): Promise<string> {
    if (reference.found === 'file') return decode(Buffer.from(this.#contentOf(reference, home)));
    const resources = [await this.#reach(reference, home)];
    const folder = `plugins/${this.#files.size}`;
    // A build leaves out what is marked as local, which the settings of plugins often are.
    const commonAnnotations = { 'config.kubernetes.io/local-config': 'false' };
    this.#files.set(posix.join(folder, KUSTOMIZATION_FILE), JSON.stringify({ resources, commonAnnotations }));
    const outcome = await this.build(folder, '--reorder=none');
    if ('failure' in outcome) throw new Refusal(outcome);
    return outcome.stdout;
  }

  async #rebuiltPlugins(text: string, home: Home): Promise<string> {
    const { documents, problems } = readDocuments('', text);
    if (problems[0]) throw new Refusal({ ...problems[0], message: `in a plugin's settings, ${problems[0].message}` });
    const plugins: unknown[] = [];
    // Kustomize ignores the unknown keys of a plugin, so nothing is lost with them.
    for (const settings of documents.flatMap(({ value }) => pluginSettings(value))) {
      if (!settings) throw new Refusal(NEEDS_PLUGIN);
      checkFaults(settings);
      for (const each of settings.fileFields) {
        const reference = isInline(each) ? undefined : referenceTo(home.layer.folder, each);
        put(settings.value, each.field, await this.#entryFor(each, reference, home));
      }
      const [chart] = chartEntriesOf(settings.value);
      plugins.push(chart ? await this.#chartFor(chart, home) : settings.value);
    }
    return toYamlStream(plugins);
  }

  #chartFor(entry: ChartEntry, { layer, folder, remotes }: Home): Promise<Record<string, unknown>> {
    const reference = chartReference(layer.folder, entry);
    this.#checkReach(reference);
    this.#hasCharts = true;
    if (entry.chart.configHome) {
      // A remote base has no name in reports, so the top stands for it.
      const { name, fileName } = remotes.length > 0 ? [...this.#folders.keys()][0]! : layer;
      this.problems.push({
        file: posix.join(name, fileName),
        title: `the Helm charts of ${name} were rendered without their configHome`,
        severity: 'warning',
        message: 'Helm would run the plugins in that folder',
        help: 'remove configHome; a chart is fetched with your own Helm settings',
      });
    }
    return stageChartEntry(entry, reference, { folder, files: this.#files });
  }

  #checkReach(reference: Reference): void {
    if (!isLeftOut(reference, this.#allowNetwork)) return;
    const { message, help } = leftOutError(reference);
    throw new Refusal({ message: `a plugin or remote base names what cannot be read: ${message}`, help });
  }

  #contentOf({ path, role }: Reference, { sources, layer, edits }: Home): string | Buffer {
    const file =
      sources.files.find((each) => each.path === path) ?? readSourceFile({ name: nameFrom(layer, path), path, role });
    if ('message' in file) throw new Refusal(file);
    // Of a file in UTF-16, Kustomize would read the first document and drop the others.
    return ensure(
      this.#contents,
      file,
      () => edits.file?.(file) ?? (role === 'data' ? file.content : decode(file.content)),
    );
  }

  #addFile(content: string | Buffer, { folder, layer, remotes, edits }: Home, reference?: Reference): string {
    const name = `file-${this.#files.size}`;
    const path = posix.join(folder, name);
    this.#files.set(path, content);
    if (edits.withoutSchemas && reference?.role === 'resource' && typeof content === 'string') {
      const emptied = withEmptySchemas(content);
      if (emptied.length < content.length) this.#withoutSchemas.set(path, emptied);
    }
    const origin =
      reference?.found === 'file' ? nameFrom(layer, reference.path) : posix.join(layer.name, layer.fileName);
    if (remotes.length === 0) this.origins.set(path, origin);
    return name;
  }

  #textOf(path: string): string | undefined {
    const content = this.#files.get(path);
    return typeof content === 'object' ? decode(content) : content;
  }
}
