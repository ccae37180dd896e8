import { counted } from '../core/phrases.js';
import type { Report } from '../core/report.js';
import { titleOf } from '../k8s/object.js';
import { findingBlocks } from './markdown-findings.js';
import { code, fitting, prose, tableRow } from './markdown-text.js';
import { cellOf, foldedMatrixOf, isRefused, type MatrixRow, type Outcome, columnsOf, type Column } from './matrix.js';
import { outcomeSentence, scopeSentences } from './summary.js';
import { unjudgedBlocks, withoutFinding } from './unjudged.js';
import { CHANGES_TITLE, changesOf, upgradedSentences } from './upgrades.js';

/** Together they stay below the 65,536 characters of a GitHub comment. */
const ROOM = { changes: 8000, table: 20_000, scope: 4000, all: 64_000 };

const CELLS: Readonly<Record<Outcome, (text: string) => string>> = {
  admitted: (scc) => `✅ ${code(scc)}`,
  exempt: (text) => `⚠️ ${text}`,
  refused: (text) => `❌ **${text}**`,
  absent: (text) => text,
};

function rowOf(row: MatrixRow, { installs }: Report, columns: readonly Column[]): string {
  return tableRow([
    ...(installs.length > 1 ? [code(row.install)] : []),
    `${code(titleOf(row))}${row.operand ? ' (operand)' : ''}`,
    code(row.namespace),
    ...columns.map(({ release }) => cellOf(row.verdicts.get(release))).map(({ outcome, text }) => CELLS[outcome](text)),
  ]);
}

function matrixBlocks(report: Report, verbose: boolean): string[] {
  const { rows, folded } = foldedMatrixOf(report, verbose);
  const columns = columnsOf(report.releases, rows);
  const head = [
    ...(report.installs.length > 1 ? ['Install'] : []),
    'Workload',
    'Namespace',
    ...columns.map(({ heading }) => heading),
  ];
  const refusedFirst = rows.toSorted((a, b) => Number(isRefused(b)) - Number(isRefused(a)));
  const shown = fitting(
    refusedFirst.map((row) => rowOf(row, report, columns)),
    ROOM.table,
  );
  return [
    shown.length > 0 && [tableRow(head), tableRow(head.map(() => '---')), ...shown].join('\n'),
    shown.length < rows.length && `*${counted(rows.length - shown.length, 'more workload')} did not fit.*`,
    folded,
  ].filter((block) => typeof block === 'string');
}

function changeBlocks(report: Report, verbose: boolean): string[] {
  const found = changesOf(report, verbose);
  if (!found) return [];
  const { changes, sentences } = found;
  const items = changes.map(({ step, text }) => `- **${step}:** ${prose(text)}`);
  const shown = fitting(items, ROOM.changes);
  return [
    `### ${CHANGES_TITLE}`,
    ...(shown.length > 0 ? [shown.join('\n')] : []),
    ...(shown.length < items.length ? [`*${counted(items.length - shown.length, 'more change')} did not fit.*`] : []),
    ...fitting(sentences.map(prose), ROOM.scope),
  ];
}

export function renderMarkdown(report: Report, { verbose = false }: { verbose?: boolean }): string {
  const opening = [`## sccout check\n\n**${outcomeSentence(report)}**`, ...changeBlocks(report, verbose)].join('\n\n');
  const upgraded = report.releases.length > 1 ? [] : upgradedSentences(report, false).map(prose);
  const rest = [...matrixBlocks(report, verbose), ...upgraded, ...unjudgedBlocks(withoutFinding(report))];
  const scope = fitting(scopeSentences(report).map(prose), ROOM.scope).join(' ');
  const findings = findingBlocks(report, verbose, ROOM.all - [opening, ...rest, scope].join('\n\n').length);
  return `${[opening, ...findings, ...rest, '---', scope].join('\n\n')}\n`;
}
