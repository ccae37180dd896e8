import type { GoPosition } from '../core/go.js';
import { type Place, placeOf } from '../core/manifest.js';
import { shellWord } from '../core/phrases.js';
import type { FieldPath } from '../k8s/field-path.js';
import { titleOf } from '../k8s/object.js';
import { runsAsPipeline } from '../simulate/add-ons/openshift-pipelines.js';
import type { JudgedWorkload } from '../simulate/simulation.js';

export function refusedTitle({ ref }: JudgedWorkload): string {
  return `${titleOf(ref)} ${ref.kind === 'Pod' ? 'is refused' : 'gets no pods'}`;
}

export function podPlace({ pod }: JudgedWorkload, path: FieldPath): Place {
  return placeOf(pod, path);
}

export function accountPlace(workload: JudgedWorkload): Place {
  const { serviceAccountName, serviceAccount } = workload.pod.object.spec;
  return podPlace(workload, ['spec', !serviceAccountName && serviceAccount ? 'serviceAccount' : 'serviceAccountName']);
}

export const SCC_APART_FROM_BUNDLE = 'a bundle cannot hold an SCC, so have an admin apply it, and give it with --with';

/** How to let a workload use an SCC. A grant to `default` would reach every pod of the namespace that names no account. */
export function grantAdvice(workload: JudgedWorkload, scc: string, inBundle: boolean): string {
  const { account, ref, isBuiltInCode } = workload;
  if (runsAsPipeline(workload))
    return `have its run name a service account of its own, and let that use the SCC ${scc}`;
  if (isBuiltInCode) return `let an account that only this pod has use the SCC ${scc}`;
  if (account === 'default') return `give it a service account of its own, and let that use the SCC ${scc}`;
  if (inBundle)
    return `in the CSV's permissions for ${account}, allow "use" of securitycontextconstraints ${scc} (group security.openshift.io)`;
  return `let its account use ${scc}: oc adm policy add-scc-to-user ${shellWord(scc)} -z ${shellWord(account)} -n ${shellWord(ref.namespace)}`;
}

/** A line of Go has no fields, so its document is empty. */
export function goPlace(at: GoPosition): Place {
  return { document: { ...at, text: '', offset: at.line }, path: [], shownAt: at };
}
