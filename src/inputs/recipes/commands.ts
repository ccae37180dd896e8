import { posix } from 'node:path';
import { UNKNOWN } from '../../core/image-name.js';

/** A run of the Go compiler. Paths are from `folder`. */
export interface GoBuild {
  file: string;
  folder: string;
  /** The executable's name, where it is not the package's own. */
  output?: string;
  /** Folders or import paths; `UNKNOWN` stands in those that cannot be told. */
  packages: string[];
  tags: string[];
  /** The images that ko or GoReleaser's ko makes of it, with no Dockerfile. */
  images: string[];
}

export interface ImageBuild {
  folder: string;
  images: string[];
  /** Where the Dockerfile may be, the likeliest first. */
  dockerfiles: string[];
  /** The stage that is built, if it need not be the last. */
  target?: string;
  /** Its build arguments, as `NAME=VALUE`. */
  args?: string[];
}

/** Two names of one image, as kustomize replaces one with the other. */
export interface ImageAlias {
  folder: string;
  names: [string, string];
}

export interface Builds {
  go: GoBuild[];
  images: ImageBuild[];
  aliases: ImageAlias[];
}

function valuesOf(words: readonly string[], ...flags: string[]): string[] {
  return words.flatMap((word, index) => {
    const [flag = '', value] = word.split(/=(.*)/s);
    return flags.includes(flag) ? (value ?? words[index + 1] ?? []) : [];
  });
}

export const packageOf = (word: string): string =>
  posix.normalize(word.replace(/[^/]*\.go$/, '') || '.').replace(/(?<=.)\/$/, '');

export function dockerfilesAt(folder: string, context: string, file?: string): string[] {
  return file === undefined
    ? ['Dockerfile', 'Containerfile'].map((name) => posix.join(folder, context, name))
    : [posix.join(folder, file), posix.join(folder, context, file)];
}

function goBuild(words: readonly string[], file: string, folder: string): GoBuild {
  const [output] = valuesOf(words, '-o');
  const operands = words.filter((word, index) => !word.startsWith('-') && words[index - 1] !== '-o');
  const packages = operands.filter((word) => !word.includes('=') && /^\.|\/|\.go$/.test(word)).map(packageOf);
  const isUntold = packages.length === 0 && operands.at(-1) === words.at(-1) && words.at(-1)?.includes(UNKNOWN);
  return {
    file,
    folder,
    output: output === undefined || output.endsWith('/') ? undefined : posix.basename(output),
    packages: packages.length > 0 ? packages : [isUntold ? UNKNOWN : '.'],
    tags: valuesOf(words, '-tags', '--tags').flatMap((tags) => tags.split(',')),
    images: [],
  };
}

function imageBuild(words: readonly string[], folder: string): ImageBuild {
  const isContext = (word: string, index: number): boolean =>
    /^[\w./-]+$/.test(word) &&
    !word.startsWith('-') &&
    (word === '.' || !/^-[ft]$|^--(file|tag|target|platform|build-arg|builder)$/.test(words[index - 1] ?? ''));
  return {
    folder,
    images: valuesOf(words, '-t', '--tag'),
    dockerfiles: dockerfilesAt(folder, words.findLast(isContext) ?? '.', valuesOf(words, '-f', '--file')[0]),
    target: valuesOf(words, '--target')[0],
    args: valuesOf(words, '--build-arg'),
  };
}

/** Adds what a line of a Makefile, script or Dockerfile builds. Its variables have been filled in. */
export function addCommands(line: string, file: string, start: string, builds: Builds): void {
  let folder = start;
  for (const command of line.split(/&&|\|\||[;|]/)) {
    const words = command
      .replace(/^[\s@(]+|\)\s*$/g, '')
      .trim()
      .split(/\s+/);
    if (words[0] === 'cd') folder = posix.join(folder, words[1] ?? '');
    const renamed = words.includes('edit') ? valuesOf(words, 'image')[0]?.split('=') : undefined;
    if (renamed?.length === 2) builds.aliases.push({ folder: start, names: renamed as [string, string] });
    const verb = words.findIndex((word) => word === 'build' || word === 'bud');
    if (verb < 1) continue;
    const [tool, rest] = [posix.basename(words[verb - 1]!), words.slice(verb + 1)];
    if (tool === 'go' || (tool.includes(UNKNOWN) && rest.includes('-o'))) builds.go.push(goBuild(rest, file, folder));
    else if (tool === 'ko') {
      const images = rest.includes('--bare') ? valuesOf(words, 'KO_DOCKER_REPO') : [];
      builds.go.push({ ...goBuild(rest, file, folder), images });
    } else if (tool === 'operator-sdk')
      builds.images.push({ folder, images: rest.slice(0, 1), dockerfiles: dockerfilesAt(folder, 'build') });
    else if (valuesOf(rest, '-t', '--tag').length > 0) builds.images.push(imageBuild(rest, folder));
  }
}
