import { posix } from 'node:path';
import { ensure, memoize, uniqueBy } from '../../../core/collections.js';
import { sameValue } from '../../../core/equal.js';
import type { FoundFile } from '../../../core/input.js';
import { fileOfManifest, type Manifest } from '../../../core/manifest.js';
import type { Project } from '../../../inputs/discovery/project.js';
import { nameWithin, ShippedObjects } from '../../../inputs/operands/shipped.js';
import { WATCHES_FILE } from '../../../inputs/operands/watches.js';
import { MENTIONS_ID } from '../../../k8s/id-fields.js';
import { isRecord, nameOf, refOf, titleOf } from '../../../k8s/object.js';
import { isOfKind } from '../../../simulate/own-kinds.js';
import type { Judgement } from '../judgement.js';
import type { Finder } from './finder.js';
import { distanceTo, reconciledKinds } from './reconciled-kinds.js';

/** Where operator-sdk puts samples today, and where it used to. */
const SCAFFOLDED = [/(?:^|\/)config\/[\w-]*samples\//, /(?:^|\/)deploy\/(?:.*[/_.-])?cr\.ya?ml$/];
const EXAMPLE =
  /(?:^|[/_-])(?:examples?|samples?|docs?|documentation|demos?|tutorials?|contrib|molecule|dev)(?:[_-][^/]*)?\//i;
const PLAIN = /\b(?:minimal|minimum|basic|simple(?:st)?|default|hello|quick-?start|base)\b/i;

/** One that says it is plain comes first, then the one with the shorter name, which variants add to, then the smaller. */
function plainestFirst(manifests: readonly Manifest[]): Manifest[] {
  const measure = memoize((manifest: Manifest): number[] => {
    const file = fileOfManifest(manifest);
    const words = `${file.split('/').slice(-2).join(' ')} ${nameOf(manifest.object)}`.replaceAll('_', ' ');
    const steps = [file.split('/').length, posix.basename(file).split(/[_-]/).length];
    return [Number(!PLAIN.test(words)), ...steps, JSON.stringify(manifest.object).length];
  });
  return manifests.toSorted(
    (a, b) =>
      measure(a)
        .map((value, index) => value - measure(b)[index]!)
        .find(Boolean) ?? 0,
  );
}

/** Only these read a sample for more than its IDs. */
const hasOperatorCode = (project: Project): Promise<boolean> =>
  Promise.resolve(project.named(/^go\.mod$/).length + project.named(WATCHES_FILE).length > 0);

async function offeredBy({ expanded: { bundle } }: Judgement, project: Project): Promise<Manifest[]> {
  const written = bundle?.csv.object.metadata.annotations?.['alm-examples'];
  if (!bundle || !written || !(MENTIONS_ID.test(written) || (await project.once(hasOperatorCode)))) return [];
  return (await import('../../../inputs/operands/alm-examples.js')).almExamplesOf(bundle.csv);
}

/** What a kustomization only passed on has its lines in the file. */
function asWritten(rendered: Manifest, written: readonly Manifest[]): Manifest {
  const isTwin = (each: Manifest): boolean =>
    fileOfManifest(each) === fileOfManifest(rendered) && sameValue(each.object.spec, rendered.object.spec);
  return written.find(isTwin) ?? rendered;
}

const renderings = memoize((_: FoundFile) => new Map<string, Promise<Manifest[]>>());

/** With its own values. A chart that does not render is an install as well, and is reported as that. */
function renderedBy(found: FoundFile, { expanded: { namespace, settings } }: Judgement): Promise<Manifest[]> {
  const release = settings.releases.at(-1)!;
  return ensure(renderings(found), `${release} ${namespace}`, async () => {
    const chart = await (await import('../../../inputs/helm/chart.js')).readChart(found.name, found.path);
    if ('message' in chart) return [];
    const { renderedOnce } = await import('../../../inputs/helm/rendered-once.js');
    const request = { release, namespace, name: 'demo', values: [], set: [], allowNetwork: false };
    return (await renderedOnce(chart, request)).manifests;
  });
}

/** Finds the custom resources that a project ships for the kinds that an install reconciles. */
export const samplesFinder: Finder = {
  async find(judgement, project) {
    const kinds = await reconciledKinds(judgement, project);
    if (kinds.length === 0) return undefined;
    const { install } = judgement.expanded;
    const shipped = await project.once(ShippedObjects.of);
    const offered = await offeredBy(judgement, project);
    const isExample = (manifest: Manifest): boolean => EXAMPLE.test(nameWithin(project, fileOfManifest(manifest)));
    const nearestFirst = (a: Manifest, b: Manifest): number =>
      distanceTo(judgement, fileOfManifest(a)) - distanceTo(judgement, fileOfManifest(b));
    const kindNames = new Set(kinds.map(({ kind }) => kind));
    const manifests = judgement.expanded.manifests.filter(({ object }) => kindNames.has(object.kind));
    if (offered.length + manifests.length === 0 && !kinds.some(({ kind }) => shipped.has(kind))) return undefined;
    const hasCode = await project.once(hasOperatorCode);
    const byKind: { samples: Manifest[]; uses: number }[] = [];
    for (const kind of kinds) {
      // Without a name it is a patch, or the configuration file of a program.
      const isSample = ({ object }: Manifest): boolean => isOfKind(object, kind) && nameOf(object) !== '';
      const written = plainestFirst((await shipped.written(kind.kind)).filter(isSample));
      const rendered: Manifest[] = [];
      const charts = hasCode ? shipped.chartsWith(kind.kind) : [];
      for (const chart of charts.filter(({ name }) => name !== install.name))
        if (!EXAMPLE.test(`${nameWithin(project, chart.name)}/`))
          rendered.push(...(await renderedBy(chart, judgement)));
      const found = [
        ...manifests
          .filter((each) => each.origin.document.isRendered && isSample(each))
          .map((each) => asWritten(each, written)),
        ...offered,
        ...SCAFFOLDED.flatMap((layout) => written.filter((each) => layout.test(fileOfManifest(each)))).sort(
          nearestFirst,
        ),
        ...[...written, ...manifests, ...rendered].filter((each) => isSample(each) && !isExample(each)),
      ].filter(isSample);
      const samples = found.length > 0 ? found : written.filter(({ object }) => isRecord(object.spec)).slice(0, 1);
      byKind.push({ samples, uses: written.length });
    }
    // The kind that a project writes most often is its main one.
    const samples = uniqueBy(
      byKind.toSorted((a, b) => b.uses - a.uses).flatMap((each) => each.samples),
      (each) => `${fileOfManifest(each)} ${titleOf(refOf(each.object))}`,
    );
    return samples.length > 0 ? { settings: { samples } } : undefined;
  },
};
