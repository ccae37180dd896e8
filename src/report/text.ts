import { unique } from '../core/collections.js';
import { counted } from '../core/phrases.js';
import type { Finding, Report, SuppressedFinding } from '../core/report.js';
import { ruleNamed } from '../rules/all.js';
import { type Listing, outcomeSentence, scopeListings, scopeSentences, suppressionSentence } from './summary.js';
import { type Paint, printable, table, type TextOptions, unpainted } from './terminal.js';
import { findingLine, findingLines, formatPosition, SEVERITY_STYLES } from './text-finding.js';
import { verdictLines } from './text-verdicts.js';
import { unjudgedLines, withoutFinding } from './unjudged.js';
import { CHANGES_TITLE, changesOf, upgradedSentences } from './upgrades.js';

/** A paragraph for each finding; notes share one, unless `verbose`. */
function findingParagraphs(findings: readonly Finding[], verbose: boolean, paint: Paint): string[][] {
  const isBrief = ({ severity }: Finding): boolean => severity === 'note' && !verbose;
  const notes = findings.filter(isBrief).map((note) => findingLine(note, paint));
  return [
    ...findings.filter((finding) => !isBrief(finding)).map((finding) => findingLines(finding, verbose, paint)),
    notes.length > 0 ? [...notes, paint('dim', '--verbose shows notes in full, with what to do.')] : [],
  ];
}

export function suppressedListing(suppressed: readonly SuppressedFinding[]): Listing {
  return {
    title: 'Suppressed',
    lines: suppressed.map(
      (finding) => `${finding.rule}: ${finding.title} (${formatPosition(finding)}), ${suppressionSentence(finding)}`,
    ),
  };
}

export function listingLines({ title, lines }: Listing): string[] {
  return lines.length > 0 ? [`${title}:`, ...lines.map((line) => `  ${printable(line)}`)] : [];
}

export function joinParagraphs(paragraphs: readonly (readonly string[])[]): string {
  return `${paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

/** A chart often has a switch for OpenShift, which only rendering it again can find. */
function chartHint({ findings, installs }: Report, paint: Paint): string[] {
  const charts = new Set(
    installs.flatMap(({ name, type }): (string | undefined)[] => (type === 'chart' ? [name] : [])),
  );
  const hints = findings.flatMap(
    ({ rule, install, mendedBy }) => (charts.has(install) && !mendedBy && ruleNamed(rule)?.chartHint) || [],
  );
  return unique(hints).map((hint) => paint('dim', hint));
}

const SCREENFUL = 80;
const FEWEST_IN_FULL = 3;
const MOST_NOTES = 4;

/** With the blank line after each paragraph. */
const linesIn = (paragraphs: readonly (readonly string[])[]): number =>
  paragraphs.reduce((sum, { length }) => sum + (length && length + 1), 0);

/** The worst findings in full, as far as there is room, and a line for each other error or warning. */
function fittedFindings(findings: readonly Finding[], room: number, verbose: boolean, paint: Paint): string[][] {
  const whole = findingParagraphs(findings, verbose, paint);
  if (linesIn(whole) <= room) return whole;
  const serious = findings.filter(({ severity }) => severity !== 'note');
  const notes = findings.filter(({ severity }) => severity === 'note');
  const shownNotes = notes.length > MOST_NOTES ? [] : notes;
  const inFull: string[][] = [];
  let left = room - serious.length - shownNotes.length - 2;
  for (const finding of serious) {
    const lines = findingLines(finding, false, paint);
    left -= lines.length;
    if (left < 0 && inFull.length >= FEWEST_IN_FULL) break;
    inFull.push(lines);
  }
  const brief = [...serious.slice(inFull.length), ...shownNotes].map((finding) => findingLine(finding, paint));
  const hidden = notes.length > shownNotes.length ? `, and ${counted(notes.length, 'note')}` : '';
  const hint = paint('dim', `--verbose shows every finding in full, with what to do${hidden}.`);
  return [...inFull, brief.length > 0 || hidden ? [...brief, hint] : []];
}

function changeLines(report: Report, verbose: boolean, paint: Paint): string[] {
  const found = changesOf(report, verbose);
  if (!found) return [];
  const { changes, sentences } = found;
  const rows = changes.map(({ step, text, tone }) => [
    { text: step, style: tone === 'good' ? ('green' as const) : SEVERITY_STYLES[tone] },
    { text },
  ]);
  return [
    paint('bold', `${CHANGES_TITLE}:`),
    ...[...table(rows, paint), ...sentences.map(printable)].map((line) => `  ${line}`),
  ];
}

export function renderText(report: Report, { verbose = false, paint = unpainted }: TextOptions = {}): string {
  const lead = changeLines(report, verbose, paint);
  const rest = [
    chartHint(report, paint),
    [
      ...verdictLines(report, verbose, paint),
      ...(lead.length > 0 ? [] : upgradedSentences(report, verbose).map(printable)),
    ],
    unjudgedLines(withoutFinding(report), verbose, paint),
    ...(verbose ? [suppressedListing(report.suppressed), ...scopeListings(report)].map(listingLines) : []),
    [paint('bold', outcomeSentence(report)), ...scopeSentences(report, '--verbose lists them').map(printable)],
  ];
  const room = verbose ? Infinity : SCREENFUL - linesIn([lead, ...rest]);
  return joinParagraphs([lead, ...fittedFindings(report.findings, room, verbose, paint), ...rest]);
}
