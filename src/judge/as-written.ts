import { groupBy, remembered } from '../model/collections.js';
import { startsWith, valueAt } from '../model/field-path.js';
import type { Install } from '../model/install.js';
import { type Manifest, type Place, placeOf } from '../model/manifest.js';
import type { Scene } from './scene.js';

const byDocument = remembered(({ manifests, renderings = [] }: Install) =>
  groupBy([...manifests, ...renderings.flatMap((each) => each.manifests)], ({ origin }) => origin.document),
);

/** A field as the input has it, before namespaces are settled and parameters filled in. */
export function writtenValue({ plan }: Scene, { document, path }: Place): unknown {
  const holder = byDocument(plan.install)
    .get(document)
    ?.find(({ origin }) => startsWith(path, origin.path));
  return holder && valueAt(holder.object, path.slice(holder.origin.path.length));
}

/** The namespace that an object states. What is added for it states the same, or none. */
export function statedNamespace(scene: Scene, manifest: Manifest): string | undefined {
  const stated = scene.plan.bundle ? undefined : writtenValue(scene, placeOf(manifest, ['metadata', 'namespace']));
  return typeof stated === 'string' && stated ? stated : undefined;
}
