import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { readDocuments } from '../src/yaml/read.js';
import { event, logOf } from './support/audit-events.js';
import { folderWith, sccout } from './support/files.js';

const LOG = logOf([event('get pods shop a'), event('list pods shop'), event('list secrets shop')]);

function run(files: Record<string, string | Uint8Array>, args: string[] = [], input?: string) {
  const logs = Object.keys(files).filter((name) => name.includes('.log'));
  const flags = ['--user', 'shop/op', ...logs.flatMap((name) => ['--audit-log', name])];
  return sccout(['generate', 'rbac', ...flags, ...args], { cwd: folderWith(files), input });
}

function objectsIn(text: string): unknown[] {
  const { documents, problems } = readDocuments('out.yaml', text);
  expect(problems).toEqual([]);
  return documents.map(({ value }) => value);
}

it('reads gzip, prefixed lines and standard input, and prints the same objects as YAML and JSON', () => {
  const files = { 'a.log.gz': gzipSync(LOG), 'b.log': `node-1 ${logOf([event('get nodes - n')])}` };
  const [args, input] = [['--audit-log', '-'], logOf([event('get /metrics')])];
  const { status, stdout, stderr } = run(files, args, input);
  expect([status, stderr]).toEqual([0, '']);
  const { items, requests } = JSON.parse(run(files, [...args, '--format', 'json'], input).stdout);
  expect(requests).toBe(5);
  expect(objectsIn(stdout)).toEqual(items);
  expect(items).toMatchObject(['ClusterRole', 'ClusterRoleBinding', 'Role', 'RoleBinding'].map((kind) => ({ kind })));
});

it('says what it could not read, quotes none of it, and keeps the request of a very long line', () => {
  const long = logOf([event('list jobs shop', { responseObject: { text: 'x'.repeat(5e6) } })]);
  const { status, stdout, stderr } = run({
    'a.log': `${LOG}${long}{"data":"hunter2`,
    'b.log.gz': gzipSync(LOG).subarray(0, -9),
  });
  expect(status).toBe(0);
  expect(stderr).toMatch(
    /a.log:5: 1 line skipped[^]*a.log:4: 1 line longer than 4 MiB[^]*b.log.gz: its gzip data is cut off/,
  );
  expect(stdout).toContain('- jobs');
  expect(stdout + stderr).not.toContain('hunter2');
});

it('writes roles that install in any namespace', () => {
  const { stdout, stderr } = run({ 'a.log': LOG }, ['--any-namespace']);
  const objects = objectsIn(stdout);
  expect([objects.length, stderr]).toEqual([2, '']);
  expect(JSON.stringify(objects)).not.toMatch(/shop|namespace/);
  const question = ['can-i', 'list', 'secrets', '-', '-n', 'other', '--as', 'system:serviceaccount:other:op'];
  expect(sccout(question, { input: stdout }).status).toBe(0);
});

it('still names the namespace, and says so, for rights outside it', () => {
  const files = { 'a.log': LOG + logOf([event('list nodes'), event('list pods other')]) };
  const { stdout, stderr } = run(files, ['--any-namespace']);
  expect(objectsIn(stdout).slice(0, 4)).toEqual(objectsIn(run(files).stdout).slice(0, 4));
  expect(stderr).toContain('some rights lie outside namespace shop');
});

it('keeps text from the log inside its comment', () => {
  const forbidden = event('get /a%0A---%0Akind:%20Pod', { responseStatus: { code: 403 } });
  expect(objectsIn(run({ 'a.log': logOf([forbidden]) }).stdout)).toHaveLength(2);
});

it.each([
  [
    { 'a.log': LOG },
    ['--user', 'op'],
    'no requests of op; the likeliest users in it are system:serviceaccount:shop:op',
  ],
  [{ 'a.log': 'kind: Pod\n' }, [], 'a.log:1: this is no audit log'],
  [{ 'a.log': LOG }, ['--user', 'ann', '--any-namespace'], 'needs a service account'],
  [{}, ['--audit-log', 'gone'], 'gone: no such file'],
  [{}, ['--audit-log', '.'], 'is a folder'],
  [{}, ['--audit-log', '-', '-'], 'only once'],
  [{ 'a.log': LOG, 'm.yaml': 'kind: Role\nrules: [\n' }, ['m.yaml'], 'm.yaml:'],
])('refuses bad input: %#', (files, args, message) => {
  expect(run(files, args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});

const manifests = (...rules: string[]) => `apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: op}
roleRef: {kind: Role, name: op}
subjects: [{kind: ServiceAccount, name: op}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: op}
rules:
${rules.map((rule) => `- {apiGroups: ['*'], ${rule}}\n`.replace("['*']", rule.includes('roles') ? '[rbac.authorization.k8s.io]' : "['']")).join('')}`;

it('given manifests, prints what is missing and where the unused is', () => {
  const text = manifests(
    'resources: [pods], verbs: [get, delete]',
    "resources: [secrets], verbs: ['*']",
    'resources: [securitycontextconstraints], verbs: [use]',
  );
  const { stdout } = run({ 'a.log': LOG, 'm.yaml': text }, ['m.yaml']);
  expect(objectsIn(stdout)[0]).toMatchObject({ rules: [{ resources: ['pods'], verbs: ['list'] }] });
  expect(stdout).toContain(
    '# m.yaml:11: Role/op\n#   never used: delete on pods\n# m.yaml:12: Role/op\n#   used only for: list on secrets\napiVersion',
  );
  expect(stdout).toContain('use of an SCC');
});

it('takes escalate in place of the granted rights', () => {
  const requestObject = { rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }] };
  const log = logOf([event('create roles.rbac.authorization.k8s.io shop r', { requestObject })]);
  const files = { 'a.log': log, 'm.yaml': manifests('resources: [roles], verbs: [create, escalate]') };
  expect(JSON.parse(run(files, ['m.yaml', '--format', 'json']).stdout)).toMatchObject({ items: [], unused: [] });
});
