import { isDeepStrictEqual } from 'node:util';
import type { Change, Edit } from '../../../core/edit.js';
import type { Manifest, Place } from '../../../core/manifest.js';
import { type FieldPath, startsWith, valueAt } from '../../../k8s/field-path.js';
import type { KubeObject } from '../../../k8s/object.js';
import { isScc } from '../../../k8s/scc.js';
import {
  annotationsToPrecede,
  BEFORE_CREATION,
  DELETE_POLICY,
  eventsOf,
  isAwaited,
  isHook,
  ON_SUCCESS,
} from '../../../simulate/helm/hooks.js';
import type { PathEdit } from '../../../yaml/splice.js';
import { placeOfEdit } from '../../editing/file-editor.js';

/** An edit of a rendered object, in a form that outlasts the rendering. */
export type ObjectEdit = Change & { object: KubeObject; path: FieldPath };

export interface Wanted {
  edits: ObjectEdit[];
  additions: KubeObject[];
}

/** Edits of values, and what a new rendering must show for them to be kept. */
export interface Proposal {
  goals: readonly (ObjectEdit | KubeObject)[];
  edits: PathEdit[];
}

export const isSameObject = (a: KubeObject, b: KubeObject): boolean =>
  a.kind === b.kind && a.metadata.name === b.metadata.name && a.metadata.namespace === b.metadata.namespace;

export function manifestLike(manifests: readonly Manifest[], object: KubeObject): Manifest | undefined {
  return manifests.find((manifest) => isSameObject(manifest.object, object));
}

export function holderOf(manifests: readonly Manifest[], { document, path }: Place): Manifest | undefined {
  return manifests.find(({ origin }) => origin.document === document && startsWith(path, origin.path));
}

/** The annotations that a new object needs to be there for `beside`; none if an ordinary part of the release is. */
function timingFor(object: KubeObject, beside: KubeObject): Record<string, string> | undefined {
  if (!isHook(beside)) return beside.kind === 'Pod' && isScc(object) ? annotationsToPrecede([beside]) : undefined;
  if (!eventsOf(beside).some((event) => /^pre-(?:install|upgrade|rollback)|^post-delete/.test(event))) return undefined;
  // Helm does not uninstall hooks, so a grant would outlast the release.
  const isPassing = isAwaited(beside) && object.kind !== 'ServiceAccount';
  return {
    ...annotationsToPrecede([beside]),
    ...(isPassing && { [DELETE_POLICY]: `${BEFORE_CREATION},${ON_SUCCESS}` }),
  };
}

/** A new object follows the release into any namespace. */
function asPartOfRelease(object: KubeObject, beside: KubeObject, releaseNamespace: string): KubeObject {
  const { namespace, ...metadata } = object.metadata;
  const timing = timingFor(object, beside);
  return {
    ...object,
    metadata: {
      ...metadata,
      ...(namespace && namespace !== releaseNamespace && { namespace }),
      ...(timing && { annotations: { ...metadata.annotations, ...timing } }),
    },
  };
}

/** Undefined if an edit is for something that the chart does not render. */
export function wantedBy(
  edits: readonly Edit[],
  manifests: readonly Manifest[],
  namespace: string,
): Wanted | undefined {
  const wanted: Wanted = { edits: [], additions: [] };
  for (const edit of edits) {
    const holder = holderOf(manifests, placeOfEdit(edit));
    if (!holder) return undefined;
    if (edit.op === 'add') wanted.additions.push(asPartOfRelease(edit.object, holder.object, namespace));
    else {
      const { place, ...change } = edit;
      wanted.edits.push({ ...change, object: holder.object, path: place.path.slice(holder.origin.path.length) });
    }
  }
  return wanted;
}

export function listAt(root: unknown, path: FieldPath): unknown[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value : [];
}

/** Whether a new rendering shows the edit. To the API server, a null field is an absent one. */
export function isMade(edit: ObjectEdit, manifests: readonly Manifest[]): boolean {
  const object = manifestLike(manifests, edit.object)?.object;
  if (!object) return false;
  if (edit.op !== 'append')
    return isDeepStrictEqual(valueAt(object, edit.path) ?? null, edit.op === 'set' ? edit.value : null);
  const items = listAt(object, edit.path);
  return [...listAt(edit.object, edit.path), edit.value].every((item) =>
    items.some((other) => isDeepStrictEqual(item, other)),
  );
}
