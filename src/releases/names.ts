import { groupBy } from '../core/collections.js';
import { listed } from '../core/phrases.js';
import { UsageError } from '../core/usage-error.js';

/** Oldest first. */
export const RELEASES: readonly string[] = [...Array.from({ length: 21 }, (_, index) => `4.${index + 3}`), '5.0'];

/** The Kubernetes minor version that each major version counts from. 4.23 and 5.0 are both built on 1.36. */
const KUBERNETES_MINOR_AT_ZERO: Readonly<Record<string, number>> = { 4: 13, 5: 36 };

export const DEFAULT_RELEASE = '4.22';

/** The releases whose answers were recorded from a real API server. The others follow upstream source. */
export const RECORDED_RELEASES: readonly string[] = ['4.12', '4.14', '4.16', '4.18', '4.20', '4.21', '4.22', '5.0'];

/** Their unreleased source enforces Pod Security by default, as did that of releases that shipped without it. */
export const MAY_ENFORCE_POD_SECURITY: readonly string[] = ['4.23', '5.0'];

/** A cluster that was installed with this release or an earlier one lets everyone use the SCC restricted. */
export const LAST_WITH_OPEN_RESTRICTED = '4.10';

/** Takes `4.18`, `v4.18` and `4.18.3`. */
export function parseRelease(text: string): string {
  const name = /^v?(\d+\.\d+)(\.\d+)?$/.exec(String(text).trim())?.[1];
  if (name && RELEASES.includes(name)) return name;
  throw new UsageError(`unknown OpenShift release "${text}": choose from ${RELEASES[0]} to ${RELEASES.at(-1)}`);
}

/** Takes one release, a range such as `4.16-4.22` or `4.16..4.22`, or `all`. */
export function parseReleases(text: string): readonly string[] {
  if (text.trim() === 'all') return RELEASES;
  const ends = /^\s*(v?[\d.]*\d)\s*(?:-|\.\.)\s*(v?\d+\.[\d.]+)\s*$/.exec(text)?.slice(1) ?? [text];
  const indexes = ends.map((end) => RELEASES.indexOf(parseRelease(end)));
  return RELEASES.slice(Math.min(...indexes), Math.max(...indexes) + 1);
}

const SHORTEST_RANGE = 4;

/** `4.10 and 4.16 to 4.22`, of releases that come oldest first. */
export function releasesInWords(releases: readonly string[], most = 6): string {
  const runs = groupBy(releases, (release) => RELEASES.indexOf(release) - releases.indexOf(release));
  const parts = [...runs.values()].flatMap((run) => (run.length < SHORTEST_RANGE ? run : `${run[0]} to ${run.at(-1)}`));
  return listed(parts, most);
}

export function kubernetesMinorOf(release: string): number {
  const [major = '', minor] = release.split('.');
  return KUBERNETES_MINOR_AT_ZERO[major]! + Number(minor);
}

/** The first release that is built on this minor version of Kubernetes, or on a later one. */
export function firstReleaseOn(kubernetesMinor: number): string | undefined {
  return RELEASES.find((release) => kubernetesMinorOf(release) >= kubernetesMinor);
}

/** Orders any two `<major>.<minor>` names, known releases or not. */
export function compareReleases(a: string, b: string): number {
  const [[aMajor = 0, aMinor = 0], [bMajor = 0, bMinor = 0]] = [a.split('.').map(Number), b.split('.').map(Number)];
  return aMajor - bMajor || aMinor - bMinor;
}
