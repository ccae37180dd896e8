import { posix } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { ensure } from '../../core/collections.js';

export const INDEX_IGNORE = '.indexignore';

/**
 * Gives a function that finds the folder, at or below a root, whose `.indexignore` leaves a file out. The patterns are
 * those of `.gitignore`, and the nearest file that has a say decides.
 */
export function indexIgnorer(
  textAt: (path: string) => string | undefined,
): (path: string, root: string) => string | undefined {
  const known = new Map<string, Ignore>();
  const rulesIn = (folder: string): Ignore =>
    ensure(known, folder, () =>
      ignore({ ignorecase: false, allowRelativePaths: true }).add(textAt(posix.join(folder, INDEX_IGNORE)) ?? ''),
    );
  return (path, root) => {
    for (let below = path; below.length > root.length; below = posix.dirname(below)) {
      const folder = posix.dirname(below);
      const { ignored, unignored } = rulesIn(folder).test(posix.relative(folder, path));
      if (ignored || unignored) return ignored ? folder : undefined;
    }
    return undefined;
  };
}
