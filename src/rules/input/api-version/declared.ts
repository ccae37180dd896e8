import { compareReleases } from '../../../releases/names.js';
import type { Simulation } from '../../../simulate/simulation.js';
import { declaredInCsv, declaredLimits } from '../../olm/blocks-upgrade/declared.js';
import { excludingLimit } from '../bundle-release/rule.js';

/** What a bundle declares, if that leaves out the release. */
export function declaredInstead({ expanded, release }: Simulation): string | undefined {
  if (!expanded.bundle) return undefined;
  const [limit] = declaredLimits(expanded, declaredInCsv(expanded.bundle.csv) ?? []);
  const newest = /\d+\.\d+/.exec(limit?.json ?? '')?.[0];
  return newest && compareReleases(release.name, newest) > 0
    ? `OpenShift up to ${newest}`
    : excludingLimit(expanded, release)?.declared;
}
