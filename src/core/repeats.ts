import type { Finding } from './report.js';

/** A finding for each install and place, as before those with one cause were merged. */
export function withRepeats(findings: readonly Finding[]): Finding[] {
  return findings.flatMap(({ repeats = [], ...own }) => [own, ...repeats]);
}
