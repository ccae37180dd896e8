import { dirname, join, posix } from 'node:path';
import { groupBy } from '../../core/collections.js';
import type { FoundFile } from '../../core/input.js';
import type { Place } from '../../core/manifest.js';
import { readText } from '../../host/file-text.js';
import { isRecord } from '../../k8s/object.js';
import type { Project } from '../discovery/project.js';
import { CHART_FILE } from '../helm/names.js';
import { documentsIn } from '../parsing/extract.js';
import { isScalar, scalarAt } from '../parsing/rendered.js';

/** What Ansible runs for a resource. Each is as written: a name, or a path within the operator's image. */
export interface AnsibleRun {
  role?: string;
  playbook?: string;
  vars: Record<string, unknown>;
}

/** An entry of the `watches.yaml` of operator-sdk's Helm and Ansible operators, with their defaults. */
export interface Watch extends AnsibleRun {
  group: string;
  version: string;
  kind: string;
  /** As written. Unset for Ansible. */
  chart?: string;
  overrideValues: Record<string, string>;
  finalizer?: AnsibleRun & { name: string };
  watchDependentResources: boolean;
  snakeCaseParameters: boolean;
  manageStatus: boolean;
  /** The folder of `watches.yaml`, which stands for the operator's working directory. */
  folder: FoundFile;
  place: Place;
}

export const WATCHES_FILE = /^watches(?:[-_][\w-]+)?\.ya?ml$/;
const FOR_OPENSHIFT = /[-_](?:openshift|ocp|os)\b[^/]*$/;

const recordOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});

function runOf(entry: Record<string, unknown>): AnsibleRun {
  const [role, playbook] = ['role', 'playbook'].map((key) => scalarAt(entry, key) || undefined);
  return { role, playbook, vars: recordOf(entry.vars) };
}

function watchOf(entry: Record<string, unknown>, folder: FoundFile, place: Place): Watch | undefined {
  const { finalizer } = entry;
  const overrides = Object.entries(recordOf(entry.overrideValues));
  const watch: Watch = {
    group: scalarAt(entry, 'group'),
    version: scalarAt(entry, 'version'),
    kind: scalarAt(entry, 'kind'),
    chart: scalarAt(entry, 'chart') || undefined,
    ...runOf(entry),
    overrideValues: Object.fromEntries(overrides.map(([key, value]) => [key, isScalar(value) ? String(value) : ''])),
    finalizer: isRecord(finalizer) ? { name: scalarAt(finalizer, 'name'), ...runOf(finalizer) } : undefined,
    watchDependentResources: entry.watchDependentResources !== false,
    snakeCaseParameters: entry.snakeCaseParameters !== false,
    manageStatus: entry.manageStatus !== false,
    folder,
    place,
  };
  return watch.version && watch.kind && (watch.chart ?? watch.role ?? watch.playbook) ? watch : undefined;
}

/** The entries of each `watches.yaml` of a project. Ask through `project.once`. */
export async function readWatches(project: Project): Promise<Watch[]> {
  const watches: Watch[] = [];
  // A project may have one for each platform.
  const rankOf = ({ name }: FoundFile): number => name.length + (FOR_OPENSHIFT.test(name) ? 0 : 1000);
  const files = [...groupBy(project.named(WATCHES_FILE), ({ path }) => dirname(path)).values()].map((same) =>
    same.reduce((best, each) => (rankOf(each) < rankOf(best) ? each : best)),
  );
  for (const { name, path, reach } of files) {
    const [document] = documentsIn(name, await readText(name, path)).documents;
    if (!Array.isArray(document?.value)) continue;
    const folder = { name: posix.dirname(name), path: dirname(path), reach };
    for (const [index, entry] of document.value.entries()) {
      const watch = watchOf(recordOf(entry), folder, { document: document.source, path: [index] });
      if (watch) watches.push(watch);
    }
  }
  return watches;
}

/**
 * Where the project keeps what a watch names by its path in the image, such as `/opt/helm/helm-charts/pot`: the longest
 * end of the path that is below the watch's folder. With `marker`, it is a folder that holds a file of that name.
 */
export function foundAt(project: Project, { folder }: Watch, written: string, marker = ''): FoundFile | undefined {
  const steps = posix.normalize(written).split('/').filter(Boolean);
  for (const start of steps.keys()) {
    const rest = steps.slice(start);
    const wanted = join(folder.path, ...rest, marker);
    if (project.files.some(({ path }) => path === wanted))
      return { name: posix.join(folder.name, ...rest), path: join(folder.path, ...rest), reach: 'walked' };
  }
  return undefined;
}

export function chartOf(project: Project, watch: Watch): FoundFile | undefined {
  return watch.chart === undefined ? undefined : foundAt(project, watch, watch.chart, CHART_FILE);
}
