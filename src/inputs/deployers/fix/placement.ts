// Takes what the editor of a chart has worked out, and finds a place for it that the deployer heeds.
import type { Drafts, EditFailure, EditSession } from '../../../core/editor.js';
import type { Manifest } from '../../../core/manifest.js';
import { listed } from '../../../core/phrases.js';
import { withDrafts } from '../../../host/draft-files.js';
import { type KubeObject, objectKey, refOf, titleOf } from '../../../k8s/object.js';
import { isScc } from '../../../k8s/scc.js';
import type { Chart } from '../../helm/chart.js';
import { changesBeyond, readersFor } from '../../kustomize/fix/other-overlays.js';
import { hasKustomization } from '../folder.js';
import type { Asked, Route } from '../route.js';
import { Drafted } from './drafted.js';
import { isArgos, Layers, type Preference } from './layers.js';
import type { Scratched } from './scratch.js';
import { foldersOf, harmToOthers, unfollowed } from './sharing.js';
import { inOverlay, inSources, type Write, writesFor } from './writes.js';

/** All the changes so far for one chart, by its position among the deployer's sources. */
export interface ChartChanges extends Scratched {
  index: number;
  chart: Chart;
}

export interface Placed {
  drafted: Drafted;
  asked: Asked;
  /** The new objects, which are applied along with the deployer's. */
  added: Manifest[];
}

const NO_POST_RENDERER =
  'no value of the chart reaches it, and Argo CD runs no post-renderer; make the source a kustomization that lists ' +
  'the chart under helmCharts, with --enable-helm in kustomize.buildOptions, and fix will write the patch there';

/** Best first. The last is for a kustomization whose base others share. */
const WAYS: readonly { preference: Preference; isPatch?: boolean }[] = [
  { preference: 'written' },
  { preference: 'own' },
  { preference: 'file' },
  { preference: 'own', isPatch: true },
];

export async function draftedWith(drafts: Drafts, route: Route, { run }: EditSession): Promise<Drafted> {
  const { changes } = drafts;
  return new Drafted(drafts, changes.length > 0 ? await readersFor(run).of(changes, [route.repository.root]) : []);
}

function layersOf(
  { index, chart }: ChartChanges,
  asked: Asked,
  route: Route,
  drafts: Drafts,
): Promise<Layers> | undefined {
  const source = asked.deployed.sources[index];
  return source?.type === 'chart' ? withDrafts(drafts, () => Layers.read(source, chart, asked, route)) : undefined;
}

/** Flux applies new objects along with the HelmRelease, so their namespace must exist by then, in that cluster. */
function whyNotPossible(
  { patches, additions }: ChartChanges,
  { source }: Layers,
  { deployed }: Asked,
): string | undefined {
  if (isArgos(source) && patches.length > 0) return NO_POST_RENDERER;
  if (additions.length === 0 || !(isArgos(source) || deployed.createsNamespace || deployed.cluster)) return undefined;
  const names = listed(additions.map((each) => titleOf(refOf(each))));
  const where = isArgos(source) ? 'a folder that is another of its sources' : 'a Kustomization for its cluster';
  return `no value of the chart takes new objects; put ${names} into ${where}`;
}

/** Outside the chart, nothing else gives a new object the release's namespace. */
function inReleaseNamespace(object: KubeObject, { deployed }: Asked): KubeObject {
  const moved = {
    ...object,
    metadata: { ...object.metadata, namespace: object.metadata.namespace ?? deployed.namespace },
  };
  return isScc(object) || object.kind.startsWith('Cluster') ? object : moved;
}

/** Whether the deployer, followed again, gives its charts what they are to get. */
async function heeded(
  all: readonly ChartChanges[],
  added: readonly KubeObject[],
  drafted: Drafted,
  route: Route,
): Promise<Placed | undefined> {
  const asked = await drafted.asked(route);
  if (!asked) return undefined;
  for (const each of all) {
    const layers = await layersOf(each, asked, route, drafted.drafts);
    if (!layers || !each.values.every((change) => layers.gives(change))) return undefined;
  }
  const found = added.flatMap(
    (object) => asked.beside.find((each) => objectKey(each.object) === objectKey(object)) ?? [],
  );
  return found.length === added.length ? { drafted, asked, added: found } : undefined;
}

/** `own` is `start` with the install's other changes, such as those of its templates. */
export async function placed(
  all: readonly ChartChanges[],
  [start, own]: [Drafted, Drafted],
  route: Route,
  session: EditSession,
): Promise<Placed | EditFailure> {
  const asked = await own.asked(route);
  if (!asked) return { editFailure: 'its deployer is gone' };
  const charts: { changes: ChartChanges; layers: Layers }[] = [];
  for (const changes of all) {
    const layers = await layersOf(changes, asked, route, own.drafts);
    const why = layers ? whyNotPossible(changes, layers, asked) : 'its deployer no longer names the chart';
    if (!layers || why) return { editFailure: why! };
    charts.push({ changes, layers });
  }
  const additions = all.flatMap((each) => each.additions).map((object) => inReleaseNamespace(object, asked));
  const overlay = foldersOf(route.holder).find(hasKustomization);
  const tried = new Set<string>();
  let [harm, failure]: (EditFailure | undefined)[] = [];

  for (const { preference, isPatch } of WAYS) {
    if (isPatch && !overlay) continue;
    const writes = charts.flatMap(({ changes: { values, patches }, layers }): Write[] => [
      ...writesFor(
        layers.targetsOf(
          values.filter((each) => !layers.gives(each)),
          preference,
        ),
        layers,
      ),
      ...(patches.length > 0
        ? [
            {
              op: 'append' as const,
              place: layers.below(layers.source.at, ['postRenderers']),
              value: { kustomize: { patches } },
            },
          ]
        : []),
    ]);
    const drafts = isPatch
      ? await inOverlay(own.drafts, writes, additions, asked, {
          name: route.repository.nameOf(overlay!),
          path: overlay!,
        })
      : await inSources(own.drafts, writes, additions, asked, route.repository);
    if ('editFailure' in drafts) {
      failure ??= drafts;
      continue;
    }
    if (tried.size === tried.add(JSON.stringify(drafts.changes)).size) continue;
    const next = await heeded(all, additions, await draftedWith(drafts, route, session), route);
    if (!next) continue;
    const readers = await readersFor(session.run).of(changesBeyond(own.drafts.changes, drafts.changes), [
      route.repository.root,
    ]);
    const objection =
      unfollowed(readers, route) ?? (await harmToOthers(route, [start, next.drafted], session, additions.length > 0));
    if (!objection) return next;
    harm ??= objection;
  }
  return harm ?? failure ?? { editFailure: 'what deploys the chart would override the change, wherever it is written' };
}
