import { relative } from 'node:path';
import { uniqueBy } from '../../core/collections.js';
import { type Change, CHANGE_TYPES, type DiffReport } from '../../core/diff.js';
import type { Report } from '../../core/report.js';
import type { Unjudged } from '../../core/unjudged.js';
import { UsageError } from '../../core/usage-error.js';
import { nameOfPath, STDIN_PATH } from '../../host/paths.js';
import { configured, type JudgedInstall } from '../../pipeline/judge/judged-installs.js';
import { simulationsOf } from '../../pipeline/judge/judgement.js';
import {
  type CheckOptions,
  forRights,
  type InstallOptions,
  type RunOptions,
  withoutDiscovery,
} from '../../pipeline/options/options.js';
import { detached } from '../../core/detached.js';
import { ReportBuilder } from '../../pipeline/results/report-builder.js';
import { positionsOf, visitInstalls } from '../../pipeline/results/rights-input.js';
import type { Simulation } from '../../simulate/simulation.js';
import { blocksUpgrade, isInOldVersion } from './changes/change.js';
import { compareInstalls } from './changes/compare.js';
import { excludedAt, listedVersions } from './checkouts.js';

export interface DiffOptions
  extends InstallOptions, Pick<CheckOptions, 'release' | 'cluster' | 'config' | 'stdin' | 'onProgress'> {
  /** The file or folder of each version. The other options hold for both. */
  old: string;
  new: string;
}

interface Version {
  path: string;
  /** By their path below the version's. */
  installs: Map<string, JudgedInstall>;
  report: Pick<Report, 'complete' | 'releases' | 'findings' | 'unjudged' | 'assumptions'>;
  /** The hashes of what may grant rights and was not judged. */
  digests: Map<Unjudged, string | undefined>;
}

const NOTHING_READ: Version['report'] = { complete: true, releases: [], findings: [], unjudged: [], assumptions: [] };

/** Without options, it is a version that lacks the install. */
async function versionOf(options: RunOptions | undefined): Promise<Version> {
  const installs = new Map<string, JudgedInstall>();
  if (!options) return { path: '.', installs, report: NOTHING_READ, digests: new Map() };
  const [path = '.'] = options.paths ?? [];
  const builder = new ReportBuilder(options);
  const visit = (judged: JudgedInstall): void => {
    const { type, name, packageName, deployed, cluster = '' } = judged.install;
    const below = (each: string): string => relative(nameOfPath(path), each);
    // Several deployers may install one source. A cluster may go by a folder of the version.
    const ofDeployer = deployed && `${deployed.name} ${below(cluster).startsWith('..') ? cluster : below(cluster)}`;
    const key = ofDeployer ?? `${type} ${packageName ?? below(name)}`;
    installs.set(installs.has(key) ? judged.name : key, judged);
  };
  const report = await visitInstalls(options, visit, builder);
  const granting = report.unjudged.filter(({ holds }) => holds === 'rights');
  return { path, installs, report, digests: new Map(granting.map((entry) => [entry, builder.digestOf(entry)])) };
}

/** What is the same in both versions is no change, although it was not judged. */
function unjudgedOf({ report, digests }: Version, other: Version): DiffReport['unjudged'] {
  const others = new Set(other.digests.values());
  return report.unjudged.map((entry) => {
    const digest = digests.get(entry);
    return digest === undefined || others.has(digest) ? entry : { ...entry, changed: true };
  });
}

/** Equal for the entries of both versions that are about the same object in the same place. */
const subjectOf = ({ path }: Version, { file, object, reason }: Unjudged): string =>
  JSON.stringify([relative(nameOfPath(path), file), object, reason]);

/** Installs at the same path are versions of each other; so are the last two that are left. */
function pairsOf({ installs: old }: Version, { installs: now }: Version): [JudgedInstall?, JudgedInstall?][] {
  const gone = [...old].flatMap(([key, judged]) => (now.has(key) ? [] : judged));
  const added = [...now].find(([key]) => !old.has(key))?.[1];
  const arePackages = gone[0]?.install.packageName && added?.install.packageName;
  const isRenamed = gone.length === 1 && old.size === now.size && !arePackages;
  return [
    ...[...now].map(([key, judged]): [JudgedInstall?, JudgedInstall?] => [
      old.get(key) ?? (isRenamed ? gone[0] : undefined),
      judged,
    ]),
    ...(isRenamed ? [] : gone).map((judged): [JudgedInstall] => [judged]),
  ];
}

/** A package whose other version was not judged is neither new nor gone. */
function isUnjudgedIn({ report }: Version, judged: JudgedInstall | undefined): boolean {
  const name = judged?.install.packageName;
  return name !== undefined && report.unjudged.some(({ object }) => object?.name.startsWith(`${name}.`));
}

async function changesBetween(old: JudgedInstall | undefined, now: JudgedInstall | undefined): Promise<Change[]> {
  const { name, judgement, target } = (now ?? old) as JudgedInstall;
  const simulationsIn = (judged: JudgedInstall | undefined): Simulation[] =>
    judged?.judgement.simulations ??
    simulationsOf(
      { name, type: 'manifests', files: [], manifests: [] },
      { ...judgement.expanded.settings, operandsIn: undefined },
    );
  const drafts = compareInstalls(simulationsIn(old), simulationsIn(now), target.options.ownNamespaces ?? []);
  if (!old) drafts.push({ type: 'install-added', grows: false, subject: name, message: 'is new' });
  if (!now) drafts.push({ type: 'install-removed', grows: false, subject: name, message: 'is removed' });

  const changes: Change[] = [];
  for (const [judged, isOld] of [
    [old, true],
    [now, false],
  ] as const) {
    const own = drafts.filter((draft) => isInOldVersion(draft) === isOld);
    const positionOf =
      judged &&
      (await positionsOf(
        own.map(({ place }) => place),
        judged.install,
      ));
    for (const { place, ...change } of own) changes.push({ ...change, install: name, ...positionOf?.(place) });
  }
  return detached(changes).sort((a, b) => CHANGE_TYPES.indexOf(a.type) - CHANGE_TYPES.indexOf(b.type));
}

type Comparison = Pick<DiffReport, 'complete' | 'changes' | 'findings' | 'unjudged' | 'assumptions'>;

async function compared(old: Version, now: Version): Promise<Comparison> {
  const changes: Change[][] = [];
  for (const [before, after] of pairsOf(old, now)) {
    if ((!before && isUnjudgedIn(old, after)) || (!after && isUnjudgedIn(now, before))) continue;
    changes.push(await changesBetween(before, after));
  }
  const current = unjudgedOf(now, old);
  const stillThere = new Set(current.map((each) => subjectOf(now, each)));
  const former = unjudgedOf(old, now).filter(
    (each) => each.changed || each.rule || !stillThere.has(subjectOf(old, each)),
  );
  const unjudged = [...former, ...current];
  return {
    complete: old.report.complete && now.report.complete && !unjudged.some(({ changed }) => changed),
    changes: changes.flat(),
    findings: [...old.report.findings, ...now.report.findings],
    unjudged,
    assumptions: [...old.report.assumptions, ...now.report.assumptions],
  };
}

const keyOf = ({ type, subject, message, file }: Change): string => JSON.stringify([type, subject, message, file]);

/** Compares two versions by what they may do and how they are admitted. Throws a UsageError if either has nothing to judge. */
export async function diff({ old: oldPath, new: newPath, ...given }: DiffOptions): Promise<DiffReport> {
  if (!oldPath || !newPath) throw new UsageError('name the old version and the new one');
  if (oldPath === STDIN_PATH && newPath === STDIN_PATH) throw new UsageError('only one version can be standard input');
  const options = forRights(withoutDiscovery(await configured(given)));
  // Options that are listed for only one version's path would show as changes, so the folders are first read without any.
  const whole = (path: string): Promise<Version> =>
    versionOf({ ...options, paths: [path], installs: [], exclude: excludedAt(path, options) });
  const [old, now] = [await whole(oldPath), await whole(newPath)];
  const parts = [await compared(old, now)];
  for (const { label, sides } of listedVersions([oldPath, newPath], options)) {
    const part = await compared(await versionOf(sides[0]), await versionOf(sides[1]));
    const known = new Set(parts.flatMap(({ changes }) => changes.map(keyOf)));
    const changes = part.changes.filter((change) => !known.has(keyOf(change)));
    parts.push({ ...part, changes: changes.map((change) => ({ ...change, install: `${change.install} (${label})` })) });
  }
  const merged = <T>(listOf: (part: Comparison) => T[]): T[] =>
    uniqueBy(parts.flatMap(listOf), (each) => JSON.stringify(each));
  const changes = parts.flatMap((part) => part.changes);
  return {
    schemaVersion: 1,
    complete: parts.every(({ complete }) => complete),
    grows: changes.some(({ grows }) => grows),
    blocksUpgrade: changes.some(blocksUpgrade),
    old: nameOfPath(oldPath),
    new: nameOfPath(newPath),
    releases: now.report.releases,
    changes,
    findings: merged(({ findings }) => findings),
    unjudged: merged(({ unjudged }) => unjudged),
    assumptions: merged(({ assumptions }) => assumptions),
  };
}
