import { ClusterState } from '../../admission/state/cluster-state.js';
import { compareText, unique } from '../../core/collections.js';
import type { GeneratedRbac } from '../../core/generated.js';
import { listed } from '../../core/phrases.js';
import { UsageError } from '../../core/usage-error.js';
import { STDIN_PATH } from '../../host/paths.js';
import { readAuditLog } from '../../inputs/audit-log/audit-log.js';
import { accountUsername, parseAccountUsername } from '../../k8s/rbac.js';
import { configured } from '../../pipeline/judge/judged-installs.js';
import { type CheckOptions, type InstallOptions, type RunOptions, settingsOf } from '../../pipeline/options/options.js';
import { nearestName } from '../../pipeline/options/suggestion.js';
import { releaseOf } from '../../releases/release.js';
import { olmGrantsOf } from '../../simulate/olm/own-grants.js';
import { MOST_NAMES } from './least-roles/needs.js';
import { Observer } from './least-roles/observer.js';
import { impliedGroups } from './least-roles/request-needs.js';
import { grantFor, reasonsFor, rolesFor, unmet } from './least-roles/roles.js';

export interface GenerateRbacOptions extends InstallOptions, Pick<CheckOptions, 'paths' | 'release' | 'cluster'> {
  /** API server audit logs, oldest first; `-` is standard input. */
  auditLogs: readonly string[];
  /** A user name, or `NAMESPACE/ACCOUNT`. */
  user: string;
  /** Limits rules to the names of the objects that were asked for. */
  resourceNames?: boolean;
  /** Writes the Role for the account's own namespace, and its binding, without naming that namespace. */
  anyNamespace?: boolean;
}

const MOST_SUGGESTED = 5;

function usernameOf(user: string): string {
  const [, namespace, name] = /^([a-z\d-]+)\/([a-z\d.-]+)$/.exec(user) ?? [];
  return namespace && name ? accountUsername(namespace, name) : user;
}

/** Names first the users who resemble the one asked for, then the busiest. */
function noRequests(username: string, users: ReadonlyMap<string, number>, remarks: readonly string[]): UsageError {
  const busiest = [...users].sort(([a, left], [b, right]) => right - left || compareText(a, b)).map(([name]) => name);
  const shortName = (name: string): string => name.slice(name.lastIndexOf(':') + 1);
  const meant = nearestName(shortName(username), busiest.map(shortName));
  const likeliest = unique([
    ...busiest.filter((name) => shortName(name) === meant),
    ...busiest.filter((name) => name.includes(shortName(username))),
    ...busiest,
  ]).slice(0, MOST_SUGGESTED);
  const advice =
    likeliest.length > 0
      ? `the likeliest users in it are ${listed(likeliest, MOST_SUGGESTED)}`
      : 'it names no user at all';
  return new UsageError([...remarks, `the log has no requests of ${username}; ${advice}`].join('\n'));
}

/** The least roles for what a user did in audit logs; given manifests, what those lack and what they need not grant. */
export async function generateRbac({
  auditLogs,
  user,
  resourceNames = false,
  anyNamespace = false,
  ...given
}: GenerateRbacOptions): Promise<GeneratedRbac> {
  const options: RunOptions = given.cluster === undefined ? given : await configured(given);
  const { paths = [] } = options;
  if (!user || !auditLogs?.length) throw new UsageError('name a user and at least one audit log');
  if ([...auditLogs, ...paths].filter((path) => path === STDIN_PATH).length > 1)
    throw new UsageError('standard input can be read only once');
  const { releases, cluster } = settingsOf(options);
  if (releases.length > 1) throw new UsageError('roles are generated for one release at a time');
  const release = cluster?.release(releases[0]!) ?? releaseOf(releases[0]!);
  const username = usernameOf(user);
  const home = parseAccountUsername(username)?.namespace;
  if (anyNamespace && !home) throw new UsageError('--any-namespace needs a service account: --user NAMESPACE/ACCOUNT');

  const comparing = paths.length > 0 ? await import('./compare-rbac.js') : undefined;
  const namespace = options.namespace ?? home;
  const { simulations = [], remarks = [] } =
    (await comparing?.simulationsFor(username, { ...options, namespace })) ?? {};
  const observer = new Observer(
    username,
    release,
    simulations
      .flatMap((each) => [...each.manifests, ...olmGrantsOf(each.expanded, each.release)])
      .map(({ object }) => object),
    resourceNames,
  );
  for (const log of auditLogs) remarks.push(...(await readAuditLog(log, (event) => observer.see(event))));
  const ruleResult = observer.finish();
  if (ruleResult.requests === 0) throw noRequests(username, observer.users, remarks);

  const comparison = await comparing?.compareRbac(username, ruleResult, simulations);
  const anyone = { username: '', groups: impliedGroups(username) };
  const needs = comparison?.missing ?? unmet(ruleResult.needs, new ClusterState(release).rbac, anyone);
  remarks.push(...(options.loadedCluster?.assumptions ?? []), ...ruleResult.remarks, ...(comparison?.remarks ?? []));
  if (ruleResult.hasDroppedNames)
    remarks.push(`a right that was used on more than ${MOST_NAMES} objects is not limited to their names`);
  const grants = needs.map((need) => grantFor(need, resourceNames));
  if (anyNamespace && grants.some((grant) => grant.namespace !== home))
    remarks.push(`some rights lie outside namespace ${home}, so their bindings still name it`);
  return {
    schemaVersion: 1,
    apiVersion: 'v1',
    kind: 'List',
    user: username,
    requests: ruleResult.requests,
    items: rolesFor(grants, username, comparison ? ':missing' : '', anyNamespace),
    reasons: reasonsFor(needs, resourceNames),
    ...(comparison && { unused: comparison.unused }),
    remarks,
  };
}
