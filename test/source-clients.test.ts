import { describe, expect, it } from 'vitest';
import { install, operator, sourceFindings, sourceReport, withSource } from './support/go.js';

const PODS = 'r.typed.CoreV1().Pods(ns)';
const GVR = 'schema.GroupVersionResource{Version: "v1", Resource: "pods"}';
const IMPORTS = `import (
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/gentype"
	"k8s.io/client-go/informers"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/scale"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"example.org/library/drain"
	"os/exec"
)`;
const files = (body: string) => operator(body, { more: IMPORTS });

/** Runs all calls in one program, and tells for each what it takes, or that it is listed as unresolved. */
function outcomesOf(calls: string[]) {
  const source = files(calls.join('\n'));
  const first = source['cmd/reconcile.go'].split('\n').findIndex((line) => line.trim() === calls[0]) + 1;
  const { findings, unresolved = [] } = sourceReport(source, install());
  const places = findings.flatMap((finding) => [
    { line: finding.line, takes: /takes (.*)/.exec(finding.label)[1] },
    ...(finding.related ?? []).map(({ line, message }) => ({ line, takes: /(.*) is needed here/.exec(message)?.[1] })),
  ]);
  return calls.map((call, index) => {
    // What a pod holds is listed apart from what its request takes.
    const isListed = unresolved.some(
      ({ line, message }) => line === first + index && message !== 'this pod is not known',
    );
    return [
      call,
      isListed ? 'unresolved' : (places.find(({ line, takes }) => takes && line === first + index)?.takes ?? 'nothing'),
    ];
  });
}

const on = (client: string, methods: Record<string, string>) =>
  Object.entries(methods).map(([method, takes]) => [
    `${client}.${method.includes('(') ? method : `${method}(ctx, a)`}`,
    takes,
  ]);

// The names are all those of the interfaces in client-go's kubernetes/typed, dynamic and metadata, and in
// controller-runtime's client and cache.
const CLIENTS = {
  'generated clients': [
    ...on(PODS, {
      Get: 'get on pods',
      List: 'list on pods',
      Watch: 'watch on pods',
      Create: 'create on pods',
      Update: 'update on pods',
      Patch: 'patch on pods',
      'Patch(ctx, name, kind, data, options, "status")': 'patch on pods/status',
      'Patch(ctx, name, kind, data, options, part)': 'unresolved',
      Apply: 'patch on pods',
      Delete: 'delete on pods',
      DeleteCollection: 'deletecollection on pods',
      UpdateStatus: 'update on pods/status',
      ApplyStatus: 'patch on pods/status',
      UpdateResize: 'update on pods/resize',
      UpdateEphemeralContainers: 'update on pods/ephemeralcontainers',
      Bind: 'create on pods/binding',
      Evict: 'create on pods/eviction',
      EvictV1: 'create on pods/eviction',
      EvictV1beta1: 'create on pods/eviction',
      GetLogs: 'get on pods/log',
      ProxyGet: 'get on pods/proxy',
      Hibernate: 'unresolved',
    }),
    ...on('r.typed.AppsV1().Deployments(ns)', {
      GetScale: 'get on deployments/scale (apps)',
      UpdateScale: 'update on deployments/scale (apps)',
      ApplyScale: 'patch on deployments/scale (apps)',
    }),
    ...on('r.typed.CoreV1().Events(ns)', {
      Search: 'list on events',
      SearchWithContext: 'list on events',
      CreateWithEventNamespace: 'create on events',
      CreateWithEventNamespaceWithContext: 'create on events',
      UpdateWithEventNamespace: 'update on events',
      UpdateWithEventNamespaceWithContext: 'update on events',
      PatchWithEventNamespace: 'patch on events',
      PatchWithEventNamespaceWithContext: 'patch on events',
      GetFieldSelector: 'nothing',
    }),
    ...on('r.typed', {
      'PolicyV1().Evictions(ns).Evict(ctx, a)': 'create on pods/eviction',
      'CoreV1().ServiceAccounts(ns).CreateToken(ctx, a)': 'create on serviceaccounts/token',
      'CoreV1().Namespaces().Finalize(ctx, a)': 'update on namespaces/finalize',
      'CoreV1().Nodes().PatchStatus(ctx, a)': 'patch on nodes/status',
      'ExtensionsV1beta1().Deployments(ns).Rollback(ctx, a)': 'create on deployments/rollback (extensions)',
      'CertificatesV1().CertificateSigningRequests().UpdateApproval(ctx, a)':
        'update on certificatesigningrequests/approval (certificates.k8s.io)',
      'Discovery().ServerVersion()': 'nothing',
      'Discovery().RESTClient().Get().AbsPath(path).Do(ctx)': 'unresolved',
      Hibernate: 'unresolved',
    }),
    ['gentype.NewClient("bakeries", rest, codec, ns, blank).Delete(ctx, a)', 'delete on bakeries (shop.example.com)'],
  ],
  'dynamic and metadata clients': [
    ...on(`dynamic.NewForConfigOrDie(config).Resource(${GVR}).Namespace(ns)`, {
      Create: 'create on pods',
      'Create(ctx, a, options, "eviction")': 'create on pods/eviction',
      Update: 'update on pods',
      UpdateStatus: 'update on pods/status',
      Delete: 'delete on pods',
      DeleteCollection: 'deletecollection on pods',
      'Get(ctx, "name", options)': 'get on pods',
      'Get(ctx, name, options, "log")': 'get on pods/log',
      List: 'list on pods',
      Watch: 'watch on pods',
      Patch: 'patch on pods',
      Apply: 'patch on pods',
      ApplyStatus: 'patch on pods/status',
    }),
    ...on(`metadata.NewForConfigOrDie(config).Resource(${GVR})`, {
      Delete: 'delete on pods',
      DeleteCollection: 'deletecollection on pods',
      Get: 'get on pods',
      List: 'list on pods',
      Watch: 'watch on pods',
      Patch: 'patch on pods',
    }),
    ['dynamic.NewForConfigOrDie(config).Resource(lookUp()).Get(ctx, a)', 'unresolved'],
    ['scale.New(rest, mapper, paths, kinds)', 'unresolved'],
  ],
  informers: [
    ['informers.NewSharedInformerFactory(r.typed, 0).Apps().V1().Deployments()', 'list/watch on deployments (apps)'],
    [`informers.NewSharedInformerFactory(r.typed, 0).ForResource(${GVR})`, 'list/watch on pods'],
    [`dynamicinformer.NewDynamicSharedInformerFactory(a, 0).ForResource(${GVR})`, 'list/watch on pods'],
    ['dynamicinformer.NewDynamicSharedInformerFactory(a, 0).ForResource(lookUp())', 'unresolved'],
    ['coreinformers.NewFilteredSecretInformer(r.typed, ns, 0, nil, nil)', 'list/watch on secrets'],
    ['cache.NewListWatchFromClient(r.typed.CoreV1().RESTClient(), "services", ns, a)', 'list/watch on services'],
  ],
  "controller-runtime's clients": [
    ...on('r', {
      'Get(ctx, key, &corev1.Pod{})': 'list/watch on pods',
      'List(ctx, &corev1.PodList{})': 'list/watch on pods',
      'Watch(ctx, &corev1.PodList{})': 'watch on pods',
      'Apply(ctx, corev1ac.Pod(name, ns))': 'patch on pods',
      'Create(ctx, &corev1.Pod{})': 'create on pods',
      'Update(ctx, &corev1.Pod{})': 'update on pods',
      'Patch(ctx, &corev1.Pod{}, patch)': 'patch on pods',
      'Delete(ctx, &corev1.Pod{})': 'delete on pods',
      'DeleteAllOf(ctx, &corev1.Pod{})': 'deletecollection on pods',
      'Status().Create(ctx, &corev1.Pod{}, a)': 'create on pods/status',
      'Status().Update(ctx, &corev1.Pod{})': 'update on pods/status',
      'Status().Patch(ctx, &corev1.Pod{}, patch)': 'patch on pods/status',
      'Status().Apply(ctx, corev1ac.Pod(name, ns))': 'patch on pods/status',
      'SubResource("log").Get(ctx, &corev1.Pod{}, a)': 'get on pods/log',
      'SubResource("eviction").Create(ctx, &corev1.Pod{}, a)': 'create on pods/eviction',
      'SubResource(part)': 'unresolved',
      'GetInformer(ctx, &corev1.Pod{})': 'list/watch on pods',
      'GetInformerForKind(ctx, schema.GroupVersionKind{Version: "v1", Kind: "Pod"})': 'list/watch on pods',
      'IndexField(ctx, &corev1.Pod{}, field, extract)': 'list/watch on pods',
      Scheme: 'nothing',
      RESTMapper: 'nothing',
      GroupVersionKindFor: 'nothing',
      IsObjectNamespaced: 'nothing',
      RemoveInformer: 'nothing',
      Start: 'nothing',
      WaitForCacheSync: 'nothing',
      Hibernate: 'unresolved',
    }),
  ],
  'locks and other modules': [
    [
      'resourcelock.New(resourcelock.LeasesResourceLock, ns, name, a, b, c)',
      'get/create/update on leases (coordination.k8s.io)',
    ],
    ['_ = &resourcelock.ConfigMapLock{}', 'get/create/update on configmaps'],
    ['resourcelock.New(kind, ns, name, a, b, c)', 'unresolved'],
    ['drain.Node(r.typed, name)', 'unresolved'],
    ['exec.Command("kubectl", "apply")', 'unresolved'],
    ['exec.Command("date")', 'nothing'],
  ],
};

it.each(Object.entries(CLIENTS))('every method of %s is modelled or listed', (_, rows) => {
  expect(outcomesOf(rows.map(([call]) => call))).toEqual(rows);
});

describe('server-side apply', () => {
  it.each([
    'r.Patch(ctx, &corev1.Secret{}, client.Apply)',
    'r.Patch(ctx, &corev1.Secret{}, client.RawPatch(types.ApplyPatchType, data))',
    'r.typed.CoreV1().Secrets(ns).Apply(ctx, corev1ac.Secret(name, ns), options)',
    'r.typed.CoreV1().Secrets(ns).Patch(ctx, name, types.ApplyPatchType, data, options)',
  ])('takes create: %s', (body) => {
    expect(sourceReport(files(body), install(['patch secrets'])).findings).toMatchObject([
      { severity: 'error', title: 'account operator cannot create secrets' },
    ]);
    expect(sourceFindings(files(body), install(['create,patch secrets']))).toEqual([]);
  });

  it('does not for a status, or for the resource that is reconciled', () => {
    const body = 'r.Patch(ctx, bakery, client.Apply)\nr.Status().Patch(ctx, bakery, client.Apply)';
    const source = operator(body, { setUp: 'ctrl.NewControllerManagedBy(mgr).For(&shop.Bakery{})' });
    const rights = ['list,watch,patch shop.example.com:bakeries', 'patch shop.example.com:bakeries/status'];
    expect(sourceFindings(source, install(rights))).toEqual([]);
  });
});

describe('audit/unused', () => {
  const unused = (body: string, manifests: string) =>
    JSON.parse(withSource(files(body), manifests, 'audit', '--format', 'json').stdout)
      .findings.filter(({ rule }) => rule === 'audit/unused')
      .map(({ subject }) => subject);

  it('names what nothing uses', () => {
    expect(unused(`${PODS}.Get(ctx, a)`, install(['get pods', 'get secrets']))).toEqual(['secrets']);
  });

  it.each([
    ['apply', `${PODS}.Patch(ctx, name, types.ApplyPatchType, data, options)`, ['create,patch pods']],
    [
      'admission',
      '',
      ['update apps:deployments/finalizers', 'approve certificates.k8s.io:signers', 'get nodes/metrics'],
    ],
    ['a module that is handed the client', 'drain.Node(r.Client)', ['delete pods']],
    ['a module that is handed the config', '_ = drain.Helper{Config: ctrl.GetConfigOrDie()}', ['delete pods']],
    ['a role that is read from a file', 'r.Create(ctx, load().(*rbacv1.Role))', ['get secrets']],
    ['a binding', 'r.Create(ctx, &rbacv1.RoleBinding{})', ['get secrets']],
  ])('leaves the rights for %s', (_, body, rights) => {
    expect(unused(body, install(rights))).toEqual([]);
  });

  it('leaves the rights of an account that a sidecar shares', () => {
    const manifests = install(['get secrets']).replace('"containers":[', '"containers":[{"name":"a","image":"a"},');
    expect(unused('', manifests)).toEqual([]);
  });
});
