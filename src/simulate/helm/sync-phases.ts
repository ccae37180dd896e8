// Argo CD only renders a chart, and maps its hooks onto the phases of a sync.
import { uniqueBy } from '../../core/collections.js';
import type { Install } from '../../core/install.js';
import type { Manifest } from '../../core/manifest.js';
import type { KubeObject } from '../../k8s/object.js';
import { identityOf } from '../duplicates.js';
import { eventsOf, isAwaited, weightOf } from './hooks.js';
import type { Moment } from './timeline.js';

const ARGO_HOOK = 'argocd.argoproj.io/hook';
const SYNC_WAVE = 'argocd.argoproj.io/sync-wave';
const PRE_SYNC = 'PreSync';
const HOOK_TYPES = [PRE_SYNC, 'Sync', 'PostSync', 'SyncFail', 'PreDelete', 'PostDelete', 'Skip'];
/** Argo CD cannot tell an install from an upgrade, and has nothing like Helm's tests and rollbacks. */
const TYPE_OF_EVENT = new Map([
  ['crd-install', 'Sync'],
  ['pre-install', PRE_SYNC],
  ['pre-upgrade', PRE_SYNC],
  ['post-install', 'PostSync'],
  ['post-upgrade', 'PostSync'],
  ['pre-delete', 'PreDelete'],
  ['post-delete', 'PostDelete'],
]);

const annotationOf = ({ metadata }: KubeObject, key: string): string => String(metadata.annotations?.[key] ?? '');

function phasesOf(object: KubeObject): string[] {
  const own = annotationOf(object, ARGO_HOOK)
    .split(',')
    .map((type) => type.trim())
    .filter((type) => HOOK_TYPES.includes(type));
  if (own.length > 0) return own.filter((type) => type !== 'Skip');
  const events = eventsOf(object);
  return events.length > 0 ? events.flatMap((event) => TYPE_OF_EVENT.get(event) ?? []) : ['Sync'];
}

export const isSynced = (object: KubeObject): boolean => phasesOf(object).length > 0;

export const isOfArgo = ({ deployed }: Install): boolean => deployed?.deployer.object.kind === 'Application';

/** The objects that an install's deployer creates. Of several sources' objects of one name, Argo CD takes the last. */
export function syncedOf(install: Install, given: Manifest[], namespace: string): Manifest[] {
  if (!isOfArgo(install)) return given;
  const synced = given.filter(({ object }) => isSynced(object));
  if (install.deployed!.sources.length === 1) return synced;
  const keyOf = ({ object }: Manifest): unknown =>
    identityOf({ ...object, metadata: { ...object.metadata, namespace: object.metadata.namespace || namespace } });
  return uniqueBy(synced.toReversed(), keyOf).reverse();
}

function waveOf(object: KubeObject): number {
  const wave = annotationOf(object, SYNC_WAVE);
  return /^[+-]?\d+$/.test(wave) ? Number(wave) : weightOf(object);
}

/**
 * The moments of the Helm hooks that the first sync waits for before all else. The objects of a wave are applied
 * together, and hooks are deleted only when the sync ends, so nothing else can lack what the chart gives it.
 */
export function momentsOfSync(manifests: readonly Manifest[]): Map<unknown, Moment[]> {
  const early = manifests.filter(({ object }) => phasesOf(object).includes(PRE_SYNC));
  // Advice on Helm's annotations would not help a hook that has Argo CD's.
  const awaited = early.filter(
    ({ object }) => isAwaited(object) && !annotationOf(object, ARGO_HOOK) && !annotationOf(object, SYNC_WAVE),
  );
  const momentOf = (hook: KubeObject): Moment => ({
    event: eventsOf(hook).find((event) => TYPE_OF_EVENT.get(event) === PRE_SYNC),
    isSync: true,
    find: (wanted) =>
      early.findLast(({ object }) => identityOf(object) === identityOf(wanted) && waveOf(object) <= waveOf(hook)),
  });
  return new Map(awaited.map(({ object }) => [identityOf(object), [momentOf(object)]]));
}
