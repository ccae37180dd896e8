import { addTo } from '../../core/collections.js';
import type { Manifest } from '../../core/manifest.js';
import { workloadKindOf } from '../../k8s/workload.js';
import { identityOf } from '../duplicates.js';
import { byKind, byWeight, eventsOf, goesOnSuccess, isAwaited, isHook, outlastsRelease } from './hooks.js';

/** A time at which a workload's pod must be admitted. */
export interface Moment {
  /** The hook event; unset for an ordinary workload. */
  event?: string;
  /** The release's accounts and grants that exist then, by `identityOf`. */
  present: ReadonlyMap<unknown, Manifest>;
}

/** What may follow an install. A rollback follows an upgrade. */
const LATER_COMMANDS = [['test'], ['upgrade', 'rollback'], ['delete']];
const EVENT = /^(?:test|(?:pre|post)-(?:install|upgrade|rollback|delete))$/;

/** Plays through the life of a release, given its workloads, accounts and grants. The moments are by `identityOf`. */
export function momentsOf(manifests: readonly Manifest[]): Map<unknown, Moment[]> {
  const moments = new Map<unknown, Moment[]>();
  const ordinary = manifests.filter(({ object }) => !isHook(object)).sort((a, b) => byKind(a.object, b.object));
  // Helm skips a hook that has an event which it does not know.
  const hooks = manifests
    .filter(({ object }) => isHook(object) && eventsOf(object).every((event) => EVENT.test(event)))
    .sort((a, b) => byWeight(a.object, b.object));
  let present = new Map<unknown, Manifest>();

  const note = (workloads: readonly Manifest[], event?: string): void => {
    const moment = { event, present: new Map(present) };
    for (const { object } of workloads) if (workloadKindOf(object)) addTo(moments, identityOf(object), moment);
  };
  const create = (manifest: Manifest): void => {
    if (!workloadKindOf(manifest.object)) present.set(identityOf(manifest.object), manifest);
  };
  const remove = (gone: readonly Manifest[]): void => {
    for (const { object } of gone) present.delete(identityOf(object));
  };
  const runHooks = (event: string): void => {
    const due = hooks.filter(({ object }) => eventsOf(object).includes(event));
    for (const hook of due) {
      if (isAwaited(hook.object)) note([hook], event);
      create(hook);
    }
    const passing = due.filter(({ object }) => goesOnSuccess(object));
    // The controller of any other workload tries again for as long as the workload is there.
    note(
      passing.filter(({ object }) => !isAwaited(object)),
      event,
    );
    remove(passing);
  };
  const run = (command: string): void => {
    if (command === 'test') return runHooks(command);
    runHooks(`pre-${command}`);
    if (command === 'delete') remove(ordinary.filter(({ object }) => !outlastsRelease(object)));
    else
      for (const manifest of ordinary) {
        // Nothing tries a bare Pod again.
        if (command === 'install' && manifest.object.kind === 'Pod') note([manifest]);
        create(manifest);
      }
    runHooks(`post-${command}`);
  };

  run('install');
  // A Job that is no hook may run while the post-install hooks do, and needs nothing once it has ended.
  const isLasting = ({ object }: Manifest): boolean => !isAwaited(object);
  note(ordinary.filter(isLasting));
  const installed = present;
  present = new Map(installed);
  for (const hook of hooks) if (eventsOf(hook.object).includes('post-install')) create(hook);
  note(ordinary.filter(({ object }) => object.kind === 'Job'));
  for (const commands of LATER_COMMANDS) {
    present = new Map(installed);
    commands.forEach(run);
  }
  return moments;
}
