import fc from 'fast-check';
import { expect, test } from 'vitest';
import { patchBetween } from './json-patch.js';

function applied(document: object, steps: ReturnType<typeof patchBetween>) {
  const result = structuredClone(document);
  for (const step of steps) {
    const keys = step.path.split('/').slice(1);
    const [last, ...way] = keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~')).toReversed();
    const parent = way.reduceRight((value: any, key) => value[key], result);
    expect(Array.isArray(parent)).toBe(false);
    if (step.op === 'add') parent[last!] = step.value;
    else delete parent[last!];
  }
  return result;
}

test('a patch leads from any map to any other', () => {
  const key = fc.constantFrom('a', 'b/c', '~1');
  const { map } = fc.letrec<{ map: object; value: unknown }>((tie) => ({
    map: fc.dictionary(key, tie('value'), { minKeys: 1, noNullPrototype: true }),
    value: fc.oneof({ maxDepth: 3 }, fc.nat(2), tie('map'), fc.array(tie('value'), { minLength: 1, maxLength: 2 })),
  }));
  fc.assert(
    fc.property(map, map, (before, after) => {
      expect(applied(before, patchBetween(before, after))).toEqual(after);
    }),
    { seed: 8, numRuns: 500 },
  );
});

test('a patch leaves the rest of a container alone', () => {
  const container = { name: 'app', big: 2 ** 63 };
  const filled = { ...container, securityContext: { runAsUser: 5 } };
  expect(patchBetween({ containers: [container] }, { containers: [filled] })).toEqual([
    { op: 'add', path: '/containers/0/securityContext', value: { runAsUser: 5 } },
  ]);
});
