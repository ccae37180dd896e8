// Finds the files and folders that are versions of one thing by their names, so that no old one is read or rendered.
import { join, posix } from 'node:path';
import { compareText, ensure } from '../../core/collections.js';
import { host } from '../../host/host.js';
import { nameOfPath, realPathOf } from '../../host/paths.js';
import type { Folder, WalkResult } from './kind.js';

const VERSION = /(?<![a-z\d.])v?(\d+(?:\.\d+){1,3})(?:[-.]?((?:alpha|beta|rc|pre|dev)[-.]?\d*)|-(\d+)(?!\w))?/i;
/** A file for each release of the platform is a choice that users have now. */
const PLATFORM = /(?:k8s|kube|kubernetes|ocp|okd|openshift)[-_/]?$/i;

interface Version {
  /** The file or folder whose name has the version in it. */
  entry: string;
  /** The path of that, less the version. */
  series: string;
  numbers: number[];
  prerelease?: string;
}

function compareVersions(a: Version, b: Version): number {
  for (let at = 0; at < Math.max(a.numbers.length, b.numbers.length); at++) {
    const difference = (a.numbers[at] ?? 0) - (b.numbers[at] ?? 0);
    if (difference !== 0) return difference;
  }
  const orderOf = ({ prerelease = '~' }: Version): string => prerelease.replace(/\d+/, (each) => each.padStart(9, '0'));
  return compareText(orderOf(a), orderOf(b));
}

export const isWithin = (name: string, folder: string): boolean =>
  folder === '.' ? !name.startsWith('../') && !posix.isAbsolute(name) : `${name}/`.startsWith(`${folder}/`);

/** Whoever names the folder of the versions asks for them all. Whoever names a repository does not. */
function isAskedFor(root: string): boolean {
  return realPathOf(root) !== realPathOf('.') && !host().exists(join(root, '.git'));
}

/** The first version in a path below the nearest of the given paths. `roots` has the longest first. */
function versionOf(name: string, roots: readonly string[]): Version | undefined {
  const root = roots.find((each) => isWithin(name, each));
  if (root === undefined) return undefined;
  const start = root === '.' ? 0 : root.length + 1;
  // A dot may stand before a version only with its `v`, as in the name of a CSV.
  const match = VERSION.exec(name.slice(start).replaceAll(/\.(?=v\d)/g, '-'));
  if (!match) return undefined;
  const [from, to] = [start + match.index, start + match.index + match[0].length];
  const entry = name.slice(0, `${name}/`.indexOf('/', to));
  if (PLATFORM.test(name.slice(start, from)) || (posix.dirname(entry) === root && isAskedFor(root))) return undefined;
  const numbers = [...match[1]!.split('.'), ...(match[3] ? [match[3]] : [])].map(Number);
  return { entry, series: `${name.slice(0, from)}\0${entry.slice(to)}`, numbers, prerelease: match[2] };
}

/** Two names with two numbers each, such as `redis-6.2` and `redis-7.0`, may well run side by side. */
function isSeries(versions: readonly Version[]): boolean {
  const distinct = new Set(versions.map(({ entry }) => entry)).size;
  return distinct > 2 || (distinct === 2 && versions.every(({ numbers }) => numbers.length > 2));
}

/** A file, or an input such as a chart, whose name may have a version in it. */
interface Candidate {
  name: string;
  isInput?: boolean;
}

/** Those that belong to a series, each with the file or folder whose name has its version. */
export function sortByAge(
  candidates: readonly Candidate[],
  paths: readonly string[],
): Record<'old' | 'newest', Map<string, string>> {
  const roots = paths.map(nameOfPath).sort((a, b) => (a === '.' ? 1 : b === '.' ? -1 : b.length - a.length));
  const series = new Map<string, (Version & { name: string })[]>();
  for (const { name, isInput } of candidates) {
    const version = versionOf(name, roots);
    if (!version) continue;
    // A version's folder may hold several charts or bundles, and the last one not all of them.
    const key = version.series + (isInput ? name.slice(version.entry.length) : '');
    ensure(series, key, () => []).push({ ...version, name });
  }
  const [old, newest] = [new Map<string, string>(), new Map<string, string>()];
  for (const versions of [...series.values()].filter(isSeries)) {
    const last = versions.reduce((a, b) => (compareVersions(a, b) < 0 ? b : a));
    for (const each of versions) (compareVersions(each, last) < 0 ? old : newest).set(each.name, each.entry);
  }
  return { old, newest };
}

/** Takes all but the newest of each series out of what was found. */
export function withoutOldVersions(walked: WalkResult, paths: readonly string[]): WalkResult {
  const inputs = walked.inputs.flatMap(({ name, reach }) => (reach === 'named' ? [] : { name, isInput: true }));
  const inFolders = walked.folders.flatMap(({ name, files, laidOut }): Candidate[] => {
    if (!laidOut) return files;
    return files.every(({ reach }) => reach === 'walked') ? [{ name, isInput: true }] : [];
  });
  const { old, newest } = sortByAge([...inputs, ...inFolders], paths);
  if (old.size === 0) return walked;

  const isKept = ({ name }: { name: string }): boolean => !old.has(name);
  const folders = walked.folders.flatMap((folder): Folder[] =>
    folder.laidOut ? [folder].filter(isKept) : [{ ...folder, files: folder.files.filter(isKept) }],
  );
  const inUse = new Set(newest.values());
  const entries = new Set([...old].map(([name, entry]) => (inUse.has(entry) ? name : entry)));
  const isOutside = ({ path }: { path: string }): boolean => ![...entries].some((entry) => isWithin(path, entry));
  return {
    ...walked,
    inputs: walked.inputs.filter(isKept),
    folders,
    skipped: [
      ...walked.skipped.filter(isOutside),
      ...[...entries].sort(compareText).map((path) => ({ path, reason: 'old-version' as const })),
    ],
    unread: walked.unread.filter(isOutside),
    newest,
  };
}
