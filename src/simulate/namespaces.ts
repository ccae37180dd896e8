import { allocationAround } from '../admission/state/allocation.js';
import type { KindStore } from '../admission/state/kinds.js';
import type { Manifest } from '../core/manifest.js';
import type { NamespaceSummary } from '../core/report.js';
import {
  GROUPS_ANNOTATION,
  isNamespace,
  MCS_ANNOTATION,
  type Namespace,
  UID_RANGE_ANNOTATION,
} from '../k8s/namespace.js';
import type { KubeObject } from '../k8s/object.js';
import { containersOf, isPod, type Pod } from '../k8s/pod.js';
import { SCC_ANNOTATION } from '../k8s/scc.js';
import { kubernetesApiOf } from '../releases/resources.js';
import { isSccOfAnyVersion } from './expand.js';
import { ASSUMED_MCS_LEVEL, DEFAULT_UID_RANGE } from './settings.js';

export interface PreparedNamespace {
  object: Namespace;
  source: NamespaceSummary['source'];
}

/** A pod that `oc get` printed carries the IDs of its namespace, and would be refused in any other. */
function allocationSeenIn({ metadata, spec }: Pod): Record<string, string> | undefined {
  if (!metadata['uid'] || !metadata.annotations?.[SCC_ANNOTATION]) return undefined;
  const ids = [
    spec.securityContext?.fsGroup,
    ...containersOf(spec).map(({ container }) => container.securityContext?.runAsUser),
  ];
  const allocation = ids.map((id) => allocationAround(id ?? 0)).find(Boolean);
  const level = spec.securityContext?.seLinuxOptions?.level;
  return { ...allocation, ...(level && { [MCS_ANNOTATION]: level }) };
}

const namespaceOf = (object: KubeObject): string | undefined =>
  isNamespace(object) ? object.metadata.name : object.metadata.namespace;

/** Applying a Namespace keeps the labels and annotations that others gave it. */
function appliedOver(old: Namespace | undefined, { metadata, ...namespace }: Namespace): Namespace {
  const labels = { ...old?.metadata.labels, ...metadata.labels };
  const annotations = { ...old?.metadata.annotations, ...metadata.annotations };
  return { ...namespace, metadata: { ...metadata, labels, annotations } };
}

/** Those of the namespaces that these manifests declare or use. */
export function usedBy(manifests: readonly Manifest[], home: string, all: PreparedNamespace[]): PreparedNamespace[] {
  const used = new Set([home, ...manifests.map(({ object }) => namespaceOf(object))]);
  return all.filter(({ object }) => used.has(object.metadata.name));
}

/** Every namespace that the manifests declare or use, each with a UID range. */
export function prepareNamespaces(
  manifests: readonly Manifest[],
  home: string,
  existing: (name: string) => Namespace | undefined,
  uidRange: string | undefined,
  mcsLevel = ASSUMED_MCS_LEVEL,
): PreparedNamespace[] {
  const declared = new Map<string, Namespace>();
  const seen = new Map<string, Record<string, string>>([[home, {}]]);
  for (const { object } of manifests) {
    const name = namespaceOf(object);
    if (isNamespace(object))
      declared.set(object.metadata.name, appliedOver(declared.get(object.metadata.name), object));
    if (name)
      seen.set(name, { ...(isPod(object) && !uidRange ? allocationSeenIn(object) : undefined), ...seen.get(name) });
  }

  return [...seen].map(([name, exported]) => {
    const { metadata } = declared.get(name) ?? { metadata: { name } as Namespace['metadata'] };
    const stored = existing(name)?.metadata;
    const labels = { ...stored?.labels, ...metadata.labels };
    const range = uidRange ?? DEFAULT_UID_RANGE;
    const assumed = {
      [UID_RANGE_ANNOTATION]: range,
      [GROUPS_ANNOTATION]: range,
      [MCS_ANNOTATION]: mcsLevel,
      ...exported,
    };
    const isGiven = metadata.annotations?.[UID_RANGE_ANNOTATION] !== undefined;
    const isStored = stored?.annotations?.[UID_RANGE_ANNOTATION] !== undefined;
    const annotations = { ...(isStored ? stored.annotations : !isGiven && assumed), ...metadata.annotations };
    return {
      object: { apiVersion: 'v1', kind: 'Namespace', metadata: { ...metadata, labels, annotations } },
      source: isGiven ? 'input' : isStored ? 'cluster' : UID_RANGE_ANNOTATION in exported ? 'exported-pod' : 'assumed',
    };
  });
}

/** Sets a manifest's namespace: its own unless it has none or `overrule` is set; none if cluster-scoped. */
export function withNamespace(manifest: Manifest, kinds: KindStore, namespace: string, overrule: boolean): Manifest {
  const { object } = manifest;
  const { namespace: written, ...metadata } = object.metadata;
  const namespaced =
    (kinds.find(object) ?? kubernetesApiOf(object))?.namespaced ??
    !(isSccOfAnyVersion(object) || object.kind.startsWith('Cluster'));
  const settled = namespaced ? (!overrule && written) || namespace : undefined;
  if (settled === written) return manifest;
  return { ...manifest, object: { ...object, metadata: { ...metadata, ...(settled && { namespace: settled }) } } };
}
