import type { PolicyRule } from '../k8s/rbac.js';
import type { PodBuilder } from './go-pods.js';

export interface GoPosition {
  file: string;
  line: number;
  column: number;
}

/** A kind of object, with as much of its group, version and resource as the source tells. */
export interface ApiType {
  kind?: string;
  resource?: string;
  group?: string;
  version?: string;
  /** The Go package that declares it; unset for an unstructured object or a clientset's resource. */
  package?: string;
}

/** A command-line flag that the source defines. */
export interface Flag {
  name: string;
  /** Whether it is a boolean, which takes no value. */
  isSwitch: boolean;
  /** Unset if it is no constant. */
  byDefault?: string;
  /** The variable or field that takes its value. */
  variable?: string;
}

/** Why the code can do without a request: it handles Forbidden, drops the error, or has asked the server first. */
export type Excuse = 'forbidden' | 'dropped' | 'review' | 'discovery';

/** Where something happens in a binary. */
export interface Site {
  at: GoPosition;
  /** The subcommand that leads here, in a binary that has them. */
  command?: string;
  /** The subcommands of that one, if they are nested. */
  nestedCommands?: string[];
  /** The condition at start-up on which this depends, such as a flag that turns a controller on. */
  onlyIf?: string;
  /** The flags that `onlyIf` tests. */
  flags?: Flag[];
  excuse?: Excuse;
  /** What the spec of a resource must ask for, if this is to be reached. */
  optIn?: string;
}

export interface Owner {
  /** Unset if the source does not tell. */
  type?: ApiType;
  blocks: boolean;
  at: GoPosition;
}

export interface Request extends Site {
  type: ApiType;
  subresource?: string;
  /** Any one of these sets of verbs is enough. There are two for a read that may or may not be cached. */
  verbs: string[][];
  /** What the code does, as the subject of a sentence: `a cached read`. */
  action: string;
  /** The owners that a write sets. */
  owners?: Owner[];
  /** Whether the object was read from the server before its owners were set. */
  wasRead?: boolean;
  /** Set for the update half of a create-or-update. */
  mayCreate?: true;
  /** Set for server-side apply, which creates the object if there is none. */
  isApply?: boolean;
  /** Set if it is sure to ask for all namespaces at once. */
  isEverywhere?: boolean;
  /** Set for the watch on the kind that a controller reconciles. */
  isReconciled?: true;
  isElection?: true;
  /** What older releases of the library ask for in place of `type`. */
  formerly?: ApiType;
  routeHostAt?: GoPosition;
  grants?: { rule: PolicyRule; at: GoPosition; optIn?: string }[];
  boundClusterRole?: { name: string; at: GoPosition };
}

export interface UnregisteredType extends Site {
  type: ApiType;
  /** Where it is registered, too late. */
  laterAt?: GoPosition;
}

export interface ProtobufClient extends Site {
  /** The kind or API group that it serves. */
  target: string;
  configuredAt: GoPosition;
}

export interface FixedId extends Site {
  field: 'runAsUser' | 'fsGroup';
  id: number;
  /** The condition under which it is set. */
  guard?: string;
}

export interface Unresolved {
  at: GoPosition;
  reason: string;
}

/** What one `main` package asks of the API server. */
export interface Binary {
  /** Its folder, from the root of the source. */
  folder: string;
  /** What its executable may be called. */
  names: string[];
  hasManager: boolean;
  subcommands: string[];
  requests: Request[];
  unregistered: UnregisteredType[];
  protobufClients: ProtobufClient[];
  fixedIds: FixedId[];
  podsFor: PodBuilder;
  unresolved: Unresolved[];
}

export interface GoSource {
  name: string;
  binaries: Binary[];
  /** The kinds that the source itself declares. */
  kinds: ApiType[];
}
