// What the source controller leaves out when it packs a repository.
import { join, posix, relative } from 'node:path';
import ignore from 'ignore';
import { ensure } from '../../../core/collections.js';
import { mayRead } from '../../../host/checked-tree.js';
import { decode, MAX_FILE_BYTES } from '../../../host/file-text.js';
import { host } from '../../../host/host.js';
import { realPathOf, statsOf, withForwardSlashes } from '../../../host/paths.js';
import type { Located } from './sources.js';

/** Of Flux's defaults, those that can be YAML. Patterns of the user's take their place. */
const DEFAULTS = `.git/ .github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml
  codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml`.split(/\s+/);

function patternsIn(root: string, folder: string): string[] {
  const path = realPathOf(join(root, folder, '.sourceignore'));
  const stats = mayRead({ root: realPathOf(root) }, path) ? statsOf(path) : undefined;
  return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? decode(host().read(path)).split(/\r?\n/) : [];
}

/** Tests a file by its absolute path. Unlike in git, the last pattern that matches it or a folder above it decides. */
export function packedBy({ ignore: own, isCopied }: Located, root: string): (file: string) => boolean {
  const rulesOf = (lines: readonly string[], folder: string): Rule[] =>
    lines
      .filter((line) => line.trim() && !line.startsWith('#'))
      .map((line) => {
        const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(line.replace(/^!/, ''));
        return { keeps: line.startsWith('!'), matches: (file) => matcher.ignores(posix.relative(folder, file)) };
      });
  const known = new Map<string, Rule[]>();
  const rulesFor = (folder: string): Rule[] =>
    ensure(known, folder, () => [
      ...(folder === '.'
        ? rulesOf(own || patternsIn(root, '.').length > 0 ? ['.git/'] : DEFAULTS, '.')
        : rulesFor(posix.dirname(folder))),
      ...rulesOf(patternsIn(root, folder), folder),
    ]);
  const last = rulesOf(own?.split('\n') ?? [], '.');
  return (absolute) => {
    const file = withForwardSlashes(relative(root, absolute));
    const rule = [...rulesFor(posix.dirname(file)), ...last].findLast(({ matches }) => matches(file));
    return (rule?.keeps ?? true) && (isCopied?.(file) ?? true);
  };
}

interface Rule {
  keeps: boolean;
  matches: (file: string) => boolean;
}
