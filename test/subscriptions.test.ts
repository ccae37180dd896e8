import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { audit, check } from '../src/index.js';
import {
  bundleFiles,
  bundleImage,
  catalogImage,
  channelOf,
  csvOf,
  declared,
  embedded,
  entryOf,
  operatorGroup,
  packageWith,
  SECRETS,
  subscription,
  verdictsOf,
} from './support/catalogs.js';
import { folderWith, sccout } from './support/files.js';
import { checkObjects, stockGrant, yamlOf } from './support/manifests.js';
import { hasProgram } from './support/programs.js';
import { hasRegistry, type Registry, startRegistry } from './support/registry.js';

const ROOT = { securityContext: { runAsUser: 0 } };
const CATALOG = [
  declared('shop'),
  channelOf('shop', 'stable', { name: 'shop.v1.0.0' }, { name: 'shop.v1.1.0', replaces: 'shop.v1.0.0' }),
  channelOf('shop', 'fast', { name: 'shop.v2.0.0' }),
  channelOf('shop', 'bare', { name: 'shop.v3.0.0' }),
  entryOf('shop.v1.0.0'),
  entryOf('shop.v1.1.0', [embedded(csvOf('shop.v1.1.0', { rules: [SECRETS] }))]),
  entryOf('shop.v2.0.0', [embedded(csvOf('shop.v2.0.0', { pod: ROOT }))]),
  entryOf('shop.v3.0.0', []),
];
const fileWith = (...objects: unknown[]) => join(folderWith({ 'c.yaml': yamlOf(...objects) }), 'c.yaml');
async function subscribed(objects: unknown[], given = [CATALOG]) {
  const report = await checkObjects(objects, { with: given.map((each) => fileWith(...each)) });
  const bundle = report.installs.find(({ type }) => type === 'bundle');
  return { ...report, bundle, name: bundle?.name.split('#')[1] };
}

describe('a Subscription', () => {
  test('without a catalogue is not judged', async () => {
    const { unjudged } = await checkObjects([subscription()]);
    expect(unjudged).toMatchObject([{ object: { kind: 'Subscription' }, help: expect.stringContaining('--with') }]);
  });

  test.each([
    [{}, 'shop.v1.1.0'],
    [{ channel: 'fast' }, 'shop.v2.0.0'],
    [{ channel: 'stable', startingCSV: 'shop.v1.0.0' }, 'shop.v1.0.0'],
  ])('with %j installs %s into its namespace', async (spec, name) => {
    expect(await subscribed([subscription(spec)])).toMatchObject({ name, bundle: { namespace: 'ops' }, unjudged: [] });
  });

  test('says where OLM goes on from a startingCSV', async () => {
    const said = async (spec = {}) =>
      (await subscribed([subscription({ startingCSV: 'shop.v1.0.0', ...spec })])).assumptions.join();
    expect(await said()).toContain('then upgrades to shop.v1.1.0');
    expect(await said({ startingCSV: 'shop.v2.0.0' })).not.toContain('upgrades');
    expect(await said({ installPlanApproval: 'Manual' })).not.toContain('upgrades');
  });

  test.each([
    [{ name: 'till' }, /has the package "till".*choose shop/],
    [{ channel: 'slow' }, /no channel "slow".*choose bare, fast or stable/],
    [{ channel: 'fast', startingCSV: '2.0.0' }, /no bundle "2.0.0" in the channel fast.*choose shop.v2.0.0/],
    [{ channel: 'bare' }, /only in the image registry.example\/shop-bundle:3.0.0.*--pull/],
  ])('with %j stays unjudged', async (spec, words) => {
    const { unjudged, bundle } = await subscribed([subscription(spec)]);
    expect(bundle).toBeUndefined();
    expect(unjudged).toMatchObject([{ object: { kind: 'Subscription' }, file: '<stdin>', line: 1 }]);
    expect(`${unjudged[0].reason}; ${unjudged[0].help}`).toMatch(words);
  });

  test('is not resolved by chance where catalogues differ', async () => {
    const { unjudged } = await subscribed([subscription()], [CATALOG, packageWith(entryOf('shop.v9.0.0'))]);
    expect(unjudged).toMatchObject([{ reason: expect.stringContaining('differ on the package shop') }]);
  });

  test('names the APIs that its bundle requires, unless another Subscription brings them', async () => {
    const value = { group: 'a.example', version: 'v1', kind: 'Till' };
    const catalog = [
      ...packageWith(entryOf('shop.v1.0.0', [{ type: 'olm.gvk.required', value }, embedded(csvOf('shop.v1.0.0'))])),
      ...packageWith(entryOf('till.v1.0.0', [{ type: 'olm.gvk', value }, embedded(csvOf('till.v1.0.0'))])),
    ];
    expect((await subscribed([subscription()], [catalog])).unjudged).toMatchObject([
      { reason: expect.stringContaining('the API Till.v1.a.example'), help: expect.stringContaining('--package till') },
    ]);
    const other = { ...subscription({ name: 'till' }), metadata: { name: 'till', namespace: 'ops' } };
    expect((await subscribed([subscription(), other], [catalog])).unjudged).toEqual([]);
  });

  test.each([
    [[subscription(), operatorGroup(), operatorGroup({}, 'second')], '2 OperatorGroups, group and second'],
    [[subscription(), operatorGroup({ targetNamespaces: [''] })], 'an empty name'],
    [
      [
        subscription({}, 'openshift-operators'),
        { ...operatorGroup(), metadata: { name: 'own', namespace: 'openshift-operators' } },
      ],
      'global-operators and own',
    ],
  ])('is an error where OLM can use no OperatorGroup: %#', async (objects, words) => {
    expect((await subscribed(objects)).findings).toMatchObject([
      { rule: 'input/install-mode', severity: 'error', file: '<stdin>', label: expect.stringContaining(words) },
    ]);
  });

  test("says that its group's account was not checked, whatever the mode", async () => {
    const objects = [subscription(), operatorGroup({ serviceAccountName: 'installer' })];
    const { assumptions } = await checkObjects(objects, { with: [fileWith(...CATALOG)], installMode: 'OwnNamespace' });
    expect(assumptions.join()).toContain('as the account installer; its rights were not checked');
  });

  test('is followed through a catalogue from which a package is chosen', async () => {
    const catalog = fileWith(...CATALOG, ...packageWith(entryOf('till.v1.0.0')));
    expect(await checkObjects([subscription()], { with: [`${catalog}#till`] })).toMatchObject({ unjudged: [] });
  });

  test('is the reason of a run that judges nothing', () => {
    const { stderr } = sccout(['check', '-', '--with', fileWith(...CATALOG)], {
      input: yamlOf(subscription({ channel: 'bare' })),
    });
    expect(stderr).toContain('only in the image');
  });

  test('names what its bundle requires', async () => {
    const required = { type: 'olm.package.required', value: { packageName: 'till' } };
    const entry = entryOf('shop.v1.0.0', [required, embedded(csvOf('shop.v1.0.0'))]);
    const { unjudged } = await subscribed([subscription()], [packageWith(entry)]);
    expect(unjudged).toMatchObject([{ reason: expect.stringContaining('requires the package till') }]);
  });

  test.each([
    [{}, ['AllNamespaces']],
    [{ selector: {} }, ['AllNamespaces']],
    [{ targetNamespaces: ['ops'] }, ['OwnNamespace']],
    [{ targetNamespaces: ['a'] }, ['SingleNamespace']],
    [{ targetNamespaces: ['a', 'ops'] }, ['MultiNamespace']],
    [{ selector: { matchLabels: { a: 'b' } } }, ['OwnNamespace', 'SingleNamespace', 'MultiNamespace', 'AllNamespaces']],
  ])('takes the mode of an OperatorGroup with %j', async (spec, modes) => {
    expect((await subscribed([subscription(), operatorGroup(spec)])).bundle.installModes).toEqual(modes);
    expect((await subscribed([subscription()], [CATALOG, [operatorGroup(spec)]])).bundle.installModes).toEqual(modes);
  });

  test('is an error in a mode that its bundle does not support', async () => {
    const own = csvOf('shop.v1.0.0');
    own.spec.installModes = [{ type: 'OwnNamespace', supported: true }];
    const catalog = packageWith(entryOf('shop.v1.0.0', [embedded(own)]));
    const { findings } = await subscribed([subscription(), operatorGroup()], [catalog]);
    expect(findings.filter(({ severity }) => severity === 'error')).toMatchObject([{ rule: 'input/install-mode' }]);
  });

  test('in openshift-operators watches all namespaces', async () => {
    const { bundle } = await subscribed([subscription({}, 'openshift-operators')]);
    expect(bundle.installModes).toEqual(['AllNamespaces']);
  });

  test('has its roles in the namespaces that it watches, which count as its own', async () => {
    const stdin = yamlOf(subscription(), operatorGroup({ targetNamespaces: ['a'] }));
    const input = { paths: ['-'], stdin, with: [fileWith(...CATALOG)] };
    expect((await audit(input)).audits).toMatchObject([{ verdict: 'confined to its namespaces' }]);
    const asked = ['can-i', 'get', 'secrets', '--as=system:serviceaccount:ops:app', '--with', ...input.with];
    const answerIn = (namespace) => sccout([...asked, '-n', namespace, '-'], { input: stdin }).status;
    expect([answerIn('a'), answerIn('target-1')]).toEqual([0, 1]);
  });

  test('counts the grants beside it', async () => {
    const objects = [subscription({ channel: 'fast' }), operatorGroup()];
    expect((await subscribed(objects)).rules).toEqual(['scc/rejected']);
    const grant = stockGrant('anyuid', { namespace: 'ops', subject: { namespace: 'ops' } });
    expect(await subscribed([...objects, grant])).toMatchObject({ sccs: ['anyuid'], rules: [] });
  });

  test('puts its config into the pods, and findings on that point at it', async () => {
    const config = { volumes: [{ name: 'logs', hostPath: { path: '/var/log' } }] };
    const { findings } = await subscribed([subscription({ config }), operatorGroup()]);
    expect(findings).toMatchObject([{ rule: 'scc/rejected', at: 'hostPath:' }]);
  });

  test.skipIf(!hasProgram('kustomize'))('in a kustomization is traced to its file, followed or not', async () => {
    const config = { volumes: [{ name: 'logs', hostPath: { path: '/var/log' } }] };
    const folder = folderWith({
      'kustomization.yaml': 'resources: [shop.yaml, till.yaml]',
      'shop.yaml': yamlOf(subscription({ config }), operatorGroup()),
      'till.yaml': yamlOf(subscription({ name: 'till' }, 'other')),
    });
    expect(await check({ paths: [folder], with: [fileWith(...CATALOG)] })).toMatchObject({
      findings: [{ rule: 'scc/rejected', file: expect.stringMatching(/shop\.yaml$/) }],
      unjudged: [{ file: expect.stringMatching(/till\.yaml$/) }],
    });
  });

  test('can ask for an SCC in its config', async () => {
    const config = { annotations: { 'openshift.io/required-scc': 'anyuid' } };
    expect((await subscribed([subscription({ config }), operatorGroup()])).workloads).toMatchObject([
      { admitted: false },
    ]);
  });
});

describe('a ClusterExtension', () => {
  const extension = (filter = {}) => ({
    apiVersion: 'olm.operatorframework.io/v1',
    kind: 'ClusterExtension',
    metadata: { name: 'shop' },
    spec: { namespace: 'ops', source: { sourceType: 'Catalog', catalog: { packageName: 'shop', ...filter } } },
  });

  test.each([
    [{ channels: ['stable'] }, 'shop.v1.1.0'],
    [{ version: '<3' }, 'shop.v2.0.0'],
    [{ channels: ['stable', 'fast'], version: '1.0.x' }, 'shop.v1.0.0'],
  ])('with %j installs %s', async (filter, name) => {
    const bundle = { namespace: 'ops', installModes: ['AllNamespaces'] };
    expect(await subscribed([extension(filter)])).toMatchObject({ name, bundle, unjudged: [] });
  });

  test.each([
    [{}, 'it installs shop.v3.0.0, but'],
    [{ channels: ['slow'] }, 'has no channel slow'],
    [{ version: '9' }, 'has no version "9"'],
    [{ version: 'newest' }, 'was not understood'],
  ])('with %j stays unjudged', async (filter, words) => {
    expect((await subscribed([extension(filter)])).unjudged).toMatchObject([
      { reason: expect.stringContaining(words) },
    ]);
  });
});

test('a reference needs --pull, and what is none is not shown', async () => {
  const paths = ['registry.example/shop-bundle:1', 'docker://user:hunter2@registry.example/a'];
  const { findings } = await check({ paths });
  expect(findings.map(({ help }) => help)).toEqual(paths.map(() => expect.stringContaining('add --pull')));
  expect(JSON.stringify(findings)).not.toContain('hunter2');
});

describe.skipIf(!hasRegistry)('from a registry', () => {
  let registry: Registry;
  beforeAll(async () => void (registry = await startRegistry()));
  afterAll(() => registry.stop());

  const own = csvOf('shop.v1.0.0', { rules: [SECRETS], clusterRules: [{ ...SECRETS, verbs: ['list'] }] });
  let isPushed = false;
  function audited(...args: string[]) {
    if (!isPushed) {
      const image = `${registry.host}/shop-bundle@${registry.push(bundleImage(own), 'shop-bundle:1')}`;
      const gone = entryOf('gone.v1.0.0', [], `${registry.host}/gone-bundle:1`);
      registry.push(catalogImage(...packageWith(gone), ...packageWith(entryOf('shop.v1.0.0', [], image))), 'index:1');
      isPushed = true;
    }
    const source = { ...subscription(), kind: 'CatalogSource', metadata: { name: 'ours' } };
    const cwd = folderWith({
      ...bundleFiles(own, 'bundle/'),
      'sub.yaml': yamlOf(subscription(), operatorGroup()),
      'source.yaml': yamlOf({ ...source, spec: { image: `${registry.host}/index:1` } }),
    });
    const given = args.map((each) => each.replace('HOST', registry.host));
    return JSON.parse(sccout(['audit', ...given, '--format=json'], { cwd, env: registry.user() }).stdout);
  }

  test.each(['HOST/index:1', 'source.yaml'])("a Subscription leads through %s to the folder's audit", (given) => {
    const expected = audited('bundle', '-n', 'ops', '--install-mode=AllNamespaces');
    expect(expected.audits).toMatchObject([{ verdict: 'reaches other tenants' }]);
    const report = audited('sub.yaml', '--with', given, '--pull');
    expect(verdictsOf(report)).toEqual(verdictsOf(expected));
    const wordsOf = ({ findings }) => findings.map(({ rule, message, line }) => [rule, message, line]);
    expect(wordsOf(report)).toEqual(wordsOf(expected));
    expect(report.unjudged).toEqual([]);
  });

  test.each(['HOST/shop-bundle:1', 'docker://HOST/shop-bundle:1'])('%s is a path', (reference) => {
    expect(verdictsOf(audited(reference, '--pull'))).toEqual(verdictsOf(audited('bundle')));
  });

  test('a failed pull leaves only its own bundle unjudged', () => {
    const report = audited('HOST/index:1', '--pull');
    expect(verdictsOf(report)).toEqual(verdictsOf(audited('bundle')));
    expect(report.unjudged).toMatchObject([
      { reason: expect.stringMatching(/gone-bundle:1 was not pulled: it was not found/), line: expect.any(Number) },
    ]);
    expect(report.unjudged[0].help).toBe('correct its name or tag, or push it');
  });

  test('nothing is asked of it without --pull', () => {
    audited('bundle');
    const asked = registry.watch();
    expect(audited('sub.yaml', '--with=source.yaml', '--with=HOST/index:1').complete).toBe(false);
    expect(asked()).toEqual([]);
  });
});
