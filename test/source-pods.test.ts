import { describe, expect, test } from 'vitest';
import { folderWith, sccout } from './support/files.js';
import { install, operator } from './support/go.js';

const TYPES = `// +groupName=shop.example.com
package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type Bakery struct {
	metav1.TypeMeta \`json:",inline"\`
	metav1.ObjectMeta \`json:"metadata"\`
	Spec BakerySpec \`json:"spec"\`
	Status struct{ Legacy bool } \`json:"status"\`
}

type BakerySpec struct {
	Loaves int \`json:"loaves"\`
	SecurityContext *corev1.PodSecurityContext \`json:"securityContext,omitempty"\`
	HostNetwork bool \`json:"hostNetwork,omitempty"\`
	// +kubebuilder:default=26
	UID int64 \`json:"uid,omitempty"\`
	Account string \`json:"account,omitempty"\`
}
`;
const CRD = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'bakeries.shop.example.com' },
  spec: {
    group: 'shop.example.com',
    scope: 'Namespaced',
    names: { kind: 'Bakery', plural: 'bakeries' },
    versions: [{ name: 'v1alpha1', served: true, storage: true }],
  },
};
const RIGHTS = ['* shop.example.com:*', '* apps:*', '* pods', '* rbac.authorization.k8s.io:rolebindings'];
const USES_SCCS = 'use security.openshift.io:securitycontextconstraints';

interface Project {
  more?: string;
  /** The spec of the sample; null for none. */
  spec?: object | null;
  manifests?: string;
  /** What else `main` does with its `mgr`. */
  setUp?: string;
  /** Methods of the resource. */
  methods?: string;
}

/** An operator that runs `code` on the `pod` and `main` container of a StatefulSet, and then creates that. */
function project(
  code: string,
  { more = '', spec = {}, manifests = install(RIGHTS), setUp, methods = '' }: Project = {},
) {
  const body = `r.Get(ctx, request.NamespacedName, bakery)
	set := &appsv1.StatefulSet{}
	set.Spec.Template.Spec = corev1.PodSpec{Containers: []corev1.Container{{Name: "main"}}}
	pod := &set.Spec.Template.Spec
	main := &pod.Containers[0]
	${code}
	r.Create(ctx, set)`;
  const sample = `apiVersion: shop.example.com/v1alpha1\nkind: Bakery\nmetadata: { name: corner }\nspec: ${JSON.stringify(spec)}\n`;
  return folderWith({
    ...operator(body, { more, setUp }),
    'api/v1alpha1/types.go': TYPES + methods,
    'deploy/app.yaml': `${manifests}---\n${JSON.stringify(CRD)}\n`,
    ...(spec && { 'config/samples/bakery.yaml': sample }),
  });
}

function check(code: string, options?: Project) {
  const { stdout } = sccout(['check', '.', '--source', '.', '--format', 'json'], { cwd: project(code, options) });
  const { findings, unresolved = [] } = JSON.parse(stdout);
  const own = findings.filter(({ rule }) => /^(go\/fixed-id|scc\/rejected)$/.test(rule));
  const summary = [
    ...own.map(({ severity, rule, subject }) => `${severity} ${rule} ${subject}`),
    ...unresolved.filter(({ message }) => /\bpod\b/.test(message)).map(() => 'unresolved'),
  ];
  return { findings: own, summary };
}

const PRIVILEGED = 'main.SecurityContext = &corev1.SecurityContext{Privileged: ptr.To(true)}';
const FIXED = 'pod.SecurityContext = &corev1.PodSecurityContext{RunAsUser: ptr.To[int64](999)}';
const DEFAULTED = `pod.SecurityContext = bakery.Spec.SecurityContext\nif bakery.Spec.SecurityContext == nil { ${FIXED} }`;
const FIXED_UID = ['error go/fixed-id runAsUser'];
const HOST_NETWORK = ['error scc/rejected hostNetwork'];

describe('a pod that is refused on every path', () => {
  test.each([
    ['pod.HostNetwork = true', 'hostNetwork'],
    ['pod.HostPID = true', 'hostPID'],
    [PRIVILEGED, 'privileged'],
    ['main.Ports = append(main.Ports, corev1.ContainerPort{HostPort: 80})', 'hostPort'],
    [
      'pod.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{}}}}',
      'hostPath',
    ],
    [
      'main.SecurityContext = &corev1.SecurityContext{Capabilities: &corev1.Capabilities{Add: []corev1.Capability{"NET_ADMIN"}}}',
      'capabilities',
    ],
    [
      'pod.SecurityContext = &corev1.PodSecurityContext{SELinuxOptions: &corev1.SELinuxOptions{Type: "spc_t"}}',
      'seLinuxOptions',
    ],
    [
      'pod.SecurityContext = &corev1.PodSecurityContext{SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeUnconfined}}',
      'seccompProfile',
    ],
  ])('%s', (code, subject) => {
    expect(check(code).summary).toEqual([`error scc/rejected ${subject}`]);
  });

  test('is one finding, at the line of Go, under one rule', () => {
    const { findings, summary } = check(`${FIXED}\n${PRIVILEGED}`);
    expect(summary).toEqual(['error scc/rejected privileged']);
    expect(findings[0]).toMatchObject({ file: 'cmd/reconcile.go', related: [{ line: findings[0].line - 1 }] });
    expect(findings[0].help).toContain('the SCC privileged');
  });

  test('is left alone by fix', () => {
    const { stdout, status } = sccout(['fix', '.', '--source', '.', '--allow-grants', '--format', 'json'], {
      cwd: project(PRIVILEGED),
    });
    expect(status).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({ fixes: [{ status: 'by-hand' }], patches: [] });
  });
});

const SHAPERS = `type shaper interface{ shape(*corev1.PodSpec) }
type holder struct{ shaper }
type plain struct{}
func (plain) shape(pod *corev1.PodSpec) { pod.HostPID = true }
type assigned struct{}
func (assigned) shape(pod *corev1.PodSpec) {}
func pick(kind string) *holder {
	if kind == "web" { return &holder{assigned{}} }
	return &holder{}
}`;

test('a call through an interface that is nil on one path reaches only what the other paths hold', () => {
  expect(check('pick(request.Name).shape(pod)', { more: SHAPERS }).findings).toEqual([]);
});

test('a field for host paths is not offered as the way to override an ID', () => {
  const { findings } = check(`if bakery.Spec.HostNetwork { pod.HostNetwork = true }\n${FIXED}`);
  expect(findings).toMatchObject([{ rule: 'go/fixed-id', help: expect.not.stringContaining('hostNetwork') }]);
});

test.each<[string, string, string[], string?]>([
  ['nothing', '', []],
  ['a value that is taken back', `${FIXED}\npod.SecurityContext = nil`, []],
  [
    'a seccomp profile of unknown type',
    'pod.SecurityContext = &corev1.PodSecurityContext{SeccompProfile: &corev1.SeccompProfile{Type: other.Profile()}}',
    ['unresolved'],
  ],
  ['an ID in an apply configuration that is not followed', 'other.Context().WithRunAsUser(999)', ['unresolved']],
  ['a dry run', `${FIXED}\nr.Create(ctx, set, client.DryRunAll)\npod.SecurityContext = nil`, []],
  ['a change to a copy', 'other := *pod\nother.HostNetwork = true', []],
  [
    'a change to the variable of a range',
    'for _, c := range pod.Containers { c.SecurityContext = &corev1.SecurityContext{Privileged: ptr.To(true)} }',
    [],
  ],
  [
    'a change by index',
    'for i := range pod.Containers { pod.Containers[i].SecurityContext = &corev1.SecurityContext{RunAsUser: ptr.To[int64](7)} }',
    FIXED_UID,
  ],
  ['both branches', 'if r.big { pod.HostNetwork = true } else { pod.HostNetwork = true }', HOST_NETWORK],
  ['one branch', 'if r.big { pod.HostNetwork = true }', ['unresolved']],
  [
    'an early return',
    'open(pod, r.big)',
    ['unresolved'],
    'func open(p *corev1.PodSpec, big bool) { if big { return }\np.HostNetwork = true }',
  ],
  [
    'a return with an error',
    'open(pod)',
    HOST_NETWORK,
    'func open(p *corev1.PodSpec) error { if err := probe(); err != nil { return err }\np.HostNetwork = true\nreturn nil }',
  ],
  ['a chain of steps', 'err := probe()\nif err == nil { pod.HostNetwork = true\nerr = probe() }', HOST_NETWORK],
  ['a break', 'for _, on := range []bool{true, false} { pod.HostNetwork = on\nbreak }', HOST_NETWORK],
  [
    'an option',
    'for _, apply := range []func(*corev1.PodSpec){host(true)} { apply(pod) }',
    HOST_NETWORK,
    'func host(on bool) func(*corev1.PodSpec) { return func(p *corev1.PodSpec) { p.HostNetwork = on } }',
  ],
  [
    'a result that is one of two types',
    'if step(r.big).Done() { return ctrl.Result{}, nil }\npod.HostNetwork = true',
    HOST_NETWORK,
    'type result interface{ Done() bool }\ntype stop struct{}\ntype next struct{}\nfunc (stop) Done() bool { return true }\nfunc (next) Done() bool { return false }\nfunc step(big bool) result { if big { return stop{} }\nreturn next{} }',
  ],
  [
    'a variable that a flag sets',
    'pod.HostNetwork = host',
    ['unresolved'],
    'var host = true\nfunc init() { flag.BoolVar(&host, "host", true, "") }',
  ],
  ['a decoder', 'pod.HostNetwork = true\njson.Unmarshal(patch, pod)', ['unresolved', 'unresolved']],
  ['the status', 'pod.HostNetwork = !bakery.Status.Legacy', ['unresolved']],
  ['an option that the sample leaves off', `if bakery.Spec.Loaves > 5 { ${PRIVILEGED} }`, ['unresolved']],
  ['a deferred change', 'func() { defer func() { pod.HostPID = true }() }()', ['unresolved']],
  [
    'an update of another object',
    'old := &appsv1.Deployment{}\nr.Get(ctx, request.NamespacedName, old)\nold.Spec.Template.Spec.HostPID = true\nr.Update(ctx, old)',
    ['unresolved'],
  ],
  ['a raw patch', 'r.Patch(ctx, old, client.RawPatch(kind, []byte(`{"hostPID": true}`)))', ['unresolved']],
  ['a comment', '// pod.HostPID = true', []],
  ['a function that nothing calls', '', [], 'func open(pod *corev1.PodSpec) { pod.HostPID = true }'],
  ['the other branch on OpenShift', `if r.isOpenShift { pod.HostPID = false } else { ${PRIVILEGED} }`, []],
  ['off OpenShift', `if !r.isOpenShift { ${PRIVILEGED} }`, []],
  ['on OpenShift', `if r.isOpenShift { ${PRIVILEGED} }`, ['error scc/rejected privileged']],
  [
    'unset on OpenShift',
    `${FIXED}\nif haveSCC() { pod.SecurityContext = nil }`,
    [],
    'func haveSCC() bool { return found }',
  ],
  [
    'plain Kubernetes',
    `if r.platform == PlatformKubernetes { ${FIXED} }`,
    [],
    'const PlatformKubernetes = "kubernetes"',
  ],
  [
    'defaults that are written back',
    'if bakery.Spec.Account == "" { bakery.Spec.Account = "oven"\nr.Update(ctx, bakery)\nreturn ctrl.Result{}, nil }\npod.HostNetwork = true',
    HOST_NETWORK,
  ],
  [
    'an endless recursion',
    'pod.HostNetwork = true\nspin(1)',
    HOST_NETWORK,
    'func spin(n int) { for i := 0; i < 99; i++ { spin(n); spin(i) } }',
  ],
])('follows %s', (_, code, summary, more) => {
  expect(check(code, { more }).summary).toEqual(summary);
});

describe('the sample resource', () => {
  test('leaves a default in place, and the finding names the field that overrides it', () => {
    const { findings, summary } = check(DEFAULTED);
    expect(summary).toEqual(FIXED_UID);
    expect(findings[0].help).toContain('spec.securityContext of a Bakery');
  });

  test.each<[string, string, object | null, string[]]>([
    ['overrides a default', DEFAULTED, { securityContext: {} }, []],
    ['fixes the ID that the code fixes too', DEFAULTED, { securityContext: { runAsUser: 999 } }, FIXED_UID],
    ['is missing', DEFAULTED, null, ['warning go/fixed-id runAsUser']],
    [
      'leads to no pod',
      'if bakery.Spec.Loaves < 1 { return ctrl.Result{}, nil }\npod.HostNetwork = true',
      {},
      HOST_NETWORK,
    ],
    ['leaves an option off', 'pod.HostNetwork = bakery.Spec.HostNetwork', {}, []],
    ['turns an option on', 'pod.HostNetwork = bakery.Spec.HostNetwork', { hostNetwork: true }, HOST_NETWORK],
    [
      'gets the default of a marker',
      'pod.SecurityContext = &corev1.PodSecurityContext{RunAsUser: &bakery.Spec.UID}',
      {},
      FIXED_UID,
    ],
  ])('%s', (_, code, spec, summary) => {
    expect(check(code, { spec }).summary).toEqual(summary);
  });
});

test.each<[string, string, string[]]>([
  ['that may use an SCC', 'pod.ServiceAccountName = "operator"', []],
  ['that may use none', 'pod.ServiceAccountName = bakery.Name + "-oven"', HOST_NETWORK],
  ['that is not known', 'pod.ServiceAccountName = r.account', ['unresolved']],
  ['that the operator binds', 'pod.ServiceAccountName = "oven"\nr.Create(ctx, &rbacv1.RoleBinding{})', ['unresolved']],
])('an account %s', (_, code, summary) => {
  expect(check(`pod.HostNetwork = true\n${code}`, { manifests: install([...RIGHTS, USES_SCCS]) }).summary).toEqual(
    summary,
  );
});

test('a grant to its account in another namespace leaves a pod undecided', () => {
  const rbac = 'rbac.authorization.k8s.io';
  const binding = {
    apiVersion: `${rbac}/v1`,
    kind: 'ClusterRoleBinding',
    metadata: { name: 'oven' },
    roleRef: { apiGroup: rbac, kind: 'ClusterRole', name: 'system:openshift:scc:privileged' },
    subjects: [{ kind: 'ServiceAccount', name: 'oven', namespace: 'ovens' }],
  };
  const manifests = `${install(RIGHTS)}---\n${JSON.stringify(binding)}\n`;
  const summaryFor = (account: string) =>
    check(`pod.HostNetwork = true\npod.ServiceAccountName = "${account}"`, { manifests }).summary;
  expect(summaryFor('oven')).toEqual(['unresolved']);
  expect(summaryFor('mixer')).toEqual(HOST_NETWORK);
});

test('an undecided pod is named by check, and is no matter for an audit', () => {
  const cwd = project('if r.big { pod.HostNetwork = true }');
  const unresolvedBy = (command: string) =>
    JSON.parse(sccout([command, '.', '--source', '.', '--format', 'json'], { cwd }).stdout).unresolved ?? [];
  expect(unresolvedBy('check')).toMatchObject([{ message: expect.stringContaining('on some paths') }]);
  expect(unresolvedBy('audit')).toEqual([]);
});

describe('a builder that the controller shares with other code', () => {
  const BUILDER = `func oven(isShared bool) *corev1.Pod {
	return &corev1.Pod{Spec: corev1.PodSpec{HostIPC: isShared, Containers: []corev1.Container{{Name: "oven"}}}}
}
func sharedOven() *corev1.Pod { return oven(true) }`;
  const second = (code: string) => ({
    more: `${BUILDER}
type Second struct{ client.Client }
func (r *Second) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	${code}
	return ctrl.Result{}, nil
}`,
    setUp: 'ctrl.NewControllerManagedBy(mgr).Complete(&Second{Client: mgr.GetClient()})',
  });
  const inMain = (setUp: string) => ({ more: BUILDER, setUp });

  test.each([
    ['a second controller', second('r.Create(ctx, sharedOven())')],
    ['another module', second('kit.EnsureObject(ctx, sharedOven())')],
    [
      'a map of mixed objects',
      second(`all := map[string]client.Object{"a": &corev1.ConfigMap{}}
	maps.Copy(all, map[string]client.Object{"b": sharedOven()})
	for _, each := range all { r.Create(ctx, each) }`),
    ],
    ['start-up', inMain('mgr.GetClient().Create(ctx, sharedOven())')],
    ['a callback', inMain('mgr.Add(func() { mgr.GetClient().Create(ctx, sharedOven()) })')],
  ])('is judged again where %s writes the pod', (_, options) => {
    expect(check('r.Create(ctx, oven(false))', options).summary).toEqual(['error scc/rejected hostIPC']);
  });

  test.each([
    ['a closure', 'r.Create(ctx, oven(false))', 'func() { mgr.GetClient().Create(ctx, sharedOven()) }'],
    ['a function', '', 'bake'],
  ])('is judged again where a controller writes the pod through %s that it was given', (_, own, bake) => {
    const { more } = second(`${own}\nr.bake()`);
    const options = {
      more: `${more.replace('client.Client }', 'client.Client; bake func() }')}\nfunc bake() { kit.Ensure(sharedOven()) }`,
      setUp: `ctrl.NewControllerManagedBy(mgr).Complete(&Second{Client: mgr.GetClient(), bake: ${bake}})`,
    };
    expect(check('r.Create(ctx, oven(false))', options).summary).toEqual(['error scc/rejected hostIPC']);
  });

  test('is not judged again where its pod is only looked at', () => {
    expect(check('r.Create(ctx, oven(false))', second('log.Info(sharedOven().Name)')).summary).toEqual([]);
  });

  test('is named as such if its pod is built, and nothing is seen to write it', () => {
    const cwd = project('', second('kit.Keep(sharedOven())'));
    const { unresolved } = JSON.parse(sccout(['check', '.', '--source', '.', '--format', 'json'], { cwd }).stdout);
    expect(unresolved).toMatchObject([{ message: 'where this pod is written is not known' }]);
  });
});

test('each read of a resource has its defaults, and nothing that the code did to an earlier one', () => {
  const methods = `func (b *Bakery) Default() {
	b.Spec.SecurityContext = &corev1.PodSecurityContext{}
	b.Spec.HostNetwork = true
}`;
  const code = `bakery.Spec.HostNetwork = false
	bakery.Spec.SecurityContext.RunAsUser = ptr.To[int64](999)
	fresh := &shop.Bakery{}
	r.Get(ctx, request.NamespacedName, fresh)`;
  expect(check(`${code}\npod.HostNetwork = fresh.Spec.HostNetwork`, { methods }).summary).toEqual(HOST_NETWORK);
  expect(check(`${code}\npod.SecurityContext = fresh.Spec.SecurityContext`, { methods }).summary).toEqual([]);
  expect(check(`${code}\npod.SecurityContext = bakery.Spec.SecurityContext`, { methods }).summary).toEqual(FIXED_UID);
});

test('two kinds that are declared with one struct each have their own sample', () => {
  const code =
    'twin := &shop.ClusterBakery{}\nr.Get(ctx, request.NamespacedName, twin)\npod.HostNetwork = twin.Spec.HostNetwork';
  expect(check(code, { methods: 'type ClusterBakery Bakery', spec: { hostNetwork: true } }).summary).toEqual([]);
});

test('a helper that reads a resource with defaults is followed however often it is called', () => {
  const fields = Array.from({ length: 300 }, (_, index) => [`key${index}`, 'value']);
  const options = {
    methods: 'func (b *Bakery) Default() { b.Spec.HostNetwork = true }',
    spec: { securityContext: Object.fromEntries(fields) },
    more: `func (r *Reconciler) wants() bool {
	fresh := &shop.Bakery{}
	r.Get(ctx, key, fresh)
	return fresh.Spec.HostNetwork
}`,
  };
  expect(check(`${'r.wants()\n'.repeat(30)}pod.HostNetwork = r.wants()`, options).summary).toEqual(HOST_NETWORK);
});
