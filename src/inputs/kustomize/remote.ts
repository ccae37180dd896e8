// Kustomize would hand a URL's `ref` to git as an option, and obey whatever the fetched kustomization says.
import { devNull } from 'node:os';
import { join } from 'node:path';
import { contains } from '../../host/checked-tree.js';
import { realPathOf } from '../../host/paths.js';
import { runProgram, withFiles } from '../../host/programs.js';
import { readSources, type Sources } from './sources.js';
import { KustomizeTree } from './tree.js';

export interface RemoteBase {
  url: string;
  ref: string;
  /** Within the repository. */
  folder: string;
  hasSubmodules: boolean;
}

const HOST = /^(?:git::)?((?:https?|ssh):\/\/[^/]+\/|[a-z][a-z\d-]*@\w[\w.-]*[:/]|github\.com[:/])(.+)$/is;
/** The ways in which the path of a repository ends, in Kustomize's order. */
const REPOSITORY_AND_FOLDER = [/^(.*?_git\/[^/]*)(.*)$/, /^(.*?)\/\/(.*)$/, /^(.*?\.git)(.*)$/, /^([^/]+\/[^/]+)(.*)$/];
const REF = /^\w[\w./+@-]*$/;

/** Reads an entry as Kustomize does, if it names a folder of a git repository on another host. */
export function remoteBaseOf(entry: string): RemoteBase | undefined {
  const [address = '', ...rest] = entry.split('?');
  const query = new URLSearchParams(rest.join('?'));
  const [, host, path = ''] = HOST.exec(address) ?? [];
  const [, repository, folder = ''] = REPOSITORY_AND_FOLDER.map((form) => form.exec(path)).find(Boolean) ?? [];
  const ref = query.get('ref') || query.get('version') || 'HEAD';
  if (!host || !repository || !REF.test(ref)) return undefined;
  const start = host.replace(/^github\.com[:/]$/i, 'https://github.com/').replace(/^([^/]+@github\.com)\/$/i, '$1:');
  return {
    url: start + repository,
    ref,
    folder,
    hasSubmodules: !/^(?:0|f|false)$/i.test(query.get('submodules') ?? ''),
  };
}

/** Fetches a base, which is there for as long as `use` runs. The result is unset if it cannot be had. */
export function withRemoteBase<T>(
  { url, ref, folder, hasSubmodules }: RemoteBase,
  use: (sources: Sources) => Promise<T>,
): Promise<T | undefined> {
  const commands = [
    ['init', '--template='],
    ['remote', 'add', '--', 'origin', url],
    ['fetch', '--depth=1', '--', 'origin', ref],
    ['checkout', 'FETCH_HEAD', '--'],
    ...(hasSubmodules ? [['submodule', 'update', '--init', '--recursive']] : []),
  ];
  return withFiles(new Map(), async (cwd) => {
    for (const command of commands) {
      const args = ['-c', `core.hooksPath=${devNull}`, ...command];
      if ('failure' in (await runProgram('git', args, { cwd, access: 'as-user' }))) return undefined;
    }
    const path = realPathOf(join(cwd, folder));
    const top = contains(cwd, path) ? (await KustomizeTree.read([{ name: path, path }])).at(path) : undefined;
    return top && use(readSources(top));
  });
}
