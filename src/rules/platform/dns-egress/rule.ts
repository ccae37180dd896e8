import { appendItem } from '../../../core/edit.js';
import type { RuleResult } from '../../../core/finding.js';
import { placeOf } from '../../../core/manifest.js';
import { listed } from '../../../core/phrases.js';
import { refOf, titleOf } from '../../../k8s/object.js';
import type { Simulation } from '../../../simulate/simulation.js';
import type { FixCandidate, FixRequest } from '../../fixing/fix-candidate.js';
import type { Rule } from '../../rule.js';
import { isToMend } from '../specs.js';
import { type BlockedDns, blockedDns } from './blocked.js';
import { dnsEgressLogs } from './logs.js';
import { allowsPort } from './policies.js';
import { DNS_HELP, NAME_LABEL, OPENSHIFT_DNS, reachesOpenShiftDns } from './servers.js';

const { namespace, port } = OPENSHIFT_DNS;

function resultOf({ operands }: Simulation, { policy: { manifest }, rule, index, workloads }: BlockedDns): RuleResult {
  const object = refOf(manifest.object);
  const hasPort = allowsPort(rule, port);
  const missed = [
    ...(hasPort ? [] : [`listen on port ${port}`]),
    ...(reachesOpenShiftDns(rule, object.namespace) ? [] : [`are in ${namespace}`]),
  ];
  const pods = listed(workloads.map(({ ref }) => titleOf(ref))) || 'the pods that it selects';
  return {
    title: `${titleOf(object)} keeps ${pods} from looking up names`,
    label: `OpenShift's DNS pods ${missed.join(' and ')}, which this rule does not allow`,
    help: DNS_HELP,
    isFixable: !operands.has(manifest),
    place: placeOf(manifest, ['spec', 'egress', index, hasPort ? 'to' : 'ports']),
    object,
  };
}

/** The old rule stays, for other clusters. The new one has no `podSelector`, which Kustomize's `commonLabels` would spoil. */
function* candidates(request: FixRequest): Generator<FixCandidate> {
  for (const { policy } of blockedDns(request.simulation)) {
    if (!isToMend(request, policy.manifest)) continue;
    const hasTcp = (policy.spec.egress ?? []).some((each) => allowsPort(each, 53, 'TCP'));
    const added = {
      to: [{ namespaceSelector: { matchLabels: { [NAME_LABEL]: namespace } } }],
      ports: (hasTcp ? ['UDP', 'TCP'] : ['UDP']).map((protocol) => ({ protocol, port })),
    };
    yield {
      summary: `also allow egress to port ${port} in ${namespace}`,
      edits: [appendItem(policy.manifest, ['spec', 'egress'], added)],
      // The policy allows DNS already, and nothing else listens there.
      widensAccess: false,
    };
  }
}

export const dnsEgress: Rule<'platform/dns-egress'> = {
  id: 'platform/dns-egress',
  level: 'warning',
  summary: 'A NetworkPolicy allows DNS as on plain Kubernetes, and not on port 5353 in openshift-dns.',
  check: (simulation) =>
    simulation.release.has.egressPoliciesEnforced
      ? [...blockedDns(simulation)].map((each) => resultOf(simulation, each))
      : [],
  fix: { stage: 'run', candidates },
  logs: dnsEgressLogs,
};
