import { ensure } from '../../core/collections.js';
import type { FieldSource, Place, SourcePosition, ValueChange, ValuesGiver } from '../../core/manifest.js';
import { shellWord } from '../../core/phrases.js';
import { mapInParallel } from '../../host/parallel.js';
import { type FieldPath, valueAt } from '../../k8s/field-path.js';
import { isRecord } from '../../k8s/object.js';
import { excerptLine } from '../../yaml/excerpt.js';
import { isHarmless } from '../../yaml/harmless-fields.js';
import { LineIndex, type Span } from '../../yaml/lines.js';
import type { ReadDocument } from '../../yaml/read.js';
import { writtenAt } from '../editing/written-at.js';
import { counterpart, existingPart, isScalar, leavesOf, renderedManifests } from '../parsing/rendered.js';
import { editTemplate } from './actions.js';
import type { Chart } from './chart.js';
import { fileIn } from './names.js';
import { type ChartOutput, type ChartRequest, renderChart } from './render.js';
import { placeOfValue, setKeyOf } from './values.js';
import { findValues, type Subject, type Target } from './values-probe.js';

/** A key as a template spells it out. */
export interface Site {
  file: string;
  template: string;
  key: Span;
}

const KEY = /(?<=^|[\s{,"'])[\w./-]+(?=["']?:(?:[\s"'[{]|$))/g;
const MARKED = /^(.*)__sccout(\d+)$/;
/** An action with no text of its own in it, which could be a secret. */
const PLAIN_ACTION = /^["']?\{\{[\w\s.$|()-]*\}\}["']?$/;

/**
 * Finds the line that writes a field. Keys in the templates are numbered, the chart is rendered, and the output shows
 * which of them ended up where: through helpers, loops and conditions alike.
 */
class TemplateMarks {
  readonly #keys: ReadonlySet<unknown>;
  readonly #sites: Site[] = [];
  readonly #found = new WeakMap<object, Map<string, Site>>();

  constructor(keys: Iterable<unknown>) {
    this.#keys = new Set(keys);
  }

  mark(file: string, template: string): string {
    const text = (plain: string, offset: number): string =>
      plain.replace(KEY, (key, at: number) => {
        if (!this.#keys.has(key)) return key;
        const start = offset + at;
        return `${key}__sccout${this.#sites.push({ file, template, key: { start, end: start + key.length } }) - 1}`;
      });
    return editTemplate(template, { text });
  }

  /** A rendered value with its keys as they were. A key that comes out twice was merged, and has no certain site. */
  unmark(value: unknown): unknown {
    if (Array.isArray(value)) return value.map((item) => this.unmark(item));
    if (!isRecord(value)) return value;
    const entries = new Map<string, unknown>();
    const sites = new Map<string, Site>();
    for (const [written, child] of Object.entries(value)) {
      const [, key = written, index] = MARKED.exec(written) ?? [];
      const site = this.#sites[Number(index)];
      if (site && !entries.has(key)) sites.set(key, site);
      else sites.delete(key);
      entries.set(key, entries.has(key) ? null : this.unmark(child));
    }
    const plain = Object.fromEntries(entries);
    ensure(this.#found, plain, () => sites);
    return plain;
  }

  /** The site of a field of an unmarked value, or of the nearest field above it that a template spells out. */
  siteOf(root: unknown, path: FieldPath): { site: Site; isExact: boolean } | undefined {
    // A list item has no key, and starts at its name.
    const full = typeof path.at(-1) === 'number' ? [...path, 'name'] : path.length > 0 ? path : ['kind'];
    for (let end = full.length; end > 0; end--) {
      const holder = valueAt(root, full.slice(0, end - 1));
      const site = isRecord(holder) ? this.#found.get(holder)?.get(String(full[end - 1])) : undefined;
      if (site) return { site, isExact: end === path.length };
    }
    return undefined;
  }
}

/** The excerpt shows what follows the key only if that is the field's own value, or an action that fetches it. */
function positionOfSite({ file, template, key: bare }: Site, value: unknown): SourcePosition {
  const quote = Number(/["']/.test(template.charAt(bare.end)));
  const key = { start: bare.start - quote, end: bare.end + quote };
  const [, gap = '', written = ''] =
    /^(:[ \t]*)(.*?)\s*(?:\s#.*)?$/.exec(template.slice(key.end).split(/\r?\n/, 1)[0]!) ?? [];
  const isShown =
    isScalar(value) && (written.replace(/^["']|["']$/g, '') === String(value) || PLAIN_ACTION.test(written));
  const start = key.end + gap.length;
  const shown = isShown && written ? { start, end: start + written.length } : undefined;
  const lines = new LineIndex(template);
  const { line, column } = lines.positionOf((shown ?? key).start);
  const { text, markStart, markLength } = excerptLine(template, lines, { key, value: shown });
  return { file, line, column, excerpt: { lines: [{ number: line, text }], markStart, markLength } };
}

export interface Rendered {
  request: ChartRequest;
  output: ChartOutput;
}

const VALUES_PATH = 'templates/sccout-values.yaml';
const VALUES_TEMPLATE =
  'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: values}\nvalues: "{{ toJson .Values | b64enc }}"\n';
const CONTEXT_LINES = 3;

/** Renders with numbered keys, and with one more template that prints the values. */
export async function renderMarked(
  chart: Chart,
  request: ChartRequest,
  places: readonly Place[],
): Promise<{ marks: TemplateMarks; documents: ReadDocument[]; merged?: unknown }> {
  const marks = new TemplateMarks(['name', ...places.flatMap(({ path }) => (path.length > 0 ? path : ['kind']))]);
  const files = new Set(places.map(({ document }) => document.file));
  // A helper that parses its own text again may miss a renamed key, so fewer files are marked each time.
  const choices = [
    (file: string) => files.has(file) || /\/_[^/]*$/.test(file),
    (file: string) => files.has(file),
    () => false,
  ];
  for (const isMarked of choices) {
    const template = (file: string, text: string): string => (isMarked(file) ? marks.mark(file, text) : text);
    const output = await renderChart(chart, request, {
      template,
      added: { [VALUES_PATH]: VALUES_TEMPLATE },
      skipsSchemas: true,
    });
    if ('failure' in output) continue;
    const printed = output.documents.find(({ source }) => source.file === fileIn(chart.location, VALUES_PATH));
    const encoded = valueAt(printed?.value, ['values']);
    return {
      marks,
      documents: output.documents
        .filter(({ source }) => files.has(source.file))
        .map(({ value, source }) => ({ value: marks.unmark(value), source })),
      merged:
        typeof encoded === 'string' && encoded ? JSON.parse(Buffer.from(encoded, 'base64').toString()) : undefined,
    };
  }
  return { marks, documents: [] };
}

function textAround({ template, key }: Site): string {
  const [before, after] = [template.slice(0, key.start).split('\n'), template.slice(key.start).split('\n')];
  return [...before.slice(-CONTEXT_LINES), ...after.slice(0, CONTEXT_LINES)].join('\n');
}

/** A map or list is traced by its first scalar, and is set by a value only if that has the same shape. */
async function valuesOf(subject: Subject, targets: ReadonlyMap<Place, Target>): Promise<Map<Place, FieldPath>> {
  const found = await findValues(subject, [...targets.values()]);
  const values = new Map<Place, FieldPath>();
  for (const [place, target] of targets) {
    const path = found.get(target) ?? [];
    const below = target.path.slice(place.path.length);
    const end = path.length - below.length;
    if (end > 0 && below.every((step, index) => step === path[end + index])) values.set(place, path.slice(0, end));
  }
  return values;
}

/** A list item without a name, such as a role's rule, is found by its first key. */
function startOf(object: unknown, path: FieldPath): FieldPath {
  const item = typeof path.at(-1) === 'number' ? valueAt(object, path) : undefined;
  return isRecord(item) && !('name' in item) ? [...path, ...Object.keys(item).slice(0, 1)] : path;
}

async function traceRendering(
  chart: Chart,
  { request, output }: Rendered,
  places: readonly Place[],
  giver: ValuesGiver,
  into: Map<Place, FieldSource>,
): Promise<void> {
  const { documents } = output;
  const objectOf = ({ document }: Place): unknown => documents.find(({ source }) => source === document)?.value;
  const starts = places.map((place) => ({ ...place, path: startOf(objectOf(place), place.path) }));
  const marked = await renderMarked(chart, request, starts);
  const targets = new Map<Place, Target>();
  for (const [index, place] of places.entries()) {
    const object = objectOf(place);
    const field = valueAt(object, ['kind']) === 'Secret' ? undefined : valueAt(object, place.path);
    const again = counterpart(place.document, documents, marked.documents)?.value;
    const found = marked.marks.siteOf(again, existingPart(object, starts[index]!.path));
    const file = place.document.file;
    const isShown = found?.isExact && isScalar(field) && isHarmless(place.path, String(field));
    into.set(place, { position: found ? positionOfSite(found.site, isShown ? field : undefined) : { file } });
    const [leaf] = place.path.length > 0 ? leavesOf(field, place.path) : [];
    if (leaf) targets.set(place, { document: place.document, ...leaf, context: found ? textAround(found.site) : '' });
  }

  const subject = { chart, request, documents, merged: marked.merged };
  for (const [place, path] of await valuesOf(subject, targets)) {
    const written = placeOfValue(chart, request, path);
    into.get(place)!.value = {
      path,
      key: setKeyOf(path),
      position: written && writtenAt(written).position,
      giver: request.isByOperator ? undefined : giver,
    };
  }
}

/** Values as `--set` gives them. They are tried with the chart's schema in force, as Helm would take them. */
function commandLine(chart: Chart, rendered: readonly Rendered[]): ValuesGiver {
  const entryOf = (changes: readonly ValueChange[]): string =>
    changes.map(({ path, value }) => `${setKeyOf(path)}=${String(value)}`).join(',');
  return {
    adviceOn: (changes) => `with Helm, --set ${shellWord(entryOf(changes))}`,
    async tried(changes) {
      const results = await mapInParallel(rendered, async ({ request }) => {
        const output = await renderChart(chart, { ...request, set: [...request.set, entryOf(changes)] });
        if ('failure' in output || output.problems.length > 0) return [];
        const { manifests, problems } = renderedManifests(output.documents);
        return problems.length > 0 ? [] : [{ release: request.release, namespace: request.namespace, manifests }];
      });
      return results.every(({ length }) => length > 0) ? { renderings: results.flat() } : undefined;
    },
  };
}

/** Traces fields of a chart's output to their templates and values. As a rule it takes two more renders. */
export async function traceChart(
  chart: Chart,
  renderings: readonly Rendered[],
  places: readonly Place[],
): Promise<FieldSource[]> {
  const sources = new Map<Place, FieldSource>();
  const giver = commandLine(chart, renderings);
  for (const rendered of renderings) {
    const own = new Set(rendered.output.documents.map(({ source }) => source));
    const asked = places.filter(({ document }) => own.has(document));
    if (asked.length > 0) await traceRendering(chart, rendered, asked, giver, sources);
  }
  return places.map((place) => sources.get(place) ?? { position: { file: place.document.file } });
}
