import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { tableOf } from '../src/releases/table.js';
import { folderWith } from './support/files.js';

const TABLES = 'src/releases/tables';
const tablesIn = (root: string) =>
  ['base', 'changes'].map((name) => JSON.parse(readFileSync(join(root, TABLES, `${name}.json`), 'utf8')));
const [base, changes] = tablesIn('.');

const SCC = { metadata: { name: 'only' }, allowHostPID: true, allowHostIPC: false };
const PARTIAL = { sccs: [SCC], clusterRoles: [], clusterRoleBindings: [] };

function tablesAfter(dump: object) {
  const cwd = folderWith({ 'dumps/new.json': JSON.stringify(dump) });
  cpSync(TABLES, join(cwd, TABLES), { recursive: true });
  execFileSync(process.execPath, [resolve('scripts/release-tables.mjs'), 'dumps'], { cwd });
  return tablesIn(cwd);
}

test("a release is added from its own dump alone, and the others' tables stay", () => {
  const [newBase, { '9.0': added, ...others }] = tablesAfter({ ...PARTIAL, release: '9.0', basedOn: '4.12' });
  expect([newBase, others]).toEqual([base, changes]);
  const dropped = Object.fromEntries(Object.keys(tableOf('4.12').sccs).map((name) => [name, null]));
  expect([added.from, added.patch.sccs]).toEqual(['4.12', { ...dropped, only: { allowHostPID: true } }]);
  expect(Object.keys(added.patch)).toEqual(['sccs', 'clusterRoles', 'clusterRoleBindings']);
});

test('a new dump of one release leaves those that are told as changes from it as they were', () => {
  const [, after] = tablesAfter({ ...PARTIAL, release: '4.4', basedOn: '4.12' });
  expect([after['4.3'].from, after['4.3'].patch.sccs]).toEqual(['4.4', { ...tableOf('4.3').sccs, only: null }]);
});
