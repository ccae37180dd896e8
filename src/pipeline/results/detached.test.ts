import { expect, test } from 'vitest';
import { detached, detaching } from './detached.js';

test('copies at every level, and leaves out only what is unset', () => {
  const text = 'a line of some length, with é and 😀'.slice(2);
  const given = { list: [{ text, short: '', none: undefined }], again: text, zero: 0, nothing: null, no: false };
  const copy = detached(given);
  expect(copy).toStrictEqual({ list: [{ text, short: '' }], again: text, zero: 0, nothing: null, no: false });
  expect(copy.list[0]).not.toBe(given.list[0]);
});

test('keeps once the rights that the findings of several installs have in common', () => {
  const detach = detaching();
  const finding = (file, verb) => ({ file, rights: [{ verbs: [verb], resources: ['secrets'] }] });
  const [first, second, other] = [finding('1.yaml', 'get'), finding('2.yaml', 'get'), finding('2.yaml', 'list')].map(
    (each) => detach(each),
  );
  expect(second).toEqual(finding('2.yaml', 'get'));
  expect(second.rights).toBe(first.rights);
  expect(other).toEqual(finding('2.yaml', 'list'));
});
