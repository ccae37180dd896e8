import { join } from 'node:path';
import type { InputError } from '../../core/install.js';
import { shellWord } from '../../core/phrases.js';
import { host } from '../../host/host.js';
import { withFiles } from '../../host/programs.js';
import { valueAt } from '../../k8s/field-path.js';
import { scalarAt } from '../parsing/rendered.js';
import { type Chart, chartFromArchive, type Dependency, readChartFile, selfAndSubcharts } from './chart.js';
import { fileIn } from './names.js';
import { helmPull } from './oci.js';

export interface RemoteChart {
  name: string;
  repository: string;
  version: string;
  /** Whether a version that is not yet released counts as the newest. */
  isDevel?: boolean;
}

/** Downloads a chart's archive. Helm has no plugins here, so a repository's scheme cannot choose a program to run. */
export function pullChart({
  name,
  repository,
  version,
  isDevel,
}: RemoteChart): Promise<{ fileName: string; archive: Buffer } | undefined> {
  const alias = /^(?:@|alias:)(.+)/.exec(repository)?.[1];
  const prefix = repository.startsWith('oci://') ? repository.replace(/\/$/, '') : alias;
  const chart = prefix ? ['--', `${prefix}/${name}`] : [`--repo=${repository}`, '--', name];
  const pull = async (cwd: string, cacheFolder: string): ReturnType<typeof pullChart> => {
    // An alias is looked up in the user's own cache.
    const cache = alias ? [] : [`--repository-cache=${cacheFolder}`];
    const args = [`--version=${version}`, ...(isDevel ? ['--devel'] : []), ...cache, ...chart];
    const registry = /^oci:\/\/([^/]+)/.exec(repository)?.[1];
    const [file] = 'failure' in (await helmPull(args, cwd, registry)) ? [] : host().list(cwd);
    return file && { fileName: file.name, archive: host().read(join(cwd, file.name)) };
  };
  return withFiles(new Map(), (cwd) => withFiles(new Map(), (cacheFolder) => pull(cwd, cacheFolder)));
}

function isRemote({ repository }: Dependency): boolean {
  return repository !== '' && !repository.startsWith('file://');
}

function ownerOf(root: Chart, dependency: Dependency): Chart {
  return selfAndSubcharts(root).find(({ dependencies }) => dependencies.includes(dependency)) ?? root;
}

function lockedVersion(owner: Chart, { name, version }: Dependency): string {
  const lock = readChartFile(owner, owner.files.has('Chart.lock') ? 'Chart.lock' : 'requirements.lock').document;
  const entries = valueAt(lock?.value, ['dependencies']);
  const locked: unknown[] = Array.isArray(entries) ? entries.filter((entry) => scalarAt(entry, 'name') === name) : [];
  return (locked.length === 1 && scalarAt(locked[0], 'version')) || version;
}

/** Downloads a remote dependency into the chart in memory, and says whether that worked. */
export async function fetchDependency(root: Chart, dependency: Dependency): Promise<boolean> {
  if (!isRemote(dependency)) return false;
  const owner = ownerOf(root, dependency);
  const pulled = await pullChart({ ...dependency, version: lockedVersion(owner, dependency) });
  const chart = pulled && (await chartFromArchive(fileIn(owner.location, 'charts', pulled.fileName), pulled.archive));
  if (chart && 'files' in chart && chart.name === dependency.name) dependency.chart = chart;
  return dependency.chart !== undefined;
}

/** Says what to do about an enabled dependency that is not there. It leaves out the URL, which may hold a password. */
export async function missingProblem(
  root: Chart,
  dependency: Dependency,
  { allowNetwork, isFatal }: { allowNetwork: boolean; isFatal: boolean },
): Promise<InputError> {
  const { writtenAt } = await import('../editing/written-at.js');
  const { file, line, column } = writtenAt(dependency.place).position;
  const owner = ownerOf(root, dependency);
  const title = isFatal
    ? `the chart ${root.location} cannot be rendered without ${dependency.key}`
    : `the chart ${root.location} was judged without ${dependency.key}`;
  const build = `"helm dependency build ${shellWord(owner.location)}"`;
  const disable =
    owner === root && dependency.condition
      ? `, or turn it off with --set ${shellWord(`${dependency.condition}=false`)}`
      : '';
  const problem = { file, line, column, title };
  if (!isRemote(dependency)) {
    return {
      ...problem,
      message: 'the dependency is neither in charts/ nor at a file:// path',
      help: `mend its name or repository${disable}`,
    };
  }
  if (allowNetwork) return { ...problem, message: 'the dependency could not be fetched', help: `${build} shows why` };
  const help = `pass --allow-network, or run ${build} first${disable}`;
  return { ...problem, severity: 'warning', message: 'the dependency is remote, and not in charts/', help };
}
