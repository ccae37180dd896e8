// Installs are judged apart, but one of them may grant rights to the accounts of another.
import { groupBy, uniqueBy } from '../../core/collections.js';
import { grantsRights, heldByDocument } from '../../core/contents.js';
import { indirectKindOf } from '../../core/indirect-kinds.js';
import type { Unjudged } from '../../core/unjudged.js';
import { hasForm, type KubeObject, LABEL, type ObjectRef, refOf } from '../../k8s/object.js';
import { isBinding, isRole } from '../../k8s/rbac.js';
import { isScc } from '../../k8s/scc.js';
import { type Account, granteesOf } from '../../pipeline/judge/needs.js';
import { isPlatforms } from '../../reach/install-scope.js';
import type { Simulation } from '../../simulate/simulation.js';
import { unjudgedObjects } from '../../simulate/unjudged.js';

interface Grant {
  to: Account;
  object?: ObjectRef;
  file: string;
  /** Set if it was not judged, and so counts for no install. */
  isUnread?: true;
}

export interface Ties {
  cluster?: string;
  /** The accounts that its workloads run as. */
  accounts: Account[];
  /** One grant for each other account. */
  grants: Grant[];
  /** Whether a pod of it that was not judged might get more than a restricted SCC. */
  opensSccs: boolean;
}

function opensSccs(object: KubeObject): boolean {
  if (isScc(object) || isPlatforms(object.metadata.namespace ?? '')) return true;
  if (isBinding(object)) return object.roleRef?.name?.startsWith('system:openshift:scc:') === true;
  const rules = isRole(object) ? (object.rules ?? []) : [];
  return rules.some(
    ({ resources = [] }) => resources.includes('securitycontextconstraints') || resources.includes('*'),
  );
}

/** Grants whose subjects are not known. What a deployer or a Subscription installs is an install of its own. */
function unreadGrants(simulation: Simulation): Grant[] {
  const { faults, install } = simulation.expanded;
  const manifests = [
    ...unjudgedObjects(simulation).flatMap(({ manifest, holds }) => {
      const isOwnInstall = indirectKindOf(manifest.object) && heldByDocument(manifest.object.spec) !== 'rights';
      return holds === 'rights' && !isOwnInstall ? manifest : [];
    }),
    ...faults.map(({ manifest }) => manifest).filter(({ object }) => grantsRights(object)),
  ];
  return [
    ...manifests.map(({ object, origin }) => ({ to: {}, object: refOf(object), file: origin.document.file })),
    ...(install.unjudged ?? []).flatMap(({ holds, file }) => (holds === 'rights' ? { to: {}, file } : [])),
  ];
}

export function tiesOf(simulation: Simulation): Ties {
  const { manifests, workloads, expanded } = simulation;
  const accounts = uniqueBy(
    workloads.map(({ ref, account }) => ({ namespace: ref.namespace, name: account })),
    ({ namespace, name }) => `${namespace}/${name}`,
  );
  const names = new Set<string | undefined>(accounts.map(({ name }) => name));
  // OLM decides where a bundle goes, and the groups that an install with workloads names are a matter of its own verdict.
  const grants = (expanded.bundle ? [] : manifests).flatMap(({ object, origin }) =>
    granteesOf(object).flatMap((to) =>
      (to.name === undefined ? names.size === 0 : !names.has(to.name))
        ? { to, object: refOf(object), file: origin.document.file }
        : [],
    ),
  );
  const unread = names.size === 0 ? unreadGrants(simulation) : [];
  return {
    cluster: expanded.install.cluster,
    accounts,
    grants: uniqueBy<Grant>(
      [...grants, ...unread.map((grant): Grant => ({ ...grant, isUnread: true }))],
      ({ to, isUnread }) => `${to.namespace}/${to.name} ${isUnread}`,
    ),
    opensSccs: manifests.some(({ object }) => opensSccs(object)),
  };
}

/** Namespaces are often chosen at install time, so they tell apart only the accounts that every one of them has. */
function mayBe(to: Account, { namespace, name }: Account): boolean {
  const isElsewhere = to.namespace !== undefined && to.namespace !== namespace && hasForm(to.namespace, LABEL);
  return to.name === undefined || to.name === 'default' ? !isElsewhere : to.name === name;
}

/** Installs of one cluster were judged with each other's grants, and those of different clusters never meet. */
function wasMissed({ isUnread }: Grant, from: string | undefined, to: string | undefined): boolean {
  return from === undefined || to === undefined || (from === to && isUnread === true);
}

/** For each install, what the `grantors` give to its accounts. */
export function grantsAcross(ties: ReadonlyMap<string, Ties>, grantors: ReadonlySet<string>): Unjudged[] {
  const grants = groupBy(
    [...grantors].flatMap((from) => (ties.get(from)?.grants ?? []).map((grant) => ({ ...grant, from }))),
    ({ to }) => to.name,
  );
  return [...ties].flatMap(([install, { accounts, cluster }]) =>
    uniqueBy(
      accounts.flatMap((account) =>
        [account.name, undefined]
          .flatMap((name) => grants.get(name) ?? [])
          .filter(({ from, to }) => from !== install && mayBe(to, account))
          .filter((grant) => wasMissed(grant, ties.get(grant.from)?.cluster, cluster)),
      ),
      ({ from }) => from,
    ).map(({ object, file }): Unjudged => ({
      install,
      object,
      file,
      reason: 'it may grant rights to the accounts of another install, which was judged without it',
      help: 'audit that install with this one given by --with',
      holds: 'rights',
    })),
  );
}
