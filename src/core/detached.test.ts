import { expect, test } from 'vitest';
import { detached } from './detached.js';

test('copies at every level, and leaves out only what is unset', () => {
  const text = 'a line of some length, with é and 😀'.slice(2);
  const given = { list: [{ text, short: '', none: undefined }], again: text, zero: 0, nothing: null, no: false };
  const copy = detached(given);
  expect(copy).toStrictEqual({ list: [{ text, short: '' }], again: text, zero: 0, nothing: null, no: false });
  expect(copy.list[0]).not.toBe(given.list[0]);
});
