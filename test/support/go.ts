import { folderWith, sccout } from './files.js';

const IMPORTS = `import (
	"maps"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/utils/ptr"
	"github.com/openshift/api/route/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	shop "example.com/shop/api/v1alpha1"
)`;

const TYPES = `// +groupName=shop.example.com
package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

type Bakery struct {
	metav1.ObjectMeta
}
`;

/** A Go file of the main package, with the imports that the tests use. */
export const goFile = (code: string) => `package main\n${IMPORTS}\n${code}\n`;

/** An operator whose Reconcile has this body, with `r` and a `bakery` at hand. */
export function operator(
  body: string,
  { more = '', setUp = 'v1.Install(mgr.GetScheme())', options = 'Namespace: watched()', flags = '' } = {},
) {
  return {
    'go.mod': 'module example.com/shop\n',
    'api/v1alpha1/types.go': TYPES,
    'cmd/main.go': goFile(`func main() {
	${flags}mgr, _ := ctrl.NewManager(config, ctrl.Options{${options}})
	shop.AddToScheme(mgr.GetScheme())
	${setUp}
	ctrl.NewControllerManagedBy(mgr).Complete(&Reconciler{Client: mgr.GetClient(), direct: mgr.GetAPIReader()})
}`),
    'cmd/reconcile.go': goFile(`type Reconciler struct {
	client.Client
	direct client.Reader
	typed kubernetes.Interface
}
func (r *Reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	bakery := &shop.Bakery{}
	${body}
	return ctrl.Result{}, nil
}
${more}`),
  };
}

/** A workload, and its account with rights such as `get,list apps:deployments`. */
export function install(rights: string[] = [], name = 'operator', container = {}) {
  const rules = rights.map((right) => {
    const [, verbs, group = '', resource] = /^(\S+) (?:(\S+):)?(\S+)$/.exec(right);
    return { apiGroups: [group], resources: [resource], verbs: verbs.split(',') };
  });
  const [rbac, metadata] = ['rbac.authorization.k8s.io', { name }];
  const spec = { serviceAccountName: name, containers: [{ name, image: name, ...container }] };
  return [
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { template: { spec } } },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    { apiVersion: `${rbac}/v1`, kind: 'Role', metadata, rules },
    {
      apiVersion: `${rbac}/v1`,
      kind: 'RoleBinding',
      metadata,
      roleRef: { apiGroup: rbac, kind: 'Role', name },
      subjects: [{ kind: 'ServiceAccount', name }],
    },
  ]
    .map((object) => `---\n${JSON.stringify(object)}\n`)
    .join('');
}

export function withSource(files: Record<string, string>, manifests: string, ...args: string[]) {
  return sccout([...args, 'app.yaml', '--source', '.'], { cwd: folderWith({ ...files, 'app.yaml': manifests }) });
}

export const sourceReport = (files: Record<string, string>, manifests: string, command = 'check') =>
  JSON.parse(withSource(files, manifests, command, '--format', 'json').stdout);

/** Each finding as `error rbac/missing-permission pods`. */
export const sourceFindings = (files: Record<string, string>, manifests = install()) =>
  sourceReport(files, manifests)
    .findings.map(({ severity, rule, subject }) => `${severity} ${rule} ${subject}`)
    .sort();
