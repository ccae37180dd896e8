import { expect, test } from 'vitest';
import { install, operator, sourceFindings } from './support/go.js';

const MISSING = 'error rbac/missing-permission';
const OWN = 'ctrl.SetControllerReference(bakery, object, r.Scheme())';
const SERVICE = 'object := &corev1.Service{}';

test.each([
  // What it is, the code, what it lacks, and the rights with which it does and does not.
  ['a cached read', 'r.Get(ctx, key, &corev1.Secret{})', `${MISSING} secrets`, ['get secrets'], ['list,watch secrets']],
  [
    'a direct read',
    'r.direct.Get(ctx, key, &corev1.Secret{})',
    `${MISSING} secrets`,
    ['list,watch secrets'],
    ['get secrets'],
  ],
  [
    'a declared list',
    'var pods corev1.PodList\nr.List(ctx, &pods)',
    `${MISSING} pods`,
    ['list pods'],
    ['list,watch pods'],
  ],
  [
    'a status',
    'r.Status().Update(ctx, bakery)',
    `${MISSING} bakeries/status`,
    ['update shop.example.com:bakeries'],
    ['update shop.example.com:bakeries/status'],
  ],
  ['DeleteAllOf', 'r.DeleteAllOf(ctx, &corev1.Pod{})', `${MISSING} pods`, ['delete pods'], ['deletecollection pods']],
  [
    'a clientset',
    'r.typed.AppsV1().Deployments("a").Delete(ctx, "b", options)',
    `${MISSING} deployments`,
    ['delete deployments'],
    ['delete apps:deployments'],
  ],
  [
    'an unstructured object',
    'u := &unstructured.Unstructured{}\nu.SetGroupVersionKind(schema.GroupVersionKind{Group: "x.example.com", Version: "v1", Kind: "Policy"})\nr.Get(ctx, key, u)',
    `${MISSING} policies`,
    ['list,watch x.example.com:policies'],
    ['get x.example.com:policies'],
  ],
  [
    'a slice of objects',
    'all := []client.Object{&corev1.Service{}}\nall = append(all, &appsv1.Deployment{})\nfor _, each := range all { r.Create(ctx, each) }',
    `${MISSING} deployments`,
    ['create services'],
    ['create services', 'create apps:deployments'],
  ],
  [
    "a Route's host",
    'route := &v1.Route{}\nroute.Spec.Host = bakery.Name\nr.Create(ctx, route)',
    `${MISSING} routes/custom-host`,
    ['create route.openshift.io:routes'],
    ['create route.openshift.io:routes', 'create route.openshift.io:routes/custom-host'],
  ],
  [
    'a controller reference',
    `${SERVICE}\n${OWN}\nr.Create(ctx, object)`,
    'error rbac/owner-ref-finalizers bakeries/finalizers',
    ['create services', 'update services/finalizers'],
    ['create services', 'update shop.example.com:bakeries/finalizers'],
  ],
  [
    'a reference written by hand',
    'r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "Deployment", BlockOwnerDeletion: ptr.To(true)}}}})',
    'error rbac/owner-ref-finalizers deployments/finalizers',
    ['create services'],
    ['create services', 'update apps:deployments/finalizers'],
  ],
  [
    'adopting an object',
    `${SERVICE}\nr.direct.Get(ctx, key, object)\nctrl.SetOwnerReference(bakery, object, r.Scheme())\nr.Update(ctx, object)`,
    'error rbac/owner-ref-delete services',
    ['get,update services'],
    ['get,update,delete services'],
  ],
  [
    'an owner set in CreateOrUpdate',
    `${SERVICE}\nctrl.CreateOrUpdate(ctx, r.Client, object, func() error { return ctrl.SetOwnerReference(bakery, object, r.Scheme()) })`,
    'note rbac/owner-ref-delete services',
    ['list,watch,create,update services'],
    ['list,watch,create,update,delete services'],
  ],
  [
    'a Role',
    'r.Create(ctx, &rbacv1.Role{Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"pods/log"}, Verbs: []string{"get"}}}})',
    'error rbac/escalation pods/log',
    ['create rbac.authorization.k8s.io:roles'],
    ['create,escalate rbac.authorization.k8s.io:roles'],
  ],
])('%s', (_, body, finding, tooFew, enough) => {
  expect(sourceFindings(operator(body), install(tooFew))).toEqual([finding]);
  expect(sourceFindings(operator(body), install(enough))).toEqual([]);
});

test.each([
  ['is never sent', `${SERVICE}\nr.Create(ctx, object)\n${OWN}`],
  [
    'no longer blocks',
    `${SERVICE}\n${OWN}\nobject.OwnerReferences[0].BlockOwnerDeletion = ptr.To(false)\nr.Create(ctx, object)`,
  ],
])('a reference that %s needs nothing', (_, body) => {
  expect(sourceFindings(operator(body), install(['create services']))).toEqual([]);
});

test("a wrapper's callers are not merged", () => {
  const more = `func send(c client.Client, object client.Object, remove bool) {
    if remove { c.Delete(ctx, object) } else { c.Create(ctx, object) }
  }`;
  const files = operator('send(r, &corev1.Pod{}, true)\nsend(r, &corev1.Secret{}, false)', { more });
  expect(sourceFindings(files, install(['delete pods', 'create secrets']))).toEqual([]);
  expect(sourceFindings(files, install(['create pods', 'create secrets']))).toEqual([`${MISSING} pods`]);
});

test('every implementation of an interface is read, and recursion ends', () => {
  const more = `type part interface{ object() client.Object }
  type oven struct{}
  func (o oven) object() client.Object { o.object(); return &corev1.Pod{} }
  type till struct{}
  func (t till) object() client.Object { return &corev1.Secret{} }
  func (r *Reconciler) make(p part) { r.Create(ctx, p.object()) }`;
  expect(sourceFindings(operator('r.make(lookUp())', { more }))).toEqual([`${MISSING} pods`, `${MISSING} secrets`]);
});

test('a method of the same name on something else is no request', () => {
  const more = 'type shelf struct{}\nfunc (s shelf) Create(ctx context.Context, object any) {}';
  expect(sourceFindings(operator('shelf{}.Create(ctx, &corev1.Pod{})', { more }))).toEqual([]);
});

test('a type that is registered only from Reconcile is too late for a watch', () => {
  const watch = 'ctrl.NewControllerManagedBy(mgr).For(&v1.Route{})';
  const rights = install(['list,watch route.openshift.io:routes']);
  expect(sourceFindings(operator('v1.AddToScheme(r.Scheme())', { setUp: watch }), rights)).toEqual([
    'error go/scheme-not-registered Route',
  ]);
  expect(sourceFindings(operator('', { setUp: `v1.AddToScheme(mgr.GetScheme())\n${watch}` }), rights)).toEqual([]);
});

test.each([
  ['id := int64(999)\npod.FSGroup = &id', ['error go/fixed-id fsGroup']],
  [
    '_ = new(map[string]bool{}); _ = new([]struct{}); pod.RunAsUser = new(int64(1001))',
    ['error go/fixed-id runAsUser'],
  ],
  ['pod.RunAsUser = new(int64(1001))', ['error go/fixed-id runAsUser']],
  ['if bakery.Spec.Hardened { pod.FSGroup = ptr.To[int64](999) }', ['note go/fixed-id fsGroup']],
  ['if !bakery.Spec.SkipGroup { pod.FSGroup = ptr.To[int64](999) }', ['warning go/fixed-id fsGroup']],
  ['if !r.isOpenShift { pod.FSGroup = ptr.To[int64](999) }', []],
  ['id := int64(999)\nif found { id = rangeStart() }\npod.FSGroup = &id', []],
])('fixed IDs: %j', (code, findings) => {
  expect(sourceFindings(operator(`pod := &corev1.PodSecurityContext{}\n${code}`))).toEqual(findings);
});

test.each([
  [
    'a type parameter',
    'remove[corev1.Pod](r)',
    'func remove[T any, P interface{ *T }](c client.Client) { c.Delete(ctx, P(new(T))) }',
    'pods',
  ],
  [
    'a twin made by reflection',
    'r.Delete(ctx, twin(&corev1.Pod{}))',
    'import "reflect"\nfunc twin(o client.Object) client.Object { return reflect.New(reflect.TypeOf(o).Elem()).Interface().(client.Object) }',
    'pods',
  ],
  [
    'a REST chain',
    'r.typed.CoreV1().RESTClient().Post().Resource("pods").Name(name).SubResource("exec").URL()',
    '',
    'pods/exec',
  ],
  [
    'an unstructured map',
    'r.Create(ctx, &unstructured.Unstructured{Object: map[string]any{"apiVersion": "apps/v1", "kind": "DaemonSet"}})',
    '',
    'daemonsets',
  ],
])('a kind is followed through %s', (_, body, more, resource) => {
  expect(sourceFindings(operator(body, { more }))).toEqual([`${MISSING} ${resource}`]);
});

test('a kind without a status needs no right on one', () => {
  expect(sourceFindings(operator('r.Status().Patch(ctx, &corev1.Secret{}, patch)'))).toEqual([]);
});

test('what a flag turns on is a warning', () => {
  const setUp = 'if *watchPods { ctrl.NewControllerManagedBy(mgr).For(&corev1.Pod{}) }';
  expect(sourceFindings(operator('', { setUp }))).toEqual(['warning rbac/missing-permission pods']);
});
