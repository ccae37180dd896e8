import { isDeepStrictEqual } from 'node:util';
import { changed } from '../../../core/edit.js';
import type { PrivilegedPart } from '../../../core/editor.js';
import type { Manifest } from '../../../core/manifest.js';
import type { FieldPath } from '../../../k8s/field-path.js';
import { specWith } from '../../../k8s/init-containers.js';
import type { KubeObject } from '../../../k8s/object.js';
import { templateOf, templatePathOf } from '../../../k8s/workload.js';
import { editTemplate } from '../actions.js';
import { type Chart, selfAndSubcharts, templateTextOf } from '../chart.js';
import type { Draft } from './draft.js';
import { manifestLike } from './object-edits.js';
import { settableValues } from './reach.js';
import { renderWithValues, type ValueStep } from './values-file.js';

/** Each costs a render. */
const MOST_TRIALS = 12;
const INIT_WORD = /init|sysctl|ch(?:own|mod)|permission|owner|tun(?:e|ing)|kernel|privileged|host/i;

const nameOf = (path: FieldPath): string =>
  path.slice(/^(?:enabled?|create)$/.test(String(path.at(-1))) ? -2 : -1).join('.');

const isNamedFor = (path: FieldPath, container: string): boolean =>
  container
    .split('-')
    .some((word) => word.length > 3 && !/^(?:init|container)$/.test(word) && nameOf(path).toLowerCase().includes(word));

/** The values that the templates test on the way to the name of one of these containers, and on the way to any init container. */
function conditionsIn(chart: Chart, names: readonly string[]): { ofNamed: string; ofAny: string } {
  const open: string[] = [];
  const found = { ofNamed: new Set<string>(), ofAny: new Set<string>() };
  editTemplate(templateTextOf(selfAndSubcharts(chart)), {
    action: (action) => {
      const [, word] = /^\{\{-?\s*(\w+)/.exec(action) ?? [];
      if (word === 'end') open.pop();
      else if (word === 'else') open.push(`${open.pop()} ${action}`);
      else if (/^(?:if|with|range|define|block)$/.test(word ?? '')) open.push(action);
      return '';
    },
    text: (text) => {
      const isNamed = [...text.matchAll(/\bname: *["']?([\w-]+)/g)].some(([, name]) => names.includes(name!));
      if (isNamed) found.ofNamed.add(open.at(-1) ?? '').add(open.at(-2) ?? '');
      if (/initContainers:|privileged: true/.test(text)) found.ofAny.add(open.at(-1) ?? '');
      return '';
    },
  });
  return { ofNamed: [...found.ofNamed].join(' '), ofAny: [...found.ofAny].join(' ') };
}

/** The values that are on and may be what puts the parts in, the likeliest first. */
function suspectsFor(chart: Chart, merged: unknown, parts: readonly PrivilegedPart[]): FieldPath[] {
  const names = parts.map(({ container }) => container);
  const { ofNamed, ofAny } = conditionsIn(chart, names);
  const scoreOf = (path: FieldPath): number => {
    const key = nameOf(path);
    const signs = [ofAny.includes(`.${key}`), INIT_WORD.test(key), names.some((name) => isNamedFor(path, name))];
    return 3 * Number(ofNamed.includes(`.${key}`)) + signs.filter(Boolean).length;
  };
  return settableValues(chart, merged)
    .filter(({ value }) => value === true)
    .map(({ path }) => ({ path, score: scoreOf(path) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_TRIALS)
    .map(({ path }) => path);
}

const initNamesOf = (object: KubeObject): string[] =>
  (templateOf(object)?.spec?.initContainers ?? []).map(({ name }) => name);

/** A workload without some init containers and what goes with them: their volumes, and the checksums of their scripts. */
function withoutParts(object: KubeObject, names: readonly string[]): unknown {
  const [path, spec] = [templatePathOf(object), templateOf(object)?.spec];
  if (!path || !spec) return undefined;
  const initContainers = (spec.initContainers ?? []).filter(({ name }) => !names.includes(name));
  const bare = changed(object, [...path, 'metadata', 'annotations'], { op: 'remove' });
  return changed(bare, [...path, 'spec'], { op: 'set', value: specWith(spec, initContainers) });
}

/**
 * The parts that a value has removed, if it has removed nothing else: without persistence there is no chown, and no data.
 * A value that is named for a part is the chart's way to turn that off, even if other init containers go with it.
 */
function partsGone(
  path: FieldPath,
  before: readonly Manifest[],
  after: readonly Manifest[],
  parts: readonly PrivilegedPart[],
): PrivilegedPart[] | undefined {
  const gone: PrivilegedPart[] = [];
  for (const { object } of before) {
    const now = manifestLike(after, object)?.object;
    if (!now && object.kind !== 'ConfigMap') return undefined;
    if (!now) continue;
    const own = parts.filter(
      ({ workload: { kind, name }, container }) =>
        kind === object.kind && name === object.metadata.name && !initNamesOf(now).includes(container),
    );
    const names = own.some(({ container }) => isNamedFor(path, container))
      ? initNamesOf(object).filter((name) => !initNamesOf(now).includes(name))
      : own.map(({ container }) => container);
    if (!isDeepStrictEqual(withoutParts(object, names), withoutParts(now, names))) return undefined;
    gone.push(...own);
  }
  return gone;
}

/** A chart may keep the host path of an init container behind a value of its own. */
function countIdleHostPaths(manifests: readonly Manifest[]): number {
  return manifests.flatMap(({ object }) => {
    const spec = templateOf(object)?.spec;
    const mounted = spec && specWith(spec, spec.initContainers ?? []).volumes;
    return spec?.volumes?.filter((volume) => volume.hostPath && !mounted?.includes(volume)) ?? [];
  }).length;
}

/** Turns off each value that is seen to remove some of the parts and nothing else. */
export async function withPartsOff(
  { job, draft: start, index }: ValueStep,
  merged: unknown,
  parts: readonly PrivilegedPart[],
): Promise<{ draft: Draft; paths: FieldPath[] }> {
  let [draft, left] = [start, parts];
  const paths: FieldPath[] = [];
  for (const path of parts.length > 0 ? suspectsFor(job.chart, merged, parts) : []) {
    const next = await renderWithValues(job, draft, [{ op: 'set', path, value: false }]);
    if ('editFailure' in next) continue;
    const [was, now] = [draft.renderings[index]!.manifests, next.renderings[index]!.manifests];
    const gone = partsGone(path, was, now, left);
    if (!gone || (gone.length === 0 && countIdleHostPaths(now) >= countIdleHostPaths(was))) continue;
    paths.push(path);
    [draft, left] = [next, left.filter((part) => !gone.includes(part))];
    if (left.length + countIdleHostPaths(now) === 0) break;
  }
  return { draft, paths };
}
