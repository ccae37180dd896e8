import type { SccAccess } from '../../admission/scc/trace.js';
import { grantOrigin } from '../../judge/cluster/origins.js';
import { isByName, placeOfAccess } from '../../judge/scc-grants.js';
import type { JudgedWorkload, Scene } from '../../judge/scene.js';
import { accessesOf, plainPodSelection, underScc } from '../../judge/what-if.js';
import { groupBy } from '../../model/collections.js';
import type { Observation } from '../../model/finding.js';
import { placeOf } from '../../model/manifest.js';
import { refOf, titleOf } from '../../model/object.js';
import { listed } from '../../model/phrases.js';
import { isScc, REQUIRED_SCC_ANNOTATION, type Scc, SCC_KIND } from '../../model/scc.js';
import type { Rule } from '../rule.js';
import { accountPlace } from '../workload-words.js';
import { isDefaultScc } from './default-modified.js';

const groupOf = (access: SccAccess): string | undefined =>
  access.through === 'groups'
    ? access.name
    : access.through === 'rbac' && access.grant.subject.kind === 'Group'
      ? access.grant.subject.name
      : undefined;

/** The SCC that would win the plainest pod of an unrelated namespace, and through what. */
function winnerElsewhere(scene: Scene): { name: string; access?: SccAccess } | undefined {
  return plainPodSelection(scene).candidates.find(({ outcome }) => outcome === 'chosen');
}

/** The access through which an SCC took a pod that it was not meant for. */
function captureOf(scene: Scene, workload: JudgedWorkload, scc: Scc): SccAccess | undefined {
  const accesses = accessesOf(scene, workload, scc);
  if (workload.pod.object.metadata.annotations?.[REQUIRED_SCC_ANNOTATION] || accesses.some(isByName)) return undefined;
  // A grant to all of one namespace's accounts is meant for those of its pods that no other SCC would admit.
  const isLocal = accesses.some((access) => groupOf(access) === `system:serviceaccounts:${workload.ref.namespace}`);
  const others = workload.answer.trace.scc?.candidates
    .filter(({ outcome }) => outcome === 'not-reached')
    .flatMap(({ name }) => scene.state.sccs.get(name) ?? []);
  return isLocal && !others?.some((other) => underScc(scene, workload, other)?.violations.length === 0)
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
function* capturedByCluster(scene: Scene): Generator<Observation> {
  for (const [name = '', workloads] of groupBy(scene.workloads, ({ scc }) => scc)) {
    const ref = { kind: SCC_KIND, name };
    const [manifest, scc] = [scene.plan.settings.cluster?.manifestOf(ref), scene.state.sccs.get(name)];
    if (!manifest || !scc || scene.manifestOf(ref) || isDefaultScc(scene, name)) continue;
    for (const workload of workloads) {
      const access = captureOf(scene, workload, scc);
      if (!access) continue;
      const { label, help } = causeOf(access);
      const own = placeOfAccess(scene, name, access);
      const meant = workload.answer.trace.scc?.candidates.find(
        (other) =>
          other.outcome === 'not-reached' &&
          underScc(scene, workload, scene.state.sccs.get(other.name) as Scc)?.violations.length === 0,
      );
      const pin =
        meant && scene.release.has.requiredScc
          ? `annotate the pod with ${REQUIRED_SCC_ANNOTATION}: ${meant.name}; or `
          : '';
      const grant = placeOfAccess({ manifestOf: (each) => grantOrigin(scene, each) }, name, access);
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
export function* capturesEverywhere(scene: Scene): Generator<Observation> {
  const { name = '', access } = winnerElsewhere(scene) ?? {};
  const manifest = scene.plan.settings.cluster?.manifestOf({ kind: SCC_KIND, name });
  if (!access || !manifest || isDefaultScc(scene, name)) return;
  const { label, help } = causeOf(access);
  yield {
    title: `the cluster's SCC ${name} captures plain pods in every namespace`,
    label: `${label}, ${triedFirst(scene.state.sccs.get(name))}`,
    help,
    subject: name,
    place:
      placeOfAccess({ manifestOf: (ref) => grantOrigin(scene, ref) }, name, access) ?? placeOf(manifest, ['priority']),
    object: refOf(manifest.object),
  };
}

export const captured: Rule = {
  name: 'scc/captured',
  level: 'warning',
  summary: 'A custom SCC wins pods that it was not granted to by name, here or in other namespaces.',
  *observe(scene) {
    if (scene.plan.settings.cluster) yield* capturedByCluster(scene);
    const custom = scene.manifests.filter(({ object }) => isScc(object) && !isDefaultScc(scene, object.metadata.name));
    if (custom.length === 0) return;
    const elsewhere = winnerElsewhere(scene);
    const byScc = groupBy(scene.workloads, ({ scc }) => scc);
    for (const manifest of custom) {
      const { name = '' } = manifest.object.metadata;
      const scc = scene.state.sccs.get(name);
      const taken = (byScc.get(name) ?? []).flatMap((workload) => {
        const access = scc && captureOf(scene, workload, scc);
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
        place: placeOfAccess(scene, name, access) ?? placeOf(manifest, ['priority']),
        related: taken.map(({ workload }) => ({
          place: accountPlace(workload),
          message: `${titleOf(workload.ref)} runs under it`,
        })),
        object: refOf(manifest.object),
      };
    }
  },
};
