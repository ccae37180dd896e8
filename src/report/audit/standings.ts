import { type AuditReport, type AuditVerdict, type InstallAudit, VERDICTS } from '../../model/audit.js';
import { groupBy, unique } from '../../model/collections.js';
import type { Finding, InstallSummary } from '../../model/report.js';
import { ANNOTATION_RULE, UNREADABLE_RULE } from '../../rules/index.js';

/** A verdict as it may be shown: `undecided` stands in for a reassuring one that rests on part of the rights. */
export type ShownVerdict = AuditVerdict | 'undecided';

/** The widest first. What is undecided may be anything, so it comes before all that is known to be narrow. */
export const SHOWN_VERDICTS: readonly ShownVerdict[] = [
  'as good as cluster admin',
  'reaches other tenants',
  'holds nodes',
  'undecided',
  'not bound',
  'confined to its namespaces',
];

/** An install, on the releases where its audits agree. */
export interface Standing {
  install: InstallSummary;
  /** Unset if they are all the releases of the run. */
  releases?: string[];
  safest: InstallAudit;
  /** The safest included, and first. */
  modes: InstallAudit[];
  /** The rules that say why some of its rights went unseen. */
  gaps: string[];
  verdict: ShownVerdict;
}

/** Whether it is about the cluster's own objects, and not about an install. */
export function isOnCluster({ rule, install }: Finding): boolean {
  return install === undefined && rule !== UNREADABLE_RULE;
}

export function isGap(finding: Finding): boolean {
  return !finding.rule.startsWith('audit/') && finding.rule !== ANNOTATION_RULE && !isOnCluster(finding);
}

/** What a ranking must still show, having no row for a file or chart that could not be read. */
export function graveGaps(findings: readonly Finding[]): Finding[] {
  return findings.filter((finding) => isGap(finding) && finding.severity === 'error');
}

export function shownVerdict(verdict: AuditVerdict, { gaps }: Pick<Standing, 'gaps'>): ShownVerdict {
  return gaps.length > 0 && VERDICTS.indexOf(verdict) < VERDICTS.indexOf('holds nodes') ? 'undecided' : verdict;
}

/** Input that could not be read names no install. It counts against the one around it, or else the loose manifests. */
function gapsByInstall({ findings, suppressed, installs }: AuditReport): Map<string | undefined, Finding[]> {
  const owners = (gap: Finding): (string | undefined)[] => {
    if (gap.install !== undefined) return [gap.install];
    const around = installs.filter(({ name }) => name === '.' || gap.file.startsWith(`${name}/`));
    const loose = installs.filter(({ type }) => type === 'manifests' || installs.length === 1);
    return (around.length > 0 ? around : loose).map(({ name }) => name);
  };
  const pairs = [...findings, ...suppressed].filter(isGap).flatMap((gap) => owners(gap).map((name) => ({ name, gap })));
  return new Map([...groupBy(pairs, ({ name }) => name)].map(([name, own]) => [name, own.map(({ gap }) => gap)]));
}

/** Ranked by reach. */
export function standingsOf(report: AuditReport): Standing[] {
  const gapsOf = gapsByInstall(report);
  const summaries = new Map(report.installs.map((install) => [install.name, install]));
  const standings = [...groupBy(report.audits, ({ install }) => install)].flatMap(([name, audits]) => {
    const alike = groupBy(
      [...groupBy(audits, ({ release }) => release)],
      ([, modes]) =>
        report.releases.length > 1 && JSON.stringify(modes.map((mode) => ({ ...mode, release: undefined }))),
    );
    return [...alike.values()].map((group): Standing => {
      const modes = group[0]![1].toSorted((a, b) => Number(b.safest) - Number(a.safest));
      const safest = modes[0]!;
      // A role stays unseen though the rule that reports it is turned off.
      const unseen = modes.some(({ unseenRoles }) => unseenRoles) ? ['rbac/missing-role'] : [];
      const gaps = unique([...(gapsOf.get(name) ?? []).map(({ rule }) => rule), ...unseen]);
      return {
        install: summaries.get(name)!,
        releases: group.length < report.releases.length ? group.map(([release]) => release) : undefined,
        safest,
        modes,
        gaps,
        verdict: shownVerdict(safest.verdict, { gaps }),
      };
    });
  });
  return standings.sort((a, b) => SHOWN_VERDICTS.indexOf(a.verdict) - SHOWN_VERDICTS.indexOf(b.verdict));
}

/** Whether to show a ranked table, rather than everything about one install. */
export function isRanking(standings: readonly Standing[]): boolean {
  return standings.some(({ install }) => install !== standings[0]?.install);
}
