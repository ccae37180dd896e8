import type { AdmissionAnswer, Refused } from '../admission/request.js';
import type { ClusterState } from '../admission/state/cluster-state.js';
import { ensure } from '../core/collections.js';
import type { Manifest } from '../core/manifest.js';
import type { FieldPath } from '../k8s/field-path.js';
import type { NamespacedRef, ObjectRef } from '../k8s/object.js';
import type { User } from '../k8s/rbac.js';
import type { WrongType } from '../k8s/shape.js';
import type { Release } from '../releases/release.js';
import type { ExpandedInstall } from './expand.js';
import type { Turn } from './helm/turns.js';
import type { PreparedNamespace } from './namespaces.js';
import type { InstallMode } from './olm/install-modes.js';
import type { PodRequest } from './pods.js';

/** The release, install mode and namespace allocation to simulate. */
export interface Scenario {
  release: string;
  mode?: InstallMode;
  uidRange?: string;
  mcsLevel?: string;
}

export interface JudgedWorkload extends PodRequest {
  manifest: Manifest;
  ref: NamespacedRef;
  isOperand: boolean;
  /** The other objects whose definitions its pod is made from, such as the Task of a TaskRun. */
  runs?: NamespacedRef[];
  /** Set if the operator's source builds it, so that its name and namespace are stand-ins. */
  isBuiltInCode?: boolean;
  /** The answer to the request for its pod or, if only the workload itself is refused, to that. */
  answer: AdmissionAnswer;
  /** The SCC that its pod runs under. */
  scc?: string;
  /** Set if the answer is what it is because of the order in which Helm creates and deletes objects. */
  turn?: Turn;
  /** Set if it stands beside policies that grant rights: its cluster, which lacks those grants. */
  hub?: ClusterState;
}

export interface RefusedWrite extends Refused {
  user: User;
  isOperand: boolean;
}

/** One install on one cluster, and what the server answered. Rules read this and nothing else. */
export interface Simulation {
  expanded: ExpandedInstall;
  scenario: Scenario;
  release: Release;
  state: ClusterState;
  /** The install's objects and then the operands, with their namespaces settled. */
  manifests: Manifest[];
  operands: ReadonlySet<Manifest>;
  /** Who writes the operands; unset if there are none, or if that is unclear. */
  operator?: User;
  /** Each set of different objects that share a name. */
  conflicts: Manifest[][];
  namespaces: PreparedNamespace[];
  refused: Map<Manifest, RefusedWrite>;
  workloads: JudgedWorkload[];
  /** An earlier simulation for which every rule gives the same results. */
  sameAs?: Simulation;
  /** The manifest of a stored object of the install; none if the cluster had it before. */
  manifestOf: (ref: ObjectRef) => Manifest | undefined;
  /** What of the settings' `existing` is stored, and was not replaced by the install. Nothing judges or edits it. */
  existing: Manifest[];
  /** As `manifestOf`, or else the one among `existing`: where to cite an object. */
  originOf: (ref: ObjectRef) => Manifest | undefined;
}

/** Something in an object that keeps it from being judged as written. */
export type InputFault = { manifest: Manifest } & (
  | { type: 'wrong-type'; field: WrongType }
  | { type: 'missing-field'; path: FieldPath }
  | { type: 'missing-parameter'; name: string; path: FieldPath }
);

/**
 * Caches a result for an object of an install. A cache that outlived the install would keep it in memory until V8's next
 * full collection, even if it were a WeakMap.
 */
export function cached<T>({ cache }: Pick<ExpandedInstall, 'cache'>, owner: object, key: unknown, answer: () => T): T {
  const known = ensure(cache, owner, () => new Map<unknown, { answer: unknown }>());
  return ensure(known, key, () => ({ answer: answer() })).answer as T;
}

/** As `memoize`, with the install's own cache. */
export function perInstall<T>(work: (expanded: ExpandedInstall) => T): (expanded: ExpandedInstall) => T {
  return (expanded) => cached(expanded, expanded, work, () => work(expanded));
}

/** Caches a result for a finished simulation, with `question` as the key. */
export function perSimulation<T>(simulation: Simulation, question: readonly unknown[], answer: () => T): T {
  return cached(simulation.expanded, simulation, JSON.stringify(question), answer);
}
