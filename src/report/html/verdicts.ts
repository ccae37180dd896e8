import type { Report } from '../../core/report.js';
import { titleOf } from '../../k8s/object.js';
import { type Markup, markup } from '../markup.js';
import {
  cellOf,
  installsWithProblems,
  isRefused,
  type MatrixRow,
  type Outcome,
  columnsOf,
  type Column,
} from '../matrix.js';
import { CHANGES_TITLE, changesOf, upgradedSentences } from '../upgrades.js';
import { type Facet, filterBar, itemAttributes } from './filters.js';
import { badge, type Section, type Tone } from './page.js';
import { sccPictures } from './scc-picture.js';

const TONES: Readonly<Record<Outcome, Tone>> = {
  admitted: 'good',
  exempt: 'warning',
  refused: 'error',
  absent: 'quiet',
};

const FACETS: readonly Facet<MatrixRow>[] = [
  { name: 'verdict', all: 'All verdicts', valueOf: (row) => (isRefused(row) ? 'refused' : 'admitted') },
];

function rowGroup(row: MatrixRow, { installs }: Report, columns: readonly Column[], isOpen: boolean): Markup {
  const cells = columns
    .map(({ release }) => cellOf(row.verdicts.get(release)))
    .map(({ outcome, text }) => markup`<td>${badge(TONES[outcome], text)}</td> `);
  const pictures = sccPictures([...row.verdicts.values()]);
  const name =
    pictures.length > 0 ? markup`<button aria-expanded="${String(isOpen)}">${titleOf(row)}</button>` : titleOf(row);
  return markup`<tbody ${itemAttributes(row, FACETS)}${isOpen && markup` class="open"`}>
    <tr class="row" data-searched><th scope="row">${name} ${row.operand && badge('note', 'operand')} ${installs.length > 1 && markup`<small>${row.install}</small>`}</th>
    <td>${row.namespace}</td> ${cells}</tr>
    ${pictures.length > 0 && markup`<tr class="why"><td colspan="${columns.length + 2}">${pictures}</td></tr>`}
    </tbody>`;
}

/** None for one release. */
export function changesSection(report: Report): Section[] {
  const found = changesOf(report, true);
  if (!found) return [];
  const { changes, sentences } = found;
  const items = changes.map(({ step, text, tone }) => markup`<li>${badge(tone, step)} ${text}</li>`);
  const body = [items.length > 0 && markup`<ul>${items}</ul>`, sentences.map((line) => markup`<p>${line}</p>`)];
  return [{ id: 'changes', title: CHANGES_TITLE, body }];
}

/** Refused workloads come first, and then those of the installs that have an error or a warning. */
export function verdictsSection(report: Report, rows: readonly MatrixRow[]): Section {
  const withProblems = installsWithProblems(report);
  const urgency = (row: MatrixRow): number => Number(isRefused(row)) + Number(withProblems.has(row.install));
  const sorted = rows.toSorted((a, b) => urgency(b) - urgency(a));
  const columns = columnsOf(report.releases, rows);
  const head = ['Workload', 'Namespace', ...columns.map(({ heading }) => heading)];
  const table = markup`<p class="dim">Open a workload to see why it gets its SCC and no other.</p>
    ${rows.length > 1 && filterBar('workloads', sorted, FACETS)}
    <div class="scroller"><table>
    <thead><tr>${head.map((text) => markup`<th scope="col">${text}</th>`)}</tr></thead>
    ${sorted.map((row) => rowGroup(row, report, columns, rows.length === 1))}
    </table></div>
    ${report.releases.length === 1 && upgradedSentences(report, true).map((line) => markup`<p>${line}</p>`)}`;
  return {
    id: 'verdicts',
    title: 'Verdicts',
    body: rows.length > 0 ? table : markup`<p class="dim">No workloads found.</p>`,
  };
}
