// Where a HelmRelease's chart is, and which values files the source controller packs into it.
import type { ChartSource, DeployContext, UnknownSource, ValuesLayer } from '../../../core/deployed.js';
import { cleanPath, copiesOf } from './artifacts.js';
import type { Part } from './fields.js';
import { referent } from './references.js';
import { locate, missingSource, SOURCE_GROUP } from './sources.js';

type Found = Pick<ChartSource, 'chart' | 'values' | 'replacesDefaults'> | UnknownSource;

/** Takes a HelmChart's spec, or the template of one in a HelmRelease. */
function chartOfSpec(spec: Part, context: DeployContext): Found {
  const ref = spec.at('sourceRef');
  const name = spec.text('chart');
  if (!name)
    return spec.unknown(
      'it names no chart',
      'set chart.spec.chart or chartRef, or give the overlay that does as a path',
    );
  const isOptional = spec.isOn('ignoreMissingValuesFiles');
  const files = [spec.at('valuesFile'), ...spec.items('valuesFiles')].filter((file) => file.text());
  const replacesDefaults = files.length > 0;

  if (ref.text('kind') === 'HelmRepository') {
    const repository = referent(ref, SOURCE_GROUP, context)?.text('url');
    if (!repository) return missingSource(ref);
    const values = files.map((file): ValuesLayer => {
      return { type: 'file', path: cleanPath(file.text()!), isInChart: true, isOptional, at: file.place };
    });
    return { chart: { repository, name, version: spec.text('version') }, values, replacesDefaults };
  }
  const found = locate(ref, name, context);
  if (found.type === 'unknown') return found;
  const values: ValuesLayer[] = [];
  for (const file of files) {
    const located = locate(ref, file.text()!, context);
    if (located.type === 'located') values.push({ type: 'file', path: located.path, at: file.place });
    else if (!isOptional) return { ...located, at: file.place };
  }
  return { chart: { path: found.path }, values, replacesDefaults: values.length > 0 };
}

function chartOfImage(source: Part): Found {
  const [, repository, name] = /^(oci:\/\/.+)\/([^/]+)\/?$/.exec(source.text('url') ?? '') ?? [];
  if (!repository || !name) return source.unknown('its url names no chart', 'write it as oci://HOST/PATH/NAME');
  const digest = source.text('ref', 'digest');
  // A tag cannot hold a plus sign, so Helm pushes one as an underscore.
  const version = source.text('ref', 'semver') ?? source.text('ref', 'tag')?.replace('_', '+');
  return { chart: digest ? { repository, name: `${name}@${digest}` } : { repository, name, version }, values: [] };
}

/** An artifact is one chart, into whose `values.yaml` other files may be merged. */
function chartOfArtifact(ref: Part, context: DeployContext): Found {
  const copies = copiesOf(ref, context);
  if (!copies) return missingSource(ref);
  const [first, ...merged] = copies;
  if (!first || !merged.every(({ to, isMerged }) => isMerged && to.endsWith('values.yaml') && to.split('/').length < 3))
    return ref.unknown('its artifact is more than a chart and values', 'give the chart as a path, with its values');
  const image = first.source.text('kind') === 'OCIRepository' && referent(first.source, SOURCE_GROUP, context);
  const found = image ? chartOfImage(image) : locate(first.source, first.from, context);
  if ('reason' in found) return found;
  const values: ValuesLayer[] = [];
  for (const { source, from, part } of merged) {
    const located = locate(source, from, context);
    if (located.type === 'unknown') return located;
    values.push({ type: 'file', path: located.path, at: part.place });
  }
  return { chart: 'chart' in found ? found.chart : { path: found.path }, values };
}

export function chartOf(release: Part, context: DeployContext): Found {
  const ref = release.at('chartRef');
  if (!ref.map()) return chartOfSpec(release.at('chart', 'spec'), context);
  if (ref.text('kind') === 'ExternalArtifact') return chartOfArtifact(ref, context);
  const source = referent(ref, SOURCE_GROUP, context);
  if (!source) return missingSource(ref);
  return ref.text('kind') === 'HelmChart' ? chartOfSpec(source, context) : chartOfImage(source);
}
