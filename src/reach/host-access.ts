import { accessesTo, USE_SCC } from '../admission/scc/access.js';
import { memoize } from '../core/collections.js';
import { containersOf, type PodSpec } from '../k8s/pod.js';
import type { Scc } from '../k8s/scc.js';
import { placeOfAccess } from '../simulate/scc-grants.js';
import type { Simulation } from '../simulate/simulation.js';
import { type EffectiveRules, sourceAt, type Use } from './effective-rules.js';
import { grantsFor, type Principal } from './principals.js';

/** Each of these capabilities allows a container escape. */
const ESCAPES = new Set(['*', 'ALL', 'SYS_ADMIN', 'SYS_MODULE', 'SYS_RAWIO', 'DAC_READ_SEARCH']);

const firstEscape = (capabilities: readonly string[]): string | undefined =>
  capabilities.find((name) => ESCAPES.has(name.replace(/^CAP_/, '')));

function firstOf(features: Record<string, unknown>): string | undefined {
  return Object.keys(features).find((words) => features[words]);
}

/** The strongest way in which an SCC opens the node to a pod; none if it keeps pods inside. */
export const hostAccessAllowedBy = memoize((scc: Scc): string | undefined => {
  const capability = firstEscape([...(scc.allowedCapabilities ?? []), ...(scc.defaultAddCapabilities ?? [])]);
  return firstOf({
    'privileged containers': scc.allowPrivilegedContainer,
    'host paths': scc.allowHostDirVolumePlugin,
    "the host's processes": scc.allowHostPID,
    [capability === '*' ? 'every capability' : `the capability ${capability}`]: capability,
    "the host's network": scc.allowHostNetwork,
    "the host's IPC": scc.allowHostIPC,
  });
});

/** Takes SCCs in admission order, and returns those with host access, the most permissive first. */
export const withHostAccess = memoize((sccs: readonly Scc[]) => sccs.filter(hostAccessAllowedBy).reverse());

export function hostAccessUsedBy(spec: PodSpec): string | undefined {
  const contexts = containersOf(spec).map(({ container }) => container.securityContext);
  const capability = firstEscape(contexts.flatMap((context) => context?.capabilities?.add ?? []));
  return firstOf({
    'a privileged container': contexts.some((context) => context?.privileged),
    'a host path': spec.volumes?.some(({ hostPath }) => hostPath),
    "the host's processes": spec.hostPID,
    [`the capability ${capability}`]: capability,
    "the host's network": spec.hostNetwork,
    "the host's IPC": spec.hostIPC,
  });
}

/** The entries of an SCC of the input that name someone, and then those that name their groups. */
export function listedUses(simulation: Simulation, actor: Principal, scc: Scc, namespace: string | undefined): Use[] {
  const { name } = scc.metadata;
  if (!scc.users?.length && !scc.groups?.length) return [];
  return [...accessesTo(scc, { identity: 'user', user: actor.user, rules: [] })].flatMap((access): Use[] => {
    const place = placeOfAccess(grantsFor(simulation, actor), name, access);
    const source = place && 'name' in access && sourceAt(place, () => `${access.name} in the SCC ${name}`);
    return source ? [{ actor, permission: { ...USE_SCC, namespace, name }, effectiveRule: { rule: {}, source } }] : [];
  });
}

/** Every way in which the input lets someone use an SCC. */
export function sccUses(
  simulation: Simulation,
  effectiveRules: EffectiveRules,
  scc: Scc,
  namespace: string | undefined,
): Use[] {
  return [
    ...listedUses(simulation, effectiveRules.actor, scc, namespace),
    ...effectiveRules.on('useSccs', namespace, scc.metadata.name),
  ];
}
