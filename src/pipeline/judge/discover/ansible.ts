import { unique } from '../../../core/collections.js';
import { roleFilesOf } from '../../../inputs/ansible/role-files.js';
import type { Project } from '../../../inputs/discovery/project.js';
import { readWatches } from '../../../inputs/operands/watches.js';
import type { RunOptions } from '../../options/options.js';
import type { Finder } from './finder.js';
import { watchesRunBy } from './reconciled-kinds.js';

/** The folders of the project's Ansible operators. Operands that the user names take the place of theirs. */
async function rootsIn(project: Project, { operands }: RunOptions): Promise<string[]> {
  const watches = operands?.length ? [] : await project.once(readWatches);
  return unique(watches.filter(({ chart }) => !chart).map(({ folder }) => folder.path));
}

/** Finds what the roles and playbooks of an Ansible operator apply. */
export const ansibleFinder: Finder = {
  async operandPaths(project, options) {
    const roots = await rootsIn(project, options);
    return roots.flatMap((root) => roleFilesOf(project.files, root)).map(({ path }) => path);
  },

  async find(judgement, project, options) {
    if ((await rootsIn(project, options)).length === 0) return undefined;
    const run = (await watchesRunBy(judgement, project)).filter(({ watch }) => !watch.chart);
    return run.length > 0
      ? (await import('./ansible-operands.js')).ansibleOperands(run, judgement, project)
      : undefined;
  },

  async leftOver(project, options) {
    const roots = await rootsIn(project, options);
    return roots.length > 0 ? (await import('./ansible-operands.js')).unusedRoles(project, roots) : [];
  },
};
