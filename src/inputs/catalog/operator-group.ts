import { unique } from '../../core/collections.js';
import { valueAt } from '../../k8s/field-path.js';
import { isRecord, type KubeObject } from '../../k8s/object.js';
import type { InstallMode } from '../../simulate/olm/install-modes.js';
import { isOlmKind } from '../../simulate/olm/subscription.js';
import { scalarAt } from '../parsing/rendered.js';
import { listAt } from './contents.js';

/** OpenShift creates an OperatorGroup here, which watches all namespaces. */
const GLOBAL_NAMESPACE = 'openshift-operators';

export interface Scope {
  /** Unset if the input does not show it. */
  mode?: InstallMode;
  /** The other namespaces that the operator watches. */
  targets?: string[];
  /** What the report should say of it. */
  notes: string[];
}

const EVERY_MODE = 'so every mode that its bundle supports was judged';

/** What the OperatorGroup of a namespace has its operators watch. */
export function scopeIn(namespace: string, objects: readonly KubeObject[]): Scope {
  const groups = objects.filter((each) => isOlmKind(each, 'OperatorGroup') && each.metadata.namespace === namespace);
  const count = unique(groups.map(({ metadata }) => metadata.name)).length + Number(namespace === GLOBAL_NAMESPACE);
  const isGlobal =
    namespace === GLOBAL_NAMESPACE && groups.every(({ metadata }) => metadata.name === 'global-operators');
  if (isGlobal) return { mode: 'AllNamespaces', targets: [], notes: [] };
  if (count !== 1) {
    const what = count === 0 ? 'No OperatorGroup is given for' : 'There are several OperatorGroups in';
    return { notes: [`${what} the namespace ${namespace}, and OLM needs exactly one, ${EVERY_MODE}.`] };
  }
  const { spec } = groups.at(-1)!;
  const account = scalarAt(spec, 'serviceAccountName');
  const notes = account
    ? [`OLM installs into ${namespace} as the account ${account}; its rights were not checked.`]
    : [];
  const names = unique(listAt(spec, 'targetNamespaces').map(String));
  const targets = names.filter((name) => name !== namespace);
  if (names.length > 1) return { mode: 'MultiNamespace', targets, notes };
  if (names.length === 1) return { mode: targets.length > 0 ? 'SingleNamespace' : 'OwnNamespace', targets, notes };
  const selector = valueAt(spec, ['selector']);
  const selects = isRecord(selector) && Object.values(selector).some((part) => Object.keys(part ?? {}).length > 0);
  if (!selects) return { mode: 'AllNamespaces', targets, notes };
  return { notes: [...notes, `The OperatorGroup of ${namespace} chooses namespaces by their labels, ${EVERY_MODE}.`] };
}
