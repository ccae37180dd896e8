import { uniqueBy } from '../core/collections.js';
import type { Manifest } from '../core/manifest.js';
import { nameOf } from '../k8s/object.js';
import { accountOf } from '../k8s/pod.js';
import { accountUser, parseAccountUsername, type User } from '../k8s/rbac.js';
import { templateOf, workloadKindOf } from '../k8s/workload.js';
import type { ExpandedInstall } from './expand.js';
import { isHook } from './helm/hooks.js';

export interface Account {
  namespace: string;
  name: string;
}

export const accountKey = ({ namespace, name }: Account): string => `${namespace}/${name}`;

/** The accounts that the workloads run as. Helm's hooks and tests come and go, so they count only if nothing else runs. */
export function runningAccounts(manifests: readonly Manifest[]): Account[] {
  const workloads = manifests.map(({ object }) => object).filter((object) => workloadKindOf(object));
  const lasting = workloads.filter((object) => !isHook(object));
  const accounts = (lasting.length > 0 ? lasting : workloads).map((object) => ({
    namespace: object.metadata.namespace ?? '',
    name: accountOf(templateOf(object)?.spec ?? {}),
  }));
  return uniqueBy(accounts, accountKey);
}

/** Who writes the operands; undefined if it was not given and the install has no single running account. */
export function operatorOf(
  { settings, namespace, movedFrom }: ExpandedInstall,
  manifests: readonly Manifest[],
): User | undefined {
  const running = runningAccounts(manifests);
  const { operator: given } = settings;
  if (given === undefined)
    return running.length === 1 && running[0] ? accountUser(running[0].namespace, running[0].name) : undefined;

  const declared = manifests
    .filter(({ object }) => object.kind === 'ServiceAccount')
    .map(({ object }) => ({ namespace: object.metadata.namespace ?? '', name: nameOf(object) }));
  const known = [...running, ...declared];
  const [, inNamespace, name] = /^([^/:]+)\/([^/:]+)$/.exec(given) ?? [];
  const account =
    parseAccountUsername(given) ??
    (inNamespace && name ? { namespace: inNamespace, name } : known.find((each) => each.name === given));
  if (!account) return { username: given, groups: ['system:authenticated'] };
  const hasMoved = account.namespace === movedFrom && !known.some((each) => accountKey(each) === accountKey(account));
  return accountUser(hasMoved ? namespace : account.namespace, account.name);
}
