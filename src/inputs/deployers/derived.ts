// A deployer changes what was rendered. Each object keeps its origin, so the source's own trace and editor still work.
import type { Editor } from '../../core/editor.js';
import { sameValue } from '../../core/equal.js';
import type { InputError, Install } from '../../core/install.js';
import { type Manifest, type Place, placeOf } from '../../core/manifest.js';
import { type FieldPath, startsWith, valueAt } from '../../k8s/field-path.js';
import { isRecord, type KubeObject } from '../../k8s/object.js';
import { allManifestsOf } from './merged.js';

export type Transform = (manifests: Manifest[]) => Promise<Manifest[] | InputError>;

/** The manifest with another object. The fields that differ are put down to the place that `at` gives. */
export function changedTo(manifest: Manifest, object: KubeObject, at: (path: FieldPath) => Place): Manifest {
  const moved: { path: FieldPath; to: Place }[] = [];
  const compare = (before: unknown, after: unknown, from: FieldPath, path: FieldPath): void => {
    if (Array.isArray(before) && Array.isArray(after)) {
      for (const [index, item] of after.entries()) {
        // A strategic merge puts the items that it names first.
        const name = valueAt(item, ['name']);
        const old = name === undefined ? index : before.findIndex((each) => valueAt(each, ['name']) === name);
        compare(before[old], item, [...from, old], [...path, index]);
      }
    } else if (isRecord(before) && isRecord(after)) {
      for (const [key, child] of Object.entries(after)) compare(before[key], child, [...from, key], [...path, key]);
    } else if (!sameValue(before, after)) return void moved.push({ path, to: at(path) });
    const isOwn =
      from.at(-1) === path.at(-1) &&
      !manifest.moved?.some((each) => each.path.length === from.length && startsWith(from, each.path));
    if (!isOwn) moved.push({ path, to: placeOf(manifest, from) });
  };
  compare(manifest.object, object, [], []);
  return { object, origin: manifest.origin, moved };
}

function derivedEditor(inner: Editor, install: Install, transform: Transform, places: readonly Place[]): Editor {
  const isDeployers = ({ document, path }: Place): boolean =>
    places.some((at) => at.document === document && startsWith(path, at.path));
  return {
    install,
    changes: inner.changes,
    commands: inner.commands,
    async with(edits) {
      if (edits.some((edit) => 'place' in edit && isDeployers(edit.place)))
        return { editFailure: 'a patch of the deployer sets the field' };
      const own = new Set(allManifestsOf(inner.install).map(({ origin }) => origin.document));
      if (edits.some((edit) => 'place' in edit && edit.place.document.trace && !own.has(edit.place.document)))
        return { editFailure: 'a component of the deployer adds the object' };
      const next = await inner.with(edits);
      if ('editFailure' in next) return next;
      const again = await transformed(next.install, transform);
      if ('message' in again) return { editFailure: 'the patches of the deployer would no longer apply' };
      const { manifests, renderings, files, trace } = again;
      return derivedEditor(next, { ...install, manifests, renderings, files, trace }, transform, places);
    },
  };
}

async function transformed(install: Install, transform: Transform): Promise<Install | InputError> {
  const manifests = await transform(install.manifests);
  if ('message' in manifests) return manifests;
  const renderings = [];
  for (const rendering of install.renderings ?? []) {
    const own = rendering.manifests === install.manifests ? manifests : await transform(rendering.manifests);
    if ('message' in own) return own;
    renderings.push({ ...rendering, manifests: own });
  }
  return { ...install, manifests, renderings: install.renderings && renderings };
}

/** The install after a transform. `places` are the deployer's own, to which the transform puts fields down. */
export async function derived(
  source: Install,
  transform: Transform,
  places: readonly Place[] = [],
): Promise<Install | InputError> {
  const install = await transformed(source, transform);
  const { openEditor } = source;
  if ('message' in install || !openEditor) return install;
  return {
    ...install,
    openEditor: async (session) => derivedEditor(await openEditor(session), install, transform, places),
  };
}

/** The install with more fields, which it keeps through the edits of `fix`. */
export function withFields(source: Install, fields: Partial<Install>): Install {
  const wrapped = (editor: Editor): Editor => ({
    ...editor,
    install: { ...editor.install, ...fields },
    with: (edits) => editor.with(edits).then((next) => ('editFailure' in next ? next : wrapped(next))),
    narrowed:
      editor.narrowed && (() => editor.narrowed!().then((next) => ('editFailure' in next ? next : wrapped(next)))),
    variants:
      editor.variants &&
      async function* (parts) {
        for await (const variant of editor.variants!(parts)) yield { ...variant, editor: wrapped(variant.editor) };
      },
  });
  const { openEditor } = source;
  return { ...source, ...fields, openEditor: openEditor && (async (session) => wrapped(await openEditor(session))) };
}
