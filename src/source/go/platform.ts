const OPENSHIFT = /openshift|\bocp|ocp\b|\bscc|securitycontextconstraints/i;

/** Whether a condition asks for OpenShift, by name or by its SCCs. */
export const testsPlatform = (condition: string): boolean => OPENSHIFT.test(condition) || /SCC|Scc/.test(condition);

/** Whether a condition holds only on another platform. */
export function isOffOpenShift(condition: string): boolean {
  if (comparesWithKubernetes(condition.replace(/\)$/, ''))) return (condition.match(/!/g)?.length ?? 0) % 2 === 0;
  if (!testsPlatform(condition)) return false;
  const negations = condition.match(/!|== false/g)?.length ?? 0;
  return negations % 2 === 1 || /&&|\|\|/.test(condition);
}

/** Whether a constant stands for OpenShift or one of its API groups, as in `platform == PlatformOpenShift`. */
export const namesOpenShift = (name: string): boolean =>
  /^ocp$|^(\w+\.)?openshift(\.io(\/v1)?)?$|^[A-Z]\w*Open[sS]hift\w*$|^Open[sS]hift\w+$/i.test(name) &&
  !/no[nt]_?open/i.test(name);

const DETECTS =
  /openshift|^(is|on)?ocp$|^(is|has|have|supports?)(scc|securitycontextconstraints)|^(scc|securitycontextconstraint)s?(api)?(exist|available|supported|present)/i;

/** What a variable, field or function of this name holds on OpenShift, if the name tells. */
export function valueOnOpenShift(name: string): boolean | undefined {
  if (!DETECTS.test(name) || /disable|skip|ignore|without/i.test(name)) return undefined;
  return !/no[nt]_?(on)?open/i.test(name);
}

/** Whether a comparison asks for plain Kubernetes, as in `platform == PlatformKubernetes`. */
export const comparesWithKubernetes = (comparison: string): boolean =>
  /platform|flavou?r|distribution/i.test(comparison) && /= *"?[\w.]*(kubernetes|k8s|vanilla)"?$/i.test(comparison);
