import { writtenValue } from '../judge/as-written.js';
import type { JudgedWorkload, Scene } from '../judge/scene.js';
import { uniqueBy } from '../model/collections.js';
import { startsWith } from '../model/field-path.js';
import { type Manifest, placeOf } from '../model/manifest.js';
import type { ObjectRef } from '../model/object.js';
import type { Release } from '../releases/release.js';

/** A workload's account as the input names it, which in a Template may be by a parameter. */
export function statedAccount(scene: Scene, { pod, account }: JudgedWorkload): string {
  const stated = ['serviceAccountName', 'serviceAccount'].map((field) =>
    writtenValue(scene, placeOf(pod, ['spec', field])),
  );
  return stated.find((name): name is string => typeof name === 'string' && name !== '') ?? account;
}

export function releasesOf(scenes: readonly Scene[]): Release[] {
  return uniqueBy(
    scenes.map(({ release }) => release),
    ({ name }) => name,
  );
}

/** Whether it is one of the objects that OLM makes out of the CSV. */
export function isFromCsv({ plan: { bundle } }: Scene, { origin }: Manifest): boolean {
  return (
    origin.document === bundle?.csv.origin.document && startsWith(origin.path, [...bundle.csv.origin.path, 'spec'])
  );
}

/** A name like the one wanted, that no object of these kinds has. */
export function freeName(scene: Scene, wanted: string, refs: readonly Omit<ObjectRef, 'name'>[]): string {
  const stem = wanted.slice(0, 60).replace(/[^a-z\d]+$/, '');
  const isTaken = (name: string): boolean =>
    refs.some(
      (ref) => scene.manifestOf({ ...ref, name }) ?? (ref.namespace === undefined && scene.state.sccs.get(name)),
    );
  let name = stem;
  for (let count = 2; isTaken(name); count++) name = `${stem}-${count}`;
  return name;
}
