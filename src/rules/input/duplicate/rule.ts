import { grantsRights } from '../../../core/contents.js';
import type { RuleResult } from '../../../core/finding.js';
import { fileOfManifest, type Manifest, placeOf } from '../../../core/manifest.js';
import { counted } from '../../../core/phrases.js';
import { refOf, titleOf } from '../../../k8s/object.js';
import { addOnKindOf, workloadKindOf } from '../../../k8s/workload.js';
import { isJudged } from '../../../simulate/expand.js';
import type { Simulation } from '../../../simulate/simulation.js';
import type { UnjudgedObject } from '../../../simulate/unjudged.js';
import type { Rule } from '../../rule.js';

const NAME = ['metadata', 'name'];
const HELP = 'keep one; if they are alternatives, check each on its own or leave one out with --exclude';

function conflict(versions: readonly Manifest[]): RuleResult {
  const last = versions.at(-1) as Manifest;
  const object = refOf(last.object);
  return {
    title: `${titleOf(object)} has ${versions.length} different definitions`,
    label:
      (workloadKindOf(last.object) ?? addOnKindOf(last.object))
        ? 'each was judged, but only one can be installed'
        : 'this one, the last, was used',
    help: HELP,
    subject: object.kind,
    place: placeOf(last, NAME),
    related: versions.slice(0, -1).map((version) => ({ place: placeOf(version, NAME), message: 'also defined here' })),
    object,
  };
}

function oneNote([first, ...others]: readonly Manifest[][], label: string): RuleResult[] {
  const more = others.length > 0 ? `, as with ${counted(others.length, 'other name')}` : '';
  return first ? [{ ...conflict(first), severity: 'note', label: label + more }] : [];
}

const overwrittenGrants = ({ conflicts }: Simulation): UnjudgedObject[] =>
  conflicts
    .filter((versions) => versions.some(({ object }) => grantsRights(object)))
    .map((versions) => ({
      manifest: versions[0]!,
      holds: 'rights',
      reason: 'another definition of that name was judged in its place',
      help: 'judge each on its own, or leave one out with --exclude',
      content: versions.map(({ object }) => object),
    }));

export const duplicate: Rule<'input/duplicate'> = {
  id: 'input/duplicate',
  level: 'warning',
  summary: 'Different objects of one install share a name.',
  hidesRights: true,
  *check({ conflicts: all, expanded }) {
    // Files that were only found in a repository are as a rule alternatives, of which a user applies one.
    const areAlternatives = (versions: Manifest[]): boolean => {
      // So are policies, which their placements send to different clusters.
      if (versions.some(({ origin }) => expanded.policyOf.has(origin))) return true;
      const files = new Set(versions.map(fileOfManifest));
      return files.size === versions.length && [...files].some((file) => expanded.install.foundFiles?.has(file));
    };
    const conflicts = all.filter((versions) => !areAlternatives(versions));
    const bearsOnVerdicts = (versions: Manifest[]): boolean =>
      versions.some(
        ({ object }) => (isJudged(object) && object.kind !== 'CustomResourceDefinition') || addOnKindOf(object),
      );
    yield* conflicts.filter(bearsOnVerdicts).map(conflict);
    yield* oneNote(
      all.filter((versions) => areAlternatives(versions) && bearsOnVerdicts(versions)),
      'they were taken for alternatives',
    );
    // Samples often share names, and no verdict depends on them.
    yield* oneNote(
      conflicts.filter((versions) => !bearsOnVerdicts(versions)),
      'no verdict depends on which is installed',
    );
  },
  unjudgedRights: overwrittenGrants,
};
