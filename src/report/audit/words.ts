import type { AuditReport, AuditVerdict, InstallAudit } from '../../core/audit.js';
import { groupBy } from '../../core/collections.js';
import { counted, listed } from '../../core/phrases.js';
import type { SuppressedFinding } from '../../core/report.js';
import { releasesInWords } from '../../releases/names.js';
import { examined, passedOver, severityTally, unresolvedCalls } from '../summary.js';
import { unjudgedTally } from '../unjudged.js';
import { isRanking, type Standing } from './standings.js';

export const SHORT_VERDICTS: Readonly<Record<AuditVerdict, string>> = {
  'as good as cluster admin': 'admin',
  'reaches other tenants': 'tenants',
  'holds nodes': 'nodes',
  undecided: 'undecided',
  'not bound': 'unbound',
  'confined to its namespaces': 'confined',
};

export const VERDICT_TONES = {
  'as good as cluster admin': 'error',
  'reaches other tenants': 'warning',
  'holds nodes': 'warning',
  undecided: 'note',
  'not bound': 'note',
  'confined to its namespaces': 'good',
} as const satisfies Record<AuditVerdict, string>;

export function releaseSuffix({ releases }: Standing): string {
  return releases ? ` on OpenShift ${releasesInWords(releases, Infinity)}` : '';
}

/** What follows the verdict in a headline. */
export function modeSuffix({ safest: { installMode }, modes }: Standing): string {
  if (installMode === undefined) return '';
  return ` in ${installMode} mode, ${modes.length > 1 ? 'the safest that it supports' : 'the only one judged'}`;
}

export function headline(standing: Standing): string {
  return `${standing.install.name}${releaseSuffix(standing)}: ${standing.verdict}${modeSuffix(standing)}`;
}

/** What a reader must know before trusting the verdict. */
export function caveats({ safest }: Standing): string[] {
  return [
    safest.unbound && 'The input has no bindings, so its roles were judged as if bound, each as widely as it can be.',
    safest.verdict === 'not bound' && 'Bound like that, they open no path; what else their holder has is not known.',
    safest.lowerLimit && 'Some of its rights were not judged, so it may reach further than is shown.',
  ].filter((sentence) => typeof sentence === 'string');
}

/** Introduces the rules to remove, or says that there is no such list. */
export function loweringSentence(standing: Standing): string | undefined {
  const { lowering, paths } = standing.safest;
  if (!lowering)
    return paths.length > 0 ? 'No short list of rules was found whose removal lowers the verdict.' : undefined;
  return `Removing ${counted(lowering.remove.length, 'rule')} lowers it to "${lowering.to}":`;
}

/** For a table, such as `2 → tenants`. */
export function loweringCell(standing: Standing): string {
  const { lowering, paths } = standing.safest;
  if (!lowering) return paths.length > 0 ? 'none found' : '';
  return `${lowering.remove.length} → ${SHORT_VERDICTS[lowering.to]}`;
}

/** The modes besides the safest, by verdict. */
export function otherModes(standing: Standing): { modes: string; verdict: AuditVerdict }[] {
  const verdictOf = ({ verdict }: InstallAudit): AuditVerdict => verdict;
  return [...groupBy(standing.modes.slice(1), verdictOf)].map(([verdict, audits]) => ({
    modes: listed(audits.flatMap(({ installMode }) => installMode ?? [])),
    verdict,
  }));
}

export function isAccepted({ suppressedBy }: SuppressedFinding): boolean {
  return suppressedBy === 'ignore';
}

/** Each install once, under its widest verdict on any release. */
export function verdictCounts(standings: readonly Standing[]): [AuditVerdict, number][] {
  const widest = [...groupBy(standings, ({ install }) => install).values()].map((own) => own[0]!.verdict);
  return [...groupBy(widest, (verdict) => verdict)].map(([verdict, { length }]) => [verdict, length]);
}

function verdictsSentence(standings: readonly Standing[], unjudged: AuditReport['unjudged']): string {
  const [first] = standings;
  if (!first) return 'Nothing was audited';
  if (!isRanking(standings)) {
    const where = first.modes.length > 1 ? ' in its safest mode' : '';
    // The verdict on one bundle must not pass for that on its whole catalogue.
    const { name } = first.install;
    const isOneOfSeveral = unjudged.some(
      ({ install, holds }) => holds === 'rights' && install?.includes('#') && install !== name,
    );
    return `Verdict${isOneOfSeveral ? ` on ${name} alone` : ''}${where}${releaseSuffix(first)}: ${first.verdict}`;
  }
  const counts = verdictCounts(standings);
  const total = counts.reduce((sum, [, count]) => sum + count, 0);
  return `${total} installs: ${counts.map(([verdict, count]) => `${verdict} (${count})`).join(', ')}`;
}

export function auditOutcome(
  { findings, suppressed, complete, cluster, unjudged }: AuditReport,
  standings: readonly Standing[],
): string {
  const accepted = suppressed.filter(isAccepted).length;
  const isClusterAlone = cluster !== undefined && standings.length === 0 && complete;
  return [
    isClusterAlone ? `Audited the cluster in ${cluster?.name}` : verdictsSentence(standings, unjudged),
    severityTally(findings) || ((standings.length > 0 || isClusterAlone) && suppressed.length === 0 && 'No findings'),
    accepted > 0 && `${counted(accepted, 'finding')} accepted, which changes no verdict`,
    suppressed.length > accepted && `${counted(suppressed.length - accepted, 'finding')} suppressed`,
    unjudgedTally(unjudged),
  ]
    .filter(Boolean)
    .map((sentence) => `${sentence}.`)
    .join(' ');
}

/** One sentence each on what was examined, skipped and assumed. `pointer` says where the full lists are. */
export function auditScope(report: AuditReport, pointer?: string): string[] {
  const { installs, audits, releases, assumptions } = report;
  if (report.cluster && installs.length === 0)
    return [`Judged for OpenShift ${releasesInWords(releases, Infinity)}.`, ...assumptions];
  const audited = new Set(audits.map(({ install }) => install));
  const empty = installs.map(({ name }) => name).filter((name) => !audited.has(name));
  const homes = installs.flatMap(({ namespace, namespaces }) =>
    namespaces.length > 0 ? namespaces.map(({ name }) => name) : namespace,
  );
  const caveat = report.unjudged.length > 0 ? ', apart from what is listed as not judged' : '';
  const where = installs.length === 1 ? `, installed in ${listed(homes)}` : '';
  return [
    examined(report),
    passedOver(report, pointer),
    empty.length > 0 && `No verdict for ${listed(empty)}: found no workloads, SCCs or RBAC objects there${caveat}.`,
    `Judged for OpenShift ${releasesInWords(releases, Infinity)}${where}, on a cluster with other tenants.`,
    ...assumptions,
    unresolvedCalls(report, pointer),
    'Not judged: what its code does with these rights, and grants that are made later or elsewhere.',
  ].filter((line) => line !== false);
}
