// What enforcing one object template does: it creates an object, or changes one that is there already.
import { unique } from '../../core/collections.js';
import { grantsRights, heldByObject } from '../../core/contents.js';
import type { Manifest } from '../../core/manifest.js';
import { valueAt } from '../../k8s/field-path.js';
import { hasForm, isRecord, type KubeObject, LABEL, nameOf, objectKey } from '../../k8s/object.js';
import { isBinding, isRole } from '../../k8s/rbac.js';
import { isScc } from '../../k8s/scc.js';
import { addOnKindOf, templatePathOf, workloadKindOf } from '../../k8s/workload.js';
import type { Release } from '../../releases/release.js';
import { kubernetesApiOf } from '../../releases/resources.js';
import { hasAction, itemsAt, type ObjectTemplate, RESOLVE_HELP, wordAt } from './object-templates.js';
import type { PolicyOutcome } from './policies.js';

/** Each namespace makes a copy of every object. */
const MOST_NAMESPACES = 20;
const DISABLE_TEMPLATES = 'policy.open-cluster-management.io/disable-templates';
/** Admission does not read the text of these fields. */
const FREE_TEXT = new Set(['args', 'command', 'env', 'envFrom', 'image', 'data', 'stringData', 'schedule']);
const ADMISSION_KEY = /openshift\.io|kubernetes\.io/;
const NEEDS_SELECTOR = ['Deployment', 'DaemonSet', 'StatefulSet', 'ReplicaSet'];

const WHY = {
  template: { reason: 'a template of its policy fills it in on the cluster', help: RESOLVE_HELP },
  patch: {
    reason: 'its policy changes an object that the cluster has, and gives only a part of it',
    help: 'export the whole object from a cluster, and give that as a path',
  },
  noNamespace: {
    reason: 'neither it nor its policy names a namespace, so it is not created',
    help: 'give it a namespace, or give the policy a namespaceSelector',
  },
  anyNamespace: {
    reason: 'its policy also creates it in namespaces that only the cluster knows',
    help: 'list those namespaces by name under namespaceSelector.include',
  },
};

/** It only asks whether the cluster has such an object, or what state that is in. */
export function isMatcher({ manifest: { object }, hasSelector }: ObjectTemplate): boolean {
  const { apiVersion: _version, kind: _kind, metadata, status, ...body } = object;
  if (!metadata.name && !hasSelector) return true;
  const pod = templatePathOf(object);
  if (pod) return valueAt(object, [...pod, 'spec']) === undefined && (pod.length === 0 || !valueAt(object, pod));
  return Object.keys(body).length === 0 && Object.keys(status ?? {}).length > 0;
}

function hasActionIn(value: unknown): boolean {
  if (typeof value === 'string') return hasAction(value);
  if (!isRecord(value)) return Array.isArray(value) && value.some(hasActionIn);
  return Object.entries(value).some(([key, child]) => {
    if (FREE_TEXT.has(key)) return typeof child === 'string' && key.startsWith('env') && hasAction(child);
    if (key !== 'annotations' || !isRecord(child)) return hasAction(key) || hasActionIn(child);
    return Object.entries(child).some(([name, text]) => ADMISSION_KEY.test(name) && hasActionIn(text));
  });
}

/** Whether the server would refuse to create it, so that it can only be meant for an object that exists. */
function isPartial(object: KubeObject): boolean {
  const pod = templatePathOf(object);
  if (pod) {
    const containers = itemsAt(object, ...pod, 'spec', 'containers');
    const lacksSelector = NEEDS_SELECTOR.includes(object.kind) && !valueAt(object, ['spec', 'selector']);
    return lacksSelector || containers.length === 0 || containers.some((each) => !valueAt(each, ['image']));
  }
  if (addOnKindOf(object)) return !/"(?:image|\w+Ref)":/.test(JSON.stringify(object));
  if (isBinding(object)) return !object.roleRef;
  if (isRole(object)) return !object.rules && !object.aggregationRule;
  if (isScc(object)) return !object.runAsUser || !object.seLinuxContext;
  return object.kind === 'CustomResourceDefinition' && !valueAt(object, ['spec', 'names']);
}

function isDefault(object: KubeObject, { defaults: { roles, bindings, sccs } }: Release): boolean {
  const key = objectKey(object);
  const isIt = (each: KubeObject): boolean => each.metadata.name === nameOf(object) && objectKey(each) === key;
  return grantsRights(object) && [roles, bindings, sccs].some((all) => all.some(isIt));
}

/** The namespaces that a policy selects by name. `isOpen` says that patterns or labels may select others. */
function selectedBy(policy: KubeObject): { names: string[]; isOpen: boolean } {
  const selector = valueAt(policy, ['spec', 'namespaceSelector']);
  const textsAt = (field: string): string[] => itemsAt(selector, field).filter((each) => typeof each === 'string');
  const [included, excluded] = [unique(textsAt('include')), textsAt('exclude')];
  const names = included.filter((name) => hasForm(name, LABEL)).slice(0, MOST_NAMESPACES);
  const excludes = (name: string): boolean =>
    excluded.some((pattern) => (pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern));
  const byLabels = ['matchLabels', 'matchExpressions'].some((field) => valueAt(selector, [field]));
  return {
    names: names.filter((name) => !excludes(name)),
    isOpen: names.length < included.length || (included.length === 0 && byLabels),
  };
}

export function enforced(template: ObjectTemplate, policy: KubeObject, release: Release): PolicyOutcome {
  const { manifest, isWhole, hasSelector } = template;
  const { object } = manifest;
  const holds = heldByObject(object);
  const named = (why: keyof typeof WHY, manifests: Manifest[] = []): PolicyOutcome => ({
    manifests,
    unjudged: holds ? [{ ...WHY[why], holds, manifest, content: object }] : [],
  });

  const isLiteral = wordAt(policy, 'metadata', 'annotations', DISABLE_TEMPLATES) === 'true';
  const { apiVersion, kind, metadata } = object;
  const bearing = holds || kind === 'Namespace' ? object : [apiVersion, kind, metadata.name, metadata.namespace];
  if (!isLiteral && hasActionIn(bearing)) return named('template');
  if ((hasSelector && !metadata.name) || isPartial(object) || (!isWhole && isDefault(object, release)))
    return named('patch');

  const isNamespaced = kubernetesApiOf(object)?.namespaced ?? (workloadKindOf(object) ? true : undefined);
  if (metadata.namespace || isNamespaced === false || isScc(object)) return { manifests: [manifest], unjudged: [] };
  const { names, isOpen } = selectedBy(policy);
  if (names.length === 0 && !isOpen && isNamespaced) return named('noNamespace');
  const copies = names.map((namespace) => ({
    ...manifest,
    object: { ...object, metadata: { ...metadata, namespace } },
  }));
  // The install's own namespace stands for those that a pattern selects.
  const manifests = isOpen || names.length === 0 ? [...copies, manifest] : copies;
  return isOpen && isBinding(object) ? named('anyNamespace', manifests) : { manifests, unjudged: [] };
}
