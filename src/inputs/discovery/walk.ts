import { basename, dirname, join, posix, resolve } from 'node:path';
import { ensure } from '../../core/collections.js';
import type { FoundFile } from '../../core/input.js';
import type { InputError, Skipped, SkipReason } from '../../core/install.js';
import { contains, mayRead, OUTSIDE_TREE, repositoryOf } from '../../host/checked-tree.js';
import { diskProblem } from '../../host/file-text.js';
import { type FileStats, type FolderEntry, host } from '../../host/host.js';
import { byName, nameOfPath, realPathOf, selfAndAncestors, STDIN_NAME, STDIN_PATH } from '../../host/paths.js';
import {
  claimOn,
  type Folder,
  type FoundInput,
  type InputKind,
  isLayoutRoot,
  layoutWith,
  type ManifestLayout,
  type OwnedFolder,
  type WalkResult,
} from './kind.js';
import { filesAt } from './passed-over.js';
import { sideFolderReason } from './side-folders.js';
import {
  descend,
  type ExcludeTest,
  excludeTest,
  type IgnoreRules,
  isCandidateFile,
  isIgnored,
  isTemplateFile,
  rulesAbove,
  skipReasonOfName,
  withRulesOf,
} from './skip-rules.js';

interface Entry {
  name: string;
  /** Absolute. Its last part may be a link, since an input is known by the names of its parts. */
  path: string;
}

/** What a folder takes over from the one above it. */
interface Scope {
  root: string;
  reach: 'walked' | 'implied';
  ignoreRules: IgnoreRules;
  /** Set if the walk started among the templates of an owned folder. */
  inTemplates: boolean;
  /** Set anywhere below an owned folder. */
  owner?: OwnedFolder;
  /** Set anywhere below the root of a layout, and not only among its manifests. */
  inLayout?: ManifestLayout;
  /** Set among the manifests of a layout, which all go into this one folder. */
  group?: Folder;
}

function parentOf({ name, path }: Entry): Entry {
  return { name: nameOfPath(posix.join(name, '..')), path: dirname(path) };
}

function childOf({ name, path }: Entry, child: string): Entry {
  return { name: posix.join(name, child), path: join(path, child) };
}

class Walk {
  readonly #kinds: readonly InputKind[];
  readonly #isExcluded: ExcludeTest;
  readonly #spares: readonly SkipReason[];
  readonly #named = new Set<string>();
  readonly #entered = new Set<string>();
  readonly #folders = new Map<string, Folder>();
  /** Followed last, so that a file goes by its own name rather than a link's. */
  readonly #links: (() => void)[] = [];
  readonly #files: { folder: Folder; file: FoundFile }[] = [];
  readonly #inputs = new Map<InputKind, Map<string, FoundInput>>();
  readonly #skipped: Skipped[] = [];
  readonly #unreadOfOwners: Skipped[] = [];
  readonly #unreadOfLayouts: Skipped[] = [];
  readonly #problems: InputError[] = [];

  constructor(kinds: readonly InputKind[], exclude: readonly string[], spares: readonly SkipReason[]) {
    this.#kinds = kinds;
    this.#spares = spares;
    this.#isExcluded = excludeTest(exclude);
  }

  run(paths: readonly string[]): WalkResult {
    const folders: Entry[] = [];
    const files: Entry[] = [];
    for (const given of new Set(paths)) {
      const name = given === '' ? given : nameOfPath(given);
      if (given === STDIN_PATH) {
        const folder = this.#folderAt({ name: STDIN_NAME, path: STDIN_PATH }, STDIN_PATH);
        this.#files.push({ folder, file: { name, path: STDIN_PATH, reach: 'named' } });
        continue;
      }
      const stats = this.#stat({ name, path: given });
      if (!stats) continue;
      const path = resolve(realPathOf(dirname(given)), basename(given));
      this.#named.add(realPathOf(path));
      (stats.isDirectory() ? folders : files).push({ name, path });
    }

    for (const folder of folders.sort(byName)) this.#enterRoot(folder, 'walked');
    for (const file of files.sort(byName)) this.#addNamedFile(file);
    for (const follow of this.#links) follow();
    this.#dealOutFiles();
    return {
      folders: [...this.#folders.values()].sort(byName),
      kinds: this.#kinds,
      inputs: [...this.#inputs.values()].flatMap((found) => [...found.values()]).sort(byName),
      skipped: this.#skipped,
      unread: [...this.#unreadOfOwners, ...this.#unreadOfLayouts],
      problems: this.#problems,
      spares: this.#spares,
      newest: new Map(),
    };
  }

  #stat({ name, path }: Entry): FileStats | undefined {
    try {
      return host().stat(path);
    } catch (error) {
      this.#problems.push(diskProblem(name, error));
      return undefined;
    }
  }

  #folderAt({ name }: Entry, key: string): Folder {
    const folder = this.#folders.get(key) ?? { name, files: [] };
    this.#folders.set(key, folder);
    return folder;
  }

  /** The folder for all the manifests of a layout, if these are they. */
  #groupAt(manifests: Entry): Folder | undefined {
    const layout = layoutWith(this.#kinds, 'manifests', manifests.path);
    if (!layout) return undefined;
    const root = parentOf(manifests);
    const group = this.#folderAt(root, `layout:${root.path}`);
    const metadata = childOf(childOf(root, layout.metadata.folder), layout.metadata.file);
    group.laidOut ??= { layout, metadata: { ...metadata, reach: 'implied' } };
    return group;
  }

  #addNamedFile(entry: Entry): void {
    const parent = parentOf(entry);
    const claim = claimOn(this.#kinds, basename(entry.path), true);
    if (claim) return this.#addInput(claim.kind, claim.what === 'file' ? entry : parent, true);
    const group = this.#groupAt(parent);
    const inMetadata = layoutWith(this.#kinds, 'metadata', parent.path);
    // A part of a layout cannot be judged without the rest.
    if (group || inMetadata) this.#enterRoot(parent, 'implied');
    if (inMetadata) return;
    const folder = group ?? this.#folderAt(parent, parent.path);
    this.#addFile(folder, { name: entry.name, path: realPathOf(entry.path) }, 'named');
  }

  #addInput(kind: InputKind, entry: Entry, isNamed = false): void {
    const found = ensure(this.#inputs, kind, () => new Map<string, FoundInput>());
    const path = realPathOf(entry.path);
    const { name } = found.get(path) ?? entry;
    found.set(path, { kind, name, path, reach: isNamed || this.#named.has(path) ? 'named' : 'walked' });
  }

  #addFile(folder: Folder, { name, path }: Entry, reach: FoundFile['reach']): void {
    this.#files.push({ folder, file: { name, path, reach: this.#named.has(path) ? 'named' : reach } });
  }

  /** A file that was reached twice counts once; but each layout that links to it needs it, and goes first. */
  #dealOutFiles(): void {
    const owners = new Map<string, Folder[]>();
    const inLayouts = this.#files.filter(({ folder }) => folder.laidOut);
    const others = this.#files.filter(({ folder }) => !folder.laidOut);
    for (const { folder, file } of [...inLayouts, ...others]) {
      const earlier = owners.get(file.path) ?? [];
      if (folder.laidOut ? earlier.includes(folder) : earlier.length > 0) continue;
      owners.set(file.path, [...earlier, folder]);
      folder.files.push(file);
    }
    for (const folder of this.#folders.values()) folder.files.sort(byName);
  }

  #enterRoot(given: Entry, reach: Scope['reach']): void {
    const layout = layoutWith(this.#kinds, 'metadata', given.path);
    const entry = layout ? childOf(parentOf(given), layout.manifests) : given;
    const path = realPathOf(entry.path);
    const inTemplates = selfAndAncestors(path).some((each) => this.#isTemplates(each));
    this.#enter(entry, path, { root: entry.name, reach, ignoreRules: rulesAbove(path), inTemplates });
  }

  #isTemplates(path: string): boolean {
    return this.#kinds.some(({ ownedFolder }) => ownedFolder?.isTemplates(path));
  }

  #enter(entry: Entry, realPath: string, above: Scope): void {
    const group = above.group ?? this.#groupAt(entry);
    const key = `${group?.laidOut?.metadata.path ?? ''}\0${realPath}`;
    if (this.#entered.has(key)) return;
    this.#entered.add(key);

    let children: FolderEntry[];
    try {
      children = host().list(realPath).sort(byName);
    } catch (error) {
      this.#problems.push(diskProblem(entry.name, error));
      return;
    }
    const has = (wanted: string): boolean => children.some(({ name }) => name === wanted);
    const kind = group ? undefined : this.#kinds.find(({ ownedFolder }) => ownedFolder && has(ownedFolder.marker));
    if (kind) this.#addInput(kind, entry);
    const owner = kind?.ownedFolder;
    const inherited = has('.git') ? [] : above.ignoreRules;
    const ignoreRules = has('.gitignore') ? withRulesOf(realPath, inherited) : inherited;
    const inLayout =
      above.inLayout ??
      this.#kinds.find(({ layout }) => layout && has(layout.metadata.folder) && isLayoutRoot(layout, realPath))?.layout;
    const scope = { ...above, group, ignoreRules, owner: owner ?? above.owner, inLayout };
    const folder = group ?? this.#folderAt(entry, realPath);
    folder.isNamed ||= this.#named.has(realPath);
    // Joining normalises the whole path, which is done once for all children.
    const [namePrefix, pathPrefix] = [posix.join(entry.name, '_').slice(0, -1), join(realPath, '_').slice(0, -1)];
    for (const child of children) {
      const role = owner?.roleOf(child.name);
      if (child.name === '.git' || role === 'rendered') continue;
      const found = { name: namePrefix + child.name, path: pathPrefix + child.name };
      // An owned folder may be an input of a second kind as well.
      if (owner && (role === 'beside' || (child.isFile() && claimOn(this.#kinds, child.name)?.what !== 'folder')))
        this.#unreadOfOwners.push({ path: found.name, reason: owner.skipReason });
      else if (child.isSymbolicLink()) this.#links.push(() => this.#followLink(found, folder, scope));
      else this.#visit(found, found.path, child, folder, scope);
    }
  }

  #followLink(entry: Entry, folder: Folder, scope: Scope): void {
    const target = realPathOf(entry.path);
    // A link to a folder above itself is a loop, and would lead out of what was asked for.
    if (selfAndAncestors(dirname(entry.path)).includes(target)) return;
    try {
      this.#visit(entry, target, host().stat(target), folder, scope);
    } catch (error) {
      if (!isCandidateFile(basename(entry.path)) || this.#passesOver(entry, target, false, scope)) return;
      this.#problems.push(diskProblem(entry.name, error));
    }
  }

  /** A link is the author's, and may lead to the user's own files. What the user named is read in any case. */
  #leadsOut({ path }: Entry, target: string): boolean {
    const root = path === target ? undefined : repositoryOf(dirname(path));
    if (!root || mayRead({ root }, target)) return false;
    return ![...this.#named].some((named) => !contains(named, root) && mayRead({ root: named }, target));
  }

  #visit(entry: Entry, realPath: string, type: FolderEntry | FileStats, folder: Folder, scope: Scope): void {
    const name = basename(entry.path);
    const isFolder = type.isDirectory();
    const claim = scope.group ? undefined : claimOn(this.#kinds, name);
    // OLM unpacks all that lies among a bundle's manifests, whatever its name.
    const isWanted = scope.group || isCandidateFile(name) || isTemplateFile(name) || claim;
    if (isFolder ? layoutWith(this.#kinds, 'metadata', entry.path) : !isWanted) {
      if (isFolder) this.#unreadOfLayouts.push({ path: entry.name, reason: 'not-a-manifest' });
      return;
    }
    if (this.#passesOver(entry, realPath, isFolder, scope)) return;

    if (this.#leadsOut(entry, realPath)) {
      const help = 'keep a copy in the repository, name what it leads to, or leave it out with --exclude';
      this.#problems.push({ file: entry.name, message: OUTSIDE_TREE.message, help });
    } else if (isFolder) {
      this.#enter(entry, realPath, { ...scope, ignoreRules: descend(scope.ignoreRules, name) });
    } else if (type.isFile() && claim?.what === 'folder') {
      if (!this.#named.has(realPath)) this.#addInput(claim.kind, parentOf(entry));
    } else if (scope.owner && !scope.group) {
      if (!this.#named.has(realPath)) this.#skipped.push({ path: entry.name, reason: scope.owner.skipReason });
    } else if (type.isFile() && claim) {
      this.#addInput(claim.kind, entry);
    } else if (type.isFile() || this.#named.has(realPath)) {
      this.#addFile(folder, { name: entry.name, path: realPath }, scope.reach);
    } else {
      const help = 'name it outright to read from it, or leave it out with --exclude';
      this.#problems.push({ file: entry.name, message: 'not a regular file', help });
    }
  }

  #passesOver(entry: Entry, realPath: string, isFolder: boolean, scope: Scope): boolean {
    const reason = this.#skipReason(entry, isFolder, scope);
    // What was given as a path is read anyway, so it is not listed as passed over.
    const isListed = reason && !this.#named.has(realPath);
    // Source code has folders of the same names.
    const isEmpty =
      reason && this.#spares.includes(reason) && filesAt(this.#kinds, entry.name, () => false, realPath).next().done;
    if (isListed && !isEmpty) this.#skipped.push({ path: entry.name, reason });
    return reason !== undefined;
  }

  #skipReason(entry: Entry, isFolder: boolean, scope: Scope): SkipReason | undefined {
    const name = basename(entry.path);
    if (this.#isExcluded(entry.name, scope.root, isFolder)) return 'excluded';
    if (isIgnored(scope.ignoreRules, name, isFolder) && !this.#marksKeptFolder(name, scope)) return 'ignored';
    const layout = scope.inLayout ?? scope.group?.laidOut?.layout;
    if (isFolder && layout && isLayoutRoot(layout, entry.path)) return layout.skipReason;
    if (scope.group && !scope.inTemplates) return undefined;
    // A cluster may be called `dev` or `test`, as any other may be called `prod`.
    if (isFolder && /(?:^|\/)clusters\/[^./][^/]*$/.test(entry.name) && !scope.inTemplates) return undefined;
    const isTemplate = scope.inTemplates || (isFolder && this.#isTemplates(entry.path));
    const reason = skipReasonOfName(name, isFolder) ?? (isTemplate ? 'unrendered-template' : undefined);
    return reason ?? (isFolder && !scope.group ? this.#sideReason(entry) : undefined);
  }

  /** A rule for a developer's own kustomization at the top also matches those below, which git tracks all the same. */
  #marksKeptFolder(name: string, { ignoreRules }: Scope): boolean {
    const own = ignoreRules.filter(({ prefix }) => prefix === '');
    return (
      claimOn(this.#kinds, name)?.what === 'folder' &&
      !isIgnored(own, name, false) &&
      !isIgnored(ignoreRules, 'any.yaml', false)
    );
  }

  /** A bundle, or a chart among charts, is called after what it installs. */
  #sideReason({ path }: Entry): SkipReason | undefined {
    const reason = sideFolderReason(basename(path), dirname(path));
    if (!reason || !this.#spares.includes(reason)) return undefined;
    const isInput = this.#kinds.some(
      ({ layout, ownedFolder }) =>
        (layout && isLayoutRoot(layout, path)) ||
        (ownedFolder && dirname(path).endsWith('charts') && host().exists(join(path, ownedFolder.marker))),
    );
    return isInput ? undefined : reason;
  }
}

/** Finds the files to read under the given paths, by their names alone. */
export function walk(
  kinds: readonly InputKind[],
  paths: readonly string[],
  exclude: readonly string[],
  spares: readonly SkipReason[] = [],
): WalkResult {
  return new Walk(kinds, exclude, spares).run(paths);
}
