import { resolve } from 'node:path';
import { realPathOf } from '../../host/paths.js';
import { deployedPaths } from '../discovery/documented.js';
import type { InputKind } from '../discovery/kind.js';
import { withoutRepeats } from '../parsing/rendered.js';
import { KUSTOMIZATION_FILES } from './names.js';

const NO_KUSTOMIZE = {
  message: 'none of kustomize, kubectl and oc is on PATH',
  help: 'install one (https://kubectl.docs.kubernetes.io/installation/, or "brew install kustomize"), or leave kustomizations out with --exclude',
};

/** A kustomization. Only reading it tells which files and charts are its own. */
export const kustomizeKind: InputKind = {
  claims: (fileName) => (KUSTOMIZATION_FILES.includes(fileName) ? 'folder' : undefined),
  async *load(found, { render, forRights, taken, patches, paths, walked }) {
    if (!render) return;
    const tree = await (await import('./tree.js')).KustomizeTree.read(found);
    for (const path of tree.ownPaths()) taken.add(path);
    for (const path of tree.commentedPatches()) patches.add(path);
    const { loadKustomizations } = await import('./installs.js');
    const options = {
      ...render,
      forRights,
      deployed: deployedPaths(paths),
      sideFolders: walked.skipped
        .filter(({ reason }) => reason === 'example' || reason === 'development')
        .map(({ path }) => realPathOf(resolve(path))),
    };
    yield* withoutRepeats(loadKustomizations(found, tree, options), NO_KUSTOMIZE);
  },
};
