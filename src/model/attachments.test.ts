import { expect, test } from 'vitest';
import { attachments } from './attachments.js';

test('a value belongs to one key and one table, and shows in no copy of the key', () => {
  const [table, other] = [attachments(), attachments()];
  const key = { name: 'a' };
  table.set(key, 1);
  table.set(key, 2);
  expect([table.get(key), other.get(key), table.get({ ...key })]).toEqual([2, undefined, undefined]);
  expect(Reflect.ownKeys(key)).toEqual(['name']);
  expect(Object.getPrototypeOf(key)).toBe(Object.prototype);
  table.delete(key);
  expect(table.get(key)).toBeUndefined();
});
