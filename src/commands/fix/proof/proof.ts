import { groupBy, unique } from '../../../core/collections.js';
import { changed } from '../../../core/edit.js';
import { sameValue } from '../../../core/equal.js';
import type { DraftFinding } from '../../../core/finding.js';
import { valueAt } from '../../../k8s/field-path.js';
import { type ObjectRef, refKey, refOf, titleOf } from '../../../k8s/object.js';
import { containersOf, type PodSpec } from '../../../k8s/pod.js';
import type { Judgement, Row } from '../../../pipeline/judge/judgement.js';
import { ruleNamed } from '../../../rules/all.js';
import { harmToPod, type PodState, podStateOf, underDefaultScc } from '../../../rules/fixing/pod-harm.js';
import { runAsOf } from '../../../rules/kubelet/non-root.js';
import { faultKey, tally } from '../faults.js';
import { withInitContainers } from '../users.js';
import { consequencesFor, fileOfRow, pairedRows, type RowPair } from './consequences.js';

/** A change as it is judged: what it is for, and whose SCC it may change. */
export interface Claim {
  finding?: DraftFinding;
  moves: readonly ObjectRef[];
  /** Set for a change that is meant for every pod, as a chart's own switch is. */
  isForAll?: boolean;
  /** Set if workloads may go, each with a note. */
  mayDrop?: boolean;
}

/** Why the change is refused, or else what follows from it. */
export type Proof = { objection: string } | { notes: string[] };

/** Why a pod must stay with the UIDs that its manifest names, if it must. */
export type WhyUserKept = (row: Row) => string | undefined;

function objectionToVerdict([before, after]: RowPair, moving: ReadonlySet<string>): string | undefined {
  if (!before || !after) return before && `${titleOf(before.verdict)} would be gone`;
  const { verdict, workload, simulation } = after;
  const title = titleOf(verdict);
  if (before.verdict.admitted && !verdict.admitted) return `${title} would be refused on OpenShift ${verdict.release}`;
  if (verdict.scc === before.verdict.scc || moving.has(refKey(verdict))) return undefined;
  if (before.verdict.admitted) return `${title} would move from ${before.verdict.scc} to ${verdict.scc}`;
  const isPrivileged = containersOf(workload.pod.object.spec).some(
    ({ container }) => container.securityContext?.privileged,
  );
  return !isPrivileged && simulation.state.sccs.get(verdict.scc ?? '')?.allowPrivilegedContainer
    ? `${title} would get ${verdict.scc}, which it does not need`
    : undefined;
}

/** What a pod's containers run with, wherever it is written. runAsNonRoot only checks that, and `harmToPod` sees to it. */
function settingsOf(spec: PodSpec): unknown {
  const { runAsUser: _user, runAsGroup: _group, runAsNonRoot: _flag, ...shared } = spec.securityContext ?? {};
  const own = containersOf(spec).map(({ container }) => ({
    ...container.securityContext,
    ...runAsOf(spec, container),
    runAsNonRoot: undefined,
  }));
  return { shared, own };
}

function objectionToUser(before: Row, after: Row, whyUserKept: WhyUserKept): string | undefined {
  const [was, now] = [before, after].map(({ workload: { pod } }) => {
    const { spec } = pod.object;
    return new Map(containersOf(spec).map(({ container }) => [container.name, runAsOf(spec, container).runAsUser]));
  });
  const losesUid = [...now!].some(([name, uid]) => (was!.get(name) ?? uid) !== uid);
  if (!losesUid) return undefined;
  // An init container that is gone needs no user.
  const left = before.workload.pod.object.spec.initContainers?.filter(({ name }) => now!.has(name));
  const why = whyUserKept({ ...before, workload: withInitContainers(before.workload, left ?? []) });
  return why && `${titleOf(after.verdict)} must keep its UID: ${why}`;
}

/** A chart that stops asking for root when it is told of OpenShift knows that it can do without. */
function withoutRoot(state: PodState): PodState {
  const paths = [['spec'], ...containersOf(state.written).map(({ path }) => path)]
    .map((path) => [...path.slice(1), 'securityContext', 'runAsUser'])
    .filter((path) => valueAt(state.written, path) === 0);
  return {
    ...state,
    written: paths.reduce((spec, path) => changed(spec, path, { op: 'remove' }) as PodSpec, state.written),
  };
}

/** A change may reach a pod that it is not for, as through a value that several share. That one must run as it did. */
function objectionToPod(before: Row, after: Row, isMeant: boolean, isForAll: boolean): string | undefined {
  const isUntouched = !after.verdict.admitted && sameValue(before.workload.pod.object, after.workload.pod.object);
  if (isUntouched) return undefined;
  const was = podStateOf(before.simulation, before.workload);
  const now = podStateOf(after.simulation, after.workload);
  const title = titleOf(after.verdict);
  const leavesRoot = isForAll && withoutRoot(now).written === now.written;
  const harm = harmToPod(after.simulation, leavesRoot ? withoutRoot(was) : was, now);
  if (harm) return `in ${title}, ${harm}`;
  const keepsSettings = was.isAdmitted || !(now.isAdmitted || underDefaultScc(after.simulation, after.workload));
  return !isMeant && keepsSettings && !sameValue(settingsOf(was.running), settingsOf(now.running))
    ? `the security context of ${title} would change too`
    : undefined;
}

/** The claim that an object's notes belong to. Objects of one name are told apart by their files. */
function ownersOf(claims: readonly Claim[]): (object: ObjectRef | undefined, file: string) => number | undefined {
  const owners = new Map(
    claims.flatMap(({ finding }, index): [string, number][] => {
      const key = finding?.object && refKey(finding.object);
      return key ? [key, `${key} ${finding.place.document.file}`].map((each) => [each, index]) : [];
    }),
  );
  return (object, file) => object && (owners.get(`${refKey(object)} ${file}`) ?? owners.get(refKey(object)));
}

/** As `prove`, for changes that were made together. Each claim gets the notes that are about its objects. */
export function proveAll(
  before: Judgement,
  after: Judgement,
  claims: readonly Claim[],
  whyUserKept: WhyUserKept = () => undefined,
): { objection: string } | { notes: string[][] } {
  const findings = claims.flatMap(({ finding }) => finding ?? []);
  const [was, now, claimed] = [tally(before.findings), tally(after.findings), tally(findings)];
  if ([...claimed].some(([key, count]) => (now.get(key) ?? 0) > (was.get(key) ?? 0) - count))
    return { objection: 'the finding would remain' };

  const known = new Set(before.findings.map((each) => `${each.severity} ${faultKey(each)}`));
  const fresh = after.findings.filter((each) => !known.has(`${each.severity} ${faultKey(each)}`));
  const wasRefused = new Set([
    ...before.rows.filter(({ verdict }) => !verdict.admitted).map(({ verdict }) => refKey(verdict)),
    ...before.simulations.flatMap(({ refused }) => [...refused.keys()].map(({ object }) => refKey(refOf(object)))),
    // A denied request in Go source is reported on its service account.
    ...findings.flatMap(({ object }) => (object?.kind === 'ServiceAccount' ? refKey(object) : [])),
  ]);
  const mayUncover = findings.some(({ rule }) => ruleNamed(rule)?.hidesLaterFaults);
  const wasHidden = ({ object }: DraftFinding): boolean =>
    mayUncover && object !== undefined && wasRefused.has(refKey(object));
  const pairs = pairedRows(before, after);
  const started = new Set(
    pairs.flatMap(([earlier, later]) =>
      earlier && !earlier.verdict.admitted && later?.verdict.admitted ? refKey(later.verdict) : [],
    ),
  );
  // A refused pod has no process, so what its containers would always have met shows only once it is admitted.
  const wasLatent = ({ rule, object }: DraftFinding): boolean => {
    const { mayBreakPod, dependsOnUser, isVerdict } = ruleNamed(rule) ?? {};
    return object !== undefined && started.has(refKey(object)) && !isVerdict && (dependsOnUser ?? !mayBreakPod);
  };
  const error = fresh.find((each) => each.severity === 'error' && !wasHidden(each) && !wasLatent(each));
  if (error) return { objection: `then ${error.title}: ${error.label}` };

  const moving = new Set(
    claims.flatMap(({ moves, finding }) => [...moves, ...(finding?.object ? [finding.object] : [])].map(refKey)),
  );
  const isForAll = claims.some((claim) => claim.isForAll);
  const dropped = claims.some(({ mayDrop }) => mayDrop) ? pairs.filter(([, later]) => !later) : [];
  for (const pair of pairs.filter((each) => !dropped.includes(each))) {
    const [earlier, later] = pair;
    const objection =
      objectionToVerdict(pair, moving) ??
      (earlier && later && objectionToPod(earlier, later, isForAll || moving.has(refKey(later.verdict)), isForAll)) ??
      (earlier && later && objectionToUser(earlier, later, whyUserKept));
    if (objection) return { objection };
  }
  // Adding a missing account only uncovers warnings that its pods would always have had.
  const isUncovering = findings.some(({ rule }) => ruleNamed(rule)?.fix?.addsAccount);
  const warning = fresh.find((each) => {
    const { mayBreakPod, dependsOnUser } = ruleNamed(each.rule) ?? {};
    return (
      (mayBreakPod ?? dependsOnUser) &&
      each.severity !== 'note' &&
      !wasLatent(each) &&
      !(isUncovering && wasHidden(each))
    );
  });
  if (warning) return { objection: `then ${warning.title}: ${warning.label}` };

  const ownerOf = ownersOf(claims);
  const notes = groupBy(
    [
      ...dropped.map(([gone]) => ({ owner: 0, note: `${titleOf(gone!.verdict)} is no longer installed` })),
      ...pairs.flatMap((pair) => {
        const owner = pair[0] && ownerOf(pair[0].verdict, fileOfRow(pair[0]));
        return consequencesFor(pair, owner !== undefined).map((note) => ({ owner, note }));
      }),
      ...fresh
        .filter((each) => each.severity === 'warning' || (each.severity === 'error' && !wasHidden(each)))
        .map(({ rule, severity, title, object, place }) => ({
          owner: ownerOf(object, place.document.file),
          note: `new ${severity} ${rule}: ${title}`,
        })),
    ],
    ({ owner = 0 }) => owner,
  );
  return { notes: claims.map((_, index) => unique((notes.get(index) ?? []).map(({ note }) => note))) };
}

/** Compares the whole install before and after a change, on every release and in every mode. */
export function prove(before: Judgement, after: Judgement, claim: Claim, whyUserKept?: WhyUserKept): Proof {
  const proof = proveAll(before, after, [claim], whyUserKept);
  return 'objection' in proof ? proof : { notes: proof.notes.flat() };
}

/** Why an install must not get a change that was made for another: it does not need that change, or is the worse for it. */
export function objectionToSharing(
  before: Judgement,
  after: Judgement,
  isWanted: (finding: DraftFinding) => boolean,
  isForAll = false,
): string | undefined {
  // A chart's own switch changes pods that were fine, and may only be a first step for those that were not.
  if (isForAll && before.findings.some((finding) => finding.severity === 'error' && isWanted(finding))) {
    const proof = prove(before, after, { moves: [], isForAll });
    return 'objection' in proof ? proof.objection : undefined;
  }
  const left = tally(after.findings);
  const cleared = before.findings.filter(
    (finding) => finding.severity !== 'note' && !left.has(faultKey(finding)) && isWanted(finding),
  );
  const mended = new Set(cleared.flatMap(({ object }) => (object ? refKey(object) : [])));
  const isNeedless = ([earlier, later]: RowPair): boolean =>
    !sameValue(earlier?.workload.pod.object, later?.workload.pod.object) &&
    !mended.has(refKey((earlier ?? later)!.verdict));
  if (cleared.length === 0 || pairedRows(before, after).some(isNeedless)) return 'it does not need the change';
  const claims = cleared.map((finding) => ({ finding, moves: [] }));
  const proof = proveAll(before, after, claims);
  return 'objection' in proof ? proof.objection : undefined;
}
