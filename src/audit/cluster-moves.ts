import type { Goal } from '../model/audit.js';
import { gathered } from '../model/collections.js';
import { parseAccountUsername } from '../model/rbac.js';
import type { Holdings, Use } from './holdings.js';
import type { Principal } from './principals.js';
import { type Move, move } from './move.js';
import { isEverything, type RightName } from './rights.js';
import type { Territory } from './territory.js';

export const INSTALLS_OPERATORS = 'can have OLM, which acts as cluster admin, install an operator with any rights';

/** Rights that reach a goal alone. Unless marked, one that is limited to named objects reaches it too. */
const DIRECT: readonly [RightName, Goal, effect: string, 'unnamed'?][] = [
  ['mutateRequests', 'cluster-admin', "can rewrite every pod and binding as it is created, the platform's included"],
  ['writeOAuthTokens', 'cluster-admin', 'can issue itself a token for any user'],
  ['changeGroups', 'cluster-admin', "can add any user to the admins' group", 'unnamed'],
  ['mapIdentities', 'cluster-admin', "can map any login to an admin's user", 'unnamed'],
  ['installExtensions', 'cluster-admin', 'can have OLM install any operator, with any rights'],
  ['subscribe', 'cluster-admin', INSTALLS_OPERATORS, 'unnamed'],
  [
    'changePlatform',
    'cluster-admin',
    "can put its own code into the platform's workloads, and take their rights",
    'unnamed',
  ],
  [
    'enterPods',
    'cluster-admin',
    "can run its own code in the pods of the platform's operators, which run as cluster admin",
    'unnamed',
  ],
  ['watchRequests', 'secrets', 'can have every secret sent to it as it is written'],
  ['blockRequests', 'tenants', "can refuse other tenants' requests"],
  ['liftGuards', 'tenants', 'can lift the checks that guard other tenants', 'unnamed'],
  ['revokeRights', 'tenants', "can take away other tenants' rights", 'unnamed'],
  ['changeDefinitions', 'tenants', "can delete or redirect other tenants' custom resources", 'unnamed'],
  ['writeApiServices', 'tenants', "can answer other tenants' requests in place of an API", 'unnamed'],
  ['readOAuth', 'tenants', "reaches other users' OAuth tokens and clients", 'unnamed'],
  ['proxyNodes', 'node', 'can run commands through the kubelet in any pod of the node'],
  ['writeMachineConfigs', 'node', 'can put files and services on the nodes'],
  ['writeSccs', 'node', 'can make an SCC that opens the node to any pod'],
  ['writeVolumes', 'node', "can offer the node's own disk as a volume, which no SCC checks", 'unnamed'],
  ['writeNodes', 'node', 'can steer or stop what runs on them'],
];

const ADMIN_GROUPS = ['system:masters', 'system:cluster-admins'];
const CLIENT_SIGNERS = ['kubernetes.io/kube-apiserver-client', 'kubernetes.io/*'];

/** Someone whom the input gives nothing has their rights from elsewhere. */
function becoming(other: Principal | undefined, effect: string, ...needs: Use[][]): Move[] {
  return other
    ? move([other], effect, ...needs)
    : move('tenants', `${effect}, whose rights are not the install's`, ...needs);
}

function impersonations(territory: Territory, holdings: Holdings): Move[] {
  const asAnyone = [...holdings.some('impersonateUsers'), ...holdings.everywhere(['impersonateAccounts'])];
  const named = holdings.namesFor('impersonateUsers');
  return [
    ...move(
      'cluster-admin',
      'can act as that cluster admin',
      holdings.on('impersonateUsers', undefined, 'system:admin'),
    ),
    // A group can only be put on together with a user.
    ...move(
      'cluster-admin',
      'can act as a member of that group',
      asAnyone,
      ADMIN_GROUPS.flatMap((group) => holdings.on('impersonateGroups', undefined, group)),
    ),
    // The server takes an account's user name for the account, and then asks about `serviceaccounts`.
    ...named
      .filter((name) => !parseAccountUsername(name))
      .flatMap((name) =>
        becoming(territory.principal(name), 'can act as that user', holdings.on('impersonateUsers', undefined, name)),
      ),
    ...holdings
      .namesFor('impersonateGroups')
      .flatMap((name) =>
        becoming(
          territory.principal(name, 'group'),
          'can act as a member of that group',
          asAnyone,
          holdings.on('impersonateGroups', undefined, name),
        ),
      ),
    ...holdings
      .namesFor('changeGroups')
      .flatMap((name) =>
        becoming(
          territory.principal(name, 'group'),
          'can add any user to that group',
          holdings.on('changeGroups', undefined, name),
        ),
      ),
  ];
}

/** What rights that hold across the cluster achieve. */
export function clusterMoves(territory: Territory, holdings: Holdings): Move[] {
  const everything = holdings.all
    .filter(({ rule, namespace }) => namespace === undefined && isEverything(rule))
    .map((holding) => ({ actor: holdings.actor, holding, permission: { verb: '*', group: '*', resource: '*' } }));
  const signers = CLIENT_SIGNERS.flatMap((signer) => holdings.on('approveForSigner', undefined, signer));
  return [
    ...move('cluster-admin', 'is a cluster admin', everything),
    ...impersonations(territory, holdings),
    ...move(
      'cluster-admin',
      'can issue itself a certificate for any user',
      holdings.some('requestCertificates'),
      holdings.some('approveCertificates'),
      signers,
    ),
    ...move(
      'cluster-admin',
      "can map any login to an admin's user",
      holdings.some('writeIdentities'),
      holdings.on('changeUsers', undefined, undefined),
    ),
    ...gathered(DIRECT, ([right, goal, effect, unnamed]) =>
      move(goal, effect, unnamed ? holdings.on(right, undefined, undefined) : holdings.some(right)),
    ),
  ];
}
