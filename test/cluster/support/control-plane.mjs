// A real etcd, kube-apiserver and kube-controller-manager on loopback. There are no nodes, so pods stay pending.
import { execFileSync } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { apiClient } from './api-client.mjs';
import { freePort, launch, missingPrograms, temporaryFolder } from './processes.mjs';

const flags = (values) => Object.entries(values).map(([name, value]) => `--${name}=${value}`);

async function startEtcd(folder) {
  const [url, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  const etcd = launch(
    'etcd',
    flags({
      'data-dir': join(folder, 'etcd'),
      'unsafe-no-fsync': true,
      'listen-client-urls': url,
      'advertise-client-urls': url,
      'listen-peer-urls': peer,
      'initial-advertise-peer-urls': peer,
      'initial-cluster': `default=${peer}`,
    }),
  );
  await etcd.ready(async () => (await fetch(`${url}/health`)).ok);
  return { ...etcd, url };
}

/**
 * `controllers` is true, false, or the names of those to run beside the one that makes default accounts.
 *
 * Gives the members of `apiClient`, as an administrator, and:
 * - `kubeconfig`, the path of that administrator's file, and `kubeconfigFor(namespace, account)`
 * - `kubectl(args, input?)`, which gives the output and throws on failure
 * - `restartApiServer(whileDown?)`, which kills it and waits until the next is ready
 * - `folder`, for scratch files, and `stop()`
 */
export async function startControlPlane({ controllers = true, apiServerFlags = [] } = {}) {
  const missing = missingPrograms();
  if (missing.length > 0) throw new Error(`Not on PATH: ${missing.join(', ')}. Run .ci/install-tools to get them.`);

  const folder = temporaryFolder();
  const write = (name, text) => {
    writeFileSync(join(folder, name), text, { mode: 0o600 });
    return join(folder, name);
  };
  const port = await freePort();
  const url = `https://127.0.0.1:${port}`;
  const [adminToken, managerToken] = [randomUUID(), randomUUID()];
  const tokens = write(
    'tokens.csv',
    `${adminToken},admin,admin,system:masters\n${managerToken},system:kube-controller-manager,manager\n`,
  );
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const signingKey = write('accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }));
  const certificate = join(folder, 'apiserver.crt');
  let etcd, apiServer, manager, client;

  const writeKubeconfig = (name, token) =>
    write(
      `${name}.kubeconfig`,
      JSON.stringify({
        apiVersion: 'v1',
        kind: 'Config',
        clusters: [{ name: 'test', cluster: { server: url, 'certificate-authority': certificate } }],
        users: [{ name, user: { token } }],
        contexts: [{ name: 'test', context: { cluster: 'test', user: name } }],
        'current-context': 'test',
      }),
    );

  async function startApiServer() {
    apiServer = launch('kube-apiserver', [
      ...flags({
        'etcd-servers': etcd.url,
        'bind-address': '127.0.0.1',
        'advertise-address': '127.0.0.1',
        'secure-port': port,
        // An endpoint may not be a loopback address.
        'endpoint-reconciler-type': 'none',
        'cert-dir': folder,
        'token-auth-file': tokens,
        'authorization-mode': 'RBAC',
        'service-account-issuer': 'https://kubernetes.default.svc',
        'service-account-key-file': signingKey,
        'service-account-signing-key-file': signingKey,
        'service-cluster-ip-range': '10.96.0.0/16',
        'allow-privileged': true,
      }),
      ...apiServerFlags,
    ]);
    await apiServer.ready(async () => {
      const candidate = client ?? apiClient({ url, ca: readFileSync(certificate), token: adminToken });
      await candidate.must('GET', '/readyz');
      await candidate.must('GET', '/api/v1/namespaces/default');
      client = candidate;
    });
  }

  async function startManager() {
    manager = launch(
      'kube-controller-manager',
      flags({
        kubeconfig: writeKubeconfig('manager', managerToken),
        'use-service-account-credentials': true,
        'service-account-private-key-file': signingKey,
        'root-ca-file': certificate,
        'flex-volume-plugin-dir': join(folder, 'volume-plugins'),
        controllers: controllers === true ? '*' : ['serviceaccount', ...controllers].join(),
        'leader-elect': false,
        'secure-port': 0,
        'kube-api-qps': 500,
        'kube-api-burst': 1000,
      }),
    );
    await manager.ready(() => client.must('GET', '/api/v1/namespaces/default/serviceaccounts/default'));
  }

  async function stop() {
    client?.disconnect();
    for (const part of [manager, apiServer, etcd]) await part?.end();
    rmSync(folder, { recursive: true, force: true });
  }

  try {
    etcd = await startEtcd(folder);
    await startApiServer();
    if (controllers) await startManager();
  } catch (error) {
    await stop();
    throw error;
  }

  const kubeconfig = writeKubeconfig('admin', adminToken);
  const kubectlFlags = flags({ kubeconfig, 'cache-dir': join(folder, 'kubectl') });
  return {
    ...client,
    url,
    folder,
    kubeconfig,
    stop,
    kubectl: (args, input) =>
      execFileSync('kubectl', [...kubectlFlags, ...args], { input, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1e9 }),
    async kubeconfigFor(namespace, account) {
      const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${account}/token`;
      const { status } = await client.must('POST', path, { spec: {} });
      return writeKubeconfig(`${namespace}.${account}`, status.token);
    },
    async restartApiServer(whileDown) {
      await apiServer.end();
      await whileDown?.();
      await startApiServer();
    },
  };
}
