import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isShared, isWithin, mayRead, repositoryOf } from '../../host/checked-tree.js';
import { decode } from '../../host/file-text.js';
import { host } from '../../host/host.js';
import { nameOfPath, realPathOf, realPathOfNew, statsOf } from '../../host/paths.js';

const MAX_CONFIG_BYTES = 1024 * 1024;

/** `HOST/PATH`, the same for HTTPS and SSH, and without a login. */
export function normalisedUrl(url: string): string {
  const [, scheme, rest = ''] = /^([a-z+]+:\/\/)?(.*)$/is.exec(url.trim()) ?? [];
  const bare = rest.replace(/^[^/]*@/, '').replace(/[?#].*/s, '');
  return (scheme ? bare.replace(/^([^/]*):\d*(?=\/)/, '$1').replace(/^([^/]*):/, '$1/') : bare.replace(/:\/?/, '/'))
    .toLowerCase()
    .replace(/^(?:www|ssh)\./, '')
    .replace(/(?:\.git)?\/*$/, '');
}

function textAt(path: string): string {
  const stats = statsOf(path);
  try {
    return stats?.isFile() && stats.size <= MAX_CONFIG_BYTES ? decode(host().read(path)) : '';
  } catch {
    return '';
  }
}

/** In a worktree or a submodule, `.git` is a file. */
const gitFolderOf = (root: string): string =>
  resolve(root, /^gitdir: *(.*\S)/.exec(textAt(join(root, '.git')))?.[1] ?? '.git');

/** Read without git, which would run what its configuration names. */
function remotesOf(root: string): string[] {
  const own = gitFolderOf(root);
  const config = textAt(join(resolve(own, textAt(join(own, 'commondir')).trim()), 'config'));
  return config
    .split(/^\s*(?=\[)/m)
    .filter((section) => /^\[remote\b/i.test(section))
    .flatMap((section) => [...section.matchAll(/^\s*(?:push)?url\s*=\s*"?([^"\s]+)/gim)])
    .map(([, url]) => normalisedUrl(url!));
}

/** The repository in which the sources of a deployer are looked for. */
export class Repository {
  readonly root: string;
  readonly #name: string;
  readonly #remotes: string[];

  /** Without `.git`, it is the working directory or else the given path, whichever holds the deployer. */
  static rootOf(file: string, given: readonly string[]): string {
    const path = realPathOf(resolve(file));
    const folders = given.map((each) => realPathOf(resolve(each))).filter((each) => statsOf(each)?.isDirectory());
    const named = folders.find((folder) => isWithin(folder, path));
    const cwd = realPathOf(process.cwd());
    const isProject = isWithin(cwd, path) && !isShared(cwd);
    return repositoryOf(path) ?? (isProject ? cwd : (named ?? (statsOf(path)?.isDirectory() ? path : dirname(path))));
  }

  constructor(root: string, isNamedAbsolutely: boolean) {
    this.root = root;
    this.#name = isNamedAbsolutely ? root : relative(realPathOf(process.cwd()), root);
    this.#remotes = remotesOf(root);
  }

  /** How reports name one of its paths. */
  nameOf(path: string): string {
    return nameOfPath(isAbsolute(this.#name) ? path : relative(realPathOf(process.cwd()), path) || '.');
  }

  /** Whether a path stays within it, wherever its links lead. */
  holds(path: string): boolean {
    return mayRead(this, realPathOfNew(path));
  }

  isRemote(url: string): boolean {
    return this.#remotes.includes(normalisedUrl(url));
  }

  /** Whether a revision is the branch or commit that is checked out. `HEAD` is taken to be whichever that is. */
  isAt(revision: string): boolean {
    const head = textAt(join(gitFolderOf(this.root), 'HEAD')).trim();
    const isCommit = /^[\da-f]{7,}$/.test(revision) && head.startsWith(revision);
    return revision === 'HEAD' || isCommit || [`ref: ${revision}`, `ref: refs/heads/${revision}`].includes(head);
  }

  /** A fork or a download has another URL. Every repository has a root, so for that path the names must agree. */
  mayBe(url: string, path: string): boolean {
    const wanted = join(this.root, path);
    if (!this.holds(wanted) || !host().exists(wanted)) return false;
    const names = [...this.#remotes, this.root.toLowerCase()].map((each) => basename(each));
    return relative(this.root, wanted) !== '' || names.includes(basename(normalisedUrl(url)));
  }
}
