import { groupBy } from '../../../core/collections.js';
import type { Manifest } from '../../../core/manifest.js';
import { valueAt } from '../../../k8s/field-path.js';
import { selects } from '../../../k8s/selects.js';
import type { JudgedWorkload, Simulation } from '../../../simulate/simulation.js';
import { alreadyOnCluster } from '../specs.js';
import { adminAllowedPeers, allowsPort, egressPolicies, type EgressRule, type Policy } from './policies.js';
import { isMeantForDns, OPENSHIFT_DNS, reachesOpenShiftDns } from './servers.js';

/** A policy whose rule for DNS misses OpenShift's, and for whose pods no other rule makes up. */
export interface BlockedDns {
  policy: Policy;
  rule: EgressRule;
  index: number;
  /** Empty if the pods that it selects are not in the install. */
  workloads: JudgedWorkload[];
}

const namespaceOf = ({ manifest }: Policy): string | undefined => manifest.object.metadata.namespace;

const allowsDns = (policy: Policy): boolean =>
  (policy.spec.egress ?? []).some(
    (rule) => allowsPort(rule, OPENSHIFT_DNS.port) && reachesOpenShiftDns(rule, namespaceOf(policy)),
  );

/** An admin's Allow comes before every NetworkPolicy. Its pods and ports are not read, so it is taken to cover these. */
function isAllowedByAdmin(manifest: Manifest): boolean {
  const to = adminAllowedPeers(manifest);
  return to.length > 0 && reachesOpenShiftDns({ to });
}

/** Policies do not apply on the host's network, and these two DNS policies give a pod other resolvers. */
const asksClusterDns = ({ pod: { object } }: JudgedWorkload): boolean =>
  !object.spec.hostNetwork && !['Default', 'None'].includes(String(valueAt(object.spec, ['dnsPolicy'])));

function selectsPod({ spec: { podSelector = {} } }: Policy, { ref, pod }: JudgedWorkload): boolean {
  const ofJob = ref.kind === 'Job' && { 'job-name': ref.name, 'batch.kubernetes.io/job-name': ref.name };
  return selects(podSelector, { ...ofJob, ...pod.object.metadata.labels });
}

/** Whether two policies may select the same pod, of which nothing else is known. */
function mayOverlap(a: Policy, b: Policy): boolean {
  const others = new Map(Object.entries(b.spec.podSelector?.matchLabels ?? {}));
  return Object.entries(a.spec.podSelector?.matchLabels ?? {}).every(
    ([key, value]) => (others.get(key) ?? value) === value,
  );
}

export function* blockedDns(simulation: Simulation): Generator<BlockedDns> {
  const own = egressPolicies(simulation.manifests);
  if (own.length === 0) return;
  const all = [...simulation.manifests, ...alreadyOnCluster(simulation)];
  if (all.some(isAllowedByAdmin)) return;
  const allowingIn = groupBy(egressPolicies(all).filter(allowsDns), namespaceOf);
  for (const [namespace, policies] of groupBy(own, namespaceOf)) {
    const allowing = allowingIn.get(namespace) ?? [];
    const pods = simulation.workloads.filter(({ ref }) => ref.namespace === namespace);
    const atRisk = new Set(
      pods.filter((pod) => asksClusterDns(pod) && !allowing.some((each) => selectsPod(each, pod))),
    );
    for (const policy of policies) {
      const { egress = [] } = policy.spec;
      const meant = egress.filter((each) => isMeantForDns(each, namespace));
      const rule = meant.find(({ ports }) => ports?.length) ?? meant[0];
      if (!rule) continue;
      const selected = pods.filter((pod) => selectsPod(policy, pod));
      const blocked = selected.filter((pod) => atRisk.has(pod));
      if (selected.length > 0 ? blocked.length === 0 : allowing.some((other) => mayOverlap(policy, other))) continue;
      // Policies add up, so one finding is enough for a pod.
      for (const pod of blocked) atRisk.delete(pod);
      yield { policy, rule, index: egress.indexOf(rule), workloads: blocked };
    }
  }
}
