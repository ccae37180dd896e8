import { ensure, groupBy, unique } from '../core/collections.js';
import { counted } from '../core/phrases.js';
import { withRepeats } from '../core/repeats.js';
import type { Report, WorkloadVerdict } from '../core/report.js';

/** One workload on every release. */
export interface MatrixRow extends Pick<
  WorkloadVerdict,
  'install' | 'kind' | 'namespace' | 'name' | 'part' | 'operand'
> {
  /** By release. A chart may leave a workload out on some. */
  verdicts: Map<string, WorkloadVerdict>;
}

/** Workloads that share a name are told apart by their order within a release. */
export function matrixOf(verdicts: readonly WorkloadVerdict[]): MatrixRow[] {
  const rows = new Map<string, MatrixRow>();
  const occurrences = new Map<string, number>();
  for (const verdict of verdicts) {
    const { install, kind, namespace, name, part, operand, release } = verdict;
    const identity = JSON.stringify([install, kind, namespace, name, part, operand]);
    const occurrence = occurrences.get(identity + release) ?? 0;
    occurrences.set(identity + release, occurrence + 1);
    const row = ensure(rows, identity + occurrence, (): MatrixRow => ({
      install,
      kind,
      namespace,
      name,
      part,
      operand,
      verdicts: new Map(),
    }));
    row.verdicts.set(release, verdict);
  }
  return [...rows.values()];
}

export function isRefused({ verdicts }: MatrixRow): boolean {
  return [...verdicts.values()].some(({ admitted }) => !admitted);
}

export type Outcome = 'admitted' | 'exempt' | 'refused' | 'absent';

export function cellOf(verdict: WorkloadVerdict | undefined): { outcome: Outcome; text: string } {
  if (!verdict) return { outcome: 'absent', text: 'not rendered' };
  if (!verdict.admitted) return { outcome: 'refused', text: 'refused' };
  return verdict.scc ? { outcome: 'admitted', text: verdict.scc } : { outcome: 'exempt', text: 'no SCC applies' };
}

/** The installs with a refused workload, an error or a warning. */
export function installsWithProblems({ workloads, findings }: Report): Set<string | undefined> {
  const problems = [
    ...workloads.filter(({ admitted }) => !admitted),
    ...withRepeats(findings).filter(({ severity }) => severity !== 'note'),
  ];
  return new Set(problems.map(({ install }) => install));
}

const MOST_QUIET_INSTALLS = 10;

/** The rows to print. Many installs without problems are summarised in one sentence instead. */
export function foldedMatrixOf(report: Report, verbose: boolean): { rows: MatrixRow[]; folded?: string } {
  const rows = matrixOf(report.workloads);
  const withProblems = installsWithProblems(report);
  const quiet = rows.filter(({ install }) => !withProblems.has(install));
  const quietInstalls = groupBy(quiet, ({ install }) => install).size;
  if (verbose || quietInstalls <= MOST_QUIET_INSTALLS) return { rows };
  return {
    rows: rows.filter(({ install }) => withProblems.has(install)),
    folded: `${counted(quietInstalls, 'install')} with no error or warning: ${counted(quiet.length, 'workload')}, all admitted (--verbose lists them).`,
  };
}

export interface Column {
  heading: string;
  release: string;
}

const MOST_COLUMNS = 4;

/** A column for each release. Of many releases, neighbours that give these rows the same cells share one. */
export function columnsOf(releases: readonly string[], rows: readonly MatrixRow[]): Column[] {
  if (releases.length === 1) return [{ heading: 'SCC', release: releases[0]! }];
  const cellsOn = (release: string): string => rows.map(({ verdicts }) => cellOf(verdicts.get(release)).text).join();
  const runs: string[][] = [];
  for (const release of releases) {
    const run = runs.at(-1);
    if (run && releases.length > MOST_COLUMNS && cellsOn(run[0]!) === cellsOn(release)) run.push(release);
    else runs.push([release]);
  }
  return runs.map((run) => ({ heading: unique([run[0], run.at(-1)]).join('-'), release: run[0]! }));
}
