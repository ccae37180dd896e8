import type { GoSource } from './go.js';

/** A `main` package, with the evidence by which a container is known to run it. */
export interface MainPackage {
  /** From the root of the source. */
  folder: string;
  /** Its module's path, without a major version. */
  module: string;
  /** Its module's folder, as reports name it. */
  home: string;
  /** What its executable may be called. */
  executables: string[];
  /** The images that are built to run it. */
  images: string[];
  /** The Dockerfiles that run it, as reports name them. */
  dockerfiles: string[];
  /** Whether it links a Kubernetes client. */
  isClient: boolean;
  /** Whether it makes a manager of controller-runtime. */
  hasManager: boolean;
  flags: ReadonlySet<string>;
  /** The environment variables that it reads. */
  variables: ReadonlySet<string>;
}

/** What is known of a folder of source before any of it is analysed. */
export interface SourceOutline {
  mains: MainPackage[];
  /** Every image that its recipes build, whatever that runs. */
  images: string[];
}

/** Of source that was only found, `binaries` holds just those that the install runs. */
export interface OutlinedSource extends GoSource, SourceOutline {
  isFound?: true;
}
