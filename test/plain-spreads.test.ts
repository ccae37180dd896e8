import { runInThisContext } from 'node:vm';
import { expect, test } from 'vitest';
import { withPlainSpreads } from '../scripts/plain-spreads.mjs';

test.each([
  '({ ...{ a: 1, b: 2 }, a: { ...{ c: 3 }, d: 4 } })',
  `({ ...JSON.parse('{"__proto__": {"a": 1}}'), b: 2 })`,
  '({ ...null, get a() { return 1 } })',
])('%s is rewritten, and keeps its value', (code) => {
  const rewritten = withPlainSpreads(code);
  expect(rewritten).not.toBe(code);
  const [before, after] = [code, rewritten].map((each) => runInThisContext(each));
  expect(Object.entries(after)).toStrictEqual(Object.entries(before));
  expect(Object.getPrototypeOf(after)).toBe(Object.prototype);
});

test.each(['"{ ...a, b }"', '`{ ...a, b }`', '/{ ...a, b }/', 'let { ...rest } = a', '({ b, ...a })'])(
  '%s is left alone',
  (code) => expect(withPlainSpreads(code)).toBe(code),
);
