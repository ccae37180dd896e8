import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { folderWith } from '../../test/support/files.js';
import { loadKubeconfig } from './kubeconfig.js';

const server = 'https://127.0.0.1:6443';
const configWith = (user: object, ...contexts: object[]): string =>
  JSON.stringify({
    clusters: [{ name: 'a', cluster: { server } }],
    users: [{ name: 'a', user }],
    contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }, ...contexts],
    'current-context': 'a',
  });

afterEach(() => vi.unstubAllEnvs());

test('files in KUBECONFIG that are missing or empty are passed over', () => {
  const folder = folderWith({ empty: '', config: configWith({}) });
  vi.stubEnv('KUBECONFIG', ['missing', 'empty', 'config'].map((name) => join(folder, name)).join(delimiter));
  expect(loadKubeconfig({}).getCurrentCluster()?.server).toBe(server);
  vi.stubEnv('KUBECONFIG', join(folder, 'missing'));
  expect(() => loadKubeconfig({})).toThrow(/cannot read .*missing/);
});

test('an unfinished context matters only when it is chosen', () => {
  const config = configWith({}, { name: 'typo', context: { cluster: '', namespace: 'shop' } });
  const kubeconfig = join(folderWith({ config }), 'config');
  expect(loadKubeconfig({ kubeconfig }).getCurrentCluster()?.server).toBe(server);
  expect(() => loadKubeconfig({ kubeconfig, context: 'typo' })).toThrow('no cluster for the context "typo"');
});

test('a tokenFile is found beside the kubeconfig, and may be rotated', async () => {
  const folder = folderWith({ config: configWith({ tokenFile: 'token' }) });
  const config = loadKubeconfig({ kubeconfig: join(folder, 'config') });
  for (const token of ['first', 'second']) {
    writeFileSync(join(folder, 'token'), `${token}\n`);
    const options = { headers: {} };
    await config.applyToHTTPSOptions(options);
    expect(options.headers).toEqual({ Authorization: `Bearer ${token}` });
  }
});

test.each(['*hunter2', '!hunter2 x'])('a password that YAML takes for syntax is not quoted: %s', (password) => {
  const kubeconfig = join(folderWith({ config: `users:\n- user:\n    password: ${password}` }), 'config');
  expect(() => loadKubeconfig({ kubeconfig })).toThrow(/config: it is not valid YAML, at line \d\. Name the cluster/);
});
