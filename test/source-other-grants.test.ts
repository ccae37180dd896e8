import { describe, expect, it } from 'vitest';
import { folderWith, sccout } from './support/files.js';
import { install, operator, sourceFindings, sourceReport, withSource } from './support/go.js';

const DELETE = 'r.Delete(ctx, &corev1.Secret{})';
const GO_ON = 'return ctrl.Result{}, nil';
const missing = (severity: string) => [`${severity} rbac/missing-permission secrets`];
const levelsOf = (stdout: string): string[] =>
  JSON.parse(stdout)
    .findings.filter(({ rule }) => rule === 'rbac/missing-permission')
    .map(({ severity }) => severity);

describe('a right that the project gives apart from the install', () => {
  const RBAC = 'apiVersion: rbac.authorization.k8s.io/v1';
  const role = (verbs: string, resource = 'secrets') =>
    `${RBAC}\nkind: Role\nmetadata:\n  name: extra\nrules:\n- apiGroups:\n  - ""\n  resources: [${resource}]\n  verbs:\n${verbs}\n`;
  const binding = (subject: string) =>
    `---\n${RBAC}\nkind: RoleBinding\nmetadata:\n  name: extra\nroleRef:\n  apiGroup: rbac.authorization.k8s.io\n  kind: Role\n  name: extra\nsubjects:\n- kind: ServiceAccount\n  name: ${subject}\n`;
  const account = (name: string) => `---\napiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: ${name}\n`;
  const chart = (name: string, template: string) => ({
    [`charts/${name}/Chart.yaml`]: `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`,
    [`charts/${name}/templates/extra.yaml`]: template,
  });
  const ASKED = '{{ required "name the account" .Values.account }}';
  const gated = (text: string) => `{{- if .Values.prune }}\n${text}\n{{- end }}`;

  function levels(files: Record<string, string>, body = DELETE) {
    const cwd = folderWith({
      ...operator(body),
      ...chart('shop', ''),
      'charts/shop/templates/app.yaml': install(['get pods'], 'operator', { image: 'example.com/shop' }),
      ...files,
    });
    return levelsOf(sccout(['check', '.', '--format', 'json'], { cwd }).stdout);
  }

  it.each([
    ['a verb behind a value', chart('shop', role(`  - get\n${gated('  - delete')}`) + binding('operator'))],
    ['a role behind a value', chart('shop', gated(role('  - delete') + binding('operator')))],
    ['a chart that is told the account', chart('tenant', role('  - delete') + binding(ASKED))],
    ['the same with CRLF', chart('tenant', (role('  - delete') + binding(ASKED)).replaceAll('\n', '\r\n'))],
    ['a plain file', { 'examples/tenant.yaml': role('  - delete') + binding('operator') }],
  ])('is a note: %s', (_, files) => {
    expect(levels(files)).toEqual(['note']);
  });

  it.each([
    ['another verb', chart('tenant', role('  - get') + binding(ASKED))],
    ['another resource', chart('tenant', role('  - delete', 'pods') + binding(ASKED))],
    ['a comment', chart('tenant', role('  - get\n  # - delete') + binding(ASKED))],
    ['another account', chart('shop', role(`  - get\n${gated('  - delete')}`) + binding('baker'))],
    ['a role that nothing binds', chart('shop', gated(role('  - delete')))],
    ["a chart's own account", chart('other', role('  - delete') + binding(ASKED) + account(ASKED))],
    ['another way to install', { 'examples/all.yaml': role('  - delete') + binding('operator') + account('operator') }],
  ])('stays an error: %s', (_, files) => {
    expect(levels(files)).toEqual(['error']);
  });

  it('takes no RoleBinding for a right on a cluster-scoped kind', () => {
    const files = chart('tenant', role('  - delete', 'nodes') + binding(ASKED));
    expect(levels(files, 'r.Delete(ctx, &corev1.Node{})')).toEqual(['error']);
  });
});

describe('a request that a resource must ask for', () => {
  const more = `func (r *Reconciler) tidy() { ${DELETE} }`;

  it.each([
    'if bakery.Spec.Mode == "wood" { r.tidy() }',
    'if bakery.Spec.Oven != nil && ready { r.tidy() }',
    'if len(bakery.Spec.Ovens) > 0 { r.tidy() }',
    `if bakery.Spec.Mode != shop.Wood { ${GO_ON} }; r.tidy()`,
    `if bakery.Spec.Oven == nil || !bakery.Spec.Oven.Enabled { ${GO_ON} }; r.tidy()`,
    'switch bakery.Spec.Mode { case "wood": r.tidy() }',
    'if r.config.Prunes { r.tidy() }; if bakery.Spec.Prunes { r.tidy() }',
  ])('is a warning: %s', (body) => {
    expect(sourceFindings(operator(body, { more }))).toEqual(missing('warning'));
  });

  it.each([
    'if bakery.Spec.Mode == "" { r.tidy() }',
    'if bakery.Spec.Mode != "wood" { r.tidy() }',
    'if bakery.Spec.Mode == "wood" || ready { r.tidy() }',
    'if bakery.Spec.Mode == "wood" { r.tidy() }; r.tidy()',
    'if bakery.Spec.Mode == "wood" { r.tidy() } else { r.tidy() }',
    `if bakery.Spec.Paused { ${GO_ON} }; r.tidy()`,
    'if bakery.Spec.Mode == "" { return ctrl.Result{}, errors.New("no mode") }; r.tidy()',
    `if ready { if bakery.Spec.Oven == nil { ${GO_ON} } }; r.tidy()`,
  ])('is an error: %s', (body) => {
    expect(sourceFindings(operator(body, { more }))).toEqual(missing('error'));
  });

  it('names the field for which a rule is granted', () => {
    const body = `rules := []rbacv1.PolicyRule{}
	if bakery.Spec.Mode == "wood" {
		rules = append(rules, rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"get"}})
	}
	r.Create(ctx, &rbacv1.Role{Rules: rules})`;
    const { findings } = sourceReport(operator(body), install(['create rbac.authorization.k8s.io:roles']));
    expect(findings).toMatchObject([{ rule: 'rbac/escalation', severity: 'warning' }]);
    expect(JSON.stringify(findings)).toContain('if bakery.Spec.Mode ==');
  });
});

it('leaves what a flag turns off out of an error', () => {
  const files = operator(DELETE, {
    flags: 'var seeds bool\nflag.BoolVar(&seeds, "seed", false, "")\n',
    setUp: 'if seeds { mgr.GetClient().Create(ctx, &corev1.Secret{}) }',
  });
  files['cmd/main.go'] = files['cmd/main.go'].replace('package main', 'package main\nimport "flag"');
  const helpWith = (args: string[]) => sourceReport(files, install([], 'operator', { args })).findings[0].help;
  expect(helpWith([])).toContain('operator delete on secrets');
  expect(helpWith(['--seed'])).toContain('create');
});

it.each([
  [[], 'note'],
  [['--namespace', 'shop'], 'warning'],
])('a binding for the namespace default, with %j, is a %s', (args, severity) => {
  const manifests = install(['delete secrets'])
    .replace(
      '{"kind":"ServiceAccount","name":"operator"}',
      '{"kind":"ServiceAccount","name":"operator","namespace":"default"}',
    )
    .replaceAll('"kind":"Role', '"kind":"ClusterRole');
  expect(levelsOf(withSource(operator(DELETE), manifests, 'check', '--format', 'json', ...args).stdout)).toEqual([
    severity,
  ]);
});
