import type { SccViolation } from '../../../admission/scc/trace.js';
import { uniqueBy } from '../../../core/collections.js';
import { appendItem, type Edit, setField } from '../../../core/edit.js';
import type { Manifest } from '../../../core/manifest.js';
import { listed } from '../../../core/phrases.js';
import { refKey, refOf } from '../../../k8s/object.js';
import type { Scc } from '../../../k8s/scc.js';
import { isByName } from '../../../simulate/scc-grants.js';
import type { JudgedWorkload, Simulation } from '../../../simulate/simulation.js';
import { accessesOf, underScc } from '../../../simulate/what-if.js';
import { type FixCandidate, forWorkload, type WorkloadFault } from '../../fixing/fix-candidate.js';
import { newGrants } from '../../fixing/grants.js';
import { inTime } from '../../fixing/hook-order.js';
import { keepingUsers, ownUsersOf } from '../../fixing/keep-user.js';
import { allowsNoMoreThan, powersOf } from '../../fixing/least-scc.js';
import { editsToMeet, pin, requiredBy } from '../../fixing/pod-edits.js';
import { grantsWithTypes } from '../../runtime/selinux-denied/fix.js';
import { everybodysScc, isDefaultScc } from '../default-sccs.js';
import { repairsIn } from '../grant-repairs.js';
import { wordsFor } from '../violation-words.js';
import { withOverriddenUid } from '../violations.js';

const LISTS = new Set([
  'allowedCapabilities',
  'seccompProfiles',
  'allowedUnsafeSysctls',
  'volumes',
  'allowedFlexVolumes',
]);

function allowing(
  manifest: Manifest,
  scc: Scc,
  violations: readonly SccViolation[],
): { edits: Edit[]; words: string[] } {
  const allowances = violations.flatMap((violation) => [
    wordsFor(violation, scc).allowance,
    ...(violation.field === 'privileged' && !scc.allowPrivilegeEscalation
      ? [['allowPrivilegeEscalation', 'true'] as const]
      : []),
  ]);
  const distinct = uniqueBy(allowances, String);
  const edits = distinct.map(([field, text]) => {
    if (LISTS.has(field))
      return appendItem(manifest, [field], field === 'allowedFlexVolumes' ? { driver: text } : text);
    return setField(manifest, field.split('.'), text === 'true' || (text !== 'false' && text));
  });
  return {
    edits,
    words: distinct.map(([field, text]) => (LISTS.has(field) ? `${text} in ${field}` : `${field}: ${text}`)),
  };
}

/** An SCC that the author wrote for this workload, and that lacks something which the pod asks for. */
function* widenedSccs(simulation: Simulation, workload: JudgedWorkload): Generator<FixCandidate> {
  if (workload.account === 'default') return;
  for (const scc of simulation.state.sccs.ordered()) {
    const { name } = scc.metadata;
    const manifest = !isDefaultScc(simulation, name) && simulation.manifestOf(refOf(scc));
    const violations =
      manifest &&
      accessesOf(simulation, workload, scc).some(isByName) &&
      underScc(simulation, workload, scc)?.violations;
    if (!manifest || !violations || violations.length === 0) continue;
    const { edits, words } = allowing(manifest, scc, violations);
    yield { summary: `in the SCC ${name}, allow ${listed(words, 6)}`, edits, widensAccess: true };
  }
}

/**
 * Edits that get the pod under an SCC which it may use already, the SCC that allows least first. With a grant on its
 * way to the pod, only the move to the default SCC is worth making.
 */
function* podChanges({ simulation, workload, users }: WorkloadFault, hasRepair: boolean): Generator<FixCandidate> {
  if (workload.isOperand) return;
  const { sccs } = simulation.state;
  const required = requiredBy(workload);
  const usable = sccs.ordered().filter((scc) => accessesOf(simulation, workload, scc).length > 0);
  const rank = ({ metadata }: Scc): number => Number(metadata.name !== required);
  for (const scc of usable.sort((a, b) => rank(a) - rank(b) || powersOf(a).size - powersOf(b).size)) {
    const { name } = scc.metadata;
    const outcome = underScc(simulation, workload, scc);
    const violations = outcome && withOverriddenUid(simulation, workload, scc, outcome.violations);
    // Moving a pod into a user namespace is one field, but no small change, unless its author asked for that SCC.
    const entersUserNamespace = violations?.some(({ field }) => field === 'hostUsers') && name !== required;
    const change = violations && !entersUserNamespace && editsToMeet(simulation, workload, scc, violations);
    if (!change || (users.whyKept && violations.some(({ field }) => field === 'runAsUser'))) continue;
    const isDefault = name === everybodysScc(simulation);
    if (hasRepair && !isDefault) continue;
    const repin = Boolean(required) && name !== required;
    const old = sccs.get(required ?? '');
    yield {
      drawback: change.drawback,
      summary: [change.summary, repin && `require the SCC ${name} in place of ${required}`].filter(Boolean).join('; '),
      edits: [...change.edits, ...(repin ? [pin(workload, name)] : [])],
      // A pin is a limit, and this may lift it.
      widensAccess: repin && !isDefault && !(old && allowsNoMoreThan(scc, old)),
      notes: [
        ...(change.notes ?? []),
        ...(hasRepair
          ? ['another way: keep the pod as it was, and let --allow-grants repair the grant that misses it']
          : []),
      ],
    };
  }
}

export const forRejected = forWorkload(function* (fault) {
  const { simulation, workload, users } = fault;
  // One line that brings a misdirected grant home clears both findings, and is what the author meant. Editing the pod
  // instead would leave a dead grant behind.
  const repairs = repairsIn(simulation).filter(({ moves }) =>
    moves.some((ref) => refKey(ref) === refKey(workload.ref)),
  );
  yield* repairs;
  yield* inTime(simulation, workload);
  // Where only the image names the UID, an edit would get the pod admitted under one that it cannot use.
  const isLeftToImage = !ownUsersOf(simulation, workload).some(({ isWritten }) => isWritten);
  const kept = users.whyKept ? [...keepingUsers(fault, users.whyKept)] : [];
  const first = kept.filter(({ keepsUser }) => isLeftToImage && keepsUser);
  yield* first;
  yield* podChanges(fault, repairs.length > 0);
  yield* widenedSccs(simulation, workload);
  if (fault.wants('runtime/selinux-denied')) yield* grantsWithTypes(fault);
  yield* kept.filter((each) => !first.includes(each));
  yield* newGrants(fault);
});
