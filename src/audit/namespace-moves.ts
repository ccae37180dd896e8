import { policyOf } from '../admission/pod-security/policy.js';
import { isExemptFromSccs } from '../admission/scc/exemptions.js';
import type { JudgedWorkload } from '../judge/scene.js';
import { gathered, remembered } from '../model/collections.js';
import type { Namespace } from '../model/namespace.js';
import { INSTALLS_OPERATORS } from './cluster-moves.js';
import { type Holdings, type Use, useAt } from './holdings.js';
import { withHostAccess } from './host-access.js';
import { type Aim, type Move, move } from './move.js';
import { sccUses } from './scc-uses.js';
import { tenantPermissionIn } from './tenant-rights.js';
import { type Residents, takeovers } from './takeovers.js';
import { isPlatforms, PRESET_ACCOUNTS, type Territory } from './territory.js';

/**
 * The ways to choose the pod of some workload in a namespace. An update takes a workload that is there: any name may be
 * in a namespace that a RoleBinding singles out, but a name in a cluster-wide rule is only looked for at home.
 */
function workloadUses(territory: Territory, holdings: Holdings, namespace: string): Use[] {
  const isHome = territory.reachOf(holdings.actor, namespace) === 'own';
  const changes = holdings
    .some('changeWorkloads', namespace)
    .filter(
      ({ holding, permission }) =>
        isHome || holding.namespace !== undefined || (permission.name === undefined && !isPlatforms(namespace)),
    );
  const operators = territory.withOperatorGroup.has(namespace)
    ? holdings.on('changeOperators', namespace, undefined)
    : [];
  return [...holdings.some('createWorkloads', namespace), ...changes, ...operators];
}

/** Each SCC with host access that someone may use in a namespace. */
export function hostSccUses({ scene }: Territory, holdings: Holdings, namespace: string): Use[] {
  return gathered(withHostAccess(scene.state.sccs.ordered()), (scc) => sccUses(scene, holdings, scc, namespace));
}

function escapes(
  territory: Territory,
  holdings: Holdings,
  namespace: string,
  residents: Residents,
  workloads: Use[],
): Move[] {
  const { state, release } = territory.scene;
  const builds = move(
    'node',
    'can run any image in a privileged build',
    holdings.some('runBuilds', namespace),
    holdings.some('runCustomBuilds', namespace),
  );
  if (workloads.length === 0) return builds;
  const object: Namespace = state.namespace(namespace) ?? {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: namespace },
  };
  const relabelling = move(
    'node',
    'can switch SCCs off there with a run-level label, and start a privileged pod',
    workloads,
    holdings.on('labelNamespaces', namespace, namespace),
  );
  if (policyOf('enforce', object, release, false).level !== 'privileged') return [...builds, ...relabelling];

  // All the other ways need a workload too.
  if (isExemptFromSccs(object))
    return [...move('node', 'can start a privileged pod, since no SCC applies there', workloads), ...builds];

  const effect = 'can start a pod with access to the node';
  const own = hostSccUses(territory, holdings, namespace);
  return [
    ...move('node', effect, holdings.some('createPods', namespace), own),
    ...move('node', effect, workloads, holdings.actor.account?.namespace === namespace ? own : []),
    ...move('node', effect, workloads, residents.hostUses(residents.accounts)),
    ...move(
      'node',
      effect,
      holdings.some('createAccounts', namespace),
      workloads,
      residents.hostUses(residents.absent),
    ),
    // Whoever holds a rule may grant it on, to an account that the pod then runs as.
    ...move(
      'node',
      'can pass that on to an account there, and start a pod with access to the node',
      workloads,
      holdings.some('createBindings', namespace),
      own.filter(({ holding }) => holding.held ?? holding.acquiredBy),
    ),
    ...relabelling,
    ...builds,
  ];
}

const namesOf = remembered((workloads: readonly JudgedWorkload[]) => new Set(workloads.map(({ ref }) => ref.name)));

function secretReads(holdings: Holdings, namespace: string, workloads: Use[]): Move[] {
  return move('secrets', 'can read the secrets there', holdings.on('readSecrets', namespace, undefined)).concat(
    move('secrets', 'can mount any secret there', workloads.concat(holdings.some('runBuilds', namespace))),
    move('secrets', 'can read the secrets of any pod there', holdings.on('enterPods', namespace, undefined)),
  );
}

function intrusions({ scene }: Territory, holdings: Holdings, namespace: string): Move[] {
  const other = gathered(holdings.in(namespace), (holding) => {
    const permission = tenantPermissionIn(holding.rule, scene.release);
    return permission ? [useAt({ actor: holdings.actor, holding, permission }, namespace, undefined)] : [];
  });
  // A cluster-wide rule that names accounts finds only those that every project has.
  const accounts = gathered(['mintTokens', 'impersonateAccounts'] as const, (right) => [
    ...holdings.some(right, namespace).filter(({ holding, permission }) => holding.namespace ?? !permission.name),
    ...gathered(PRESET_ACCOUNTS, (name) => holdings.on(right, namespace, name)),
  ]);
  const namedWorkloads = holdings.some('changeWorkloads', namespace).flatMap((use) => {
    const name = use.holding.rule.resourceNames?.find((each) => !namesOf(scene.workloads).has(each));
    return name === undefined ? [] : { ...use, permission: { ...use.permission, name } };
  });
  return [
    ...move('tenants', 'can read secrets of that name there', holdings.some('readSecrets', namespace)),
    ...move('tenants', 'can act as an account there', accounts),
    ...move('tenants', 'can take over a workload of that name there', namedWorkloads),
    ...move('tenants', 'can enter a pod of that name there', holdings.some('enterPods', namespace)),
    ...move(
      'tenants',
      'can switch SCCs and Pod Security off there',
      holdings.on('labelNamespaces', namespace, namespace),
    ),
    ...move('tenants', 'can destroy everything there', holdings.on('deleteNamespaces', namespace, namespace)),
    ...move('tenants', 'reaches objects that are not its own', other),
  ];
}

/** What someone's rights achieve in one namespace, towards one aim. */
export function namespaceMoves(
  territory: Territory,
  holdings: Holdings,
  namespace: string,
  residents: Residents,
  aim: Aim,
): Move[] {
  const workloads = (): Use[] => workloadUses(territory, holdings, namespace);
  if (aim === 'accounts') return takeovers(holdings, namespace, residents, workloads());
  if (aim === 'node') return escapes(territory, holdings, namespace, residents, workloads());
  if (aim === 'cluster-admin') {
    // OLM installs nothing where there is no OperatorGroup.
    const groups = territory.withOperatorGroup.has(namespace) ? [] : [holdings.some('writeOperatorGroups', namespace)];
    return move(aim, INSTALLS_OPERATORS, ...groups, holdings.some('subscribe', namespace));
  }
  if (territory.reachOf(holdings.actor, namespace) === 'own') return [];
  return aim === 'secrets' ? secretReads(holdings, namespace, workloads()) : intrusions(territory, holdings, namespace);
}
