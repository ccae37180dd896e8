import { groupBy, unique } from '../../../core/collections.js';
import { listed } from '../../../core/phrases.js';
import { refKey, titleOf } from '../../../k8s/object.js';
import { type Container, containersOf, type Pod } from '../../../k8s/pod.js';
import type { Judgement, Row } from '../../../pipeline/judge/judgement.js';
import { claimIn } from '../../../rules/fixing/pod-harm.js';
import { leavesNonRootToImage, runAsOf } from '../../../rules/kubelet/non-root.js';
import { wordsOf } from '../../../simulate/go/matching.js';

/** A workload on one release, before and after a change. One that is new or gone has only one side. */
export type RowPair = [before: Row | undefined, after: Row | undefined];

export const fileOfRow = ({ workload }: Row): string => workload.manifest.origin.document.file;

/** Pairs workloads of one name by file. Two that a change has made identical have only one row afterwards. */
function pairedNamesakes(earlier: readonly Row[], later: readonly Row[]): RowPair[] {
  if (earlier.length <= 1 || later.length === 0)
    return Array.from({ length: Math.max(earlier.length, later.length) }, (_, at) => [earlier[at], later[at]]);
  const byFile = groupBy(later, fileOfRow);
  return earlier.flatMap((row): RowPair[] => {
    const counterpart = byFile.get(fileOfRow(row))?.shift();
    return counterpart ? [[row, counterpart]] : [];
  });
}

export function pairedRows(before: Judgement, after: Judgement): RowPair[] {
  const keyOf = ({ verdict }: Row): string => `${verdict.release} ${refKey(verdict)}`;
  // A Task's row only repeats that of its run.
  const ownRows = ({ rows }: Judgement): Row[] =>
    rows.filter(({ verdict, workload }) => refKey(verdict) === refKey(workload.ref));
  const [earlier, later] = [groupBy(ownRows(before), keyOf), groupBy(ownRows(after), keyOf)];
  return [...new Set([...earlier.keys(), ...later.keys()])].flatMap((key) =>
    pairedNamesakes(earlier.get(key) ?? [], later.get(key) ?? []),
  );
}

/** Each container's user: as admitted or, for a pod that was refused, as it runs on plain Kubernetes. */
function usersOf({ workload: { answer, pod } }: Row): Map<string, string> {
  const { spec } = answer.allowed ? (answer.object as Pod) : pod.object;
  const effective = containersOf(spec).map(({ container }) => runAsOf(spec, container).runAsUser);
  return new Map(
    containersOf(pod.object.spec).map(({ container }, index) => {
      const uid = effective[index];
      if (uid === undefined) return [container.name, "its image's user"];
      if (runAsOf(pod.object.spec, container).runAsUser === undefined)
        return [container.name, 'a UID that OpenShift assigns'];
      return [container.name, uid === 0 ? 'root' : `UID ${uid}`];
    }),
  );
}

function userNotes(before: Row, after: Row): string[] {
  const was = usersOf(before);
  const altered = [...usersOf(after)].filter(([name, user]) => (was.get(name) ?? user) !== user);
  return [...groupBy(altered, ([name, user]) => `as ${user}, not as ${was.get(name)}`)].map(([words, same]) => {
    const only = same[0]?.[0] ? `container ${same[0][0]}` : 'a container';
    return `${same.length === 1 ? `${only} runs` : `containers ${listed(same.map(([name]) => name))} run`} ${words}`;
  });
}

const countUnconfirmed = ({ spec }: Pod): number =>
  containersOf(spec).filter(({ container }) => leavesNonRootToImage(runAsOf(spec, container))).length;

function startNotes(before: Row, after: Row): string[] {
  const [was, now] = [before.workload.pod.object, after.workload.pod.object];
  const { answer } = after.workload;
  const claim = claimIn(now.spec);
  const losesGroup = was.spec.securityContext?.fsGroup !== undefined && now.spec.securityContext?.fsGroup === undefined;
  const isUnconfirmed = answer.allowed && countUnconfirmed(answer.object as Pod) > countUnconfirmed(was);
  return [
    claim !== undefined &&
      losesGroup &&
      `the volume ${claim} gets an fsGroup that OpenShift assigns; on plain Kubernetes it gets none`,
    isUnconfirmed && 'it has runAsNonRoot and no UID, so it starts only if its image has a numeric user',
  ].filter((note) => note !== false);
}

/** What an init container is seen to be for, and what becomes of that without it. */
const LOSSES: readonly [RegExp, string][] = [
  [
    /sysctl|\/proc\/sys\/|\/sys\/kernel\//,
    'the kernel settings that it made must come from the node, as through a Tuned profile',
  ],
  [
    /ch(?:own|mod|grp)|permission/i,
    "a volume is writable only if its storage honours the pod's fsGroup, which NFS and host paths may not",
  ],
];

function lossOf(container: Container): string {
  const { name } = container;
  const text = [name, ...wordsOf(container)].join(' ');
  const losses = LOSSES.flatMap(([sign, loss]) => (sign.test(text) ? loss : []));
  // Only the names of settings are shown, since a command may hold a secret.
  const settings = unique(text.match(/\b(?:vm|fs|net|kernel)\.[a-z_][\w.]*(?==)/g) ?? []);
  const named = settings.length > 0 ? `, which set ${listed(settings)},` : '';
  return `container ${name}${named} no longer runs: ${losses.join('; ') || 'see that nothing depends on its work'}`;
}

/** A chart's own values may take a container away, or give it another image. */
function containerNotes(before: Row, after: Row): string[] {
  const [was = [], now = []] = [before, after].map(({ workload }) =>
    containersOf(workload.pod.object.spec).map(({ container }) => container),
  );
  return was.flatMap((old) => {
    const kept = now.find(({ name }) => name === old.name);
    if (!kept) return lossOf(old);
    return kept.image === old.image ? [] : `container ${old.name} runs the image ${kept.image}, not ${old.image}`;
  });
}

/** What a kept change means for a pod. `isOnlyOne` says that the change is known to be about this workload. */
export function consequencesFor([before, after]: RowPair, isOnlyOne: boolean): string[] {
  if (!before || !after) return [];
  const ofRunning = after.verdict.admitted ? [...userNotes(before, after), ...startNotes(before, after)] : [];
  return [...containerNotes(before, after), ...ofRunning].map((note) =>
    isOnlyOne ? note : `in ${titleOf(after.verdict)}, ${note}`,
  );
}
