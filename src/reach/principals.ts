import { accountUser, parseAccountUsername, type User } from '../k8s/rbac.js';
import type { Simulation } from '../simulate/simulation.js';

/** Someone who can hold rights. */
export interface Principal {
  type: 'account' | 'user' | 'group';
  /** A user name or a group name. */
  id: string;
  /** As reports call it. */
  title: string;
  user: User;
  account?: { namespace: string; name: string };
}

const BROAD = new Set([
  'system:authenticated',
  'system:authenticated:oauth',
  'system:unauthenticated',
  'system:serviceaccounts',
  'system:anonymous',
]);

export function principalNamed(id: string, isGroup = false): Principal {
  if (isGroup) return { type: 'group', id, title: `group ${id}`, user: { username: '', groups: [id] } };
  const account = parseAccountUsername(id);
  if (!account) return { type: 'user', id, title: `user ${id}`, user: { username: id, groups: [] } };
  return {
    type: 'account',
    id,
    title: `account ${account.namespace}/${account.name}`,
    user: accountUser(account.namespace, account.name),
    account,
  };
}

/** Where the grants to someone are written. What the cluster already has counts only for the install's own accounts. */
export function grantsFor(simulation: Simulation, { account }: Principal): Pick<Simulation, 'release' | 'manifestOf'> {
  const { release, existing, workloads, manifestOf, originOf } = simulation;
  if (!account || existing.length === 0) return simulation;
  const isOwn =
    manifestOf({ kind: 'ServiceAccount', ...account }) ??
    workloads.some((each) => each.account === account.name && each.ref.namespace === account.namespace);
  return isOwn ? { release, manifestOf: originOf } : simulation;
}

export function principalKey({ type, id }: Pick<Principal, 'type' | 'id'>): string {
  return `${type === 'group' ? 'group' : 'user'} ${id}`;
}

/** Whether it stands for everyone, or for every tenant's accounts. */
export function isBroad({ id }: Principal): boolean {
  return BROAD.has(id);
}
