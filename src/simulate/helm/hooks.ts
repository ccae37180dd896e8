import { compareText, unique } from '../../core/collections.js';
import type { KubeObject } from '../../k8s/object.js';

export const HOOK = 'helm.sh/hook';
export const HOOK_WEIGHT = 'helm.sh/hook-weight';
export const DELETE_POLICY = 'helm.sh/hook-delete-policy';
export const BEFORE_CREATION = 'before-hook-creation';
export const ON_SUCCESS = 'hook-succeeded';

/** Helm's `InstallOrder`, of the kinds that hold pods or bear on their admission. Others, such as SCCs, come last. */
const INSTALL_ORDER = [
  'ServiceAccount',
  'ClusterRole',
  'ClusterRoleBinding',
  'Role',
  'RoleBinding',
  'DaemonSet',
  'Pod',
  'ReplicationController',
  'ReplicaSet',
  'Deployment',
  'StatefulSet',
  'Job',
  'CronJob',
];

function wordsIn({ metadata }: KubeObject, annotation: string): string[] {
  const text: unknown = metadata.annotations?.[annotation];
  return typeof text === 'string' ? text.split(',').map((word) => word.trim().toLowerCase()) : [];
}

/** The events at which Helm creates an object; none if it is an ordinary part of the release. */
export function eventsOf(object: KubeObject): string[] {
  return wordsIn(object, HOOK).map((event) => (event === 'test-success' ? 'test' : event));
}

export const isHook = (object: KubeObject): boolean => eventsOf(object).length > 0;

/** Helm takes anything but a whole number for 0. */
export function weightOf({ metadata }: KubeObject): number {
  const text = String(metadata.annotations?.[HOOK_WEIGHT]);
  return /^[+-]?\d+$/.test(text) ? Number(text) : 0;
}

/** Helm deletes such a hook when all the hooks of its event are done. */
export const goesOnSuccess = (object: KubeObject): boolean => wordsIn(object, DELETE_POLICY).includes(ON_SUCCESS);

export const outlastsRelease = (object: KubeObject): boolean =>
  wordsIn(object, 'helm.sh/resource-policy').join() === 'keep';

/** Helm goes on to the next hook only when one of these has ended. */
export const isAwaited = ({ kind }: KubeObject): boolean => kind === 'Job' || kind === 'Pod';

export function byKind(a: KubeObject, b: KubeObject): number {
  const rank = ({ kind }: KubeObject): number =>
    INSTALL_ORDER.includes(kind) ? INSTALL_ORDER.indexOf(kind) : INSTALL_ORDER.length;
  return rank(a) - rank(b) || compareText(a.kind, b.kind);
}

/** The order of one event's hooks. The name counts before the kind. */
export function byWeight(a: KubeObject, b: KubeObject): number {
  return weightOf(a) - weightOf(b) || compareText(a.metadata.name ?? '', b.metadata.name ?? '') || byKind(a, b);
}

/** The annotations with which Helm creates an object before these workloads, each time that it creates one of them. */
export function annotationsToPrecede(workloads: readonly KubeObject[]): Record<string, string> {
  const events = workloads.flatMap((each) => (isHook(each) ? eventsOf(each) : ['pre-install', 'pre-upgrade']));
  const weights = workloads.filter(isHook).map(weightOf);
  return {
    [HOOK]: unique(events).join(),
    ...(weights.length > 0 && { [HOOK_WEIGHT]: String(Math.min(...weights) - 1) }),
  };
}
