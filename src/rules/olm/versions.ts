const VERSION = /^v?(\d+)(?:\.(\d+)(?:\.(\d+)(-[\da-z-]+(?:\.[\da-z-]+)*)?(?:\+[\da-z-]+(?:\.[\da-z-]+)*)?)?)?$/i;

/** As OLM parses a version: a leading `v`, leading zeros and missing parts pass. */
export function tolerantVersion(text: string): { majorMinor: string; isWhole: boolean } | undefined {
  const [, major, minor = 0, patch = 0, prerelease] = VERSION.exec(text.trim()) ?? [];
  return major === undefined
    ? undefined
    : { majorMinor: `${Number(major)}.${Number(minor)}`, isWhole: Number(patch) === 0 && !prerelease };
}
