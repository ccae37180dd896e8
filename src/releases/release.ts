import { ensure } from '../core/collections.js';
import { type Defaults, defaultsOf } from './defaults.js';
import { compareReleases, kubernetesMinorOf, parseRelease } from './names.js';
import { type ApiResource, resourcesOf } from './resources.js';
import { SAFE_SYSCTLS, SWITCHES, type Switches } from './switches.js';
import { tableOf } from './table.js';

export interface Release {
  name: string;
  /** The `n` of Kubernetes 1.n. */
  kubernetesMinor: number;
  has: Switches;
  safeSysctls: ReadonlySet<string>;
  defaults: Defaults;
  resources: ReadonlyMap<string, ApiResource>;
}

const built = new Map<string, Release>();

export function releaseOf(text: string): Release {
  const name = parseRelease(text);
  const within = (first: string, last = name): boolean =>
    compareReleases(first, name) <= 0 && compareReleases(name, last) <= 0;
  return ensure(built, name, () => {
    const kubernetesMinor = kubernetesMinorOf(name);
    const spans: [string, readonly [string, string?]][] = Object.entries(SWITCHES);
    return {
      name,
      kubernetesMinor,
      has: Object.fromEntries(spans.map(([key, span]) => [key, within(...span)])) as Switches,
      safeSysctls: new Set(Object.entries(SAFE_SYSCTLS).flatMap(([first, names]) => (within(first) ? names : []))),
      defaults: defaultsOf(tableOf(name)),
      resources: resourcesOf(kubernetesMinor),
    };
  });
}
