import { groupBy, unique } from '../../core/collections.js';
import type { Change, DiffReport } from '../../core/diff.js';
import { counted, listed } from '../../core/phrases.js';
import { code, fitting, prose, tableRow } from '../../report/markdown-text.js';
import { type Paint, printable } from '../../report/terminal.js';
import { formatPosition } from '../../report/text-finding.js';
import { unjudgedLines, unjudgedSentence, unjudgedTally, withoutFinding } from '../../report/unjudged.js';
import { blocksUpgrade } from './changes/change.js';

/** GitHub cuts a comment off at 65,536 characters. */
const MARKDOWN_ROOM = 55_000;

const positionOf = ({ file, line }: Change): string => (file === undefined ? '' : formatPosition({ file, line }));

const isPermission = ({ type }: Change): boolean => type.startsWith('permission');

/** The heading of each type of change to a CRD, and its effect in a word. */
const CRD_WORDS: Partial<Record<Change['type'], { heading: string; effect: string }>> = {
  'crd-refused': { heading: 'CRD changes that OLM refuses', effect: '**refused**' },
  'crd-narrowed': {
    heading: 'CRD changes that OLM refuses if a resource no longer fits',
    effect: '**may be refused**',
  },
  'crd-undecided': { heading: 'CRD changes that were not judged', effect: 'undecided' },
};

function upgradeWords({ changes }: DiffReport): string {
  if (changes.some(({ type }) => type === 'crd-refused')) return ', and OLM refuses the upgrade';
  return changes.some(blocksUpgrade) ? ', and OLM may refuse the upgrade' : '';
}

function headline(report: DiffReport): string {
  const tally = report.complete && unjudgedTally(report.unjudged);
  return `${outcomeOf(report)}${upgradeWords(report)}${tally ? `, but ${tally}` : ''}`;
}

function outcomeOf({ complete, grows, changes }: DiffReport): string {
  if (!complete) return `Not all of the input was judged${grows ? '; in the rest, reach grows' : ''}`;
  if (changes.length === 0) return 'No change in permissions, SCCs or verdicts';
  const widening = changes.filter((change) => change.grows).length;
  return grows
    ? `Reach grows in ${widening} of ${counted(changes.length, 'change')}`
    : `Reach does not grow (${counted(changes.length, 'change')})`;
}

function headingOf(change: Change): string {
  const { type, subject } = change;
  if (isPermission(change)) return `Permissions of ${subject}`;
  if (CRD_WORDS[type]) return CRD_WORDS[type].heading;
  if (type.startsWith('workload')) return 'Workloads';
  return type.startsWith('scc') ? 'SCCs' : type === 'renamed' ? 'Renamed' : 'Overall';
}

function sectionsOf({ changes }: DiffReport): Map<string, Change[]> {
  const hasSeveral = unique(changes.map(({ install }) => install)).length > 1;
  return groupBy(changes, (change) => {
    const { install, installModes, releases } = change;
    const modes = installModes ? `, in ${listed(installModes)} mode` : '';
    return `${hasSeveral ? `${install}: ` : ''}${headingOf(change)}${modes}${releases ? `, on OpenShift ${listed(releases)}` : ''}`;
  });
}

const wordsOf = (change: Change): string =>
  isPermission(change) ? change.message : `${change.subject} ${change.message}`;

function markOf(change: Change, paint: Paint): string {
  if (change.grows || blocksUpgrade(change)) return paint('red', change.grows ? '+' : '!');
  if (change.type === 'crd-undecided') return paint('yellow', '?');
  return paint('green', /-(lost|removed)$/.test(change.type) ? '-' : '~');
}

export function renderDiffText(report: DiffReport, paint: Paint): string {
  const lineOf = (change: Change): string =>
    `  ${markOf(change, paint)} ${printable(wordsOf(change))}  ${paint('cyan', printable(positionOf(change)))}`.trimEnd();
  const sections = [...sectionsOf(report)].map(([heading, changes]) =>
    [paint('bold', printable(heading)), ...changes.map(lineOf)].join('\n'),
  );
  const summary = printable(
    `${headline(report)}: ${report.old} → ${report.new}, on OpenShift ${listed(report.releases)}`,
  );
  const notes = report.assumptions.map((assumption) => paint('dim', printable(assumption)));
  const unjudged = unjudgedLines(withoutFinding(report), false, paint, '--format json lists them').join('\n');
  return `${[...sections, unjudged, [paint('bold', summary), ...notes].join('\n')].filter(Boolean).join('\n\n')}\n`;
}

export function renderDiffMarkdown(report: DiffReport): string {
  const rowOf = (change: Change): string =>
    tableRow([
      change.grows ? '**grows**' : (CRD_WORDS[change.type]?.effect ?? change.type.replace(/^.*-/, '')),
      isPermission(change) ? code(change.message) : prose(wordsOf(change)),
      change.file === undefined ? '' : code(positionOf(change)),
    ]);
  const lines = [...sectionsOf(report)].flatMap(([heading, changes]) => [
    `\n### ${prose(heading)}\n\n| Effect | Change | Where |\n|---|---|---|`,
    ...changes.map(rowOf),
  ]);
  const notes = [
    ...report.findings.map((finding) => `${formatPosition(finding)}: ${finding.message}`),
    ...withoutFinding(report).map(unjudgedSentence),
    ...report.assumptions,
  ];
  const shown = fitting([...notes.map((note) => `- Note: ${prose(note)}`), ...lines], MARKDOWN_ROOM);
  return `${[
    `## ${headline(report)}\n`,
    `From ${code(report.old)} to ${code(report.new)}, on OpenShift ${listed(report.releases)}.`,
    ...shown,
    ...(shown.length < notes.length + lines.length
      ? ['\nThe rest is left out for length; `--format text` has it all.']
      : []),
  ].join('\n')}\n`;
}
