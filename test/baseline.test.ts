import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withRepeats } from '../src/core/repeats.js';
import { check } from '../src/index.js';
import { folderWith, sccout } from './support/files.js';
import { checkObjects, csv, deployment, yamlOf } from './support/manifests.js';

const fixedUid = (runAsUser = 5) => ({ securityContext: { runAsUser } });
const refused = (name, metadata = {}) => deployment(fixedUid(), {}, { name, ...metadata });
const printsOf = ({ findings }) => [...new Set(withRepeats(findings).map(({ fingerprint }) => fingerprint))].sort();
const prints = async (objects, options = {}) => printsOf(await checkObjects(objects, options));
const printsIn = (cwd, ...args) => printsOf(JSON.parse(sccout(['check', ...args, '--format=json'], { cwd }).stdout));

test('a fingerprint survives order, a List, other values, releases and namespaces', async () => {
  const [a, b] = [refused('a'), refused('b')];
  const first = await prints([a, b]);
  expect(first).toHaveLength(2);
  expect(await prints([deployment(), b, a])).toEqual(first);
  expect(await prints([{ apiVersion: 'v1', kind: 'List', items: [b, a] }])).toEqual(first);
  expect(await prints([deployment(fixedUid(6), {}, { name: 'a' }), b])).toEqual(first);
  expect(await prints([a, b], { release: '4.10,4.18,4.22' })).toEqual(first);
  expect(await prints([a, b], { namespace: 'other', uidRange: '2000/10' })).toEqual(first);
});

test('a fingerprint follows a container by its name', async () => {
  const withContainers = (...containers) => {
    const object = deployment();
    object.spec.template.spec.containers = containers;
    return prints([object]);
  };
  const first = await withContainers({ name: 'a', ...fixedUid() }, { name: 'b' });
  expect(await withContainers({ name: 'b' }, { name: 'a', ...fixedUid() })).toEqual(first);
  expect(await withContainers({ name: 'b', ...fixedUid() }, { name: 'a' })).not.toEqual(first);
});

test('a fingerprint survives a new version of a bundle', async () => {
  const version = (name) => prints([{ ...csv({ pod: fixedUid(), modes: [] }), metadata: { name } }]);
  const first = await version('app.v1.2.0');
  expect(first.length).toBeGreaterThan(0);
  expect(await version('app.v1.3.0-rc1')).toEqual(first);
});

test('fingerprints tell namespaces, causes and installs apart', async () => {
  expect(await prints([refused('a'), refused('a', { namespace: 'other' })])).toHaveLength(2);
  expect(await prints([deployment({ hostPID: true })])).not.toEqual(await prints([deployment({ hostIPC: true })]));
  const bundle = yamlOf(csv({ pod: fixedUid() }));
  const root = folderWith({ 'a/csv.yaml': bundle, 'b/csv.yaml': bundle });
  expect(printsOf(await check({ paths: [root] }))).toHaveLength(2);
  expect(printsOf(await check({ paths: [join(root, 'a'), join(root, 'b')] }))).toHaveLength(2);
  const twice = ['x', 'y'].map((id) => ({ id, paths: [join(root, 'a')] }));
  const both = printsOf(await check({ installs: twice }));
  expect(both).toHaveLength(2);
  expect(both).toContain(printsOf(await check({ installs: twice.slice(1) }))[0]);
});

test('a fingerprint survives another checkout, working directory and spelling', () => {
  const files = { 'ops/app/app.yaml': yamlOf(refused('a')), 'ops/bundle/csv.yaml': yamlOf(csv({ pod: fixedUid() })) };
  const [plain, clone] = [folderWith(files), folderWith({ ...files, '.git/HEAD': '' })];
  const first = printsIn(plain, '.');
  expect(first).toHaveLength(2);
  expect(printsIn(clone, plain)).toEqual(first);
  expect(printsIn(join(plain, 'ops'), '../')).toEqual(first);
  expect(printsIn(clone, './ops/')).toEqual(first);
  expect(printsIn(join(clone, 'ops/app'), 'app.yaml', '../bundle')).toEqual(first);
}, 30_000);

test('--write-baseline accepts what there is, and --baseline then fails only on what is new', () => {
  const cwd = folderWith({ 'app.yaml': yamlOf(refused('b'), refused('a')) });
  const run = (...flags) => sccout(['check', '.', ...flags], { cwd });
  expect(run('--write-baseline', 'known.json')).toMatchObject({
    status: 0,
    stderr: 'sccout: wrote 2 findings to known.json\n',
  });
  const line = (name) =>
    `    {"rule":"scc/rejected","object":"Deployment/${name}","severity":"error","fingerprint":"…"}`;
  expect(readFileSync(join(cwd, 'known.json'), 'utf8').replaceAll(/[\da-f]{20}/g, '…')).toBe(
    `{\n  "baselineVersion": 1,\n  "findings": [\n${line('a')},\n${line('b')}\n  ]\n}\n`,
  );
  expect(run('--baseline', 'known.json').status).toBe(0);

  writeFileSync(join(cwd, 'app.yaml'), yamlOf(refused('c'), refused('a')));
  const { status, stdout } = run('--baseline', 'known.json', '--format', 'json');
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    findings: [{ object: { name: 'c' } }],
    suppressed: [{ object: { name: 'a' }, suppressedBy: 'baseline' }],
    assumptions: ['The baseline holds 1 finding that this run did not meet.'],
  });
}, 30_000);

test('a configured baseline can be written before it exists, and again without loss', () => {
  const cwd = folderWith({ 'sccout.yaml': 'baseline: known.json', 'app.yaml': yamlOf(refused('a')) });
  const write = () => sccout(['check', '--write-baseline', 'known.json'], { cwd }).stderr;
  expect([write(), write()]).toEqual(Array(2).fill('sccout: wrote 1 finding to known.json\n'));
  expect(sccout(['check'], { cwd }).status).toBe(0);
}, 30_000);

test('an incomplete run writes no baseline', () => {
  const cwd = folderWith({ 'app.yaml': yamlOf(refused('a')) });
  expect(sccout(['check', 'app.yaml', 'gone', '--write-baseline', 'known.json'], { cwd }).status).toBe(2);
  expect(existsSync(join(cwd, 'known.json'))).toBe(false);
});

test('an earlier report is a baseline, with what its own baseline suppressed', async () => {
  const [a, b, c] = ['a', 'b', 'c'].map((name) => refused(name));
  const second = await checkObjects([a, b], { baseline: await checkObjects([a]) });
  const baseline = join(folderWith({ 'report.json': `\ufeff${JSON.stringify(second)}` }), 'report.json');
  expect((await checkObjects([a, b, c], { baseline })).findings).toMatchObject([{ object: { name: 'c' } }]);
});

test('a finding that has become more serious is new', async () => {
  const baseline = await checkObjects([refused('a')], { rules: { 'scc/rejected': 'note' } });
  expect((await checkObjects([refused('a')], { baseline })).rules).toEqual(['scc/rejected']);
});

test.each([
  ['hunter2', 'it is not valid JSON; write'],
  ['null', 'neither a baseline file nor a JSON report'],
  ['{"baselineVersion": 2}', 'another version'],
  ['{"schemaVersion": 1, "findings": [{}]}', 'finding 1 lacks a fingerprint'],
])('the baseline %s is refused', async (text, message) => {
  const baseline = join(folderWith({ 'known.json': text }), 'known.json');
  await expect(checkObjects([refused('a')], { baseline })).rejects.toThrow(message);
});
