// Divides the paths of a run between what is judged and what `--with` says that the cluster already has.
import { resolve } from 'node:path';
import { unique } from '../../core/collections.js';
import { UsageError } from '../../core/usage-error.js';
import { literalGlob, realPathOf, STDIN_PATH } from '../../host/paths.js';
import { rootOf, type RunOptions } from './options.js';
import { isWithin } from './places.js';
import { type Target, targetsOf } from './targets.js';

const isSame = (a: string, b: string): boolean => isWithin(a, b) && isWithin(b, a);

/** The globs that leave these paths out of a folder, whether it is reached through a link or not. */
export function globsOf(paths: readonly string[] = []): string[] {
  return unique(paths.flatMap((path) => [resolve(path), realPathOf(resolve(path))]).map(literalGlob));
}

/** Whether a target's `with` gives this file, and none of its own paths lies closer. */
export function isExisting(file: string, { options, paths }: Target): boolean {
  const isJudged = (path: string): boolean => paths.some((own) => isWithin(file, own) && isWithin(own, path));
  return options.with?.some((path) => isWithin(file, path) && !isJudged(path)) ?? false;
}

/** The targets without what `with` gives. Of two paths of which one holds the other, the inner one decides. */
export function targetsToJudge(options: RunOptions): Target[] {
  const checked = options.paths?.length ? options.paths : [rootOf(options)];
  const inner = (options.with ?? []).filter((path) => !checked.some((each) => isWithin(each, path)));
  const targets = targetsOf(options).flatMap((target): Target[] => {
    const { with: given = [], exclude = [] } = target.options;
    if (given.includes('')) throw new UsageError('--with takes the path of a file or folder');
    if (given.includes(STDIN_PATH) && target.paths.includes(STDIN_PATH))
      throw new UsageError('standard input can be read only once');
    if (given.length === 0) return [target];
    const paths = target.paths.filter(
      (own) => !given.some((path) => isSame(own, path)) && !inner.some((path) => isWithin(own, path)),
    );
    if (paths.length === 0 && target.paths.length > 0) return [];
    return [{ ...target, paths, options: { ...target.options, exclude: [...exclude, ...globsOf(given)] } }];
  });
  if (targets.length === 0) throw new UsageError('nothing is left to judge, since --with gives every path');
  return targets;
}

/**
 * What a target's `with` holds. An install that the run lists keeps its own options. The rest is read without the
 * values and the release name, which are those of the charts that are judged.
 */
export function existingTargetsOf({ options, paths: judged }: Target, run: RunOptions): Target[] {
  const unlisted = { ...options, values: [], set: [], name: undefined, installMode: undefined };
  return (options.with ?? [])
    .flatMap((path) => targetsOf({ ...run, paths: [path] }))
    .flatMap((target): Target[] => {
      const paths = target.paths.filter((path) => !judged.some((own) => isSame(own, path)));
      const inside = judged.filter((own) => paths.some((path) => isWithin(own, path)));
      const exclude = [...(target.options.exclude ?? []), ...globsOf(inside)];
      return paths.length > 0
        ? [{ ...target, paths, options: { ...(target.listed ? target.options : unlisted), exclude } }]
        : [];
    });
}
