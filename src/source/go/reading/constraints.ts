const OTHER_SYSTEMS =
  'aix|android|darwin|dragonfly|freebsd|hurd|illumos|ios|js|netbsd|openbsd|plan9|solaris|wasip1|windows|zos';
const OTHER_PROCESSORS = '386|arm|arm64|loong64|mips|mips64|mips64le|mipsle|ppc64|ppc64le|riscv64|s390x|wasm';
const FOR_ANOTHER = new RegExp(`_(test|(${OTHER_SYSTEMS})(_amd64)?|${OTHER_PROCESSORS})\\.go$|^[._]`);
const ALWAYS = /^(linux|unix|amd64|gc|cgo|go1\.\d+)$/;
const MAX_CONSTRAINT = 1000;

/** Whether Go's rules for file names let it into a build for Linux on amd64. */
export const isNamedForLinux = (name: string): boolean => name.endsWith('.go') && !FOR_ANOTHER.test(name);

/** Whether the build constraint of a file holds on Linux, with these tags. */
export function isBuiltWith(text: string, tags: ReadonlySet<string>): boolean {
  const head = text.slice(0, Math.max(0, text.search(/^package\s/m)));
  const legacy = [...head.matchAll(/^\/\/ ?\+build (.*)/gm)].map(
    ([, line = '']) => `(${line.trim().replace(/\s+/g, '||').replaceAll(',', '&&')})`,
  );
  const written = /^\/\/go:build (.*)/m.exec(head)?.[1] ?? legacy.join('&&');
  let rest = written
    .slice(0, MAX_CONSTRAINT)
    .replace(/[\w.]+/g, (tag) => (ALWAYS.test(tag) || tags.has(tag) ? '1' : '0'))
    .replace(/\s/g, '');
  const flat = (terms: string): string =>
    String(Number(terms.split('||').some((all) => all.split('&&').every((term) => /^(!!)*(1|!0)$/.test(term)))));
  for (let before; before !== rest;)
    [before, rest] = [rest, rest.replace(/\(([^()]*)\)/g, (_, inner: string) => flat(inner))];
  return rest === '' || flat(rest) === '1';
}
