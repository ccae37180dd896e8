import type { SccAccess } from '../../../admission/scc/trace.js';
import { groupBy } from '../../../core/collections.js';
import type { RuleResult } from '../../../core/finding.js';
import { placeOf } from '../../../core/manifest.js';
import { listed } from '../../../core/phrases.js';
import { refOf, titleOf } from '../../../k8s/object.js';
import { isScc, REQUIRED_SCC_ANNOTATION, type Scc, SCC_KIND } from '../../../k8s/scc.js';
import { foreignOrigin, grantOrigin } from '../../../simulate/cluster/origins.js';
import { isByName, placeOfAccess } from '../../../simulate/scc-grants.js';
import type { JudgedWorkload, Simulation } from '../../../simulate/simulation.js';
import { accessesOf, plainPodSelection, underScc } from '../../../simulate/what-if.js';
import type { Rule } from '../../rule.js';
import { accountPlace } from '../../workload-words.js';
import { isDefaultScc } from '../default-sccs.js';

const groupOf = (access: SccAccess): string | undefined =>
  access.through === 'groups'
    ? access.name
    : access.through === 'rbac' && access.grant.subject.kind === 'Group'
      ? access.grant.subject.name
      : undefined;

/** The SCC that would win the plainest pod of an unrelated namespace, and through what. */
function winnerElsewhere(simulation: Simulation): { name: string; access?: SccAccess } | undefined {
  return plainPodSelection(simulation).candidates.find(({ outcome }) => outcome === 'chosen');
}

/** The access through which an SCC took a pod that it was not meant for. */
function captureOf(simulation: Simulation, workload: JudgedWorkload, scc: Scc): SccAccess | undefined {
  const accesses = accessesOf(simulation, workload, scc);
  if (workload.pod.object.metadata.annotations?.[REQUIRED_SCC_ANNOTATION] || accesses.some(isByName)) return undefined;
  // A grant to all of one namespace's accounts is meant for those of its pods that no other SCC would admit.
  const isLocal = accesses.some((access) => groupOf(access) === `system:serviceaccounts:${workload.ref.namespace}`);
  const others = workload.answer.trace.scc?.candidates
    .filter(({ outcome }) => outcome === 'not-reached')
    .flatMap(({ name }) => simulation.state.sccs.get(name) ?? []);
  return isLocal && !others?.some((other) => underScc(simulation, workload, other)?.violations.length === 0)
    ? undefined
    : accesses[0];
}

function causeOf(access: SccAccess): { label: string; help: string } {
  const group = groupOf(access);
  const byName = 'grant it by name to the accounts that need it';
  if (group) return { label: `everyone in ${group} may use it`, help: `${byName}, not to ${group}` };
  if (isByName(access))
    return { label: 'the controller that creates the pods may use it', help: `${byName}, not to the controller` };
  return {
    label: 'a rule that names no SCC allows it too',
    help: `list resourceNames in that rule, or pin the pod with ${REQUIRED_SCC_ANNOTATION}`,
  };
}

const triedFirst = (scc: Scc | undefined): string =>
  `and it is tried first${scc?.priority ? ` for its priority ${scc.priority}` : ''}`;

/** The input's pods that an SCC of the cluster takes. Their author can only pin them; the grant is the admin's to mend. */
function* capturedByCluster(simulation: Simulation): Generator<RuleResult> {
  for (const [name = '', workloads] of groupBy(simulation.workloads, ({ scc }) => scc)) {
    const ref = { kind: SCC_KIND, name };
    const [manifest, scc] = [foreignOrigin(simulation, ref), simulation.state.sccs.get(name)];
    if (!manifest || !scc || isDefaultScc(simulation, name)) continue;
    for (const workload of workloads) {
      const access = captureOf(simulation, workload, scc);
      if (!access) continue;
      const { label, help } = causeOf(access);
      const own = placeOfAccess(simulation, name, access);
      const meant = workload.answer.trace.scc?.candidates.find(
        (other) =>
          other.outcome === 'not-reached' &&
          underScc(simulation, workload, simulation.state.sccs.get(other.name) as Scc)?.violations.length === 0,
      );
      const pin =
        meant && simulation.release.has.requiredScc
          ? `annotate the pod with ${REQUIRED_SCC_ANNOTATION}: ${meant.name}; or `
          : '';
      const grant = placeOfAccess({ manifestOf: (each) => grantOrigin(simulation, each) }, name, access);
      yield {
        title: `the cluster's SCC ${name} captures ${titleOf(workload.ref)}`,
        label: `${label}, ${meant ? triedFirst(scc) : 'and the pod runs only because of that'}`,
        help: own ? help : `${pin}ask the cluster's admin to ${help.replace(/, or pin .*/, '')}`,
        subject: name,
        place: own ?? accountPlace(workload),
        related: [
          { place: (!own && grant) || placeOf(manifest, ['metadata', 'name']), message: `${name} in the cluster` },
        ],
        object: workload.ref,
      };
    }
  }
}

/** An SCC of the cluster that wins plain pods in every namespace. */
function* capturesEverywhere(simulation: Simulation): Generator<RuleResult> {
  const { name = '', access } = winnerElsewhere(simulation) ?? {};
  const manifest = simulation.expanded.settings.cluster?.manifestOf({ kind: SCC_KIND, name });
  if (!access || !manifest || isDefaultScc(simulation, name)) return;
  const { label, help } = causeOf(access);
  yield {
    title: `the cluster's SCC ${name} captures plain pods in every namespace`,
    label: `${label}, ${triedFirst(simulation.state.sccs.get(name))}`,
    help,
    subject: name,
    place:
      placeOfAccess({ manifestOf: (ref) => grantOrigin(simulation, ref) }, name, access) ??
      placeOf(manifest, ['priority']),
    object: refOf(manifest.object),
  };
}

export const captured: Rule<'scc/captured'> = {
  id: 'scc/captured',
  level: 'warning',
  summary: 'A custom SCC wins pods that it was not granted to by name, here or in other namespaces.',
  *check(simulation) {
    if (simulation.expanded.settings.cluster || simulation.existing.length > 0) yield* capturedByCluster(simulation);
    const custom = simulation.manifests.filter(
      ({ object }) => isScc(object) && !isDefaultScc(simulation, object.metadata.name),
    );
    if (custom.length === 0) return;
    const elsewhere = winnerElsewhere(simulation);
    const byScc = groupBy(simulation.workloads, ({ scc }) => scc);
    for (const manifest of custom) {
      const { name = '' } = manifest.object.metadata;
      const scc = simulation.state.sccs.get(name);
      const taken = (byScc.get(name) ?? []).flatMap((workload) => {
        const access = scc && captureOf(simulation, workload, scc);
        return access ? { workload, access } : [];
      });
      const everywhere = elsewhere?.name === name ? elsewhere.access : undefined;
      const access = everywhere ?? taken[0]?.access;
      if (!access) continue;
      const { label, help } = causeOf(access);
      const victims = [
        ...taken.map(({ workload }) => titleOf(workload.ref)),
        ...(everywhere ? ['plain pods in every namespace'] : []),
      ];
      yield {
        title: `the SCC ${name} captures ${listed(victims, 3)}`,
        label: `${label}, ${triedFirst(scc)}`,
        help,
        subject: name,
        place: placeOfAccess(simulation, name, access) ?? placeOf(manifest, ['priority']),
        related: taken.map(({ workload }) => ({
          place: accountPlace(workload),
          message: `${titleOf(workload.ref)} runs under it`,
        })),
        object: refOf(manifest.object),
      };
    }
  },
  checkCluster: capturesEverywhere,
};
