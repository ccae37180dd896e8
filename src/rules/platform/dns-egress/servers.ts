import { selects } from '../../../k8s/selects.js';
import { allowsPort, blockReaches, type EgressRule, type Peer } from './policies.js';

export const NAME_LABEL = 'kubernetes.io/metadata.name';

/** The pods behind a cluster's DNS service. A policy sees their address and port, and not the service's. */
interface DnsServer {
  namespace: string;
  port: number;
  podLabels: Record<string, string>;
  namespaceLabels?: Record<string, string>;
}

export const OPENSHIFT_DNS: DnsServer = {
  namespace: 'openshift-dns',
  port: 5353,
  podLabels: { 'dns.operator.openshift.io/daemonset-dns': 'default' },
  namespaceLabels: { 'openshift.io/run-level': '0', 'openshift.io/cluster-monitoring': 'true' },
};
const KUBE_DNS: DnsServer = { namespace: 'kube-system', port: 53, podLabels: { 'k8s-app': 'kube-dns' } };

export const DNS_HELP = `add an egress rule for UDP and TCP port ${OPENSHIFT_DNS.port}, to the namespace with the label ${NAME_LABEL}: ${OPENSHIFT_DNS.namespace}`;

/** Where OpenShift's pods are, unless the cluster was installed with another network. */
const POD_NETWORK = '10.128.0.0/14';
/** Where some cluster's DNS service or node-local cache may be. A resolver outside these is not the cluster's. */
const PRIVATE_NETWORKS = ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10', '169.254.0.0/16'];

/** Without a `namespaceSelector`, a peer is in the policy's own namespace. */
function selectsServer({ namespaceSelector, podSelector = {} }: Peer, server: DnsServer, home?: string): boolean {
  const { namespace, namespaceLabels, podLabels } = server;
  // Admins often add the label `name`, so a selector on it may well hold.
  const labels = { ...namespaceLabels, [NAME_LABEL]: namespace, name: namespace };
  return (
    (namespaceSelector ? selects(namespaceSelector, labels) : home === namespace) && selects(podSelector, podLabels)
  );
}

export function reachesOpenShiftDns({ to = [] }: EgressRule, home?: string): boolean {
  return (
    to.length === 0 ||
    to.some((peer) =>
      peer.ipBlock ? blockReaches(peer.ipBlock, POD_NETWORK) : selectsServer(peer, OPENSHIFT_DNS, home),
    )
  );
}

/** Whether its author evidently meant it to let pods reach the cluster's DNS. */
export function isMeantForDns(rule: EgressRule, home?: string): boolean {
  const { to = [], ports = [] } = rule;
  const hasPort = allowsPort(rule, KUBE_DNS.port);
  const namesPort = hasPort && ports.some(({ port }) => port === KUBE_DNS.port);
  const isDns = (peer: Peer): boolean =>
    peer.ipBlock
      ? namesPort && PRIVATE_NETWORKS.some((network) => blockReaches(peer.ipBlock!, network))
      : [KUBE_DNS, OPENSHIFT_DNS].some((server) => selectsServer(peer, server, home));
  return (hasPort || allowsPort(rule, OPENSHIFT_DNS.port)) && (to.length === 0 || to.some(isDns));
}
