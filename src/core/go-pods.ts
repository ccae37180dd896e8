import type { FieldPath } from '../k8s/field-path.js';
import type { KubeObject } from '../k8s/object.js';
import type { Pod } from '../k8s/pod.js';
import type { GoPosition, Unresolved } from './go.js';

/** A field of a custom resource. */
export interface ResourceField {
  kind: string;
  path: string;
  /** Whether the kind has a sample. If not, the least valid resource stood in. */
  hasSample: boolean;
}

/** Where the code sets a field of a pod. */
export interface PodSetting {
  /** From the pod's root, in `BuiltPod.sure`. */
  path: FieldPath;
  at: GoPosition;
  /** The field that the value comes from or, failing that, one that the code tested before it chose the value. */
  override?: ResourceField;
}

/** A pod that the code writes, with only the fields that admission looks at. */
export interface BuiltPod {
  /** The kind of the workload that holds it. */
  kind: string;
  at: GoPosition;
  /** Whether this write creates the workload. An update starts from what the server has. */
  isCreated: boolean;
  /** What it holds on every path. Whatever is not known is left out, which is what SCCs like best. */
  sure: Pod['spec'];
  /** What it holds on some path. */
  possible: Pod['spec'];
  /** Unset if it is not known. */
  account?: string;
  /** The fields of which nothing is known. */
  unknown: string[];
  settings: PodSetting[];
  /** Where the IDs of `possible` are set. */
  possibleIds: GoPosition[];
}

export interface Lines {
  file: string;
  first: number;
  last: number;
}

export const isWithin = ({ file, line }: GoPosition, lines: Lines): boolean =>
  file === lines.file && line >= lines.first && line <= lines.last;

export interface BuiltPods {
  pods: BuiltPod[];
  unresolved: Unresolved[];
  /** The settings that need an SCC, and that no run put into a new pod. */
  unseen: Unresolved[];
  /** The functions whose pods are all among `pods`. */
  followed: Lines[];
}

/** Runs a binary on these custom resources, the first of each kind. */
export type PodBuilder = (samples: readonly KubeObject[]) => BuiltPods;
