import { join, resolve } from 'node:path';
import { type FieldPath, valueAt } from '../../model/field-path.js';
import { readDocuments } from '../../yaml/read.js';
import { realPathOf, statsOf } from '../paths.js';
import { leavesOf, scalarAt } from '../rendered.js';

/** `data` is what a generator puts in a ConfigMap or Secret, and a `plugin` is a transformer's settings. */
export type Role = 'resource' | 'patch' | 'plugin' | 'data' | 'chart' | 'other';

/** Something outside a kustomization's own text that Kustomize would read. */
export interface Reference {
  role: Role;
  /** Where the kustomization says so. */
  field: FieldPath;
  entry: string;
  /** Absolute, with links left as they are. */
  path: string;
  found: 'file' | 'folder' | 'remote' | 'missing';
}

const ROLES: readonly [field: RegExp, role: Role][] = [
  [/^(?:resources|bases|components)\.\d+$/, 'resource'],
  [/^patchesStrategicMerge\.\d+$|^patches(?:Json6902)?\.\d+(?:\.path)?$/, 'patch'],
  [/^(?:transformers|generators|validators)\.\d+$/, 'plugin'],
  [/^(?:configMap|secret)Generator\.\d+\.(?:env|(?:envs|files)\.\d+)$/, 'data'],
  [/^(?:crds|configurations)\.\d+$|^(?:openapi|replacements\.\d+)\.path$/, 'other'],
  [/^helmCharts\.\d+\.(?:valuesFile|additionalValuesFiles\.\d+)$/, 'other'],
];

/** The fields in which the settings of Kustomize's built-in plugins name files. */
const PLUGIN_FILE =
  /^(?:path|env|targetFilePath|valuesFile|(?:paths|files|envs|additionalValuesFiles)\.\d+|replacements\.\d+\.path)$/;
const URL = /^(?:git::|gh:|[a-z+]+:\/\/|[\w.-]+@[\w.-]+[:/]|github\.com[:/])/i;
const HOST_AND_PATH = /^[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?::\d+)?\/.+\//i;

export function isInline(entry: string): boolean {
  return /\n|: /.test(entry) || entry.startsWith('{');
}

function referenceTo(folder: string, written: string, field: FieldPath, role: Role): Reference {
  // A generator's file may be given a key, as in `key=path`.
  const entry = role === 'data' && !URL.test(written) ? written.slice(written.indexOf('=') + 1) : written;
  const path = resolve(folder, entry);
  const stats = statsOf(path);
  const local = stats?.isDirectory() ? 'folder' : stats?.isFile() ? 'file' : 'missing';
  const isRemote = URL.test(entry) || (local === 'missing' && HOST_AND_PATH.test(entry));
  return { role, field, entry, path, found: isRemote ? 'remote' : local };
}

/** What the settings of plugins name. A remote one is put down to the entry that lists the plugin. */
export function pluginReferences(folder: string, text: string, field: FieldPath): Reference[] {
  return readDocuments('', text)
    .documents.flatMap(({ value }) => [...leavesOf(value)])
    .filter(({ path, value }) => PLUGIN_FILE.test(path.join('.')) && !isInline(String(value)))
    .map(({ path, value }) => referenceTo(folder, String(value), field, path[0] === 'files' ? 'data' : 'other'))
    .filter(({ found }) => found === 'file' || found === 'remote');
}

/** The YAML that a kustomization holds as text: patches, and the settings of plugins. */
export function inlineTextsOf(kustomization: unknown): string[] {
  return [...leavesOf(kustomization)].flatMap(({ path, value }) =>
    typeof value === 'string' && /^(?:patches\w*|transformers|generators|validators)$/.test(String(path[0]))
      ? value
      : [],
  );
}

/** Kustomize pulls a chart unless it lies in the chart home already. */
function chartReferences(folder: string, kustomization: unknown): Reference[] {
  const charts = valueAt(kustomization, ['helmCharts']);
  const home = valueAt(kustomization, ['helmGlobals', 'chartHome']);
  return (Array.isArray(charts) ? charts : []).map((chart: unknown, index) => {
    const [name = '', repo, version] = ['name', 'repo', 'version'].map((key) => scalarAt(chart, key));
    const entry = join(typeof home === 'string' ? home : 'charts', repo && version ? `${name}-${version}` : '', name);
    const path = resolve(folder, entry);
    const found = statsOf(realPathOf(path))?.isDirectory() ? 'folder' : repo ? 'remote' : 'missing';
    return { role: 'chart', field: ['helmCharts', index], entry, path, found };
  });
}

export function referencesOf(folder: string, kustomization: unknown): Reference[] {
  const references = [...leavesOf(kustomization)].flatMap(({ path, value }) => {
    const role = ROLES.find(([field]) => field.test(path.join('.')))?.[1];
    if (!role || typeof value !== 'string' || value === '') return [];
    if (!isInline(value)) return referenceTo(folder, value, path, role);
    return role === 'plugin' ? pluginReferences(folder, value, path) : [];
  });
  return [...references, ...chartReferences(folder, kustomization)];
}
