import { gathered, groupBy } from '../model/collections.js';
import { sameValue } from '../model/equal.js';
import type { Manifest } from '../model/manifest.js';
import { groupOf, type KubeObject, refKey, refOf } from '../model/object.js';

/** Charts repeat an object for each hook that needs it, and Helm creates and deletes these in turn. */
function comparable(object: KubeObject): unknown {
  return object.metadata.annotations?.['helm.sh/hook'] ? { ...object, metadata: undefined } : object;
}

/** Equal for objects that the server would take for the same. One with a generated name is like no other. */
export function identityOf(object: KubeObject): unknown {
  return object.metadata.name ? `${groupOf(object.apiVersion)}/${refKey(refOf(object))}` : object;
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
    distinct: gathered(groups, (versions) => versions),
    conflicts: groups.filter((versions) => versions.length > 1),
  };
}
