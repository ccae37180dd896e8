import { expect, test } from 'vitest';
import { Spool } from './spool.js';

test('gives back all that was added, in order, and keeps equal rights once', () => {
  const spool = new Spool();
  const findings = Array.from({ length: 10_000 }, (_, index) => ({
    file: `${index}.yaml`,
    help: 'é 😀 \ud800 '.repeat(100),
    rights: [{ verbs: [index % 2 ? 'get' : 'list'], resources: ['secrets'] }],
  }));
  for (const finding of findings) spool.add({ ...finding, line: undefined });
  const read = spool.read();
  expect(read).toStrictEqual(findings);
  expect(read[2].rights).toBe(read[0].rights);
});
