import { admit } from '../../admission/admit.js';
import type { AdmissionAnswer } from '../../admission/request.js';
import { unique } from '../../core/collections.js';
import { changed } from '../../core/edit.js';
import type { GeneratedScc } from '../../core/generated.js';
import { placeOf } from '../../core/manifest.js';
import { listed, shellWord } from '../../core/phrases.js';
import { UsageError } from '../../core/usage-error.js';
import { type FieldPath, formatPath, startsWith } from '../../k8s/field-path.js';
import { type KubeObject, titleOf } from '../../k8s/object.js';
import { REQUIRED_SCC_ANNOTATION, type Scc, SCC_KIND } from '../../k8s/scc.js';
import { workloadKindOf } from '../../k8s/workload.js';
import { RELEASES } from '../../releases/names.js';
import { releaseOf } from '../../releases/release.js';
import { inheritedRights, newAccount, sharersOf } from '../../rules/fixing/accounts.js';
import { accountObject, roleWithBinding, useRule } from '../../rules/fixing/grant-objects.js';
import { leastScc } from '../../rules/fixing/least-scc.js';
import { freeName, isFromCsv, releasesOf } from '../../rules/fixing/written.js';
import { isWritable } from '../../simulate/add-ons/field.js';
import { runsAsPipeline } from '../../simulate/add-ons/openshift-pipelines.js';
import { CLUSTER_ADMIN } from '../../simulate/people.js';
import type { JudgedWorkload, Simulation } from '../../simulate/simulation.js';
import { underScc } from '../../simulate/what-if.js';

/** A workload on one release and in one install mode. */
export interface LogMatch {
  simulation: Simulation;
  workload: JudgedWorkload;
}

type Setting = [FieldPath, string];

const withSettings = <T>(root: T, settings: readonly Setting[]): T =>
  settings.reduce((result, [path, value]) => changed(result, path, { op: 'set', value }) as T, root);

/** A setting of the pod as one of its workload. Nothing if a merge patch of the workload cannot make it. */
function inObject({ manifest, pod }: JudgedWorkload, [path, value]: Setting): Setting | undefined {
  const template = workloadKindOf(manifest.object)?.template;
  if (template) return [[...template, ...path], value];
  const [{ origin }, place] = [manifest, placeOf(pod, path)];
  const own = place.path.slice(origin.path.length);
  const isOwn = place.document === origin.document && startsWith(place.path, origin.path) && isWritable(place);
  return isOwn && own.every((step) => typeof step === 'string') ? [own, value] : undefined;
}

/** Applies the objects to the simulation's cluster, and asks for the pod again. It returns what the user should know. */
function tried({ simulation, workload }: LogMatch, scc: Scc, grant: KubeObject[], settings: Setting[]): string[] {
  const { state, release } = simulation;
  const { name } = scc.metadata;
  const title = titleOf(workload.ref);
  const failure = (reason: string): UsageError =>
    new UsageError(`no SCC gets ${title} admitted on OpenShift ${release.name}: ${reason}`);
  const create = (object: KubeObject, user = CLUSTER_ADMIN): AdmissionAnswer =>
    admit(state, { user, operation: 'CREATE', object });

  const { namespace } = workload.ref;
  for (const object of [scc, ...grant.map((each) => ({ ...each, metadata: { ...each.metadata, namespace } }))]) {
    const answer = create(object);
    if (!answer.allowed) throw failure(answer.message);
    state.put(object);
  }
  const answer = create(withSettings(workload.pod.object, settings), workload.creator);
  if (!answer.allowed) throw failure(answer.message);
  const violation = underScc(simulation, workload, state.sccs.get(name) as Scc)?.violations[0];
  if (violation) throw failure(violation.detail);

  const { chosen, candidates = [] } = answer.trace.scc ?? {};
  const fills = candidates.find((each) => each.name === name && each.outcome === 'chosen')?.fills ?? [];
  const moved = sharersOf(simulation, workload).filter((other) => {
    if (other === workload) return false;
    const { allowed, trace } = create(other.pod.object, other.creator);
    return allowed && trace.scc?.chosen === name;
  });
  return [
    !chosen && `SCCs do not apply to this pod in namespace ${namespace}.`,
    chosen && chosen !== name && `OpenShift ${release.name} ignores the pin, and chooses ${chosen}.`,
    fills.some(({ path }) => path.at(-1) === 'runAsUser') &&
      "A container that names no user runs as a UID that OpenShift assigns, not as its image's user.",
    moved.length > 0 &&
      `Others on this account would get the SCC too, unless they are pinned or get their own: ${listed(moved.map(({ ref }) => titleOf(ref)))}.`,
  ].filter((remark) => typeof remark === 'string');
}

/** The name in the pod's pin, if no SCC has it yet, not even a later release's. */
function awaitedName(sightings: readonly LogMatch[], pin: string | undefined): string | undefined {
  if (!pin || !/^[a-z\d]([a-z\d.-]{0,58}[a-z\d])?$/.test(pin)) return undefined;
  const isTaken =
    sightings.some(({ simulation }) => freeName(simulation, pin, [{ kind: SCC_KIND }]) !== pin) ||
    releaseOf(RELEASES.at(-1)!).defaults.sccs.some(({ metadata }) => metadata.name === pin);
  return isTaken ? undefined : pin;
}

/** The least SCC for a workload, with its grant and pin, proven in every simulation. The simulations are changed by that. */
export function sccKit(sightings: readonly LogMatch[]): GeneratedScc {
  const { simulation, workload } = sightings.at(-1) as LogMatch;
  const { ref, pod, manifest, isOperand } = workload;
  const releases = releasesOf(sightings.map((each) => each.simulation));
  const awaited = awaitedName(sightings, pod.object.metadata.annotations?.[REQUIRED_SCC_ANNOTATION]);
  const name = awaited ?? freeName(simulation, ref.name, [{ kind: SCC_KIND }]);
  const scc = leastScc(pod.object, name, ...releases);

  const isShared = workload.account === 'default' || runsAsPipeline(workload);
  const own = isShared ? newAccount(simulation, workload, undefined) : undefined;
  const account = own?.metadata.name ?? workload.account;
  const isMissing = !simulation.state.account(ref.namespace, account);
  const roleName = freeName(
    simulation,
    `${name}-scc`,
    ['Role', 'RoleBinding'].map((kind) => ({ kind, namespace: ref.namespace })),
  );
  const grant = [
    ...(isMissing ? [own ?? accountObject(account, undefined)] : []),
    ...roleWithBinding(roleName, [useRule(name)], account, undefined),
  ];
  const accountFields = ['serviceAccountName', ...(pod.object.spec.serviceAccount ? ['serviceAccount'] : [])];
  const needsPin = !awaited && releases.some(({ has }) => has.requiredScc);
  const settings = [
    ...(needsPin ? [[['metadata', 'annotations', REQUIRED_SCC_ANNOTATION], name] satisfies Setting] : []),
    ...(own ? accountFields.map((field): Setting => [['spec', field], account]) : []),
  ];
  const placed = settings.map((setting) => inObject(workload, setting));
  const remarks = [
    ...settings.map(
      ([path, value], index) => !placed[index] && `Where it is run, give its pod ${formatPath(path)}: ${value}.`,
    ),
    awaited && `It is named ${name}, as the workload's pin asks, and replaces any SCC of that name on the cluster.`,
    own &&
      `It ran as the account ${workload.account}, which every ${runsAsPipeline(workload) ? 'run' : 'pod'} shares, so it gets the account ${account}.`,
    own &&
      inheritedRights(simulation, workload, account).length > 0 &&
      `Add ${account} to the bindings that name ${workload.account}.`,
    simulation.expanded.bundle && 'A bundle cannot hold an SCC: a cluster admin applies this.',
    ...sightings.flatMap((sighting) => tried(sighting, scc, grant, settings)),
  ];

  const patched = placed.filter((setting) => setting !== undefined);
  const patch = patched.length > 0 ? withSettings({}, patched) : undefined;
  // A Pod and a Job's template are immutable, and OLM or an operator would undo the change.
  const isPatchable =
    workloadKindOf(manifest.object) &&
    !['Pod', 'Job'].includes(ref.kind) &&
    !isOperand &&
    !isFromCsv(simulation, manifest);
  const words = [
    'oc',
    'patch',
    `${ref.kind.toLowerCase()}/${ref.name}`,
    '--type=merge',
    '-p',
    JSON.stringify(patch ?? {}),
  ];
  return {
    schemaVersion: 1,
    apiVersion: 'v1',
    kind: 'List',
    items: [scc, ...grant],
    workload: { kind: ref.kind, name: ref.name },
    releases: releases.map((release) => release.name),
    patch,
    command: patch && isPatchable ? words.map(shellWord).join(' ') : undefined,
    remarks: unique(remarks.filter((remark) => typeof remark === 'string')),
  };
}
