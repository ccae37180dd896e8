import type { User } from '../k8s/rbac.js';
import type { BundleFiles } from './bundle.js';
import type { DeployedInstall, Followed } from './deployed.js';
import type { Editor, EditSession } from './editor.js';
import { type FieldSource, fileOfManifest, type Manifest, type Place } from './manifest.js';
import type { UnjudgedDraft } from './unjudged.js';

/** Input that could not be read. The rest is still judged, and the run counts as incomplete. */
export interface InputError {
  file: string;
  line?: number;
  column?: number;
  /** Never quotes the file's content, which may be secret. */
  message: string;
  help: string;
  /** The headline, where the trouble is not that `file` cannot be read. */
  title?: string;
  /** Set where nothing is wrong with the input, which only lies out of reach. */
  severity?: 'warning';
}

export type SkipReason =
  | 'ignored'
  | 'index-ignored'
  | 'excluded'
  | 'hidden'
  | 'vendored'
  | 'test-data'
  | 'not-a-manifest'
  | 'unrendered-template'
  | 'kustomize-patch'
  | 'tooling'
  | 'placeholders'
  | 'kustomize-fragment'
  | 'chart-part'
  | 'bundle-part'
  | 'library-chart'
  | 'copy'
  | 'stub-csv'
  | 'example'
  | 'development'
  | 'old-version'
  | 'unlisted';

/** A file or folder that was passed over. */
export interface Skipped {
  path: string;
  reason: SkipReason;
}

/** Where an install is tried a second time, to see whether it is tied to its namespace. */
export const OTHER_NAMESPACE = 'another-namespace';

export interface Rendering {
  release: string;
  namespace: string;
  manifests: Manifest[];
}

/** Objects that are installed together, and share nothing with other installs. */
export interface Install {
  /** The path that reports call it by. */
  name: string;
  /** What reports call this kind of input. */
  type: string;
  files: string[];
  /** For a chart, as rendered for the newest release asked for. */
  manifests: Manifest[];
  /** A chart as rendered for each release, and once more for the newest in `OTHER_NAMESPACE`. */
  renderings?: Rendering[];
  /** A chart's templates that an upgrade may render otherwise. */
  upgradeTemplates?: ReadonlySet<string>;
  /** Set if a dependency or base is missing from it, which may hold what the rest refers to. */
  isPartial?: boolean;
  /** Set on a kustomization that seems to leave its namespace to an overlay. */
  mayBeBase?: boolean;
  /** What of it could not be read. */
  problems?: readonly InputError[];
  /** What of it was read, and left out of `manifests`. */
  unjudged?: readonly UnjudgedDraft[];
  /** For loose manifests: the files among them that were not judged, and may belong to any install. */
  unjudgedNearby?: readonly UnjudgedDraft[];
  /** For loose manifests: the files that were only come upon below a folder, and need not all be applied together. */
  foundFiles?: ReadonlySet<string>;
  /** By `Kind/name`, the other part of the repository that is applied along with it and creates that account or role. */
  createdElsewhere?: ReadonlyMap<string, string>;
  /** Sentences for the report, on how it was read. */
  assumptions?: string[];
  /** What of its project it was judged with, though nobody named that. */
  discovered?: string[];
  /** Where fields of its rendered documents were written, in the order asked. It renders again, so ask for all at once. */
  trace?: (places: readonly Place[]) => Promise<FieldSource[]>;
  /** Set if it builds on files beside its own folder, which `fix` may then change even outside a repository. */
  hasBases?: boolean;
  /** Set on a bundle of a catalogue. It stays the same from one version to the next, as `name` does not. */
  packageName?: string;
  /** The path that stands for it in a configuration, where neither its name nor its files do. */
  listedAs?: string;
  /** Set if Argo CD or Flux installs it. It then goes to that namespace, and reports call it by `title`. */
  deployed?: DeployedInstall;
  title?: string;
  /** The same for all installs that are sent to one cluster. */
  cluster?: string;
  /** What is applied along with that cluster's first deployers. Loose files among it may be judged with another cluster's. */
  beside?: readonly Manifest[];
  /** The account that its deployer impersonates, if that account's rights are known. */
  installer?: User;
  followed?: Followed;
  /** Why `fix` cannot change it, and what to do instead. */
  readOnly?: string;
  /** What an earlier `fix` wrote for a chart, and it was not rendered with. Its editor starts from these. */
  savedFixes?: { values?: string; postRenderer?: string };
  /** Unset if `fix` cannot change it. */
  openEditor?: (session: EditSession) => Promise<Editor>;
  /** A bundle's `metadata/annotations.yaml`; the annotations themselves are under its key `annotations`. */
  bundleMetadata?: { value: unknown; origin: Manifest['origin'] };
  /** Set on a bundle that is laid out as one, and so reaches OLM as it is. */
  bundleFiles?: BundleFiles;
}

/** What an operator writes at run time. */
export interface Operands {
  manifests: Manifest[];
  problems: InputError[];
  /** The parameters that its templates take. */
  parameters: string[];
  /** Sentences for the report, on what was taken to be unset or was left out. */
  assumptions: string[];
}

export function installOf(name: string, type: string, manifests: Manifest[]): Install {
  return { name, type, files: [...new Set(manifests.map(fileOfManifest))], manifests };
}
