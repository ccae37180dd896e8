import type { Manifest } from '../../../core/manifest.js';
import { isKind } from '../../../k8s/object.js';
import type { LabelSelector } from '../../../k8s/rbac.js';
import { selector } from '../../../k8s/schema/common.js';
import { selects } from '../../../k8s/selects.js';
import { conform, listOf, struct } from '../../../k8s/shape.js';
import { allowsPort, type EgressRule, type Peer, peer } from './policies.js';
import { NAME_LABEL, OPENSHIFT_DNS, reachesOpenShiftDns } from './servers.js';

interface Pods {
  namespaces?: LabelSelector;
  pods?: Peer;
}

interface AdminRule {
  action?: string;
  to?: (Pods & { networks?: string[] })[];
  ports?: {
    portNumber?: { protocol?: string; port?: number };
    portRange?: { protocol?: string; start?: number; end?: number };
  }[];
}

const PODS = { namespaces: selector, pods: peer };
const PORT = struct({ portNumber: struct({ port: 'int32' }), portRange: struct({ start: 'int32', end: 'int32' }) });
const SPEC = struct({
  subject: struct(PODS),
  egress: listOf(struct({ to: listOf(struct({ ...PODS, networks: listOf('string') })), ports: listOf(PORT) })),
});

const peerOf = ({ namespaces, pods }: Pods): Peer => pods ?? { namespaceSelector: namespaces };

/** As a NetworkPolicy would say it. A named port may be DNS's own. */
function asEgressRule({ to = [], ports = [] }: AdminRule): EgressRule {
  return {
    to: to.flatMap((each) => each.networks?.map((cidr): Peer => ({ ipBlock: { cidr } })) ?? peerOf(each)),
    ports: ports.map(({ portNumber, portRange: range }) =>
      range ? { protocol: range.protocol, port: range.start, endPort: range.end } : (portNumber ?? { protocol: 'UDP' }),
    ),
  };
}

function allowsDns(rule: AdminRule): boolean {
  const egress = asEgressRule(rule);
  return (
    rule.action === 'Allow' &&
    Boolean(rule.to?.length) &&
    reachesOpenShiftDns(egress) &&
    allowsPort(egress, OPENSHIFT_DNS.port)
  );
}

/** An admin may add any label to a namespace, so only its name and the labels that it is known to have rule it out. */
function maySelect({ matchLabels = {}, matchExpressions = [] }: LabelSelector, known: Record<string, string>): boolean {
  const onKnown = {
    matchLabels: Object.fromEntries(Object.entries(matchLabels).filter(([key]) => Object.hasOwn(known, key))),
    matchExpressions: matchExpressions.filter(({ key = '' }) => Object.hasOwn(known, key)),
  };
  return selects(onKnown, known);
}

/** The selectors of a namespace's pods to which an AdminNetworkPolicy allows DNS. That comes before every NetworkPolicy. */
export function allowedByAdmin(manifests: readonly Manifest[], name: string, labels = {}): LabelSelector[] {
  return manifests.flatMap(({ object }) => {
    if (!isKind(object, 'policy.networking.k8s.io', 'AdminNetworkPolicy')) return [];
    const { subject = {}, egress = [] } = conform(object['spec'] ?? {}, SPEC).value as {
      subject?: Pods;
      egress?: AdminRule[];
    };
    const { namespaceSelector = {}, podSelector = {} } = peerOf(subject);
    return egress.some(allowsDns) && maySelect(namespaceSelector, { ...labels, [NAME_LABEL]: name }) ? podSelector : [];
  });
}
