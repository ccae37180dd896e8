// What a first rendering without a cluster cannot know: a lookup, an upgrade, an add-on. A check names the templates
// that depend on it. An audit is about all that a chart may grant, so it also renders what an upgrade or add-on brings.
import { groupBy, unique } from '../../core/collections.js';
import { heldByObject } from '../../core/contents.js';
import { sameValue } from '../../core/equal.js';
import { type Install, installOf } from '../../core/install.js';
import type { Manifest } from '../../core/manifest.js';
import type { UnjudgedDraft } from '../../core/unjudged.js';
import { mapInParallel } from '../../host/parallel.js';
import { type KubeObject, refOf } from '../../k8s/object.js';
import { identityOf } from '../../simulate/duplicates.js';
import { renderedManifests } from '../parsing/rendered.js';
import { digestOf, unjudgedFile, type Why } from '../parsing/unjudged.js';
import { editTemplate } from './actions.js';
import { ownApisOf, servedBy } from './capabilities.js';
import { type Chart, selfAndSubcharts } from './chart.js';
import { type ChartRequest, renderChart } from './render.js';
import { Influence, TemplateGraph } from './template-graph.js';
import type { Rendered } from './trace.js';

interface Unknown extends Why {
  /** What an action holds that asks for it. */
  pattern: RegExp;
}

const LOOKUP: Unknown = {
  pattern: /(?<![\w.$"])lookup\b/,
  reason: 'what it renders depends on lookup, which asks the cluster',
  help: 'render it with "helm template --dry-run=server", and give the result as a path',
};
/** `helm template` gives revision 1 even for an upgrade. Merely printing it, as hooks do in their names, decides nothing. */
const REVISION: Unknown = {
  pattern: /^(?![^]*\bprintf\b)(?=[^]*(?:\b(?:if|eq|ne|gt|ge|lt|le)\b|=))[^]*\.Revision\b/,
  reason: "what it renders depends on the release's revision",
  help: 'give the output of "helm get manifest" for an upgraded release as a path',
};
const UPGRADE: Unknown = {
  pattern: /\bIs(?:Upgrade|Install)\b/,
  reason: 'an upgrade renders it differently',
  help: 'render it with "helm template --is-upgrade", and give the result as a path',
};
const ADD_ON: Omit<Unknown, 'pattern'> = {
  reason: 'it grants more where the cluster has an add-on that it looks for',
  help: 'render it with "helm template --api-versions", and give the result as a path',
};
const API_TEST = /\.Has\s+"((?:[a-z\d-]+\.)+[a-z]+\/v[\w/]+)"/g;

export interface Unknowns {
  /** No rendering here can settle these. */
  onCluster: UnjudgedDraft[];
  onUpgrade: UnjudgedDraft[];
  /** The templates that ask whether it is an upgrade, whatever they hold. */
  upgradeTemplates: Set<string>;
  onAddOns: UnjudgedDraft[];
  /** The API versions of those add-ons. */
  addOnApis: string[];
}

/** A group of Kubernetes that a release lacks was removed, and no add-on brings it back. */
function addOnApisIn(graph: TemplateGraph, chart: Chart, { release, clusterApis = [] }: ChartRequest): string[] {
  const tested = graph.all.flatMap(({ text }) => [...text.matchAll(API_TEST)].map(([, api = '']) => api));
  if (tested.length === 0) return [];
  const groups = new Set(servedBy(release).map((api) => api.split('/')[0]));
  const known = [...clusterApis, ...(ownApisOf(chart).get(chart) ?? [])];
  return unique(tested).filter((api) => !groups.has(api.split('/')[0]) && !known.includes(api));
}

/** Whether a template gets as far as a `lookup` with these values. It is rendered alone, with each made to fail. */
async function reachesLookup(
  chart: Chart,
  request: ChartRequest,
  graph: TemplateGraph,
  file: string,
): Promise<boolean> {
  const action = (code: string): string => code.replaceAll(new RegExp(LOOKUP.pattern, 'g'), 'list (fail "lookup")');
  const template = (name: string, text: string): string =>
    name !== file && graph.rendered.has(name) ? '' : editTemplate(text, { action });
  return 'failure' in (await renderChart(chart, request, { template, skipsSchemas: true }));
}

/** Without a request, as where Kustomize renders the chart, templates that its values switch off count too. */
export async function unknownsOf(chart: Chart, request?: ChartRequest): Promise<Unknowns> {
  const graph = new TemplateGraph(chart, request?.values ?? []);
  const settings = selfAndSubcharts(chart).map(({ files }) => files.get('values.yaml')?.toString('base64'));
  const dependingOn = (unknown: Unknown, influence = new Influence(graph, unknown.pattern)): UnjudgedDraft[] =>
    [...graph.files].flatMap(([file, { text }]) => {
      const holds = influence.heldIn(file);
      return unjudgedFile(
        file,
        holds && [text, graph.calledBy(text).map((each) => each.text), settings],
        holds,
        unknown,
      );
    });

  const addOnApis = request ? addOnApisIn(graph, chart, request) : [];
  const lookups = new Influence(graph, LOOKUP.pattern);
  const reached = await mapInParallel(dependingOn(LOOKUP, lookups), async (entry) => {
    if (!request || lookups.isStored || !graph.rendered.has(entry.file)) return [entry];
    // An upgrade or an add-on may lead to one that a first install passes by.
    for (const each of [request, { ...request, isUpgrade: true, addOnApis }])
      if (await reachesLookup(chart, each, graph, entry.file)) return [entry];
    return [];
  });
  const upgrades = new Influence(graph, UPGRADE.pattern);
  const pattern = new RegExp(addOnApis.map((api) => `"${api.replaceAll('.', '\\.')}"`).join('|'));
  return {
    onCluster: [...reached.flat(), ...dependingOn(REVISION)],
    onUpgrade: dependingOn(UPGRADE, upgrades),
    upgradeTemplates: new Set([...graph.files.keys()].filter((file) => upgrades.bearsOn(file))),
    onAddOns: addOnApis.length > 0 ? dependingOn({ ...ADD_ON, pattern }).filter(({ holds }) => holds === 'rights') : [],
    addOnApis,
  };
}

/** Nothing, unless each renders whole. */
export async function renderedAgain(
  chart: Chart,
  rendered: readonly Rendered[],
  change: Partial<ChartRequest>,
): Promise<Rendered[] | undefined> {
  const again = await mapInParallel(rendered, async (first) => {
    const request = { ...first.request, ...change };
    const output = await renderChart(chart, request);
    const isWhole =
      'documents' in output && output.problems.length + renderedManifests(output.documents).problems.length === 0;
    return isWhole ? { request, output } : undefined;
  });
  return again.every((each) => each !== undefined) ? again : undefined;
}

/** Whether one version of an object has all the rules and subjects of another, and differs in nothing else that counts. */
function includes(wide: KubeObject, narrow: KubeObject): boolean {
  const has = (field: string): boolean => {
    const [all, some] = [wide[field], narrow[field]];
    if (!Array.isArray(all)) return sameValue(all, some);
    return (
      Array.isArray(some ?? []) &&
      ((some ?? []) as unknown[]).every((item) => all.some((each) => sameValue(each, item)))
    );
  };
  const fields = Object.keys({ ...wide, ...narrow }).filter((field) => field !== 'metadata');
  return fields.every(has) && sameValue(wide.metadata.labels, narrow.metadata.labels);
}

function merged(first: readonly Manifest[], other: readonly Manifest[]): { manifests: Manifest[]; lost: Manifest[] } {
  const byIdentity = groupBy(first, ({ object }) => (object.metadata.name ? identityOf(object) : object.kind));
  const replaced = new Map<Manifest, Manifest>();
  const added: Manifest[] = [];
  for (const manifest of other) {
    const { object } = manifest;
    const namesakes = byIdentity.get(object.metadata.name ? identityOf(object) : object.kind) ?? [];
    if (namesakes.some((each) => includes(each.object, object))) continue;
    if (!namesakes[0] || !object.metadata.name) added.push(manifest);
    else if (heldByObject(object) === 'rights') replaced.set(namesakes[0], manifest);
  }
  return {
    manifests: [...first.map((manifest) => replaced.get(manifest) ?? manifest), ...added],
    lost: [...replaced].flatMap(([old, now]) => (includes(now.object, old.object) ? [] : old)),
  };
}

/** `again` is in the order of the install's renderings. Of a grant whose versions do not include each other, one is named. */
export function widened(install: Install, again: readonly Rendered[]): Install {
  const renderings = install.renderings!.map((each, at) => ({
    ...each,
    ...merged(each.manifests, renderedManifests(again[at]!.output.documents).manifests),
  }));
  const newest = renderings[install.renderings!.findIndex(({ manifests }) => manifests === install.manifests)]!;
  const lost = renderings
    .flatMap((each) => each.lost)
    .map(({ object, origin }): UnjudgedDraft => ({
      object: refOf(object),
      file: origin.document.file,
      reason: 'it was judged as an upgrade or an add-on renders it, and a plain first install differs',
      help: 'render it with "helm template", and give the result as a path',
      holds: 'rights',
      digest: digestOf(object),
    }));
  const unjudged = [...(install.unjudged ?? []), ...lost];
  return { ...install, ...installOf(install.name, 'chart', newest.manifests), renderings, unjudged };
}
