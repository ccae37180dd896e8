import { unique } from '../../core/collections.js';
import type { KubeObject } from '../../k8s/object.js';
import { addOnKindOf } from '../../k8s/workload.js';
import { PIPELINE_ACCOUNT } from './openshift-pipelines.js';

const ACCOUNT_FIELD = /"(?:serviceAccount|serviceAccountName|taskServiceAccountName)":"([\w.-]+)"/g;

/** The accounts that the pods of an add-on's object may run as, found without putting those pods together. */
export function accountsOfAddOn(object: KubeObject): string[] {
  const addOn = addOnKindOf(object)?.addOn;
  if (!addOn) return [];
  const named = [...JSON.stringify(object.spec ?? {}).matchAll(ACCOUNT_FIELD)].map(([, name = '']) => name);
  return unique([addOn === 'tekton' ? PIPELINE_ACCOUNT : 'default', ...named]);
}
