// A source that a deployer installs is not audited again by itself, so an audit says which of its rights the deployer drops.
import { unique } from '../../core/collections.js';
import { grantsRights } from '../../core/contents.js';
import type { DeployedInstall } from '../../core/deployed.js';
import type { Install } from '../../core/install.js';
import type { Manifest } from '../../core/manifest.js';
import { listed } from '../../core/phrases.js';
import { valueAt } from '../../k8s/field-path.js';
import { type KubeObject, nameOf, refOf, titleOf } from '../../k8s/object.js';
import { isBinding, isRole } from '../../k8s/rbac.js';
import { isSynced } from '../../simulate/helm/sync-phases.js';

const itemsOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** What an object grants, without the names of the install's own objects, which a deployer often changes. */
function grantsOf(object: KubeObject, all: readonly KubeObject[]): string[] {
  const { apiVersion: _, metadata: __, ...fields } = object;
  if (isRole(object)) return itemsOf(object.rules).map((rule) => JSON.stringify([object.kind, rule]));
  if (!isBinding(object)) return [JSON.stringify({ ...fields, users: itemsOf(fields.users).length })];
  const role = valueAt(object, ['roleRef', 'name']);
  const isOwn = all.some((each) => isRole(each) && nameOf(each) === role);
  return itemsOf(object.subjects).map((subject) => {
    const isAccount = valueAt(subject, ['kind']) === 'ServiceAccount';
    return JSON.stringify([object.kind, isOwn || role, isAccount || valueAt(subject, ['name'])]);
  });
}

/** A sentence that names the objects of `source` with a grant that is gone from what the deployer creates, if any is. */
export function withheldRights(
  { name, deployer }: DeployedInstall,
  source: Install,
  deployed: readonly Manifest[],
): string[] {
  const grantingOf = (all: readonly Manifest[]): KubeObject[] => all.map(({ object }) => object).filter(grantsRights);
  const before = grantingOf(source.manifests);
  const after = grantingOf(deployed).filter((object) => deployer.object.kind !== 'Application' || isSynced(object));
  const kept = after.flatMap((object) => grantsOf(object, after));
  // Each grant that is kept stands for one of the source's.
  const isLost = (grant: string): boolean => {
    const index = kept.indexOf(grant);
    if (index >= 0) kept.splice(index, 1);
    return index < 0;
  };
  const lost = before.filter((object) => grantsOf(object, before).filter(isLost).length > 0);
  const titles = listed(unique(lost.map((object) => titleOf(refOf(object)))));
  return lost.length > 0
    ? [`${name} drops or changes grants of ${titles}; to have these count, audit ${source.name} by itself.`]
    : [];
}
