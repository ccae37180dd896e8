import { subjectName } from '../../../admission/rbac/store.js';
import { unique, uniqueBy } from '../../../core/collections.js';
import { listed } from '../../../core/phrases.js';
import { UsageError } from '../../../core/usage-error.js';
import { nameOf } from '../../../k8s/object.js';
import { accountUser, accountUsername, isBinding, parseAccountUsername, type User } from '../../../k8s/rbac.js';
import { isScc } from '../../../k8s/scc.js';
import { type Principal, principalKey, principalNamed } from '../../../reach/principals.js';
import { type Account, accountKey, runningAccounts } from '../../../simulate/operator.js';
import type { Simulation } from '../../../simulate/simulation.js';

export interface Asker {
  user: User;
  /** Whether the input names them anywhere. */
  isKnown: boolean;
}

const MOST_LISTED = 12;

/** Everyone whom the input declares, runs a workload as, binds, or lists in an SCC. */
function principalsIn({ manifests, workloads }: Simulation): Principal[] {
  const named = manifests.flatMap(({ object }): Principal[] => {
    if (object.kind === 'ServiceAccount')
      return [principalNamed(accountUsername(object.metadata.namespace ?? '', nameOf(object)))];
    if (isScc(object))
      return [
        ...(object.users ?? []).map((name) => principalNamed(name)),
        ...(object.groups ?? []).map((name) => principalNamed(name, true)),
      ];
    return isBinding(object)
      ? (object.subjects ?? []).map((subject) => principalNamed(subjectName(subject, object), subject.kind === 'Group'))
      : [];
  });
  const running = workloads.map(({ ref, account }) => principalNamed(accountUsername(ref.namespace, account)));
  return uniqueBy([...running, ...named], principalKey);
}

/** Those of the install, and then those of what the cluster already has. */
export function inputPrincipals(simulation: Simulation): Principal[] {
  return principalsIn({ ...simulation, manifests: [...simulation.manifests, ...simulation.existing] });
}

/** The account that `system:serviceaccount:NAMESPACE:NAME` or `NAMESPACE/NAME` names. */
export function accountIn(text: string): Account | undefined {
  return parseAccountUsername(text.replace(/^([^/:]+)\/([^/:]+)$/, 'system:serviceaccount:$1:$2'));
}

/** A user with the groups that the server adds to one who is impersonated. */
export function authenticated(username: string, groups: readonly string[] = []): User {
  const account = parseAccountUsername(username);
  const everyone = username === 'system:anonymous' ? 'system:unauthenticated' : 'system:authenticated';
  const implied = account ? (accountUser(account.namespace, account.name).groups ?? []) : [everyone];
  return { username, groups: unique([...groups, ...implied]) };
}

function onlyOne(accounts: readonly Account[], several: string): Account | undefined {
  if (accounts.length > 1)
    throw new UsageError(`${several}; say who asks with --as: ${listed(accounts.map(accountKey), MOST_LISTED, 'or')}`);
  return accounts[0];
}

function isInCluster({ expanded, release }: Simulation, username: string, groups: readonly string[]): boolean {
  const { cluster } = expanded.settings;
  const account = parseAccountUsername(username);
  if (!cluster) return false;
  if (account && cluster.find({ kind: 'ServiceAccount', ...account })) return true;
  const isNamed = (name: string, isGroup: boolean): boolean => (isGroup ? groups.includes(name) : name === username);
  return (
    release.defaults.sccs.some(({ users }) => users?.includes(username)) ||
    release.defaults.bindings.some((binding) =>
      binding.subjects?.some((subject) => isNamed(subjectName(subject, binding), subject.kind === 'Group')),
    )
  );
}

/** Who asks. Groups alone stand for any of their members. There is nobody if nothing was said and the input has no account. */
export function askerIn(
  simulation: Simulation,
  given: string | undefined,
  groups: readonly string[],
): Asker | undefined {
  const principals = inputPrincipals(simulation);
  const accounts = principals.flatMap(({ account }) => account ?? []);
  const named = (username: string): Asker => ({
    user: authenticated(username, groups),
    isKnown:
      principals.some(({ type, id }) => (type === 'group' ? groups.includes(id) : id === username)) ||
      isInCluster(simulation, username, groups),
  });
  const of = (account: Account | undefined): Asker | undefined =>
    account && named(accountUsername(account.namespace, account.name));

  if (given === undefined) {
    if (groups.length > 0) return named('');
    const { name } = simulation.expanded.install;
    return of(
      onlyOne(runningAccounts(simulation.manifests), `several accounts run workloads in ${name}`) ??
        onlyOne(
          principalsIn(simulation).flatMap(({ account }) => account ?? []),
          `${name} has several accounts`,
        ),
    );
  }
  if (principals.some(({ type, id }) => type === 'user' && id === given)) return named(given);
  const called = accounts.filter(({ name }) => name === given);
  const local = { namespace: homeOf(simulation), name: given };
  if (
    called.length === 0 &&
    (given === 'default' || simulation.expanded.settings.cluster?.find({ kind: 'ServiceAccount', ...local }))
  )
    called.push(local);
  return of(accountIn(given) ?? onlyOne(called, `several accounts are named ${given}`)) ?? named(given);
}

/** The namespace of a question that names none: the asker's own, or the one in which the input lives. */
export function homeOf({ expanded, manifests, workloads, existing }: Simulation, user?: User): string {
  const used = unique(manifests.flatMap(({ object }) => object.metadata.namespace ?? []));
  const running = unique(workloads.map(({ ref }) => ref.namespace));
  const own = parseAccountUsername(user?.username ?? '')?.namespace;
  const isUsed = (name: string): unknown =>
    used.includes(name) ||
    existing.some(({ object }) => object.metadata.namespace === name) ||
    expanded.settings.cluster?.find({ kind: 'Namespace', name });
  if (own !== undefined && isUsed(own)) return own;
  return [running, used].find(({ length }) => length === 1)?.[0] ?? expanded.namespace;
}
