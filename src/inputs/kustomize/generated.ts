// A fresh checkout lacks the files that its build writes, and its kustomizations list them all the same.
import { dirname, join, relative } from 'node:path';
import { checkedTreeOf, contains } from '../../host/checked-tree.js';
import { host } from '../../host/host.js';
import { selfAndAncestors, withForwardSlashes } from '../../host/paths.js';
import { isCandidateFile, isIgnored, withRulesOf } from '../discovery/skip-rules.js';
import type { Reference } from './references.js';
import type { Kustomization } from './tree.js';

export const GENERATED = {
  reason: 'it lists a file that is missing, and that the build seems to write',
  help: 'generate the file, and run sccout again',
};

function isIgnoredByGit(folder: string, path: string): boolean {
  const { root } = checkedTreeOf(folder);
  return selfAndAncestors(dirname(path))
    .filter((each) => contains(root, each))
    .some((each) => isIgnored(withRulesOf(each, []), withForwardSlashes(relative(each, path)), false));
}

/** Whether a missing resource is no slip: git ignores it or its kustomization, or the folder holds nothing but the list of its files. */
export function isGenerated(
  { folder }: Pick<Kustomization, 'folder'>,
  { role, found, path, isOutside }: Reference,
): boolean {
  if (role !== 'resource' || found !== 'missing' || isOutside) return false;
  const isAwaited = dirname(path) === folder && isCandidateFile(path) && host().list(folder).length === 1;
  return isAwaited || [path, join(path, 'kustomization.yaml')].some((each) => isIgnoredByGit(folder, each));
}
