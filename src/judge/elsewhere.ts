import { groupBy, remembered } from '../model/collections.js';
import { OTHER_NAMESPACE } from '../model/install.js';
import type { Manifest } from '../model/manifest.js';
import { isNamespace } from '../model/namespace.js';
import type { KubeObject } from '../model/object.js';
import { isBinding } from '../model/rbac.js';
import { isScc } from '../model/scc.js';
import type { Release } from '../releases/release.js';
import { type Plan, planOf } from './plan.js';
import type { JudgedWorkload, Scene, Staging } from './scene.js';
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

const namedByDefaults = remembered(
  ({ defaults: { namespaces, bindings, sccs } }: Release) =>
    new Set([
      ...namespaces.map(({ metadata }) => metadata.name),
      ...[...bindings, ...sccs].flatMap(namespacesNamedBy),
      ...bindings.flatMap(({ metadata }) => metadata.namespace ?? []),
    ]),
);

/** Whether nothing singles out the install's namespace, so that a move to another would only rename it. */
export function movesFreely({ plan, release }: Scene): boolean {
  const { install, settings, namespace, bundle } = plan;
  const isPlain = !install.renderings && !settings.cluster && !settings.installer && !settings.operandsIn;
  if (!isPlain || plan.parameters.length > 0) return false;
  const isEither = (name: string | undefined): boolean => name === namespace || name === OTHER_NAMESPACE;
  // OLM overrules the namespaces of a bundle's objects.
  const singlesOut = ({ object }: Manifest): boolean =>
    (!bundle && isEither(object.metadata.namespace)) || namespacesNamedBy(object).some(isEither);
  return !namedByDefaults(release).has(namespace) && !plan.manifests.some(singlesOut);
}

/** The same install under other circumstances. */
export interface Elsewhere {
  /** It has no workloads, since those that are admitted are not kept. */
  there: Scene;
  /** Each workload of the original scene that is refused there, with itself over there. */
  refused: Map<JudgedWorkload, JudgedWorkload>;
}

function tried(here: Scene, plan: Plan, staging: Staging): Elsewhere {
  const there = stage(plan, staging, []);
  const keyOf = ({ ref }: JudgedWorkload): string => `${ref.kind}/${ref.name}`;
  const waiting = groupBy(here.workloads.toReversed(), keyOf);
  const refused = new Map<JudgedWorkload, JudgedWorkload>();
  for (const manifest of there.manifests) {
    for (const other of judgeWorkload(there, manifest)) {
      const workload = waiting.get(keyOf(other))?.pop();
      if (workload && !other.answer.allowed) refused.set(workload, other);
    }
  }
  return { there, refused };
}

/** None for a chart that could not be rendered for another namespace. */
export function inOtherNamespace(here: Scene): Elsewhere | undefined {
  const { install, settings, namespace } = here.plan;
  const rendering = install.renderings?.find((each) => each.namespace === OTHER_NAMESPACE);
  if (install.renderings && !rendering) return undefined;
  // A parameter that names the namespace would be changed with it.
  const params = Object.fromEntries(
    Object.entries(settings.params).map(([name, value]) => [name, value === namespace ? OTHER_NAMESPACE : value]),
  );
  const moved = planOf(install, { ...settings, namespace: OTHER_NAMESPACE, params }, rendering?.manifests);
  return tried(here, { ...moved, movedFrom: namespace }, here.staging);
}

export function withOtherUidRange(here: Scene): Elsewhere {
  return tried(here, here.plan, { ...here.staging, uidRange: OTHER_UID_RANGE, mcsLevel: OTHER_MCS_LEVEL });
}
