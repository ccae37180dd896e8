import { addTo } from '../../core/collections.js';
import type { Manifest } from '../../core/manifest.js';
import type { KubeObject } from '../../k8s/object.js';
import { workloadKindOf } from '../../k8s/workload.js';
import { identityOf } from '../duplicates.js';
import { byKind, byWeight, eventsOf, goesOnSuccess, isAwaited, isHook, outlastsRelease } from './hooks.js';

/** A time at which a workload's pod must be admitted. */
export interface Moment {
  /** The hook event; unset for an ordinary workload. */
  event?: string;
  /** Set if the order is that of Argo CD, which runs the hook in its PreSync phase. */
  isSync?: boolean;
  /** The release's object of that kind and name that exists then. */
  find: (object: KubeObject) => Manifest | undefined;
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
  const history = new Map<unknown, { time: number; manifest?: Manifest }[]>();
  let clock = 0;

  const write = ({ object }: Manifest, manifest?: Manifest): void =>
    addTo(history, identityOf(object), { time: ++clock, manifest });
  const now = (event?: string, at = clock): Moment => ({
    event,
    find: (object) => history.get(identityOf(object))?.findLast(({ time }) => time <= at)?.manifest,
  });
  const note = ({ object }: Manifest, event?: string): void => {
    if (workloadKindOf(object)) addTo(moments, identityOf(object), now(event));
  };

  const runHooks = (event: string): void => {
    const due = hooks.filter(({ object }) => eventsOf(object).includes(event));
    for (const hook of due) {
      if (isAwaited(hook.object)) note(hook, event);
      write(hook, hook);
    }
    // A controller tries again for as long as its workload is there, and a Job needs nothing once it has ended.
    const passing = due.filter(({ object }) => goesOnSuccess(object));
    for (const hook of passing) if (!isAwaited(hook.object)) note(hook, event);
    if (event === 'post-install') for (const each of ordinary) if (each.object.kind === 'Job') note(each);
    for (const hook of passing) write(hook);
  };
  const run = (command: string): void => {
    if (command === 'test') return runHooks(command);
    runHooks(`pre-${command}`);
    for (const each of ordinary) {
      // Nothing tries a bare Pod again.
      if (command === 'install' && each.object.kind === 'Pod') note(each);
      if (command !== 'delete') write(each, each);
      else if (!outlastsRelease(each.object)) write(each);
    }
    runHooks(`post-${command}`);
  };

  run('install');
  for (const each of ordinary) if (!isAwaited(each.object)) note(each);
  const installed = now();
  for (const commands of LATER_COMMANDS) {
    for (const each of manifests) write(each, installed.find(each.object));
    commands.forEach(run);
  }
  return moments;
}
