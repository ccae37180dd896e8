// Asks what a deployer would install. Nothing is rendered yet.
import { unique } from '../../core/collections.js';
import type { DeployContext, DeployedInstall, Followed } from '../../core/deployed.js';
import type { Manifest } from '../../core/manifest.js';
import { clipped } from '../../core/phrases.js';
import { valueAt } from '../../k8s/field-path.js';
import { nameOf } from '../../k8s/object.js';
import { scalarAt } from '../parsing/rendered.js';
import { DEPLOYERS } from './all.js';
import { inNamespace } from './entry-points.js';
import { normalisedUrl, type Repository } from './repository.js';
import type { Route } from './route.js';

/** A deployer that is still to be followed. */
export interface Pending {
  manifest: Manifest;
  holder: Route['holder'];
  cluster: string;
  repository: Repository;
  /** What is applied along with it. */
  beside: readonly Manifest[];
  /** Where the namespace of those objects is not written. */
  namespace?: string;
  /** Tried in turn, if its sources are not in `repository`. */
  otherRoots?: Repository[];
  depth: number;
  /** Where the outcome is noted, for the install that holds it. */
  followed: Followed;
}

export interface Plan {
  pending: Pending;
  /** Unset if nothing here knows its kind. */
  installs?: DeployedInstall[];
  assumptions: string[];
}

/** What a deployer refers to may come of another that is still waiting, so the least dependent go first. */
export function turnOf({ pending, installs = [] }: Plan, waiting: readonly Pending[]): number {
  const sources = installs.flatMap((each) => each.sources);
  const needs = [valueAt(pending.manifest.object, ['spec', 'dependsOn'])].flat().map((each) => scalarAt(each, 'name'));
  if (sources.some(({ type }) => type === 'unknown')) return 4;
  if (sources.some(({ type }) => type === 'chart')) return 3;
  if (waiting.some(({ cluster, manifest }) => cluster === pending.cluster && needs.includes(nameOf(manifest.object))))
    return 2;
  return sources.some((each) => each.type === 'folder' && each.postBuild) ? 1 : 0;
}

/** `installed` is what its cluster is known to have so far. */
export async function planOf(pending: Pending, installed: readonly Manifest[]): Promise<Plan> {
  const hasSource = ({ installs = [] }: Plan): boolean =>
    installs.some(({ sources }) => sources.some(({ type }) => type !== 'unknown'));
  const plan = await planIn(pending.repository, pending, installed);
  for (const repository of hasSource(plan) ? [] : (pending.otherRoots ?? [])) {
    const other = await planIn(repository, pending, installed);
    if (!hasSource(other)) continue;
    pending.repository = repository;
    return other;
  }
  return plan;
}

async function planIn(repository: Repository, pending: Pending, installed: readonly Manifest[]): Promise<Plan> {
  const { beside, namespace } = pending;
  const assumptions: string[] = [];
  const context: DeployContext = {
    objects: [...beside, ...installed],
    root: repository.root,
    isThisRepository: (url, path, revision) => {
      if (!repository.standsFor(url, path)) return false;
      if (revision && !repository.isAt(revision))
        assumptions.push(`The files of this checkout are taken to be those of the revision ${clipped(revision, 60)}.`);
      if (repository.isRemote(url)) return true;
      assumptions.push(
        `${normalisedUrl(url)} is taken to be this repository, which has the paths that deployers name in it.`,
      );
      return true;
    },
  };
  for (const deployer of DEPLOYERS) {
    const installs = await deployer.installsOf(inNamespace(pending.manifest, namespace), context);
    if (installs) return { pending, installs, assumptions: unique(assumptions) };
  }
  return { pending, assumptions };
}
