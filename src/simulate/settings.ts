import type { NamedImage } from '../core/image.js';
import type { Operands } from '../core/install.js';
import type { OutlinedSource } from '../core/main-package.js';
import type { Manifest } from '../core/manifest.js';
import type { User } from '../k8s/rbac.js';
import type { AddOnKind } from '../k8s/workload.js';
import type { KnownCluster } from './cluster/known-cluster.js';
import type { FrameworkNeed } from './framework-needs.js';
import type { OtherGrant } from './go/bindings.js';
import type { InstallMode } from './olm/install-modes.js';
import type { OlmVersion } from './olm/versions.js';

export const DEFAULT_NAMESPACE = 'demo';
export const DEFAULT_UID_RANGE = '1000650000/10000';
export const ASSUMED_MCS_LEVEL = 's0:c26,c5';

/** How to judge an install. All of it has been validated. */
export interface Settings {
  releases: readonly string[];
  /** In place of each release's defaults. */
  cluster?: KnownCluster;
  namespace?: string;
  uidRange?: string;
  installMode?: InstallMode;
  /** The Subscription that installs the bundle. */
  subscription?: Manifest;
  /** The other namespaces that its OperatorGroup has the operator watch. */
  watched?: readonly string[];
  /** Why OLM can use no OperatorGroup of its namespace. */
  groupFault?: { label: string; help: string };
  /** The install's own Subscriptions and ClusterExtensions, by their keys: nothing for one whose bundle is judged, or else why it is not. */
  followed?: ReadonlyMap<string, { reason: string; help: string } | undefined>;
  /** Which OLM installs a bundle; v0 if unset. */
  olm?: OlmVersion;
  /** The kinds that the user says hold pods. */
  kinds?: readonly AddOnKind[];
  params: Readonly<Record<string, string>>;
  /** Unset for a cluster admin. */
  installer?: User;
  operator?: string;
  source?: OutlinedSource;
  /** Set if the source was given with several installs, of which some may have nothing to do with it. */
  sharesSource?: boolean;
  /** The custom resources that the project ships for the install's own CRDs, the likeliest default first. */
  samples?: readonly Manifest[];
  /** The samples of which the operands were made. */
  judgedSamples?: readonly Manifest[];
  frameworkNeeds?: readonly FrameworkNeed[];
  /** What the cluster has before the install, and is not judged with it. Without a namespace, it is in the install's. */
  existing?: readonly Manifest[];
  otherGrants?: readonly OtherGrant[];
  images?: readonly NamedImage[];
  /** Set with `--pull`: why each image is missing, by its reference. */
  unpulled?: ReadonlyMap<string, { reason: string; help: string }>;
  /** Operands may be templates, so they depend on the namespace. */
  operandsIn?: (namespace: string) => Operands;
}
