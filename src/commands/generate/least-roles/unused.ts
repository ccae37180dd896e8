import { type HeldRule, heldRules } from '../../../admission/rbac/authorize.js';
import { covers, type Permission, permissionsOf } from '../../../admission/rbac/matching.js';
import { groupBy, unique, uniqueBy } from '../../../core/collections.js';
import type { UnusedRights } from '../../../core/generated.js';
import { type Place, placeOf } from '../../../core/manifest.js';
import { refOf } from '../../../k8s/object.js';
import { isBinding, roleRefOf, type User } from '../../../k8s/rbac.js';
import { WATCH_NAMESPACES } from '../../../simulate/olm/permissions.js';
import type { Simulation } from '../../../simulate/simulation.js';
import { keyOf, type Need } from './needs.js';
import { hasWildcard, ruleFor, rulesFor } from './rules.js';

/** Admission asks for these verbs, on SCCs and signers, and leaves no event. */
const UNLOGGED_VERBS = new Set(['use', 'approve', 'sign', 'attest']);

export interface WrittenGrant extends HeldRule {
  place: Place;
  /** Whether the role is the platform's, so that the place is that of the binding. */
  isDefault: boolean;
}

export type Surplus = Pick<UnusedRights, 'role' | 'rules' | 'used'> & { place: Place };

/** The rules that an install gives a user. */
export function grantsTo(user: User, { manifests, manifestOf, state }: Simulation): WrittenGrant[] {
  const namespaces = manifests.filter(({ object }) => isBinding(object)).map(({ object }) => object.metadata.namespace);
  return unique(namespaces).flatMap((namespace) =>
    heldRules(state.rbac, user, namespace, () => true).flatMap((held) => {
      const [binding, role] = [manifestOf(refOf(held.binding)), manifestOf(refOf(held.role))];
      if (!binding || held.binding.metadata.namespace !== namespace || held.rule === WATCH_NAMESPACES) return [];
      const place = role ? placeOf(role, ['rules', held.index]) : placeOf(binding, ['roleRef', 'name']);
      return { ...held, place, isDefault: !role };
    }),
  );
}

export function isUnlogged({ verb, resource }: Permission): boolean {
  return (
    UNLOGGED_VERBS.has(verb) || (verb === '*' && ['securitycontextconstraints', 'signers'].includes(resource ?? ''))
  );
}

/** For each place that grants something: what of it meets no need, in any of the namespaces where it holds. */
export function surplusOf(grants: readonly WrittenGrant[], needs: readonly Need[]): Surplus[] {
  const asked = uniqueBy(
    needs.flatMap(({ permission, alternative }) => (alternative ? [permission, alternative] : [permission])),
    keyOf,
  );
  const byPlace = groupBy(grants, ({ place: { document, path } }) =>
    JSON.stringify([document.file, document.offset, path]),
  );
  return [...byPlace.values()].flatMap((alike): Surplus[] => {
    const { place, isDefault, binding, role } = alike[0]!;
    const used = asked.filter((permission) =>
      alike.some(
        (grant) =>
          [undefined, permission.namespace].includes(grant.binding.metadata.namespace) &&
          covers(grant.rule, permission),
      ),
    );
    const granted = uniqueBy(
      alike.flatMap(({ rule }) => permissionsOf(rule)),
      keyOf,
    ).filter((permission) => !isUnlogged(permission));
    const usesOf = (permission: Permission): Permission[] => {
      const rule = ruleFor(permission);
      return used.filter((use) => covers(rule, use));
    };
    const never = granted.filter((permission) => usesOf(permission).length === 0);
    const inPart = isDefault
      ? used
      : granted
          .filter(hasWildcard)
          .flatMap(usesOf)
          .filter((use) => !hasWildcard(use));
    if (never.length === 0 && (inPart.length === 0 || !granted.some(hasWildcard))) return [];
    const part = inPart.length > 0 && { used: rulesFor(inPart.map((use) => ({ ...use, name: undefined }))) };
    return [{ place, role: isDefault ? roleRefOf(binding) : refOf(role), rules: rulesFor(never), ...part }];
  });
}
