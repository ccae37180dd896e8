import { subjectName } from '../admission/rbac/store.js';
import { unique } from '../core/collections.js';
import { accountUser, isBinding, parseAccountUsername, type User } from '../k8s/rbac.js';
import { isScc } from '../k8s/scc.js';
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
  /** Set for an account that the cluster already has. No path starts from it, but the install may take it over. */
  isNeighbour?: true;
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

function isInstalls(
  { manifestOf, workloads }: Simulation,
  { namespace, name }: NonNullable<Principal['account']>,
): boolean {
  return (
    manifestOf({ kind: 'ServiceAccount', namespace, name }) !== undefined ||
    workloads.some(({ account, ref }) => account === name && ref.namespace === namespace)
  );
}

/** Where the grants to someone are written. What the cluster already has counts only for the install's own accounts, and for those it may take over. */
export function grantsFor(
  simulation: Simulation,
  { account, isNeighbour }: Principal,
): Pick<Simulation, 'expanded' | 'release' | 'manifestOf'> {
  const { expanded, release, existing, originOf } = simulation;
  if (!account || existing.length === 0) return simulation;
  return isNeighbour || isInstalls(simulation, account) ? { expanded, release, manifestOf: originOf } : simulation;
}

/** The other accounts to which something that the cluster already has gives rights. */
export function neighboursOf(simulation: Simulation): Principal[] {
  const names = simulation.existing.flatMap(({ object }) => {
    if (isBinding(object)) return (object.subjects ?? []).map((subject) => subjectName(subject, object));
    return isScc(object) ? (object.users ?? []) : [];
  });
  return unique(names)
    .map((id): Principal => ({ ...principalNamed(id), isNeighbour: true }))
    .filter(({ account }) => account && !isInstalls(simulation, account));
}

export function principalKey({ type, id }: Pick<Principal, 'type' | 'id'>): string {
  return `${type === 'group' ? 'group' : 'user'} ${id}`;
}

/** Whether it stands for everyone, or for every tenant's accounts. */
export function isBroad({ id }: Principal): boolean {
  return BROAD.has(id);
}
