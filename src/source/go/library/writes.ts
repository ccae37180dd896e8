import type { ApiType, Request } from '../../../core/go.js';
import type { PolicyRule } from '../../../k8s/rbac.js';
import {
  type AbstractObject,
  type Atom,
  ITEMS,
  onlyString,
  optInAt,
  stored,
  stringsIn,
  thingsIn,
  type Value,
} from '../values.js';
import { ownersOf } from './owners.js';
import { at, type Run } from './record.js';

/** Constants of Kubernetes' own packages that rules are written with. */
const NAMED: Readonly<Record<string, string>> = { VerbAll: '*', ResourceAll: '*', APIGroupAll: '*' };
const LISTS = {
  apiGroups: 'APIGroups',
  resources: 'Resources',
  verbs: 'Verbs',
  resourceNames: 'ResourceNames',
  nonResourceURLs: 'NonResourceURLs',
};

function spelled(atom: Atom): Atom {
  const value = atom.is === 'foreign' ? NAMED[atom.name] : undefined;
  return value === undefined ? atom : { is: 'constant', value };
}

function ruleOf(written: AbstractObject): PolicyRule | undefined {
  const rule: Record<string, string[]> = {};
  for (const [field, name] of Object.entries(LISTS)) {
    if (!written.fields.has(name)) continue;
    const strings = stringsIn(stored([written], name, ITEMS).map(spelled));
    // Names that are only known at run time are left empty.
    if (!strings?.length && field !== 'resourceNames') return undefined;
    rule[field] = strings ?? [];
  }
  return rule;
}

function grantsOf(run: Run, role: Value): Request['grants'] {
  return thingsIn(stored(role, 'Rules', ITEMS)).flatMap((written) => {
    const rule = ruleOf(written);
    if (written.callSite && !rule) run.giveUp(written.callSite, 'this rule is not made of constants');
    return rule && written.callSite ? { rule, at: at(written.callSite), optIn: optInAt(written.branch) } : [];
  });
}

/** What an object holds, at the time that it is written, that admission looks at. */
export function contentOf(run: Run, type: ApiType, object: AbstractObject): Partial<Request> {
  const content: Partial<Request> = {
    owners: ownersOf(run, object),
    wasRead: object.wasRead ?? (object.isOpaque && !object.isZero),
  };
  const name = type.resource ?? `${type.kind?.toLowerCase()}s`;
  if (type.group === 'route.openshift.io') {
    const spec = thingsIn(stored([object], 'Spec')).find(
      (each) => each.setAt?.has('Host') && onlyString(stored([each], 'Host')) !== '',
    );
    // Keeping the host that the server chose is no change.
    const isKept = thingsIn(stored(spec && [spec], 'Host')).some((host) => host.parent?.parent?.type?.name === 'Route');
    if (spec && !isKept) content.routeHostAt = at(spec.setAt!.get('Host')!);
  }
  if (name === 'roles' || name === 'clusterroles') content.grants = grantsOf(run, [object]);
  const [reference] = name.endsWith('rolebindings') ? thingsIn(stored([object], 'RoleRef')) : [];
  const bound =
    reference && onlyString(stored([reference], 'Kind')) === 'ClusterRole' && onlyString(stored([reference], 'Name'));
  if (bound && reference.callSite) content.boundClusterRole = { name: bound, at: at(reference.callSite) };
  return content;
}

/** Whether a patch is one of server-side apply: `client.Apply`, its patch type, or a raw patch of that type. */
export function isApplyPatch(value: Value = []): boolean {
  const isApply = (atom: Atom): boolean => atom.is === 'foreign' && /^Apply((YAML|CBOR)?PatchType)?$/.test(atom.name);
  return value.length > 0 && value.every(isApply);
}
