import type { Observation } from '../../model/finding.js';
import type { Scene } from '../scene.js';

/** The rules that fire because no grant was found. */
const FOR_WANT_OF_A_GRANT = new Set([
  'scc/rejected',
  'rbac/missing-permission',
  'rbac/escalation',
  'rbac/owner-ref-delete',
  'rbac/owner-ref-finalizers',
]);

/** Says of a finding that it rests on RBAC which is known only in part. */
export function withDoubts({ plan }: Scene, rule: string, observation: Observation): Observation {
  const { cluster } = plan.settings;
  if (!cluster?.lacksRbac || !FOR_WANT_OF_A_GRANT.has(rule)) return observation;
  return {
    ...observation,
    label: `${observation.label} (unless a grant that the ${cluster.saved.type} lacks allows it)`,
  };
}

/** Where an object was looked for, to follow "is". */
export function absentWords({ plan }: Scene): string {
  const { cluster } = plan.settings;
  return `neither in the input nor ${cluster ? `in the ${cluster.saved.type}` : 'a default'}`;
}
