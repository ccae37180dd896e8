const VERSION = /^v?(\d+)(?:\.(\d+)(?:\.(\d+)(-[\da-z-]+(?:\.[\da-z-]+)*)?(?:\+[\da-z-]+(?:\.[\da-z-]+)*)?)?)?$/i;

/** As OLM parses a version: a leading `v`, leading zeros and missing parts pass. */
export function tolerantVersion(text: string): { majorMinor: string; isWhole: boolean } | undefined {
  const [, major, minor = 0, patch = 0, prerelease] = VERSION.exec(text.trim()) ?? [];
  return major === undefined
    ? undefined
    : { majorMinor: `${Number(major)}.${Number(minor)}`, isWhole: Number(patch) === 0 && !prerelease };
}

/** Repositories keep such names and versions for their release scripts to fill in: `${VERSION}`, `APP_VERSION`. */
export const isPlaceholder = (text: string): boolean => /[${<]|[A-Z]{2}_[A-Z]|VERSION/.test(text);
