// The pods of the kinds that add-ons serve, and what of them cannot be judged.
import { posix } from 'node:path';
import { groupBy, uniqueBy } from '../../core/collections.js';
import { fileOfManifest, type Manifest, type Place, placeOf } from '../../core/manifest.js';
import { decode } from '../../k8s/decode.js';
import { type FieldPath, valueAt } from '../../k8s/field-path.js';
import { groupOf, nameOf } from '../../k8s/object.js';
import { accountOf, containersOf, type Pod } from '../../k8s/pod.js';
import { REQUIRED_SCC_ANNOTATION } from '../../k8s/scc.js';
import { type AddOnKind, addOnKindOf, hasSteps } from '../../k8s/workload.js';
import { controllerOf } from '../pods.js';
import type { Simulation } from '../simulation.js';
import { Field } from './field.js';
import type { DraftedPod, Reading } from './reading.js';
import { readTekton } from './tekton.js';
import { readRollout, readTemplates } from './templates.js';
import { readWorkflow } from './workflows.js';

export interface AddOnPod extends Omit<DraftedPod, 'draft'> {
  pod: Manifest<Pod>;
}

export interface Gap {
  place: Place;
  reason: string;
  help: string;
}

export interface AddOnObject {
  kind: AddOnKind;
  pods: AddOnPod[];
  gaps: Gap[];
}

const READERS: Record<AddOnKind['addOn'], (object: Field, reading: Reading) => void> = {
  template: readTemplates,
  knative: readTemplates,
  configured: readTemplates,
  rollout: readRollout,
  tekton: readTekton,
  workflow: readWorkflow,
};

/** Runs that refer to pipelines multiply their pods. */
const MOST_PODS = 10_000;
const PLACEHOLDER = /\$\(|\{\{/;

function placeholderIn(pod: Pod): FieldPath | undefined {
  const decisive = [
    ['metadata', 'annotations', REQUIRED_SCC_ANNOTATION],
    ['spec', 'serviceAccountName'],
    ['spec', 'securityContext'],
    ...containersOf(pod.spec).map(({ path }) => [...path, 'securityContext']),
    ...(pod.spec.volumes ?? []).map((_, index) => ['spec', 'volumes', index, 'csi', 'driver']),
  ];
  return decisive.find((path) => PLACEHOLDER.test(JSON.stringify(valueAt(pod, path) ?? '')));
}

/** The pod as the API server would decode it, or why no verdict can be given on it. */
function finished({ draft: { manifest }, ...rest }: DraftedPod, name: string, namespace: string): AddOnPod | Gap {
  const { object, wrongTypes } = decode(manifest.object);
  const pod = object as Pod;
  const [wrong] = wrongTypes;
  const isOpen = wrong && PLACEHOLDER.test(JSON.stringify(valueAt(manifest.object, wrong.path) ?? ''));
  const open = isOpen ? wrong.path : placeholderIn(pod);
  if (open) {
    const reason = 'its admission depends on a parameter that has no value';
    return {
      place: placeOf(manifest, open),
      reason,
      help: 'give the parameter a default, or check a run that sets it',
    };
  }
  if (wrong) {
    const reason = `its ${wrong.path.findLast((step) => typeof step === 'string')} is ${wrong.found}`;
    return { place: placeOf(manifest, wrong.path), reason, help: `write ${wrong.expected} there` };
  }
  if (!pod.spec.containers?.length) {
    const help = 'if it is a patch, check the kustomization that applies it';
    return { place: rest.source.place, reason: 'it has no containers where its kind has them', help };
  }
  const { labels, annotations } = pod.metadata;
  const metadata = { generateName: `${name}-`, namespace, labels, annotations };
  return { ...rest, pod: { ...manifest, object: { ...pod, metadata } } };
}

/** A repository may hold several definitions of one name. Those in the same file are meant, or else those in the same folder. */
function nearest(namesakes: Manifest[], from: Manifest): Manifest[] {
  const within = (placeName: (manifest: Manifest) => string): Manifest[] =>
    namesakes.filter((each) => placeName(each) === placeName(from));
  return (
    [within(fileOfManifest), within((each) => posix.dirname(fileOfManifest(each)))].find(({ length }) => length > 0) ??
    namesakes
  );
}

/** A definition that something runs is judged as that runs it, with the account and settings that it then has. */
function dropWhatOthersRun(objects: ReadonlyMap<Manifest, AddOnObject>): void {
  const borrowed = [...objects.values()].flatMap(({ pods }) => pods.filter(({ through }) => through?.length));
  const sources = new Set(borrowed.flatMap(({ source }) => source.value));
  const used = new Set(borrowed.flatMap(({ through = [] }) => through));
  for (const [manifest, each] of objects) {
    if (!used.has(manifest)) continue;
    const isAction = each.kind.kind === 'StepAction';
    each.pods = each.pods.filter(
      ({ source }) => !(source.manifest === manifest && (isAction || sources.has(source.value))),
    );
  }
}

/** Runs are as a rule started in a namespace that was set up apart from them, so only a snapshot shows that an account is missing. */
function unknownAccount({ state, expanded }: Simulation, { pod }: AddOnPod): Gap | undefined {
  const { metadata, spec } = pod.object;
  if (expanded.settings.cluster || state.account(metadata.namespace ?? '', accountOf(spec))) return undefined;
  const place = placeOf(pod, ['spec', 'serviceAccountName']);
  return {
    place,
    reason: 'it runs as an account that is not in the input',
    help: 'give that account and its bindings with --with',
  };
}

export function addOnObjectsOf(simulation: Simulation): Map<Manifest, AddOnObject> {
  const { manifests, expanded } = simulation;
  const objects = new Map<Manifest, AddOnObject>();
  let byName: Map<string, Manifest[]> | undefined;
  const named = (group: string, kind: string, name: string | undefined, namespace: string | undefined): Manifest[] => {
    byName ??= groupBy(
      manifests,
      ({ object }) => `${groupOf(object.apiVersion)}/${object.kind}/${object.metadata.name}`,
    );
    const all = byName.get(`${group}/${kind}/${name ?? ''}`) ?? [];
    return all.filter(({ object }) => kind.startsWith('Cluster') || object.metadata.namespace === namespace);
  };

  let room = MOST_PODS;
  for (const manifest of manifests) {
    const kind = addOnKindOf(manifest.object, expanded.settings.kinds);
    if (!kind) continue;
    // The pods of a cluster-wide definition are judged in the install's namespace.
    const { namespace = expanded.namespace } = manifest.object.metadata;
    const [pods, gaps]: [AddOnPod[], Gap[]] = [[], []];
    const root = new Field(manifest);
    const reading: Reading = {
      kind,
      skip: ({ place }, reason, help) => void gaps.push({ place, reason, help }),
      find(reference, target) {
        const [found, other] = nearest(
          named(target.group, target.kind, target.name, target.namespace ?? namespace),
          reference.manifest,
        );
        if (found && !other) return new Field(found);
        const what = /^[A-Za-z]{1,63}$/.test(target.kind) ? target.kind : 'definition';
        if (found)
          reading.skip(
            reference,
            `it refers to a ${what} that has several definitions`,
            'check it together with one of them',
          );
        else
          reading.skip(
            reference,
            `it refers to a ${what} that is not in the input`,
            `check it together with that ${what}`,
          );
        return undefined;
      },
      add(draft) {
        if (room-- <= 0)
          return reading.skip(root, `its install has more than ${MOST_PODS} pods`, 'check fewer files at a time');
        const drafted = draft();
        const result = drafted && finished(drafted, nameOf(manifest.object), namespace);
        if (!result) return;
        const gap = 'pod' in result ? hasSteps(kind) && unknownAccount(simulation, result) : result;
        if (gap) gaps.push(gap);
        else pods.push(result as AddOnPod);
      },
    };
    // An export holds a Service and its Configuration, or a PipelineRun and its TaskRuns, which are one workload.
    const owner = controllerOf(manifest.object);
    const isOwned =
      owner &&
      owner.kind !== kind.kind &&
      addOnKindOf(owner) &&
      named(groupOf(owner.apiVersion), owner.kind, owner.name, namespace).length > 0;
    if (!isOwned) READERS[kind.addOn](root, reading);
    objects.set(manifest, { kind, pods, gaps: uniqueBy(gaps, ({ reason }) => reason) });
  }
  dropWhatOthersRun(objects);
  return objects;
}
