import type { Manifest } from '../core/manifest.js';
import { groupOf, isRecord, type KubeObject } from '../k8s/object.js';
import { parseAccountUsername, RBAC_API_VERSION, RBAC_KINDS } from '../k8s/rbac.js';
import { groupedVersionOf } from '../releases/resources.js';

/** With RBAC, these are the kinds that OLM v0 reads into Go types of its own choice. It sends the rest as written. */
const TYPED_CORE_KINDS = new Set(['ConfigMap', 'Secret', 'Service', 'ServiceAccount']);

/** `userNames` and `groupNames`, where either is given, overrule `subjects`. */
function subjectsOf({ subjects, userNames, groupNames }: KubeObject): unknown {
  if (userNames || groupNames) {
    const [users, groups]: unknown[] = [userNames ?? [], groupNames ?? []];
    // What has the wrong type is passed on, to be reported as a fault of `subjects`.
    if (!Array.isArray(users)) return users;
    if (!Array.isArray(groups)) return groups;
    const user = (name: unknown): object => {
      const account = typeof name === 'string' && parseAccountUsername(name);
      return account ? { kind: 'ServiceAccount', ...account } : { kind: 'User', name };
    };
    return [...users.map(user), ...groups.map((name: unknown) => ({ kind: 'Group', name }))];
  }
  const modern = (subject: unknown): unknown =>
    isRecord(subject) && typeof subject['kind'] === 'string'
      ? { ...subject, kind: subject['kind'].replace(/^System/, '') }
      : subject;
  return Array.isArray(subjects) ? subjects.map(modern) : subjects;
}

function asRbac(object: KubeObject): KubeObject {
  const converted = { ...object, apiVersion: RBAC_API_VERSION };
  const { roleRef } = object;
  if (!isRecord(roleRef)) return converted;
  // OpenShift's own binding tells a Role from a ClusterRole by whether the reference has a namespace.
  return {
    ...converted,
    roleRef: { kind: roleRef['namespace'] ? 'Role' : 'ClusterRole', name: roleRef['name'] },
    subjects: subjectsOf(object),
  };
}

/**
 * OpenShift stores its own roles and bindings as Kubernetes RBAC. And `oc process` puts kinds that a Template gives
 * as plain `v1` into their groups.
 */
export function withCurrentApi(manifest: Manifest, inTemplate: boolean): Manifest {
  const { object } = manifest;
  const ungrouped = inTemplate && object.apiVersion === 'v1';
  if (RBAC_KINDS.has(object.kind) && (ungrouped || groupOf(object.apiVersion) === 'authorization.openshift.io')) {
    return { ...manifest, object: asRbac(object) };
  }
  const apiVersion = ungrouped ? groupedVersionOf(object.kind) : undefined;
  return apiVersion ? { ...manifest, object: { ...object, apiVersion } } : manifest;
}

/** OLM v0 creates some kinds of a bundle in their current API version, whichever one the manifest names. */
export function withOlmApi(manifest: Manifest): Manifest {
  const { object } = manifest;
  const apiVersion = RBAC_KINDS.has(object.kind) ? RBAC_API_VERSION : TYPED_CORE_KINDS.has(object.kind) && 'v1';
  return apiVersion && apiVersion !== object.apiVersion ? { ...manifest, object: { ...object, apiVersion } } : manifest;
}
