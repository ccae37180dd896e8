import { basename, dirname, join, relative, resolve } from 'node:path';
import { unique } from '../../core/collections.js';
import { checkedTreeOf, contains, mayRead } from '../../host/checked-tree.js';
import { decode } from '../../host/file-text.js';
import { host } from '../../host/host.js';
import { nameOfPath, realPathOf, realPathOfNew, selfAndAncestors, statsOf } from '../../host/paths.js';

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

/**
 * The folders that may be the root of the repository that holds a deployer, the likeliest first. A download has no
 * `.git`, and may lie within another repository.
 */
export function rootsAround(file: string, given: readonly string[]): string[] {
  const path = realPathOf(resolve(file));
  const folder = statsOf(path)?.isDirectory() ? path : dirname(path);
  const named = given.map((each) => realPathOf(resolve(each))).filter((each) => contains(each, folder));
  const { root, isRepository } = checkedTreeOf(folder);
  const between = selfAndAncestors(folder).filter((each) => contains(root, each));
  if (isRepository)
    return unique([root, ...[...named, realPathOf(process.cwd())].filter((each) => between.includes(each))]);
  // What lies beside a folder that was given is read only if the working directory holds both.
  const isLocal = root === realPathOf(process.cwd());
  return unique([...named, ...(named.length === 0 ? between.reverse() : isLocal ? [root] : [])]);
}

/** The repository in which the sources of a deployer are looked for. */
export class Repository {
  readonly root: string;
  readonly #isNamedAbsolutely: boolean;
  readonly #remotes: string[];
  /** The URLs of deployers that have been taken for it. */
  readonly #urls = new Set<string>();

  constructor(root: string, isNamedAbsolutely: boolean) {
    this.root = root;
    this.#isNamedAbsolutely = isNamedAbsolutely;
    this.#remotes = remotesOf(root);
  }

  /** How reports name one of its paths. */
  nameOf(path: string): string {
    return nameOfPath(this.#isNamedAbsolutely ? path : relative(realPathOf(process.cwd()), path) || '.');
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

  /**
   * A fork or a download has another URL, so a path that exists here is taken as the sign. It is too weak a sign if it
   * is the root, which every repository has, or if other deployers name a remote; then the names must agree too.
   */
  standsFor(written: string, path: string): boolean {
    const url = normalisedUrl(written);
    const wanted = join(this.root, path);
    const isNamesake = [...this.#remotes, this.root.toLowerCase()].some((each) => basename(each) === basename(url));
    const isRuledOut = !isNamesake && this.#remotes.some((each) => this.#urls.has(each));
    const isTelling = this.holds(wanted) && host().exists(wanted) && (isNamesake || relative(this.root, wanted) !== '');
    const isThis = this.isRemote(written) || (!isRuledOut && (isTelling || this.#urls.has(url)));
    if (isThis) this.#urls.add(url);
    return isThis;
  }
}
