import { expect, test } from 'vitest';
import { goFile, install, operator, sourceFindings, sourceReport, withSource } from './support/go.js';

const deleting = (resource: string) =>
  `kubernetes.NewForConfigOrDie(config).CoreV1().${resource}("a").Delete(ctx, "b", options)`;
const binary = (resource: string) => goFile(`func main() { ${deleting(resource)} }`);
const lacks = (resource: string) => `error rbac/missing-permission ${resource}`;

test("a finding shows the Go line and the role's, whatever the line endings", () => {
  const clean = operator('r.Delete(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "hunter2"}})');
  const saved = Object.fromEntries(
    Object.entries(clean).map(([name, text]) => [name, `\uFEFF${text.replaceAll('\n', '\r\n')}`]),
  );
  const { stdout, status } = withSource(clean, install(['get pods']), 'check');
  expect(status).toBe(1);
  expect(stdout).toMatch(/cmd\/reconcile\.go:24:4\n +24 \| r\.Delete\(ctx[^]*app\.yaml:6:/);
  expect(stdout).not.toContain('hunter2');
  expect(withSource(saved, install(['get pods']), 'check').stdout).toBe(stdout);
});

test('each workload answers for its own binary, found by command or Dockerfile', () => {
  const files = {
    'go.mod': 'module example.com/shop\n',
    'cmd/baker/main.go': binary('Pods'),
    'cmd/seller/main.go': binary('Secrets'),
    'cmd/seller/main_test.go': goFile(`func init() { ${deleting('Nodes')} }`),
    'vendor/tool/main.go': binary('Nodes'),
    Dockerfile: 'RUN go build -o /out/till \\\n  ./cmd/seller\n',
  };
  const both = (rights: string[]) =>
    install(['delete pods'], 'a', { command: ['/baker'] }) + install(rights, 'b', { command: ['/till'] });
  expect(sourceFindings(files, both(['delete secrets']))).toEqual([]);
  expect(sourceFindings(files, both(['delete pods']))).toEqual([lacks('secrets')]);
  const { status, stdout } = withSource(files, install(), 'check');
  expect([status, stdout]).toEqual([2, expect.stringMatching(/no workload is known to run[^]*baker, seller and till/)]);
});

test('among several installs, the only operator is not taken to run in any workload at all', () => {
  const files = { 'go.mod': 'module example.com/pie\n', 'main.go': binary('Pods') };
  const alone = install([], 'postgres', { name: 'db' });
  const beside = (text: string) => {
    const bundle = { 'b/metadata/annotations.yaml': '', 'b/manifests/sa.yaml': 'apiVersion: v1\nkind: ConfigMap\n' };
    return JSON.parse(withSource({ ...files, ...bundle }, text, 'check', 'b', '--format', 'json').stdout);
  };
  expect(sourceFindings(files, alone)).toEqual([lacks('pods')]);
  const unmatched = [{ rule: 'input/unreadable', title: 'no workload is known to run the source in .' }];
  expect(beside(alone).findings).toMatchObject(unmatched);
  expect(beside(install([], 'cake-operator')).findings).toMatchObject(unmatched);
  expect(beside(install([], 'pie-operator')).findings).toMatchObject([{ subject: 'pods' }]);
});

test('a workload answers only for its own subcommand', () => {
  const command = (name: string, resource: string) =>
    `root.AddCommand(&cobra.Command{Use: "${name}", Run: func() { ${deleting(resource)} }})`;
  const main = goFile(
    `import "github.com/spf13/cobra"\nfunc main() {\nroot := &cobra.Command{}\n${command('bake', 'Pods')}\n${command('sell', 'Secrets')}\n}`,
  );
  expect(sourceFindings({ 'main.go': main }, install([], 'operator', { args: ['sell'] }))).toEqual([lacks('secrets')]);
});

test('what is not resolved is counted, listed and keeps the audit from calling a right unused', () => {
  const [lost, rights] = [operator('r.Create(ctx, elsewhere.Object())'), install(['delete pods'])];
  expect(withSource(lost, rights, 'check').stdout).toContain('Not judged: 1 place in the Go source');
  expect(withSource(lost, rights, 'check', '--verbose').stdout).toContain('cmd/reconcile.go:24: the kind of');
  const unused = (files) => sourceReport(files, rights, 'audit').findings.filter(({ rule }) => rule === 'audit/unused');
  expect(unused(lost)).toEqual([]);
  expect(unused(operator(''))).toMatchObject([{ subject: 'pods', file: 'app.yaml' }]);
});

test('a file need not end in a line break', () => {
  const { stdout } = withSource(
    { 'main.go': 'package main\n\nfunc main() {}\n\nvar files embed.FS' },
    install(),
    'check',
  );
  expect(stdout).not.toContain('not valid Go');
});

test.each([
  [{ 'main.go': 'package main\n\nfunc main() {\n\tif {{\n' }, /main\.go:\d+[^]*not valid Go/],
  [{ 'lib.go': 'package lib\n' }, /no Go package named main/],
])('source that cannot be read is an error', (files, message) => {
  const { status, stdout } = withSource(files, install(), 'check');
  expect([status, stdout]).toEqual([2, expect.stringMatching(message)]);
});
