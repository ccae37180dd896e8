import { isDeepStrictEqual } from 'node:util';
import { ensure, unique } from '../../../core/collections.js';
import { changed } from '../../../core/edit.js';
import type { Manifest } from '../../../core/manifest.js';
import { type FieldPath, valueAt } from '../../../k8s/field-path.js';
import { isRecord, type KubeObject } from '../../../k8s/object.js';
import type { PathEdit } from '../../../yaml/splice.js';
import { toYaml } from '../../../yaml/write.js';
import { leavesOf, renderedManifests } from '../../parsing/rendered.js';
import { type Chart, templateTextOf } from '../chart.js';
import { renderChart } from '../render.js';
import { type Rendered, renderMarked } from '../trace.js';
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

/** The values that a user may give. A template may read one that values.yaml leaves out, or has only as a comment. */
export function settableValues(chart: Chart, merged: unknown): { path: FieldPath; value: unknown }[] {
  const read = unique([...templateTextOf([chart]).matchAll(/\.Values\.(\w+(?:\.\w+)*)/g)].map(([, key]) => key!));
  const unlisted = read
    .filter((key) => !read.some((other) => other.startsWith(`${key}.`)))
    .map((key) => ({ path: key.split('.'), value: null }))
    .filter(({ path }) => valueAt(merged, path) === undefined);
  return [...valuesIn(merged), ...unlisted].filter(({ path }) => !isCopiedGlobal(merged, path));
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
      const suited = settableValues(this.#chart, await this.merged()).filter(({ path, value }) =>
        probe.suits(path, value),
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

const CONTEXTS = mapsFor('securityContext');
const FILLED_CONTEXTS: Probe = {
  ...CONTEXTS,
  name: 'filled contexts',
  suits: (path, value) => CONTEXTS.suits(path, value) && Object.keys(value ?? {}).length > 0,
};

/** The maps that fill a security context. Those in use are marked first, since a mark in an empty one may override them. */
export async function contextSources(
  reach: Reach,
  object: KubeObject,
  path: FieldPath,
): ReturnType<Reach['sourcesOf']> {
  const filled = await reach.sourcesOf(FILLED_CONTEXTS, object, path);
  return filled.length > 0 ? filled : reach.sourcesOf(CONTEXTS, object, path);
}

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

const isForObjects = (path: FieldPath): boolean =>
  /^(?:extra|additional|custom)\w*(?:objects|deploy|manifests?|resources|templates|yamls?|specs)$/.test(keyOf(path));
const markedObject = (name: string): KubeObject => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });

/** A way in which a value such as `extraObjects` or `extraDeploy` takes more objects to install. */
export interface ObjectHolder extends Probe {
  /** The edit that puts an object into the value at `path`. */
  adding(path: FieldPath, object: KubeObject): PathEdit;
}

function objectHolder(shape: 'list' | 'map', form: 'objects' | 'texts'): ObjectHolder {
  const written = (object: KubeObject): unknown => (form === 'texts' ? toYaml(object).trimEnd() : object);
  return {
    name: `${shape} of ${form}`,
    suits: (path, value) => isForObjects(path) && (shape === 'list' ? isList(value) : isRecord(value)),
    marked: (mark) => (shape === 'list' ? [written(markedObject(mark))] : { [mark]: written(markedObject(mark)) }),
    below: () => ['metadata', 'name'],
    adding: (path, object) =>
      shape === 'list'
        ? { op: 'append', path, value: written(object) }
        : {
            op: 'set',
            path: [...path, `${object.kind}-${object.metadata.name}`.toLowerCase()],
            value: written(object),
          },
  };
}

export const OBJECT_HOLDERS: readonly ObjectHolder[] = [
  objectHolder('list', 'objects'),
  objectHolder('list', 'texts'),
  objectHolder('map', 'objects'),
  objectHolder('map', 'texts'),
];
