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
    const withPlugins = tree.all.filter(({ references }) => references.some(({ field }) => field[0] === 'generators'));
    const inputs = new Set<string>();
    if (withPlugins.length > 0)
      yield* (await import('./policy-generator.js')).loadGenerated(tree, render.allowNetwork, inputs);
    for (const path of inputs) taken.add(path);
    const emptied = withPlugins.filter(({ references }) => references.length === 0).map(({ folder }) => folder);
    const left = found.filter(({ path, reach }) => !emptied.includes(path) && (reach === 'named' || !inputs.has(path)));
    const { loadKustomizations } = await import('./installs.js');
    const options = {
      ...render,
      forRights,
      deployed: deployedPaths(paths),
      sideFolders: walked.skipped
        .filter(({ reason }) => reason === 'example' || reason === 'development')
        .map(({ path }) => realPathOf(resolve(path))),
    };
    yield* withoutRepeats(loadKustomizations(left, tree, options), NO_KUSTOMIZE);
  },
};
