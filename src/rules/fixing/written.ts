import { memoize, uniqueBy } from '../../core/collections.js';
import { type Manifest, placeOf, type SourceDocument } from '../../core/manifest.js';
import { startsWith } from '../../k8s/field-path.js';
import type { ObjectRef } from '../../k8s/object.js';
import type { Release } from '../../releases/release.js';
import { writtenValue } from '../../simulate/as-written.js';
import type { JudgedWorkload, Simulation } from '../../simulate/simulation.js';

/** A workload's account as the input names it, which in a Template may be by a parameter. */
export function statedAccount(simulation: Simulation, { pod, account }: JudgedWorkload): string {
  const stated = ['serviceAccountName', 'serviceAccount'].map((field) =>
    writtenValue(simulation, placeOf(pod, ['spec', field])),
  );
  return stated.find((name): name is string => typeof name === 'string' && name !== '') ?? account;
}

export function releasesOf(simulations: readonly Simulation[]): Release[] {
  return uniqueBy(
    simulations.map(({ release }) => release),
    ({ name }) => name,
  );
}

/** Whether it is one of the objects that OLM makes out of the CSV. */
export function isFromCsv({ expanded: { bundle } }: Simulation, { origin }: Manifest): boolean {
  return (
    origin.document === bundle?.csv.origin.document && startsWith(origin.path, [...bundle.csv.origin.path, 'spec'])
  );
}

/** A name like the one wanted, that no object of these kinds has. */
export function freeName(simulation: Simulation, wanted: string, refs: readonly Omit<ObjectRef, 'name'>[]): string {
  const stem = wanted.slice(0, 60).replace(/[^a-z\d]+$/, '');
  const isTaken = (name: string): boolean =>
    refs.some(
      (ref) =>
        simulation.originOf({ ...ref, name }) ?? (ref.namespace === undefined && simulation.state.sccs.get(name)),
    );
  let name = stem;
  for (let count = 2; isTaken(name); count++) name = `${stem}-${count}`;
  return name;
}

/** A List is one document for all its objects, so it is searched once. */
const hasAnchor = memoize(({ text }: SourceDocument) => /[:-] +&[\w-]/.test(text));

/** `fix` edits no operand and no standard input. Whether it can reach a chart's field or an anchored one, it has to try. */
export function isEditable({ expanded: { install }, operands }: Simulation, manifest: Manifest): boolean {
  const { document } = manifest.origin;
  return !operands.has(manifest) && install.type !== 'chart' && document.file !== '<stdin>' && !hasAnchor(document);
}
