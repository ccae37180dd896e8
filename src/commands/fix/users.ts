// Judges a pod's containers under an assigned UID and as their own users, with all else the same.
import { changed } from '../../core/edit.js';
import type { DraftFinding, RuleResult } from '../../core/finding.js';
import { valueAt } from '../../k8s/field-path.js';
import { specWith } from '../../k8s/init-containers.js';
import type { Container, Pod } from '../../k8s/pod.js';
import { RULES } from '../../rules/all.js';
import type { UserNeeds } from '../../rules/fixing/fix-candidate.js';
import { isNamed, type OwnUser, ownUsersOf, withSetting } from '../../rules/fixing/keep-user.js';
import { uidNeededBy } from '../../rules/fixing/own-uid-images.js';
import { everybodysScc } from '../../rules/scc/default-sccs.js';
import { processesOf } from '../../simulate/processes.js';
import { type JudgedWorkload, perSimulation, type Simulation } from '../../simulate/simulation.js';
import { runningAs, underScc } from '../../simulate/what-if.js';
import type { SearchOptions } from './progress.js';

/** Stands for the UID and the fsGroup of any namespace. No image knows it. */
const ASSIGNED_ID = 1_000_999_999;

/** Stands for the UID of a name that only the base image knows. */
const NAMED_ID = 999_999;

const without = (pod: Pod, field: string): Pod =>
  changed(pod, ['spec', 'securityContext', field], { op: 'remove' }) as Pod;

/** The workload with only some of its init containers. */
export function withInitContainers(workload: JudgedWorkload, initContainers: Container[]): JudgedWorkload {
  const { object } = workload.pod;
  if (initContainers.length === (object.spec.initContainers?.length ?? 0)) return workload;
  return { ...workload, pod: { ...workload.pod, object: { ...object, spec: specWith(object.spec, initContainers) } } };
}

/** The pod under the default SCC, except that the containers for which `isOwn` holds have their own users. */
export function withOwnUsers(
  simulation: Simulation,
  workload: JudgedWorkload,
  isOwn: (user: OwnUser) => boolean,
): Simulation {
  let written = workload.pod.object;
  const scc = simulation.state.sccs.get(everybodysScc(simulation));
  const users = ownUsersOf(simulation, workload);
  let pod = without((scc && underScc(simulation, workload, scc)?.pod) ?? written, 'runAsUser');
  if (!users.some(isOwn))
    pod = changed(pod, ['spec', 'securityContext', 'fsGroup'], { op: 'set', value: ASSIGNED_ID }) as Pod;
  for (const user of users) {
    const path = [...user.path, 'securityContext'];
    if (!isOwn(user)) pod = withSetting(pod, user, 'runAsUser', ASSIGNED_ID);
    else if (user.isOnlyName)
      [pod, written] = [
        withSetting(pod, user, 'runAsUser', NAMED_ID),
        withSetting(written, user, 'runAsUser', NAMED_ID),
      ];
    else if (user.uid) pod = withSetting(pod, user, 'runAsUser', user.isWritten ? user.uid : undefined);
    // An SCC that allows root leaves it its capabilities.
    else pod = changed(pod, path, { op: 'set', value: { ...(valueAt(written, path) as object), runAsUser: 0 } }) as Pod;
  }
  return runningAs(simulation, { ...workload, pod: { ...workload.pod, object: written } }, pod);
}

/** The errors and warnings of the rules whose findings depend on a container's user. */
export function faultsOfUser(simulation: Simulation): DraftFinding[] {
  return RULES.filter(({ dependsOnUser }) => dependsOnUser)
    .flatMap(({ id, level, check }) =>
      [...(check?.(simulation) ?? [])].map((result) => ({
        ...result,
        rule: id,
        severity: result.severity ?? level,
        releases: [simulation.release.name],
      })),
    )
    .filter(({ severity }) => severity !== 'note');
}

/** Words may name the UID, so they are not compared. */
export const isSameFault = (a: DraftFinding, b: DraftFinding): boolean =>
  a.rule === b.rule && a.subject === b.subject && a.place.path.join('/') === b.place.path.join('/');

export const notIn = (faults: readonly DraftFinding[], others: readonly DraftFinding[]): DraftFinding[] =>
  faults.filter((fault) => !others.some((other) => isSameFault(fault, other)));

export const underAssignedUid = ({ title }: RuleResult): string => `under an assigned UID, ${title}`;

/** Whether admission gives a container another UID than the one that its image names. */
export function losesImageUser(simulation: Simulation, workload: JudgedWorkload): boolean {
  const running = processesOf(simulation).filter((process) => process.workload === workload);
  return ownUsersOf(simulation, workload).some(
    (user, index) => isNamed(user) && (running[index]?.uid ?? user.uid) !== user.uid,
  );
}

/** What keeping its users would do for a pod. It is the same whether the pod is admitted or refused. */
export function userNeedsOf(
  simulation: Simulation,
  workload: JudgedWorkload,
  { keepUser, isWanted }: Pick<SearchOptions, 'keepUser' | 'isWanted'>,
): UserNeeds {
  const index = simulation.workloads.findIndex(({ ref }) => ref === workload.ref);
  const question = ['faults by user', index, workload.pod.object.spec.initContainers?.map(({ name }) => name).join()];
  const [assigned = [], named = [], plain = []] = perSimulation(simulation, question, () =>
    [() => false, isNamed, (user: OwnUser) => isNamed(user) || !user.forbidsRoot].map((isOwn) =>
      faultsOfUser(withOwnUsers(simulation, workload, isOwn)),
    ),
  ).map((faults) => faults.filter(isWanted));
  const needOwn = notIn(named, assigned).length === 0 ? notIn(assigned, named) : [];
  const users = ownUsersOf(simulation, workload);
  const known = users.find(({ container, uid }) => uid !== undefined && uidNeededBy(container) === uid);
  const reasons = [
    needOwn[0] && underAssignedUid(needOwn[0]),
    known && `the image of container ${known.container.name} is known to work only as UID ${known.uid}`,
    keepUser && users.some(isNamed) ? '--keep-user asks for it' : undefined,
  ];
  return {
    whyKept: reasons.find(Boolean),
    needOwn,
    needRoot: notIn(named, plain),
  };
}
