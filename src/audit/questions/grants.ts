import { type HeldRule, heldRules, isMaster } from '../../admission/rbac/authorize.js';
import { covers, fullResource, type Permission } from '../../admission/rbac/matching.js';
import { subjectName } from '../../admission/rbac/store.js';
import { accessesTo, USE_SCC } from '../../admission/scc/access.js';
import { grantOrigin } from '../../judge/cluster/origins.js';
import { placeOfAccess } from '../../judge/scc-grants.js';
import type { Scene } from '../../judge/scene.js';
import type { AccessGrant } from '../../model/access.js';
import { uniqueBy } from '../../model/collections.js';
import type { FieldPath } from '../../model/field-path.js';
import { type Place, placeOf } from '../../model/manifest.js';
import { type KubeObject, type ObjectRef, refKey, refOf } from '../../model/object.js';
import { parseAccountUsername, type PolicyRule, roleRefOf, type User } from '../../model/rbac.js';
import type { Scc } from '../../model/scc.js';

export interface Citation extends ObjectRef {
  /** Unset for the platform's defaults. */
  place?: Place;
}

/** A grant whose lines have not been looked up. */
export interface DraftGrant extends AccessGrant {
  binding?: Citation;
  source?: Citation;
  scc?: Citation;
}

export function subjectRef(name: string, isGroup: boolean): ObjectRef {
  const account = isGroup ? undefined : parseAccountUsername(name);
  return account ? { kind: 'ServiceAccount', ...account } : { kind: isGroup ? 'Group' : 'User', name };
}

export function cite(scene: Scene, object: KubeObject, path: FieldPath): Citation {
  const ref = refOf(object);
  const manifest = grantOrigin(scene, ref);
  return { ...ref, place: manifest && placeOf(manifest, path) };
}

/** The entry of a rule that names what is asked about, or else the rule. */
export function entryPath(rule: PolicyRule, index: number, permission?: Permission): FieldPath {
  const [field, entry] =
    permission?.path === undefined
      ? (['resources', permission && fullResource(permission)] as const)
      : (['nonResourceURLs', permission.path] as const);
  const position = rule[field]?.findIndex((each) => each === entry || (permission && each === '*')) ?? -1;
  return ['rules', index, ...(position < 0 ? [] : [field, position])];
}

export function grantThrough(scene: Scene, held: HeldRule, permission?: Permission): DraftGrant {
  const { binding, subjectIndex, role, rule, index } = held;
  const subject = binding.subjects?.[subjectIndex] ?? {};
  return {
    subject: subjectRef(subjectName(subject, binding), subject.kind === 'Group'),
    binding: cite(scene, binding, ['subjects', subjectIndex]),
    role: roleRefOf(binding),
    source: cite(scene, role, entryPath(rule, index, permission)),
    rule,
  };
}

export function isFromInput({ binding, source, scc }: DraftGrant): boolean {
  return Boolean(binding?.place ?? source?.place ?? scc?.place);
}

/** The entries of an SCC's own `users` and `groups` that name someone. */
export function listedIn(scene: Scene, scc: Scc, user: User): DraftGrant[] {
  return [...accessesTo(scc, { identity: 'user', user, rules: [] })].flatMap((access) =>
    'name' in access
      ? {
          subject: subjectRef(access.name, access.through === 'groups'),
          scc: {
            ...refOf(scc),
            place: placeOfAccess({ manifestOf: (ref) => grantOrigin(scene, ref) }, scc.metadata.name, access),
          },
        }
      : [],
  );
}

export function sccAskedAbout({ state }: Scene, permission: Permission): Scc | undefined {
  const isUse =
    permission.verb === USE_SCC.verb &&
    permission.group === USE_SCC.group &&
    fullResource(permission) === USE_SCC.resource;
  return isUse ? state.sccs.get(permission.name ?? '') : undefined;
}

function mastersGrant(user: User): DraftGrant[] {
  return isMaster(user) ? [{ subject: subjectRef('system:masters', true) }] : [];
}

function inputFirst(grants: readonly DraftGrant[]): DraftGrant[] {
  return grants.toSorted((a, b) => Number(isFromInput(b)) - Number(isFromInput(a)));
}

/** Every way in which a user is allowed something, with one rule for each binding. None means no. */
export function grantsFor(scene: Scene, user: User, permission: Permission): DraftGrant[] {
  const held = heldRules(scene.state.rbac, user, permission.namespace, (rule) => covers(rule, permission));
  const scc = sccAskedAbout(scene, permission);
  return inputFirst([
    ...uniqueBy(held, ({ binding }) => refKey(refOf(binding))).map((each) => grantThrough(scene, each, permission)),
    ...(scc ? listedIn(scene, scc, user) : []),
    ...mastersGrant(user),
  ]);
}

/** Every rule that a user holds in a namespace or, without one, cluster-wide. */
export function allGrants(scene: Scene, user: User, namespace: string | undefined): DraftGrant[] {
  return inputFirst([
    ...heldRules(scene.state.rbac, user, namespace, () => true).map((held) => grantThrough(scene, held)),
    ...scene.state.sccs.ordered().flatMap((scc) => listedIn(scene, scc, user)),
    ...mastersGrant(user),
  ]);
}
