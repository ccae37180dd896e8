import { groupBy } from '../core/collections.js';
import { sameValue } from '../core/equal.js';
import type { Manifest } from '../core/manifest.js';
import { groupOf, type KubeObject, objectKey } from '../k8s/object.js';
import { isHook } from './helm/hooks.js';

/** Charts repeat an object for each hook that needs it, and Helm creates and deletes these in turn. */
function comparable(object: KubeObject): unknown {
  return isHook(object) ? { ...object, metadata: undefined } : object;
}

/** Equal for objects that the server would take for the same. One with a generated name is like no other. */
export function identityOf(object: KubeObject): unknown {
  return object.metadata.name ? `${groupOf(object.apiVersion)}/${objectKey(object)}` : object;
}

/** Drops exact repeats, and gathers the different objects that share a name. */
export function withoutRepeats(manifests: readonly Manifest[]): { distinct: Manifest[]; conflicts: Manifest[][] } {
  const groups = [...groupBy(manifests, ({ object }) => identityOf(object)).values()].map((same) => {
    if (same.length === 1) return same;
    const versions: Manifest[] = [];
    for (const manifest of same) {
      if (!versions.some(({ object }) => sameValue(comparable(object), comparable(manifest.object))))
        versions.push(manifest);
    }
    return versions;
  });
  return {
    distinct: groups.flat(),
    conflicts: groups.filter((versions) => versions.length > 1),
  };
}
