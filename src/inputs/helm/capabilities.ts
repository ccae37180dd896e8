import { isDefinition } from '../../admission/state/cluster-state.js';
import { resourcesDefinedBy } from '../../admission/state/kinds.js';
import { memoize } from '../../core/collections.js';
import { decode } from '../../host/file-text.js';
import { decode as decodeObject } from '../../k8s/decode.js';
import { groupOf } from '../../k8s/object.js';
import { discoveredKinds } from '../../releases/discovery.js';
import { readDocuments } from '../../yaml/read.js';
import { renderedManifests } from '../parsing/rendered.js';
import { type Chart, selfAndSubcharts, templateTextOf } from './chart.js';
import { fileIn } from './names.js';

/** Helm takes them as one line of CSV. */
const PLAIN_API = /^[\w.-]+(?:\/\w+){0,2}$/;

/** Kinds as `.Capabilities.APIVersions` lists them: `group/version`, and `group/version/Kind`. */
export function apisOf(kinds: readonly { apiVersion: string; kind: string }[]): string[] {
  return kinds
    .flatMap(({ apiVersion, kind }) => [apiVersion, `${apiVersion}/${kind}`])
    .filter((api) => PLAIN_API.test(api));
}

export const servedBy = (release: string): string[] => apisOf(discoveredKinds(release));

function definedBy({ location, files }: Chart): string[] {
  return [...files].flatMap(([path, content]) => {
    if (!/^crds\/.*\.(?:ya?ml|json)$/i.test(path)) return [];
    const { manifests } = renderedManifests(readDocuments(fileIn(location, path), decode(content)).documents);
    return manifests.flatMap(({ object }) =>
      isDefinition(object) ? apisOf(resourcesDefinedBy(decodeObject(object).object)) : [],
    );
  });
}

/**
 * What the `crds/` of a chart and of each subchart define, as far as a template could ask for it. `helm install` creates
 * these before it renders, whereas `helm template` knows nothing of them.
 */
export const ownApisOf = memoize((root: Chart): ReadonlyMap<Chart, string[]> => {
  const charts = selfAndSubcharts(root);
  const hasCrds = charts.some(({ files }) => [...files.keys()].some((path) => path.startsWith('crds/')));
  const values = charts.map(({ files }) => decode(files.get('values.yaml') ?? Buffer.alloc(0)));
  const text = hasCrds ? [templateTextOf(charts), ...values].join('\n') : '';
  if (!text.includes('APIVersions')) return new Map();
  return new Map(charts.map((chart) => [chart, definedBy(chart).filter((api) => text.includes(groupOf(api)))]));
});
