import { describe, expect, it } from 'vitest';
import { goFile, install, operator, sourceFindings, sourceReport } from './support/go.js';

const missing = (subject: string, severity = 'error') => `${severity} rbac/missing-permission ${subject}`;
const clusterWide = (manifests: string) =>
  manifests
    .replaceAll('"Role', '"ClusterRole')
    .replace('"ServiceAccount","name"', '"ServiceAccount","namespace":"demo","name"');
const withImports = (files: Record<string, string>) => ({
  ...files,
  'cmd/main.go': files['cmd/main.go'].replace('import (', 'import (\n"flag"\n"os"'),
});
const main = (parts: Parameters<typeof operator>[1], body = '') => withImports(operator(body, parts));
const WATCH = 'ctrl.NewControllerManagedBy(mgr).For(&corev1.Pod{})';

describe('all namespaces', () => {
  const RIGHTS = install(['list,watch pods', 'list,watch secrets']);

  it('are one finding for a cache that nothing limits', () => {
    const files = main({ options: '', setUp: WATCH }, 'r.Get(ctx, key, &corev1.Secret{})');
    expect(sourceReport(files, RIGHTS).findings).toMatchObject([
      {
        title: 'account operator cannot list pods in all namespaces',
        help: expect.stringMatching(
          /pods and list\/watch on secrets through a ClusterRole.*or read only its own namespace/,
        ),
      },
    ]);
    expect(sourceFindings(files, clusterWide(RIGHTS))).toEqual([]);
  });

  it.each([
    'Namespace: os.Getenv("WATCH_NAMESPACE")',
    'Cache: cache.Options{DefaultNamespaces: namespaces()}',
    'Cache: cacheOptions()',
    'NewCache: newCache',
  ])('are not assumed with %s', (options) => {
    expect(sourceFindings(main({ options, setUp: WATCH }), RIGHTS)).toEqual([]);
  });

  it('are not assumed if the options are changed under a condition', () => {
    const files = main({
      flags: 'options := ctrl.Options{}\nif ns != "" { options.Cache.DefaultNamespaces = only(ns) }\n',
      setUp: WATCH,
    });
    files['cmd/main.go'] = files['cmd/main.go'].replace(/NewManager\(.*/, 'NewManager(config, options)');
    expect(sourceFindings(files, RIGHTS)).toEqual([]);
  });

  it.each([
    ['r.typed.CoreV1().Pods(metav1.NamespaceAll).List(ctx, all)', [missing('pods')]],
    ['r.direct.List(ctx, &corev1.PodList{})', [missing('pods')]],
    ['informers.NewSharedInformerFactory(r.typed, 0).Core().V1().Pods()', [missing('pods')]],
    ['informers.NewSharedInformerFactoryWithOptions(r.typed, 0, informers.WithNamespace(ns)).Core().V1().Pods()', []],
    ['r.direct.List(ctx, &corev1.PodList{}, client.InNamespace(ns))', []],
    ['watched := ""\nread(&watched)\nr.typed.CoreV1().Pods(watched).List(ctx, all)', []],
    ['if r.namespace != "" { return one() }\nr.typed.CoreV1().Pods("").List(ctx, all)', []],
  ])('%j', (body, findings) => {
    expect(sourceFindings(operator(body, { more: 'import "k8s.io/client-go/informers"' }), RIGHTS)).toEqual(findings);
  });

  it.each(['Nodes', 'Namespaces'])('%s are listed only through a ClusterRole', (name) => {
    const [files, rights] = [
      operator(`r.typed.CoreV1().${name}().List(ctx, all)`),
      install([`list ${name.toLowerCase()}`]),
    ];
    expect(sourceFindings(files, rights)).toEqual([missing(name.toLowerCase())]);
    expect(sourceFindings(files, clusterWide(rights))).toEqual([]);
  });
});

it('an unstructured object is read from the cache if the manager says so', () => {
  const options = 'Namespace: ns, Client: client.Options{Cache: &client.CacheOptions{Unstructured: true}}';
  const body = 'u := &unstructured.Unstructured{}\nu.SetAPIVersion("v1")\nu.SetKind("Pod")\nr.Get(ctx, key, u)';
  expect(sourceFindings(operator(body, { options }), install(['get pods']))).toEqual([missing('pods')]);
  expect(sourceFindings(operator(body, { options }), install(['list,watch pods']))).toEqual([]);
});

describe('leader election', () => {
  const flags = 'var elect bool\nflag.BoolVar(&elect, "leader-elect", false, "")\n';
  const files = main({ flags, options: 'LeaderElection: elect, Metrics: metrics' });

  it.each([
    [['--leader-elect'], [missing('leases')]],
    [['-leader-elect=true'], [missing('leases')]],
    [['--leader-elect=false'], []],
    [[], []],
    [['--leader-elect=$(ELECT)'], [missing('leases', 'warning')]],
  ])('with %j', (args, findings) => {
    expect(sourceFindings(files, install([], 'operator', { args }))).toEqual(findings);
  });

  it('takes get, create and update on leases, or on config maps in an old release', () => {
    const [recent, old] = ['LeaderElection: true, Metrics: metrics', 'LeaderElection: true'].map((options) =>
      main({ options }),
    );
    expect(sourceFindings(recent, install(['get,create,update coordination.k8s.io:leases']))).toEqual([]);
    expect(sourceFindings(recent, install(['get,create,update configmaps']))).toEqual([missing('leases')]);
    expect(sourceFindings(old, install(['get,create,update configmaps']))).toEqual([]);
  });
});

describe('a request under a condition', () => {
  const flags = 'pods := flag.Bool("pods", false, "")\n';

  it.each([
    ['*pods', {}, 'note'],
    ['*pods', { args: ['--pods'] }, 'error'],
    ['os.Getenv("PODS") != "false"', {}, 'error'],
    ['os.Getenv("PODS") != "false"', { env: [{ name: 'PODS', value: 'false' }] }, 'note'],
    ['settings.EnablePods', {}, 'note'],
    ['isOpenShift', {}, 'error'],
    ['!isOpenShift', {}, 'note'],
    ['config.Platform() == platforms.OpenShift', {}, 'error'],
    ['platform != "openshift"', {}, 'note'],
  ])('%s with %j is of level %s', (condition, container, severity) => {
    const files = main({ flags, setUp: `if ${condition} { ${WATCH} }` });
    expect(sourceFindings(files, install([], 'operator', container))).toEqual([missing('pods', severity)]);
  });

  it('is meant to be made if the roles allow it', () => {
    const body = `if r.Config.Jobs {
      pod := &corev1.Pod{}
      ctrl.SetControllerReference(bakery, pod, r.Scheme())
      r.Create(ctx, pod)
    }`;
    expect(sourceFindings(operator(body), install(['create pods']))).toEqual([
      'warning rbac/owner-ref-finalizers bakeries/finalizers',
    ]);
  });

  it('is a note for an API whose CRD the same file looks up', () => {
    const body = `r.typed.ApiextensionsV1().CustomResourceDefinitions().Get(ctx, name, options)
      u := &unstructured.Unstructured{}
      u.SetAPIVersion("x.example.com/v1")
      u.SetKind("Stream")
      r.Create(ctx, u)`;
    const rights = clusterWide(install(['get apiextensions.k8s.io:customresourcedefinitions']));
    expect(sourceFindings(operator(body), rights)).toEqual([missing('streams', 'note')]);
  });

  it.each([
    ['r.Config.Mode == "ebs"', 'corev1.Pod', missing('pods', 'note')],
    ['r.hasPolicyCRD', 'corev1.Pod', missing('pods', 'note')],
    ['r.routesAvailable', 'v1.Route', missing('routes', 'warning')],
    ['bakery.Spec.Feature.Enabled', 'corev1.Pod', missing('pods', 'warning')],
  ])('in a controller, %s', (condition, type, finding) => {
    expect(sourceFindings(operator(`if ${condition} { r.Create(ctx, &${type}{}) }`))).toEqual([finding]);
  });
});

it('an account without any role is one finding', () => {
  const unbound = install().split('---\n').slice(0, 3).join('---\n');
  const files = operator('r.Create(ctx, &corev1.Pod{})\nr.Delete(ctx, &corev1.Secret{})');
  expect(sourceReport(files, unbound).findings).toMatchObject([
    {
      title: 'account operator is bound to no role, and cannot create pods',
      related: [{ message: 'delete on secrets is needed here too' }],
    },
  ]);
});

it('so is one whose only role is for SCCs', () => {
  const files = operator('r.Create(ctx, &corev1.Pod{})\nr.Delete(ctx, &corev1.Secret{})');
  expect(sourceReport(files, install(['use security.openshift.io:securitycontextconstraints'])).findings).toMatchObject(
    [{ title: 'account operator is bound to no role, and cannot create pods' }],
  );
});

it("many missing rights are one finding only if the operator's own kind is among them", () => {
  const kinds = ['Secret', 'Service', 'ConfigMap', 'Endpoints', 'LimitRange', 'ResourceQuota', 'ServiceAccount'];
  const body = kinds.map((kind) => `r.Delete(ctx, &corev1.${kind}{})`).join('\n');
  expect(sourceFindings(operator(body))).toHaveLength(7);
  expect(sourceReport(operator(body, { setUp: WATCH }), install()).findings).toMatchObject([
    { title: expect.stringContaining('account operator lacks many rights that its code needs') },
  ]);
});

it('an account or a role that the input lacks is left to its own rule', () => {
  const files = operator('r.Create(ctx, &corev1.Pod{})\nr.Delete(ctx, &corev1.Secret{})');
  const without = (kind: string) =>
    install().replace(new RegExp(`^\\{"apiVersion":"[^"]+","kind":"${kind}".*`, 'gm'), '');
  for (const manifests of [without('Role'), without('(ServiceAccount|RoleBinding)')])
    expect(sourceFindings(files, manifests).filter((each) => each.includes('missing-permission'))).toEqual([
      missing('pods', 'note'),
    ]);
});

it('a binding that names the account in another namespace is one finding', () => {
  const manifests = clusterWide(install(['create pods', 'delete secrets'])).replace('"demo"', '"elsewhere"');
  const files = operator('r.Create(ctx, &corev1.Pod{})\nr.Delete(ctx, &corev1.Secret{})');
  expect(sourceFindings(files, manifests)).toEqual([missing('pods', 'note')]);
});

it('a scheme that another module has made may hold any type', () => {
  const files = main({ options: 'Namespace: ns, Scheme: v1.Everything', setUp: '' }, 'r.Create(ctx, &batch.Job{})');
  files['cmd/reconcile.go'] = files['cmd/reconcile.go'].replace('import (', 'import (\nbatch "example.org/batch/v1"');
  expect(sourceFindings(files)).toEqual([]);
  files['cmd/main.go'] = files['cmd/main.go'].replace(', Scheme: v1.Everything', '');
  expect(sourceFindings(files)).toEqual(['error go/scheme-not-registered Job']);
});

it('CreateOrUpdate takes no update if it changes nothing', () => {
  const body = 'ctrl.CreateOrUpdate(ctx, r.Client, &corev1.Secret{}, func() error { return nil })';
  expect(sourceFindings(operator(body), install(['list,watch,create secrets']))).toEqual([]);
});

it("the other commands of a urfave/cli program are not the container's", () => {
  const command = (name: string, resource: string) =>
    `{Name: "${name}", Action: func() { kubernetes.NewForConfigOrDie(config).CoreV1().${resource}(ns).Get(ctx, a) }}`;
  const code = `import "github.com/urfave/cli/v2"
  func main() { _ = &cli.App{Commands: []*cli.Command{${command('serve', 'Pods')}, ${command('back-up', 'Secrets')}}} }`;
  const files = { 'go.mod': 'module example.com/shop\n', 'main.go': goFile(code) };
  expect(sourceFindings(files, install([], 'operator', { args: ['serve'] }))).toEqual([missing('pods')]);
});

it('nested commands of one name are told apart', () => {
  const group = (name: string, resource: string) => `${name} := &cobra.Command{Use: "${name}"}
    ${name}.AddCommand(&cobra.Command{Use: "start", Run: func() { typed.CoreV1().${resource}(ns).Get(ctx, a) }})
    ${name}.AddCommand(&cobra.Command{Use: "purge", Run: func() { typed.CoreV1().Services(ns).Get(ctx, a) }})
    root.AddCommand(${name})`;
  const code = `import "github.com/spf13/cobra"
  var typed kubernetes.Interface
  func main() {
    root := &cobra.Command{Use: "operator"}
    ${group('controller', 'Pods')}
    ${group('webhook', 'Secrets')}
  }`;
  const files = { 'go.mod': 'module example.com/shop\n', 'main.go': goFile(code) };
  expect(sourceFindings(files, install([], 'operator', { args: ['controller', 'start'] }))).toEqual([missing('pods')]);
});
