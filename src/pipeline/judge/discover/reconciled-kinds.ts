import { posix } from 'node:path';
import { uniqueBy } from '../../../core/collections.js';
import type { Project } from '../../../inputs/discovery/project.js';
import { ShippedObjects } from '../../../inputs/operands/shipped.js';
import { readWatches, type Watch } from '../../../inputs/operands/watches.js';
import { controllerOfKind, type CustomKind, kindsDefinedBy, ownKindsOf } from '../../../simulate/own-kinds.js';
import type { JudgedWorkload } from '../../../simulate/simulation.js';
import type { Judgement } from '../judgement.js';

async function definedKinds(project: Project): Promise<CustomKind[]> {
  const definitions = await (await project.once(ShippedObjects.of)).written('CustomResourceDefinition');
  const kinds = definitions.flatMap(({ object }) => kindsDefinedBy(object));
  return uniqueBy(kinds, ({ group, kind }) => `${kind}.${group}`);
}

/** The kinds of an install's own CRDs or, if it leaves those to another, the project's kinds that it may watch. */
export async function reconciledKinds(judgement: Judgement, project: Project): Promise<CustomKind[]> {
  const simulation = judgement.distinctSimulations.at(-1)!;
  if (simulation.workloads.length === 0) return [];
  const own = ownKindsOf(judgement.expanded);
  if (own.length > 0 || !simulation.manifests.some(({ object }) => object.kind.endsWith('RoleBinding'))) return own;
  return (await project.once(definedKinds)).filter((kind) => controllerOfKind(simulation, kind));
}

/** How many folders up from an install a file's way parts from it. A project may keep an older operator beside it. */
export function distanceTo({ expanded: { install } }: Judgement, file: string): number {
  const home = install.type === 'manifests' && install.files[0] ? posix.dirname(install.files[0]) : install.name;
  return posix
    .relative(home, file)
    .split('/')
    .filter((step) => step === '..').length;
}

/** An entry of `watches.yaml`, and what runs it in an install. */
export interface RunWatch {
  watch: Watch;
  kind: CustomKind;
  workload: JudgedWorkload;
}

/** The project's watches that a workload of the install runs. Of several files that watch a kind, the nearest counts. */
export async function watchesRunBy(judgement: Judgement, project: Project): Promise<RunWatch[]> {
  const watches = await project.once(readWatches);
  if (watches.length === 0) return [];
  const kinds = await reconciledKinds(judgement, project);
  const depthOf = ({ folder }: Watch): number => folder.path.split(/[/\\]/).length;
  const nearestFirst = watches.toSorted(
    (a, b) => distanceTo(judgement, a.folder.name) - distanceTo(judgement, b.folder.name) || depthOf(a) - depthOf(b),
  );
  return watches.flatMap((watch) => {
    const kind = kinds.find((each) => each.kind === watch.kind && each.group === watch.group);
    if (!kind) return [];
    const nearest = nearestFirst.find((each) => each.kind === watch.kind && each.group === watch.group)!;
    if (nearest.folder.path !== watch.folder.path) return [];
    const workload = controllerOfKind(judgement.distinctSimulations.at(-1)!, kind);
    return workload ? { watch, kind, workload } : [];
  });
}
