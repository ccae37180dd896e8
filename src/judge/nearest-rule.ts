import { type HeldRule, heldRules } from '../admission/rbac/authorize.js';
import { fullResource, type Permission } from '../admission/rbac/matching.js';
import type { Manifest } from '../model/manifest.js';
import { refOf } from '../model/object.js';
import type { User } from '../model/rbac.js';
import type { Scene } from './scene.js';

/** Of a user's rules that are written in the input, the one beside which a missing permission belongs. */
export function nearestRule(
  scene: Scene,
  user: User,
  permission: Permission,
  among: 'install' | 'operands' = 'install',
): { manifest: Manifest; held: HeldRule } | undefined {
  const closeness = ({ rule: { apiGroups = [], resources = [] } }: HeldRule): number => {
    if (!apiGroups.includes(permission.group ?? '')) return 0;
    return resources.includes(fullResource(permission)) ? 3 : resources.includes(permission.resource ?? '') ? 2 : 1;
  };
  return heldRules(scene.state.rbac, user, permission.namespace, () => true)
    .flatMap((held) => {
      const manifest = scene.manifestOf(refOf(held.role));
      // A role that reaches the user only through a group is not theirs to extend.
      const isOwn = held.binding.subjects?.[held.subjectIndex]?.kind !== 'Group';
      return manifest && isOwn && scene.operands.has(manifest) === (among === 'operands') ? { manifest, held } : [];
    })
    .sort((a, b) => closeness(b.held) - closeness(a.held))[0];
}
