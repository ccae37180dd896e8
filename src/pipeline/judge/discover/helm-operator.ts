import { memoize, uniqueBy } from '../../../core/collections.js';
import type { FoundFile } from '../../../core/input.js';
import type { Project } from '../../../inputs/discovery/project.js';
import { chartOf, readWatches } from '../../../inputs/operands/watches.js';
import type { RunOptions } from '../../options/options.js';
import type { Finder } from './finder.js';
import { watchesRunBy } from './reconciled-kinds.js';

/** The real paths of the charts that some install was seen to run. */
const matched = memoize((_: Project) => new Set<string>());

async function chartsOf(project: Project, { operands }: RunOptions): Promise<FoundFile[]> {
  const watches = operands?.length ? [] : await project.once(readWatches);
  return uniqueBy(
    watches.flatMap((watch) => chartOf(project, watch) ?? []),
    ({ path }) => path,
  );
}

/** Takes the charts of `watches.yaml` for operands, unless the user has named some. */
export const helmOperatorFinder: Finder = {
  operandPaths: async (project, options) => (await chartsOf(project, options)).map(({ path }) => path),

  async find(judgement, project, { operands }) {
    const all = operands?.length ? [] : (await watchesRunBy(judgement, project)).filter(({ watch }) => watch.chart);
    if (all.length === 0) return undefined;
    // Operands have one writer. The versions of a kind mostly share a chart, and the last is the newest.
    const own = all.filter(({ workload }) => workload.account === all[0]!.workload.account);
    const runs = uniqueBy(own.toReversed(), ({ watch }) => `${watch.kind}.${watch.group} ${watch.chart}`).toReversed();
    for (const { watch } of runs) matched(project).add(chartOf(project, watch)?.path ?? '');
    return (await import('./helm-releases.js')).helmOperands(judgement.distinctSimulations.at(-1)!, runs, project);
  },

  async leftOver(project, options) {
    return (await chartsOf(project, options))
      .filter(({ path }) => !matched(project).has(path))
      .map(({ name }) => ({
        file: name,
        reason: 'watches.yaml has an operator install it, and no install was seen to run that operator',
        help: 'give it as a path, or pass it with --operands',
        holds: 'rights',
      }));
  },
};
