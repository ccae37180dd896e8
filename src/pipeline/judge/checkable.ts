import { isDefinition } from '../../admission/state/cluster-state.js';
import type { KubeObject } from '../../k8s/object.js';
import { hasRemovedVersion } from '../../releases/discovery.js';
import { groupedVersionOf } from '../../releases/resources.js';
import { isBuiltIn } from '../../rules/input/api-version/unserved.js';
import { guardOf } from '../../rules/platform/owned-crd/rule.js';
import type { Judgement } from './judgement.js';

/** Core objects and today's CRDs are the same on every release, so a folder of those alone is likely the wrong one. */
function dependsOnRelease(object: KubeObject): boolean {
  const { apiVersion, kind } = object;
  if (isDefinition(object)) return apiVersion !== 'apiextensions.k8s.io/v1' || guardOf(object) !== undefined;
  return apiVersion !== 'v1' && (isBuiltIn(object) || groupedVersionOf(kind) === apiVersion || hasRemovedVersion(kind));
}

/** `check` and `fix` also judge objects that hold no pod and no right, such as an Ingress. */
export function isCheckable(judgement: Judgement): boolean {
  return (
    judgement.hasSubstance ||
    judgement.expanded.manifests.some(({ object }) => dependsOnRelease(object)) ||
    judgement.findings.some(({ severity }) => severity === 'error')
  );
}
