import { unique } from '../../core/collections.js';
import { addBeside, type Edit, setField } from '../../core/edit.js';
import type { Manifest } from '../../core/manifest.js';
import { listed } from '../../core/phrases.js';
import { type KubeObject, nameOf, refKey, refOf, titleOf } from '../../k8s/object.js';
import { accountUsername, isBinding, isRole, roleRefOf } from '../../k8s/rbac.js';
import { statedNamespace } from '../../simulate/as-written.js';
import {
  annotationsToPrecede,
  BEFORE_CREATION,
  DELETE_POLICY,
  eventsOf,
  goesOnSuccess,
  HOOK,
  HOOK_WEIGHT,
  isHook,
  weightOf,
} from '../../simulate/helm/hooks.js';
import type { JudgedWorkload, Simulation } from '../../simulate/simulation.js';
import { bindingsOf, newAccount, sharersOf } from './accounts.js';
import type { FixCandidate } from './fix-candidate.js';
import { metadataOf } from './grant-objects.js';
import { freeName } from './written.js';

export const titlesOf = (manifests: readonly Manifest[]): string =>
  listed(manifests.map(({ object }) => titleOf(refOf(object))));

const roleOf = ({ manifestOf }: Simulation, { object }: Manifest): Manifest | undefined =>
  isBinding(object) ? manifestOf(roleRefOf(object)) : undefined;

/** What must come sooner or stay longer. A hook that lacks its account lacks it for a purpose, so its rights count too. */
export function mistimedFor(simulation: Simulation, { turn, ref, account }: JudgedWorkload): Manifest[] {
  if (!turn) return [];
  const lacksAccount = turn.lacking.some(({ object }) => object.kind === 'ServiceAccount');
  const bindings = lacksAccount ? bindingsOf(simulation, accountUsername(ref.namespace, account)) : [];
  const rights = bindings.flatMap((binding) => [binding, roleOf(simulation, binding) ?? []].flat());
  return unique([...turn.lacking, ...rights.filter(({ object }) => !turn.find(object))]);
}

/** Whether the objects may become hooks. Helm deletes from an installed release what does, so nothing else may use them. */
export function mayBeRetimed(simulation: Simulation, workload: JudgedWorkload, mistimed: readonly Manifest[]): boolean {
  const sharers = sharersOf(simulation, workload);
  const isOfHooks = workload.account !== 'default' && sharers.every(({ manifest }) => isHook(manifest.object));
  const servesOthers = (manifest: Manifest): boolean => {
    const { object } = manifest;
    if (isBinding(object)) return object.subjects?.length !== 1 || object.subjects[0]?.kind === 'Group';
    if (isRole(object))
      return simulation.manifests.some((each) => roleOf(simulation, each) === manifest && !mistimed.includes(each));
    return simulation.workloads.some((other) => other.scc === nameOf(object) && !sharers.includes(other));
  };
  return mistimed.every((each) => isHook(each.object) || (isOfHooks && !servesOthers(each)));
}

/** The annotations to set on an object, so that it is there for a workload and still for whatever it serves now. */
export function retimingOf(simulation: Simulation, workload: JudgedWorkload, object: KubeObject): [string, string][] {
  const served = isHook(object) ? [workload] : sharersOf(simulation, workload);
  const wanted = annotationsToPrecede(served.map(({ manifest }) => manifest.object));
  if (!isHook(object)) return Object.entries(wanted);
  const [had, weight] = [unique(eventsOf(object)), wanted[HOOK_WEIGHT]];
  const events = unique([...had, ...wanted[HOOK]!.split(',')]);
  const changes: ([string, string] | false)[] = [
    events.length > had.length && [HOOK, events.join()],
    weight !== undefined && weightOf(object) > Number(weight) && [HOOK_WEIGHT, weight],
    weight === undefined && goesOnSuccess(object) && [DELETE_POLICY, BEFORE_CREATION],
  ];
  return changes.filter((change) => change !== false);
}

/** An account for the hook alone, with a copy of each right that the chart gives its present one. */
function ownAccountFor(simulation: Simulation, workload: JudgedWorkload): FixCandidate {
  const { manifest, pod, ref, account } = workload;
  const own = newAccount(simulation, workload, statedNamespace(simulation, manifest));
  const name = nameOf(own);
  const copyOf = ({ object }: Manifest): KubeObject => {
    const { kind, namespace } = refOf(object);
    // The end of a name tells more, since charts begin them all alike.
    const wanted = `${name.slice(0, 30)}-${nameOf(object).slice(-29)}`.replaceAll(/[^a-z\d]+/g, '-');
    return { ...object, metadata: metadataOf(freeName(simulation, wanted, [{ kind, namespace }]), namespace) };
  };
  const copies = bindingsOf(simulation, accountUsername(ref.namespace, account)).flatMap((binding) => {
    const found = roleOf(simulation, binding);
    const role = found && copyOf(found);
    const isLocal = binding.object.metadata.namespace === ref.namespace;
    const subjects = [{ kind: 'ServiceAccount', name, ...(!isLocal && { namespace: ref.namespace }) }];
    const roleRef = { ...(binding.object['roleRef'] as object), ...(role && { name: nameOf(role) }) };
    return [...(role ? [role] : []), { ...copyOf(binding), roleRef, subjects }];
  });
  const objects = [...new Map([own, ...copies].map((object) => [refKey(refOf(object)), object])).values()];
  return {
    summary: `run it as a new account ${name}, a hook with ${copies.length > 0 ? 'the rights' : 'the settings'} of ${account}`,
    edits: [
      setField(pod, ['spec', 'serviceAccountName'], name),
      ...(pod.object.spec.serviceAccount ? [setField(pod, ['spec', 'serviceAccount'], name)] : []),
      ...objects.map((object) => addBeside(manifest, object)),
    ],
    widensAccess: copies.length > 0,
  };
}

/** The ways to have a workload's account and grants exist when Helm creates it. */
export function* inTime(simulation: Simulation, workload: JudgedWorkload): Generator<FixCandidate> {
  const mistimed = mistimedFor(simulation, workload);
  if (mistimed.length === 0 || workload.isOperand) return;
  if (mayBeRetimed(simulation, workload, mistimed)) {
    const edits = mistimed.flatMap((each): Edit[] =>
      retimingOf(simulation, workload, each.object).map(([key, value]) =>
        setField(each, ['metadata', 'annotations', key], value),
      ),
    );
    const widensAccess = mistimed.some(({ object }) => object.kind !== 'ServiceAccount');
    yield { summary: `with hook annotations, have ${titlesOf(mistimed)} there in time`, edits, widensAccess };
  }
  if (isHook(workload.manifest.object) && mistimed[0]?.object.kind === 'ServiceAccount')
    yield ownAccountFor(simulation, workload);
}
