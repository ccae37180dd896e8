// Reads what `--with` says that the cluster already has.
import type { Package } from '../../core/catalog.js';
import { unique, uniqueBy } from '../../core/collections.js';
import { grantsRights } from '../../core/contents.js';
import type { InputError, Install } from '../../core/install.js';
import { fileOfManifest, type Manifest, type Place } from '../../core/manifest.js';
import { counted, listed } from '../../core/phrases.js';
import type { UnjudgedDraft } from '../../core/unjudged.js';
import { nameOfPath, STDIN_NAME } from '../../host/paths.js';
import { leftOutBy } from '../../inputs/discovery/passed-over.js';
import { writtenAt } from '../../inputs/editing/written-at.js';
import { loadInstalls } from '../../inputs/load.js';
import { refOf } from '../../k8s/object.js';
import { isJudged } from '../../simulate/expand.js';
import type { Simulation } from '../../simulate/simulation.js';
import { unjudgedObjects } from '../../simulate/unjudged.js';
import { existingTargetsOf } from '../options/existing-paths.js';
import { renderOptionsOf, type RunOptions, settingsOf } from '../options/options.js';
import { isWithin } from '../options/places.js';
import type { Target } from '../options/targets.js';
import { judge } from './judgement.js';
import { mergeFindings } from './merge-findings.js';

export interface Existing {
  manifests: Manifest[];
  /** What its catalogues offer to Subscriptions. */
  packages: Package[];
  problems: InputError[];
  /** What may give rights, and does not count. */
  unjudged: UnjudgedDraft[];
  assumptions: string[];
}

/** A bundle stands for what OLM makes of it. Other objects without a namespace are left to go where the install goes. */
function manifestsOf({ expanded, manifests, manifestOf }: Simulation, hasOwnNamespace: boolean): Manifest[] {
  if (!expanded.bundle) return hasOwnNamespace ? manifests : expanded.manifests;
  return manifests.filter(({ object }) => !isJudged(object) || manifestOf(refOf(object)));
}

async function positionOf(place: Place): Promise<Pick<InputError, 'file' | 'line' | 'column'>> {
  const source = place.document.isRendered ? (await place.document.trace?.([place]))?.[0] : writtenAt(place);
  const { file, line, column } = source?.position ?? { file: place.document.file };
  return { file, line, column };
}

/** The faults that keep an object from being read. Whatever else is wrong with it is not this run's business. */
async function problemsIn(simulation: Simulation): Promise<InputError[]> {
  const problems: InputError[] = [];
  for (const draft of mergeFindings([simulation], (rule) => (rule.leavesUnjudged ? rule.check : undefined))) {
    const { severity, place, title, label, help } = draft;
    if (severity === 'error') problems.push({ ...(await positionOf(place)), title, message: label, help });
  }
  return problems;
}

async function addInstall(existing: Existing, install: Install, { options }: Target, judged: Target): Promise<void> {
  const settings = settingsOf({ ...options, as: undefined, asGroups: undefined });
  const { distinctSimulations } = judge(install, settings);
  // A bundle is taken in its narrowest mode, on the newest release.
  const simulation = distinctSimulations.find(({ release }) => release === distinctSimulations.at(-1)!.release)!;
  for (const { origin } of install.manifests) if (origin.document.isRendered) origin.document.trace ??= install.trace;
  for (const manifest of manifestsOf(simulation, options.namespace !== judged.options.namespace))
    existing.manifests.push(manifest);
  existing.problems.push(...(await problemsIn(simulation)));
  existing.unjudged.push(...(install.unjudged ?? []));
  for (const {
    manifest: { object, origin },
    holds,
    reason,
    help,
  } of unjudgedObjects(simulation)) {
    const { file, line, isRendered } = origin.document;
    existing.unjudged.push({ object: refOf(object), file, line: isRendered ? undefined : line, holds, reason, help });
  }
}

/** A configuration that was merely found could hide the repository's own grants from an audit in this way. */
function hiddenGrants(manifests: readonly Manifest[], { found, configuredIn = '' }: RunOptions): UnjudgedDraft[] {
  const files = unique(manifests.filter(({ object }) => grantsRights(object)).map(fileOfManifest));
  const isNamed = (file: string): boolean => found?.given.with?.some((path) => isWithin(file, path)) ?? false;
  return files
    .filter((file) => file !== STDIN_NAME && !isNamed(file))
    .map((file) => ({
      file,
      holds: 'rights',
      ...leftOutBy(configuredIn, 'with'),
    }));
}

export async function loadExisting(judged: Target, run: RunOptions): Promise<Existing> {
  const existing: Existing = { manifests: [], packages: [], problems: [], unjudged: [], assumptions: [] };
  for (const target of existingTargetsOf(judged, run)) {
    const { paths, options } = target;
    for await (const loaded of loadInstalls({
      paths: [...paths],
      with: judged.options.with,
      isExisting: true,
      onCatalog: (packages) => (existing.packages = existing.packages.concat(packages)),
      exclude: [...(options.exclude ?? [])],
      stdin: options.stdin,
      pull: judged.options.pull,
      render: renderOptionsOf(options, settingsOf(options)),
    })) {
      if ('install' in loaded) await addInstall(existing, loaded.install, target, judged);
      else if ('problem' in loaded) existing.problems.push(loaded.problem);
      else if ('unjudged' in loaded) existing.unjudged.push(loaded.unjudged);
    }
  }
  const { manifests, unjudged } = existing;
  if (run.forRights && run.found) unjudged.push(...hiddenGrants(manifests, run));
  const names = listed((judged.options.with ?? []).map(nameOfPath));
  return {
    ...existing,
    // The pods of others change no verdict.
    unjudged: uniqueBy(unjudged, (entry) => JSON.stringify(entry)).filter(({ holds }) => holds === 'rights'),
    assumptions: [`The cluster already has ${names} (${counted(manifests.length, 'object')}), which was not judged.`],
  };
}
