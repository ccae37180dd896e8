import { plainScalar } from './scalars.js';

const [LINE_FEED, SPACE, COLON] = [0x0a, 0x20, 0x3a];
const fromCodes = (pattern: RegExp): boolean[] =>
  Array.from({ length: 0x80 }, (_, code) => pattern.test(String.fromCharCode(code)));
const [STARTS_KEY, CONTINUES_KEY] = [fromCodes(/\w/), fromCodes(/[\w./-]/)];

/** Keys that were met before, by their hash. Most are found here, and then need no string of their own. */
const known: string[] = Array.from({ length: 4096 }, () => '');

/** The plain key that starts at an offset; null for one that is not text to Kubernetes, or not safe to assign. */
export function keyAt(text: string, start: number): string | null | undefined {
  let end = start;
  let hash = 0;
  for (; end < text.length; end++) {
    const code = text.charCodeAt(end);
    if (code >= CONTINUES_KEY.length || !(end === start ? STARTS_KEY : CONTINUES_KEY)[code]) break;
    hash = (hash * 31 + code) & (known.length - 1);
  }
  if (end === start || end + 1 >= text.length || text.charCodeAt(end) !== COLON) return undefined;
  const after = text.charCodeAt(end + 1);
  if (after !== SPACE && after !== LINE_FEED) return undefined;

  const met = known[hash]!;
  if (met.length === end - start && text.startsWith(met, start)) return met;
  const key = text.slice(start, end);
  if (key === '__proto__' || plainScalar(key) !== key) return null;
  // A property's name is V8's one copy of the string. The slice would keep the whole text in memory.
  return (known[hash] = Object.keys({ [key]: 0 })[0]!);
}
