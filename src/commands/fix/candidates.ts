import { unique } from '../../core/collections.js';
import type { DraftFinding } from '../../core/finding.js';
import { ruleNamed } from '../../rules/all.js';
import type { FixCandidate, FixRequest } from '../../rules/fixing/fix-candidate.js';
import { keepingUsers } from '../../rules/fixing/keep-user.js';
import { withinPolicy } from '../../simulate/acm/object-templates.js';
import { isWritable } from '../../simulate/add-ons/field.js';
import { injectedAt } from './injected.js';
import type { SearchOptions } from './progress.js';
import { isSameFault, underAssignedUid, userNeedsOf } from './users.js';

export const offerOf = (summary: string, drawback: string): string =>
  `another way, to make by hand: ${summary}; but ${drawback}`;

export const isPermitted = ({ widensAccess, keepsUser }: FixCandidate, options: SearchOptions): boolean =>
  !widensAccess || options.allowGrants || (options.keepUser && Boolean(keepsUser));

/**
 * The rule's own candidates, between those of another user. The pod's own user goes first, since it also mends what no
 * reading foresees. Root goes last.
 */
function* proposalsFor(fault: FixRequest, options: SearchOptions): Generator<FixCandidate> {
  const { finding, simulation, simulations, workload } = fault;
  const users = workload && userNeedsOf(simulation, workload, options);
  const own = ruleNamed(finding.rule)?.fix?.candidates({ ...fault, users }) ?? [];
  if (!workload || !users) {
    yield* own;
    return;
  }
  const isAmong = (faults: readonly DraftFinding[]): boolean => faults.some((each) => isSameFault(each, finding));
  const request = { simulation, simulations, workload, users };
  if (isAmong(users.needOwn)) yield* keepingUsers(request, underAssignedUid(finding));
  yield* own;
  if (isAmong(users.needRoot))
    yield* keepingUsers(
      request,
      `${underAssignedUid(finding)}, which root mends; to do without root: ${finding.help}`,
      true,
    );
}

/**
 * The candidates that may be made for a fault, in the order to try them. One with a drawback is not among them, nor one
 * that edits an injected container: it becomes a note on those that follow, and is what the generator returns.
 */
export function* candidatesFor(fault: FixRequest, options: SearchOptions): Generator<FixCandidate, string[]> {
  const { place, related = [] } = fault.finding;
  let injected = injectedAt(fault, [place, ...related.map((each) => each.place)]);
  let offers: string[] = [];
  for (const proposal of proposalsFor(fault, options)) {
    const fixCandidate = { ...proposal, edits: proposal.edits.map(withinPolicy) };
    const { summary, drawback, edits, notes = [] } = fixCandidate;
    // A Task, say, has no field for its pod's account.
    if (edits.some((edit) => edit.op !== 'add' && !isWritable(edit.place))) continue;
    const touched = injectedAt(
      fault,
      edits.flatMap((edit) => (edit.op === 'add' ? [] : edit.place)),
    );
    if (touched.length > 0) injected = unique([...injected, ...touched]);
    else if (drawback === undefined) {
      if (isPermitted(fixCandidate, options)) yield { ...fixCandidate, notes: [...notes, ...injected, ...offers] };
    } else if (offers.length === 0) offers = [offerOf(summary, drawback)];
  }
  return [...injected, ...offers];
}
