import { unique } from '../../core/collections.js';
import { listed } from '../../core/phrases.js';
import { valueAt } from '../../k8s/field-path.js';
import { isRecord, type KubeObject } from '../../k8s/object.js';
import type { InstallMode } from '../../simulate/olm/install-modes.js';
import { GLOBAL_OPERATORS, isOlmKind } from '../../simulate/olm/subscription.js';
import type { Settings } from '../../simulate/settings.js';
import { isScalar, scalarAt } from '../parsing/rendered.js';
import { listAt } from './contents.js';

const GLOBAL_GROUP = 'global-operators';

export interface Scope {
  /** Unset if the input does not show it. */
  mode?: InstallMode;
  /** The other namespaces that the operator watches. */
  targets?: string[];
  /** Why the mode is not known. */
  note?: string;
  /** The one that OLM installs as, in place of its own. */
  account?: string;
  fault?: Settings['groupFault'];
}

const EVERY_MODE = 'so every mode that its bundle supports was judged';

/** What the OperatorGroup of a namespace has its operators watch. */
export function scopeIn(namespace: string, objects: readonly KubeObject[]): Scope {
  const groups = objects.filter((each) => isOlmKind(each, 'OperatorGroup') && each.metadata.namespace === namespace);
  const stock = namespace === GLOBAL_OPERATORS ? [GLOBAL_GROUP] : [];
  const groupNames = unique([...stock, ...groups.map(({ metadata }) => metadata.name ?? '')]);
  if (groupNames.length === 0)
    return {
      note: `No OperatorGroup is given for the namespace ${namespace}, and OLM needs exactly one, ${EVERY_MODE}.`,
    };
  if (groupNames.length > 1) {
    const label = `it has ${groupNames.length} OperatorGroups, ${listed(groupNames)}, and OLM needs exactly one`;
    const help =
      stock.length > 0 ? `keep only ${GLOBAL_GROUP}, which OpenShift creates there` : 'keep only one of them';
    return { fault: { label, help } };
  }
  const spec = groups.at(-1)?.spec;
  const account = scalarAt(spec, 'serviceAccountName');
  const names = unique(listAt(spec, 'targetNamespaces').map((name) => (isScalar(name) ? String(name) : '')));
  if (names.includes('')) {
    const label = `its OperatorGroup ${groupNames[0]} has an empty name among its targetNamespaces`;
    return {
      account,
      fault: { label, help: 'fill in the name, or leave out targetNamespaces to watch all namespaces' },
    };
  }
  const targets = names.filter((name) => name !== namespace);
  if (names.length > 1) return { mode: 'MultiNamespace', targets, account };
  if (names.length === 1) return { mode: targets.length > 0 ? 'SingleNamespace' : 'OwnNamespace', targets, account };
  const selector = valueAt(spec, ['selector']);
  const selects = isRecord(selector) && Object.values(selector).some((part) => Object.keys(part ?? {}).length > 0);
  if (!selects) return { mode: 'AllNamespaces', targets, account };
  return { account, note: `The OperatorGroup of ${namespace} chooses namespaces by their labels, ${EVERY_MODE}.` };
}
