import type { NodeSet, NodeSetStatus, NodeStatus } from './resources.js';

/** The phases that keep a set from being ready, the one that most needs a person first. */
const UNREADY = ['Failed', 'Blocked', 'Running', 'Pending'] as const;

export function statusOf(set: NodeSet, nodes: NodeStatus[]): NodeSetStatus {
  const reason = UNREADY.find((phase) => nodes.some((node) => node.phase === phase)) ?? 'Succeeded';
  const status = reason === 'Succeeded' ? 'True' : 'False';
  const unchanged = set.status?.conditions.find((each) => each.type === 'Ready' && each.status === status);
  const ready = {
    type: 'Ready',
    status,
    reason,
    message: `${nodes.filter(({ phase }) => phase === 'Succeeded').length} of ${nodes.length} nodes succeeded`,
    observedGeneration: set.metadata.generation,
    lastTransitionTime: unchanged?.lastTransitionTime ?? new Date(),
  };
  return { nodes, conditions: [ready] };
}
