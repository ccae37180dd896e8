// Versions and their ranges, as a ClusterExtension has them.

const TERM = /(>=|<=|!=|[=<>~^]?)\s*v?([\dxX*]+(?:\.[\dxX*]+){0,2})(?:\s*,\s*|\s+|$)/gy;

const byNumbers = (a: string, b: string): number => a.localeCompare(b, 'en', { numeric: true });
const coreOf = (version: string): string => version.split(/[-+]/)[0]!;
const isPrerelease = (version: string): boolean => /^[^+]*-/.test(version);

export function compareVersions(a: string, b: string): number {
  return byNumbers(coreOf(a), coreOf(b)) || Number(isPrerelease(b)) - Number(isPrerelease(a)) || byNumbers(a, b);
}

/** The parts that a bound leaves out, or has a wildcard for, match anything. */
function satisfies(version: string, operator: string, bound: string): boolean {
  const parts = bound.replace(/\.?[xX*].*/, '').match(/\d+/g) ?? [];
  const orderIn = (count: number): number =>
    byNumbers(coreOf(version).split('.', count).join('.'), parts.slice(0, count).join('.'));
  const order = orderIn(parts.length);
  if (operator === '~') return order >= 0 && orderIn(Math.min(parts.length, 2)) === 0;
  if (operator === '^') return order >= 0 && orderIn(parts.findIndex(Number) + 1 || parts.length) === 0;
  if (operator === '!=') return order !== 0;
  return (operator || '=').includes(order === 0 ? '=' : order < 0 ? '<' : '>');
}

/** Gives nothing for a range in another form, such as one that ends at a prerelease. */
export function versionTest(range: string): ((version: string) => boolean) | undefined {
  if (range === '') return () => true;
  const exact = /^=?v?(\d+\.\d+\.\d+[-+][\w.+-]+)$/.exec(range)?.[1];
  if (exact) return (version) => version === exact || version.split('+')[0] === exact;
  const choices = range.split('||').map((each) => each.trim());
  if (choices.some((each) => each === '' || each.replace(TERM, '') !== '')) return undefined;
  return (version) =>
    !isPrerelease(version) &&
    choices.some((each) =>
      [...each.matchAll(TERM)].every(([, operator, bound]) => satisfies(version, operator!, bound!)),
    );
}
