import type { Report } from '../../core/report.js';
import { isRefused, matrixOf } from '../matrix.js';
import { outcomeSentence, scopeListings, scopeSentences } from '../summary.js';
import { findingsSection, scopeSection, severityTiles, unjudgedSection } from './findings.js';
import { renderPage } from './page.js';
import { changesSection, verdictsSection } from './verdicts.js';

/** A longer matrix would push a shorter list of findings out of sight. */
const MOST_ROWS_ON_TOP = 20;

export function renderHtml(report: Report, version: string): string {
  const rows = matrixOf(report.workloads);
  const refused = rows.filter(isRefused).length;
  const results = [verdictsSection(report, rows), findingsSection(report)];
  const findingsLead = rows.length > Math.max(MOST_ROWS_ON_TOP, report.findings.length);
  return renderPage({
    command: 'check',
    version,
    outcome: outcomeSentence(report),
    complete: report.complete,
    tiles: [
      { count: rows.length - refused, label: 'admitted', tone: 'good' },
      { count: refused, label: 'refused', tone: 'error' },
      ...severityTiles(report.findings),
    ],
    sections: [
      ...changesSection(report),
      ...(findingsLead ? results.toReversed() : results),
      ...unjudgedSection(report),
      scopeSection(scopeSentences(report), scopeListings(report)),
    ],
  });
}
