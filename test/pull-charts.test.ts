import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { folderWith, sccout } from './support/files.js';
import { layoutWith } from './support/images.js';
import { account, binding, role, yamlOf } from './support/manifests.js';
import { chartFiles, deploymentText, hasProgram } from './support/programs.js';
import { hasRegistry, PASSWORD, type Registry, startRegistry } from './support/registry.js';

const rbac = (resource: string) =>
  yamlOf(account(), binding(), role([{ apiGroups: [''], resources: [resource], verbs: ['get'] }]));
/** The image is a placeholder, which is not pulled. */
const app = (name: string) =>
  deploymentText(name, 'serviceAccountName: app', 'securityContext: {runAsUser: {{ .Values.uid }}}').replace(
    'image: app',
    'image: controller',
  );

describe.skipIf(!hasRegistry || !hasProgram('helm'))('a chart in a registry', { timeout: 120_000 }, () => {
  let registry: Registry;
  beforeAll(async () => void (registry = await startRegistry()));
  afterAll(() => registry.stop());
  const at = (name: string) => `oci://${registry.host}/${name}`;

  function user({ logsIn = true, trusts = true } = {}) {
    const env = registry.user({ password: '' });
    const authority = join(env.HOME, '.config/containers/certs.d', registry.host, 'ca.crt');
    const login = ['registry', 'login', registry.host, '-u', 'tester', '--password-stdin', '--ca-file', authority];
    if (logsIn) execFileSync('helm', login, { env, input: PASSWORD, stdio: 'pipe' });
    return { ...env, ...(trusts && { SSL_CERT_FILE: authority }) };
  }

  let digest: string | undefined;
  function published() {
    if (digest) return digest;
    const env = user();
    for (const [version, resource] of Object.entries({ '1.0.0': 'configmaps', '1.1.0+b': 'secrets' })) {
      const files = {
        'values.yaml': 'uid: 7',
        'templates/app.yaml': app('app'),
        'templates/rbac.yaml': rbac(resource),
      };
      const cwd = folderWith(chartFiles('app', 'app', files));
      const push = `helm package app --version ${version} && helm push app-${version}.tgz ${at('charts')} 2>&1`;
      digest ??= /sha256:\w+/.exec(execFileSync('sh', ['-c', push], { cwd, env, encoding: 'utf8' }))?.[0];
      if (version !== '1.0.0') execFileSync('sh', ['-c', push], { cwd, env });
    }
    return digest;
  }

  function run(args: string[], env = user()) {
    published();
    const cwd = folderWith({ 'loose.yaml': deploymentText('loose').replace('image: app', 'image: controller') });
    const result = sccout([...args, '--format', 'json'], { cwd, env });
    return { ...result, report: JSON.parse(result.stdout) };
  }

  it('is checked, with its lines and values', () => {
    const chart = at('charts/app:1.0.0');
    const { status, report } = run(['check', chart, '--pull']);
    expect(report.findings).toMatchObject([
      { rule: 'scc/rejected', file: `${chart}/templates/app.yaml`, line: 12, valuesKey: 'uid' },
    ]);
    expect([status, report.installs[0].name]).toEqual([1, chart]);
  });

  it('is the newest without a version, and may be named by digest', () => {
    const charts = [at('charts/app'), at(`charts/app@${published()}`)];
    const { audits, assumptions } = run(['audit', ...charts, '--pull']).report;
    expect(audits).toHaveLength(2);
    expect(assumptions).toEqual(
      expect.arrayContaining([`${charts[0]} is version 1.1.0+b.`, `${charts[1]} is version 1.0.0.`]),
    );
  });

  it('is compared with another version', () => {
    const { status, report } = run(['diff', at('charts/app:1.0.0'), at('charts/app:1.1.0+b'), '--pull']);
    expect([status, JSON.stringify(report.changes)]).toEqual([1, expect.stringContaining('secrets')]);
  });

  it('is not asked for without --pull', () => {
    published();
    const env = user();
    const asked = registry.watch();
    const { status, report } = run(['check', at('charts/app'), 'loose.yaml'], env);
    expect(report.findings).toMatchObject([{ help: expect.stringContaining('pass --pull') }]);
    expect([status, report.workloads.length, asked()]).toEqual([2, 1, []]);
  });

  it.each([
    ['charts/app:9.0.0', {}, 'it was not found on'],
    ['charts/none', {}, 'it was not found on'],
    ['charts/app:1.0.0', { logsIn: false }, 'needs a login'],
    ['charts/app:1.0.0', { trusts: false }, 'is not trusted'],
    ['image:1.0.0', {}, 'it is no Helm chart'],
    ['Charts/app', {}, 'not the reference of a chart'],
  ])('says why %s cannot be pulled by %o, and judges the rest', (name, who, words) => {
    if (name.startsWith('image')) registry.push(layoutWith([{ entries: ['data/'] }]), name);
    const { status, report } = run(['check', at(name), 'loose.yaml', '--pull'], user(who));
    expect(report.findings).toMatchObject([{ rule: 'input/unreadable', message: expect.stringContaining(words) }]);
    expect([status, report.workloads.length]).toEqual([2, 1]);
  });
});
