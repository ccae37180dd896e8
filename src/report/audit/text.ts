import type { AuditReport } from '../../core/audit.js';
import { groupBy } from '../../core/collections.js';
import { counted } from '../../core/phrases.js';
import type { Finding, SuppressedFinding } from '../../core/report.js';
import { passedOverListing, unresolvedListing } from '../summary.js';
import { type Paint, printable, type TextOptions, unpainted } from '../terminal.js';
import { joinParagraphs, listingLines, suppressedListing } from '../text.js';
import { findingLine, findingLines, SEVERITY_STYLES } from '../text-finding.js';
import { unjudgedLines, withoutFinding } from '../unjudged.js';
import { lineOf } from './paths.js';
import {
  findingsBelowRanking,
  isAbout,
  isOnCluster,
  isRanking,
  operatorAmong,
  type Standing,
  standingsOf,
} from './standings.js';
import { rankingParagraphs } from './text-ranking.js';
import { placed, standingParagraphs } from './text-standing.js';
import { auditOutcome, auditScope, isAccepted } from './words.js';

/** The account that a finding's title starts with. */
function holderOf({ object, title }: Finding): string | undefined {
  const holder = object && `account ${object.namespace}/${object.name}`;
  return holder && title.startsWith(`${holder} `) ? holder : undefined;
}

/** A line for each finding, under its account, whose name is often longer than the rest. */
function compactParagraphs(findings: readonly Finding[], paint: Paint): string[][] {
  return [...groupBy(findings, holderOf)].map(([holder, own]) => [
    paint('bold', holder ? `Findings on ${printable(holder)}:` : 'Findings:'),
    ...own.map((finding) => {
      const { severity, rule, title, message } = finding;
      const words = holder ? title.slice(holder.length + 1) : message;
      return `  ${paint(SEVERITY_STYLES[severity], `${severity} ${rule}`)}: ${placed(words, lineOf(finding), paint)}`;
    }),
  ]);
}

function acceptedLines(accepted: readonly SuppressedFinding[], isBrief: boolean, paint: Paint): string[] {
  const lines = [...groupBy(accepted, ({ rule, reason }) => JSON.stringify([rule, reason])).values()].flatMap((own) => {
    const { rule, reason } = own[0]!;
    const head = `  ${rule}${isBrief ? ` (${counted(own.length, 'finding')})` : ''}: ${printable(reason)}`;
    return isBrief ? head : [head, ...own.map((finding) => `    ${placed(finding.title, lineOf(finding), paint)}`)];
  });
  return lines.length > 0 ? [paint('bold', 'Accepted:'), ...lines] : [];
}

/** Each install's paths, and then its findings in full. */
function fullParagraphs(findings: readonly Finding[], standings: readonly Standing[], paint: Paint): string[][] {
  const findingsOf = groupBy(findings, ({ install }) => install);
  const standingsByName = groupBy(standings, ({ install }): string | undefined => install.name);
  return [...new Set([...standingsByName.keys(), ...findingsOf.keys()])].flatMap((name) => [
    ...(standingsByName.get(name) ?? []).flatMap((standing) => standingParagraphs(standing, paint)),
    ...(findingsOf.get(name) ?? []).map((finding) => findingLines(finding, true, paint)),
  ]);
}

function briefParagraphs(findings: readonly Finding[], standings: readonly Standing[], paint: Paint): string[][] {
  return [
    ...standings.flatMap((standing) => standingParagraphs(standing, paint)),
    ...compactParagraphs(findings, paint),
    findings.length > 0
      ? [paint('dim', "--verbose says why each matters and what to do; --accept 'RULE=REASON' accepts one.")]
      : [],
  ];
}

function belowRanking(findings: readonly Finding[], standings: readonly Standing[], paint: Paint): string[][] {
  const operator = operatorAmong(standings);
  const own = findings.filter((finding) => isAbout(operator, finding));
  const subject = operator ? "another install's paths and findings" : 'the paths, the rules to remove and the findings';
  return [
    ...briefParagraphs(own, operator ? [operator] : [], paint),
    findings.filter((gap) => !isAbout(operator, gap)).map((gap) => findingLine(gap, paint)),
    [paint('dim', `For ${subject}, audit one install or add --verbose.`)],
  ];
}

export function renderAuditText(report: AuditReport, { verbose = false, paint = unpainted }: TextOptions): string {
  const standings = standingsOf(report);
  const ranks = isRanking(standings);
  const shown = ranks && !verbose ? findingsBelowRanking(report.findings, operatorAmong(standings)) : report.findings;
  const onInstalls = shown.filter((finding) => !isOnCluster(finding));
  const known = report.suppressed.filter((finding) => !isAccepted(finding));
  return joinParagraphs([
    ...(ranks ? rankingParagraphs(standings, paint) : []),
    ...(verbose ? fullParagraphs : ranks ? belowRanking : briefParagraphs)(onInstalls, standings, paint),
    ...report.findings.filter(isOnCluster).map((finding) => findingLines(finding, verbose, paint)),
    unjudgedLines(withoutFinding({ ...report, findings: shown }), verbose, paint),
    acceptedLines(report.suppressed.filter(isAccepted), ranks && !verbose, paint),
    ...(verbose
      ? [suppressedListing(known), passedOverListing(report), unresolvedListing(report)].map(listingLines)
      : []),
    [paint('bold', auditOutcome(report, standings)), ...auditScope(report, '--verbose lists them').map(printable)],
  ]);
}
