import { accessesTo, USE_SCC } from '../admission/scc/access.js';
import { placeOfAccess } from '../judge/scc-grants.js';
import type { Scene } from '../judge/scene.js';
import type { Scc } from '../model/scc.js';
import { type Holdings, sourceAt, type Use } from './holdings.js';
import type { Principal } from './principals.js';

/** The entries of an SCC of the input that name someone, and then those that name their groups. */
export function listedUses(scene: Scene, actor: Principal, scc: Scc, namespace: string | undefined): Use[] {
  const { name } = scc.metadata;
  if (!scc.users?.length && !scc.groups?.length) return [];
  return [...accessesTo(scc, { identity: 'user', user: actor.user, rules: [] })].flatMap((access): Use[] => {
    const place = placeOfAccess(scene, name, access);
    const source = place && 'name' in access && sourceAt(place, () => `${access.name} in the SCC ${name}`);
    return source ? [{ actor, permission: { ...USE_SCC, namespace, name }, holding: { rule: {}, source } }] : [];
  });
}

/** Every way in which the input lets someone use an SCC. */
export function sccUses(scene: Scene, holdings: Holdings, scc: Scc, namespace: string | undefined): Use[] {
  return [
    ...listedUses(scene, holdings.actor, scc, namespace),
    ...holdings.on('useSccs', namespace, scc.metadata.name),
  ];
}
