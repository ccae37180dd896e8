import type { LabelSelector } from './rbac.js';

/** Whether a label selector matches. An empty one matches everything. */
export function selects(
  { matchLabels = {}, matchExpressions = [] }: LabelSelector,
  labels: Record<string, string> = {},
): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key = '', operator, values = [] }) => {
      const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
      const listed = value !== undefined && values.includes(value);
      if (operator === 'In' || operator === 'NotIn') return listed === (operator === 'In');
      return operator === (value === undefined ? 'DoesNotExist' : 'Exists');
    })
  );
}
