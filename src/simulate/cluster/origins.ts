import { memoize } from '../../core/collections.js';
import { sameValue } from '../../core/equal.js';
import type { Manifest } from '../../core/manifest.js';
import { type KubeObject, objectKey, type ObjectRef, refKey } from '../../k8s/object.js';
import { isBinding } from '../../k8s/rbac.js';
import { isScc } from '../../k8s/scc.js';
import { type Release, releaseOf } from '../../releases/release.js';
import { olmGrantAt } from '../olm/own-grants.js';
import type { Simulation } from '../simulation.js';

const defaultsByKey = memoize(
  ({ defaults: { sccs, roles, bindings } }: Release): Map<string, KubeObject> =>
    new Map([...sccs, ...roles, ...bindings].map((object) => [objectKey(object), object])),
);

function holdersOf(object: KubeObject): string[] {
  if (isScc(object)) return [...(object.users ?? []), ...(object.groups ?? [])].sort();
  return isBinding(object)
    ? (object.subjects ?? []).map(({ kind, namespace = '', name }) => `${kind} ${namespace} ${name}`).sort()
    : [];
}

/** Where an object that the cluster had before the install is written. */
export function foreignOrigin({ manifestOf, originOf, expanded }: Simulation, ref: ObjectRef): Manifest | undefined {
  return manifestOf(ref) ? undefined : (originOf(ref) ?? expanded.settings.cluster?.manifestOf(ref));
}

/** Where a grant is written: in the input or beside it, or else in the saved cluster. Nowhere if it is just the release's default. */
export function grantOrigin(simulation: Simulation, ref: ObjectRef): Manifest | undefined {
  const own = simulation.originOf(ref) ?? olmGrantAt(simulation, ref);
  const { cluster } = simulation.expanded.settings;
  const found = cluster?.find(ref);
  if (own || !cluster || !found) return own;
  const preset = defaultsByKey(releaseOf(cluster.own.name)).get(refKey(ref));
  return preset && sameValue(holdersOf(preset), holdersOf(found)) ? undefined : cluster.manifestOf(ref);
}
