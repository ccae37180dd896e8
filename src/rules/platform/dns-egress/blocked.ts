import { groupBy } from '../../../core/collections.js';
import { valueAt } from '../../../k8s/field-path.js';
import type { LabelSelector } from '../../../k8s/rbac.js';
import { selects } from '../../../k8s/selects.js';
import type { JudgedWorkload, Simulation } from '../../../simulate/simulation.js';
import { alreadyOnCluster } from '../specs.js';
import { allowedByAdmin } from './admin-policies.js';
import { allowsPort, egressPolicies, type EgressRule, type Policy } from './policies.js';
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

/** Policies do not apply on the host's network, and these two DNS policies give a pod other resolvers. */
const asksClusterDns = ({ pod: { object } }: JudgedWorkload): boolean =>
  !object.spec.hostNetwork && !['Default', 'None'].includes(String(valueAt(object.spec, ['dnsPolicy'])));

const selectorOf = ({ spec }: Policy): LabelSelector => spec.podSelector ?? {};

function selectsPod(podSelector: LabelSelector, { ref, pod }: JudgedWorkload): boolean {
  const ofJob = ref.kind === 'Job' && { 'job-name': ref.name, 'batch.kubernetes.io/job-name': ref.name };
  return selects(podSelector, { ...ofJob, ...pod.object.metadata.labels });
}

/** Whether two selectors may select the same pod, of which nothing else is known. */
function mayOverlap(a: LabelSelector, b: LabelSelector): boolean {
  const others = new Map(Object.entries(b.matchLabels ?? {}));
  return Object.entries(a.matchLabels ?? {}).every(([key, value]) => (others.get(key) ?? value) === value);
}

export function* blockedDns(simulation: Simulation): Generator<BlockedDns> {
  const own = egressPolicies(simulation.manifests);
  if (own.length === 0) return;
  const all = [...simulation.manifests, ...alreadyOnCluster(simulation)];
  const allowingIn = groupBy(egressPolicies(all).filter(allowsDns), namespaceOf);
  for (const [namespace, policies] of groupBy(own, namespaceOf)) {
    const labels = simulation.state.namespace(namespace ?? '')?.metadata.labels;
    const allowing = [
      ...(allowingIn.get(namespace) ?? []).map(selectorOf),
      ...allowedByAdmin(all, namespace ?? '', labels),
    ];
    const pods = simulation.workloads.filter(({ ref }) => ref.namespace === namespace);
    const atRisk = new Set(
      pods.filter((pod) => asksClusterDns(pod) && !allowing.some((each) => selectsPod(each, pod))),
    );
    for (const policy of policies) {
      const { egress = [] } = policy.spec;
      const meant = egress.filter((each) => isMeantForDns(each, namespace));
      const rule = meant.find(({ ports }) => ports?.length) ?? meant[0];
      if (!rule) continue;
      const selected = pods.filter((pod) => selectsPod(selectorOf(policy), pod));
      const blocked = selected.filter((pod) => atRisk.has(pod));
      if (selected.length > 0 ? blocked.length === 0 : allowing.some((other) => mayOverlap(selectorOf(policy), other)))
        continue;
      // Policies add up, so one finding is enough for a pod.
      for (const pod of blocked) atRisk.delete(pod);
      yield { policy, rule, index: egress.indexOf(rule), workloads: blocked };
    }
  }
}
