import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { folderWith, sccout } from '../../../../test/support/files.js';
import { CHART, helmRelease, source } from '../../../../test/support/flux.js';
import { yamlOf } from '../../../../test/support/manifests.js';
import { hasProgram } from '../../../../test/support/programs.js';
import { hasRegistry, PASSWORD, startRegistry } from '../../../../test/support/registry.js';

describe.skipIf(!hasRegistry || !hasProgram('helm'))("a HelmRelease's remote chart", { timeout: 120_000 }, () => {
  it('is pulled in the version that its source names', async () => {
    const registry = await startRegistry();
    onTestFinished(() => registry.stop());
    const user = registry.user({ password: '' });
    const authority = join(user.HOME, '.config/containers/certs.d', registry.host, 'ca.crt');
    const env = { ...user, SSL_CERT_FILE: authority };
    const login = ['registry', 'login', registry.host, '-u', 'tester', '--password-stdin'];
    execFileSync('helm', login, { env, input: PASSWORD, stdio: 'pipe' });
    const url = `oci://${registry.host}/charts`;
    const [digest] = Object.entries({ '1.0.0': 'old', '2.0.0+b': 'new' }).map(([version, word]) => {
      const values = { 'chart/values.yaml': `a: ${word}\nc: {d: own}`, 'chart/prod.yaml': 'b: prod' };
      const push = `helm package chart --version ${version} && helm push app-${version}.tgz ${url} 2>&1`;
      const cwd = folderWith({ ...CHART, ...values });
      return /sha256:\w+/.exec(execFileSync('sh', ['-c', push], { cwd, env, encoding: 'utf8' }))?.[0];
    });

    const refs = { digest: { digest }, range: { semver: '1.x' }, tag: { tag: '2.0.0_b' } };
    const sourceRef = { kind: 'HelmRepository', name: 'all' };
    const spec = { chart: 'app', version: '<2', sourceRef, valuesFiles: ['./values.yaml', 'prod.yaml'] };
    const objects = [
      ...Object.entries(refs).flatMap(([name, ref]) => [
        source('OCIRepository', { url: `${url}/app`, ref }, name, 'team'),
        helmRelease({ chart: undefined, chartRef: { kind: 'OCIRepository', name } }, name),
      ]),
      source('HelmRepository', { type: 'oci', url }, 'all', 'team'),
      helmRelease({ chart: { spec } }, 'files'),
    ];
    const cwd = folderWith({ 'app.yaml': yamlOf(...objects) });
    const report = JSON.parse(sccout(['check', '.', '--allow-network', '--format', 'json'], { cwd, env }).stdout);
    expect(report.workloads.map(({ name }) => name).sort()).toEqual([
      'digest-old-none-own',
      'files-old-prod-own',
      'range-old-none-own',
      'tag-new-none-own',
    ]);
  });
});
