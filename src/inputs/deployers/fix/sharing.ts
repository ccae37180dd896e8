// A change for one deployed install must do no harm to those that share a file with it.
import { resolve } from 'node:path';
import type { EditFailure, EditSession } from '../../../core/editor.js';
import { sameValue } from '../../../core/equal.js';
import type { Install } from '../../../core/install.js';
import { contains } from '../../../host/checked-tree.js';
import { realPathOf } from '../../../host/paths.js';
import { unaskedFailure } from '../../kustomize/fix/other-overlays.js';
import { type Kustomization, layersOf } from '../../kustomize/tree.js';
import { isDeployer } from '../../parsing/deployers.js';
import { hasKustomization } from '../folder.js';
import type { Route } from '../route.js';
import type { Drafted } from './drafted.js';

/** The folders from which a deployer's object is read. */
export function foldersOf(holder: Route['holder']): string[] {
  const paths =
    typeof holder === 'string'
      ? [resolve(holder)]
      : holder.deployed.sources.flatMap((each) => (each.type === 'folder' ? each.path : []));
  return paths.map(realPathOf);
}

/** A kustomization that builds a changed file, and that the run has not followed. */
export function unfollowed(readers: readonly Kustomization[], { all }: Route): EditFailure | undefined {
  const roots = all.flatMap((route) => [...foldersOf(route), ...foldersOf(route.holder)]);
  const isFollowed = ({ folder }: Kustomization): boolean =>
    roots.some((root) => root === folder || (contains(root, folder) && !hasKustomization(root)));
  const known = new Set(readers.filter(isFollowed).flatMap((each) => layersOf(each)));
  const other = readers.find((each) => !known.has(each));
  return other && unaskedFailure(other);
}

/** What a deployer's object or its values become is judged in the install that it asks for. */
const objectsOf = ({ manifests }: Install): unknown[] =>
  manifests.map(({ object }) => object).filter((object) => !isDeployer(object) && object.kind !== 'ConfigMap');

/** Another install may change only if it needs that very change. */
export async function harmToOthers(
  route: Route,
  [start, next]: [Drafted, Drafted],
  { objectionTo }: EditSession,
  addsToHolder: boolean,
): Promise<EditFailure | undefined> {
  for (const other of route.all) {
    if (other === route || (addsToHolder && other === route.holder) || !(await next.mayDiffer(other, start))) continue;
    const { deployed } = other;
    const [before, after] = await Promise.all([start.outcome(other), next.outcome(other)]);
    if (!before?.install)
      return { editFailure: `${deployed.name} shares the file, and is not judged, so the change might harm it` };
    if (!after?.install || after.problems.length > before.problems.length || after.whys.length > before.whys.length)
      return { editFailure: `${deployed.name} shares the file, and would no longer render` };
    if (sameValue(objectsOf(before.install), objectsOf(after.install))) continue;
    const objection = await objectionTo({ ...before.install, deployed }, { ...after.install, deployed });
    if (objection) return { editFailure: `${deployed.name} would change too, and ${objection}` };
  }
  return undefined;
}
