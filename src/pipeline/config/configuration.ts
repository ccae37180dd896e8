import { dirname, isAbsolute, join, posix, resolve } from 'node:path';
import { unique } from '../../core/collections.js';
import { UsageError } from '../../core/usage-error.js';
import { landsIn, treeOf } from '../../host/checked-tree.js';
import { isReference, literalGlob, nameOfPath } from '../../host/paths.js';
import type { Format } from '../../report/formats.js';
import type { FailLevel } from '../options/exit-status.js';
import { type CheckOptions, type InstallOptions, overlaid, type RunOptions } from '../options/options.js';
import { readConfigFile } from './read.js';
import type { ConfigFile, InstallFlags } from './schema.js';

/** What becomes of a report. Only the command line has a use for these. */
export interface OutputSettings {
  format?: Format;
  output?: string;
  failOn?: FailLevel;
  verbose?: boolean;
  strict?: boolean;
}

export interface Configuration {
  options: RunOptions;
  output: OutputSettings;
}

function listOf<T>(value: T | T[] | undefined): T[] | undefined {
  if (value === undefined) return undefined;
  return Array.isArray(value) ? value : [value];
}

function assignmentsOf(value: InstallFlags['set'] = [], escape = (text: string): string => text): string[] {
  if (typeof value === 'string' || Array.isArray(value)) return [value].flat();
  return Object.entries(value).map(([name, content]) => `${name}=${escape(String(content))}`);
}

function pathFrom(folder: string, path: string): string {
  return isAbsolute(path) || isReference(path) ? path : join(folder, path);
}

/** A glob without a slash matches at any depth, wherever it is written. */
function globFrom(folder: string, glob: string): string {
  if (!glob.slice(0, -1).includes('/') || isAbsolute(glob)) return glob;
  return posix.join(literalGlob(resolve(folder)), glob);
}

function installOptionsOf(flags: InstallFlags, folder: string, isFound: boolean): InstallOptions {
  const pathsOf = (value: string | string[] | undefined): string[] | undefined =>
    listOf(value)?.map((path) => pathFrom(folder, path));
  // A chart can print its values, and a report cites what the cluster has. Neither may be the user's own files.
  const pathsInRepository = (key: 'values' | 'with', noun: string): string[] | undefined => {
    const paths = pathsOf(flags[key]);
    const outside = isFound && paths?.find((path) => !landsIn(path, [treeOf(folder)]));
    if (!outside) return paths;
    throw new UsageError(
      `${noun} ${outside} is outside the repository; give it with --${key}, or name the configuration with --config`,
    );
  };
  return {
    namespace: flags.namespace,
    uidRange: flags['uid-range'],
    installMode: flags['install-mode'],
    packages: listOf(flags.package),
    channel: flags.channel,
    bundleVersion: flags['bundle-version'],
    with: pathsInRepository('with', 'the path'),
    olm: flags.olm,
    as: flags.as,
    asGroups: listOf(flags['as-group']),
    operands: pathsOf(flags.operands),
    operator: flags.operator,
    images: listOf(flags.image)?.map((text) => text.replace(/[^=]*$/, (path) => pathFrom(folder, path))),
    pull: isFound ? undefined : flags.pull,
    source: flags.source && pathFrom(folder, flags.source),
    discover: flags.discover,
    params: Object.fromEntries(assignmentsOf(flags.param).map((text) => text.split(/=(.*)/s, 2) as [string, string])),
    values: pathsInRepository('values', 'the values file'),
    // In a map a value is one value, where Helm would split it at commas.
    set: assignmentsOf(flags.set, (text) => text.replaceAll(/[\\,]/g, '\\$&')),
    name: flags.name,
    ownNamespaces: listOf(flags['own-namespace']),
    allowNetwork: isFound ? undefined : flags['allow-network'],
    exclude: listOf(flags.exclude)?.map((glob) => globFrom(folder, glob)),
  };
}

function keysOf({ installs = [], ...top }: ConfigFile): string[] {
  const entries = [top, ...installs].flatMap((flags) => Object.entries(flags));
  return unique([
    ...entries.filter(([key, value]) => value !== (key === 'discover')).map(([key]) => key),
    ...(installs.length > 0 ? ['installs'] : []),
  ]);
}

/**
 * Merges the options that were given over a configuration file, and over each of its installs. A file that `isFound`
 * rather than named may be a stranger's, and cannot turn on the network.
 */
export async function configure(
  path: string,
  { config: _, ...given }: CheckOptions,
  { isFound = false } = {},
): Promise<Configuration> {
  const file = await readConfigFile(path);
  const folder = dirname(path);
  const { paths = [], installs, rules, ignore = [], ...flags } = given;
  const shared = {
    ...installOptionsOf(file, folder, isFound),
    // A cluster that is given brings its own version, which the file's list of releases was not written for.
    release: flags.cluster === undefined ? listOf(file.openshift)?.map(String) : undefined,
    cluster: file.cluster && pathFrom(folder, file.cluster),
    kinds: file.kinds,
    baseline: file.baseline && pathFrom(folder, file.baseline),
  };
  const listedInFile = (file.installs ?? []).map((entry) => {
    const own = [entry.path].flat().map((each) => pathFrom(folder, each));
    return { ...overlaid(installOptionsOf(entry, folder, isFound), flags), id: entry.id, paths: own };
  });
  const listed = installs ?? listedInFile;
  return {
    options: {
      ...overlaid(shared, flags),
      paths: paths.length > 0 || listed.length > 0 ? paths : [folder],
      installs: listed,
      rules: { ...file.rules, ...rules },
      ignore: [...(file.ignore ?? []), ...ignore],
      configuredIn: nameOfPath(path),
      found: isFound ? { given, keys: keysOf(file) } : undefined,
    },
    output: {
      format: file.format,
      output: file.output && pathFrom(folder, file.output),
      failOn: file['fail-on'],
      verbose: file.verbose,
      strict: file.strict,
    },
  };
}
