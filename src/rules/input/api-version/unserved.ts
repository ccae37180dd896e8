import { groupBy, memoize } from '../../../core/collections.js';
import type { Manifest } from '../../../core/manifest.js';
import { groupOf, type KubeObject } from '../../../k8s/object.js';
import { removedPlatformApi } from '../../../releases/discovery.js';
import { groupedVersionOf, type KubernetesApi, kubernetesApis } from '../../../releases/resources.js';
import { isJudged, isSccOfAnyVersion } from '../../../simulate/expand.js';
import { perSimulation, type Simulation } from '../../../simulate/simulation.js';

/** An object of a built-in kind, in an API version that the cluster does not serve it in. */
export interface Unserved {
  manifest: Manifest;
  /** Unset if Kubernetes never had the kind in that version. */
  written?: Pick<KubernetesApi, 'served'>;
  /** Whether a later release is the first to serve it as written. */
  isEarly: boolean;
  /** The version to write on this release; unset if it has the kind in none. */
  replacement?: string;
  /** Every version that Kubernetes has or had of the kind, the preferred one first. */
  versions: readonly KubernetesApi[];
}

export const PLACEHOLDER = /[$<{]/;

const indexOf = memoize((apis: readonly KubernetesApi[]) => ({
  byKind: groupBy(apis, ({ kind }) => kind),
  groups: new Set(apis.map(({ group }) => group)),
}));

/** Whether an object is meant as a built-in kind. The group of a custom resource has a dot, and is not Kubernetes' own. */
export function isBuiltIn({ apiVersion, kind }: KubeObject): boolean {
  const { byKind, groups } = indexOf(kubernetesApis());
  const group = groupOf(apiVersion);
  if (group.includes('.')) return groups.has(group) && byKind.has(kind);
  return byKind.has(kind) || groupedVersionOf(kind) !== undefined;
}

/** An operand is rendered for the newest release alone, and its template may choose an older version on the others. */
function mayRenderOtherwise({ expanded, release, operands }: Simulation, manifest: Manifest): boolean {
  const isOlder = release.name !== expanded.settings.releases.at(-1);
  return (
    isOlder && operands.has(manifest) && Boolean(manifest.origin.document.isRendered) && !isJudged(manifest.object)
  );
}

/** Each of these went on as `v1` of its group. Before its first release, an add-on may have brought the kind. */
function removedFromPlatform({ release }: Simulation, manifest: Manifest): Unserved[] {
  const served = removedPlatformApi(manifest.object);
  if (!served || release.kubernetesMinor <= served.last) return [];
  const replacement = `${groupOf(manifest.object.apiVersion)}/v1`;
  return [{ manifest, written: { served }, isEarly: false, replacement, versions: [] }];
}

function unservedOf(simulation: Simulation, manifest: Manifest): Unserved[] {
  const { state, refused, release } = simulation;
  const { object } = manifest;
  const { apiVersion, kind } = object;
  if (state.kinds.find(object) || isSccOfAnyVersion(object)) return [];
  if (!isBuiltIn(object)) return removedFromPlatform(simulation, manifest);
  if (PLACEHOLDER.test(apiVersion) && !refused.has(manifest)) return [];
  const versions = indexOf(kubernetesApis()).byKind.get(kind) ?? [];
  const served = versions.filter((each) => state.kinds.find(each));
  const nearest = served.find(({ group }) => group === groupOf(apiVersion)) ?? served[0];
  const written = versions.find((each) => each.apiVersion === apiVersion);
  const isEarly = release.kubernetesMinor < (written?.served?.first ?? 0);
  if (isEarly && mayRenderOtherwise(simulation, manifest)) return [];
  return [{ manifest, written, isEarly, replacement: nearest?.apiVersion ?? groupedVersionOf(kind), versions }];
}

export function unservedIn(simulation: Simulation): Unserved[] {
  return perSimulation(simulation, ['unserved'], () =>
    simulation.manifests.flatMap((manifest) => unservedOf(simulation, manifest)),
  );
}
