import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { audit, check, diff } from '../src/index.js';
import { piecesOf } from '../src/inputs/catalog/stream.js';
import { cutAt } from './support/archives.js';
import {
  bundleFiles,
  bundleImage,
  catalogImage,
  channelOf,
  CONFIGS,
  csvOf,
  declared,
  embedded,
  entryOf,
  packageWith,
  SECRETS,
  verdictsOf,
} from './support/catalogs.js';
import { folderWith, sccout } from './support/files.js';
import { layoutWith, skopeoCopy } from './support/images.js';
import { binding, yamlOf } from './support/manifests.js';
import { hasProgram } from './support/programs.js';

const ROOT = { securityContext: { runAsUser: 0 } };
/** The head of `stable` is not its highest version, and not its last entry. */
const SHOP = [
  declared('shop'),
  channelOf(
    'shop',
    'stable',
    { name: 'shop.v1.0.0' },
    { name: 'shop.v1.1.0', replaces: 'shop.v1.0.0', skips: ['shop.v1.2.0'] },
    { name: 'shop.v1.2.0', skipRange: '<1.2.0' },
  ),
  channelOf('shop', 'fast', { name: 'shop.v2.0.0' }),
  ...['1.0.0', '1.1.0', '1.2.0'].map((version) => entryOf(`shop.v${version}`)),
  entryOf('shop.v2.0.0', [embedded(csvOf('shop.v2.0.0', { pod: ROOT, clusterRules: [SECRETS] }))]),
];
const TILL = packageWith(entryOf('till.v1.0.0'));

function reportOn(files: Record<string, string | Uint8Array>, ...args: string[]) {
  const { stdout, status } = sccout([...args, '--format=json'], { cwd: folderWith(files) });
  const report = JSON.parse(stdout);
  return { ...report, status, names: report.installs.map(({ name }) => name) };
}
const bundlesOf = ({ installs }) => installs.map(({ name }) => name.split('#')[1]);
const chosen = async (options = {}) =>
  bundlesOf(await check({ paths: ['-'], stdin: yamlOf(...SHOP, ...TILL), ...options }));

describe('choosing', () => {
  test.each([
    [{}, ['shop.v1.1.0', 'till.v1.0.0']],
    [{ packages: ['till'] }, ['till.v1.0.0']],
    [{ channel: 'fast' }, ['shop.v2.0.0']],
    [{ packages: ['shop'], bundleVersion: '2.0.0' }, ['shop.v2.0.0']],
    [{ bundleVersion: 'shop.v1.0.0' }, ['shop.v1.0.0']],
  ])('%j', async (options, expected) => expect(await chosen(options)).toEqual(expected));

  test.each([
    [{ packages: ['shoq'] }, 'the catalogue has no package "shoq": choose shop or till'],
    [{ packages: ['till'], channel: 'fast' }, 'the package till has no channel "fast": choose stable'],
    [{ channel: 'slow' }, 'the catalogue has no channel "slow": choose fast or stable'],
    [
      { packages: ['shop'], channel: 'stable', bundleVersion: '2.0.0' },
      'the package shop has no version "2.0.0" in the channel stable: choose 1.0.0, 1.1.0 or 1.2.0',
    ],
  ])('lists what there is for %j', (options, message) => expect(chosen(options)).rejects.toThrow(message));

  test('by flags, by keys of sccout.yaml, and by a name after the path', () => {
    const files = { 'c.yaml': yamlOf(...SHOP, ...TILL) };
    const expected = ['c.yaml#shop.v2.0.0'];
    expect(reportOn(files, 'check', 'c.yaml', '--package=shop', '--channel=fast').names).toEqual(expected);
    expect(reportOn(files, 'check', ...expected).names).toEqual(expected);
    expect(reportOn(files, 'check', 'c.yaml#till').names).toEqual(['c.yaml#till.v1.0.0']);
    const config = 'installs: [{path: c.yaml, package: shop, bundle-version: 2.0.0}]';
    expect(reportOn({ ...files, 'sccout.yaml': config }, 'check').names).toEqual(expected);
  });
});

describe('reading', () => {
  const all = [...SHOP, ...TILL];
  const yaml = yamlOf(...all);
  test.each([
    ['JSON', all.map((each) => JSON.stringify(each, null, 2)).join('\n')],
    ['JSON on one line', all.map((each) => JSON.stringify(each)).join('')],
    ['CRLF after a byte order mark', `\uFEFF${yaml.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\uFEFF${yaml}`, 'utf16le')],
  ])('%s', (_, content) => {
    const report = reportOn({ 'c/index.json': content }, 'check', 'c');
    expect(bundlesOf(report)).toEqual(['shop.v1.1.0', 'till.v1.0.0']);
    expect(report).toMatchObject({ findings: [], unjudged: [], status: 0 });
  });

  test.each(['a: "é"\n---\nb: |\n  ---\n--- # c\nc: 1', '{"a": "}\\"{"}\n{"b": {}}\n\n{"c": "\\\\"}'])(
    'finds the same documents wherever the bytes of %j are cut',
    async (text) => {
      const bytes = Buffer.from(text);
      for (let at = 0; at <= bytes.length; at++) {
        const keys = [];
        for await (const { parse } of piecesOf('f', cutAt(bytes, [at])))
          keys.push(parse().documents.flatMap(({ value }) => Object.keys(value)));
        expect(keys.filter(({ length }) => length > 0)).toEqual([['a'], ['b'], ['c']]);
      }
    },
  );

  test('a file that is larger than the heap', () => {
    const padding = embedded('x'.repeat(2 ** 20));
    const old = Array.from({ length: 100 }, (_, index) => entryOf(`shop.v0.0.${index}`, [padding]));
    const cwd = folderWith({ 'c.json': [...SHOP, ...old].map((each) => JSON.stringify(each)).join('\n') });
    const env = { ...process.env, NODE_OPTIONS: '--max-old-space-size=96' };
    expect(sccout(['check', 'c.json'], { cwd, env }).stdout).toContain('1 workload: 1 admitted');
  });

  test('files that are named after versions, and a package that is named like a tool', () => {
    const files = Object.fromEntries(SHOP.map((each) => [`c/shop/${each.name}.yaml`, yamlOf(each)]));
    const kuttl = yamlOf(...packageWith(entryOf('kuttl.v1.0.0')));
    const report = reportOn({ ...files, 'c/kuttl/catalog.yaml': kuttl }, 'check', '.');
    expect(report.names).toEqual(['c/shop/shop.v1.1.0.yaml#shop.v1.1.0', 'c/kuttl/catalog.yaml#kuttl.v1.0.0']);
    expect(report.skipped).toEqual([]);
  });

  test('two catalogues that have the same package stay apart', () => {
    const files = { 'a/c.yaml': yamlOf(...TILL), 'b/c.yaml': yamlOf(...packageWith(entryOf('till.v3.0.0'))) };
    expect(reportOn(files, 'check', 'a', 'b').names).toEqual(['a/c.yaml#till.v1.0.0', 'b/c.yaml#till.v3.0.0']);
  });

  const referring = (ref: string) =>
    yamlOf(...packageWith(entryOf('shop.v1.0.0', [{ type: 'olm.bundle.object', value: { ref } }])));

  test('objects by ref have their own lines, and what .indexignore matches is passed over', () => {
    const files = {
      'c/index.yaml': referring('objects/csv.yaml'),
      'c/objects/csv.yaml': yamlOf(csvOf('shop.v1.0.0', { pod: ROOT })),
      'c/drafts/till.yaml': yamlOf(...TILL),
      'c/.indexignore': 'objects/\ndrafts/*\n',
    };
    const { names, findings, skipped } = reportOn(files, 'check', 'c');
    expect(names).toEqual(['c/index.yaml#shop.v1.0.0']);
    expect(findings).toMatchObject([{ rule: 'scc/rejected', file: 'c/objects/csv.yaml' }]);
    expect(files['c/objects/csv.yaml'].split('\n')[findings[0].line - 1]).toContain('runAsUser');
    expect(skipped).toEqual([{ path: 'c/drafts/till.yaml', reason: 'index-ignored' }]);
  });

  test.each(['../csv.yaml', 'link.txt'])('the ref %s does not lead out of the folder', async (ref) => {
    const root = folderWith({ 'c/index.yaml': referring(ref), 'csv.yaml': yamlOf(csvOf('shop.v1.0.0')) });
    symlinkSync('../csv.yaml', join(root, 'c/link.txt'));
    const { installs, findings } = await check({ paths: [join(root, 'c')] });
    expect(installs).toEqual([]);
    expect(findings.map(({ label }) => label)).toContain(`the ref ${ref} leads to no file of the catalogue`);
  });

  test('neither a catalogue nor its .indexignore hides a binding from an audit', () => {
    const grant = (name) => binding('cluster-admin', { kind: 'ClusterRoleBinding', roleKind: 'ClusterRole', name });
    const files = { 'c.yaml': yamlOf(...TILL, grant('one')), 'b.yaml': yamlOf(grant('two')), '.indexignore': 'b.*' };
    const { installs } = reportOn(files, 'audit', '.');
    expect(installs.find(({ type }) => type === 'manifests')).toMatchObject({ objects: 2 });
  });
});

describe('findings', () => {
  test("point at the object's property, and fix says why it leaves them", () => {
    const text = yamlOf(...SHOP);
    const cwd = folderWith({ 'c.yaml': text });
    const [finding] = JSON.parse(
      sccout(['check', 'c.yaml', '--channel=fast', '--format=json'], { cwd }).stdout,
    ).findings;
    expect(finding).toMatchObject({ rule: 'scc/rejected', file: 'c.yaml' });
    expect(finding.line).toBe(text.split('\n').findLastIndex((line) => line.includes('olm.bundle.object')) + 1);
    expect(finding.help).not.toContain('sccout fix');
    const { stdout, stderr } = sccout(['fix', 'c.yaml', '--channel=fast', '--write'], { cwd });
    expect(stdout + stderr).toContain('the bundle is in a catalogue');
    expect(readFileSync(join(cwd, 'c.yaml'), 'utf8')).toBe(text);
  });

  test('what is wrong with one bundle has no bearing on the others', async () => {
    const stdin = `${yamlOf(
      ...packageWith(entryOf('bare.v1.0.0', [{ type: 'olm.csv.metadata', value: {} }])),
      ...packageWith(entryOf('junk.v1.0.0', [{ type: 'olm.bundle.object', value: { data: '%' } }])),
      ...packageWith(entryOf('lost.v1.0.0')).slice(0, 2),
      declared('twin'),
      channelOf('twin', 'stable', { name: 'twin.v1' }, { name: 'twin.v2' }),
      ...TILL,
    )}---\nschema: [\n`;
    const { audits, unjudged } = await audit({ paths: ['-'], stdin, installMode: 'OwnNamespace' });
    expect(audits).toMatchObject([{ install: '<stdin>#till.v1.0.0', verdict: 'confined to its namespaces' }]);
    expect(unjudged.map(({ reason }) => reason)).toEqual(
      expect.arrayContaining([
        'its pods and roles are only in the image registry.example/bare-bundle:1.0.0',
        'in an olm.bundle.object, it is not base64',
        'it has no bundle lost.v1.0.0, the head of its channel stable',
        'its channel stable has several heads: twin.v1 and twin.v2',
      ]),
    );
    expect(unjudged.find(({ install }) => install === '<stdin>').line).toBeGreaterThan(stdin.split('\n').length - 2);
  });

  test('diff pairs bundles by their package', async () => {
    const root = folderWith({
      'old.yaml': yamlOf(...SHOP, ...TILL),
      'new.yaml': yamlOf(...packageWith(entryOf('till.v1.1.0')), ...packageWith(SHOP.at(-1))),
    });
    const between = (old: string, now: string) => diff({ old: join(root, old), new: join(root, now) });
    const whole = await between('old.yaml', 'new.yaml');
    expect(whole.grows).toBe(true);
    expect([...new Set(whole.changes.map(({ install }) => install.split('#')[1]))]).toEqual(['shop.v2.0.0']);
    const one = await between('old.yaml#shop.v1.1.0', 'old.yaml#shop.v2.0.0');
    expect(one.changes.map(({ message }) => message)).toEqual(whole.changes.map(({ message }) => message));
  });
});

test('diff takes neither another package nor one that was not judged for a version', async () => {
  const root = folderWith({
    'old.yaml': yamlOf(...TILL, ...packageWith(entryOf('shop.v1.0.0'))),
    'new.yaml': yamlOf(...packageWith(entryOf('cart.v1.0.0')), ...packageWith(entryOf('shop.v1.1.0', []))),
  });
  const { changes, complete } = await diff({ old: join(root, 'old.yaml'), new: join(root, 'new.yaml') });
  const whole = changes.filter(({ type }) => type.startsWith('install-'));
  expect(whole.map(({ type, install }) => `${type} ${install.split('#')[1]}`)).toEqual([
    'install-added cart.v1.0.0',
    'install-removed till.v1.0.0',
  ]);
  expect(complete).toBe(false);
});

test('init lists each package, and no version', () => {
  const files = Object.fromEntries(SHOP.map((each) => [`c/shop/${each.name}.yaml`, yamlOf(each)]));
  const cwd = folderWith({ ...files, 'till.yaml': yamlOf(...TILL) });
  sccout(['init'], { cwd });
  expect(
    readFileSync(join(cwd, 'sccout.yaml'), 'utf8')
      .match(/\w[\w/.]+#\w+/g)
      ?.sort(),
  ).toEqual(['c/shop#shop', 'till.yaml#till']);
  expect(bundlesOf(JSON.parse(sccout(['check', '--format=json'], { cwd }).stdout)).sort()).toEqual([
    'shop.v1.1.0',
    'till.v1.0.0',
  ]);
});

test.each([
  'schema: olm.bundle\npackage: shop\nname: #@ data.values.name\nimage: #@ data.values.image\n',
  'schema: olm.channel\npackage: shop\nname: fast\nentries:\n- name: #@ data.values.name\n',
  'schema: olm.bundle\npackage: shop\nname: {{ .Name }}\n',
  yamlOf({ schema: 'olm.bundle', name: 'shop.v1.0.0', image: 'registry.example/b:1' }),
  yamlOf({ schema: 'olm.template.basic', entries: [declared('shop')] }),
  yamlOf({ Schema: 'olm.semver', Stable: { Bundles: [{ Image: 'registry.example/b:1' }] } }),
])('a template is passed over, and an error only if it is named: %j', (text) => {
  const files = {
    'c.yaml': `${yamlOf(declared('shop'))}---\n${text}`,
    ...bundleFiles(csvOf('till.v1.0.0'), 'bundle/'),
  };
  expect(reportOn(files, 'check', '.')).toMatchObject({ names: ['bundle'], findings: [], status: 0 });
  expect(reportOn(files, 'check', 'c.yaml').findings).toMatchObject([{ label: expect.stringContaining('a template') }]);
});

test('a template does not hide the bundles of its file', () => {
  expect(reportOn({ 'c.yaml': yamlOf(...TILL, { schema: 'olm.semver' }) }, 'audit', '.').names).toHaveLength(1);
});

test("one bundle's verdict is not given as that of its catalogue", () => {
  const input = yamlOf(...TILL, ...packageWith(entryOf('shop.v1.0.0', [])));
  const { stdout } = sccout(['audit', '-', '--install-mode=OwnNamespace'], { input });
  expect(stdout).toContain('Verdict on <stdin>#till.v1.0.0 alone: confined');
});

describe('a repository with bundles and catalogues', () => {
  const files = {
    ...bundleFiles(csvOf('shop.v1.1.0'), 'bundle/'),
    'catalog/objects/c.yaml': yamlOf(...SHOP),
    'catalog/new/c.yaml': yamlOf(...packageWith(entryOf('shop.v1.1.0', []))),
    'catalog/template.yaml': yamlOf(...SHOP.slice(0, 3), { schema: 'olm.bundle', image: 'registry.example/b:1' }),
  };
  test.each(['check', 'audit'])('%s judges the bundle once', (command) => {
    const report = reportOn(files, command, '.');
    expect(report).toMatchObject({ names: ['bundle'], unjudged: [], status: 0 });
    expect(report.skipped.filter(({ reason }) => reason === 'copy')).toHaveLength(2);
  });

  test('a catalogue that is named beside the bundle is judged', () => {
    expect(reportOn(files, 'check', 'bundle', 'catalog/objects').names).toHaveLength(2);
  });

  test('audit judges an entry that has more rights than the folder of its name', () => {
    const wider = entryOf('shop.v1.1.0', [embedded(csvOf('shop.v1.1.0', { clusterRules: [SECRETS] }))]);
    const { names } = reportOn({ ...files, 'catalog/objects/c.yaml': yamlOf(...packageWith(wider)) }, 'audit', '.');
    expect(names).toEqual(['bundle', 'catalog/objects/c.yaml#shop.v1.1.0']);
  });
});

describe.skipIf(!hasProgram('umoci') || !hasProgram('skopeo'))('saved images', () => {
  const own = csvOf('shop.v1.0.0', { pod: ROOT, clusterRules: [SECRETS] });
  function formsOf(root: string) {
    skopeoCopy(root, 'oci:oci:app', 'docker-archive:docker.tar');
    skopeoCopy(root, 'oci:oci:app', 'oci-archive:oci.tar');
    const packed = folderWith({ 'image.tar.gz': gzipSync(readFileSync(join(root, 'docker.tar'))) });
    return [...['oci', 'docker.tar', 'oci.tar'].map((name) => join(root, name)), join(packed, 'image.tar.gz')];
  }

  test('a bundle and a catalogue give the audit of the folder, in every form', async () => {
    const expected = verdictsOf(await audit({ paths: [folderWith(bundleFiles(own))] }));
    expect(expected).toHaveLength(4);
    const catalog = catalogImage(...packageWith(entryOf('shop.v1.0.0', [embedded(own)])));
    for (const path of [...formsOf(bundleImage(own)), ...formsOf(catalog)])
      expect(verdictsOf(await audit({ paths: [path] })), path).toEqual(expected);
  });

  test('a finding has the file and line in the image', () => {
    const cwd = bundleImage(own);
    expect(sccout(['check', 'oci'], { cwd }).stdout).toMatch(/oci\/manifests\/app\.clusterserviceversion\.yaml:\d+/);
    expect(sccout(['fix', 'oci'], { cwd })).toSatisfy((run) => /is in an image/.test(run.stdout + run.stderr));
  });

  test('later layers replace and remove files, and .indexignore counts', async () => {
    const below = { 'catalog/a': yamlOf(...SHOP), 'catalog/b': yamlOf(...TILL), 'catalog/README.md': '[' };
    const above = { 'catalog/a': yamlOf(...packageWith(SHOP.at(-1))), 'catalog/.indexignore': '*.md' };
    const layers = [
      { entries: [], texts: below },
      { entries: ['catalog/.wh.b'], texts: above },
    ];
    const report = await check({ paths: [join(layoutWith(layers, [CONFIGS]), 'oci')] });
    expect(bundlesOf(report)).toEqual(['shop.v2.0.0']);
    expect(report.unjudged).toEqual([]);
  });

  test.each([
    [['--config.label=operators.operatorframework.io.index.database.v1=/db'], /SQLite index.*opm render/s],
    [[], /neither a bundle nor a file-based catalogue.*--image/s],
  ])('refuses an image with %j', (config, words) => {
    const { stdout, status } = sccout(['check', 'oci'], { cwd: layoutWith([{ entries: ['db'] }], config) });
    expect([stdout, status]).toEqual([expect.stringMatching(words), 2]);
  });
});
