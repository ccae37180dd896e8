import { type Place, placeOf } from '../../../core/manifest.js';
import { titleOf } from '../../../k8s/object.js';
import type { JudgedWorkload, Simulation } from '../../../simulate/simulation.js';
import type { DraftChange } from './change.js';
import { type Relocation, workloadPairs } from './counterparts.js';
import { lenientFields } from './scc-leniency.js';
import { exceedsOld } from './sccs.js';

const outcomeOf = ({ answer, scc }: JudgedWorkload): string => (answer.allowed ? (scc ?? 'no SCC') : 'refused');
const outcomeWords = (workload: JudgedWorkload): string =>
  workload.answer.allowed ? `admitted under ${outcomeOf(workload)}` : 'refused';
const placeOfName = ({ manifest }: JudgedWorkload): Place => placeOf(manifest, ['metadata', 'name']);

function runsFreer(
  before: Simulation,
  after: Simulation,
  old: JudgedWorkload | undefined,
  now: JudgedWorkload,
): boolean {
  if (!now.answer.allowed || (old?.answer.allowed && !old.scc)) return false;
  const [was, is] = [before.state.sccs.get(old?.scc ?? ''), after.state.sccs.get(now.scc ?? '')];
  if (!is) return Boolean(was) || !before.workloads.some(({ answer, scc }) => answer.allowed && !scc);
  return was ? lenientFields(is, was).length > 0 : exceedsOld(is, before);
}

function renaming(old: JudgedWorkload, now: JudgedWorkload): DraftChange[] {
  if (old.ref.name === now.ref.name) return [];
  const [from, to] = [titleOf(old.ref), titleOf(now.ref)];
  const message = `takes the place of ${from}`;
  return [{ type: 'renamed', grows: false, subject: to, message, from, to, place: placeOfName(now) }];
}

/** The workloads that come and go, and those whose pods get another answer. */
export function workloadChanges(before: Simulation, after: Simulation, move: Relocation | undefined): DraftChange[] {
  return workloadPairs(before, after, move).flatMap(({ before: old, after: now }): DraftChange[] => {
    const shown = (now ?? old) as JudgedWorkload;
    const [from, to] = [old && outcomeOf(old), now && outcomeOf(now)];
    const renamed = old && now ? renaming(old, now) : [];
    if (from === to) return renamed;
    const common = { subject: titleOf(shown.ref), place: placeOfName(shown), from, to };
    if (!now) return [{ ...common, type: 'workload-removed', grows: false, message: 'is removed' }];
    const grows = runsFreer(before, after, old, now);
    return old
      ? [
          ...renamed,
          {
            ...common,
            type: 'workload-changed',
            grows,
            message: `is ${outcomeWords(now)}, and was ${outcomeWords(old)}`,
          },
        ]
      : [{ ...common, type: 'workload-added', grows, message: `is new, and ${outcomeWords(now)}` }];
  });
}
