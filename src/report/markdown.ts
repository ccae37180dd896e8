import { counted } from '../core/phrases.js';
import type { Report } from '../core/report.js';
import { titleOf } from '../k8s/object.js';
import { findingBlocks } from './markdown-findings.js';
import { code, fitting, prose, tableRow } from './markdown-text.js';
import { cellOf, foldedMatrixOf, isRefused, type MatrixRow, type Outcome, releaseHeadings } from './matrix.js';
import { outcomeSentence, scopeSentences } from './summary.js';
import { unjudgedBlocks, withoutFinding } from './unjudged.js';

/** Together they stay below the 65,536 characters of a GitHub comment. */
const ROOM = { table: 20_000, scope: 4000, all: 64_000 };

const CELLS: Readonly<Record<Outcome, (text: string) => string>> = {
  admitted: (scc) => `✅ ${code(scc)}`,
  exempt: (text) => `⚠️ ${text}`,
  refused: (text) => `❌ **${text}**`,
  absent: (text) => text,
};

function rowOf(row: MatrixRow, { releases, installs }: Report): string {
  return tableRow([
    ...(installs.length > 1 ? [code(row.install)] : []),
    `${code(titleOf(row))}${row.operand ? ' (operand)' : ''}`,
    code(row.namespace),
    ...releases.map((release) => cellOf(row.verdicts.get(release))).map(({ outcome, text }) => CELLS[outcome](text)),
  ]);
}

function matrixBlocks(report: Report, verbose: boolean): string[] {
  const { rows, folded } = foldedMatrixOf(report, verbose);
  const head = [
    ...(report.installs.length > 1 ? ['Install'] : []),
    'Workload',
    'Namespace',
    ...releaseHeadings(report.releases),
  ];
  const refusedFirst = rows.toSorted((a, b) => Number(isRefused(b)) - Number(isRefused(a)));
  const shown = fitting(
    refusedFirst.map((row) => rowOf(row, report)),
    ROOM.table,
  );
  return [
    shown.length > 0 && [tableRow(head), tableRow(head.map(() => '---')), ...shown].join('\n'),
    shown.length < rows.length && `*${counted(rows.length - shown.length, 'more workload')} did not fit.*`,
    folded,
  ].filter((block) => typeof block === 'string');
}

export function renderMarkdown(report: Report, { verbose = false }: { verbose?: boolean }): string {
  const opening = `## sccout check\n\n**${outcomeSentence(report)}**`;
  const rest = [...matrixBlocks(report, verbose), ...unjudgedBlocks(withoutFinding(report))];
  const scope = fitting(scopeSentences(report).map(prose), ROOM.scope).join(' ');
  const findings = findingBlocks(report, verbose, ROOM.all - [opening, ...rest, scope].join('\n\n').length);
  return `${[opening, ...findings, ...rest, '---', scope].join('\n\n')}\n`;
}
