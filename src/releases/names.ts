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

/** Takes `4.18`, `v4.18` and `4.18.3`. */
export function parseRelease(text: string): string {
  const name = /^v?(\d+\.\d+)(\.\d+)?$/.exec(String(text).trim())?.[1];
  if (name && RELEASES.includes(name)) return name;
  throw new UsageError(`unknown OpenShift release "${text}": choose from ${RELEASES[0]} to ${RELEASES.at(-1)}`);
}

export function kubernetesMinorOf(release: string): number {
  const [major = '', minor] = release.split('.');
  return KUBERNETES_MINOR_AT_ZERO[major]! + Number(minor);
}

/** Orders any two `<major>.<minor>` names, known releases or not. */
export function compareReleases(a: string, b: string): number {
  const [[aMajor = 0, aMinor = 0], [bMajor = 0, bMinor = 0]] = [a.split('.').map(Number), b.split('.').map(Number)];
  return aMajor - bMajor || aMinor - bMinor;
}
