import { describe, expect, it } from 'vitest';
import { install, operator, sourceFindings } from './support/go.js';

const MORE_IMPORTS = `import (
	"fmt"
	"slices"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	appsac "k8s.io/client-go/applyconfigurations/apps/v1"
	metaac "k8s.io/client-go/applyconfigurations/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)`;

function findings(body: string, rights: string[] = [], options = {}) {
  const files = operator(body, options);
  files['cmd/reconcile.go'] = files['cmd/reconcile.go'].replace('package main', `package main\n${MORE_IMPORTS}`);
  return sourceFindings(files, install(rights));
}

const missing = (resource: string, severity = 'error') => `${severity} rbac/missing-permission ${resource}`;
const FINALIZERS = 'error rbac/owner-ref-finalizers bakeries/finalizers';
const BLANK = 'u := &unstructured.Unstructured{}';
const JOB = 'schema.GroupVersionKind{Group: "batch", Version: "v1", Kind: "Job"}';

describe('the kind of an unstructured object', () => {
  it.each([
    'u.SetGroupVersionKind(schema.FromAPIVersionAndKind("batch/v1", "Job"))',
    'u.SetAPIVersion(fmt.Sprintf("%s/%s", "batch", "v1")); u.SetKind("Job")',
    `kind := ${JOB}; u.SetAPIVersion(kind.GroupVersion().String()); u.SetKind(kind.Kind)`,
    `other := &unstructured.Unstructured{}; other.SetGroupVersionKind(${JOB}); u.SetGroupVersionKind(other.GroupVersionKind())`,
    'u.SetUnstructuredContent(map[string]any{"apiVersion": "batch/v1", "kind": "Job"})',
  ])('is read from %s', (code) => {
    expect(findings(`${BLANK}; ${code}; r.Create(ctx, u)`)).toEqual([missing('jobs')]);
  });

  it('is each of a table, as a warning', () => {
    const table = `[]schema.GroupVersionKind{${JOB}, {Version: "v1", Kind: "Secret"}}`;
    expect(
      findings(`for _, kind := range ${table} { ${BLANK}; u.SetGroupVersionKind(kind); r.Delete(ctx, u) }`),
    ).toEqual([missing('jobs', 'warning'), missing('secrets', 'warning')]);
  });

  it('is not known once it is replaced', () => {
    expect(findings(`${BLANK}; u.SetGroupVersionKind(${JOB}); u.SetKind(request.Name); r.Create(ctx, u)`)).toEqual([]);
  });

  it('is that of its list', () => {
    const body = `list := &unstructured.UnstructuredList{}; list.SetGroupVersionKind(${JOB})
	for _, item := range list.Items { r.Delete(ctx, &item) }`;
    expect(findings(body)).toEqual([missing('jobs')]);
  });
});

describe('owners', () => {
  const OWNED = 'wanted := &appsv1.Deployment{}; ctrl.SetControllerReference(bakery, wanted, scheme)';
  it.each([
    `${OWNED}; twin := &appsv1.Deployment{}; wanted.DeepCopyInto(twin); r.Create(ctx, twin)`,
    `${OWNED}; content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(wanted)
	r.Create(ctx, &unstructured.Unstructured{Object: content})`,
    `${OWNED}; for _, each := range slices.Concat([]client.Object{}, []client.Object{wanted}) { r.Create(ctx, each) }`,
    `owner := metaac.OwnerReference().WithAPIVersion("shop.example.com/v1alpha1").WithKind("Bakery").WithBlockOwnerDeletion(true)
	r.Apply(ctx, appsac.Deployment("a", "b").WithOwnerReferences(owner))`,
  ])('are kept through %s', (body) => {
    expect(findings(body, ['create,patch,delete apps:deployments'])).toEqual([FINALIZERS]);
  });

  it('take delete to remove', () => {
    const body = `secret := &corev1.Secret{}; r.direct.Get(ctx, key, secret)
	controllerutil.RemoveControllerReference(bakery, secret, scheme); r.Update(ctx, secret)`;
    expect(findings(body, ['get,update secrets'])).toEqual(['error rbac/owner-ref-delete secrets']);
    expect(findings(body, ['get,update,delete secrets'])).toEqual([]);
  });
});

describe('requests', () => {
  it.each([
    'steps := []struct{ name string; run func(client.Object) }{{"a", r.remove}}',
    'steps := []struct{ name string; run func(client.Object) }{{name: "a", run: r.remove}}',
    'type step struct{ name string; run func(client.Object) }; steps := []*step{{"a", r.remove}}',
  ])('are found through %s', (table) => {
    const more = 'func (r *Reconciler) remove(object client.Object) { r.Delete(ctx, object) }';
    expect(findings(`${table}; for _, each := range steps { each.run(&corev1.Pod{}) }`, [], { more })).toEqual([
      missing('pods'),
    ]);
  });

  it('are found for the items that a clientset lists', () => {
    const body =
      'pods, _ := r.typed.CoreV1().Pods(ns).List(ctx, all); for _, pod := range pods.Items { r.Delete(ctx, &pod) }';
    expect(findings(body, ['list pods'])).toEqual([missing('pods')]);
  });

  it('are in the core group if a dynamic client is given none', () => {
    const body =
      'dynamic.NewForConfigOrDie(config).Resource(schema.GroupVersionResource{Version: "v1", Resource: "pods"}).List(ctx, all)';
    expect(findings(body)).toEqual([missing('pods')]);
  });

  it('are a list on a REST client without a name', () => {
    const body = 'r.typed.CoreV1().RESTClient().Get().Resource("pods").Do(ctx)';
    expect(findings(body, ['get pods'])).toEqual([missing('pods')]);
    expect(findings(body, ['list pods'])).toEqual([]);
  });

  it("write events in the group of the manager's recorder", () => {
    const setUp = 'mgr.GetEventRecorder("shop").Eventf(nil, nil, "Normal", "Up", "Start", "up")';
    expect(findings('', ['create,patch events'], { setUp })).toEqual([missing('events')]);
    expect(findings('', ['create,patch events.k8s.io:events'], { setUp })).toEqual([]);
  });

  it('are doubtful behind an option that nothing sets', () => {
    const body = 'options := &Options{}; if hook := options.hook; hook != nil { r.Create(ctx, &corev1.Pod{}) }';
    expect(findings(body, [], { more: 'type Options struct{ hook *string }' })).toEqual([missing('pods', 'warning')]);
  });

  it('are found in a collector of metrics', () => {
    const more = `type Counter struct{ reader client.Reader }
func (c *Counter) Collect(out chan int) { c.reader.List(ctx, &corev1.PodList{}) }`;
    expect(findings('', [], { more, setUp: 'registry.MustRegister(&Counter{mgr.GetAPIReader()})' })).toEqual([
      missing('pods'),
    ]);
  });

  it('are sure in a controller, though start-up makes them under a condition', () => {
    const more = 'var api kubernetes.Interface\nfunc sweep() { api.CoreV1().Pods("").List(ctx, all) }';
    expect(findings('sweep()', [], { more, setUp: 'if eager { sweep() }' })).toEqual([missing('pods')]);
  });
});
