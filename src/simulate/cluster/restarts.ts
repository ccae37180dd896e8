import { admit } from '../../admission/admit.js';
import type { AdmissionAnswer } from '../../admission/request.js';
import { withSccDefaults } from '../../admission/scc/defaulting.js';
import { isExemptFromSccs } from '../../admission/scc/exemptions.js';
import { TOKEN_VOLUME_PREFIX } from '../../admission/service-account.js';
import { groupBy } from '../../core/collections.js';
import { sameValue } from '../../core/equal.js';
import { valueAt } from '../../k8s/field-path.js';
import { type KubeObject, nameOf, objectKey, type NamespacedRef, refOf } from '../../k8s/object.js';
import { containersOf, isPod, type Pod } from '../../k8s/pod.js';
import type { User } from '../../k8s/rbac.js';
import { type Scc, SCC_ANNOTATION, SUBJECT_TYPE_ANNOTATION } from '../../k8s/scc.js';
import { type WorkloadKind, workloadKindOf } from '../../k8s/workload.js';
import { releaseOf } from '../../releases/release.js';
import { PROJECT_ADMIN, projectAdminBinding } from '../people.js';
import { controllerOf, podRequestOf } from '../pods.js';
import { perSimulation, type Simulation } from '../simulation.js';
import { tryIn } from '../what-if.js';
import type { KnownCluster } from './known-cluster.js';

/** A stored pod without the values that these SCCs would default, even if its author wrote them. */
function withoutSccDefaults(simulation: Simulation, stored: Pod, sccs: readonly Scc[]): Pod {
  const [pod, bare] = [structuredClone(stored), structuredClone(stored)];
  delete bare.metadata.annotations;
  delete bare.spec.securityContext;
  for (const { container } of containersOf(bare.spec)) delete container.securityContext;
  for (const { path, value } of sccs.flatMap(
    (scc) => tryIn(simulation, stored.metadata.namespace ?? '', bare, scc)?.fills ?? [],
  )) {
    if (sameValue(valueAt(pod, path), value))
      delete (valueAt(pod, path.slice(0, -1)) as Record<string, unknown>)[path.at(-1) as string];
  }
  for (const key of [SCC_ANNOTATION, SUBJECT_TYPE_ANNOTATION]) delete pod.metadata.annotations?.[key];
  return pod;
}

/** Running pods that are alike, and the answer if one were recreated. */
export interface Restart {
  /** The outermost controller that is known, or else the pod. */
  workload: NamespacedRef;
  pods: Pod[];
  /** The SCC that they run under. */
  from?: string;
  /** The pod that would be asked for. */
  request: Pod;
  account: string;
  answer: AdmissionAnswer;
  /** What it was rebuilt from: `both` where a webhook had added containers to the template's. */
  basis: 'template' | 'pod' | 'both';
  /** Set if its present SCC may have come through someone whose rights are not known. */
  unknown?: 'rbac' | 'creator';
}

export interface Restarts {
  changed: Restart[];
  /** Pods in namespaces where SCCs do not apply. */
  exempt: number;
  /** Pods whose namespace was not saved. */
  homeless: number;
}

function ownerOf(cluster: KnownCluster, object: KubeObject): KubeObject | undefined {
  const owner = controllerOf(object);
  return owner && workloadKindOf(owner) && cluster.find({ ...owner, namespace: object.metadata.namespace });
}

function workloadOf(cluster: KnownCluster, pod: Pod): NamespacedRef {
  const { kind, name } = controllerOf(ownerOf(cluster, pod) ?? pod) ?? controllerOf(pod) ?? refOf(pod);
  return { kind, namespace: pod.metadata.namespace ?? '', name };
}

/** The SCC may have been edited or deleted since it filled the pod in. */
function likelyDefaultingSccs({ state, release }: Simulation, name: string | undefined): Scc[] {
  if (name === undefined) return [];
  const { sccs } = releaseOf(release.name).defaults;
  const current = state.sccs.get(name);
  const shipped = sccs.filter((scc) => nameOf(scc) === name || (!current && nameOf(scc).startsWith('restricted')));
  return [...(current ? [current] : []), ...shipped.map((scc) => withSccDefaults(scc, release))];
}

/** Adds the containers that a webhook put into the stored pod, with their volumes. False if there are none. */
function addInjected({ spec }: Pod, stored: Pod): boolean {
  const names = new Set(containersOf(spec).map(({ container }) => container.name));
  const injected = containersOf(stored.spec).filter(({ container }) => !names.has(container.name));
  if (injected.length === 0) return false;
  for (const { list, container } of injected) spec[list] = [...(spec[list] ?? []), container];
  const volumes = spec.volumes ?? [];
  const isNew = (name = ''): boolean =>
    !name.startsWith(TOKEN_VOLUME_PREFIX) && !volumes.some((own) => own.name === name);
  spec.volumes = [...volumes, ...(stored.spec.volumes ?? []).filter(({ name }) => isNew(name))];
  return true;
}

function unknownGrantOf(
  cluster: KnownCluster,
  pod: Pod,
  creator: User,
  { trace }: AdmissionAnswer,
): Restart['unknown'] {
  const { [SCC_ANNOTATION]: from, [SUBJECT_TYPE_ANNOTATION]: through } = pod.metadata.annotations ?? {};
  if (trace.scc?.candidates.find(({ name }) => name === from)?.outcome !== 'unusable') return undefined;
  if (cluster.lacksRbac) return 'rbac';
  return creator === PROJECT_ADMIN && through !== 'serviceaccount' ? 'creator' : undefined;
}

function restartOf(simulation: Simulation, cluster: KnownCluster, pods: Pod[]): Restart {
  const { state } = simulation;
  const stored = pods[0] as Pod;
  const { namespace = '', annotations } = stored.metadata;
  const from = annotations?.[SCC_ANNOTATION];
  const owner = ownerOf(cluster, stored);
  const rebuilt = (): Pod => withoutSccDefaults(simulation, stored, likelyDefaultingSccs(simulation, from));
  const object = owner ?? rebuilt();
  const manifest = { object, origin: cluster.saved.sccsPlace };
  const { pod, account, creator } = podRequestOf(manifest, workloadKindOf(object) as WorkloadKind, PROJECT_ADMIN);
  const hasMore = containersOf(stored.spec).length > containersOf(pod.object.spec).length;
  const basis = owner ? (hasMore && addInjected(pod.object, rebuilt()) ? 'both' : 'template') : 'pod';

  if (creator === PROJECT_ADMIN) state.put(projectAdminBinding(namespace));
  if (cluster.lacks('ServiceAccount') && !state.account(namespace, account))
    state.put({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name: account } });
  const answer = admit(state, { user: creator, operation: 'CREATE', object: pod.object });
  const unknown = unknownGrantOf(cluster, stored, creator, answer);
  return { workload: workloadOf(cluster, stored), pods, from, request: pod.object, account, answer, basis, unknown };
}

/** Whether the pods would come back under the SCC that they have. */
function keepsScc({ answer, from }: Pick<Restart, 'answer' | 'from'>): boolean {
  return answer.allowed && answer.trace.scc?.chosen === from;
}

/** Simulates recreating each running pod, and returns those that would be refused or get another SCC. */
export function restartsOf(simulation: Simulation): Restarts {
  return perSimulation(simulation, ['restarts'], () => {
    const { cluster } = simulation.expanded.settings;
    const restarts: Restarts = { changed: [], exempt: 0, homeless: 0 };
    if (!cluster) return restarts;
    const alike = groupBy(cluster.saved.objects.filter(isPod), (pod) =>
      [objectKey(ownerOf(cluster, pod) ?? pod), pod.metadata.annotations?.[SCC_ANNOTATION]].join(' '),
    );
    for (const pods of alike.values()) {
      const name = pods[0]?.metadata.namespace ?? '';
      const namespace = cluster.namespace(name, simulation.release);
      // The kubelet starts a static pod even if the server refuses its mirror pod.
      if ((namespace && isExemptFromSccs(namespace)) || controllerOf(pods[0] as Pod)?.kind === 'Node')
        restarts.exempt += pods.length;
      else if (!cluster.find({ kind: 'Namespace', name })) restarts.homeless += pods.length;
      else restarts.changed.push(...[restartOf(simulation, cluster, pods)].filter((restart) => !keepsScc(restart)));
    }
    return restarts;
  });
}
