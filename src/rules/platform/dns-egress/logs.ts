import { type LogMessage, saying, WEIGHTS } from '../../logs/log-message.js';
import { DNS_HELP } from './servers.js';

/** The address is that of OpenShift's DNS service. A policy drops packets, so a refusal has some other cause. */
const timeout = saying(['172.30.0.10:53: i/o timeout', '172.30.0.10#53: timed out'], {
  severity: 'warning',
  message: "the pod gets no answer from OpenShift's DNS, as when a NetworkPolicy allows only port 53",
  help: `if a policy restricts the pod's egress, ${DNS_HELP}; if none does, see "oc get clusteroperator dns network"`,
  subject: 'dns',
  weight: WEIGHTS.symptom,
});

export const dnsEgressLogs: readonly LogMessage[] = [timeout];
