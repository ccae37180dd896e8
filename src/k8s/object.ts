export interface OwnerReference {
  apiVersion?: string;
  kind?: string;
  name?: string;
  uid?: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

export interface ObjectMeta {
  name?: string;
  generateName?: string;
  namespace?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  ownerReferences?: OwnerReference[];
  [field: string]: unknown;
}

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  [field: string]: unknown;
}

export interface ObjectRef {
  kind: string;
  namespace?: string;
  name: string;
  /** Which of its pods is meant, for an object that may have several, such as `template build` of a Workflow. */
  part?: string;
}

export type NamespacedRef = ObjectRef & { namespace: string };

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The API group of an `apiVersion`; empty for the core group. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

export function isKind(object: KubeObject, group: string, kind: string): boolean {
  return object.kind === kind && groupOf(object.apiVersion) === group;
}

/** A name may be read before the object's types have been checked. */
const asName = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export function nameOf({ metadata }: KubeObject): string {
  return asName(metadata.name) || asName(metadata.generateName) || '';
}

export function refOf(object: KubeObject): ObjectRef {
  const namespace = asName(object.metadata.namespace);
  const { kind } = object;
  return namespace ? { kind, namespace, name: nameOf(object) } : { kind, name: nameOf(object) };
}

export function refKey({ kind, namespace = '', name, part }: ObjectRef): string {
  return `${kind}/${namespace}/${name}${part ? ` ${part}` : ''}`;
}

export const objectKey = (object: KubeObject): string => refKey(refOf(object));

/** `Deployment/api`, as kubectl writes it. */
export function titleOf({ kind, name, part }: ObjectRef): string {
  return `${kind}/${name}${part ? ` (${part})` : ''}`;
}

export interface NameForm {
  pattern: RegExp;
  longest: number;
  characters: string;
}

/** RFC 1123 names, as Kubernetes validates them. */
export const LABEL: NameForm = {
  pattern: /^(?!-)[a-z0-9-]+(?<!-)$/,
  longest: 63,
  characters: 'lower-case letters, digits and dashes',
};
export const SUBDOMAIN: NameForm = {
  pattern: /^(?![.-]|.*(?:\.[.-]|-\.))[a-z0-9.-]+(?<![.-])$/,
  longest: 253,
  characters: 'lower-case letters, digits, dashes and dots',
};

export function hasForm(name: string, { pattern, longest }: NameForm): boolean {
  return name.length <= longest && pattern.test(name);
}
