import type { Manifest } from '../../../core/manifest.js';
import type { LabelSelector } from '../../../k8s/rbac.js';
import { selector, strings } from '../../../k8s/schema/common.js';
import { listOf, struct } from '../../../k8s/shape.js';
import { networkingObjects, type WithSpec } from '../specs.js';

export interface Peer {
  namespaceSelector?: LabelSelector;
  podSelector?: LabelSelector;
  ipBlock?: { cidr?: string; except?: string[] };
}

export interface EgressRule {
  to?: Peer[];
  ports?: { protocol?: string; port?: number | string; endPort?: number }[];
}

export type Policy = WithSpec<{ podSelector?: LabelSelector; policyTypes?: string[]; egress?: EgressRule[] }>;

export const peer = struct({
  namespaceSelector: selector,
  podSelector: selector,
  ipBlock: struct({ cidr: 'string', except: strings }),
});
const port = struct({ protocol: 'string', port: 'int-or-string', endPort: 'int32' });
const SPEC = struct({
  podSelector: selector,
  policyTypes: strings,
  egress: listOf(struct({ to: listOf(peer), ports: listOf(port) })),
});

/** The NetworkPolicies that restrict egress. Without `policyTypes`, one does so if it has an egress rule. */
export function egressPolicies(manifests: readonly Manifest[]): Policy[] {
  return networkingObjects<Policy['spec']>(manifests, 'NetworkPolicy', SPEC).filter(
    ({ spec: { policyTypes = [], egress = [] } }) =>
      policyTypes.length > 0 ? policyTypes.includes('Egress') : egress.length > 0,
  );
}

/** OVN-Kubernetes does not resolve a port's name, and takes it for every port of the protocol. */
export function allowsPort({ ports = [] }: EgressRule, wanted: number, wantedProtocol = 'UDP'): boolean {
  return (
    ports.length === 0 ||
    ports.some(
      ({ protocol, port, endPort }) =>
        (protocol || 'TCP') === wantedProtocol &&
        (typeof port !== 'number' || (port <= wanted && wanted <= (endPort ?? port))),
    )
  );
}

/** The first and last address of an IPv4 block; of anything else, NaN, which compares with nothing. */
function rangeOf(cidr = ''): [first: number, last: number] {
  const [, address = 'none', bits] = /^(\d+\.\d+\.\d+\.\d+)\/(\d+)$/.exec(cidr) ?? [];
  const size = 2 ** (32 - Number(bits));
  const number = address.split('.').reduce((sum, part) => sum * 256 + Number(part), 0);
  const first = number - (number % size);
  return [first, first + size - 1];
}

/** Whether an ipBlock lets through some of a network. */
export function blockReaches({ cidr, except = [] }: NonNullable<Peer['ipBlock']>, network: string): boolean {
  const [[first, last], [from, to]] = [rangeOf(network), rangeOf(cidr)];
  const isExcepted = except.map((each) => rangeOf(each)).some(([start, end]) => start <= first && last <= end);
  return from <= last && first <= to && !isExcepted;
}
