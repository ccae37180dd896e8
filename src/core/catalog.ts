// What a file-based catalogue offers, without the objects of its bundles.

export interface OpenedFile {
  path: string;
  /** To be read before the next file is asked for. */
  bytes: AsyncIterable<Buffer>;
}

/** The disk or an image. */
export interface Store {
  open(paths: readonly string[]): AsyncIterable<OpenedFile>;
  /** The file that a `ref` in this one leads to, if that may be read. */
  follow(from: CatalogFile, ref: string): { name: string; path: string } | undefined;
}

export interface CatalogFile {
  name: string;
  path: string;
  store: Store;
  /** Unset if it was only come upon below a folder. */
  isNamed?: boolean;
}

interface Written {
  package: string;
  name: string;
  file: CatalogFile;
  line: number;
}

export interface Declaration extends Written {
  schema: 'olm.package';
  defaultChannel: string;
}

export interface Channel extends Written {
  schema: 'olm.channel';
  entries: string[];
  /** The bundles that an entry replaces or skips. */
  superseded: string[];
}

export interface Bundle extends Written {
  schema: 'olm.bundle';
  version: string;
  image: string;
  hasObjects: boolean;
  refs: string[];
  /** The packages that OLM installs along with it. */
  requires: string[];
  /** APIs, as `Kind.version.group`. OLM also installs a bundle that provides each of the required ones. */
  providedApis: string[];
  requiredApis: string[];
  hasConstraints: boolean;
  /** Where to find it again in its file. */
  piece: number;
  offset: number;
}

export type Entry = Declaration | Channel | Bundle;

export interface Package extends Written {
  defaultChannel: string;
  channels: Channel[];
  bundles: Bundle[];
}
