import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { fileOfManifest } from '../src/core/manifest.js';
import { audit, check, fix } from '../src/index.js';
import { judgeInstalls } from '../src/pipeline/judge/judged-installs.js';
import { CONFINED } from './support/audit.js';
import { adminBinding } from './support/hiding-places.js';
import { account, binding, csv, deployment, role, stockGrant, yamlOf } from './support/manifests.js';
import { chartFiles, enterFolderWith, hasProgram } from './support/programs.js';

type Files = Record<string, string>;

const ROOT = { securityContext: { runAsUser: 0 } };
const app = (name = 'app', container = {}) => yamlOf(deployment({}, container, { name }));
const whole = (verbs = ['get'], container = {}) =>
  yamlOf(
    account(),
    role([{ apiGroups: [''], resources: ['configmaps'], verbs }]),
    binding(),
    deployment({ serviceAccountName: 'app' }, container),
  );
const bundle = (folder: string, name: string): Files => ({
  [`${folder}/manifests/csv.yaml`]: yamlOf({ ...csv(), metadata: { name } }),
  [`${folder}/metadata/annotations.yaml`]: 'annotations: {}\n',
});
const releases = (...versions: string[]): Files =>
  Object.fromEntries(versions.map((each) => [`releases/app-${each}.yaml`, app('app', { image: `app:${each}` })]));

async function checked(files: Files, paths = ['.']) {
  enterFolderWith(files);
  const report = await check({ paths });
  const judged: string[] = [];
  for await (const each of judgeInstalls({ paths })) {
    const manifests = 'judgement' in each ? each.install.manifests : [];
    judged.push(...manifests.filter(({ object }) => object.kind === 'Deployment').map(fileOfManifest));
  }
  return {
    report,
    installs: report.installs.map(({ name }) => name),
    judged: judged.sort(),
    skipped: Object.fromEntries(report.skipped.map(({ path, reason }) => [path, reason])),
    findings: report.findings.filter(({ severity }) => severity !== 'note').map(({ rule }) => rule),
    unjudged: report.unjudged.map(({ file }) => file),
  };
}

describe('versions', () => {
  test.each([
    [['1.9.0', '1.10.0'], '1.10.0'],
    [['v1.9', 'v1.10', 'v1.2'], 'v1.10'],
    [['2.0.0-rc1', '2.0.0', '1.9.9'], '2.0.0'],
    [['2.0.0-rc.9', '2.0.0-rc.10'], '2.0.0-rc.10'],
    [['2.0.0', '2.0.0-1'], '2.0.0-1'],
  ])('of %j only %s is judged', async (versions, newest) => {
    const { judged, skipped } = await checked(releases(...versions));
    expect(judged).toEqual([`releases/app-${newest}.yaml`]);
    expect(Object.values(skipped)).toEqual(versions.slice(1).map(() => 'old-version'));
  });

  test('none is judged beside its source, and a broken old one is no error', async () => {
    const files = { ...releases('1.1.0', '1.2.0'), 'releases/app-1.0.0.yaml': 'kind: [', 'deploy/app.yaml': app() };
    expect(await checked(files)).toMatchObject({ judged: ['deploy/app.yaml'], findings: [], unjudged: [] });
  });

  test('the newest is judged beside the source of something else, and with the loose files that it needs', async () => {
    const { judged, findings } = await checked({
      'deploy/ui.yaml': app('ui'),
      'deploy/account.yaml': yamlOf(account()),
      'deploy/app-1.0.0.yaml': app(),
      'deploy/app-1.1.0.yaml': yamlOf(deployment({ serviceAccountName: 'app' })),
    });
    expect({ judged, findings }).toEqual({ judged: ['deploy/app-1.1.0.yaml', 'deploy/ui.yaml'], findings: [] });
  });

  test.each([[['releases']], [['.', 'releases/app-1.0.0.yaml']]])('naming %j has the old one judged', async (paths) => {
    expect((await checked(releases('1.0.0', '1.1.0'), paths)).judged).toHaveLength(2);
  });

  test.each([
    ['redis-6.2', 'redis-7.0'],
    ['app-k8s-1.28.0', 'app-k8s-1.29.0'],
    ['a-1.0.0', 'b-2.0.0'],
  ])('%s is no old version of %s', async (a, b) => {
    expect((await checked({ [`${a}.yaml`]: app('a'), [`${b}.yaml`]: app('b') })).skipped).toEqual({});
  });

  test('each operator of a catalogue is judged at its newest', async () => {
    const { installs } = await checked({
      ...bundle('a/0.9.0', 'a.v0.9.0'),
      ...bundle('a/0.10.0', 'a.v0.10.0'),
      ...bundle('b/0.1.0', 'b.v0.1.0'),
      ...bundle('1.0.0/c', 'c.v1.0.0'),
      ...bundle('2.0.0/d', 'd.v2.0.0'),
      'e/e.v1.0.0.clusterserviceversion.yaml': yamlOf({ ...csv(), metadata: { name: 'e.v1.0.0' } }),
      'e/e.v1.1.0.clusterserviceversion.yaml': yamlOf({ ...csv(), metadata: { name: 'e.v1.1.0' } }),
    });
    expect(installs.sort()).toEqual([
      '1.0.0/c',
      '2.0.0/d',
      'a/0.10.0',
      'b/0.1.0',
      'e/e.v1.1.0.clusterserviceversion.yaml',
    ]);
  });

  test('the current bundle stands for its catalogue', async () => {
    const files = {
      ...bundle('a/1.0.0', 'a.v1.0.0'),
      ...bundle('a/1.1.0', 'a.v1.1.0'),
      ...bundle('bundle', 'a.v1.2.0'),
    };
    expect((await checked(files)).installs).toEqual(['bundle']);
  });

  test.skipIf(!hasProgram('helm'))('old charts are not even opened', async () => {
    const { installs, findings } = await checked({
      ...chartFiles('charts/app/2.0.0', 'app', { 'templates/app.yaml': app() }),
      ...chartFiles('charts/app/1.0.0', 'app', { 'templates/app.yaml': '{{ nosuch }}' }),
    });
    expect({ installs, findings }).toEqual({ installs: ['charts/app/2.0.0'], findings: [] });
  });
});

describe('side folders', () => {
  const SIDE = {
    'examples/a.yaml': app('a', ROOT),
    'examples/broken.yaml': 'apiVersion: v1\nkind: [',
    'docs/a.yaml.j2': `{% if a %}\n${app()}{% endif %}`,
    'config/testing/b.yaml': app('b', ROOT),
    'pkg/mocks/mock.go': 'package mocks',
  };

  test('are only counted beside a product', async () => {
    const { judged, findings, unjudged, skipped } = await checked({ ...SIDE, 'deploy/app.yaml': app() });
    expect({ judged, findings, unjudged }).toEqual({ judged: ['deploy/app.yaml'], findings: [], unjudged: [] });
    expect(skipped).toEqual({ examples: 'example', docs: 'example', 'config/testing': 'development' });
  });

  test('are judged when named', async () => {
    const { judged } = await checked({ ...SIDE, 'deploy/app.yaml': app() }, ['.', 'examples']);
    expect(judged).toEqual(['deploy/app.yaml', 'examples/a.yaml']);
  });

  test('examples that are all there is are judged, along with the loose files elsewhere', async () => {
    const { judged, findings } = await checked({
      'deploy/account.yaml': yamlOf(account()),
      'examples/app.yaml': yamlOf(deployment({ serviceAccountName: 'app' })),
      'dev/b.yaml': app('b', ROOT),
    });
    expect({ judged, findings }).toEqual({ judged: ['examples/app.yaml'], findings: [] });
  });

  test('so is a development folder that is all there is', async () => {
    expect((await checked({ 'dev/a.yaml': app(), 'docs/a.yaml': yamlOf(account()) })).judged).toEqual(['dev/a.yaml']);
  });

  test('an install that the README applies is judged, and a mere workload is not', async () => {
    const { judged } = await checked({
      'README.md':
        'kubectl apply -f https://example.com/o/r/${TAG}/examples/operator/all.yaml\nkubectl apply -f examples/a.yaml\n',
      'ui/ui.yaml': app('ui'),
      'examples/operator/all.yaml': whole(),
      'examples/a.yaml': app('a'),
    });
    expect(judged).toEqual(['examples/operator/all.yaml', 'ui/ui.yaml']);
  });

  test('dev beside prod is an environment, and tools without source is deployed', async () => {
    const files = { 'env/dev/a.yaml': app('a'), 'env/prod/b.yaml': app('b'), 'tools/c.yaml': app('c') };
    expect((await checked(files)).skipped).toEqual({});
    expect((await checked({ ...files, Makefile: '' })).skipped).toEqual({ tools: 'development' });
  });

  test("a build's templates are named only where no product was judged", async () => {
    const templates = {
      'ytt/app.yaml': `#@ load("@ytt:data", "data")\n---\n${app()}`,
      'olm/csv.yaml': yamlOf({ ...csv(), metadata: { name: 'app.v${VERSION}' } }),
    };
    expect((await checked(templates)).unjudged).toEqual(['olm/csv.yaml', 'ytt/app.yaml']);
    expect(await checked({ ...templates, 'app.yaml': app() })).toMatchObject({ installs: ['.'], unjudged: [] });
  });

  test('fix leaves them alone, and old versions too', async () => {
    const files = {
      'deploy/app.yaml': app('app', { securityContext: { runAsUser: 1000 } }),
      'examples/a.yaml': app('a', { securityContext: { runAsUser: 1000 } }),
      'releases/app-1.0.0.yaml': app('app', { securityContext: { runAsUser: 1000 } }),
      'releases/app-1.1.0.yaml': app('app', { securityContext: { runAsUser: 1000 } }),
    };
    enterFolderWith(files);
    await fix({ paths: ['.'], write: true });
    const changed = Object.entries(files).filter(([name, text]) => readFileSync(name, 'utf8') !== text);
    expect(changed.map(([name]) => name)).toEqual(['deploy/app.yaml']);
  });
});

describe('loose alternatives', () => {
  test('whole installs whose grants clash are judged apart, each with the grants beside them', async () => {
    const { installs, findings } = await checked({
      'deploy/read.yaml': whole(['get'], ROOT),
      'deploy/write.yaml': whole(['update'], ROOT),
      'deploy/scc.yaml': yamlOf(stockGrant('anyuid')),
    });
    expect(installs).toEqual(['deploy/read.yaml', 'deploy/write.yaml', '.']);
    expect(findings).toEqual([]);
  });

  test('namesakes are a warning only in a folder that was named, or in one file', async () => {
    const files = { 'deploy/a.yaml': app(), 'deploy/b.yaml': app('app', { image: 'b' }) };
    expect((await checked(files)).findings).toEqual([]);
    expect((await checked(files, ['deploy'])).findings).toEqual(['input/duplicate']);
    expect((await checked({ 'deploy/a.yaml': Object.values(files).join('---\n') })).findings).toEqual([
      'input/duplicate',
    ]);
  });
});

describe.skipIf(!hasProgram('kustomize') || !hasProgram('helm'))('beside kustomizations and charts', () => {
  const PRODUCT = { 'config/default/kustomization.yaml': 'resources: [app.yaml]', 'config/default/app.yaml': whole() };

  test('a file that the kustomization leaves out is passed over', async () => {
    const { installs, skipped, findings } = await checked({
      ...PRODUCT,
      'config/default/fake.yaml': yamlOf(deployment({ serviceAccountName: 'none' }, {}, { name: 'fake' })),
      'config/default/broken.yaml': 'apiVersion: v1\nkind: [',
    });
    expect({ installs, findings }).toEqual({ installs: ['config/default'], findings: [] });
    expect(skipped).toEqual({ 'config/default/fake.yaml': 'unlisted', 'config/default/broken.yaml': 'unlisted' });
  });

  test('but not the workload beside one that lists none', async () => {
    const { judged } = await checked({
      'a/kustomization.yaml': 'resources: [account.yaml]',
      'a/account.yaml': yamlOf(account()),
      'a/app.yaml': app(),
      'ui/ui.yaml': app('ui'),
    });
    expect(judged).toEqual(['a/app.yaml', 'ui/ui.yaml']);
  });

  test('a missing resource is an error, unless the build makes it', async () => {
    const files = { ...PRODUCT, 'config/crd/kustomization.yaml': 'resources: [made/a.yaml]' };
    expect((await checked(files)).findings).toContain('input/unreadable');
    expect((await checked({ ...files, '.gitignore': 'config/crd/made/' })).findings).toEqual([]);
  });

  test('a folder whose kustomization the build writes is no error, and its workload still finds its account', async () => {
    const { findings, unjudged } = await checked({
      'config/default/kustomization.yaml': 'resources: [account.yaml, ../manager]',
      'config/default/account.yaml': yamlOf(account()),
      'config/manager/app.yaml': yamlOf(deployment({ serviceAccountName: 'app' })),
      '.gitignore': 'config/manager/kustomization.yaml',
    });
    expect(findings).toEqual([]);
    expect(unjudged).toContain('config/default/kustomization.yaml');
  });

  test('an install that awaits such a file is judged without it, and named', async () => {
    const { installs, findings, unjudged } = await checked({
      ...PRODUCT,
      'config/default/kustomization.yaml': 'resources: [app.yaml, ../crd]',
      'config/crd/kustomization.yaml': 'resources: [copied.yaml]',
    });
    expect({ installs, findings }).toEqual({ installs: ['config/default'], findings: [] });
    expect(unjudged).toEqual(['config/crd/kustomization.yaml']);
  });

  test('an overlay hides its base, unless it is for tests or the Makefile deploys the base', async () => {
    const overlay = 'resources: [../default]\nnamePrefix: x-';
    const files = { ...PRODUCT, 'config/ha/kustomization.yaml': overlay };
    const Makefile = 'deploy:\n\t$(KUSTOMIZE) build config/default | kubectl apply -f -\n';
    expect((await checked(files)).installs).toEqual(['config/ha']);
    expect((await checked({ ...files, Makefile })).installs).toEqual(['config/default', 'config/ha']);
    expect((await checked({ ...PRODUCT, 'config/testing/kustomization.yaml': overlay })).installs).toEqual([
      'config/default',
    ]);
  });

  test('an account that the Makefile applies separately is no error', async () => {
    const files = {
      'app/kustomization.yaml': 'resources: [app.yaml]',
      'app/app.yaml': yamlOf(deployment({ serviceAccountName: 'app' })),
      'rbac/kustomization.yaml': 'resources: [account.yaml]',
      'rbac/account.yaml': yamlOf(account()),
    };
    expect((await checked(files)).findings).toEqual(['rbac/missing-service-account']);
    expect((await checked({ ...files, Makefile: 'deploy:\n\tkubectl apply -k rbac\n' })).findings).toEqual([]);
  });

  test('an overlay for tests does not keep its base from being fixed', async () => {
    enterFolderWith({
      ...PRODUCT,
      'config/default/app.yaml': whole(['get'], { securityContext: { runAsUser: 1000 } }),
      'config/testing/kustomization.yaml': 'resources: [../default]',
    });
    await fix({ paths: ['.'], write: true });
    expect(readFileSync('config/default/app.yaml', 'utf8')).not.toContain('runAsUser');
  });

  test('a kustomization may read a file among the examples', async () => {
    const files = { 'kustomization.yaml': 'resources: [example/app.yaml]', 'example/app.yaml': app('app', ROOT) };
    expect(await checked(files)).toMatchObject({ installs: ['.'], findings: ['scc/rejected'] });
  });

  test('what needs the account or role of another install is named, and draws no error', async () => {
    const { findings, unjudged } = await checked({
      ...PRODUCT,
      'openshift/app.yaml': yamlOf(deployment({ serviceAccountName: 'app' })),
      ...chartFiles('tenant', 'tenant', { 'templates/binding.yaml': yamlOf(binding()) }),
    });
    expect({ findings, unjudged }).toEqual({ findings: [], unjudged: ['openshift/app.yaml'] });
  });

  test('a chart that asks for values is named beside the product, and an error when it is asked for', async () => {
    const files = {
      ...PRODUCT,
      ...chartFiles('db', 'db', { 'templates/a.yaml': '{{ required "a host" .Values.host }}' }),
    };
    expect(await checked(files)).toMatchObject({ findings: [], unjudged: ['db/templates/a.yaml'] });
    expect((await checked(files, ['db', 'config'])).findings).toEqual(['input/unreadable']);
  });

  test('a template action in crds/ is reported at its line', async () => {
    const crd = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  labels:\n    {{- range .A }}\n    a: b\n';
    const { report } = await checked(chartFiles('a', 'a', { 'crds/a.yaml': crd, 'templates/app.yaml': app() }));
    expect(report.findings).toMatchObject([
      { file: 'a/crds/a.yaml', line: expect.any(Number), help: expect.stringContaining('templates/') },
    ]);
  });
});

describe.skipIf(!hasProgram('kustomize'))('kustomizations that nobody asked for', () => {
  const SHIPPED = {
    'base/kustomization.yaml': 'resources: [app.yaml]',
    'base/app.yaml': whole(),
    'prod/kustomization.yaml': 'namespace: shop\nresources: [../base]',
  };
  const OLD = 'extra/kustomization.yaml';
  const STALE = { ...SHIPPED, [OLD]: 'resources: [../base]\npatches: [{path: gone.yaml}]' };
  const clusterBinding = (name: string) =>
    yamlOf({ ...adminBinding(), subjects: [{ kind: 'ServiceAccount', name }] }).replace('cluster-admin', 'view');

  test.each([
    ['lacks a patch', STALE],
    ['is refused', { [OLD]: 'resources: [../base]\nnosuch: 1' }],
    [
      'patches no workload',
      { [OLD]: 'resources: [../gone]\npatches: [{path: a.yaml}]', 'extra/a.yaml': yamlOf(account()) },
    ],
    ['is a scaffold for OLM', { [OLD]: 'resources: [bases/a.clusterserviceversion.yaml, ../gone]' }],
  ])('one that %s is only named beside the product', async (_, files) => {
    expect(await checked({ ...SHIPPED, ...files })).toMatchObject({
      installs: ['prod'],
      findings: [],
      unjudged: [OLD],
    });
  });

  test.each([
    ['it is named', STALE, ['prod', 'extra']],
    ['no other builds', { ...STALE, 'prod/kustomization.yaml': 'resources: [../base]\nnosuch: 1' }, ['.']],
    ['the README applies it', { ...STALE, 'README.md': 'kubectl apply -k extra' }, ['.']],
    ['nothing tells what it holds', { ...SHIPPED, [OLD]: 'resources: [../gone]' }, ['.']],
    [
      'it has a workload of its own',
      { ...SHIPPED, [OLD]: 'resources: [../base, a.yaml, gone.yaml]', 'extra/a.yaml': app('a') },
      ['.'],
    ],
  ])('one that does not build is an error if %s', async (_, files, paths) => {
    const { report } = await checked(files, paths);
    expect(report.findings).toContainEqual(
      expect.objectContaining({ rule: 'input/unreadable', severity: 'error', file: OLD }),
    );
  });

  test('an audit does not do without one', async () => {
    enterFolderWith(STALE);
    const { findings } = await audit({ paths: ['.'] });
    expect(findings).toContainEqual(expect.objectContaining({ rule: 'input/unreadable', file: OLD }));
  });

  test('one that writes templates for a chart is no install', async () => {
    const helper = "namespace: '{{ .Release.Namespace }}'\nresources: [../gone]";
    expect(await checked({ ...SHIPPED, [OLD]: helper })).toMatchObject({
      findings: [],
      skipped: { extra: 'kustomize-fragment' },
    });
  });

  test('one without a namespace is taken for a base, unless it is named or alone', async () => {
    const part = {
      'part/kustomization.yaml': 'resources: [a.yaml]',
      'part/a.yaml': `${whole()}---\n${clusterBinding('app')}`,
    };
    const severities = async (files: Files, paths?: string[]) =>
      (await checked(files, paths)).report.findings.flatMap(({ rule, severity }) =>
        rule === 'rbac/invalid-subject' ? severity : [],
      );
    expect(await severities({ ...SHIPPED, ...part })).toEqual(['note']);
    expect(await severities({ ...SHIPPED, ...part }, ['part', 'prod'])).toEqual(['error']);
    expect(await severities(part)).toEqual(['error']);
    const stranger = { 'part/a.yaml': `${whole()}---\n${clusterBinding('other')}` };
    expect(await severities({ ...SHIPPED, ...part, ...stranger })).toEqual(['error']);
  });

  test.each([
    ['proxy', 'unlisted'],
    ['app', undefined],
  ])('an unlisted binding for %s counts only if a loose workload runs as that', async (name, reason) => {
    const { skipped } = await checked({
      'deploy/app.yaml': whole(),
      'rbac/kustomization.yaml': 'resources: []',
      'rbac/extra.yaml': clusterBinding(name),
    });
    expect(skipped['rbac/extra.yaml']).toBe(reason);
  });

  test('an account that the Makefile builds into a file of its own is no error', async () => {
    const { findings } = await checked({
      Makefile: 'all:\n\tkustomize build rbac/ > out/rbac.yaml\n',
      'rbac/kustomization.yaml': 'resources: [a.yaml]',
      'rbac/a.yaml': yamlOf(account()),
      'manager/kustomization.yaml': 'resources: [a.yaml]',
      'manager/a.yaml': yamlOf(deployment({ serviceAccountName: 'app' })),
    });
    expect(findings).toEqual([]);
  });

  test('a .gitignore hides the kustomization beside it, and none below unless it hides their files too', async () => {
    const { installs } = await checked({
      ...SHIPPED,
      '.gitignore': 'kustomization.yaml\nout/*\n',
      'kustomization.yaml': 'resources: [prod]',
      'out/kustomization.yaml': 'resources: [../prod]',
    });
    expect(installs).toEqual(['prod']);
  });

  test.each([
    ['app.yaml, crds.yaml', ['deploy/examples', 'prod']],
    ['app.yaml', ['prod']],
  ])('one in deploy/examples that lists %s is an install only with CRDs', async (listed, expected) => {
    const { installs } = await checked({
      ...SHIPPED,
      'deploy/examples/kustomization.yaml': `resources: [${listed}]`,
      'deploy/examples/app.yaml': whole(),
      'deploy/examples/crds.yaml':
        'apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a.example.com}\n',
    });
    expect(installs.sort()).toEqual(expected);
  });
});

test.each([
  ['placeholder', {}, false],
  ['shop', {}, true],
  ['placeholder', { securityContext: { runAsUser: 7 } }, true],
])('a grant for the namespace %s to a container with %j: %s', async (namespace, container, misses) => {
  const grant = stockGrant('nonroot-v2', { subject: { name: 'app', namespace } });
  const { findings } = await checked({
    'deploy/app.yaml': whole(['get'], container),
    'deploy/grant.yaml': yamlOf(grant),
  });
  expect(findings.includes('scc/grant-misses')).toBe(misses);
});

describe('audit', () => {
  const GRANT = yamlOf(adminBinding());
  const audited = (files: Files) => {
    enterFolderWith(files);
    return audit({ paths: ['.'] });
  };

  test.each([
    [{ 'examples/grant.yaml': GRANT }],
    [{ 'config/testing/grant.yaml': GRANT }],
    [{ 'rbac/grant-1.0.0.yaml': GRANT, 'rbac/grant-2.0.0.yaml': yamlOf(account('other')) }],
    [{ 'rbac/kustomization.yaml': 'resources: []', 'rbac/grant.yaml': GRANT }],
  ])('finds the grant in %j', async (files) => {
    const { audits } = await audited({ 'deploy/app.yaml': whole(), ...files });
    expect(audits.map(({ verdict }) => verdict)).toEqual(['as good as cluster admin']);
  });

  test('calls a product confined once its examples are read', async () => {
    const other = yamlOf(role([], 'Role', 'other'), binding('other'));
    const { audits, skipped } = await audited({ 'deploy/app.yaml': whole(), 'examples/rbac.yaml': other });
    expect({ verdicts: audits.map(({ verdict }) => verdict), skipped }).toEqual({ verdicts: [CONFINED], skipped: [] });
  });

  test('only names the rest where the product fails by itself', async () => {
    const { installs, unjudged } = await audited({
      'deploy/app.yaml': `${whole()}---\n${GRANT}`,
      ...bundle('examples/other', 'other.v1'),
      'examples/rbac.yaml': GRANT,
      'releases/app-1.0.0.yaml': whole(),
      'releases/app-1.1.0.yaml': whole(),
    });
    expect(installs.map(({ name }) => name)).toEqual(['.']);
    expect(unjudged.map(({ file }) => file)).toEqual(['examples', 'releases']);
  });
});
