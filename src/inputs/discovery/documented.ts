// What a repository tells its users to apply is its product, wherever it lies.
import { dirname, join, posix } from 'node:path';
import { groupBy, unique } from '../../core/collections.js';
import { decode } from '../../host/file-text.js';
import { host } from '../../host/host.js';
import { nameOfPath, realPathOf, statsOf } from '../../host/paths.js';
import { claimOn, type FoundInput, type WalkResult } from './kind.js';
import { filesAt } from './passed-over.js';
import { excludeTest, isCandidateFile } from './skip-rules.js';

const MAX_BYTES = 16 * 1024 * 1024;
const READMES = ['README.md', 'README.adoc', 'README.rst', 'INSTALL.md'];
/** What is built straight into a file is there for users to apply. */
const APPLIES = /\b(?:apply|create)\b|\bbuild \S+ +>/;
const OPERAND = /(?:\s-[fk]|--filename|--kustomize|\bbuild)[ =]+["']?([^\s"'`|;]+)/g;

/** Empty for a link, which may lead out of the repository. */
function textAt(path: string): string {
  const stats = statsOf(path);
  try {
    return stats?.isFile() && stats.size <= MAX_BYTES && realPathOf(path) === path ? decode(host().read(path)) : '';
  } catch {
    return '';
  }
}

/** The paths in a folder that these files of it apply. Of a URL, that is the longest end which exists. */
function appliedBy(folder: string, files: readonly string[]): string[] {
  const lines = files.flatMap((file) => textAt(join(folder, file)).split('\n')).filter((line) => APPLIES.test(line));
  const written = unique(lines.flatMap((line) => [...line.matchAll(OPERAND)].map((match) => match[1]!)));
  return written.flatMap((each) => {
    const steps = each.replace(/\\?\?.*/, '').split('/');
    const ends = steps.slice(-12).map((_, at, last) => posix.join(...last.slice(at)));
    const end = ends.find((path) => path !== '.' && !path.startsWith('..') && statsOf(join(folder, path)));
    return end && realPathOf(join(folder, end)) === join(folder, end) ? end : [];
  });
}

const foldersAmong = (paths: readonly string[]): string[] => paths.filter((path) => statsOf(path)?.isDirectory());

/** The real paths that the README or the Makefile of a given folder applies. */
export function deployedPaths(paths: readonly string[]): Set<string> {
  return new Set(
    foldersAmong(paths)
      .map(realPathOf)
      .flatMap((root) => appliedBy(root, [...READMES, 'Makefile']).map((path) => join(root, path))),
  );
}

const makesInstall = (text: string): boolean => /^\s*containers:/m.test(text) && /^\s*roleRef:/m.test(text);

/** An example uses an operator. A kustomization in `deploy/examples` that brings the CRDs too installs it. */
function installAt({ kinds, inputs }: WalkResult, top: string, exclude: (name: string) => boolean): FoundInput[] {
  const path = realPathOf(top);
  if (!/(?:^|\/)(?:deploy|install)\w*\/[^/]+$/.test(top) || inputs.some((each) => each.path === path)) return [];
  const files = [...filesAt([], top, ({ name }, isFolder) => (isFolder && name !== top) || exclude(name))];
  return files
    .flatMap((file) => {
      const claim = claimOn(kinds, posix.basename(file.name));
      if (claim?.what !== 'folder') return [];
      const entries = new Set(textAt(file.path).match(/[\w.-]+/g));
      const listed = files.filter(({ name }) => entries.has(posix.basename(name)));
      const text = listed.map((each) => textAt(each.path)).join('\n');
      const isWhole = makesInstall(text) && /^kind: CustomResourceDefinition/m.test(text);
      return isWhole ? { kind: claim.kind, name: top, path, reach: 'walked' as const } : [];
    })
    .slice(0, 1);
}

/** Takes back from the examples what a README applies, where a workload and its bindings show that it is an install. */
export function withDocumented(walked: WalkResult, paths: readonly string[], exclude: readonly string[]): WalkResult {
  const examples = walked.skipped.filter(({ reason }) => reason === 'example');
  if (examples.length === 0) return walked;
  const isExcluded = excludeTest(exclude);
  const known = new Set(walked.folders.flatMap(({ files }) => files.map(({ path }) => path)));
  const applied = foldersAmong(paths).flatMap((given) => {
    const root = nameOfPath(given);
    const isLeftOut = (name: string): boolean =>
      name !== root &&
      name !== '.' &&
      (isExcluded(name, root, !isCandidateFile(name)) || isLeftOut(posix.dirname(name)));
    return appliedBy(realPathOf(given), READMES)
      .map((path) => posix.join(root, path))
      .filter((name) => examples.some(({ path }) => `${name}/`.startsWith(`${path}/`)))
      .flatMap((top) => [...filesAt([], top, ({ name }, isFolder) => (isFolder && name !== top) || isLeftOut(name))])
      .filter(({ name, path }) => isCandidateFile(name) && known.size < known.add(path).size);
  });
  const folders = [...groupBy(applied, ({ path }) => dirname(path)).values()].flatMap((files) => {
    const text = files.map(({ path }) => textAt(path)).join('\n');
    return makesInstall(text) ? { name: posix.dirname(files[0]!.name), files } : [];
  });
  const inputs = examples.flatMap(({ path }) =>
    installAt(walked, path, (name) => paths.some((root) => isExcluded(name, nameOfPath(root), false))),
  );
  return { ...walked, inputs: [...walked.inputs, ...inputs], folders: [...walked.folders, ...folders] };
}
