// What ACM's policies make on a managed cluster.
import { EMBEDDED_HELP, heldByDocument, heldByObject } from '../../core/contents.js';
import { type Manifest, placeOf } from '../../core/manifest.js';
import { mostOf } from '../../core/unjudged.js';
import { valueAt } from '../../k8s/field-path.js';
import { isKind, type KubeObject, nameOf } from '../../k8s/object.js';
import type { Release } from '../../releases/release.js';
import type { UnjudgedObject } from '../unjudged.js';
import { enforced, isMatcher } from './enforced.js';
import { hasAction, itemsAt, objectAt, objectTemplatesOf, RAW, type Templates, wordAt } from './object-templates.js';

export const POLICY_GROUP = 'policy.open-cluster-management.io';

export interface PolicyOutcome {
  manifests: Manifest[];
  unjudged: UnjudgedObject[];
}

const CONTENTS = [
  ['Policy', 'policy-templates', 'object'],
  ['ConfigurationPolicy', 'object-templates', 'object'],
  ['ConfigurationPolicy', RAW, 'string'],
  ['OperatorPolicy', 'subscription', 'object'],
] as const;
const ENFORCE = 'to have them judged, check a copy with remediationAction: enforce';
const IDLE = {
  informs: { reason: 'it only informs, and so does not create the pods or rights that it describes', help: ENFORCE },
  undecided: { reason: 'a template decides whether it is enforced', help: ENFORCE },
  foreign: { reason: 'it has pods or rights in a template of no known form', help: EMBEDDED_HELP },
  disabled: {
    reason: 'it is disabled, and so does not create the pods or rights that it describes',
    help: 'to have them judged, check a copy with disabled: false',
  },
};

const isOfKind = (object: KubeObject, kind: string): boolean => isKind(object, POLICY_GROUP, kind);

/** One that lacks the field with its contents is of no form that is known, and is left to be named as unjudged. */
export function isPolicy(object: KubeObject): boolean {
  return CONTENTS.some(
    ([kind, field, type]) => isOfKind(object, kind) && typeof valueAt(object, ['spec', field]) === type,
  );
}

/** The names of the Policies that a PlacementBinding enforces, whatever they say themselves. */
export function enforcedByBindings(manifests: readonly Manifest[]): Set<unknown> {
  const objects = manifests.map(({ object }) => object);
  const subjects = objects
    .filter((each) => isOfKind(each, 'PlacementBinding'))
    .filter((binding) => wordAt(binding, 'bindingOverrides', 'remediationAction') === 'enforce')
    .flatMap((binding) => itemsAt(binding, 'subjects'));
  const named = (kind: string): Set<unknown> =>
    new Set(subjects.flatMap((each) => (valueAt(each, ['kind']) === kind ? valueAt(each, ['name']) : [])));
  const sets = named('PolicySet');
  const members = objects
    .filter((each) => isOfKind(each, 'PolicySet') && sets.has(nameOf(each)))
    .flatMap((set) => itemsAt(set, 'spec', 'policies'));
  return new Set([...named('Policy'), ...members]);
}

/** An OperatorPolicy holds the `spec` of a Subscription, and may hold that of an OperatorGroup. */
function olmObjectsOf(policy: Manifest): Templates {
  const objectOf = (field: string, kind: string, version: string): Manifest[] => {
    const fields = valueAt(policy.object, ['spec', field]);
    const name = valueAt(fields, ['name']);
    const namespace = valueAt(fields, ['namespace']) ?? valueAt(policy.object, ['spec', 'subscription', 'namespace']);
    if (typeof name !== 'string') return [];
    const metadata = { name, ...(typeof namespace === 'string' && { namespace }) };
    const origin = placeOf(policy, ['spec', field]);
    const object = { apiVersion: `operators.coreos.com/${version}`, kind, metadata, spec: fields };
    return [{ object, origin, moved: ['metadata', 'spec'].map((part) => ({ path: [part], to: origin })) }];
  };
  if (wordAt(policy.object, 'spec', 'complianceType') === 'mustnothave') return { templates: [], unjudged: [] };
  const all = [
    ...objectOf('subscription', 'Subscription', 'v1alpha1'),
    ...objectOf('operatorGroup', 'OperatorGroup', 'v1'),
  ];
  return { templates: all.map((manifest) => ({ manifest, isWhole: true })), unjudged: [] };
}

/** A Policy's action replaces that of each of its templates, except `informonly`. */
function whyIdle(policy: KubeObject, template: KubeObject, isOverridden: boolean): keyof typeof IDLE | undefined {
  if (isOfKind(policy, 'Policy') && valueAt(policy, ['spec', 'disabled']) === true) return 'disabled';
  const own = wordAt(template, 'spec', 'remediationAction');
  const outer = isOverridden ? 'enforce' : wordAt(policy, 'spec', 'remediationAction');
  const action = own === 'informonly' ? own : outer || own;
  if (action === 'enforce') return undefined;
  return hasAction(action) ? 'undecided' : 'informs';
}

/** The objects that a policy creates, and what else of it may hold pods or rights. */
export function processPolicy(policy: Manifest, overridden: ReadonlySet<unknown>, release: Release): PolicyOutcome {
  const isRoot = isOfKind(policy.object, 'Policy');
  const written = itemsAt(policy.object, 'spec', 'policy-templates');
  const parts = isRoot
    ? written.map((_, index) => objectAt(policy, ['spec', 'policy-templates', index, 'objectDefinition']))
    : [policy];
  const outcomes: PolicyOutcome[] = [];
  const idle: UnjudgedObject[] = [];
  for (const [index, part] of parts.entries()) {
    if (!part || !isPolicy(part.object) || isOfKind(part.object, 'Policy')) {
      // Most of the others check certificates, or are Gatekeeper's, and hold nothing.
      const holds = heldByDocument(written[index]);
      if (holds) idle.push({ ...IDLE.foreign, holds, manifest: policy, content: policy.object });
      continue;
    }
    const isOperator = isOfKind(part.object, 'OperatorPolicy');
    const { templates, unjudged } = isOperator ? olmObjectsOf(part) : objectTemplatesOf(part);
    const wanted = templates.filter((template) => !isMatcher(template));
    const why = whyIdle(policy.object, part.object, isRoot && overridden.has(nameOf(policy.object)));
    if (!why) {
      outcomes.push({ manifests: [], unjudged }, ...wanted.map((each) => enforced(each, part.object, release)));
      continue;
    }
    const holds = mostOf([
      ...wanted.map(({ manifest }) => heldByObject(manifest.object)),
      ...unjudged.map((each) => each.holds),
    ]);
    if (holds) idle.push({ ...IDLE[why], holds, manifest: policy, content: policy.object });
  }
  const once = idle.find(({ holds }) => holds === 'rights') ?? idle[0] ?? [];
  return {
    manifests: outcomes.flatMap(({ manifests }) => manifests),
    unjudged: [outcomes.flatMap(({ unjudged }) => unjudged), once].flat(),
  };
}
