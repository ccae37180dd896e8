import { admit } from '../../admission/admit.js';
import type { SccTrace } from '../../admission/scc/trace.js';
import { groupBy, unique } from '../../core/collections.js';
import type { BuiltPod, BuiltPods } from '../../core/go-pods.js';
import type { Binary, Unresolved } from '../../core/go.js';
import type { Manifest } from '../../core/manifest.js';
import { listed } from '../../core/phrases.js';
import { valueAt } from '../../k8s/field-path.js';
import { type KubeObject, nameOf } from '../../k8s/object.js';
import type { Container, Pod } from '../../k8s/pod.js';
import { accountUser, isBinding, isRole, parseAccountUsername, type User } from '../../k8s/rbac.js';
import { isScc, SCC_RESOURCE } from '../../k8s/scc.js';
import { WORKLOAD_KINDS } from '../../k8s/workload.js';
import { PROJECT_ADMIN } from '../people.js';
import { type JudgedWorkload, perSimulation, type Simulation } from '../simulation.js';
import { selectionFor } from '../what-if.js';
import { binariesOf, programsOf } from './programs.js';

/** A pod of the Go source that is refused whatever its unknown parts are. */
export interface RefusedPod {
  built: BuiltPod;
  /** Its places have the paths of a Pod, and no lines. */
  workload: JudgedWorkload;
  trace: SccTrace;
  /** Whether a workload of the install is known to run the binary, so that its grants are the ones that count. */
  isInstalled: boolean;
}

export function builtPodsOf({ expanded }: Simulation, binary: Binary): BuiltPods {
  return binary.podsFor(expanded.settings.samples?.map(({ object }) => object) ?? []);
}

/** The accounts that the install names, of which any may be the one that a pod gets. */
export function knownAccounts({ manifests }: Simulation): string[] {
  const namesIn = (object: KubeObject): unknown[] => [
    object.kind === 'ServiceAccount' && nameOf(object),
    ...[object['subjects'] ?? []].flat().map((subject) => valueAt(subject, ['name'])),
    ...[object['users'] ?? []].flat().map((user) => typeof user === 'string' && parseAccountUsername(user)?.name),
  ];
  return unique(['default', ...manifests.flatMap(({ object }) => namesIn(object))]).filter(
    (name) => typeof name === 'string',
  );
}

const namesSccs = (rule: unknown): boolean => String(valueAt(rule, ['resources'])).includes(SCC_RESOURCE);

function isSccRole({ manifests }: Simulation, name: string): boolean {
  return (
    name.startsWith('system:openshift:scc:') ||
    manifests.some(({ object }) => isRole(object) && nameOf(object) === name && object.rules?.some(namesSccs))
  );
}

/** Whether the code makes an SCC or hands one out, so that what its pods may use is not in the manifests. */
export function grantsAnScc(simulation: Simulation, { requests }: Binary): boolean {
  return requests.some(
    ({ type, grants, boundClusterRole, verbs }) =>
      grants?.some(({ rule }) => namesSccs(rule)) ||
      (boundClusterRole && isSccRole(simulation, boundClusterRole.name)) ||
      ((type.resource ?? type.kind)?.toLowerCase() === SCC_RESOURCE && /create|update|patch/.test(String(verbs))),
  );
}

/** A pod lives in its resource's namespace, which may be the one that such a grant was meant for. */
function isGrantedElsewhere(simulation: Simulation, account: string | undefined): boolean {
  const isOther = (namespace: string | undefined, name: string | undefined): boolean =>
    namespace !== undefined && namespace !== simulation.expanded.namespace && (!account || !name || name === account);
  const isOtherUser = (user: string): boolean => {
    const [, namespace, name] = /^system:serviceaccounts?:([^:]+)(?::(.+))?$/.exec(user) ?? [];
    return isOther(namespace, name);
  };
  return simulation.manifests.some(({ object }) => {
    if (isScc(object)) return [...(object.users ?? []), ...(object.groups ?? [])].some(isOtherUser);
    if (!isBinding(object) || !isSccRole(simulation, object.roleRef?.name ?? '')) return false;
    return object.subjects?.some(({ kind, name = '', namespace = object.metadata.namespace }) =>
      kind === 'ServiceAccount' ? isOther(namespace, name) : isOtherUser(name),
    );
  });
}

const writesBindings = ({ requests }: Binary): boolean =>
  requests.some(
    ({ type, verbs }) => /rolebinding/i.test(type.resource ?? type.kind ?? '') && /create|patch/.test(String(verbs)),
  );

/** Fills in what every pod must have, and what no SCC looks at. */
function podOf(spec: Pod['spec'], namespace: string, serviceAccountName: string): Pod {
  const whole = (prefix: string, containers: readonly Partial<Container>[] = []): Container[] =>
    containers.map((container, index) => ({ ...container, name: `${prefix}-${index}`, image: 'operand' }));
  const volumes = spec.volumes?.map((volume, index) => ({
    ...(Object.keys(volume).length === 0 ? { emptyDir: {} } : volume),
    name: `volume-${index}`,
  }));
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'operand', namespace },
    spec: {
      ...spec,
      serviceAccountName,
      volumes,
      initContainers: whole('init', spec.initContainers),
      containers: whole('main', spec.containers?.length ? spec.containers : [{}]),
    },
  };
}

const podWords = (kind: string): string => (kind === 'Pod' ? 'this pod' : `the pod of this ${kind}`);

/** The workloads that the program may create, and of whose kind no pod was built. */
function unbuilt({ requests }: Binary, pods: readonly BuiltPod[]): Unresolved[] {
  return WORKLOAD_KINDS.filter(({ kind }) => !pods.some((pod) => pod.kind === kind)).flatMap(
    ({ kind, resource, groups }) => {
      const request = requests.find(
        ({ type, verbs, subresource }) =>
          (type.kind === kind || type.resource === resource) &&
          groups.includes(type.group ?? '-') &&
          !subresource &&
          verbs.flat().includes('create'),
      );
      return request ? { at: request.at, reason: `${podWords(kind)} is not known` } : [];
    },
  );
}

type Verdict = RefusedPod | Unresolved | undefined;

function verdictOn(simulation: Simulation, binary: Binary, built: BuiltPod): Verdict {
  const { state, expanded } = simulation;
  const { namespace } = expanded;
  const operators = programsOf(simulation).filter((program) => program.binary === binary);
  const { controller } = WORKLOAD_KINDS.find(({ kind }) => kind === built.kind) ?? {};
  const creator = controller ? accountUser('kube-system', controller) : (operators[0]?.user ?? PROJECT_ADMIN);
  const project = state.namespace(namespace);
  const select = (spec: Pod['spec'], account: string, user: User = creator): SccTrace | undefined =>
    project && selectionFor(simulation, project, user, podOf(spec, namespace, account));
  const undecided = (why: string): Unresolved => ({ at: built.at, reason: `${podWords(built.kind)} ${why}` });

  const account = built.account ?? 'default';
  const trace = select(built.sure, account);
  if (!trace || trace.blocker) return undecided('cannot be put to the SCCs of this install');
  if (trace.chosen) {
    if (!select(built.possible, account)?.chosen)
      return undecided('is refused on some paths of the code, and not on others');
    if (built.unknown.length === 0) return undefined;
    return undecided(
      built.unknown.includes('spec') ? 'is not known' : `has no known ${listed(built.unknown, 4, 'or')}`,
    );
  }
  if (grantsAnScc(simulation, binary)) return undecided('needs an SCC, which the code may grant');
  if (built.account === undefined && knownAccounts(simulation).some((each) => select(built.sure, each)?.chosen))
    return undecided('needs an SCC, and its account is not known');
  if (isGrantedElsewhere(simulation, built.account))
    return undecided('needs an SCC, which the install grants in another namespace');
  // An operator can hand on what it holds.
  if (account !== 'default' || built.account === undefined)
    if (writesBindings(binary) && operators.some(({ user }) => select(built.sure, account, user)?.chosen))
      return undecided('needs an SCC, which the code may grant');
  if (built.possible.hostUsers === false && select({ ...built.sure, hostUsers: false }, account)?.chosen)
    return undecided('is admitted only in a user namespace, which it may have');

  const object = podOf(built.sure, namespace, account);
  const answer = admit(state, { user: creator, operation: 'CREATE', object: podOf(built.sure, namespace, 'default') });
  if (answer.trace.scc?.skipped) return undecided('may be in a namespace that SCCs do not apply to');
  const pod: Manifest<Pod> = { object, origin: { document: { ...built.at, text: '', offset: 0 }, path: [] } };
  const ref = { kind: built.kind, namespace, name: object.metadata.name! };
  const workload = { pod, manifest: pod, ref, account, creator, answer, isOperand: true, isBuiltInCode: true };
  return { built, workload, trace, isInstalled: operators.length > 0 };
}

function verdictsIn(simulation: Simulation): NonNullable<Verdict>[] {
  return perSimulation(simulation, ['pods built in Go'], () =>
    binariesOf(simulation).flatMap((binary) => {
      const { pods, unresolved, unseen } = builtPodsOf(simulation, binary);
      const writes = groupBy(pods, ({ at }) => JSON.stringify(at));
      const judged = [...writes.values()].flatMap((same) => {
        const created = same.filter(({ isCreated }) => isCreated);
        return (created.length > 0 ? created : same).flatMap((built) => verdictOn(simulation, binary, built) ?? []);
      });
      return [...judged, ...unseen, ...(unresolved.length > 0 ? unresolved : unbuilt(binary, pods))];
    }),
  );
}

export const refusedPodsIn = (simulation: Simulation): RefusedPod[] =>
  verdictsIn(simulation).filter((verdict) => 'built' in verdict);

/** The pods of the Go source that got no verdict. */
export const undecidedPodsIn = (simulation: Simulation): Unresolved[] =>
  verdictsIn(simulation).filter((verdict) => 'reason' in verdict);
