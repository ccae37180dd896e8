// Tells whether something that is not judged may hold pods or rights, by their shape and wherever they are nested.
import { valueAt } from '../k8s/field-path.js';
import { groupOf, isRecord, type KubeObject } from '../k8s/object.js';
import { RBAC_KINDS } from '../k8s/rbac.js';
import { SCC_KIND } from '../k8s/scc.js';
import { ADD_ON_KINDS, addOnKindOf, workloadKindOf } from '../k8s/workload.js';
import { INDIRECT_KINDS, indirectKindOf, POD_HOLDER } from './indirect-kinds.js';
import { type Holds, mostOf, type Unjudged } from './unjudged.js';

type Fields = Record<string, unknown>;

const GRANTING_KINDS = [...RBAC_KINDS, SCC_KIND];
const CONTAINER_LISTS = ['containers', 'initContainers', 'steps', 'sidecars'];
const CONTAINER_FIELDS = ['command', 'args', 'script', 'env', 'volumeMounts'];

/** A key of YAML, JSON, Jsonnet or CUE, also within a quoted string. */
const key = (name: string): string => String.raw`\b${name}\\?["']?\s*\+?:`;
const kindAmong = (kinds: readonly string[]): RegExp =>
  new RegExp(String.raw`${key('kind')}\s*\\?["']?(?:${kinds.join('|')})(?:List)?\b`, 'i');
const GRANTING_KIND = kindAmong(GRANTING_KINDS);
const RULES = new RegExp(key('(?:rules|aggregationRule|subjects|users|groups|runAsUser)'));
const ROLE_REF = new RegExp(key('roleRef'));
const CONTAINERS = new RegExp(key('containers'));
/** These lead to pods even where they only refer to what has the containers. */
const REFERRING = ADD_ON_KINDS.filter(
  ({ kind, addOn }) => addOn === 'rollout' || /(?:Workflow|TaskRun|PipelineRun)$/.test(kind),
).map(({ groups: [group = ''], kind }) => ({ group, kinds: [kind], ...POD_HOLDER }));
const INDIRECT = [...INDIRECT_KINDS, ...REFERRING].map((row) => ({ ...row, pattern: kindAmong(row.kinds) }));
const ANY_INDIRECT = kindAmong(INDIRECT.flatMap(({ kinds }) => kinds));

const BASE64 = /(?<![A-Za-z\d+/])[A-Za-z\d+/]{100,}/g;

/** For text that does not parse, such as a template. */
export function heldByText(written: string): Holds | undefined {
  const text = written.replaceAll(BASE64, (encoded) => Buffer.from(encoded, 'base64').toString());
  const isRbac = GRANTING_KIND.test(text) || text.includes('rbac.authorization.k8s.io/');
  if (ROLE_REF.test(text) || (isRbac && RULES.test(text))) return 'rights';
  const indirect = (ANY_INDIRECT.test(text) ? INDIRECT : []).filter(
    ({ group, pattern }) => text.includes(`${group}/`) && pattern.test(text),
  );
  return mostOf([...indirect.map(({ holds }) => holds), CONTAINERS.test(text) ? 'pods' : undefined]);
}

const isFilled = (value: unknown): boolean =>
  typeof value === 'object' && value !== null && Object.keys(value).length > 0;

/** Recognises a nested API object. A mere reference to one has no metadata, spec or rules. */
function heldByNestedObject(fields: Fields): Holds | undefined {
  const { apiVersion = '', kind, metadata, spec, rules, roleRef } = fields;
  if (isRecord(roleRef) && typeof roleRef.name === 'string') return 'rights';
  if (typeof apiVersion !== 'string' || typeof kind !== 'string' || !(metadata ?? spec ?? rules)) return undefined;
  if (GRANTING_KINDS.includes(kind)) return 'rights';
  return (
    indirectKindOf({ apiVersion, kind })?.holds ??
    ((workloadKindOf({ apiVersion, kind }) ?? addOnKindOf({ apiVersion, kind })) && 'pods')
  );
}

const namesClusterAdmin = (value: unknown): boolean =>
  Array.isArray(value) ? value.includes('cluster-admin') : value === 'cluster-admin';

/** Recognises policy rules and containers that a custom resource embeds. */
function heldByBorrowedFields(fields: Fields): Holds | undefined {
  const isRule = Array.isArray(fields.verbs) && (fields.resources ?? fields.nonResourceURLs) !== undefined;
  if (isRule || Object.values(fields).some(namesClusterAdmin)) return 'rights';
  const hasContainers =
    CONTAINER_LISTS.some((name) => Array.isArray(fields[name]) && fields[name].some(isRecord)) ||
    (typeof fields.image === 'string' && CONTAINER_FIELDS.some((name) => name in fields)) ||
    Object.keys(fields).some((name) => /securityContext$/i.test(name) && isFilled(fields[name]));
  return hasContainers ? 'pods' : undefined;
}

/** Aliases share one value, which is looked at once. */
function heldBelow(value: unknown, isCustom: boolean, seen = new Set<unknown>()): Holds | undefined {
  if (typeof value === 'string') return /kind|roleRef/.test(value) ? heldByText(value) : undefined;
  if (typeof value !== 'object' || value === null || seen.size === seen.add(value).size) return undefined;
  const held = Object.values(value).map((child) => heldBelow(child, isCustom, seen));
  if (isRecord(value)) held.push(heldByNestedObject(value), isCustom ? heldByBorrowedFields(value) : undefined);
  return mostOf(held);
}

/** For a document that is no object of the API, such as a list of Ansible tasks. */
export function heldByDocument(value: unknown): Holds | undefined {
  return heldBelow(value, false);
}

function decoded(data: unknown): string[] {
  return Object.values(isRecord(data) ? data : {}).map((each) => Buffer.from(String(each), 'base64').toString());
}

/** The rules of these groups pick requests, and grant nothing. */
const MATCHES_REQUESTS = new Set(['flowcontrol.apiserver.k8s.io', 'audit.k8s.io', 'admissionregistration.k8s.io']);
const KYVERNO_SELECTORS = ['match', 'exclude', 'preconditions', 'validate'];

/** A Kyverno rule creates or changes objects only through its other fields. */
function withoutSelectors(policy: Fields): Fields {
  const rules = valueAt(policy, ['spec', 'rules']);
  const acting = (rule: unknown): unknown =>
    Object.entries(rule ?? {}).flatMap(([name, part]) => (KYVERNO_SELECTORS.includes(name) ? [] : [part as unknown]));
  return Array.isArray(rules) ? { ...policy, spec: rules.map(acting) } : policy;
}

export type Contents = Pick<Unjudged, 'holds' | 'reason' | 'help'>;

export const EMBEDDED_HELP = 'save the objects in it as manifests, and give them as a path';

/** For an object with others nested in it. */
export function holding(holds: Holds): Contents {
  const what = holds === 'rights' ? 'roles or bindings' : 'a workload';
  return { holds, reason: `it holds ${what}, which a controller may create`, help: EMBEDDED_HELP };
}

/** What an object of a kind that is not judged may still bring to a cluster. */
export function contentsOf(object: KubeObject): Contents | undefined {
  const { apiVersion, kind, metadata: _metadata, status: _status, ...written } = object;
  const group = groupOf(apiVersion);
  const body = group === 'kyverno.io' ? withoutSelectors(written) : written;
  const isCustom = group.includes('.') && !MATCHES_REQUESTS.has(group);
  const encoded = decoded(kind === 'Secret' ? body.data : body.binaryData);
  const known = indirectKindOf(object) ?? REFERRING.find((row) => row.group === group && row.kinds.includes(kind));
  const holds = mostOf([known?.holds, heldBelow(body, isCustom), heldBelow(encoded, false)]);
  if (!holds) return undefined;
  if (known?.holds === holds) return { holds, reason: known.reason, help: known.help };
  if (holds === 'pods' && isCustom) return { ...POD_HOLDER, reason: 'it is a custom resource that holds containers' };
  return holding(holds);
}

export function grantsRights({ kind }: KubeObject): boolean {
  return GRANTING_KINDS.includes(kind);
}

/** For an object of any kind, judged or not. */
export function heldByObject(object: KubeObject): Holds | undefined {
  if (grantsRights(object)) return 'rights';
  return workloadKindOf(object) ? mostOf(['pods', heldByDocument(object.items)]) : contentsOf(object)?.holds;
}
