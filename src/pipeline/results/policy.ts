import { counted, listed } from '../../core/phrases.js';
import type { Finding, Report, SuppressedFinding } from '../../core/report.js';
import { UsageError } from '../../core/usage-error.js';
import { STDIN_PATH } from '../../host/paths.js';
import { describeIgnore, ignoreFault, ignoreTest, type InstallAliases } from '../options/ignore-entries.js';
import { type IgnoreEntry, rootOf, RULE_LEVELS, type RuleLevel, type RunOptions } from '../options/options.js';
import { leavesUnjudged, RULE_NAMES, unknownRule } from '../options/rule-names.js';
import { type Baseline, isKnown, readBaseline } from './baseline.js';

/** Which findings count, and how much. */
export interface Policy {
  levels: ReadonlyMap<string, RuleLevel>;
  ignore: readonly IgnoreEntry[];
  root: string;
  baseline?: Baseline;
  /** The suppressed findings that are not printed. */
  onlyCounted?: readonly SuppressedFinding['suppressedBy'][];
  /** Set if a note is printed as one line, without its related places. */
  hasBriefNotes?: boolean;
}

function onlyCountedIn({ isBrief, forRights, paths = [], with: existing = [] }: RunOptions): Policy['onlyCounted'] {
  // A run that has spared a line too many starts again, and standard input can be read only once.
  if (!isBrief || [...paths, ...existing].includes(STDIN_PATH)) return [];
  // An audit lists the rights that were accepted.
  return forRights ? ['annotation', 'baseline'] : ['annotation', 'ignore', 'baseline'];
}

/** Called before any judging, so that a slip in these options costs no time. */
export async function policyOf(options: RunOptions): Promise<Policy> {
  const { rules = {}, ignore = [], baseline } = options;
  for (const [rule, level] of Object.entries(rules)) {
    if (!RULE_NAMES.includes(rule)) throw new UsageError(unknownRule(rule));
    if (!RULE_LEVELS.includes(level)) throw new UsageError(`${rule} must be ${listed(RULE_LEVELS, 4, 'or')}`);
  }
  for (const fault of ignore.map(ignoreFault)) if (fault) throw new UsageError(fault);
  return {
    levels: new Map(Object.entries(rules)),
    ignore,
    root: rootOf(options),
    baseline: baseline === undefined ? undefined : await readBaseline(baseline),
    onlyCounted: onlyCountedIn(options),
    hasBriefNotes: options.isBrief && !options.forRights,
  };
}

type Suppression = Pick<SuppressedFinding, 'suppressedBy' | 'reason'>;

/** Moves findings to `suppressed`. Those that say why a run is incomplete stay. */
export function suppress(report: Report, suppressionOf: (finding: Finding) => Suppression | undefined): void {
  const kept: Finding[] = [];
  for (const finding of report.findings) {
    const suppression = leavesUnjudged(finding) ? undefined : suppressionOf(finding);
    if (suppression) report.suppressed.push({ ...finding, ...suppression });
    else kept.push(finding);
  }
  report.findings = kept;
}

export function applyLevels(report: Report, levels: Policy['levels']): void {
  const off = [...levels].filter(([rule, level]) => level === 'off' && !leavesUnjudged({ rule })).map(([rule]) => rule);
  report.findings = report.findings.filter(({ rule }) => !off.includes(rule));
  for (const finding of report.findings) {
    const level = levels.get(finding.rule);
    if (level && level !== 'off' && !leavesUnjudged(finding)) finding.severity = level;
  }
  if (off.length > 0) report.assumptions.push(`Turned off: ${listed(off, off.length)}.`);
}

export function applyIgnores(
  report: Report,
  { ignore, root }: Policy,
  aliases: ReadonlyMap<string, InstallAliases>,
): void {
  const entries = ignore.map((entry) => ({ entry, matches: ignoreTest(entry, root, aliases) }));
  for (const { entry, matches } of entries) {
    if (report.findings.some(matches) || report.suppressed.some(matches)) continue;
    report.assumptions.push(`An ignore entry matches no finding of this run: ${describeIgnore(entry)}.`);
  }
  suppress(report, (finding) => {
    const reason = entries.find(({ matches }) => matches(finding))?.entry.reason.trim();
    return reason === undefined ? undefined : { suppressedBy: 'ignore', reason };
  });
}

export function applyBaseline(report: Report, baseline: Baseline): void {
  const found = new Set([...report.findings, ...report.suppressed].map(({ fingerprint }) => fingerprint));
  const gone = [...baseline.keys()].filter((fingerprint) => !found.has(fingerprint)).length;
  if (gone > 0) report.assumptions.push(`The baseline holds ${counted(gone, 'finding')} that this run did not meet.`);
  const isUnbounded = (finding: Finding): boolean =>
    finding.rights !== undefined && isKnown(baseline, finding) && !baseline.get(finding.fingerprint ?? '')?.rights;
  if (report.findings.some(isUnbounded))
    report.assumptions.push(
      'The baseline does not record how far its rights reach, so it hides their growth; write it again.',
    );
  suppress(report, (finding) =>
    isKnown(baseline, finding) ? { suppressedBy: 'baseline', reason: 'it was found before' } : undefined,
  );
}

/** Says why a finding is still there, although the policy asks otherwise. */
export function noteUnsuppressable(
  report: Report,
  { levels, ignore, root }: Policy,
  aliases: ReadonlyMap<string, InstallAliases>,
): void {
  const tests = ignore.map((entry) => ignoreTest(entry, root, aliases));
  const isAimedAt = (finding: Finding): boolean =>
    (levels.get(finding.rule) ?? finding.severity) !== finding.severity || tests.some((matches) => matches(finding));
  if (report.findings.filter(leavesUnjudged).some(isAimedAt)) {
    report.assumptions.push('Input that was not judged cannot be suppressed: mend it, or leave it out with --exclude.');
  }
}
