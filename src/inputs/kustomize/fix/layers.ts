import { posix, relative, resolve, sep } from 'node:path';
import { contains, repositoryOf } from '../../../host/checked-tree.js';
import { realPathOf } from '../../../host/paths.js';
import { valueAt } from '../../../k8s/field-path.js';
import type { Sources } from '../sources.js';
import { isGeneratedCsv } from '../stage.js';
import { type Kustomization, layersOf, nameFrom } from '../tree.js';

/** The layers that an object passes through, from the one that lists it to the top. */
export type Chain = readonly Kustomization[];

export const fileOfLayer = ({ name, fileName }: Kustomization): string => posix.join(name, fileName);

export function settingOf({ document }: Kustomization, key: 'namespace' | 'namePrefix' | 'nameSuffix'): string {
  const value = valueAt(document?.value, [key]);
  return typeof value === 'string' ? value : '';
}

export function chainOf({ top, layers }: Sources, file: string): Chain {
  const lists = (layer: Kustomization): boolean =>
    fileOfLayer(layer) === file ||
    layer.references.some(({ role, path }) => role === 'resource' && nameFrom(layer, path) === file);
  const first = layers.find(lists) ?? top;
  const chain = [top];
  for (let layer = top; layer !== first; chain.unshift(layer))
    layer = layer.includes.find((included) => layersOf(included).includes(first)) ?? first;
  return chain;
}

/** Whether it only wraps an operator for OLM, as `config/manifests` of a kubebuilder project does. */
export const isWrapper = (layer: Kustomization): boolean =>
  layer.references.some(isGeneratedCsv) && !settingOf(layer, 'namespace');

/** The chain from its overlay on. A wrapper is no overlay: a change there would miss `make deploy`. */
export function fromOverlay(chain: Chain): Chain {
  return chain.slice(isWrapper(chain.at(-1)!) ? -2 : -1);
}

/**
 * Whether a file is the user's to edit: in the same repository and not vendored. Outside any repository, that is the
 * working directory or the usual reach of an overlay, `../..`.
 */
export function isOwnFile({ top }: Sources, file: string): boolean {
  const path = realPathOf(resolve(file));
  const repository = repositoryOf(top.folder);
  const isVendored = relative(top.folder, path)
    .split(sep)
    .some((step) => ['vendor', 'node_modules', 'third_party'].includes(step));
  if (isVendored || repositoryOf(path) !== repository) return false;
  return [repository ?? process.cwd(), resolve(top.folder, '../..')].some((root) => contains(root, path));
}
