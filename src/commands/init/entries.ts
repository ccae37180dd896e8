import { posix } from 'node:path';
import { unique } from '../../core/collections.js';
import { nameOfPath, statsOf } from '../../host/paths.js';
import { Project } from '../../inputs/discovery/project.js';
import { isCandidateFile } from '../../inputs/discovery/skip-rules.js';
import { isInFolder } from '../../inputs/recipes/names.js';
import { type JudgedInstall, judgeInstalls } from '../../pipeline/judge/judged-installs.js';
import type { CheckOptions } from '../../pipeline/options/options.js';

/** An install of a configuration. Its paths count from that file's folder. */
export interface Entry {
  /** What kind of input it is; unset if it could not be read. */
  type?: string;
  paths: string[];
  source?: string;
  images: string[];
  /** What else it was judged with, which no key can name as it is. */
  others: string[];
}

const MARKER = /^(Chart\.yaml|[Kk]ustomization(\.ya?ml)?)$/;

/** Files, with a folder in place of all that it holds, so that a file that is added there is judged too. */
function asFolders(own: readonly string[], all: readonly string[], top: string): string[] {
  const isOwn = new Set(own);
  const mixed = new Set<string>();
  for (const name of all.filter((each) => !isOwn.has(each)))
    for (let folder = posix.dirname(name); !mixed.has(folder); folder = posix.dirname(folder)) mixed.add(folder);
  const widest = (name: string): string =>
    name === top || mixed.has(posix.dirname(name)) ? name : widest(posix.dirname(name));
  return unique(own.map((name) => (isInFolder(name, top) ? widest(name) : name)));
}

function entryOf({ install, judgement }: JudgedInstall, from: (path: string) => string): Entry {
  const { source, images = [] } = judgement.expanded.settings;
  const { name, listedAs, type, files, discovered = [], unjudged = [] } = install;
  const isOnePath = listedAs || (type !== 'manifests' && (type !== 'bundle' || statsOf(name)?.isDirectory()));
  // Source that is named is held to more: a file that cannot be read is an error, and the operands' programs are judged too.
  const isNameable =
    source &&
    !judgement.expanded.settings.operandsIn &&
    !unjudged.some(({ file, line }) => file.endsWith('.go') && line !== undefined);
  const dockerfiles = images.map(({ image }) => image.file);
  return {
    type,
    paths: isOnePath ? [listedAs ?? name] : unique([...files, ...(install.problems ?? []).map(({ file }) => file)]),
    source: isNameable ? from(source.name) : undefined,
    images: unique(
      images.map(
        ({ name: reference = '', image }) => `${reference.replace(/(:[^/:@]*)?(@.*)?$/, '')}=${from(image.file)}`,
      ),
    ),
    others: discovered.filter(
      (each) => !dockerfiles.includes(each) && !(isNameable && each.startsWith('the Go program')),
    ),
  };
}

/** The installs that `check` finds in a folder, each with paths that give it and no other. */
export async function entriesIn(
  folder: string,
  options: Pick<CheckOptions, 'exclude' | 'onProgress'>,
): Promise<Entry[]> {
  const top = nameOfPath(folder);
  const from = (path: string): string => posix.relative(top, path) || '.';
  const entries: Entry[] = [];
  const unread = new Set<string>();
  for await (const judged of judgeInstalls({ ...options, paths: [folder] })) {
    // Which deployers belong together, and what they install, shows only when the folder is read as a whole.
    if ('install' in judged && (judged.install.deployed || judged.install.followed))
      return [{ type: 'deployers', paths: ['.'], images: [], others: [] }];
    if ('problem' in judged) unread.add(judged.of ?? judged.problem.file);
    else if ('judgement' in judged && (judged.judgement.hasSubstance || judged.judgement.findings.length > 0))
      entries.push(entryOf(judged, from));
  }
  const isListed = (path: string): boolean =>
    entries.some(({ paths }) => paths.some((own) => own === path || (own !== top && isInFolder(path, own))));
  for (const path of unread)
    if (!isListed(path) && statsOf(path)) entries.push({ paths: [path], images: [], others: [] });

  const all = new Project([folder], options.exclude ?? []).files.map(({ name }) => name);
  const candidates = all.filter((name) => isCandidateFile(name));
  return entries.map((entry) => {
    const [path = ''] = entry.paths;
    const marker = all.find((name) => posix.dirname(name) === path && MARKER.test(posix.basename(name)));
    // A folder would bring the other installs below it along.
    const holdsOthers = entries.some((other) => other !== entry && other.paths.some((each) => isInFolder(each, path)));
    const paths =
      entry.type === 'manifests'
        ? asFolders(entry.paths, candidates, top)
        : marker && holdsOthers
          ? [marker]
          : entry.paths;
    return { ...entry, paths: paths.map(from) };
  });
}
