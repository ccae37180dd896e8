import { describe, expect, test } from 'vitest';
import { audit, check, diff } from '../src/index.js';
import { FORMATS } from '../src/report/formats.js';
import { ADMIN, auditObjects, CONFINED, granted, runningApp, TENANTS } from './support/audit.js';
import { folderWith, sccout } from './support/files.js';
import { adminBinding, CONFINED_INPUTS } from './support/hiding-places.js';
import { account, checkObjects, csv, deployment, podSpec, role, stockGrant, yamlOf } from './support/manifests.js';
import { chartFiles, checkHere, enterFolderWith } from './support/programs.js';
import { render } from './support/reports.js';

const custom = (apiVersion: string, kind: string, spec = {}) => ({ apiVersion, kind, metadata: { name: 'x' }, spec });
const SUBSCRIPTION = custom('operators.coreos.com/v1alpha1', 'Subscription', { name: 'disks' });
const CLONE_SET = custom('apps.kruise.io/v1alpha1', 'CloneSet', { template: { spec: podSpec() } });
const APP = yamlOf(...runningApp());
const GRANT = yamlOf(adminBinding());
const AS_ROOT = { securityContext: { runAsUser: 0 } };

const verdictsOf = ({ audits }) => Object.fromEntries(audits.map(({ install, verdict }) => [install, verdict]));

describe('objects', () => {
  test.each([
    ['rights', SUBSCRIPTION],
    ['rights', custom('argoproj.io/v1alpha1', 'Application')],
    ['rights', custom('helm.toolkit.fluxcd.io/v2', 'HelmRelease')],
    ['rights', custom('kustomize.toolkit.fluxcd.io/v1', 'Kustomization')],
    ['rights', custom('policy.open-cluster-management.io/v1', 'Policy')],
    ['rights', custom('example.com/v1', 'Tenant', { owners: [{ clusterRoles: ['cluster-admin'] }] })],
    ['rights', custom('example.com/v1', 'Access', { rules: [{ verbs: ['get'], resources: ['secrets'] }] })],
    ['pods', CLONE_SET],
    [
      'pods',
      custom('sparkoperator.k8s.io/v1beta2', 'SparkApplication', { driver: { initContainers: [{ name: 'a' }] } }),
    ],
    ['pods', custom('example.com/v1', 'Task', { steps: [{ name: 'bake', image: 'oven' }] })],
    ['pods', custom('example.com/v1', 'Job', { runner: { image: 'a', command: ['run'] } })],
    ['pods', custom('example.com/v1', 'Database', { podSecurityContext: { fsGroup: 26 } })],
  ])('names what may hold %s: %j', async (holds, object) => {
    const { unjudged, complete } = await checkObjects([object, deployment()]);
    expect(complete).toBe(true);
    expect(unjudged).toEqual([
      {
        install: '<stdin>',
        object: { kind: object.kind, namespace: 'demo', name: 'x' },
        file: '<stdin>',
        line: 1,
        reason: expect.stringMatching(/\w/),
        help: expect.stringContaining('as a path'),
        holds,
      },
    ]);
  });

  test.each([
    custom('messaging.knative.dev/v1', 'Subscription'),
    custom('kyverno.io/v1', 'ClusterPolicy', { rules: [{ exclude: { any: [{ clusterRoles: ['cluster-admin'] }] } }] }),
    custom('monitoring.coreos.com/v1', 'ServiceMonitor', { endpoints: [{ port: 'web' }] }),
    custom('autoscaling/v2', 'HorizontalPodAutoscaler', {
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'a' },
    }),
    custom('flowcontrol.apiserver.k8s.io/v1', 'FlowSchema', { rules: [{ verbs: ['*'], resources: ['*'] }] }),
    { ...account('x'), kind: 'ConfigMap', data: { text: 'kind: Role is a line of prose' } },
  ])('is silent on what holds neither: %j', async (object) => {
    expect((await checkObjects([object, deployment()])).unjudged).toEqual([]);
  });

  test.each(FORMATS)('%s says so beside "No findings", and names it', async (format) => {
    const objects = [SUBSCRIPTION, deployment()];
    for (const report of [await checkObjects(objects, { explain: true }), await auditObjects(objects)]) {
      const text = await render(report, format);
      if (format !== 'json' && format !== 'gitlab') expect(text).toContain('No findings. 1 object was not judged.');
      expect(text).toContain('it installs an operator');
    }
  });

  test('--strict gives exit status 2 only if there is such input', () => {
    const cwd = folderWith({ 'a.yaml': APP, 'b.yaml': yamlOf(CLONE_SET), 'strict.yaml': 'strict: true\n' });
    const statusOf = (line: string) => sccout(line.split(' '), { cwd }).status;
    for (const command of ['check', 'audit', 'fix', 'diff .', 'who-can get secrets'])
      expect([statusOf(`${command} .`), statusOf(`${command} . --strict`)], command).toEqual([0, 2]);
    expect([statusOf('check a.yaml --strict'), statusOf('check . --config strict.yaml')]).toEqual([0, 2]);
  });
});

describe('files', () => {
  const withPath = (path: string) => deployment(AS_ROOT, { lifecycle: { postStart: { httpGet: { path, port: 80 } } } });

  test.each([
    withPath('/x/{{id}}'),
    deployment(AS_ROOT, { image: 'app:{{ tag }}' }),
    deployment(AS_ROOT, { workingDir: '{% a %}' }),
  ])('valid YAML is judged despite braces in a string: %#', async (object) => {
    enterFolderWith({ 'a.yaml': yamlOf(object) });
    for (const paths of [['.'], ['a.yaml']])
      expect(await checkHere({ paths })).toMatchObject({ rejected: [{ file: 'a.yaml' }], unjudged: [], skipped: [] });
  });

  test('of a file that parses, only the object that is a template goes unjudged', async () => {
    enterFolderWith({ 'a.yaml': yamlOf(deployment({}, {}, { name: '{{ name }}' }), deployment()) });
    expect(await checkHere()).toMatchObject({
      verdicts: ['. app restricted-v2'],
      unjudged: [{ file: 'a.yaml', line: 1, holds: 'pods' }],
    });
  });

  const text = yamlOf(deployment(AS_ROOT));
  test.each([
    ['bad.json', `// exported\n${JSON.stringify(deployment(AS_ROOT), undefined, 2)}`],
    ['bad.json', `${JSON.stringify(deployment(AS_ROOT)).slice(0, -1)}`],
    ['bad.yaml', `$ oc get deployment app -o yaml\n${text}`],
    ['bad.yaml', text.replace('apiVersion', 'apiversion').replace('kind', 'Kind')],
    ['bad.yaml', text.replace(/^kind.*\n/m, '')],
    ['bad.yaml', text.replace('apiVersion: ', 'apiVersion:')],
  ])('a broken manifest is an error, and not "not a manifest": %s %#', async (name, content) => {
    enterFolderWith({ 'ok.yaml': APP, [name]: content });
    expect(await checkHere()).toMatchObject({
      complete: false,
      skipped: [],
      unjudged: [{ file: name, rule: 'input/unreadable' }],
    });
  });

  test('templates, placeholders and fragments are named only if they hold pods or rights', async () => {
    enterFolderWith({
      'app.yaml': APP,
      'roles/db.yaml.j2': `{% if db %}\n${text}{% endif %}\n`,
      'roles/motd.j2': 'Hello, {{ name }}\n',
      'assets/pod.yaml': yamlOf(deployment({}, {}, { namespace: '${NAMESPACE}' })),
      'rbac/kustomization.yaml': 'resources: [grant.yaml]\n',
      'rbac/grant.yaml': GRANT,
      'accounts/kustomization.yaml': 'resources: [account.yaml]\n',
      'accounts/account.yaml': yamlOf(account('other')),
      'operators/kustomization.yaml': 'resources: [disks.yaml]\n',
      'operators/disks.yaml': yamlOf(SUBSCRIPTION),
    });
    expect((await checkHere()).unjudged.map(({ file, holds }) => `${file} ${holds}`)).toEqual([
      'assets/pod.yaml pods',
      'operators/disks.yaml rights',
      'rbac/kustomization.yaml rights',
      'roles/db.yaml.j2 pods',
    ]);
  });
});

describe('charts', () => {
  const LOOKUP = '{{- $old := lookup "v1" "Secret" .Release.Namespace "x" }}\n';
  const filesNamed = async (templates: Record<string, string>) => {
    enterFolderWith(chartFiles('.', 'app', { 'templates/app.yaml': APP, ...templates }));
    return (await checkHere()).unjudged.map(({ file, holds }) => `${file} ${holds}`);
  };

  test('a password that lookup keeps is no reason for doubt', async () => {
    const secret = `${LOOKUP}apiVersion: v1\nkind: Secret\nmetadata: {name: x}\n`;
    const commented = `{{/* no lookup here */}}\n${yamlOf(role([]))}`;
    expect(await filesNamed({ 'templates/secret.yaml': secret, 'templates/role.yaml': commented })).toEqual([]);
  });

  test.each([
    [
      'only validates',
      '{{- if not (lookup "v1" "Secret" "a" "b") }}{{- if false }}{{ fail "no" }}{{ end }}{{- end }}\n',
    ],
    [
      'shares a file with a role',
      `${LOOKUP}apiVersion: v1\nkind: Secret\nmetadata: {name: x}\ndata: {{ toJson $old }}\n---\n${yamlOf(role([]))}`,
    ],
    ['is switched off', `{{- if .Values.on }}\n${LOOKUP}{{- if $old }}\n${GRANT}{{- end }}\n{{- end }}\n`],
  ])('nor is a lookup that %s', async (_, text) => {
    expect(await filesNamed({ 'templates/a.yaml': text })).toEqual([]);
  });

  test.each([
    '{{- range .Values.extra }}\n---\n{{ toYaml . }}\n{{- end }}',
    '{{ .Files.Get "rbac.txt" }}',
    '{{- $on = true }}\n{{- end }}\n{{- if $on }}\n{{ include "any" . }}',
  ])('whole objects from elsewhere behind lookup are named: %j', async (inner) => {
    const text = `{{- $on := false }}\n${LOOKUP}{{- if $old }}\n${inner}\n{{- end }}\n---\n${yamlOf(account('x'))}`;
    const helpers = '{{- define "any" }}{{ tpl .Values.raw . }}{{ end }}';
    expect(await filesNamed({ 'templates/a.yaml': text, 'templates/_helpers.tpl': helpers })).toEqual([
      'templates/a.yaml rights',
    ]);
  });

  test('a role that only gains rules beside an add-on is judged with them', async () => {
    const [narrow, wide] = [granted(['get services'], 'demo'), granted(['get services', 'get secrets'], 'demo')];
    const text = `{{- if .Capabilities.APIVersions.Has "a.io/v1" }}\n${yamlOf(...wide)}{{- else }}\n${yamlOf(...narrow)}{{- end }}\n`;
    enterFolderWith(chartFiles('.', 'app', { 'templates/app.yaml': APP, 'templates/role.yaml': text }));
    expect(await audit({ paths: ['.'] })).toMatchObject({
      unjudged: [],
      findings: [{ rule: 'audit/secrets' }],
      audits: [{ verdict: CONFINED }],
    });
  });

  test('a workload behind lookup is named', async () => {
    const job = `${LOOKUP}{{- if $old }}\n${yamlOf(deployment({}, {}, { name: 'migrate' }))}{{- end }}\n`;
    expect(await filesNamed({ 'templates/job.yaml': job })).toEqual(['templates/job.yaml pods']);
  });

  test('so is a grant behind a value that lookup has set', async () => {
    const sets = `${LOOKUP}{{- $_ := set .Values "old" $old }}\napiVersion: v1\nkind: Secret\nmetadata: {name: x}\n`;
    const grant = `{{- if .Values.old }}\n${GRANT}{{- end }}\n`;
    expect(await filesNamed({ 'templates/z.yaml': sets, 'templates/grant.yaml': grant })).toEqual([
      'templates/grant.yaml rights',
    ]);
  });

  test("audit judges what only an upgrade grants, at the template's line", async () => {
    enterFolderWith(
      chartFiles('.', 'app', {
        'templates/app.yaml': APP,
        'templates/grant.yaml': `{{- if .Release.IsUpgrade }}\n${GRANT}{{- end }}\n`,
      }),
    );
    const { audits, findings, unjudged } = await audit({ paths: ['.'] });
    expect([audits[0].verdict, unjudged]).toEqual([ADMIN, []]);
    expect(findings).toContainEqual(expect.objectContaining({ file: 'templates/grant.yaml', line: 9 }));
  });
});

describe('audit', () => {
  test('a wide verdict stays, as a lower limit, and accepting its findings does not pass the run', () => {
    const cwd = folderWith({ 'a.yaml': yamlOf(...runningApp(), ...granted(['get secrets']), SUBSCRIPTION) });
    const { status, stdout } = sccout(['audit', '.', '--format', 'json', '--accept', 'audit/cluster-secrets=needed'], {
      cwd,
    });
    expect([status, JSON.parse(stdout).audits[0]]).toMatchObject([
      2,
      { verdict: TENANTS, lowerLimit: true, lowering: { to: 'undecided' } },
    ]);
  });

  test('a pod that was not judged leaves the verdict open only where an SCC is granted', async () => {
    expect((await auditObjects([...runningApp(), CLONE_SET])).verdict).toBe(CONFINED);
    expect((await auditObjects([account(), stockGrant('privileged'), CLONE_SET])).verdict).toBe('undecided');
  });

  test('a base that is out of reach makes its overlay undecided, in the table too, and no other install', async () => {
    const cwd = enterFolderWith({
      'base/kustomization.yaml': 'resources: [app.yaml, "https://example.invalid/rbac.yaml"]\n',
      'base/app.yaml': APP,
      'overlay/kustomization.yaml': 'resources: [../base]\n',
      'other/kustomization.yaml': 'resources: [app.yaml]\n',
      'other/app.yaml': APP,
    });
    expect(verdictsOf(await audit({ paths: ['overlay', 'other'] }))).toEqual({ overlay: 'undecided', other: CONFINED });
    expect(sccout(['audit', 'overlay', 'other'], { cwd }).stdout).toMatch(/^overlay +undecided/m);
  });

  test.each([
    ['app/metadata/grant.yaml', [ADMIN, 'undecided']],
    ['app/manifests/grant', [ADMIN]],
    ['app/manifests/grant.txt', [ADMIN]],
  ])('a bundle does not hide %s', async (path, verdicts) => {
    enterFolderWith({ ...CONFINED_INPUTS.bundle, [path]: GRANT });
    expect(Object.values(verdictsOf(await audit({ paths: ['app'] })))).toEqual(verdicts);
  });

  test("an unused Component without RBAC, a workflow's script and a stray archive leave other installs confined", async () => {
    enterFolderWith({
      'app.yaml': APP,
      'extra/kustomization.yaml':
        'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [a.yaml]\n',
      'extra/a.yaml': yamlOf(SUBSCRIPTION),
      '.github/workflows/ci.yaml': yamlOf({ jobs: { run: `kubectl apply -f - <<END\n${GRANT}END` } }),
      'vendor/fixture-1.0.tgz': 'no chart',
    });
    expect(await audit({ paths: ['.'] })).toMatchObject({
      audits: [{ verdict: CONFINED }],
      unjudged: [{ install: 'extra' }],
    });
  });

  test('a stray template counts against the installs nearest to it', async () => {
    const project = (name: string) => ({
      [`${name}/base/kustomization.yaml`]: 'resources: [app.yaml]',
      [`${name}/base/app.yaml`]: APP,
    });
    enterFolderWith({ ...project('a'), ...project('b'), 'a/extras/grant.yaml.j2': GRANT });
    expect(verdictsOf(await audit({ paths: ['.'] }))).toEqual({ 'a/base': 'undecided', 'b/base': CONFINED });
  });

  test('harmless RBAC among tests changes nothing for the product, and --exclude keeps any out', async () => {
    const harmless = yamlOf(...granted(['get pods'], 'demo'));
    enterFolderWith({ 'app.yaml': APP, 'test/role.yaml': harmless, 'hack/admin.yaml': GRANT });
    expect(verdictsOf(await audit({ paths: ['.'] }))).toEqual({ hack: ADMIN, '.': 'undecided', test: CONFINED });
    expect(verdictsOf(await audit({ paths: ['.'], exclude: ['admin.yaml'] }))).toEqual({
      '.': CONFINED,
      test: CONFINED,
    });
    expect((await check({ paths: ['.'] })).installs.map(({ name }) => name)).toEqual(['.']);
  });
});

describe('diff', () => {
  const between = (old: object, now: object) => {
    const inFolder = (name: string, files: object) =>
      Object.entries({ 'app.yaml': APP, ...files }).map(([path, text]) => [`${name}/${path}`, text]);
    enterFolderWith(Object.fromEntries([...inFolder('old', old), ...inFolder('new', now)]));
    return diff({ old: 'old', new: 'new' });
  };
  const template = (body: string) => ({ 'grant.yaml': `#@ load("@ytt:data", "data")\n---\n${body}` });

  test.each([
    [{ 'grant.yaml': GRANT, '.gitignore': 'grant.yaml' }],
    [{ 'rbac/grant.yaml': GRANT, 'rbac/kustomization.yaml': 'resources: [grant.yaml]' }],
    [{ 'rbac/grant.yaml': yamlOf(account('a', '${NS}'), adminBinding()) }],
  ])('sees a grant wherever kubectl would: %#', async (files) => {
    expect(await between({}, files)).toMatchObject({ complete: true, grows: true });
  });

  test('is incomplete if rights that it cannot judge differ, and only then', async () => {
    expect(await between({}, template(GRANT))).toMatchObject({ complete: false, unjudged: [{ changed: true }] });
  });

  test('names what is unjudged only in the old version, though another file has its name', async () => {
    const kept = { 'web/grant.yaml': template(GRANT)['grant.yaml'] };
    const { unjudged } = await between({ ...kept, 'agent/grant.yaml': kept['web/grant.yaml'] }, kept);
    expect(unjudged.map(({ file }) => file)).toEqual(['old/agent/grant.yaml', 'new/web/grant.yaml']);
  });

  test('names once what is unjudged and the same on both sides', async () => {
    const { complete, unjudged } = await between(template(GRANT), template(GRANT));
    expect([complete, unjudged.map(({ file, changed }) => [file, changed])]).toEqual([
      true,
      [['new/grant.yaml', undefined]],
    ]);
  });

  test.each(['copy', 'manifests/copy'])('a bundle in %s of a bundle is no install', async (folder) => {
    const bundle = (at: string, files = CONFINED_INPUTS.bundle) =>
      Object.fromEntries(Object.entries(files).map(([path, content]) => [path.replace('app', at), content]));
    const stray = { ...CONFINED_INPUTS.bundle, 'app/manifests/csv.yaml': yamlOf(csv()) };
    enterFolderWith({ ...bundle('old'), ...bundle('new'), ...bundle(`new/${folder}`, stray) });
    expect(await diff({ old: 'old', new: 'new' })).toMatchObject({ complete: true, changes: [] });
    expect((await check({ paths: ['new'] })).skipped).toEqual([{ path: `new/${folder}`, reason: 'bundle-part' }]);
    expect((await check({ paths: [`new/${folder}`] })).installs).toHaveLength(1);
  });
});
