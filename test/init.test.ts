import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { folderWith, sccout } from './support/files.js';
import { install } from './support/go.js';
import { deleting, MODULE, reportIn } from './support/projects.js';

const asRoot = (name: string) => install([], name, { securityContext: { runAsUser: 0 } });
const REPOSITORY = {
  ...MODULE,
  'main.go': deleting('Pods'),
  Dockerfile: 'FROM scratch\nUSER 1000\nENTRYPOINT ["/teapot"]\n',
  'config/kustomization.yaml': 'resources: [app.yaml]\n',
  'config/app.yaml': install([], 'teapot', { image: 'r.example/acme/teapot:1' }),
  'config/extra.yaml': asRoot('extra'),
  'chart/Chart.yaml': 'apiVersion: v2\nname: ui\nversion: 1.0.0\n',
  'chart/templates/ui.yaml': asRoot('ui'),
  'plain/a.yaml': asRoot('a'),
  'plain/broken.yaml': 'apiVersion: v1\nkind: [Pod\n',
};

test('it lists what was found, and check then gives the same findings', () => {
  const cwd = folderWith(REPOSITORY);
  const findings = (...paths: string[]) =>
    reportIn(cwd, 'check', ...paths)
      .findings.map(({ rule, file, fingerprint }) => [rule, file, fingerprint].join())
      .sort();
  const before = findings('.');
  expect(sccout(['init'], { cwd }).status).toBe(0);
  expect(parse(readFileSync(join(cwd, 'sccout.yaml'), 'utf8'))).toEqual({
    version: 1,
    installs: [
      { path: 'config/kustomization.yaml', source: '.', image: 'r.example/acme/teapot=Dockerfile' },
      { path: 'chart' },
      { path: ['config/extra.yaml', 'plain'] },
    ],
  });
  expect(before).toHaveLength(5);
  expect([findings(), findings('.')]).toEqual([before, before]);
});

test('its paths count from the folder that it is given', () => {
  const cwd = folderWith({ 'repo/deploy/a.yaml': asRoot('a'), 'repo/old/a.yaml': asRoot('b') });
  sccout(['init', 'repo', '--exclude', 'old'], { cwd });
  const { workloads } = reportIn(join(cwd, 'repo'), 'check');
  expect(workloads.map(({ name }) => name)).toEqual(['a']);
});

test.each(['sccout.yaml', 'sccout.yml'])('it leaves %s alone', (name) => {
  const cwd = folderWith({ 'a.yaml': asRoot('a'), [name]: '# mine\n' });
  expect(sccout(['init'], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining('exists already') });
  expect(readFileSync(join(cwd, name), 'utf8')).toBe('# mine\n');
});

test('it writes nothing through a link, or where there is nothing to list', () => {
  const [linked, empty] = [folderWith({ 'a.yaml': asRoot('a') }), folderWith({})];
  symlinkSync(join(empty, 'sccout.yaml'), join(linked, 'sccout.yaml'));
  expect([linked, empty].map((cwd) => sccout(['init'], { cwd }).status)).toEqual([2, 2]);
  expect(existsSync(join(empty, 'sccout.yaml'))).toBe(false);
});
