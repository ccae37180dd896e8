import { ensure } from '../../core/collections.js';
import type { FoundFile } from '../../core/input.js';
import { type InputError, OTHER_NAMESPACE } from '../../core/install.js';
import type { Manifest } from '../../core/manifest.js';
import type { UnjudgedDraft } from '../../core/unjudged.js';
import type { KubeObject } from '../../k8s/object.js';
import { eventsOf } from '../../simulate/helm/hooks.js';
import { readChart } from '../helm/chart.js';
import type { ChartRequest } from '../helm/render.js';
import { renderedOnce } from '../helm/rendered-once.js';
import { unknownsOf } from '../helm/unknowns.js';

/** What an operator writes when it installs a chart. */
export interface ChartOperands {
  manifestsIn: (namespace: string) => Manifest[];
  problems: InputError[];
  /** The templates that depend on what a cluster holds. */
  unjudged: UnjudgedDraft[];
}

/** No operator runs `helm test`. */
function isTest({ object }: Manifest): boolean {
  const hooks = eventsOf(object);
  return hooks.length > 0 && hooks.every((hook) => hook.startsWith('test'));
}

function moved(manifest: Manifest, namespace: string): Manifest {
  const text = JSON.stringify(manifest.object).replaceAll(OTHER_NAMESPACE, namespace);
  return { ...manifest, object: JSON.parse(text) as KubeObject };
}

/** A simulation cannot wait for Helm, so a second rendering stands for every namespace but the request's. */
export async function chartOperands(found: FoundFile, request: ChartRequest): Promise<ChartOperands> {
  const chart = await readChart(found.name, found.path);
  if ('message' in chart) return { manifestsIn: () => [], problems: [chart], unjudged: [] };
  const [here, elsewhere] = await Promise.all([
    renderedOnce(chart, request),
    renderedOnce(chart, { ...request, namespace: OTHER_NAMESPACE }),
  ]);
  const known = new Map([[request.namespace, here.manifests.filter((manifest) => !isTest(manifest))]]);
  return {
    manifestsIn: (namespace) =>
      ensure(known, namespace, () =>
        elsewhere.manifests.flatMap((each) => (isTest(each) ? [] : moved(each, namespace))),
      ),
    problems: here.problems,
    unjudged: here.manifests.length > 0 ? (await unknownsOf(chart, request)).onCluster : [],
  };
}
