import type { Project } from '../../../inputs/discovery/project.js';
import type { RunOptions } from '../../options/options.js';
import type { Carried } from './carried.js';
import type { Finder } from './finder.js';
import { hasGoModule } from './go-source.js';

/** An audit reads these files as manifests, since an operand that its operator may not write would grant nothing. */
async function carriedIn(project: Project, { forRights, operands = [] }: RunOptions): Promise<Carried[]> {
  if (forRights || operands.length > 0 || !hasGoModule(project)) return [];
  return project.once((await import('./carried.js')).carriedManifests);
}

/** Stands in for `--operands`, with the manifests that a Go program embeds or reads from its image. */
export const assetsFinder: Finder = {
  operandPaths: async (project, options) => (await carriedIn(project, options)).flatMap(({ paths }) => paths),

  async find(judgement, project, options) {
    const carried = judgement.expanded.settings.source ? await carriedIn(project, options) : [];
    return carried.length > 0 ? (await import('./asset-operands.js')).assetFinds(judgement, carried) : undefined;
  },

  async leftOver(project, options) {
    const carried = await carriedIn(project, options);
    const used = new Set(carried.filter(({ isUsed }) => isUsed).map(({ folder }) => folder));
    return carried
      .filter(({ folder }) => used.size < used.add(folder).size)
      .map(({ folder, holds, main }) => ({
        file: folder,
        holds,
        reason: `the Go program ${main.folder} carries these manifests, and no one account is known to run it`,
        help: 'give them with --operands, and their writer with --operator',
      }));
  },
};
