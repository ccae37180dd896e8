import { isDeepStrictEqual } from 'node:util';
import { ensure, unique, uniqueBy } from '../../../core/collections.js';
import { changed } from '../../../core/edit.js';
import type { Manifest } from '../../../core/manifest.js';
import { type FieldPath, valueAt } from '../../../k8s/field-path.js';
import { isRecord, type KubeObject } from '../../../k8s/object.js';
import { leavesOf, renderedManifests } from '../../parsing/rendered.js';
import { type Chart, selfAndSubcharts, templateTextOf } from '../chart.js';
import { renderChart } from '../render.js';
import { type Rendered, renderMarked } from '../trace.js';
import { setKeyOf } from '../values.js';
import { isCopiedGlobal } from '../values-probe.js';
import { isSameObject } from './object-edits.js';

/** A kind of value, and a way to put a mark into one so that it can be seen in the output. */
export interface Probe {
  name: string;
  suits(path: FieldPath, value: unknown): boolean;
  marked(mark: string, value: unknown): unknown;
  /** The path of the mark from the place that the value fills. */
  below(mark: string): FieldPath;
}

/** A value of the chart, and the field of the output that it was seen to fill. */
export interface Landing {
  value: FieldPath;
  object: KubeObject;
  path: FieldPath;
}

/** One value that cannot take a mark spoils a render, so the rest are tried in halves, this often. */
const MOST_HALVINGS = 3;
const MARK = /sccout(\d+)x/;

export function* valuesIn(root: unknown, path: FieldPath = []): Generator<{ path: FieldPath; value: unknown }> {
  for (const [key, value] of isRecord(root) ? Object.entries(root) : []) {
    yield { path: [...path, key], value };
    yield* valuesIn(value, [...path, key]);
  }
}

/** Which values of a chart end up where. Each kind of value costs one render, however often it is asked about. */
export class Reach {
  readonly #chart: Chart;
  readonly #rendered: Rendered;
  readonly #landings = new Map<string, Promise<Landing[]>>();
  #merged?: Promise<unknown>;

  constructor(chart: Chart, rendered: Rendered) {
    this.#chart = chart;
    this.#rendered = rendered;
  }

  /** Helm's own merge of all the values. */
  merged(): Promise<unknown> {
    return (this.#merged ??= renderMarked(this.#chart, this.#rendered.request, []).then(({ merged }) => merged));
  }

  landings(probe: Probe): Promise<Landing[]> {
    return ensure(this.#landings, probe.name, async () => {
      const merged = await this.merged();
      const suited = [...valuesIn(merged)].filter(
        ({ path, value }) => probe.suits(path, value) && !isCopiedGlobal(merged, path),
      );
      return this.#look(probe, suited, MOST_HALVINGS);
    });
  }

  /** The values that fill a field, each with all the places that it fills. Those with the fewest come first. */
  async sourcesOf(
    probe: Probe,
    object: KubeObject,
    path: FieldPath,
  ): Promise<{ value: FieldPath; places: Landing[] }[]> {
    const all = await this.landings(probe);
    return all
      .filter((each) => isSameObject(each.object, object) && isDeepStrictEqual(each.path, path))
      .map(({ value }) => ({ value, places: all.filter((each) => each.value === value) }))
      .sort((a, b) => a.places.length - b.places.length);
  }

  async #look(probe: Probe, values: { path: FieldPath; value: unknown }[], halvings: number): Promise<Landing[]> {
    if (values.length === 0) return [];
    const marks = values.reduce<unknown>(
      (all, { path, value }, index) => changed(all, path, { op: 'set', value: probe.marked(`sccout${index}x`, value) }),
      {},
    );
    const { request } = this.#rendered;
    const marked = { ...request, values: [...request.values, { name: 'marks', text: JSON.stringify(marks) }] };
    const output = await renderChart(this.#chart, marked, { skipsSchemas: true });
    if ('failure' in output) {
      if (values.length === 1 || halvings === 0) return [];
      const halves = [values.slice(0, values.length >> 1), values.slice(values.length >> 1)];
      return (await Promise.all(halves.map((half) => this.#look(probe, half, halvings - 1)))).flat();
    }
    return renderedManifests(output.documents).manifests.flatMap(({ object }: Manifest) =>
      [...leavesOf(object)].flatMap(({ path, value }) => {
        const [mark, index] = MARK.exec(String(value)) ?? [];
        const source = values[Number(index)];
        if (!mark || !source) return [];
        return { value: source.path, object, path: path.slice(0, path.length - probe.below(mark).length) };
      }),
    );
  }
}

const keyOf = (path: FieldPath): string => String(path.at(-1)).toLowerCase();
const isList = (value: unknown): boolean => value === null || Array.isArray(value);

/** Maps that are named for a field, as `podSecurityContext` and `securityContext.pod` are for `securityContext`. */
export const mapsFor = (field: string): Probe => ({
  name: `map ${field}`,
  suits: (path, value) =>
    (value === null || (isRecord(value) && !['pod', 'container'].some((key) => isRecord(value[key])))) &&
    (keyOf(path).includes(field.toLowerCase()) ||
      (/^(?:pod|container)/.test(keyOf(path)) && keyOf(path.slice(0, -1)).includes(field.toLowerCase()))),
  marked: (mark) => ({ [mark]: mark }),
  below: (mark) => [mark],
});

/** Text values that are named for a field, as `serviceAccount.name` is for `serviceAccountName`. */
export const textsFor = (field: string): Probe => ({
  name: `text ${field}`,
  suits: (path, value) =>
    (value === null || typeof value === 'string') &&
    path.slice(-2).join('').toLowerCase().endsWith(field.toLowerCase()),
  marked: (mark) => mark,
  below: () => [],
});

/** Lists of more rules for a role, such as `rbac.extraRules`. */
const RULE_LISTS: Probe = {
  name: 'rules',
  suits: (path, value) => isList(value) && keyOf(path).endsWith('rules'),
  marked: (mark) => [{ verbs: [mark] }],
  below: () => [0, 'verbs', 0],
};

/** Lists of more rules for a NetworkPolicy, such as `networkPolicy.extraEgress`. */
const EGRESS_LISTS: Probe = {
  name: 'egress',
  suits: (path, value) => isList(value) && /egress/i.test(path.slice(-2).join('.')),
  marked: (mark) => [{ ports: [{ port: mark }] }],
  below: () => [0, 'ports', 0, 'port'],
};

/** By the field that a value's items are added to. */
export const ITEM_LISTS: ReadonlyMap<string, Probe> = new Map([
  ['rules', RULE_LISTS],
  ['egress', EGRESS_LISTS],
]);

/** Lists of more objects to install, such as `extraObjects` and `extraDeploy`. */
export const OBJECT_LISTS: Probe = {
  name: 'objects',
  suits: (path, value) =>
    isList(value) && /^(?:extra|additional)\w*(?:objects|deploy|manifests|resources|templates)$/.test(keyOf(path)),
  marked: (mark) => [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: mark } }],
  below: () => ['metadata', 'name'],
};

export interface Switch {
  path: FieldPath;
  value: string | boolean;
}

const GRANT_WORD = /(?:^|[^a-zA-Z])scc|SCC|Scc|[sS]ecurityContextConstraint/;
const OPENSHIFT_WORD = /[oO]pen[sS]hift|(?:^|[^a-zA-Z])ocp|OCP|Ocp/;
const PLATFORM_KEY = /(?:platform|distro|distribution|flavou?r|provider|(?:cluster|platform)type|environment)$/i;

function settingsFor(path: FieldPath, value: unknown, spellings: readonly string[]): Switch['value'][] {
  const key = String(path.at(-1));
  if (key === 'adaptSecurityContext') return value === 'force' ? [] : ['force'];
  // The chart's own account comes before an empty one.
  if (/serviceAccount\.create$/i.test(path.join('.'))) return value === false ? [true] : [];
  const subject = /^(?:enabled?|create)$/.test(key) ? path.slice(-3).join('.') : key;
  const isAbout = (OPENSHIFT_WORD.test(subject) || GRANT_WORD.test(subject)) && !/route/i.test(subject);
  if (isAbout && (value ?? false) === false) return [true];
  const isText = typeof (value ?? '') === 'string';
  return (PLATFORM_KEY.test(key) || path.at(-2) === 'platform') && isText
    ? spellings.filter((each) => each !== value)
    : [];
}

/** The values that may tell a chart it is on OpenShift or make it create its account, those that make it grant an SCC last. */
export function switchesOf(chart: Chart, merged: unknown): Switch[] {
  const compared = templateTextOf(selfAndSubcharts(chart)).matchAll(/"(openshift|ocp|okd)"/gi);
  const spellings = unique([...compared].map(([, word]) => word!));
  // A chart may test a value that its values.yaml leaves out.
  const unlisted = [...templateTextOf([chart]).matchAll(/\bif (?:not )?\$?\.Values\.([\w.]+)/g)]
    .map(([, key]) => ({ path: key!.split('.'), value: undefined }))
    .filter(({ path }) => valueAt(merged, path) === undefined);
  const switches = [...valuesIn(merged), ...unlisted]
    .filter(({ path }) => !isCopiedGlobal(merged, path))
    .flatMap(({ path, value }) => settingsFor(path, value, spellings).map((each) => ({ path, value: each })));
  const grants = ({ path }: Switch): number => Number(GRANT_WORD.test(path.join('.')));
  return uniqueBy(switches, ({ path, value }) => `${setKeyOf(path)}=${value}`).sort((a, b) => grants(a) - grants(b));
}
