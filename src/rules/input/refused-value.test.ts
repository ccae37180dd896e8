import { expect, test } from 'vitest';
import { account, checkObjects, csv, deployment } from '../../../test/support/manifests.js';

const withReplicas = (replicas: unknown) => ({ ...deployment(), spec: { replicas, ...deployment().spec } });
const secret = (stringData: unknown) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, stringData });

test.each([
  [withReplicas('two'), 'replicas: two', 'replicas must be a whole number, not a string'],
  [withReplicas(2 ** 31), 'replicas: 2147483648', 'replicas must be a whole number, not a number that large'],
  [deployment({}, { env: [{ name: 'A', value: 5 }] }), 'value: 5', 'value must be a string, not a number'],
  [deployment({}, { args: '--verbose' }), 'args: --verbose', 'args must be a list, not a string'],
  [deployment({}, { ports: [{ containerPort: 8080, name: 80 }] }), 'name: 80', 'name must be a string, not a number'],
  [
    deployment({}, { resources: { limits: { memory: '1GB' } } }),
    'memory: 1GB',
    'memory must be a quantity such as 100m or 64Mi, not other text',
  ],
])('names the field, and still gives the verdict: %#', async (object, at, label) => {
  expect(await checkObjects([object])).toMatchObject({
    findings: [{ rule: 'input/refused-value', severity: 'error', at, label }],
    sccs: ['restricted-v2'],
    complete: true,
  });
});

test("reads a CSV's deployments, once for all install modes", async () => {
  const { findings } = await checkObjects([csv({ pod: { nodeSelector: { gpu: true } } })]);
  expect(findings).toMatchObject([{ rule: 'input/refused-value', at: 'gpu: true', help: 'put the value in quotes' }]);
});

test("does not show a Secret's value", async () => {
  const { findings } = await checkObjects([account(), secret({ pin: 73519264 })]);
  expect(findings).toMatchObject([{ rule: 'input/refused-value', subject: 'pin' }]);
  expect(JSON.stringify({ ...findings[0], at: undefined })).not.toContain('73519264');
});

test.each([2, null, '${REPLICAS}', '$REPLICAS', '<replicas>', '__REPLICAS__'])('is silent for %s', async (replicas) => {
  expect((await checkObjects([withReplicas(replicas)])).rules).toEqual([]);
});

test.each([1, 0.5, '1', '.5', '100m', '1.5Gi', '129e6', '1k'])('takes the quantity %s', async (cpu) => {
  expect((await checkObjects([deployment({}, { resources: { limits: { cpu } } })])).rules).toEqual([]);
});

test('leaves a field that admission reads to input/wrong-type', async () => {
  const { findings } = await checkObjects([deployment({ securityContext: { runAsUser: 1e30 } })]);
  expect(findings).toMatchObject([{ rule: 'input/wrong-type', help: 'write a smaller number' }]);
});
