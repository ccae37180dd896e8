import { dirname, join, sep } from 'node:path';
import { ensure } from '../../core/collections.js';
import type { FoundFile } from '../../core/input.js';
import { textOf } from '../../host/file-text.js';
import { host } from '../../host/host.js';
import { realPathOf } from '../../host/paths.js';
import { readDocuments, type ReadDocument } from '../../yaml/read.js';
import { MAX_LENGTH } from './jinja/values.js';

export interface TextFile extends FoundFile {
  /** With line feeds only. */
  text: string;
}

function read(file: FoundFile): TextFile | undefined {
  try {
    if (host().stat(file.path).size > MAX_LENGTH) return undefined;
    const text = textOf(file.name, host().read(file.path));
    return typeof text === 'string'
      ? { ...file, text: text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n') }
      : undefined;
  } catch {
    return undefined;
  }
}

/** All that tasks and templates can read: the files that were found in the project, and so nothing outside it. */
export class OperatorFiles {
  readonly #found: ReadonlyMap<string, FoundFile>;
  readonly #folders: ReadonlySet<string>;
  readonly #realPaths = new Map<string, string>();
  readonly #texts = new Map<string, TextFile | undefined>();
  readonly #documents = new Map<TextFile, ReadDocument | undefined>();
  /** The folder of `watches.yaml`. */
  readonly root: string;
  /** Set once a run has used up its time or steps, so that many watches and installs do not each do so. */
  isTooMuchWork = false;

  constructor(files: readonly FoundFile[], root: string) {
    this.#found = new Map(files.map((file) => [file.path, file]));
    this.#folders = new Set(files.map(({ path }) => dirname(path)));
    this.root = root;
  }

  /** Where a name may lead from these folders. A path in the image, such as `/opt/ansible/roles/web`, counts by its end. */
  #candidates(name: string, folders: readonly string[]): string[] {
    if (name.startsWith(this.root + sep)) return [join(name)];
    if (!name.startsWith('/')) return folders.map((folder) => join(folder, name));
    return name.split('/').map((_, at, steps) => join(this.root, ...steps.slice(at)));
  }

  /** Roles share templates by links. One counts only if it leads to a file of the project. */
  #throughLinks(path: string): string {
    return this.#found.has(path) || !path.startsWith(this.root + sep)
      ? path
      : ensure(this.#realPaths, path, () => realPathOf(path));
  }

  find(name: string, folders: readonly string[]): TextFile | undefined {
    const path = this.#candidates(name, folders)
      .map((each) => this.#throughLinks(each))
      .find((each) => this.#found.has(each));
    return path === undefined ? undefined : ensure(this.#texts, path, () => read(this.#found.get(path)!));
  }

  /** A role's `tasks/main.yml` and the like, which may do without the ending. */
  findInRole(role: string, part: string, name = 'main'): TextFile | undefined {
    return ['.yml', '.yaml', ''].map((ending) => this.find(name + ending, [join(role, part)])).find(Boolean);
  }

  /** The files of a role's `defaults` or `vars`, where `main` may be a folder. */
  variableFiles(role: string, part: string): TextFile[] {
    const single = this.findInRole(role, part);
    if (single) return [single];
    const paths = [...this.#found.keys()].filter((path) => dirname(path) === join(role, part, 'main'));
    return paths.flatMap((path) => this.find(path, []) ?? []);
  }

  findRole(name: string, folders: readonly string[]): string | undefined {
    return this.#candidates(name, [...folders, join(this.root, 'roles'), this.root]).find((folder) =>
      ['tasks', 'meta', 'defaults'].some((part) => this.#folders.has(join(folder, part))),
    );
  }

  /** Nothing if the file is no YAML. An empty one is null. */
  documentOf(file: TextFile): ReadDocument | undefined {
    return ensure(this.#documents, file, () => {
      const { documents, problems } = readDocuments(file.name, file.text);
      const empty = { value: null, source: { file: file.name, text: '', offset: 0, line: 1, column: 1 } };
      return problems.length > 0 ? undefined : (documents[0] ?? empty);
    });
  }
}
