// Tells apart the ways to install one thing, such as `cluster-wide.yaml` and `namespaced.yaml`.
import { posix } from 'node:path';
import { groupBy } from '../../core/collections.js';
import { grantsRights } from '../../core/contents.js';
import { fileOfManifest, type Manifest } from '../../core/manifest.js';
import { refKey, refOf } from '../../k8s/object.js';
import { isSelfContained } from '../parsing/object-tests.js';

/** Each is judged with the files that they share, so their number is bounded. */
const MAX_ALTERNATIVES = 16;
const SHARED_KINDS = ['ServiceAccount', 'Namespace', 'CustomResourceDefinition', 'CSIDriver'];

interface Alternative {
  name: string;
  manifests: Manifest[];
  /** Adds the accounts and grants that it does not define itself, such as an SCC in a file beside it. */
  complete: (shared: readonly Manifest[]) => Manifest[];
}

const keyOf = ({ object }: Manifest): string => refKey(refOf(object));

/** The grants that another file or folder defines differently. Of those, only one would count. */
function contested(manifests: readonly Manifest[], placeOf: (manifest: Manifest) => string): Set<Manifest> {
  const grants = manifests.filter(({ object }) => grantsRights(object));
  const effectOf = ({ object }: Manifest): string => JSON.stringify({ ...object, metadata: undefined });
  const differ = (namesakes: Manifest[]): boolean =>
    new Set(namesakes.map(placeOf)).size > 1 && new Set(namesakes.map(effectOf)).size > 1;
  return new Set([...groupBy(grants, keyOf).values()].filter(differ).flat());
}

function alternativeOf(name: string, manifests: Manifest[]): Alternative {
  const own = new Set(manifests.map(keyOf));
  const isShared = (each: Manifest): boolean =>
    (grantsRights(each.object) || SHARED_KINDS.includes(each.object.kind)) && !own.has(keyOf(each));
  return { name, manifests, complete: (shared) => [...shared.filter(isShared), ...manifests] };
}

/** A found file or folder that is a whole install, and whose grants clash with those of another, is judged on its own. */
export function splitAlternatives(
  loose: Manifest[],
  found: ReadonlySet<string>,
): { alternatives: Alternative[]; rest: Manifest[] } {
  const alternatives: Alternative[] = [];
  let rest = loose;
  for (const placeOf of [fileOfManifest, (each: Manifest) => posix.dirname(fileOfManifest(each))]) {
    const clashing = contested(rest, placeOf);
    const apart = [...groupBy(rest, placeOf)]
      .filter(([, own]) => own.some((each) => clashing.has(each)))
      .filter(([, own]) => own.every((each) => found.has(fileOfManifest(each))) && isSelfContained(own))
      .slice(0, MAX_ALTERNATIVES - alternatives.length);
    alternatives.push(...apart.map(([name, own]) => alternativeOf(name, own)));
    const places = new Set(apart.map(([name]) => name));
    rest = rest.filter((each) => !places.has(placeOf(each)));
  }
  return { alternatives, rest };
}
