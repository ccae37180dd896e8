import { basename, join, posix, sep } from 'node:path';
import { ensure } from '../../core/collections.js';
import type { FoundFile } from '../../core/input.js';
import { type FolderEntry, host } from '../../host/host.js';
import { byName, nameOfPath, realPathOf, statsOf } from '../../host/paths.js';
import {
  descend,
  type ExcludeTest,
  excludeTest,
  type IgnoreRules,
  isIgnored,
  rulesAbove,
  skipReasonOfName,
  withRulesOf,
} from './skip-rules.js';

export const CSV_FILE = /(?:clusterserviceversion|\bcsv)\.ya?ml$/i;

/** The files below the folders of a run, in which source, Dockerfiles and samples are looked for. No link is followed. */
export class Project {
  /** Without what is hidden, ignored, excluded, vendored, or for tests and tooling, and without the manifests of bundles. */
  readonly files: FoundFile[] = [];
  /** The hidden files among them, such as `.goreleaser.yaml`. */
  readonly dotFiles: FoundFile[] = [];
  /** The folders that were given. */
  readonly roots: FoundFile[] = [];
  readonly #named = new Map<string, FoundFile[]>();
  readonly #isExcluded: ExcludeTest;
  readonly #shared = new Map<unknown, Promise<unknown>>();

  constructor(paths: readonly string[], exclude: readonly string[]) {
    this.#isExcluded = excludeTest(exclude);
    for (const given of paths.filter((path) => statsOf(path)?.isDirectory())) {
      const [name, path] = [nameOfPath(given), realPathOf(given)];
      this.roots.push({ name, path, reach: 'named' });
      this.#enter(name, path, name, rulesAbove(path));
    }
  }

  #enter(name: string, path: string, root: string, above: IgnoreRules): void {
    let children: FolderEntry[];
    try {
      children = host().list(path).sort(byName);
    } catch {
      // The search for installs reports it.
      return;
    }
    const isBundle = basename(path) === 'manifests' && children.some((child) => CSV_FILE.test(child.name));
    if (isBundle && host().exists(join(path, '..', 'metadata'))) return;
    const rules = children.some((child) => child.name === '.gitignore') ? withRulesOf(path, above) : above;
    // Joining normalises the whole path, which is done once for all children.
    const [namePrefix, pathPrefix] = [posix.join(name, '_').slice(0, -1), join(path, '_').slice(0, -1)];
    for (const child of children) {
      const isFolder = child.isDirectory();
      const entry = { name: namePrefix + child.name, path: pathPrefix + child.name };
      const isPassedOver = isFolder ? skipReasonOfName(child.name, true) : !child.isFile();
      if (isPassedOver || this.#isExcluded(entry.name, root, isFolder) || isIgnored(rules, child.name, isFolder))
        continue;
      if (isFolder) this.#enter(entry.name, entry.path, root, descend(rules, child.name));
      else (child.name.startsWith('.') ? this.dotFiles : this.files).push({ ...entry, reach: 'walked' });
    }
  }

  /** The files whose own name fits. */
  named(pattern: RegExp): FoundFile[] {
    return ensure(this.#named, String(pattern), () =>
      this.files.filter(({ name }) => pattern.test(name.slice(name.lastIndexOf('/') + 1))),
    );
  }

  rootOf({ path }: { path: string }): FoundFile | undefined {
    return this.roots.find((root) => path === root.path || path.startsWith(join(root.path, sep)));
  }

  /** Takes a name as reports give it. */
  excludes(name: string, root: string, isFolder: boolean): boolean {
    return this.#isExcluded(name, root, isFolder);
  }

  /** The files of a folder that the walk passes over, such as `.github/workflows`. */
  filesIn(root: FoundFile, folder: string): FoundFile[] {
    const path = join(root.path, folder);
    try {
      const children = host().exists(path) && realPathOf(path) === path ? host().list(path).sort(byName) : [];
      return children
        .filter((child) => child.isFile())
        .map(({ name }) => ({
          name: nameOfPath(join(root.name, folder, name)),
          path: join(path, name),
          reach: 'walked',
        }));
    } catch {
      return [];
    }
  }

  /** Reads something of the project once, however many finders and installs ask for it. */
  once<T>(read: (project: Project) => Promise<T>): Promise<T> {
    return ensure(this.#shared, read, () => read(this)) as Promise<T>;
  }
}
