import type { Remark } from '../../core/input.js';
import { nameOfPath, realPathOf } from '../../host/paths.js';
import { INPUT_KINDS } from '../../inputs/all.js';
import { filesAt, type IsLeftOut, leftOutBy, nameFiles } from '../../inputs/discovery/passed-over.js';
import { excludeTest } from '../../inputs/discovery/skip-rules.js';
import { rootOf, type RunOptions } from '../options/options.js';
import { narrowedPaths } from '../options/targets.js';

/** Names what a found configuration hides by listing other installs. `judged` has the files of those. */
export async function* unlistedFiles(options: RunOptions, judged: Iterable<string>): AsyncGenerator<Remark> {
  const { paths = [], installs = [], operands = [], found, configuredIn = '' } = options;
  const listed = installs.flatMap((install) => [
    ...install.paths,
    ...(install.operands ?? []),
    ...(install.with ?? []),
  ]);
  const seen = new Set([...listed, ...operands, ...(options.with ?? []), ...judged].map(realPathOf));
  const isExcluded = excludeTest(found?.given.exclude ?? []);
  for (const root of (paths.length > 0 ? narrowedPaths(options) : [rootOf(options)]).map(nameOfPath)) {
    const isLeftOut: IsLeftOut = ({ name, path }, isFolder) =>
      seen.size === seen.add(path).size || isExcluded(name, root, isFolder);
    for await (const unjudged of nameFiles(
      INPUT_KINDS,
      filesAt(INPUT_KINDS, root, isLeftOut),
      leftOutBy(configuredIn, 'installs'),
    ))
      yield { unjudged };
  }
}
