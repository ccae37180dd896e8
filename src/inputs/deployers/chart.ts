import { ensure } from '../../core/collections.js';
import type { ChartSource, ValuesLayer } from '../../core/deployed.js';
import type { InputError } from '../../core/install.js';
import { decode } from '../../host/file-text.js';
import { realPathOf, statsOf } from '../../host/paths.js';
import { toYaml } from '../../yaml/write.js';
import { apisOf } from '../helm/capabilities.js';
import { type Chart, chartFromArchive, readChart, selfAndSubcharts } from '../helm/chart.js';
import { pullChart } from '../helm/dependencies.js';
import { loadChart } from '../helm/installs.js';
import { fileIn } from '../helm/names.js';
import type { ChartRequest } from '../helm/render.js';
import { readValuesFiles, type ValuesFile } from '../helm/values.js';
import type { Why } from '../parsing/unjudged.js';
import { resultOf, type SourceOptions, type SourceResult, whyUnread } from './source.js';

type Remote = Extract<ChartSource['chart'], { repository: string }>;
type SetLayer = Extract<ValuesLayer, { type: 'set' }>;

/** Of each remote chart, the archive. Many clusters install the same one. */
export type Pulled = Map<string, ReturnType<typeof pullChart>>;

const REMOTE: Why = { reason: 'its chart is in a remote repository', help: 'pass --allow-network or --pull' };
const NOT_PULLED: Why = {
  reason: 'its chart could not be pulled',
  help: 'run "helm pull" on it to see why; a private repository needs "helm repo add" or "helm registry login"',
};

async function pulledChart(
  remote: Remote,
  { mayPull }: SourceOptions,
  pulled: Pulled,
): Promise<Chart | InputError | Why> {
  if (!mayPull) return REMOTE;
  // Anything else would be an alias of the user's, or a path on this machine.
  if (!/^(?:https?|oci):\/\//.test(remote.repository)) return NOT_PULLED;
  const file = await ensure(pulled, JSON.stringify(remote), () =>
    pullChart({ ...remote, version: remote.version ?? '' }),
  );
  return file ? chartFromArchive(file.fileName, file.archive) : NOT_PULLED;
}

/** What `--set` makes of a key and a value that are neither lists nor in one. */
function asValues({ key, value, isString }: SetLayer): unknown {
  const typed = !isString && /^(?:true|false|null|0|-?[1-9]\d*)$/.test(value) ? (JSON.parse(value) as unknown) : value;
  const steps = key.split(/(?<!\\)\./).map((step) => step.replaceAll(/\\(.)/g, '$1'));
  return steps.reduceRight((inner, step) => ({ [step]: inner }), typed);
}

type Given = Pick<ChartRequest, 'values' | 'set' | 'setString'>;

async function valuesOf(
  layers: readonly ValuesLayer[],
  chart: Chart,
  options: SourceOptions,
): Promise<Given | SourceResult> {
  const [values, flags]: [ValuesFile[], SetLayer[]] = [[], []];
  const lastMap = layers.findLastIndex(({ type }) => type !== 'set');
  for (const [index, layer] of layers.entries()) {
    if (layer.type === 'file' && layer.isInChart) {
      const content = chart.files.get(layer.path);
      if (content) values.push({ name: fileIn(chart.location, layer.path), text: decode(content) });
      else if (!layer.isOptional) return { reason: `its chart has no ${layer.path}`, help: 'correct the path' };
    } else if (layer.type === 'file') {
      if (layer.isOptional && !statsOf(layer.path)) continue;
      const why = whyUnread(layer.path, { ...options, isExcluded: () => false });
      if (why) return why;
      options.take(realPathOf(layer.path));
      const read = await readValuesFiles([options.repository.nameOf(layer.path)]);
      if (read.problems.length > 0) return { problems: read.problems };
      values.push(...read.values);
    } else if (layer.type === 'set' && ((index > lastMap && !layer.isSecret) || layer.key.includes('['))) {
      // Helm lets its flags win over all files, and other users of the machine can read a command line.
      flags.push(layer);
    } else {
      const text = toYaml(layer.type === 'set' ? asValues(layer) : layer.values);
      values.push({ name: layer.at.document.file, text, root: layer.at });
    }
  }
  const flagsOf = (isString: boolean): string[] =>
    flags.filter((each) => Boolean(each.isString) === isString).map(({ key, value }) => `${key}=${value}`);
  return { values, set: flagsOf(false), setString: flagsOf(true) };
}

export async function chartOf(
  { chart: wanted }: ChartSource,
  options: SourceOptions,
  pulled: Pulled,
): Promise<Chart | InputError | Why> {
  if (!('path' in wanted)) return pulledChart(wanted, options, pulled);
  const why = whyUnread(wanted.path, options);
  if (why) return why;
  const path = realPathOf(wanted.path);
  options.take(path);
  return readChart(options.repository.nameOf(wanted.path), path);
}

/** Renders a chart for each release. The deployer fixes its namespace, so no other is tried. */
export async function loadChartSource(
  source: ChartSource,
  options: SourceOptions,
  pulled: Pulled,
): Promise<SourceResult> {
  const chart = await chartOf(source, options, pulled);
  if ('reason' in chart) {
    for (const layer of source.values) if (layer.type === 'file') options.take(realPathOf(layer.path));
    return chart;
  }
  if ('message' in chart) return { problems: [chart] };
  const given = await valuesOf(source.values, chart, options);
  if (!('values' in given)) return given;
  for (const { folder, files } of selfAndSubcharts(chart)) {
    if (folder) options.take(folder);
    for (const path of source.skipsCrds ? files.keys() : []) if (path.startsWith('crds/')) files.delete(path);
  }
  if (source.replacesDefaults) chart.files.delete('values.yaml');
  const requests = options.releases.map((release) => ({
    ...given,
    release,
    namespace: options.namespace,
    name: source.releaseName,
    allowNetwork: options.allowNetwork,
    clusterApis: apisOf(options.clusterKindsOn?.(release) ?? []),
  }));
  const result = resultOf(await loadChart(chart, requests, options.forRights), 'helm');
  if (!('install' in result)) return result;
  const readOnly = 'its values are those of its deployer; change them there';
  return { install: { ...result.install, openEditor: undefined, readOnly } };
}
