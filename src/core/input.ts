import type { InputError, Install, Skipped } from './install.js';
import type { UnjudgedDraft } from './unjudged.js';

/** What could not be read, was passed over, or was left unjudged. `of` names an install that a problem kept from loading. */
export type Remark = { problem: InputError; of?: string } | { skipped: Skipped } | { unjudged: UnjudgedDraft };

export type Loaded = { install: Install } | Remark;

export function problemsAmong(loaded: readonly Loaded[]): InputError[] {
  return loaded.flatMap((each) => ('problem' in each ? each.problem : []));
}

/** How charts and kustomizations are rendered. */
export interface RenderOptions {
  /** Oldest first. */
  releases: readonly string[];
  namespace: string;
  values: readonly string[];
  set: readonly string[];
  /** The Helm release's name. */
  name: string;
  /** Also renders what only grants rights, and what only an upgrade creates. */
  forRights?: boolean;
  allowNetwork: boolean;
  /** Set if nothing will read the schemas of the CRDs that come out. */
  withoutSchemas?: boolean;
  /** The kinds that the cluster is known to serve. */
  clusterKindsOn?: (release: string) => { apiVersion: string; kind: string }[];
}

/** Which bundles of a catalogue are meant. By default, the head of each package's default channel. */
export interface CatalogChoice {
  packages?: readonly string[];
  channel?: string;
  /** A version or the name of a bundle, in place of the channel's head. */
  bundleVersion?: string;
}

/** A file or folder that was found under the paths of a run. */
export interface FoundFile {
  /** As reports name it. */
  name: string;
  /** With links resolved, so that it also identifies the file. */
  path: string;
  /** An `implied` file was not asked for, but lies in a bundle with one that was. */
  reach: 'named' | 'walked' | 'implied';
  /** Set once it has been read, if it can be read only once, as a pipe can. */
  content?: string | InputError;
  /** Set on a plain file once it has been seen to name a kind of Argo CD or Flux that installs. */
  mentionsDeployer?: boolean;
}
