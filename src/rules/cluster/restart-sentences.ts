import { type Restart, restartsOf } from '../../judge/cluster/restarts.js';
import type { Scene } from '../../judge/scene.js';
import { counted } from '../../model/phrases.js';
import { isPod } from '../../model/pod.js';
import { isBlocked } from './restarts.js';

/** How many running pods were judged, and why the others were not. */
export function restartSentences(scenes: readonly Scene[]): string[] {
  return scenes.flatMap((scene) => {
    const { changed, exempt, homeless } = restartsOf(scene);
    const podsOf = (is: (restart: Restart) => boolean): number => changed.filter(is).flatMap(({ pods }) => pods).length;
    const [undecided, blocked] = [podsOf(({ unknown }) => unknown === 'rbac'), podsOf(isBlocked)];
    const all = scene.plan.settings.cluster?.saved.objects.filter(isPod).length ?? 0;
    const on = scenes.length > 1 ? ` on OpenShift ${scene.release.name}` : '';
    return [
      `Judged a restart of ${counted(all - exempt - homeless - undecided, 'running pod')}${on}${exempt > 0 ? `; SCCs do not apply to ${exempt} more` : ''}.`,
      blocked > 0 &&
        `${counted(blocked, 'running pod')} would not come back${on} while the cluster's SCCs block new pods.`,
      undecided > 0 &&
        `Not judged${on}: ${counted(undecided, 'running pod')} whose grant of the present SCC is not in the RBAC that was saved.`,
      homeless > 0 && `Not judged: ${counted(homeless, 'running pod')} whose namespace was not saved.`,
    ].filter((sentence) => sentence !== false);
  });
}
