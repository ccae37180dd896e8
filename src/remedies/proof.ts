import type { Judgement, Row } from '../judge/judgement.js';
import { groupBy, unique } from '../model/collections.js';
import type { DraftFinding } from '../model/finding.js';
import { type ObjectRef, refKey, refOf, titleOf } from '../model/object.js';
import { listed } from '../model/phrases.js';
import { containersOf, type Pod } from '../model/pod.js';
import { faultKey } from './faults.js';

/** A change as it is judged: what it is for, and whose SCC it may change. */
export interface Claim {
  finding?: DraftFinding;
  moves: readonly ObjectRef[];
}

/** Why the change is refused, or else what follows from it. */
export type Proof = { objection: string } | { notes: string[] };

/** These faults end a request early, so mending one may bring the next one of the same object to light. */
const HIDING = /^(scc\/invalid|rbac\/)/;

function pairedRows(before: Judgement, after: Judgement): [Row | undefined, Row | undefined][] {
  const keyOf = ({ verdict }: Row): string => `${verdict.release} ${refKey(verdict)}`;
  const later = groupBy(after.rows, keyOf);
  const pairs = before.rows.map((row): [Row, Row | undefined] => [row, later.get(keyOf(row))?.shift()]);
  return [...pairs, ...[...later.values()].flat().map((row): [undefined, Row] => [undefined, row])];
}

function objectionTo(
  [before, after]: [Row | undefined, Row | undefined],
  moving: ReadonlySet<string>,
): string | undefined {
  if (!before || !after) return before && `${titleOf(before.verdict)} would be gone`;
  const { verdict, workload, scene } = after;
  const title = titleOf(verdict);
  if (before.verdict.admitted && !verdict.admitted) return `${title} would be refused on OpenShift ${verdict.release}`;
  if (verdict.scc === before.verdict.scc || moving.has(refKey(verdict))) return undefined;
  if (before.verdict.admitted) return `${title} would move from ${before.verdict.scc} to ${verdict.scc}`;
  const isPrivileged = containersOf(workload.pod.object.spec).some(
    ({ container }) => container.securityContext?.privileged,
  );
  return !isPrivileged && scene.state.sccs.get(verdict.scc ?? '')?.allowPrivilegedContainer
    ? `${title} would get ${verdict.scc}, which it does not need`
    : undefined;
}

/** Each container's user: as admitted or, for a pod that was refused, as it runs on plain Kubernetes. */
function usersOf({ workload: { answer, pod } }: Row): Map<string, string> {
  const uidsIn = ({ spec }: Pod): (number | undefined)[] =>
    containersOf(spec).map(({ container }) => container.securityContext?.runAsUser ?? spec.securityContext?.runAsUser);
  const [written, effective] = [uidsIn(pod.object), uidsIn(answer.allowed ? (answer.object as Pod) : pod.object)];
  return new Map(
    containersOf(pod.object.spec).map(({ container }, index) => {
      const uid = effective[index];
      return [
        container.name,
        uid === undefined
          ? "its image's user"
          : written[index] === undefined
            ? 'a UID that OpenShift assigns'
            : uid === 0
              ? 'root'
              : `UID ${uid}`,
      ];
    }),
  );
}

function userNotes([before, after]: [Row | undefined, Row | undefined], isOnlyOne: boolean): string[] {
  if (!before || !after?.verdict.admitted) return [];
  const was = usersOf(before);
  const altered = [...usersOf(after)].filter(([name, user]) => (was.get(name) ?? user) !== user);
  return [...groupBy(altered, ([name, user]) => `as ${user}, not as ${was.get(name)}`)].map(([words, same]) => {
    const only = same[0]?.[0] ? `container ${same[0][0]}` : 'a container';
    const containers = same.length === 1 ? `${only} runs` : `containers ${listed(same.map(([name]) => name))} run`;
    return `${isOnlyOne ? '' : `in ${titleOf(after.verdict)}, `}${containers} ${words}`;
  });
}

/** On how many releases each fault is found. */
function tally({ findings }: Judgement): Map<string, number> {
  const serious = groupBy(
    findings.filter(({ severity }) => severity !== 'note'),
    faultKey,
  );
  return new Map([...serious].map(([key, same]) => [key, same.flatMap(({ releases }) => releases).length]));
}

/** As `prove`, for changes that were made together. Each claim gets the notes that are about its objects. */
export function proveAll(
  before: Judgement,
  after: Judgement,
  claims: readonly Claim[],
): { objection: string } | { notes: string[][] } {
  const findings = claims.flatMap(({ finding }) => finding ?? []);
  const [was, now] = [tally(before), tally(after)];
  if (findings.some((each) => (now.get(faultKey(each)) ?? 0) > (was.get(faultKey(each)) ?? 0) - each.releases.length))
    return { objection: 'the finding would remain' };

  const known = new Set(before.findings.map((each) => `${each.severity} ${faultKey(each)}`));
  const fresh = after.findings.filter((each) => !known.has(`${each.severity} ${faultKey(each)}`));
  const wasRefused = new Set([
    ...before.rows.filter(({ verdict }) => !verdict.admitted).map(({ verdict }) => refKey(verdict)),
    ...before.scenes.flatMap(({ refused }) => [...refused.keys()].map(({ object }) => refKey(refOf(object)))),
    // An account stands for the requests of its Go source.
    ...findings.flatMap(({ object }) => (object?.kind === 'ServiceAccount' ? refKey(object) : [])),
  ]);
  const mayUncover = findings.some(({ rule }) => HIDING.test(rule));
  const wasHidden = ({ object }: DraftFinding): boolean =>
    mayUncover && object !== undefined && wasRefused.has(refKey(object));
  const error = fresh.find((each) => each.severity === 'error' && !wasHidden(each));
  if (error) return { objection: `then ${error.title}: ${error.label}` };

  const owners = new Map(
    claims.flatMap(({ finding }, index) => (finding?.object ? [[refKey(finding.object), index]] : [])),
  );
  const moving = new Set([...claims.flatMap(({ moves }) => moves.map(refKey)), ...owners.keys()]);
  const pairs = pairedRows(before, after);
  const objection = pairs.map((pair) => objectionTo(pair, moving)).find(Boolean);
  if (objection) return { objection };

  const ownerOf = (ref: ObjectRef | undefined): number | undefined => ref && owners.get(refKey(ref));
  const notes = groupBy(
    [
      ...pairs.flatMap((pair) => {
        const owner = ownerOf(pair[0]?.verdict);
        return userNotes(pair, owner !== undefined).map((note) => ({ owner, note }));
      }),
      ...fresh
        .filter(({ severity }) => severity === 'warning')
        .map(({ rule, title, object }) => ({ owner: ownerOf(object), note: `new warning ${rule}: ${title}` })),
    ],
    ({ owner = 0 }) => owner,
  );
  return { notes: claims.map((_, index) => unique((notes.get(index) ?? []).map(({ note }) => note))) };
}

/** Sets the whole install after a change, on every release and in every mode, against what it was. */
export function prove(before: Judgement, after: Judgement, claim: Claim): Proof {
  const proof = proveAll(before, after, [claim]);
  return 'objection' in proof ? proof : { notes: proof.notes.flat() };
}
