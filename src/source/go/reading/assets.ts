import { posix } from 'node:path';
import picomatch from 'picomatch';
import { unique } from '../../../core/collections.js';
import type { FoundFile } from '../../../core/input.js';
import type { MainPackage } from '../../../core/main-package.js';
import type { DockerfileOutline } from '../../../inputs/recipes/dockerfiles.js';
import type { Folder } from './layout.js';

const ASSET_FOLDER = /^(.*?(?:^|\/)(?:assets|bindata))\//;
const EMBED = /^[ \t]*\/\/go:embed[ \t]+(.{1,1000})/gm;
/** Projects keep their own install here, which a program may embed to print it. */
const INSTALL_FOLDER = /^(bundle|charts?|config|deploy\w*|docs|examples?|helm[\w-]*|install)\//;

export const isInAssetFolder = (name: string): boolean => ASSET_FOLDER.test(name);

function embeddedBy({ name, text }: Folder['files'][number], files: readonly FoundFile[]): FoundFile[] {
  const patterns = [...text.matchAll(EMBED)]
    .flatMap(([, line = '']) => line.trim().split(/\s+/))
    .map((pattern) => pattern.replace(/["`]/g, '').replace(/^all:/, ''))
    // Each star multiplies the time that a match can take.
    .filter((pattern) => pattern !== '' && pattern.split('*').length <= 5);
  if (patterns.length === 0) return [];
  const matches = picomatch(
    patterns.flatMap((each) => [each, `${each}/**`]),
    { nobrace: true, noextglob: true, nonegate: true },
  );
  const folder = posix.dirname(name);
  return files.filter((file) => matches(posix.relative(folder, file.name)));
}

/**
 * The files that a program carries, in sets that belong together: what one of its Go files embeds, and each folder that
 * its code names, be it one of assets or one that its Dockerfile copies. `code` is all that it links.
 */
export function carriedBy(
  main: MainPackage,
  code: Folder['files'],
  dockerfiles: readonly DockerfileOutline[],
  files: readonly FoundFile[],
): FoundFile[][] {
  const names = (path: string): boolean =>
    code.some(({ text }) => [`"${path}"`, `"${path}/`].some((literal) => text.includes(literal)));
  const below = (folder: string): FoundFile[] => files.filter(({ name }) => name.startsWith(`${folder}/`));
  const embedded = code
    .filter(({ text }) => text.includes('//go:embed'))
    .map((file) =>
      embeddedBy(file, files).filter(
        ({ name }) => !INSTALL_FOLDER.test(posix.relative(main.home, name)) || isInAssetFolder(name),
      ),
    );

  const homes = new Set([main.home, posix.join(main.home, 'build'), ...code.map(({ name }) => posix.dirname(name))]);
  const read = unique(files.flatMap(({ name }) => ASSET_FOLDER.exec(name)?.[1] ?? [])).filter((folder) => {
    const own = [posix.basename(folder), posix.relative(main.home, folder)];
    return homes.has(posix.dirname(folder)) && own.some((path) => [path, `./${path}`, `/${path}`].some(names));
  });

  const copies = dockerfiles
    .filter(({ name, runs }) => main.dockerfiles.includes(name) || runs.some((word) => main.executables.includes(word)))
    .flatMap((dockerfile) => dockerfile.copies)
    .filter(({ target }) => /\w/.test(target) && names(target.replace(/\/$/, '')));
  // An earlier stage holds the project in some folder of its own.
  const copied = copies.flatMap(({ source, isFromStage }) => {
    const parts = source.replace(/\/\*?$/, '').split('/');
    const paths = isFromStage ? parts.map((_, index) => parts.slice(index).join('/')) : [parts.join('/')];
    return (
      paths
        .map((path) => posix.join(main.home, path))
        .find((folder) => folder !== main.home && below(folder).length > 0) ?? []
    );
  });
  return [...embedded, ...unique([...read, ...copied]).map(below)].filter(({ length }) => length > 0);
}
