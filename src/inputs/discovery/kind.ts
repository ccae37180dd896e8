import { basename, dirname, join } from 'node:path';
import type { Package } from '../../core/catalog.js';
import type { CatalogChoice, FoundFile, Loaded, RenderOptions } from '../../core/input.js';
import type { InputError, Skipped, SkipReason } from '../../core/install.js';
import type { UnjudgedDraft } from '../../core/unjudged.js';
import { statsOf } from '../../host/paths.js';
import type { ParsedFile } from '../parsing/classify.js';
import type { CopyFinder } from './copies.js';
import type { Shipped } from './shipped.js';

export interface LoadOptions {
  paths: string[];
  /** Globs of what to pass over below a folder. */
  exclude?: string[];
  /** Those of `exclude` that the checked repository chose itself, and the file in which it did. */
  distrusted?: { globs: readonly string[]; file: string };
  /** The paths of what the cluster already has (`--with`), from the working directory. */
  with?: readonly string[];
  /** Set while those are read, as `paths`. What they hold is not judged. */
  isExisting?: boolean;
  /** Gets the packages of the catalogues among those, which install nothing by themselves. */
  onCatalog?: (packages: Package[]) => void;
  /** The real paths of what an operator applies itself. Unless one was named, it is no install. */
  operandPaths?: readonly string[];
  /** For `audit` and `diff`: reads RBAC wherever `kubectl apply` would. */
  forRights?: boolean;
  /** With `forRights`: examples and old versions are named if they hold rights, and not judged. */
  productOnly?: boolean;
  /** The text for the path `-`; without it, standard input is read. */
  stdin?: string;
  /** Whether the paths that are registry references, and the bundle images of a catalogue, may be pulled. */
  pull?: boolean;
  choice?: CatalogChoice;
  /** Without it, nothing is rendered. */
  render?: RenderOptions;
  /** Called after each file is read. */
  onProgress?: (done: number, total: number, file: string) => void;
}

/** What the kinds share while they load. Each sees what those before it in the list have added. */
export interface LoadRun extends LoadOptions {
  walked: WalkResult;
  /** The real paths that an install reads as its own. Unless one was named, no later kind gets it. */
  taken: Set<string>;
  /** The real paths of files that are known to be patches, though no install reads them. */
  patches: Set<string>;
  /** The installs so far, to tell a plain file that only repeats one. */
  copies: CopyFinder;
  shipped: Shipped;
}

/** A folder that is one input with all that lies below it, as a chart is. */
export interface OwnedFolder {
  /** The file that marks it. */
  marker: string;
  /** Why the files in its other subfolders are passed over. Those are still searched for more inputs. */
  skipReason: SkipReason;
  /** Whether the kind renders this child of the folder, or keeps it `beside` what it renders, as it does any file. */
  roleOf(child: string): 'rendered' | 'beside' | undefined;
  /** Whether this is a folder of its templates, which mean nothing without the rest. */
  isTemplates(path: string): boolean;
  /** Whether its templates may render its other files, which then count where they are rendered. */
  readsOwnFiles(folder: FoundFile): Promise<boolean>;
}

/** A fixed layout of plain manifests with a file of metadata beside them, as a bundle has. */
export interface ManifestLayout {
  /** The subfolder that holds the manifests. */
  manifests: string;
  metadata: { folder: string; file: string };
  /** Why one that lies inside another is passed over. */
  skipReason: SkipReason;
  /** Gives nothing if the files show that it is no such input. They are then loose manifests. */
  load(
    name: string,
    metadata: FoundFile,
    files: readonly ParsedFile[],
    options: LoadOptions,
  ): Promise<Loaded[] | undefined>;
}

/** A kind of input: how it is found and read. Its installs locate their own fields, and open their own editors. */
export interface InputKind {
  /** Whether a file of this name is an input itself, or marks its folder as one. `isNamed` if it was given as a path. */
  claims?(fileName: string, isNamed: boolean): 'file' | 'folder' | undefined;
  /** Whether it takes a given path as it is written, without the walk: a registry reference, say. */
  claimsPath?(path: string): boolean;
  /** For a kind that knows its files by their content. It takes them before `others`, the other kinds, start to load. */
  around?(others: AsyncIterable<Loaded>, run: LoadRun): AsyncIterable<Loaded>;
  ownedFolder?: OwnedFolder;
  layout?: ManifestLayout;
  /** Reads what it claimed, in the order of the names. A kind without `claims` gets its files from `run.walked`. */
  load?(found: readonly FoundFile[], run: LoadRun): AsyncIterable<Loaded>;
  /** Names a claimed file that lies where nothing is loaded, if it may hold pods or rights. By default its text tells. */
  unjudged?: (file: FoundFile) => Promise<UnjudgedDraft[]>;
}

export interface FoundInput extends FoundFile {
  kind: InputKind;
}

/** Plain files that lie side by side, or all the manifests of one layout. */
export interface Folder {
  name: string;
  files: FoundFile[];
  /** Set for a layout, whose root is then what `name` names. */
  laidOut?: { layout: ManifestLayout; metadata: FoundFile };
  isNamed?: boolean;
}

export interface WalkResult {
  kinds: readonly InputKind[];
  /** What the kinds claimed. */
  inputs: FoundInput[];
  folders: Folder[];
  skipped: Skipped[];
  /** Parts of inputs that their kinds do not read. Reports do not list them, but an audit searches them for rights. */
  unread: Skipped[];
  problems: InputError[];
  /** What is passed over in this run for being no part of the product. */
  spares: readonly SkipReason[];
  /** The inputs, layouts and files that belong to the newest of several versions, each with the path of that version. */
  newest: ReadonlyMap<string, string>;
}

export function isLayoutRoot({ manifests, metadata }: ManifestLayout, root: string): boolean {
  return Boolean(
    statsOf(join(root, metadata.folder, metadata.file))?.isFile() && statsOf(join(root, manifests))?.isDirectory(),
  );
}

/** The layout of which a folder is this part. */
export function layoutWith(
  kinds: readonly InputKind[],
  part: 'manifests' | 'metadata',
  folder: string,
): ManifestLayout | undefined {
  return kinds.find(
    ({ layout }) =>
      layout &&
      basename(folder) === (part === 'manifests' ? layout.manifests : layout.metadata.folder) &&
      isLayoutRoot(layout, dirname(folder)),
  )?.layout;
}

/** The first kind that claims a file of this name. */
export function claimOn(
  kinds: readonly InputKind[],
  fileName: string,
  isNamed = false,
): { kind: InputKind; what: 'file' | 'folder' } | undefined {
  for (const kind of kinds) {
    const what = kind.claims?.(fileName, isNamed);
    if (what) return { kind, what };
  }
  return undefined;
}
