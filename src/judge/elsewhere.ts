import { ensure, groupBy } from '../model/collections.js';
import { OTHER_NAMESPACE } from '../model/install.js';
import type { Manifest } from '../model/manifest.js';
import { isNamespace } from '../model/namespace.js';
import type { KubeObject } from '../model/object.js';
import { isBinding } from '../model/rbac.js';
import { isScc } from '../model/scc.js';
import type { Release } from '../releases/release.js';
import { planOf } from './plan.js';
import type { JudgedWorkload, Scene } from './scene.js';
import { judgeWorkload, stage } from './stage.js';

/** Far from the default range, and from any that a user is likely to give. */
const OTHER_UID_RANGE = '1873210000/10000';
const OTHER_MCS_LEVEL = 's0:c418,c168';

/** The labels and annotations of a Namespace that admission reads. */
const ADMISSION_SETTING = /sa\.scc\.|run-level|pod-?security/i;

/** The namespaces that an object sets up for admission, or whose accounts it names. */
function namespacesNamedBy(object: KubeObject): string[] {
  if (isNamespace(object)) {
    const { name, labels, annotations } = object.metadata;
    return Object.keys({ ...labels, ...annotations }).some((key) => ADMISSION_SETTING.test(key)) ? [name] : [];
  }
  const subjects = isBinding(object) ? (object.subjects ?? []) : [];
  const names = isScc(object)
    ? [object.users ?? [], object.groups ?? []].flat()
    : subjects.map(({ name = '' }) => name);
  return [
    ...subjects.flatMap(({ namespace }) => namespace ?? []),
    ...names.flatMap((name) => /^system:serviceaccounts?:([^:]*)/.exec(name)?.[1] ?? []),
  ];
}

const namedByDefaults = new WeakMap<Release, ReadonlySet<string>>();

function isNamedByDefaults(release: Release, namespace: string): boolean {
  const { namespaces, bindings, sccs } = release.defaults;
  const named = (): Set<string> =>
    new Set([
      ...namespaces.map(({ metadata }) => metadata.name),
      ...[...bindings, ...sccs].flatMap(namespacesNamedBy),
      ...bindings.flatMap(({ metadata }) => metadata.namespace ?? []),
    ]);
  return ensure(namedByDefaults, release, named).has(namespace);
}

/** Whether nothing singles out the install's namespace, so that a move to another would only rename it. */
export function movesFreely({ plan, release }: Scene): boolean {
  const { install, settings, namespace, bundle } = plan;
  const isPlain = !install.renderings && !settings.cluster && !settings.installer && !settings.operandsIn;
  if (!isPlain || plan.parameters.length > 0) return false;
  const isEither = (name: string | undefined): boolean => name === namespace || name === OTHER_NAMESPACE;
  // OLM overrules the namespaces of a bundle's objects.
  const singlesOut = ({ object }: Manifest): boolean =>
    (!bundle && isEither(object.metadata.namespace)) || namespacesNamedBy(object).some(isEither);
  return !isNamedByDefaults(release, namespace) && !plan.manifests.some(singlesOut);
}

/** The same install in another namespace, with no workload judged yet. None for a chart that could not be rendered for one. */
export function inOtherNamespace({ plan, staging }: Scene): Scene | undefined {
  const { install, settings, namespace } = plan;
  const rendering = install.renderings?.find((each) => each.namespace === OTHER_NAMESPACE);
  if (install.renderings && !rendering) return undefined;
  // A parameter that names the namespace would be changed with it.
  const params = Object.fromEntries(
    Object.entries(settings.params).map(([name, value]) => [name, value === namespace ? OTHER_NAMESPACE : value]),
  );
  const moved = planOf(install, { ...settings, namespace: OTHER_NAMESPACE, params }, rendering?.manifests);
  return stage({ ...moved, movedFrom: namespace }, staging, []);
}

export function withOtherUidRange({ plan, staging }: Scene): Scene {
  return stage(plan, { ...staging, uidRange: OTHER_UID_RANGE, mcsLevel: OTHER_MCS_LEVEL }, []);
}

/** Pairs each workload that another scene refuses with itself over there. What is admitted there is not kept. */
export function refusedThere(here: Scene, there: Scene): Map<JudgedWorkload, JudgedWorkload> {
  const keyOf = ({ ref }: JudgedWorkload): string => `${ref.kind}/${ref.name}`;
  const waiting = groupBy(here.workloads.toReversed(), keyOf);
  const pairs = new Map<JudgedWorkload, JudgedWorkload>();
  for (const manifest of there.manifests) {
    for (const other of judgeWorkload(there, manifest)) {
      const workload = waiting.get(keyOf(other))?.pop();
      if (workload && !other.answer.allowed) pairs.set(workload, other);
    }
  }
  return pairs;
}
