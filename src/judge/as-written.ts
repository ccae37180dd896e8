import { startsWith, valueAt } from '../model/field-path.js';
import { type Manifest, type Place, placeOf } from '../model/manifest.js';
import type { Scene } from './scene.js';

/** A field as the input has it, before namespaces are settled and parameters filled in. */
export function writtenAt({ plan }: Scene, { document, path }: Place): unknown {
  const renderings = plan.install.renderings?.flatMap(({ manifests }) => manifests) ?? [];
  const holder = [...plan.install.manifests, ...renderings].find(
    ({ origin }) => origin.document === document && startsWith(path, origin.path),
  );
  return holder && valueAt(holder.object, path.slice(holder.origin.path.length));
}

/** The namespace that an object states. What is added for it states the same, or none. */
export function statedNamespace(scene: Scene, manifest: Manifest): string | undefined {
  const stated = scene.plan.bundle ? undefined : writtenAt(scene, placeOf(manifest, ['metadata', 'namespace']));
  return typeof stated === 'string' && stated ? stated : undefined;
}
