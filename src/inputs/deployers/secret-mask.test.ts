import { expect, test } from 'vitest';
import { SecretMask, secretsOf } from './secret-mask.js';

test("hides a Secret's values wherever a chart put them, and gives them back", () => {
  const mask = new SecretMask(
    secretsOf([
      { type: 'inline', values: { db: { password: 'hunter2', user: 'app', empty: '' } }, isSecret: true },
      { type: 'set', key: 'pin', value: '90210', isSecret: true },
      { type: 'inline', values: { level: 'debug' } },
    ]),
  );
  const container = { name: 'app', args: ['--db=sql://u:hunter2@db', 'debug'], env: [{ name: 'PIN', value: '90210' }] };
  const hidden = mask.hide(container);
  expect(JSON.stringify(hidden)).not.toMatch(/hunter2|90210/);
  expect(hidden).toMatchObject({ name: 'app', args: [expect.any(String), 'debug'] });
  expect(mask.restore(hidden)).toEqual(container);
});
