import { unique } from '../../../core/collections.js';
import { roleFilesOf } from '../../../inputs/ansible/role-files.js';
import { readWatches } from '../../../inputs/operands/watches.js';
import type { Finder } from './finder.js';
import { watchesRunBy } from './reconciled-kinds.js';

/** Finds what the roles and playbooks of an Ansible operator apply. Operands that the user names take their place. */
export const ansibleFinder: Finder = {
  async operandPaths(project, options) {
    const watches = options.operands?.length ? [] : await project.once(readWatches);
    const roots = unique(watches.filter(({ chart }) => !chart).map(({ folder }) => folder.path));
    return roots.flatMap((root) => roleFilesOf(project.files, root)).map(({ path }) => path);
  },

  async find(judgement, project, options) {
    if (options.operands?.length) return undefined;
    const run = (await watchesRunBy(judgement, project)).filter(({ watch }) => !watch.chart);
    return run.length > 0
      ? (await import('./ansible-operands.js')).ansibleOperands(run, judgement, project)
      : undefined;
  },
};
