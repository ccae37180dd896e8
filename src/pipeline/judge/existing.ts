// Reads what `--with` says that the cluster already has.
import type { Package } from '../../core/catalog.js';
import { unique } from '../../core/collections.js';
import { grantsRights } from '../../core/contents.js';
import type { Skipped } from '../../core/install.js';
import { fileOfManifest, type Manifest } from '../../core/manifest.js';
import type { UnjudgedDraft } from '../../core/unjudged.js';
import { nameOfPath, STDIN_NAME } from '../../host/paths.js';
import type { LoadOptions } from '../../inputs/discovery/kind.js';
import { leftOutBy } from '../../inputs/discovery/passed-over.js';
import { loadInstalls } from '../../inputs/load.js';
import { existingTargetsOf } from '../options/existing-paths.js';
import { renderOptionsOf, type RunOptions, settingsOf } from '../options/options.js';
import { isWithin } from '../options/places.js';
import type { Target } from '../options/targets.js';
import { type Installed, installed } from './existing-install.js';

export interface Existing extends Installed {
  /** What its catalogues offer to Subscriptions. */
  packages: Package[];
  skipped: Skipped[];
  assumptions: string[];
}

/** Listed installs often share their surroundings. Of each path, the last reading is kept with its options. */
export type Readings = Map<string, { key: string; existing: Existing }>;

function joined(parts: readonly Partial<Existing>[]): Existing {
  return {
    manifests: parts.flatMap(({ manifests = [] }) => manifests),
    packages: parts.flatMap(({ packages = [] }) => packages),
    problems: parts.flatMap(({ problems = [] }) => problems),
    // The pods of others change no verdict.
    unjudged: parts.flatMap(({ unjudged = [] }) => unjudged).filter(({ holds }) => holds === 'rights'),
    skipped: parts.flatMap(({ skipped = [] }) => skipped),
    assumptions: parts.flatMap(({ assumptions = [] }) => assumptions),
  };
}

async function read({ paths, options, listed }: Target, loading: LoadOptions): Promise<Existing> {
  const settings = settingsOf({ ...options, as: undefined, asGroups: undefined });
  const parts: Partial<Existing>[] = [];
  const skipped: Skipped[] = [];
  for await (const loaded of loadInstalls({ ...loading, onCatalog: (packages) => parts.push({ packages }) })) {
    if ('skipped' in loaded && loaded.skipped.reason !== 'excluded') skipped.push(loaded.skipped);
    if ('problem' in loaded) parts.push({ problems: [loaded.problem] });
    if ('unjudged' in loaded) parts.push({ unjudged: [loaded.unjudged] });
    if (!('install' in loaded)) continue;
    const { install } = loaded;
    parts.push(await installed(install, settings, listed?.namespace !== undefined));
    const defaults = `${install.name} was rendered with its default values; to give it others, list it under installs in sccout.yaml.`;
    if (install.type === 'chart' && !listed) parts.push({ assumptions: [`The chart ${defaults}`] });
  }
  if (parts.length > 0) return joined([...parts, { skipped }]);
  const [message, help] = ['it is given by --with, but holds no objects', 'correct the path, or leave it out'];
  return joined([{ skipped, problems: [{ file: nameOfPath(paths[0]!), message, help }] }]);
}

/** A configuration that was merely found could hide the repository's own grants from an audit in this way. */
function hiddenGrants(manifests: readonly Manifest[], { found, configuredIn = '' }: RunOptions): UnjudgedDraft[] {
  const files = unique(manifests.filter(({ object }) => grantsRights(object)).map(fileOfManifest));
  const isNamed = (file: string): boolean => found?.given.with?.some((path) => isWithin(file, path)) ?? false;
  return files
    .filter((file) => file !== STDIN_NAME && !isNamed(file))
    .map((file) => ({ file, holds: 'rights', ...leftOutBy(configuredIn, 'with') }));
}

export async function loadExisting(judged: Target, run: RunOptions, readings: Readings = new Map()): Promise<Existing> {
  const parts: Existing[] = [];
  for (const target of existingTargetsOf(judged, run)) {
    const { paths, options, variant } = target;
    const loading: LoadOptions = {
      paths: [...paths],
      with: judged.options.with,
      isExisting: true,
      exclude: [...(options.exclude ?? [])],
      stdin: options.stdin,
      pull: judged.options.pull,
      render: renderOptionsOf(options, settingsOf(options)),
    };
    const [name, key] = [JSON.stringify([paths, variant]), JSON.stringify([loading, options.params, options.olm])];
    if (readings.get(name)?.key !== key) readings.set(name, { key, existing: await read(target, loading) });
    parts.push(readings.get(name)!.existing);
  }
  const existing = joined(parts);
  return run.forRights && run.found
    ? joined([existing, { unjudged: hiddenGrants(existing.manifests, run) }])
    : existing;
}
