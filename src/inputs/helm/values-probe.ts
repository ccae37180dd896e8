import { uniqueBy } from '../../core/collections.js';
import type { Place } from '../../core/manifest.js';
import { type FieldPath, valueAt } from '../../k8s/field-path.js';
import type { ReadDocument } from '../../yaml/read.js';
import { counterpart, isScalar, leavesOf, type Scalar } from '../parsing/rendered.js';
import type { Chart } from './chart.js';
import { type ChartRequest, renderChart } from './render.js';
import { setKeyOf } from './values.js';

/** A rendering to ask about, with Helm's own merge of all its values. */
export interface Subject {
  chart: Chart;
  request: ChartRequest;
  documents: readonly ReadDocument[];
  merged: unknown;
}

/** A scalar of the output, and the template's text around it. */
export interface Target extends Place {
  value: Scalar;
  context: string;
}

interface Change {
  path: FieldPath;
  value: Scalar | null;
}

const MOST_SINGLE_TRIALS = 8;
const FIRST_NUMBER = 40_001;

/** `--set` on one item would drop the rest of a chart's list, so such a list is first given whole. */
function wholeLists(merged: unknown, changes: readonly Change[]): object {
  const lists = Object.create(null) as Record<string, unknown>;
  for (const { path } of changes) {
    const end = path.findIndex((step) => typeof step === 'number');
    if (end === -1) continue;
    let holder = lists;
    for (const step of path.slice(0, end - 1)) holder = (holder[step] ??= Object.create(null)) as typeof lists;
    holder[path[end - 1]!] = valueAt(merged, path.slice(0, end));
  }
  return lists;
}

/** Renders with changed values, and returns a way to look at the object that a place was in. */
async function renderWith(subject: Subject, changes: readonly Change[]): Promise<(place: Place) => unknown> {
  const { chart, request, documents, merged } = subject;
  const values = [...request.values, { name: 'lists', text: JSON.stringify(wholeLists(merged, changes)) }];
  const set = [...request.set, ...changes.map(({ path, value }) => `${setKeyOf(path)}=${value}`)];
  const output = await renderChart(chart, { ...request, values, set }, { skipsSchemas: true });
  return ({ document }) =>
    'documents' in output ? counterpart(document, documents, output.documents)?.value : undefined;
}

/** Helm copies the globals into every subchart. */
export function isCopiedGlobal(merged: unknown, path: FieldPath): boolean {
  const at = path.indexOf('global');
  return at > 0 && valueAt(merged, path.slice(at)) !== undefined;
}

/** The values that may set a field, the likeliest first. Common ones, such as `true`, need more than to be equal. */
function candidatesFor(target: Target, leaves: readonly { path: FieldPath; value: Scalar }[]): FieldPath[] {
  const nameOf = (path: FieldPath): string => String(path.findLast((step) => typeof step === 'string')).toLowerCase();
  const isCommon = /^(?:true|false|[01]?)$/.test(String(target.value));
  const context = target.context.toLowerCase();
  const mentions = (path: FieldPath): boolean => context.includes(`.${path.slice(-2).join('.').toLowerCase()}`);
  return leaves
    .filter(({ value }) => String(value) === String(target.value))
    .map(({ path }) => ({ path, score: 2 * Number(mentions(path)) + Number(nameOf(path) === nameOf(target.path)) }))
    .filter(({ score }) => score > 0 || !isCommon)
    .sort((a, b) => b.score - a.score)
    .map(({ path }) => path);
}

/** A value that no chart holds. Text stands for a boolean too, so that many can be told apart at once. */
function tracer(value: unknown, index: number): Scalar {
  return typeof value === 'number' ? FIRST_NUMBER + index : `sccout${index}x`;
}

/**
 * The value that sets each field, where one does. All candidates are changed at once, each to something different, and
 * the field shows whose it took. Only where that fails are a few tried one at a time.
 */
export async function findValues(subject: Subject, targets: readonly Target[]): Promise<Map<Target, FieldPath>> {
  const { merged } = subject;
  const leaves = [...leavesOf(merged)].filter(({ path }) => !isCopiedGlobal(merged, path));
  const candidates = new Map(targets.map((target) => [target, candidatesFor(target, leaves)]));
  const changes = uniqueBy([...candidates.values()].flat(), setKeyOf).map((path, index) => ({
    path,
    value: tracer(valueAt(merged, path), index),
  }));
  const found = new Map<Target, FieldPath>();
  if (changes.length === 0) return found;

  const objectOf = await renderWith(subject, changes);
  const undecided: Target[] = [];
  for (const target of targets) {
    const now = valueAt(objectOf(target), target.path);
    const taken = changes.find(({ value }) => isScalar(now) && String(value) === String(now));
    if (taken && candidates.get(target)?.includes(taken.path)) found.set(target, taken.path);
    // A template may write a boolean itself, under a condition that any text meets.
    else if (now !== target.value || typeof now === 'boolean') undecided.push(target);
  }

  const ranked = undecided.flatMap((target) => candidates.get(target)!.map((path, rank) => ({ path, rank })));
  const trials = uniqueBy(
    ranked.sort((a, b) => a.rank - b.rank),
    ({ path }) => setKeyOf(path),
  );
  let left = MOST_SINGLE_TRIALS;
  for (const { path } of trials) {
    const open = undecided.filter((target) => !found.has(target) && candidates.get(target)?.includes(path));
    if (open.length === 0 || left-- <= 0) continue;
    const old = valueAt(merged, path);
    const value = typeof old === 'boolean' ? !old : tracer(old, 0);
    const changed = await renderWith(subject, [{ path, value }]);
    for (const target of open) {
      const now = valueAt(changed(target), target.path);
      const isDropped =
        old === true && now === undefined && valueAt(changed(target), target.path.slice(0, -1)) !== undefined;
      if (isDropped || (isScalar(now) && String(now) === String(value))) found.set(target, path);
    }
  }
  return found;
}
