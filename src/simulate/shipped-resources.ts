import { contentsOf } from '../core/contents.js';
import { indirectKindOf } from '../core/indirect-kinds.js';
import { fileOfManifest, type Manifest } from '../core/manifest.js';
import { valueAt } from '../k8s/field-path.js';
import { fixedIdsIn } from '../k8s/id-fields.js';
import { groupOf, isRecord, type KubeObject, nameOf } from '../k8s/object.js';
import { addOnKindOf } from '../k8s/workload.js';
import { isJudged } from './expand.js';
import type { Simulation } from './simulation.js';

/** The IDs in a policy are those that it demands of other pods. */
const POLICY = /polic(?:y|ies)|constraint|kyverno|gatekeeper|admission/i;

function isCustom(object: KubeObject): boolean {
  const group = groupOf(object.apiVersion);
  return group.includes('.') && !isJudged(object) && !indirectKindOf(object) && !POLICY.test(`${object.kind}.${group}`);
}

/** A kustomization renders a sample anew, so it is known by its name and file. */
function isAmong(manifests: readonly Manifest[] | undefined, manifest: Manifest): boolean {
  const keyOf = (each: Manifest): string => `${each.object.kind} ${nameOf(each.object)} ${fileOfManifest(each)}`;
  return manifests?.some((each) => keyOf(each) === keyOf(manifest)) ?? false;
}

/** The first of a kind is its default. A sample from a chart is judged with that chart, which may grant an SCC. */
export function samplesOf({ expanded: { install, settings } }: Simulation): Manifest[] {
  return (settings.samples ?? []).filter(
    ({ origin: { document } }) => !document.trace && !(install.type === 'chart' && document.isRendered),
  );
}

/** The custom resources whose IDs are judged with an install: its samples, and those that it renders as a chart. */
export function shippedResources(simulation: Simulation): Manifest[] {
  const { install, settings, manifests } = simulation.expanded;
  return [...(install.type === 'chart' ? manifests : []), ...samplesOf(simulation)].filter(
    (each) =>
      isCustom(each.object) && !addOnKindOf(each.object, settings.kinds) && !isAmong(settings.judgedSamples, each),
  );
}

/** The settings of a security context that the default SCC allows, or that are IDs. */
const HARMLESS: Readonly<Record<string, (value: unknown) => boolean>> = {
  ...Object.fromEntries(
    'runAsUser runAsGroup fsGroup supplementalGroups fsGroupChangePolicy runAsNonRoot readOnlyRootFilesystem'
      .split(' ')
      .map((field) => [field, () => true]),
  ),
  privileged: (value) => value === false,
  allowPrivilegeEscalation: (value) => value === false,
  capabilities: (value) => valueAt(value, ['add', 0]) === undefined,
  seccompProfile: (value) => valueAt(value, ['type']) === 'RuntimeDefault',
};

function withoutHarmlessContexts(object: KubeObject): KubeObject {
  const isHarmless = (key: string, value: unknown): boolean =>
    /securityContext$/i.test(key) &&
    isRecord(value) &&
    Object.entries(value).every(([field, setting]) => Object.hasOwn(HARMLESS, field) && HARMLESS[field]!(setting));
  return JSON.parse(
    JSON.stringify(object, (key, value: unknown) => (isHarmless(key, value) ? undefined : value)),
  ) as KubeObject;
}

/** Whether a custom resource of the install has been judged, for all that it says of pods. */
export function isJudgedAsSample(simulation: Simulation, manifest: Manifest): boolean {
  const { object } = manifest;
  if (isAmong(simulation.expanded.settings.judgedSamples, manifest)) return true;
  return (
    fixedIdsIn(object.spec).length > 0 &&
    isAmong(shippedResources(simulation), manifest) &&
    !contentsOf(withoutHarmlessContexts(object))
  );
}
