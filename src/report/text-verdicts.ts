import type { Report } from '../core/report.js';
import { titleOf } from '../k8s/object.js';
import { cellOf, type Column, foldedMatrixOf, isRefused, type MatrixRow, type Outcome, columnsOf } from './matrix.js';
import { type Cell, installTitle, type Paint, type Style, table } from './terminal.js';

const STYLES: Readonly<Record<Outcome, Style>> = { admitted: 'green', exempt: 'yellow', refused: 'red', absent: 'dim' };
const MOST_ROWS = 8;

function cellsOf(row: MatrixRow, columns: readonly Column[]): Cell[] {
  const verdicts = columns.map(({ release }) => cellOf(row.verdicts.get(release)));
  return [
    { text: `${titleOf(row)}${row.operand ? ' (operand)' : ''}` },
    { text: row.namespace },
    ...verdicts.map(({ text, outcome }) => ({ text, style: STYLES[outcome] })),
  ];
}

export function verdictLines(report: Report, verbose: boolean, paint: Paint): string[] {
  const { releases, installs } = report;
  const { rows, folded } = foldedMatrixOf(report, verbose);
  const isCut = !verbose && rows.length > MOST_ROWS + 1;
  const shown = isCut ? rows.toSorted((a, b) => Number(isRefused(b)) - Number(isRefused(a))).slice(0, MOST_ROWS) : rows;
  const columns = columnsOf(releases, shown);
  const hasSeveral = installs.length > 1;
  const head = [...(hasSeveral ? ['INSTALL'] : []), 'WORKLOAD', 'NAMESPACE', ...columns.map(({ heading }) => heading)];
  const cells = shown.map((row) => [
    ...(hasSeveral ? [{ text: installTitle(row.install, installs) }] : []),
    ...cellsOf(row, columns),
  ]);
  return [
    ...(shown.length > 0 ? table([head.map((text): Cell => ({ text, style: 'dim' })), ...cells], paint) : []),
    ...(isCut ? [paint('dim', `and ${rows.length - shown.length} more (--verbose lists them)`)] : []),
    ...(folded ? [folded] : []),
  ];
}
