const OPENSHIFT = /openshift|\bocp|ocp\b|\bscc|securitycontextconstraints/i;

/** Whether a condition asks for OpenShift, by name or by its SCCs. */
export const testsPlatform = (condition: string): boolean => OPENSHIFT.test(condition) || /SCC|Scc/.test(condition);

/** Whether a condition holds only on another platform. */
export function isOffOpenShift(condition: string): boolean {
  if (!testsPlatform(condition)) return false;
  const negations = condition.match(/!|== false/g)?.length ?? 0;
  return negations % 2 === 1 || /&&|\|\|/.test(condition);
}
