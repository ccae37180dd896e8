// The two custom resources, as deploy/crds.yaml has the API server validate and default them.
import type { V1Condition } from '@kubernetes/client-node';

export const GROUP = 'nodes.example.com';
export const VERSION = 'v1alpha1';

export interface NodeService {
  metadata: { name: string };
  spec: {
    image: string;
    command: string[];
    hostPaths: { path: string; readOnly: boolean }[];
    capabilities: string[];
    serviceAccountName: string;
    scc: string;
    timeoutSeconds: number;
  };
}

export interface NodeSet {
  metadata: { name: string; namespace: string; uid: string; generation: number; deletionTimestamp?: string };
  spec: { nodes: string[]; services: string[] };
  status?: NodeSetStatus;
}

export interface NodeSetStatus {
  nodes: NodeStatus[];
  conditions: V1Condition[];
}

export interface NodeStatus {
  name: string;
  phase: 'Pending' | 'Running' | 'Blocked' | 'Failed' | 'Succeeded';
  /** The first service that has not succeeded on this node. */
  service?: string;
  message?: string;
}
