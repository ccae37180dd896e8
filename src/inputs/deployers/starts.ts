// Says in which order following starts at the entry points, and which loose files are used up by it.
import { groupBy } from '../../core/collections.js';
import { heldByObject } from '../../core/contents.js';
import { contains } from '../../host/checked-tree.js';
import { realPathOf } from '../../host/paths.js';
import { groupOf, isRecord, type KubeObject } from '../../k8s/object.js';
import type { EntryPoint } from './entry-points.js';
import type { Plan } from './plan.js';

const pathsOf = (plans: readonly Plan[]): string[] =>
  plans
    .flatMap(({ installs = [] }) => installs.flatMap((each) => each.sources))
    .flatMap((each) => (each.type === 'chart' ? each.chart : each))
    .flatMap((each) => ('path' in each ? realPathOf(each.path) : []));

/** First those that no other one installs, and then those that are left, as in a cycle. */
export async function inTurns(
  entries: readonly EntryPoint[],
  plansOf: (entry: EntryPoint) => Promise<Plan[]>,
): Promise<EntryPoint[][]> {
  const targets = new Map<EntryPoint, string[]>();
  for (const entry of entries) targets.set(entry, pathsOf(await plansOf(entry)));
  const installersOf = (entry: EntryPoint): number =>
    entries.filter((other) => other !== entry && targets.get(other)!.some((path) => contains(path, entry.path))).length;
  return [...groupBy(entries, installersOf)].sort(([a], [b]) => a - b).map(([, turn]) => turn);
}

/** A source or a holder of values, in which no rule would find fault. */
export function isDeployersData(object: KubeObject): boolean {
  const { apiVersion, kind, data, stringData, metadata } = object;
  if (groupOf(apiVersion) === 'source.toolkit.fluxcd.io') return true;
  const values = [data, stringData, metadata.labels, metadata.annotations].flatMap((map) =>
    isRecord(map) ? Object.values(map) : [],
  );
  const isText = values.every((value) => typeof value === 'string');
  return apiVersion === 'v1' && ['ConfigMap', 'Secret'].includes(kind) && isText && !heldByObject(object);
}
