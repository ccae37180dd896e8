// The bounds of what is checked: which files a chart or kustomization may read, and which `fix` may write.
import { lstatSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { host } from './host.js';
import { realPathOf, realPathOfNew, selfAndAncestors, statsOf } from './paths.js';

/** What a chart or kustomization may read. Any file that it reads can end up in a name, and so in the report. */
export interface CheckedTree {
  root: string;
  isRepository: boolean;
}

export const OUTSIDE_TREE = {
  message: 'it leads out of the repository, or into .git',
  help: 'keep a copy in the repository; without a repository, run sccout in a folder that holds both',
};

/** An overlay usually reaches as far as `../..`. */
const USUAL_REACH = 2;

export function contains(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== '..';
}

/** These hold the user's own files, even if a repository of dotfiles starts there. */
const isShared = (folder: string): boolean => [homedir(), tmpdir()].some((own) => contains(folder, realPathOf(own)));

/** The git repository of a project that holds this absolute path. */
export function repositoryOf(path: string): string | undefined {
  const repository = selfAndAncestors(path).find((each) => host().exists(join(each, '.git')));
  return repository && !isShared(repository) ? repository : undefined;
}

/** Takes the real path of a chart's or kustomization's folder. */
export function checkedTreeOf(folder: string): CheckedTree {
  const above = selfAndAncestors(folder);
  const repository = repositoryOf(folder);
  if (repository) return { root: repository, isRepository: true };
  const roots = [realPathOf(process.cwd()), ...above.slice(0, USUAL_REACH + 1).reverse()];
  return { root: roots.find((root) => contains(root, folder) && !isShared(root)) ?? folder, isRepository: false };
}

/** Takes a real path. `.git` is the user's own: CI systems keep a token there. */
export function mayRead({ root }: Pick<CheckedTree, 'root'>, path: string): boolean {
  return contains(root, path) && !relative(root, path).toLowerCase().split(sep).includes('.git');
}

/** Whether another chart or kustomization may be included. Without a repository, any may be the project's own. */
export function mayInclude(tree: CheckedTree, folder: string): boolean {
  return !tree.isRepository || mayRead(tree, folder);
}

/** Whether writing to a path lands in one of these real folders, wherever its links lead, and outside git's own files. */
export function landsIn(path: string, folders: readonly string[]): boolean {
  const real = realPathOfNew(resolve(path));
  return folders.some((root) => mayRead({ root }, real));
}

/** The real folder that naming a path allows to be changed: the git repository that holds it, or else its own folder. */
export function treeOf(path: string): string {
  // A repository that a link leads to is not the one that holds the link.
  const holder = repositoryOf(isLink(path) ? dirname(resolve(path)) : resolve(path));
  return realPathOf(holder ?? resolve(statsOf(path)?.isDirectory() ? path : dirname(path)));
}

export function isLink(path: string): boolean {
  try {
    return lstatSync(resolve(path)).isSymbolicLink();
  } catch {
    return false;
  }
}

/** Whether a path is spelt as it really is, from the working directory on. */
export function hasNoLinks(path: string): boolean {
  return realPathOfNew(resolve(path)) === resolve(path) && !isLink(path);
}
