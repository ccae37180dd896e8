import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { RENDER_SLOTS } from '../src/host/parallel.js';
import { CLI, folderWith, sccout } from './support/files.js';
import { install, operator } from './support/go.js';
import { chartFiles, deploymentText, hasProgram, pathOfProgram } from './support/programs.js';

const PROGRAMS = ['helm', 'kustomize'];
const REFUSED = ['securityContext:', '  runAsUser: 1001'];

const kustomization = (folder: string, text: string) => ({
  [`${folder}/kustomization.yaml`]: 'resources: [app.yaml]\n',
  [`${folder}/app.yaml`]: text,
});

const readsSecrets = (name: string) => `${deploymentText(name, `serviceAccountName: ${name}`)}---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: ${name}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: ${name}}
rules:
- {apiGroups: [''], resources: [secrets], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: ${name}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ${name}}
subjects: [{kind: ServiceAccount, name: ${name}, namespace: demo}]
`;

const several = (count: number, textOf: (name: string) => string) =>
  Object.assign({}, ...Array.from({ length: count }, (_, at) => kustomization(`app${at}`, textOf(`app${at}`))));

/** Puts a script before the real programs, which notes the process ID of each start. */
function watching(script = '') {
  const bin = folderWith({});
  const log = join(bin, 'log');
  for (const program of PROGRAMS) {
    const text = `#!/bin/sh\necho $$ >> ${log}\n${script}\nexec ${pathOfProgram(program)} "$@"\n`;
    writeFileSync(join(bin, program), text);
    chmodSync(join(bin, program), 0o755);
  }
  const env = { ...process.env, PATH: `${bin}${delimiter}${process.env['PATH']}` };
  const started = () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n').map(Number) : []);
  const run = (cwd: string, ...args: string[]) => {
    rmSync(log, { force: true });
    const { stdout } = sccout(args, { cwd, env });
    return { stdout, renders: started().length };
  };
  return { env, started, run };
}

describe.skipIf(!PROGRAMS.every(hasProgram))('rendering', { timeout: 120_000 }, () => {
  it('renders each sound input once, also where an audit reads the repository twice', () => {
    const cwd = folderWith({
      ...kustomization('apps/a', deploymentText('a')),
      ...chartFiles('charts/b', 'b', { 'templates/b.yaml': deploymentText('b') }),
      ...kustomization('examples/c', readsSecrets('c')),
    });
    const { run } = watching();
    expect(run(cwd, 'check', '.').renders).toBe(2);
    const { stdout, renders } = run(cwd, 'audit', '.', '--format', 'json');
    // One trace finds the lines of both the path and the finding.
    expect(renders).toBe(4);
    expect(JSON.parse(stdout).findings).toMatchObject([{ file: 'examples/c/app.yaml', line: 19 }]);
  });

  it.each([
    ['{{ .Release.Namespace }}', false],
    ['{{ include "namespace" . }}', false],
    ['{{ .Release.Name }}', true],
    ['{{ include "name" . }}', true],
    ['{{ $name }}', true],
    ['{{ tpl .Values.home . }}', true],
    ['demo', true],
  ])('renders for a second namespace only if an account in %s may stay behind', (namespace, isPinned) => {
    const cwd = folderWith(
      chartFiles('.', 'a', {
        'values.yaml': 'home: "{{ .Release.Name }}"\n',
        'templates/_helpers.tpl': `{{ define "name" }}{{ .Release.Name }}{{ end }}
{{ define "namespace" }}{{ .Values.override | default .Release.Namespace }}{{ end }}`,
        'templates/app.yaml': deploymentText('a', 'serviceAccountName: a'),
        'templates/account.yaml': `{{ $name := .Release.Name }}
apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: a\n  namespace: ${namespace}\n`,
      }),
    );
    const { stdout, renders } = watching().run(cwd, 'check', '.', '--format', 'json');
    expect(JSON.parse(stdout).findings).toMatchObject(isPinned ? [{ rule: 'scc/namespace-pinned', line: 6 }] : []);
    expect(renders === 1).toBe(!isPinned);
  });

  it.each([
    ['an ignore entry', 'ignore: [{rule: scc/rejected, reason: known}]', 1],
    ['an entry for a file', 'ignore: [{file: a/app.yaml, reason: known}]', 2],
    ['a baseline', 'baseline: known.json', 1],
  ])('traces what %s suppresses only where that is printed', (_, setting, expected) => {
    const cwd = folderWith({ ...kustomization('a', deploymentText('a', ...REFUSED)), 'sccout.yaml': 'version: 1\n' });
    const { run } = watching();
    run(cwd, 'check', 'a', '--write-baseline', 'known.json');
    writeFileSync(join(cwd, 'sccout.yaml'), `version: 1\n${setting}\n`);
    expect(run(cwd, 'check', 'a')).toEqual({
      stdout: expect.stringContaining('1 finding suppressed'),
      renders: expected,
    });
    expect(run(cwd, 'check', 'a', '--verbose').stdout).toContain('a/app.yaml:12');
    expect(JSON.parse(run(cwd, 'check', 'a', '--format', 'json').stdout).suppressed).toMatchObject([{ line: 12 }]);
  });

  it('traces the role of a note on Go source only where that is printed', () => {
    const source = operator('r.Delete(ctx, &corev1.Secret{})');
    const cwd = folderWith({ ...source, ...kustomization('a', install(['get pods'])) });
    const { run } = watching();
    const runAs = (level: string, ...flags: string[]) => {
      writeFileSync(join(cwd, 'sccout.yaml'), `version: 1\nrules: {rbac/missing-permission: ${level}}\n`);
      const { stdout, renders } = run(cwd, 'check', 'a', '--source', '.', ...flags);
      expect(stdout).toMatch(/cannot delete secrets[^]*cmd\/reconcile\.go:\d+/);
      return [renders, /also a\/app\.yaml:\d+/.test(stdout)];
    };
    expect(runAs('note')).toEqual([1, false]);
    expect(runAs('note', '--verbose')).toEqual([2, true]);
    expect(runAs('warning')).toEqual([2, true]);
  });

  it('does not trace the findings of a rule that is off', () => {
    const settings = 'version: 1\nrules: {scc/rejected: "off"}\n';
    const cwd = folderWith({ ...kustomization('a', deploymentText('a', ...REFUSED)), 'sccout.yaml': settings });
    expect(watching().run(cwd, 'check', 'a', '--format', 'json').renders).toBe(1);
  });

  it('gives a line to the new twin of a finding in the baseline', () => {
    const cwd = folderWith({});
    const pack = (name: string) => {
      const chart = folderWith(chartFiles('.', name, { 'templates/app.yaml': deploymentText('app', ...REFUSED) }));
      spawnSync('helm', ['package', chart], { cwd });
    };
    pack('a');
    sccout(['check', '.', '--write-baseline', '.known.json'], { cwd });
    pack('b');
    expect(sccout(['check', '.', '--baseline', '.known.json'], { cwd }).stdout).toMatch(/b-1\.0\.0\.tgz.*app\.yaml:12/);
  });

  it('stops tracing where an audit of many installs prints only a row for each', () => {
    const cwd = folderWith(several(23, readsSecrets));
    const { stdout, renders } = watching().run(cwd, 'audit', '.');
    expect(renders).toBe(23 + 20);
    expect(stdout).not.toContain('app.yaml');
    const rows = [...stdout.matchAll(/^app\d+ +(.*)$/gm)].map(([, cells]) => cells);
    expect([rows.length, new Set(rows).size]).toEqual([23, 1]);
  });

  it.each(['check', 'audit'])('%s reports the same whichever render ends first', (command) => {
    const cwd = folderWith(several(4, (name) => readsSecrets(name) + `---\n${deploymentText('x', ...REFUSED)}`));
    const [early, late] = ['app0', 'app3'].map(
      (slow) => watching(`case $PWD in */${slow}) sleep 1; esac`).run(cwd, command, '.', '--format', 'json').stdout,
    );
    expect(JSON.parse(early!).installs).toHaveLength(4);
    expect(late).toBe(early);
  });

  it('fills the slots and no more, and leaves nothing behind on Ctrl-C', async () => {
    const [cwd, temporary] = [folderWith(several(2 * RENDER_SLOTS, deploymentText)), folderWith({})];
    const { env, started } = watching('exec sleep 100');
    const child = spawn(process.execPath, [CLI, 'check', '.'], { cwd, env: { ...env, TMPDIR: temporary } });
    onTestFinished(() => void child.kill());
    await vi.waitFor(() => expect(started()).toHaveLength(RENDER_SLOTS), 60_000);
    child.kill('SIGINT');
    expect(await once(child, 'exit')).toEqual([null, 'SIGINT']);
    expect([started().length, readdirSync(temporary)]).toEqual([RENDER_SLOTS, []]);
    // A process that has ended stays listed, as a zombie, until its new parent collects it.
    const states = () => spawnSync('ps', ['-o', 'stat=', '-p', started().join()], { encoding: 'utf8' }).stdout;
    await vi.waitFor(() => expect(states()).toMatch(/^(?:\s*Z\S*)*\s*$/), 10_000);
  });

  // The `script` of other systems takes other flags.
  it.skipIf(process.platform !== 'linux' || !hasProgram('script'))('shows progress only on a terminal', () => {
    const cwd = folderWith(several(2, deploymentText));
    const { env } = watching('sleep 0.3');
    const command = `${process.execPath} ${CLI} check . > .report`;
    const { stdout } = spawnSync('script', ['-qec', command, '/dev/null'], {
      cwd,
      env: { ...env, TERM: 'xterm' },
      encoding: 'utf8',
    });
    const [before, first, ...later] = stdout.split('\r\u001b[K');
    expect([before, first, later.at(-1)]).toEqual(['', '0/2 app0', '']);
    expect(later[0]).toMatch(/^1\/2 app[01]$/);
    expect(sccout(['check', '.'], { cwd, env })).toMatchObject({
      stdout: readFileSync(join(cwd, '.report'), 'utf8'),
      stderr: '',
    });
  });
});
