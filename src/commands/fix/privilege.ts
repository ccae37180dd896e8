// How much privilege pods need and get, by which `fix` chooses among a chart's own ways.
import { uniqueBy } from '../../core/collections.js';
import type { PrivilegedPart } from '../../core/editor.js';
import { listed } from '../../core/phrases.js';
import { titleOf } from '../../k8s/object.js';
import type { Container } from '../../k8s/pod.js';
import type { Scc } from '../../k8s/scc.js';
import type { Judgement, Row } from '../../pipeline/judge/judgement.js';
import type { FixRequest } from '../../rules/fixing/fix-candidate.js';
import { leastScc, powersOf } from '../../rules/fixing/least-scc.js';
import { underDefaultScc } from '../../rules/fixing/pod-harm.js';
import { everybodysScc } from '../../rules/scc/default-sccs.js';
import { pairedRows } from './proof/consequences.js';
import type { WhyUserKept } from './proof/proof.js';
import { withInitContainers } from './users.js';

/** The powers that matter to the node. Few SCCs that people write are strict about the others. */
function mainPowersOf(scc: Scc): Set<string> {
  const hasHostPaths = scc.volumes?.some((type) => type === 'hostPath' || type === '*') && scc.allowHostDirVolumePlugin;
  return powersOf({
    ...scc,
    allowPrivilegeEscalation: false,
    requiredDropCapabilities: ['ALL'],
    seccompProfiles: [],
    volumes: hasHostPaths ? ['hostPath'] : [],
    // A host path is seldom of use without another SELinux type.
    ...(hasHostPaths && { seLinuxContext: { type: 'RunAsAny' } }),
  });
}

/** What a refused pod would have to be granted, once all that it can do without is edited away. */
function needsOf({ simulation, workload }: Row, keepsUser = false): Set<string> {
  return !keepsUser && underDefaultScc(simulation, workload)
    ? new Set()
    : mainPowersOf(leastScc(workload.pod.object, '', simulation.release));
}

export const needsIn = ({ rows }: Judgement): number =>
  rows.reduce((sum, row) => sum + (row.verdict.admitted ? 0 : needsOf(row).size), 0);

/** The pods that a change gets admitted under another SCC than the one that everybody has. */
function grantedIn(before: Judgement, after: Judgement): { refused: Row; scc: Scc }[] {
  return pairedRows(before, after).flatMap(([refused, later]) => {
    const scc = later?.simulation.state.sccs.get(later.verdict.scc ?? '');
    return refused && !refused.verdict.admitted && scc && scc.metadata.name !== everybodysScc(refused.simulation)
      ? { refused, scc }
      : [];
  });
}

export const admitsByGrant = (before: Judgement, after: Judgement): boolean => grantedIn(before, after).length > 0;

const POWER_WORDS: Readonly<Record<string, string>> = {
  ownUid: 'a UID of its own',
  seLinux: 'any SELinux type',
  '*': 'any capability or sysctl',
};

/** Says so if a change gives a pod more than it would get from edits and the least grant. */
export function excessIn(before: Judgement, after: Judgement, whyUserKept: WhyUserKept): string | undefined {
  for (const { refused, scc } of grantedIn(before, after)) {
    const needs = needsOf(refused, Boolean(whyUserKept(refused)));
    const excess = needs.has('privileged') ? [] : [...mainPowersOf(scc)].filter((power) => !needs.has(power));
    const words = listed(excess.map((power) => POWER_WORDS[power] ?? power));
    if (excess.length > 0)
      return `${titleOf(refused.verdict)} would get ${scc.metadata.name}, and can do without ${words}`;
  }
  return undefined;
}

/** The init containers that alone keep their pods from the default SCC. */
export function privilegedParts(faults: readonly FixRequest[]): PrivilegedPart[] {
  return uniqueBy(faults, ({ workload }) => workload).flatMap(({ simulation, workload }) => {
    if (!workload || workload.answer.allowed) return [];
    const fitsWith = (containers: Container[]): unknown =>
      underDefaultScc(simulation, withInitContainers(workload, containers));
    if (!fitsWith([])) return [];
    return (workload.pod.object.spec.initContainers ?? [])
      .filter((container) => !fitsWith([container]))
      .map(({ name }) => ({ workload: workload.ref, container: name }));
  });
}
