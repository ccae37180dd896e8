import type { Manifest } from '../../core/manifest.js';
import { groupOf, objectKey, refKey } from '../../k8s/object.js';
import { conform, type Shape } from '../../k8s/shape.js';
import { withNamespace } from '../../simulate/namespaces.js';
import type { Simulation } from '../../simulate/simulation.js';
import type { FixRequest } from '../fixing/fix-candidate.js';

export interface WithSpec<Spec> {
  manifest: Manifest;
  spec: Spec;
}

/** The objects of a networking kind, with their specs. One whose types the server would refuse is left out. */
export function networkingObjects<Spec>(manifests: readonly Manifest[], kind: string, shape: Shape): WithSpec<Spec>[] {
  return manifests.flatMap((manifest) => {
    const { object } = manifest;
    if (object.kind !== kind || !['networking.k8s.io', 'extensions'].includes(groupOf(object.apiVersion))) return [];
    const { value, wrongTypes } = conform(object['spec'] ?? {}, shape);
    return wrongTypes.length > 0 ? [] : { manifest, spec: value as Spec };
  });
}

/** All that `--with` gives. The simulation stores only the kinds that admission reads. */
export function alreadyOnCluster({ expanded: { settings, namespace }, state }: Simulation): Manifest[] {
  return (settings.existing ?? []).map((manifest) => withNamespace(manifest, state.kinds, namespace, false));
}

/** Whether it is the finding's object. An operand is written by another program, and is not edited. */
export function isToMend({ simulation, finding: { object } }: FixRequest, manifest: Manifest): boolean {
  return object !== undefined && objectKey(manifest.object) === refKey(object) && !simulation.operands.has(manifest);
}
