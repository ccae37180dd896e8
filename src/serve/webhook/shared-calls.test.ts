import { setImmediate as later } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { SharedCalls } from './shared-calls.js';

test('those who ask during a call share the next one, and other questions do not wait', async () => {
  const calls = new SharedCalls();
  let count = 0;
  const ask = (question: string) => calls.ask(question, () => later(++count));
  expect(await Promise.all(['a', 'a', 'a', 'b', 'a'].map(ask))).toEqual([1, 3, 3, 2, 3]);
  expect(await ask('a')).toBe(4);
});

test('a failure is not passed on to the next call', async () => {
  const calls = new SharedCalls();
  const answers = [calls.ask('a', () => Promise.reject(new Error('down'))), calls.ask('a', () => later('up'))];
  expect(await Promise.allSettled(answers)).toMatchObject([{ status: 'rejected' }, { value: 'up' }]);
});
