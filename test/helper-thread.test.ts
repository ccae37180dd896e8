import { join, resolve } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { audit, check } from '../src/index.js';
import { Helper } from '../src/run/helper.js';
import { rule } from './support/audit.js';
import { folderWith, sccout } from './support/files.js';
import { csv, deployment, yamlOf } from './support/manifests.js';

const BUILT = resolve('dist/helper-thread.js');
const BUNDLES = 90;
const ROOT = { securityContext: { runAsUser: 0 } };
const READS_SECRETS = { clusterPermissions: [{ serviceAccountName: 'app', rules: [rule('get secrets')] }] };

/** In turn: admitted, refused, far-reaching, excused, broken, and no bundle at all. */
const CONTENTS = [
  yamlOf(csv()),
  yamlOf(csv({ pod: ROOT })),
  yamlOf(csv({ strategy: READS_SECRETS })),
  yamlOf(csv({ pod: ROOT, annotations: { 'sccout.io/ignore': 'scc/rejected: it is granted anyuid by hand' } })),
  `${yamlOf(csv())}\nspec: [`,
  'notes: none',
];

function catalogue() {
  const files = Array.from({ length: BUNDLES }, (_, index) => [
    [`b${index}/manifests/app.yaml`, CONTENTS[index % CONTENTS.length]],
    [`b${index}/manifests/notes.yaml`, 'notes: none'],
    [`b${index}/metadata/annotations.yaml`, 'annotations: {}'],
  ]);
  return folderWith({ ...Object.fromEntries(files.flat()), 'b5-loose/app.yaml': yamlOf(deployment(ROOT)) });
}

/** Holds the main thread back until the helper has ended, and counts the bundles that it got from there. */
function letHelperRunAhead() {
  const counted = { helped: 0 };
  const outcomeOf = Reflect.get(Helper.prototype, 'outcomeOf');
  vi.spyOn(Helper.prototype, 'outcomeOf').mockImplementation(async function (index) {
    await this.ended;
    const outcome = await outcomeOf.call(this, index);
    if (outcome) counted.helped++;
    return outcome;
  });
  return counted;
}

afterEach(() => void vi.restoreAllMocks());

test.each([
  ['check', check, { explain: true, release: '4.12,4.22' }],
  ['audit', audit, { namespace: 'mine', ownNamespaces: ['theirs'] }],
])('%s reports the same, whichever thread judges a bundle', async (_, command, given) => {
  const root = catalogue();
  const options = { ...given, installs: [{ paths: [root] }, { paths: [root], installMode: 'AllNamespaces' }] };
  const alone = await command(options);
  const counted = letHelperRunAhead();
  const onProgress = vi.fn();
  expect(JSON.stringify(await command({ ...options, helperScript: BUILT, onProgress }))).toBe(JSON.stringify(alone));
  // Folders that are no bundle go back to the main thread.
  expect(counted.helped).toBe(2 * (BUNDLES - BUNDLES / CONTENTS.length));
  expect(onProgress).toHaveBeenLastCalledWith(2 * BUNDLES + 1, 2 * BUNDLES + 1, expect.any(String));
});

test('the main thread judges what a failed helper had claimed', async () => {
  const failing = "require('node:worker_threads').workerData[1].fill(1); throw new Error('failed');";
  const helperScript = join(folderWith({ 'failing.cjs': failing }), 'failing.cjs');
  const options = { paths: [catalogue()] };
  const alone = await check(options);
  letHelperRunAhead();
  expect(await check({ ...options, helperScript })).toEqual(alone);
});

test("the command line's report is the library's, which has one thread", async () => {
  const root = catalogue();
  const { stdout } = sccout(['audit', root, '--format', 'json']);
  expect(JSON.parse(stdout)).toEqual(await audit({ paths: [root] }));
});

test('a run that may start no thread does without', () => {
  const root = catalogue();
  const permissions = process.versions.node.startsWith('20.') ? '--experimental-permission' : '--permission';
  const env = { ...process.env, NODE_OPTIONS: `${permissions} --allow-fs-read=*` };
  expect(sccout(['check', root], { env }).stdout).toBe(sccout(['check', root]).stdout);
});
