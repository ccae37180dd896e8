import { type Permission, splitResource } from '../admission/rbac/matching.js';
import { ensure, remembered } from '../model/collections.js';
import type { PolicyRule } from '../model/rbac.js';
import type { Release } from '../releases/release.js';
import { canMatch } from './rights.js';

/** Every controller records events, and these reviews only answer questions. */
const HARMLESS = new Set(['events', 'localsubjectaccessreviews']);
const WRITES = ['create', 'update', 'patch', 'delete', 'deletecollection'];
const READS = ['get', 'list', 'watch'];
export const OBJECT_VERBS = [...READS, ...WRITES];
const POD_SUBRESOURCES = ['pods/log', 'pods/portforward', 'pods/proxy', 'pods/eviction', 'services/proxy'];

const targets = new WeakMap<Release, Permission[]>();
const known = new WeakMap<PolicyRule, Permission | false>();

function targetsOf(release: Release): Permission[] {
  return ensure(targets, release, () => [
    ...[...release.resources.values()]
      .filter(({ namespaced, resource }) => namespaced && !HARMLESS.has(resource))
      .map(({ group, resource }) => ({ verb: '*', group, resource })),
    ...POD_SUBRESOURCES.map((text) => ({ verb: '*', group: '', ...splitResource(text) })),
  ]);
}

const groupsOf = remembered((release: Release) => new Set(targetsOf(release).map(({ group }) => group)));

export function isWrite({ verb }: Permission): boolean {
  return WRITES.includes(verb);
}

/**
 * The weightiest thing that a rule allows on the platform's namespaced kinds. Custom resources do not count: serving
 * them in every namespace is what an operator is for. Nor do rules that list names, such as those of a leader's lock.
 */
export function tenantPermissionIn(rule: PolicyRule, release: Release): Permission | undefined {
  const first = (): Permission | false => {
    // Most rules are about custom resources.
    if (!rule.apiGroups?.some((group) => group === '*' || groupsOf(release).has(group))) return false;
    const anyVerb = { verbs: ['*'], apiGroups: rule.apiGroups, resources: rule.resources };
    const target = rule.resourceNames?.length ? undefined : targetsOf(release).find((each) => canMatch(anyVerb, each));
    const verb = target && [...WRITES, ...READS].find((each) => canMatch(rule, { ...target, verb: each }));
    return target && verb ? { ...target, verb } : false;
  };
  return ensure(known, rule, first) || undefined;
}
