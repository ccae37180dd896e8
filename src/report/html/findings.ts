import { unique } from '../../core/collections.js';
import { SEVERITIES } from '../../core/finding.js';
import type { Excerpt, Finding, Report, SuppressedFinding } from '../../core/report.js';
import { type Content, type Markup, markup, onLines } from '../markup.js';
import { type Listing, suppressionSentence } from '../summary.js';
import { formatPosition, markedParts, repeatsSentence } from '../text-finding.js';
import { unjudgedSentence, withoutFinding } from '../unjudged.js';
import { type Facet, filterBar, itemAttributes } from './filters.js';
import { badge, type Section, type Tile } from './page.js';

type Listed = Finding | SuppressedFinding;

/** How many errors and warnings start unfolded. */
const MOST_OPEN = 5;

function levelOf(finding: Listed): string {
  return 'suppressedBy' in finding ? 'suppressed' : finding.severity;
}

const FACETS: readonly Facet<Listed>[] = [
  { name: 'level', all: 'All levels', valueOf: levelOf },
  { name: 'rule', all: 'All rules', valueOf: ({ rule }) => rule },
];

function frame(excerpt: Excerpt): Markup {
  const [before, marked, after] = markedParts(excerpt);
  const lines = excerpt.lines.map(
    ({ number, text }, index) =>
      markup`<i>${String(number).padStart(4)}</i>  ${index < excerpt.lines.length - 1 ? text : markup`${before}<mark>${marked}</mark>${after}`}`,
  );
  return markup`<pre>${onLines(lines)}</pre>`;
}

function fact(term: string, content: Content): Content {
  return content && markup`<dt>${term}</dt> <dd>${content}</dd> `;
}

function card(finding: Listed, isOpen: boolean): Markup {
  const { severity, rule, title, label, help, excerpt, valuesKey, related, serverMessage, install } = finding;
  const isSuppressed = 'suppressedBy' in finding;
  const tone = isSuppressed ? 'quiet' : severity;
  const facts = [
    fact('Why', label),
    fact('Help', help),
    fact('Values key', valuesKey && markup`<code>${valuesKey}</code>`),
    related.map((other) => fact('Also', markup`<code>${formatPosition(other)}</code> ${other.message}`)),
    fact('Install', install !== finding.file && install),
    fact('And', repeatsSentence(finding, true)),
    fact('Status', isSuppressed && `${severity}, ${suppressionSentence(finding)}`),
  ];
  return markup`<details class="finding ${tone}" ${itemAttributes(finding, FACETS)}${isOpen && markup` open`}>
    <summary>${badge(tone, levelOf(finding))} <span><b>${title}</b> <small><code>${rule}</code> ${formatPosition(finding)}</small></span></summary>
    <div>${excerpt && frame(excerpt)}<dl>${facts}</dl>
    ${serverMessage && markup`<details><summary>The server's own words</summary><pre class="wrapped">${onLines(serverMessage.split('\n'))}</pre></details>`}
    </div></details>`;
}

export function severityTiles(findings: readonly Finding[]): Tile[] {
  return SEVERITIES.map((tone) => {
    const count = findings.filter(({ severity }) => severity === tone).length;
    return { count, label: count === 1 ? tone : `${tone}s`, tone };
  });
}

export function findingsSection({ findings, suppressed }: Pick<Report, 'findings' | 'suppressed'>): Section {
  const all = [...findings, ...suppressed];
  const open = new Set(findings.slice(0, MOST_OPEN).filter(({ severity }) => severity !== 'note'));
  return {
    id: 'findings',
    title: 'Findings',
    body:
      all.length > 0
        ? [filterBar('findings', all, FACETS), all.map((finding) => card(finding, open.has(finding)))]
        : markup`<p class="dim">None.</p>`,
  };
}

/** None if all was judged. */
export function unjudgedSection(report: Report): Section[] {
  const items = unique(withoutFinding(report).map(unjudgedSentence)).map((line) => markup`<li>${line}</li>`);
  return items.length > 0 ? [{ id: 'unjudged', title: 'Not judged', body: markup`<ul>${items}</ul>` }] : [];
}

export function scopeSection(sentences: readonly string[], listings: readonly Listing[]): Section {
  const lists = listings
    .filter(({ lines }) => lines.length > 0)
    .map(
      ({ title, lines }) =>
        markup`<details><summary>${title} (${lines.length})</summary><ul>${lines.map((line) => markup`<li>${line}</li>`)}</ul></details>`,
    );
  return { id: 'scope', title: 'Scope', body: [sentences.map((line) => markup`<p>${line}</p>`), lists] };
}
