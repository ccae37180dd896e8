import { isAbsolute, join, posix, resolve } from 'node:path';
import { unique } from '../../core/collections.js';
import type { InputError } from '../../core/install.js';
import type { Place } from '../../core/manifest.js';
import type { Budget } from '../../host/archive/tar.js';
import { checkedTreeOf, mayInclude, OUTSIDE_TREE } from '../../host/checked-tree.js';
import { decode, diskProblem, textOf } from '../../host/file-text.js';
import { host } from '../../host/host.js';
import { nameOfPath, realPathOf, statsOf } from '../../host/paths.js';
import { isRecord } from '../../k8s/object.js';
import type { ReadDocument } from '../../yaml/read.js';
import { documentsIn } from '../parsing/extract.js';
import { scalarAt } from '../parsing/rendered.js';
import {
  chartBudget,
  type ChartFiles,
  MAX_CHART_BYTES,
  NOT_A_CHART,
  NOT_A_CHART_OR_TOO_LARGE,
  readChartFolder,
  takeFolder,
  unpackChart,
} from './chart-files.js';
import { CHART_FILE, fileIn } from './names.js';

/** A chart in memory, with its dependencies as far as they can be had. */
export interface Chart {
  /** Its folder or archive, as reports name it. */
  location: string;
  /** The real path of its folder, if it has one. */
  folder?: string;
  name: string;
  version: string;
  isLibrary: boolean;
  /** Without `charts/`. */
  files: ChartFiles;
  /** What lies in `charts/`. */
  bundled: Chart[];
  dependencies: Dependency[];
  /** The file that lists them, and its content. */
  listing: { path: string; value: Record<string, unknown> };
}

export interface Dependency {
  name: string;
  /** The key of its values: its alias, or else its name. */
  key: string;
  version: string;
  repository: string;
  /** The first value of its `condition`. */
  condition: string;
  place: Place;
  /** Unset while it is neither bundled, at a `file://` path nor fetched. */
  chart?: Chart;
}

const MAX_SUBCHART_DEPTH = 20;

/** What a chart takes over from those that it is part of. */
interface Lineage {
  folders: readonly string[];
  depth: number;
  budget: Budget;
}

const atTop = (): Lineage => ({ folders: [], depth: 0, budget: chartBudget() });

/** The first document of one of a chart's own YAML files. */
export function readChartFile(
  { location, files }: Pick<Chart, 'location' | 'files'>,
  path: string,
): { document?: ReadDocument; problem?: InputError } {
  const file = fileIn(location, path);
  const { documents, problems } = documentsIn(file, textOf(file, files.get(path) ?? Buffer.alloc(0)));
  return { document: documents[0], problem: problems[0] };
}

async function readBundled(
  location: string,
  files: ChartFiles,
  folder: string | undefined,
  above: Lineage,
): Promise<Chart[] | InputError> {
  const charts: Chart[] = [];
  for (const entry of unique([...files.keys()].map((path) => path.split('/')[0]!))) {
    const archive = entry.endsWith('.tgz') ? files.get(entry) : undefined;
    if (/^[._]/.test(entry) || !(archive || files.has(`${entry}/${CHART_FILE}`))) continue;
    const at = fileIn(location, 'charts', entry);
    const chart = archive
      ? await chartFromArchive(at, archive, above)
      : await chartOf(at, takeFolder(files, entry), folder && join(folder, 'charts', entry), above);
    if ('message' in chart) return chart;
    charts.push(chart);
  }
  return charts;
}

async function readLocal(
  { location, folder }: Chart,
  repository: string,
  above: Lineage,
): Promise<Chart | InputError | undefined> {
  if (!folder || !repository.startsWith('file://')) return undefined;
  const written = repository.slice('file://'.length);
  const path = realPathOf(resolve(folder, written));
  if (above.folders.includes(path) || !statsOf(join(path, CHART_FILE))) return undefined;
  if (!mayInclude(checkedTreeOf(realPathOf(folder)), path))
    return {
      file: fileIn(location, CHART_FILE),
      ...OUTSIDE_TREE,
      message: `of a file:// dependency, ${OUTSIDE_TREE.message}`,
    };
  return readChart(nameOfPath(isAbsolute(written) ? written : posix.join(location, written)), path, above);
}

async function chartOf(
  location: string,
  files: ChartFiles,
  folder: string | undefined,
  above: Lineage,
): Promise<Chart | InputError> {
  if (above.depth > MAX_SUBCHART_DEPTH) {
    const message = `subcharts are nested deeper than the limit of ${MAX_SUBCHART_DEPTH} levels`;
    return { file: location, message, help: 'list it as a dependency of a chart further up' };
  }
  const metadata = readChartFile({ location, files }, CHART_FILE);
  const requirements = readChartFile({ location, files }, 'requirements.yaml');
  const problem = metadata.problem ?? requirements.problem ?? readChartFile({ location, files }, 'values.yaml').problem;
  if (problem) return problem;
  const name = scalarAt(metadata.document?.value, 'name');
  const listing = requirements.document ?? metadata.document;
  if (!name || !listing || !isRecord(listing.value)) {
    return {
      file: fileIn(location, CHART_FILE),
      message: 'the chart has no name',
      help: 'give it a name and a version',
    };
  }
  const lineage = { ...above, folders: above.folders.concat(folder ?? []), depth: above.depth + 1 };
  const bundled = await readBundled(location, takeFolder(files, 'charts'), folder, lineage);
  if (!Array.isArray(bundled)) return bundled;
  const chart: Chart = {
    location,
    folder,
    name,
    version: scalarAt(metadata.document?.value, 'version'),
    isLibrary: scalarAt(metadata.document?.value, 'type') === 'library',
    files,
    bundled,
    dependencies: [],
    listing: { path: requirements.document ? 'requirements.yaml' : CHART_FILE, value: listing.value },
  };

  const entries: unknown[] = Array.isArray(listing.value.dependencies) ? listing.value.dependencies : [];
  for (const [index, entry] of entries.entries()) {
    const [wanted, version, repository] = [
      scalarAt(entry, 'name'),
      scalarAt(entry, 'version'),
      scalarAt(entry, 'repository'),
    ];
    const namesakes = bundled.filter((other) => other.name === wanted);
    const found =
      namesakes.find((other) => other.version === version) ??
      namesakes[0] ??
      (await readLocal(chart, repository, lineage));
    if (found && 'message' in found) return found;
    chart.dependencies.push({
      name: wanted,
      key: scalarAt(entry, 'alias') || wanted,
      version,
      repository,
      condition: scalarAt(entry, 'condition').split(',')[0]!.trim(),
      place: { document: listing.source, path: ['dependencies', index, 'name'] },
      chart: found?.name === wanted ? found : undefined,
    });
  }
  return chart;
}

export async function chartFromArchive(
  location: string,
  archive: Buffer,
  above = atTop(),
): Promise<Chart | InputError> {
  const files = await unpackChart(location, archive, above.budget);
  return files instanceof Map ? chartOf(location, files, undefined, above) : files;
}

/** Reads a chart's folder or archive, and the `file://` dependencies that it has not built. */
export async function readChart(location: string, path: string, above = atTop()): Promise<Chart | InputError> {
  const stats = statsOf(path);
  if (stats?.isDirectory()) {
    const files = readChartFolder(location, path, above.budget);
    return files instanceof Map ? chartOf(location, files, path, above) : files;
  }
  if (!stats?.isFile()) return { file: location, ...NOT_A_CHART };
  if (stats.size > MAX_CHART_BYTES) return { file: location, ...NOT_A_CHART_OR_TOO_LARGE };
  try {
    return await chartFromArchive(location, host().read(path), above);
  } catch (error) {
    return diskProblem(location, error);
  }
}

export function subchartsOf({ bundled, dependencies }: Chart): Chart[] {
  return unique([...bundled, ...dependencies.flatMap(({ chart }) => chart ?? [])]);
}

export function selfAndSubcharts(chart: Chart): Chart[] {
  return [chart, ...subchartsOf(chart).flatMap(selfAndSubcharts)];
}

/** The subchart that Helm calls by this name, or the dependency if that is missing. */
export function subchartAt(chart: Chart, key: string): Chart | Dependency | undefined {
  const dependency = chart.dependencies.find((each) => each.key === key);
  return dependency ? (dependency.chart ?? dependency) : chart.bundled.find(({ name }) => name === key);
}

/** What a path in Helm's output, such as `app/charts/db/templates/pod.yaml`, stands for. */
export function resolveSource(root: Chart, source: string): { chart: Chart; path: string } | { missing: Dependency } {
  let [chart, steps] = [root, source.split('/')];
  if (steps[0] === root.name) steps = steps.slice(1);
  while (steps[0] === 'charts') {
    const next = subchartAt(chart, steps[1] ?? '');
    if (!next) break;
    if ('repository' in next) return { missing: next };
    [chart, steps] = [next, steps.slice(2)];
  }
  return { chart, path: steps.join('/') };
}

export function templateTextOf(charts: readonly Chart[]): string {
  return charts
    .flatMap(({ files }) => [...files].filter(([path]) => path.startsWith('templates/')))
    .map(([, content]) => decode(content))
    .join('\n');
}
