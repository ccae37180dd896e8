import type { Place } from './manifest.js';

/** Why OLM v0 does not read a file of `manifests/` as `kubectl apply` would. */
export type FileOddity = 'in-subfolder' | 'empty-start' | 'several-documents' | 'no-kind' | 'hidden';

/** What the files of a bundle say beyond their objects. */
export interface BundleFiles {
  /** By the name of each such file. */
  odd: ReadonlyMap<string, FileOddity>;
  /** The files that hold something other than objects, such as a README. OLM v0 passes over them. */
  strays?: readonly string[];
  /** The `properties` list of a file in `metadata/`. */
  properties?: { value: unknown[]; place: Place };
  /** The `dependencies` list of a file in `metadata/`. */
  dependencies?: BundleFiles['properties'];
  /** Set if some file of `manifests/` was not read, so that what seems to be missing may be there. */
  hasUnread: boolean;
  /** The size of the ConfigMap that OLM unpacks it into. It gives nothing if that is far below the limit. */
  unpackedBytes?: (isCompressed: boolean) => number | undefined;
}

export const MAX_UNPACKED_BYTES = 2 ** 20;
