import { isAllowed } from '../admission/rbac/authorize.js';
import type { Permission } from '../admission/rbac/matching.js';
import { unique, uniqueBy } from '../core/collections.js';
import type { Place } from '../core/manifest.js';
import type { ObjectRef } from '../k8s/object.js';
import { accountUser, isBinding, type User } from '../k8s/rbac.js';
import { lastingWorkloads, meantAccountOf } from './own-kinds.js';
import type { JudgedWorkload, Simulation } from './simulation.js';

/** Rights that an operator's framework uses, whatever the operator's own code does. */
export interface FrameworkNeed {
  workload: Pick<ObjectRef, 'kind' | 'name'>;
  neededFor: 'blocking-owner' | 'request';
  target: Pick<Permission, 'group' | 'resource' | 'subresource'>;
  namespaced: boolean;
  verbs: string[];
  /** What the framework does, to stand before "takes". */
  action: string;
  /** Set if the operator gets on without it, though less well. */
  isMinor?: boolean;
  place: Place;
}

export interface UnmetNeed {
  need: FrameworkNeed;
  workload: JudgedWorkload;
  user: User;
  missing: Permission[];
}

/** Where the custom resources will be is not known, so a right in any one namespace is taken to be enough. */
export function unmetNeeds(simulation: Simulation, neededFor: FrameworkNeed['neededFor']): UnmetNeed[] {
  const { expanded, manifests, state } = simulation;
  const needs = expanded.settings.frameworkNeeds?.filter((need) => need.neededFor === neededFor) ?? [];
  if (needs.length === 0) return [];
  const bound = unique(manifests.flatMap(({ object }) => (isBinding(object) ? (object.metadata.namespace ?? []) : [])));
  const unmet = needs.flatMap((need): UnmetNeed[] => {
    const workload = lastingWorkloads(simulation).find(
      ({ ref }) => ref.kind === need.workload.kind && ref.name === need.workload.name,
    );
    if (!workload) return [];
    const { namespace: home, name } = meantAccountOf(simulation, workload);
    const user = accountUser(home, name);
    const namespaces = need.namespaced ? [home, ...bound] : [undefined];
    const missing = need.verbs
      .map((verb) => ({ ...need.target, verb, namespace: namespaces[0] }))
      .filter((each) => !namespaces.some((namespace) => isAllowed(state.rbac, { ...each, namespace, user })));
    return missing.length > 0 ? [{ need, workload, user, missing }] : [];
  });
  return uniqueBy(unmet, ({ user, need }) => JSON.stringify([user.username, need.target]));
}
