import { basename } from 'node:path';
import { groupBy, unique } from '../../core/collections.js';
import { UsageError } from '../../core/usage-error.js';
import { nameOfPath, STDIN_PATH } from '../../host/paths.js';
import { type ListedInstall, overlaid, rootOf, type RunOptions } from './options.js';
import { isWithin } from './places.js';

/** Paths that are loaded together, with the options that hold for them. */
export interface Target {
  options: RunOptions;
  paths: readonly string[];
  listed?: ListedInstall;
  /** Tells it from other listings of the same paths. */
  variant?: string;
}

function pathsKey({ paths }: ListedInstall): string {
  return paths.map(nameOfPath).join('\n');
}

/** The first option in which the listings of one path differ. Parameters and `set` may be secret, so they name none. */
function variantOf(install: ListedInstall, alike: readonly ListedInstall[]): string | undefined {
  const traits: ((one: ListedInstall) => string | undefined)[] = [
    ({ name }) => name,
    ({ values }) => values?.map((path) => basename(path)).join(', '),
    ({ namespace }) => namespace,
    ({ installMode }) => installMode,
    ({ olm = 'v0' }) => `OLM ${olm}`,
    (one) => (one === alike[0] ? undefined : `#${alike.indexOf(one) + 1}`),
  ];
  return traits.find((trait) => unique(alike.map(trait)).length === alike.length)?.(install) || undefined;
}

function holds(path: string, { paths }: ListedInstall): boolean {
  return path !== STDIN_PATH && paths.some((own) => isWithin(own, path));
}

/** The paths that stand for the listed installs below them, and so are not searched for others. */
export function narrowedPaths({ paths = [], installs = [] }: RunOptions): string[] {
  return paths.filter(
    (path) =>
      installs.some((install) => holds(path, install)) &&
      !installs.some((install) => install.paths.some((own) => isWithin(path, own))),
  );
}

export function hasInput({ paths = [], installs = [], source }: RunOptions): boolean {
  return paths.length + installs.length > 0 || source !== undefined;
}

/** Whether a cluster is all there need be: no input was named, though a configuration's folder may stand in for it. */
export function clusterSuffices(options: RunOptions): boolean {
  const paths = options.paths?.filter((path) => options.configuredIn === undefined || path !== rootOf(options));
  return options.cluster !== undefined && !hasInput({ ...options, paths });
}

/** The listed installs that the paths hold, or all if there are no paths; then the paths that hold none. */
export function targetsOf(options: RunOptions): Target[] {
  const { paths = [], installs = [] } = options;
  if (paths.length === 0 && installs.length === 0) {
    if (options.source === undefined) throw new UsageError('name at least one file or folder');
    return [{ options, paths }];
  }
  if (installs.some((install) => !install.paths?.length)) throw new UsageError('each install needs a path');

  const unnamed = groupBy(
    installs.filter(({ id }) => id === undefined),
    pathsKey,
  );
  const targets = installs
    .filter((install) => paths.length === 0 || paths.some((path) => holds(path, install)))
    .map((listed): Target => {
      const alike = unnamed.get(pathsKey(listed)) ?? [];
      const variant = listed.id ?? (alike.length > 1 ? variantOf(listed, alike) : undefined);
      return { options: overlaid(options, listed), paths: listed.paths, listed, variant };
    });
  const others = paths.filter((path) => !installs.some((install) => holds(path, install)));
  return others.length > 0 ? [...targets, { options, paths: others }] : targets;
}

/** Where source, Dockerfiles and operands are looked for: for an install that a configuration lists, in that file's folder. */
export function projectPathsOf({ listed, paths, options }: Target): readonly string[] {
  const root = rootOf(options);
  const isBelow = (path: string): boolean => isWithin(path, root) && !isWithin(root, path);
  return listed && options.configuredIn !== undefined && paths.every(isBelow) ? [root] : paths;
}

const MOST_PATHS_IN_NAME = 5;

/** What reports call an install that was found at a target. */
export function nameAt(
  { listed, paths, variant }: Target,
  found: { name: string; type: string; title?: string },
): string {
  if (found.title) return found.title;
  if (!listed) return found.name;
  const own = paths.map(nameOfPath);
  const isWhole = own.length === 1 ? own[0] === found.name : found.type === 'manifests';
  if (isWhole && listed.id !== undefined) return listed.id;
  const name = isWhole
    ? own.length > MOST_PATHS_IN_NAME
      ? `${own[0]} and ${own.length - 1} more`
      : own.join(', ')
    : found.name;
  return variant === undefined ? name : `${name} (${variant})`;
}
