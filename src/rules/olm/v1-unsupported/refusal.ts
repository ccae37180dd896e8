import type { RuleResult } from '../../../core/finding.js';

/** A reason for which operator-controller does not install a bundle. */
export interface Refusal extends Pick<RuleResult, 'severity' | 'label' | 'help' | 'place' | 'related'> {
  /** What the bundle has, in a few words. */
  subject: string;
  /** Set if v0 does not install the bundle either, which other rules say. */
  isAlsoInV0?: boolean;
}

/** The entries whose key an earlier one has too, each with its index. */
export function repeated<T>(items: readonly T[], keyOf: (item: T) => unknown): [number, T][] {
  const seen = new Set<unknown>();
  return [...items.entries()].filter(([, item]) => seen.size === seen.add(keyOf(item)).size);
}
