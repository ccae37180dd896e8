import { isAllowed } from '../../../admission/rbac/authorize.js';
import { ensure, memoize, unique, uniqueBy } from '../../../core/collections.js';
import type { FoundFile } from '../../../core/input.js';
import type { InputError } from '../../../core/install.js';
import { fileOfManifest, type Manifest, placeOf } from '../../../core/manifest.js';
import type { UnjudgedDraft } from '../../../core/unjudged.js';
import type { Project } from '../../../inputs/discovery/project.js';
import { type ChartOperands, chartOperands } from '../../../inputs/operands/chart-operands.js';
import { ownedBy, valuesOf } from '../../../inputs/operands/helm-operator.js';
import { chartOf, type Watch } from '../../../inputs/operands/watches.js';
import { valueAt } from '../../../k8s/field-path.js';
import { hasForm, LABEL, nameOf, objectKey, SUBDOMAIN } from '../../../k8s/object.js';
import { accountUser } from '../../../k8s/rbac.js';
import type { FrameworkNeed } from '../../../simulate/framework-needs.js';
import { isHook } from '../../../simulate/helm/hooks.js';
import { withNamespace } from '../../../simulate/namespaces.js';
import { accountKey } from '../../../simulate/operator.js';
import { isOfKind, meantAccountOf } from '../../../simulate/own-kinds.js';
import type { JudgedWorkload, Simulation } from '../../../simulate/simulation.js';
import type { Finds } from './finder.js';
import type { RunWatch } from './reconciled-kinds.js';

/** One custom resource, and the Helm release that the operator makes of it. */
interface Release {
  sample?: Manifest;
  manifestsIn: (namespace: string) => Manifest[];
  used: string[];
  unjudged: UnjudgedDraft[];
}

const RELEASE_NAME = { ...SUBDOMAIN, longest: 53 };

function variablesOf({ pod }: JudgedWorkload): Map<string, string> {
  const entries = pod.object.spec.containers?.flatMap((container) => valueAt(container, ['env']) ?? []) ?? [];
  const pairs = entries.map((entry) => [valueAt(entry, ['name']), valueAt(entry, ['value'])]);
  return new Map(pairs.filter((pair): pair is [string, string] => pair.every((each) => typeof each === 'string')));
}

/** The sample's namespace, if the operator watches all. Otherwise its own, where it has the most rights. */
function homeOf(simulation: Simulation, { kind, workload }: RunWatch, sample: Manifest | undefined): string {
  const { namespace, name } = meantAccountOf(simulation, workload);
  const wanted: unknown = sample?.object.metadata.namespace;
  const user = accountUser(namespace, name);
  // A binding may hold a placeholder for it.
  const own = hasForm(namespace, LABEL) ? namespace : workload.ref.namespace;
  const isValid = typeof wanted === 'string' && hasForm(wanted, LABEL) && wanted !== 'default';
  return isValid &&
    isAllowed(simulation.state.rbac, { user, verb: 'watch', group: kind.group, resource: kind.resource })
    ? wanted
    : own;
}

/** An entry of `alm-examples` is no document of its own. */
function sampleWords(sample: Manifest): string {
  return typeof sample.origin.path[0] === 'number' || sample.origin.path.includes('alm-examples')
    ? 'alm-examples'
    : fileOfManifest(sample);
}

function unrendered({ kind }: Watch, { file, line, message, help }: InputError): UnjudgedDraft {
  return { file, line, reason: `the operator installs it for each ${kind}, but ${message}`, help, holds: 'rights' };
}

/** A project's bundle, kustomization and chart mostly ask for the same rendering. */
const renderings = memoize((_: Watch) => new Map<string, Promise<ChartOperands>>());

async function releaseOf(simulation: Simulation, run: RunWatch, found: FoundFile): Promise<Release> {
  const { watch, kind, workload } = run;
  const { settings, namespace: installNamespace } = simulation.expanded;
  const sample = settings.samples?.find(({ object }) => isOfKind(object, kind));
  const written = sample ? nameOf(sample.object) : '';
  const name = hasForm(written, RELEASE_NAME) ? written : 'sample';
  const home = homeOf(simulation, run, sample);
  const given = valuesOf(watch, sample, variablesOf(workload));
  const request = {
    release: simulation.release.name,
    namespace: home,
    name,
    ...given,
    allowNetwork: false,
    isByOperator: true,
  };
  const key = JSON.stringify({ ...request, values: given.values.map((each) => [each.name, each.text]) });
  const chart = await ensure(renderings(watch), key, () => chartOperands(found, request));
  const { kinds } = simulation.state;
  const manifestsIn = (asked: string): Manifest[] => {
    const namespace = home === installNamespace ? asked : home;
    const owner = { watch, name, namespace: kind.namespaced ? namespace : undefined };
    return chart.manifestsIn(namespace).map((rendered) => {
      const manifest = withNamespace(rendered, kinds, namespace, false);
      return { ...manifest, object: ownedBy(owner, manifest.object) };
    });
  };
  const unjudged = [...chart.problems.map((problem) => unrendered(watch, problem)), ...chart.unjudged];
  if (chart.problems.length > 0 && chart.manifestsIn(home).length === 0) return { manifestsIn, unjudged, used: [] };
  const used = [`the chart ${found.name}`, ...(sample ? [sampleWords(sample)] : [])];
  return { sample, manifestsIn, unjudged, used };
}

/** What the Helm operator asks of the server, beside creating a release's objects. */
function needsOf(
  { state }: Simulation,
  { watch, workload }: RunWatch,
  manifests: readonly Manifest[],
): FrameworkNeed[] {
  const common = { workload: workload.ref, neededFor: 'request' } as const;
  const storage: FrameworkNeed = {
    ...common,
    target: { group: '', resource: 'secrets' },
    namespaced: true,
    verbs: ['create', 'list', 'update'],
    action: 'storing a Helm release',
    place: { ...watch.place, path: [...watch.place.path, 'chart'] },
  };
  const dependents = manifests.flatMap((manifest) => {
    const known = state.kinds.find(manifest.object);
    const isOfRelease = !isHook(manifest.object) && !fileOfManifest(manifest).includes('/crds/');
    if (!known || !isOfRelease) return [];
    const { group, resource, namespaced } = known;
    return { ...common, target: { group, resource }, namespaced, place: placeOf(manifest, ['kind']) };
  });
  const read = { verbs: ['get'], action: 'the look that Helm takes at an object before it writes it' };
  const watched = { verbs: ['list', 'watch'], action: 'watchDependentResources', isMinor: true };
  return [
    storage,
    ...dependents.map((each) => ({ ...each, ...read })),
    ...(watch.watchDependentResources ? dependents.map((each) => ({ ...each, ...watched })) : []),
  ];
}

/** Renders the charts that one workload of an install runs. */
export async function helmOperands(
  simulation: Simulation,
  runs: readonly RunWatch[],
  project: Project,
): Promise<Finds> {
  const { settings, namespace } = simulation.expanded;
  const releases: Release[] = [];
  const frameworkNeeds = [...(settings.frameworkNeeds ?? [])];
  for (const run of runs) {
    const found = chartOf(project, run.watch);
    const absent = {
      file: run.watch.place.document.file,
      message: `the chart ${run.watch.chart} is not in the project`,
      help: 'pass the chart with --operands',
    };
    const release = found
      ? await releaseOf(simulation, run, found)
      : { manifestsIn: () => [], used: [], unjudged: [unrendered(run.watch, absent)] };
    releases.push(release);
    frameworkNeeds.push(...needsOf(simulation, run, release.manifestsIn(namespace)));
  }
  const manifestsIn = (asked: string): Manifest[] =>
    // Releases of different kinds need not share a namespace, so objects of one name are no conflict.
    uniqueBy(
      releases.flatMap((release) => release.manifestsIn(asked)),
      ({ object }) => objectKey(object),
    );
  return {
    settings: {
      frameworkNeeds,
      operator: settings.operator ?? accountKey(meantAccountOf(simulation, runs[0]!.workload)),
      judgedSamples: releases.flatMap(({ sample }) => sample ?? []),
    },
    operandsIn: (asked) => ({ manifests: manifestsIn(asked), problems: [], parameters: [], assumptions: [] }),
    used: unique(releases.flatMap(({ used }) => used)),
    unjudged: releases.flatMap(({ unjudged }) => unjudged),
  };
}
