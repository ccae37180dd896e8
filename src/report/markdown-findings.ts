import type { Severity } from '../core/finding.js';
import { counted } from '../core/phrases.js';
import type { Finding, Report } from '../core/report.js';
import { code, fitting, prose } from './markdown-text.js';
import { markup, onLines } from './markup.js';
import { suppressionSentence } from './summary.js';
import { formatPosition, repeatsSentence } from './text-finding.js';

const ICONS: Readonly<Record<Severity, string>> = { error: '❌', warning: '⚠️', note: 'ℹ️' };
const MOST_RELATED = 5;

function section(finding: Finding, verbose: boolean): string {
  const { severity, rule, title, label, help, excerpt, valuesKey, related, serverMessage } = finding;
  const block = (lines: string[]): string => markup`<pre>${onLines(lines)}</pre>`.source;
  const repeated = repeatsSentence(finding, verbose);
  const facts = [
    `- ${code(formatPosition(finding))}: ${prose(label)}`,
    ...related.slice(0, MOST_RELATED).map((other) => `- Also ${code(formatPosition(other))}: ${prose(other.message)}`),
    related.length > MOST_RELATED && `- And ${counted(related.length - MOST_RELATED, 'more place')}`,
    valuesKey && `- Values key: ${code(valuesKey)}`,
    `- **Help:** ${prose(help)}`,
    repeated && `- And ${prose(repeated)}`,
  ];
  return [
    `#### ${ICONS[severity]} ${severity} ${code(rule)}: ${prose(title)}`,
    excerpt && block(excerpt.lines.map(({ number, text }) => `${String(number).padStart(4)} | ${text}`)),
    facts.filter(Boolean).join('\n'),
    verbose && serverMessage && block(serverMessage.split('\n')),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function item(finding: Finding, words: string): string {
  return `- ${code(finding.rule)} at ${code(formatPosition(finding))}: ${prose(words)}`;
}

/** Errors and warnings in full, then notes and suppressed findings folded away; what exceeds `room` is counted. */
export function findingBlocks(
  { findings, suppressed }: Pick<Report, 'findings' | 'suppressed'>,
  verbose: boolean,
  room: number,
): string[] {
  const serious = findings.filter(({ severity }) => severity !== 'note').map((finding) => section(finding, verbose));
  const notes = findings
    .filter(({ severity }) => severity === 'note')
    .map((note) => `${item(note, note.message)}. **Help:** ${prose(note.help)}`);
  const excused = suppressed.map((finding) => item(finding, `${finding.title}, ${suppressionSentence(finding)}`));
  const all = [...serious, ...notes, ...excused];
  const shown = fitting(all, room);
  const folded = (start: number, total: number, noun: string): string[] => {
    const items = shown.slice(start, start + total);
    return items.length > 0
      ? [`<details><summary>${counted(total, noun)}</summary>\n\n${items.join('\n')}\n\n</details>`]
      : [];
  };
  const cut = all.length - shown.length;
  return [
    ...shown.slice(0, serious.length),
    ...folded(serious.length, notes.length, 'note'),
    ...folded(serious.length + notes.length, excused.length, 'suppressed finding'),
    ...(cut > 0 ? [`*${counted(cut, 'more finding')} did not fit; the other formats have them all.*`] : []),
  ];
}
