// Ways for values to change a security context where no one value stands for the field.
import { groupBy } from '../../../core/collections.js';
import { changed } from '../../../core/edit.js';
import { type FieldPath, valueAt } from '../../../k8s/field-path.js';
import { isRecord, type KubeObject, refKey, refOf } from '../../../k8s/object.js';
import type { PathEdit } from '../../../yaml/splice.js';
import { leavesOf } from '../../parsing/rendered.js';
import { isMade, manifestLike, type ObjectEdit, type Proposal, type Wanted } from './object-edits.js';
import { contextSources, type Reach, settableValues } from './reach.js';
import { renderWithValues, type ValueStep } from './values-file.js';

/** A security context that is to change. */
interface Context {
  object: KubeObject;
  path: FieldPath;
  goals: ObjectEdit[];
  /** With the changes. */
  wanted: Record<string, unknown>;
}

const fieldsOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
const contextPathOf = ({ path }: ObjectEdit): FieldPath => path.slice(0, path.lastIndexOf('securityContext') + 1);

function contextsIn({ edits }: Wanted): Context[] {
  const inContexts = edits.filter((edit) => contextPathOf(edit).length > 0);
  const grouped = groupBy(inContexts, (edit) => `${refKey(refOf(edit.object))} ${contextPathOf(edit).join('.')}`);
  return [...grouped.values()].map((goals) => {
    const [{ object }, path] = [goals[0]!, contextPathOf(goals[0]!)];
    const edited = goals.reduce<unknown>((value, edit) => changed(value, edit.path, edit), object);
    return { object, path, goals, wanted: fieldsOf(valueAt(edited, path)) };
  });
}

/** A template takes an empty map for none. This says no more than the SCC that assigns the IDs does. */
const FILLER = { runAsNonRoot: true };

const settingAll = (map: FieldPath, fields: Record<string, unknown>): PathEdit[] =>
  Object.entries(fields).map(([key, value]) => ({ op: 'set', path: [...map, key], value }));

/** An empty map that takes the place of the template's own fields once it has any. It gets all that are to stay. */
export async function forOverrides(_: ValueStep, reach: Reach, left: Wanted): Promise<Proposal[]> {
  const proposals: Proposal[] = [];
  for (const { object, path, goals, wanted } of contextsIn(left)) {
    const sources = await contextSources(reach, object, path);
    const merged = await reach.merged();
    const source = sources.find(({ value }) => Object.keys(fieldsOf(valueAt(merged, value))).length === 0);
    const marked = source?.places.find((place) => refKey(refOf(place.object)) === refKey(refOf(object)));
    const isReplaced = (key: string): boolean => valueAt(marked?.object, [...path, key]) === undefined;
    if (source && Object.keys(fieldsOf(valueAt(object, path))).some(isReplaced))
      proposals.push({ goals, edits: settingAll(source.value, Object.keys(wanted).length > 0 ? wanted : FILLER) });
  }
  return proposals;
}

/** A map that would be empty without the removed fields, so that the template would fall back on its own. */
export async function forEmptiedMaps(_: ValueStep, reach: Reach, left: Wanted): Promise<Proposal[]> {
  const proposals: Proposal[] = [];
  for (const { object, path, goals } of contextsIn(left).filter(({ wanted }) => Object.keys(wanted).length === 0)) {
    const [source] = await contextSources(reach, object, path);
    const nulls = Object.fromEntries(goals.map((goal) => [String(goal.path[path.length]), null]));
    if (source) proposals.push({ goals, edits: settingAll(source.value, { ...nulls, ...FILLER }) });
  }
  return proposals;
}

/** Each costs a render. */
const MOST_TRIALS = 6;
/** What may go along with the IDs, since restricted-v2 sets it itself or has no use for it. */
const DISPENSABLE =
  /^(?:runAs(?:User|Group|NonRoot)|fsGroup(?:ChangePolicy)?|seccompProfile|allowPrivilegeEscalation|drop)$/;

/** A switch such as `securityContext.enabled`, where the template's IDs are all that it takes away. */
export async function forContextSwitches(
  { job, draft, index }: ValueStep,
  reach: Reach,
  left: Wanted,
): Promise<Proposal[]> {
  let open = contextsIn(left).flatMap(({ goals }) => goals.filter(({ op }) => op === 'remove'));
  if (open.length === 0) return [];
  const suspects = settableValues(job.chart, await reach.merged())
    .filter(({ path, value }) => value === true && /securityContext\w*(?:\.enabled?)?$/i.test(path.join('.')))
    .map(({ path }) => ({
      path,
      isNamed: open.some(({ object }) => object.metadata.name?.includes(String(path[0]).toLowerCase())),
    }))
    .sort((a, b) => Number(b.isNamed) - Number(a.isNamed));
  const proposals: Proposal[] = [];
  for (const { path } of suspects.slice(0, MOST_TRIALS)) {
    const edits: PathEdit[] = [{ op: 'set', path, value: false }];
    const next = await renderWithValues(job, draft, edits);
    if ('editFailure' in next) continue;
    const { manifests } = next.renderings[index]!;
    const goals = open.filter((goal) => isMade(goal, manifests));
    const losesMore = ({ object }: { object: KubeObject }): boolean => {
      const now = manifestLike(manifests, object)?.object;
      return [...leavesOf(object)].some(
        (leaf) => valueAt(now, leaf.path) === undefined && !leaf.path.some((key) => DISPENSABLE.test(String(key))),
      );
    };
    if (goals.length === 0 || draft.renderings[index]!.manifests.some(losesMore)) continue;
    proposals.push({ goals, edits });
    open = open.filter((goal) => !goals.includes(goal));
    if (open.length === 0) break;
  }
  return proposals;
}
