import { expect, test } from 'vitest';
import { audit } from '../src/index.js';
import { deployment, yamlOf } from './support/manifests.js';

const audited = (object: unknown) => audit({ paths: ['-'], stdin: yamlOf(object) });

test('an install that is confined only because its pods are refused is said to be', async () => {
  const { audits, assumptions } = await audited(deployment({ hostPID: true }));
  expect(audits).toMatchObject([{ verdict: 'confined to its namespaces' }]);
  expect(assumptions).toEqual([expect.stringMatching(/^Refused as installed: Deployment\/app\. A grant .* may widen/)]);
});

test('nothing is said where all are admitted', async () => {
  expect((await audited(deployment())).assumptions).toEqual([]);
});
