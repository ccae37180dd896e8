// The commands of the manual that need a cluster. The others run in test/manual.test.ts.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import type { Fields } from '../support/cluster.js';
import { CLI } from '../support/files.js';
import { type Block, expectToRun, folderFor, needsCluster, shellBlocks } from '../support/manual.js';
import { startControlPlane } from './support/control-plane.mjs';
import { namespaceNamed } from './support/objects.mjs';
import { podWith, project, sccOf } from './support/pods.mjs';
import { freePort, inCheckout, launch } from './support/processes.mjs';
import { eventually, startServe } from './support/serve.mjs';

const blocks = shellBlocks().filter(needsCluster);
const serves = blocks.filter(({ code }) => code.startsWith('sccout serve'));
const installs = blocks.filter(({ code }) => code.includes('sccout install'));

let plane: Fields;
beforeAll(async () => {
  plane = await startControlPlane();
});
afterAll(() => plane?.stop());

const run = (block: Block) =>
  expectToRun(block, folderFor(block), { KUBECONFIG: plane.kubeconfig, KUBECACHEDIR: join(plane.folder, 'kubectl') });

test.each(serves)('$place serves', async (block) => {
  const cwd = folderFor(block);
  copyFileSync(plane.kubeconfig, join(cwd, 'kubeconfig'));
  // The port that is shown may be taken on this machine.
  const args = block.code.replace(/^sccout/, '').replaceAll(':9443', `:${await freePort()}`);
  const serve = launch('bash', ['-c', `cd "$0" && exec "$1" "$2" ${args}`, cwd, process.execPath, CLI]);
  onTestFinished(() => serve.end());
  const { create } = await project(plane, 'demo');
  await serve.ready(async () => sccOf(await create(podWith())) === 'restricted-v2');
  expect(await serve.end('SIGTERM')).toBe(0);
});

describe('on a cluster that has refused the API', () => {
  let serve: Fields;
  beforeAll(async () => {
    serve = await startServe(plane);
    await plane.apply([namespaceNamed('shop')]);
    plane.kubectl(['apply', '-n', 'shop', '-f', inCheckout('examples/shop/deploy')]);
    await eventually(() => plane.kubectl(['get', 'events', '-n', 'shop']).includes('unable to validate'));
  });
  afterAll(() => serve?.stop());

  test.each(blocks.filter((block) => !serves.includes(block) && !installs.includes(block)))('$place', run);
});

// Last, since a removal takes the SCCs along.
test.each(installs)('$place', run);
