import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith, sccout } from './support/files.js';
import { deployment, yamlOf } from './support/manifests.js';

const good = yamlOf(deployment());
const bad = yamlOf(deployment({ securityContext: { runAsUser: 5 } }));
const piped = (input, ...flags) => sccout(['check', '-', ...flags], { input });

test('the exit status follows --fail-on', () => {
  const warned = good + '---\n' + yamlOf(deployment({ hostname: 'other' }));
  const statuses = [
    piped(good),
    piped(bad),
    piped(bad, '--fail-on', 'never'),
    piped(warned),
    piped(warned, '--fail-on', 'warning'),
  ];
  expect(statuses.map(({ status }) => status)).toEqual([0, 1, 0, 0, 1]);
});

test.each([
  [['--openshift', '3.11'], 'unknown OpenShift release "3.11"'],
  [['--uid-range', 'lots'], 'is no UID range'],
  [['-n', 'Big'], 'cannot name a namespace'],
  [['--install-mode', 'All'], 'unknown install mode'],
  [['-p', 'hunter2'], '--param takes NAME=VALUE\n'],
  [['--nope'], 'unknown option'],
  [['--output', 'no/such/folder/x'], 'cannot write no/such/folder/x: its folder does not exist'],
  [['--output', '.'], 'cannot write .: it is a folder'],
])('%j gives status 2 and a reason', (flags, reason) => {
  expect(piped(good, ...flags)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(reason) });
});

test('a broken manifest is named with its line, and the rest is still reported', () => {
  const cwd = folderWith({ 'a.yaml': 'apiVersion: v1\nkind: Secret\ndata:\n\tkey: hunter2\n', 'b.yaml': bad });
  const { status, stdout, stderr } = sccout(['check', '.'], { cwd });
  expect(status).toBe(2);
  expect(stderr).toContain('a.yaml:4');
  expect(stdout).toContain('error scc/rejected');
  expect(stdout + stderr).not.toContain('hunter2');
});

test('nothing to check is not fine', () => {
  const result = piped('apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n');
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('nothing to check') });
});

test.each([
  ['policy/v1beta1', 'PodDisruptionBudget', 1, 0],
  ['v1', 'Route', 1, 0],
  ['snapshot.storage.k8s.io/v1beta1', 'VolumeSnapshotClass', 1, 0],
  ['networking.k8s.io/v1', 'NetworkPolicy', 0, 0],
  ['networking.k8s.io/v1', 'Ingress', 0, 0],
  ['apiextensions.k8s.io/v1beta1', 'CustomResourceDefinition', 1, 1],
  ['apiextensions.k8s.io/v1', 'CustomResourceDefinition', 2, 2],
  ['example.com/v1', 'Widget', 2, 2],
])('%s %s alone gives exit status %i, and %i once fixed', (apiVersion, kind, before, after) => {
  const spec = { group: 'example.com', names: { kind: 'A', plural: 'as' }, versions: [{ name: 'v1', served: true }] };
  const cwd = folderWith({ 'a.yaml': yamlOf({ apiVersion, kind, metadata: { name: 'as.example.com' }, spec }) });
  const statuses = [['check'], ['fix', '--write'], ['check']].map((args) => sccout([...args, '.'], { cwd }).status);
  expect(statuses).toEqual([before, after, after]);
});

test('a new API version is no reason to speak of UIDs', () => {
  const cwd = folderWith({ 'a.yaml': 'apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: a}\n' });
  expect(sccout(['fix', '.'], { cwd })).toMatchObject({
    status: 1,
    stderr: '',
    stdout: expect.not.stringContaining('UID:'),
  });
});

test('counts what it passes over, and lists it under --verbose', () => {
  const cwd = folderWith({ 'app.yaml': good, 'vendor/x.yaml': bad, 'old/x.yaml': bad });
  expect(sccout(['check', '.', '--exclude', 'old'], { cwd }).stdout).toMatch(/Passed over 2 paths/);
  expect(sccout(['check', '.', '--exclude', 'old', '--verbose'], { cwd }).stdout).toMatch(
    /old \(excluded\)\n.*vendor \(vendored\)/,
  );
});

test("the server's own words are shown only under --verbose", () => {
  expect(piped(bad).stdout).not.toContain('unable to validate');
  expect(piped(bad, '--verbose').stdout).toContain('server: pods "app-" is forbidden: unable to validate');
});

test.each(['text', 'json'])('escapes in names do not reach the terminal as %s', (format) => {
  const { stdout } = piped(
    yamlOf(deployment({ hostPID: true }, {}, { name: 'a\u001b[2J\u009b\u202eb' })),
    '--format',
    format,
  );
  expect(stdout).toContain('a\\u001b[2J\\u009b\\u202eb');
  for (const character of '\u001b\u009b\u202e') expect(stdout).not.toContain(character);
});

test('--output writes the JSON report, the same for a file saved on Windows', () => {
  const cwd = folderWith({ 'app.yaml': `\ufeff${bad.replaceAll('\n', '\r\n')}` });
  expect(sccout(['check', 'app.yaml', '--format', 'json', '--output', 'out.json'], { cwd })).toEqual({
    status: 1,
    stdout: '',
    stderr: '',
  });
  expect(JSON.parse(readFileSync(join(cwd, 'out.json'), 'utf8'))).toMatchObject({
    schemaVersion: 1,
    workloads: [
      {
        install: 'app.yaml',
        release: '4.22',
        kind: 'Deployment',
        namespace: 'demo',
        name: 'app',
        serviceAccount: 'default',
        admitted: false,
        scc: null,
      },
    ],
    findings: [{ rule: 'scc/rejected', severity: 'error', file: 'app.yaml', line: 10, column: 20, releases: ['4.22'] }],
  });
});
