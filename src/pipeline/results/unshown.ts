// Finding a line in rendered output takes more renders, which a finding that nobody sees is not worth.
import type { Finding, SuppressedFinding } from '../../core/report.js';
import { ignoreTest, type InstallAliases } from '../options/ignore-entries.js';
import { leavesUnjudged } from '../options/rule-names.js';
import { isKnown } from './baseline.js';
import type { Policy } from './policy.js';

/** What is known of a finding before it is traced, which may move it to another file. */
type Untraced = Pick<
  Finding,
  'rule' | 'severity' | 'fingerprint' | 'rights' | 'object' | 'install' | 'file' | 'heldBy'
>;

/** A `brief` finding shows its own place, but no related ones. */
export type Unshown = SuppressedFinding['suppressedBy'] | 'off' | 'hidden' | 'brief';

export type WhyUnshown = (finding: Untraced, known: { isAnnotated: boolean; isHidden: boolean }) => Unshown | undefined;

/**
 * Foresees what the policy will keep out of a report. It errs only on the baseline, where a twin that comes up later
 * gives a finding another fingerprint.
 */
export function unshownUnder(policy: Policy, aliases: ReadonlyMap<string, InstallAliases>): WhyUnshown {
  const { levels, ignore, root, baseline, onlyCounted = [], hasBriefNotes } = policy;
  const entries = ignore.map(({ file, ...entry }) => ({ file, matches: ignoreTest(entry, root, aliases) }));
  return (finding, { isAnnotated, isHidden }) => {
    const severity = levels.get(finding.rule) ?? finding.severity;
    if (leavesUnjudged(finding)) return undefined;
    if (severity === 'off') return 'off';
    const matching = entries.filter(({ matches }) => matches(finding));
    // The report says of each entry whether it matched, which depends on the file.
    if (matching.some(({ file }) => file)) return undefined;
    if (isHidden) return 'hidden';
    const isOld = baseline && isKnown(baseline, { ...finding, severity });
    const by = isAnnotated ? 'annotation' : matching.length > 0 ? 'ignore' : isOld && 'baseline';
    // The line of a finding that may be settled elsewhere has its advice, which names the values of all its places.
    const isBrief = hasBriefNotes && severity === 'note' && !finding.heldBy;
    return onlyCounted.find((each) => each === by) ?? (isBrief ? 'brief' : undefined);
  };
}
