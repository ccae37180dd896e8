import { relative, resolve } from 'node:path';
import { contains, repositoryOf } from '../host/checked-tree.js';
import { realPathOf, realPathOfNew, selfAndAncestors, statsOf, withForwardSlashes } from '../host/paths.js';
import type { CiReport, RepositoryPath } from '../report/ci/annotations.js';
import { type CiFormat, renderForCi } from '../report/formats.js';
import { withoutCommands } from '../report/terminal.js';
import { emit } from './output.js';

/** A job without git gets the files alone, and then only these say where the repository starts. */
const ROOT_VARIABLES = ['GITHUB_WORKSPACE', 'CI_PROJECT_DIR'];

/** The git repository that holds a path. */
export const checkoutOf = (file: string): string | undefined => repositoryOf(realPathOfNew(resolve(file)));

/** The working directory's repository comes first, since paths in a submodule count from the one around it. */
export function locate(file: string): RepositoryPath | undefined {
  const found = selfAndAncestors(resolve(file)).find(statsOf)!;
  const isFolder = statsOf(found)!.isDirectory();
  const isWhole = found === resolve(file);
  if (isFolder && !isWhole) return undefined;
  const real = realPathOf(found);
  const roots = [checkoutOf('.'), checkoutOf(real), ...ROOT_VARIABLES.map((name) => process.env[name]), '.'];
  const root = roots.flatMap((each) => (each ? realPathOf(resolve(each)) : [])).find((each) => contains(each, real));
  if (root === undefined) return undefined;
  const path = withForwardSlashes(relative(root, real)) || '.';
  return { path, type: isFolder ? 'folder' : isWhole ? 'file' : 'archive' };
}

export async function emitForCi(report: CiReport, format: CiFormat, output: string | undefined): Promise<void> {
  const hasCommands = format === 'github';
  await emit(await renderForCi(report, format, locate), output, hasCommands ? 'text' : format, {
    isVerbatim: hasCommands,
  });
  // The job would otherwise fail with an empty log.
  if (format === 'gitlab' && output !== undefined) process.stderr.write(withoutCommands(report.text));
}
