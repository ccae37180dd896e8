import { createHash } from 'node:crypto';
import type { V1Job, V1PodSpec, V1SecurityContext } from '@kubernetes/client-node';
import { GROUP, VERSION, type NodeService, type NodeSet } from './resources.js';

export const JOB_LABELS = { 'app.kubernetes.io/managed-by': 'node-operator' };
export const NODE_ANNOTATION = `${GROUP}/node`;

export type Job = V1Job & { metadata: { name: string } };

/** The Job that runs one service on one node. */
export function jobFor(set: NodeSet, node: string, service: NodeService): Job {
  const { name, uid } = set.metadata;
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: {
      name: jobName(set, node, service),
      labels: JOB_LABELS,
      // Not a label: a node's name may be longer than a label's value.
      annotations: { [NODE_ANNOTATION]: node },
      ownerReferences: [
        { apiVersion: `${GROUP}/${VERSION}`, kind: 'NodeSet', name, uid, controller: true, blockOwnerDeletion: true },
      ],
    },
    spec: {
      backoffLimit: 0,
      // Also ends a Job whose pod is refused, or whose node does not exist.
      activeDeadlineSeconds: service.spec.timeoutSeconds,
      template: {
        // Without the pin, an SCC that someone grants later could win the pod and change it.
        metadata: { annotations: { 'openshift.io/required-scc': service.spec.scc } },
        spec: podSpec(node, service),
      },
    },
  };
}

/** The same work gets the same name, so a restart repeats nothing, and a changed service runs again. */
function jobName(set: NodeSet, node: string, { metadata, spec }: NodeService): string {
  const work = JSON.stringify([set.metadata.name, node, metadata.name, spec]);
  const digest = createHash('sha256').update(work).digest('hex').slice(0, 10);
  // The name becomes a label's value, of at most 63 characters.
  return `${`${metadata.name}-${node}`.replaceAll('.', '-').slice(0, 52)}-${digest}`;
}

function podSpec(node: string, { spec }: NodeService): V1PodSpec {
  const onNode = { matchFields: [{ key: 'metadata.name', operator: 'In', values: [node] }] };
  return {
    // `nodeName` would bypass the scheduler, and with it the taints that keep tenants off a node.
    affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [onNode] } } },
    restartPolicy: 'Never',
    serviceAccountName: spec.serviceAccountName,
    automountServiceAccountToken: false,
    containers: [
      {
        name: 'service',
        image: spec.image,
        command: spec.command,
        resources: { requests: { cpu: '10m', memory: '64Mi' } },
        securityContext: securityContext(spec),
        volumeMounts: spec.hostPaths.map(({ path, readOnly }, i) => ({ name: `host-${i}`, mountPath: path, readOnly })),
      },
    ],
    volumes: spec.hostPaths.map(({ path }, i) => ({ name: `host-${i}`, hostPath: { path } })),
  };
}

function securityContext({ capabilities, hostPaths }: NodeService['spec']): V1SecurityContext {
  const confined = {
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'], add: capabilities },
    seccompProfile: { type: 'RuntimeDefault' },
  };
  // No UID here: OpenShift assigns one from the namespace's range.
  if (capabilities.length === 0 && hostPaths.length === 0) return { ...confined, runAsNonRoot: true };
  // Added capabilities take effect only for root, and SELinux keeps the usual container type from the host.
  return { ...confined, runAsUser: 0, seLinuxOptions: { type: 'spc_t' } };
}
