import { heldByObject } from '../../core/contents.js';
import { isCsv } from '../../simulate/olm/csv.js';
import type { LeftOut } from '../../simulate/olm/left-out.js';
import type { Simulation } from '../../simulate/simulation.js';
import type { UnjudgedObject } from '../../simulate/unjudged.js';

/** For an audit: the objects that OLM leaves out for these reasons, and that would bring pods or rights if it did not. */
export function unjudgedFor(
  { expanded }: Simulation,
  reasons: readonly LeftOut['why'][],
  words: Pick<UnjudgedObject, 'reason' | 'help'>,
): UnjudgedObject[] {
  return expanded.leftOut.flatMap(({ manifest, why, isKept }) => {
    if (isKept || !reasons.includes(why)) return [];
    const holds = isCsv(manifest.object) ? 'rights' : heldByObject(manifest.object);
    return holds ? { manifest, holds, content: manifest.object, ...words } : [];
  });
}
