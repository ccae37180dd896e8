// An operator's assets are manifests that its code completes. What it surely completes is filled in here; the rest is named.
import { posix } from 'node:path';
import { unique } from '../../core/collections.js';
import { CAPABILITIES } from '../../core/image.js';
import type { FoundFile } from '../../core/input.js';
import { fileOfManifest, type Manifest } from '../../core/manifest.js';
import { isRecord, type KubeObject } from '../../k8s/object.js';
import { accountOf } from '../../k8s/pod.js';
import { accountUser, isBinding } from '../../k8s/rbac.js';
import { SCC_KIND } from '../../k8s/scc.js';
import { templateOf } from '../../k8s/workload.js';
import { readDocuments } from '../../yaml/read.js';
import { extractManifests } from '../parsing/extract.js';
import { hasTemplateSyntax } from '../parsing/templates.js';
import { lookupIn } from './go-template-values.js';
import { fillOperandFile } from './operand-template.js';

export interface Asset extends FoundFile {
  text: string;
}

const LEFT_OPEN = 'LEFT_OPEN';
/** `FILLED BY THE OPERATOR`, `${NAME}`, `<name>`, `%s`. */
const PLACEHOLDER = /[A-Z]{2,}[ _][A-Z]{2,}|^[A-Z]{4,}$|\$[{(]|^<.*>$|%[sdv]|\{\{|^(placeholder|changeme|tbd)$/;
const ONE_VALUE = /^\s*(- +|(- +)?[\w./"-]+: +)\S/;
/** A placeholder in or below one of these fields leaves the verdict open. */
const DECISIVE =
  /^(serviceAccount(Name)?|securityContext|roleRef|subjects|rules|users|groups|openshift\.io\/.*|pod-security\..*)$/;
const NAMED_BY_OTHERS = /^(ServiceAccount|(Cluster)?Role|SecurityContextConstraints|Namespace)$/;

const isOpen = (value: unknown): boolean =>
  value === undefined || value === null || value === '' || (typeof value === 'string' && PLACEHOLDER.test(value));

/** `KILL` and `NET_ADMIN` are capabilities, and no placeholders. */
const isCapability = (text: string): boolean => CAPABILITIES.includes(text.replace(/^CAP_/, ''));

function hasOpenField(value: unknown, isDecisive = false): boolean {
  if (typeof value === 'string') return isDecisive && PLACEHOLDER.test(value) && !isCapability(value);
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(([key, inner]) => hasOpenField(inner, isDecisive || DECISIVE.test(key)));
}

/** None, if it cannot be read without the operator's own values. */
export function objectsOf(
  { name, text }: Asset,
  params: Readonly<Record<string, string>>,
  namespace: string,
): Manifest[] {
  if (!hasTemplateSyntax(text)) {
    const { documents, problems } = readDocuments(name, text);
    // Without a name it would be taken for a fragment.
    for (const { value } of documents)
      if (isRecord(value) && typeof value.kind === 'string')
        value.metadata = { name: LEFT_OPEN, ...(isRecord(value.metadata) && value.metadata) };
    const { manifests, malformed } = extractManifests(documents);
    return problems.length + malformed.length === 0 ? manifests : [];
  }
  const first = fillOperandFile(name, text, lookupIn(params, namespace));
  const lines = text.split('\n');
  if (
    first.missing.length === 0 ||
    first.missing.some(({ isCondition, line }) => isCondition || !ONE_VALUE.test(lines[line - 1] ?? ''))
  )
    return first.manifests;
  const open = Object.fromEntries(first.missing.map((each) => [each.name, LEFT_OPEN]));
  return fillOperandFile(name, text, lookupIn({ ...open, ...params }, namespace)).manifests;
}

/**
 * Gives each object the namespace and name that the code will, or leaves it out. An open namespace is that of the account
 * that the object names, or else the operator's, where it is surest to have its rights.
 */
export function completed(manifests: readonly Manifest[], home: string): Manifest[] {
  const accounts = manifests.filter(({ object }) => object.kind === 'ServiceAccount');
  const namespaceOf = (account: unknown): string => {
    const [only, other] = unique(
      accounts.filter(({ object }) => object.metadata.name === account).map(({ object }) => object.metadata.namespace),
    );
    return other === undefined && !isOpen(only) ? only! : home;
  };
  return manifests.flatMap((manifest, index) => {
    const file = fileOfManifest(manifest);
    const object: KubeObject = structuredClone(manifest.object);
    const { metadata } = object;
    const spec = templateOf(object)?.spec;
    const subjects = isBinding(object) && Array.isArray(object.subjects) ? object.subjects.filter(isRecord) : [];
    for (const subject of subjects)
      if (subject.kind === 'ServiceAccount' && isOpen(subject.namespace)) subject.namespace = namespaceOf(subject.name);
    if (isOpen(metadata.namespace)) metadata.namespace = namespaceOf(spec ? accountOf(spec) : subjects[0]?.name);
    if (object.kind === SCC_KIND && Array.isArray(object.users) && object.users.some(isOpen))
      object.users = accounts
        .filter((each) => posix.dirname(fileOfManifest(each)) === posix.dirname(file))
        .map(
          ({
            object: {
              metadata: { name },
            },
          }) => accountUser(namespaceOf(name), name ?? '').username,
        );
    if (isOpen(metadata.name)) {
      if (NAMED_BY_OTHERS.test(object.kind)) return [];
      const stem = (spec?.containers?.[0]?.name ?? posix.basename(file))
        .replace(/\..*/, '')
        .toLowerCase()
        .replace(/[^a-z0-9]+/g, '-');
      const hasTwin = manifests.some(
        (other) => other !== manifest && other.object.kind === object.kind && isOpen(other.object.metadata.name),
      );
      metadata.name = hasTwin ? `${stem}-${index}` : stem;
    }
    return hasOpenField(object) ? [] : { ...manifest, object };
  });
}
