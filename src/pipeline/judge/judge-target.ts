// Loads and judges the installs under one set of paths and options.
import type { InputError, Install } from '../../core/install.js';
import type { SourceAnalyzer } from '../../core/source-analyzer.js';
import { nameOfPath } from '../../host/paths.js';
import type { LoadOptions } from '../../inputs/discovery/kind.js';
import type { Project } from '../../inputs/discovery/project.js';
import type { loadImages } from '../../inputs/image/images.js';
import { findInputs, loadInstalls, mayHoldSeveral } from '../../inputs/load.js';
import { WATCHES_FILE } from '../../inputs/operands/watches.js';
import type { Settings } from '../../simulate/settings.js';
import { globsOf } from '../options/existing-paths.js';
import { renderOptionsOf, type RunOptions } from '../options/options.js';
import { nameAt, projectPathsOf, type Target } from '../options/targets.js';
import { isCheckable } from './checkable.js';
import { judgeInProject, leftOverIn, operandPathsIn } from './discover/discover.js';
import type { Readings } from './existing.js';
import type { Judged } from './judged-installs.js';
import { judge, type Judgement } from './judgement.js';
import { inClusters } from './one-cluster.js';
import { type Discovered, judgeWithSubscriptions } from './subscriptions.js';
import { among, existingFor } from './surroundings.js';
import type { NamedSources } from './unmatched-source.js';

/** What the targets of one run share. */
export interface Run {
  options: RunOptions;
  readings: Readings;
  names: Set<string>;
  /** Those of the installs so far; kept only under a configuration that was found. */
  files: Set<string>;
  sources: NamedSources;
  /** The source that was named for all of several listed installs. */
  sharedSource?: string;
  projectOf: (pathsAndExclusions: [readonly string[], readonly string[]]) => Project;
  loadImages: typeof loadImages;
  loadSource: SourceAnalyzer['analyze'];
}

function unused(name: string, taken: Set<string>): string {
  let free = name;
  for (let count = 2; taken.has(free); count++) free = `${name} (#${count})`;
  taken.add(free);
  return free;
}

async function withPulled(judgement: Judgement, options: RunOptions): Promise<Judgement> {
  if (!options.pull || !options.puller) return judgement;
  const settings = await (await import('./pulled.js')).withPulledImages(judgement, options.puller, options);
  return judge(judgement.expanded.install, settings);
}

/** Puts the operands, images and source that were named into the settings, and gives what could not be read of them. */
async function addNamedInputs(target: Target, settings: Settings, run: Run): Promise<InputError[]> {
  const shared: InputError[] = [];
  const { operands = [] } = target.options;
  if (operands.length > 0) {
    settings.operandsIn = await (
      await import('../../inputs/operands/operands.js')
    ).loadOperands(operands, settings.params, renderOptionsOf(target.options, settings));
  }
  if (target.options.images?.length) {
    const { images, problems } = await run.loadImages(target.options.images);
    settings.images = images;
    shared.push(...problems);
  }
  if (target.options.source !== undefined) {
    const { source, problems } = await run.loadSource(target.options.source);
    settings.source = source;
    shared.push(...problems);
  }
  return shared;
}

export async function* judgeTarget(target: Target, settings: Settings, run: Run): AsyncGenerator<Judged> {
  const { names } = run;
  const { exclude = [], stdin, onProgress, forRights, found, configuredIn = '' } = target.options;
  const shared = await addNamedInputs(target, settings, run);
  const existing = await existingFor(target, run.options, run.readings);
  settings.existing = existing?.manifests;
  shared.push(...(existing?.problems ?? []));
  for (const problem of shared) yield { problem };
  for (const skipped of existing?.skipped ?? []) yield { skipped };
  const project = target.options.discover === false ? undefined : run.projectOf([projectPathsOf(target), exclude]);
  // Where the project reaches further than the paths, the rest of it is the business of other installs.
  const whole = projectPathsOf(target) === target.paths ? project : undefined;
  const trusted = [...(found?.given.exclude ?? []), ...globsOf(target.options.with)];
  // `diff` compares the schemas of CRDs, and an Ansible operator gets their defaults.
  const readsSchemas = forRights || Boolean(project?.named(WATCHES_FILE).length);
  const loading: LoadOptions = {
    operandPaths: whole && (await operandPathsIn(whole, target.options)),
    paths: [...target.paths],
    with: target.options.with,
    exclude: [...exclude],
    distrusted: found && { globs: exclude.filter((glob) => !trusted.includes(glob)), file: configuredIn },
    forRights,
    productOnly: target.options.productOnly,
    stdin,
    pull: target.options.pull,
    choice: target.options,
    onProgress,
    render: { ...renderOptionsOf(target.options, settings), withoutSchemas: !readsSchemas },
  };
  const walked = findInputs(loading);
  if (settings.source) settings.sharesSource = target.options.source === run.sharedSource || mayHoldSeveral(walked);
  let [isEmpty, hasInstall] = [true, false];
  const judgeOne = (install: Install, own: Settings): Promise<Discovered> =>
    judgeInProject(among(install, existing), own, project, target.options);
  const catalogs = { packages: existing?.packages ?? [], mayPull: target.options.pull };
  const installs = inClusters(loadInstalls(loading, walked), settings, forRights);
  for await (const loaded of judgeWithSubscriptions(installs, judgeOne, catalogs)) {
    if ('install' in loaded) {
      const { install, judgement: discovered } = loaded;
      hasInstall = true;
      const judgement = await withPulled(discovered, target.options);
      run.sources.note(judgement);
      isEmpty &&= !isCheckable(judgement) && judgement.findings.length === 0;
      for (const problem of judgement.problems) yield { problem };
      for (const file of found ? install.files : []) run.files.add(file);
      const problems = [...(install.problems ?? []), ...shared, ...judgement.problems];
      yield { name: unused(nameAt(target, install), names), install, judgement, target, problems };
    } else {
      isEmpty &&= !('problem' in loaded || ('unjudged' in loaded && loaded.unjudged.install));
      yield loaded;
    }
  }
  for (const unjudged of whole ? await leftOverIn(whole, target.options) : []) yield { unjudged };
  // The rules on Go alone need no manifest.
  if (!hasInstall && !target.listed && settings.source?.binaries.length) {
    const install: Install = { name: settings.source.name, type: 'manifests', files: [], manifests: [] };
    yield { name: unused(install.name, names), install, judgement: judge(install, settings), target };
  }
  // Beside other installs, an empty one would pass unnoticed.
  if (isEmpty && target.listed) {
    const message = 'it is listed as an install, but holds no workloads, SCCs or RBAC objects';
    yield {
      problem: { file: nameOfPath(target.paths[0]!), message, help: 'correct its path, or take it off the list' },
    };
  }
}
