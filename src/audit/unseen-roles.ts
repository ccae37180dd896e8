import type { Scene } from '../judge/scene.js';
import { unique } from '../model/collections.js';
import { titleOf } from '../model/object.js';
import { isBinding, roleRefOf } from '../model/rbac.js';

/** The roles that the input binds but does not hold. A cluster may have them, with any rules. */
export function unseenRoles({ manifests, state: { rbac } }: Scene): string[] {
  const bindings = manifests.map(({ object }) => object).filter(isBinding);
  const dangling = bindings.filter(
    (binding) => binding.roleRef?.name && binding.subjects?.length && !rbac.roleOf(binding),
  );
  return unique(dangling.map((binding) => titleOf(roleRefOf(binding))));
}
