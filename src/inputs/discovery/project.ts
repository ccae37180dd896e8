import { join, posix } from 'node:path';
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

/** The files below the folders of a run, in which source, Dockerfiles and samples are looked for. No link is followed. */
export class Project {
  /** Without what is hidden, ignored, excluded, vendored, or for tests and tooling. */
  readonly files: FoundFile[] = [];
  readonly #isExcluded: ExcludeTest;
  readonly #shared = new Map<unknown, Promise<unknown>>();

  constructor(paths: readonly string[], exclude: readonly string[]) {
    this.#isExcluded = excludeTest(exclude);
    for (const given of paths.filter((path) => statsOf(path)?.isDirectory())) {
      const [name, path] = [nameOfPath(given), realPathOf(given)];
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
    const rules = children.some((child) => child.name === '.gitignore') ? withRulesOf(path, above) : above;
    for (const child of children) {
      const isFolder = child.isDirectory();
      const entry = { name: posix.join(name, child.name), path: join(path, child.name) };
      const isPassedOver = isFolder
        ? skipReasonOfName(child.name, true)
        : !child.isFile() || child.name.startsWith('.');
      if (isPassedOver || this.#isExcluded(entry.name, root, isFolder) || isIgnored(rules, child.name, isFolder))
        continue;
      if (isFolder) this.#enter(entry.name, entry.path, root, descend(rules, child.name));
      else this.files.push({ ...entry, reach: 'walked' });
    }
  }

  /** The files whose own name fits. */
  named(pattern: RegExp): FoundFile[] {
    return this.files.filter(({ name }) => pattern.test(posix.basename(name)));
  }

  /** Reads something of the project once, however many finders and installs ask for it. */
  once<T>(read: (project: Project) => Promise<T>): Promise<T> {
    return ensure(this.#shared, read, () => read(this)) as Promise<T>;
  }
}
