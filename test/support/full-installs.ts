import { readFileSync } from 'node:fs';
import { account, binding, csv, namespace, role, scc, stockGrant, useRule, yamlOf } from './manifests.js';

const securityContext = {
  runAsUser: 1001,
  runAsNonRoot: true,
  seccompProfile: { type: 'RuntimeDefault' },
  seLinuxOptions: { level: 's0:c1,c2' },
};
const container = {
  name: 'app',
  image: 'app:1',
  command: ['/app'],
  args: ['--port=80'],
  workingDir: '/data',
  env: [
    { name: 'WATCH_NAMESPACE', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } },
    { name: 'HOME', value: '/x' },
  ],
  ports: [{ name: 'http', containerPort: 80, hostPort: 80 }],
  livenessProbe: { httpGet: { port: 'http', path: '/' } },
  volumeMounts: [{ name: 'data', mountPath: '/data', subPath: 'a' }],
  securityContext: { ...securityContext, privileged: false, capabilities: { add: ['NET_ADMIN'], drop: ['ALL'] } },
};
const podSpec = {
  serviceAccountName: 'app',
  imagePullSecrets: [{ name: 'pull' }],
  nodeSelector: { zone: 'a' },
  securityContext: { fsGroup: 1001, supplementalGroups: [5], sysctls: [{ name: 'net.core.somaxconn', value: '9' }] },
  containers: [container],
  volumes: [
    { name: 'data', persistentVolumeClaim: { claimName: 'data' } },
    { name: 'host', hostPath: { path: '/var/log' } },
    { name: 'keys', secret: { secretName: 'keys' } },
    { name: 'token', projected: { sources: [{ serviceAccountToken: { path: 't' } }] } },
    { name: 'inline', csi: { driver: 'disk.example.com' } },
  ],
};
const metadata = {
  name: 'app',
  namespace: 'demo',
  labels: { app: 'app' },
  annotations: { 'openshift.io/required-scc': 'custom', 'sccout.io/ignore': 'scc/shadowed: known' },
  ownerReferences: [
    { apiVersion: 'example.com/v1', kind: 'App', name: 'a', controller: true, blockOwnerDeletion: true },
  ],
};
const workload = (kind: string, spec: object = {}) => ({
  apiVersion: 'apps/v1',
  kind,
  metadata,
  spec: { replicas: 1, selector: { matchLabels: { app: 'app' } }, template: { metadata, spec: podSpec }, ...spec },
});
const small = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'app' },
  spec: { template: { spec: { containers: [{ name: 'a', image: 'a', securityContext: { runAsUser: 5 } }] } } },
};
const asAccount = {
  ...small,
  spec: { template: { spec: { ...small.spec.template.spec, serviceAccountName: 'app' } } },
};
const rules = [
  useRule('custom'),
  { apiGroups: ['', 'apps', 'rbac.authorization.k8s.io'], resources: ['secrets', 'pods/exec', 'roles'], verbs: ['*'] },
];
const customScc = scc({
  priority: 5,
  users: ['system:serviceaccount:demo:app'],
  groups: ['system:authenticated'],
  volumes: ['*'],
  allowedCapabilities: ['NET_ADMIN'],
  seccompProfiles: ['runtime/default'],
  allowedUnsafeSysctls: ['net.*'],
  runAsUser: { type: 'MustRunAsRange', uidRangeMin: 1000, uidRangeMax: 2000 },
  fsGroup: { type: 'MustRunAs', ranges: [{ min: 1, max: 2000 }] },
});
const object = (apiVersion: string, kind: string, body: object) => ({
  apiVersion,
  kind,
  metadata: { name: 'app' },
  ...body,
});

export const ACCOUNT = 'system:serviceaccount:demo:app';
export const AUDIT_LOG = '.audit.jsonl';
const auditEvent = (verb: string, resource: string, body: unknown, apiGroup = 'rbac.authorization.k8s.io') => ({
  auditID: `${verb}-${resource}`,
  stage: 'ResponseComplete',
  verb,
  requestURI: '/apis/x?fieldManager=a',
  user: { username: ACCOUNT },
  objectRef: { resource, apiGroup, namespace: 'demo', name: 'app' },
  responseStatus: { code: 200 },
  requestObject: body,
});

/** Installs that use most fields that sccout reads, as values by file name; a file given as text is left as it is. */
export const FULL_INSTALLS: Record<string, Record<string, unknown>> = {
  workloads: {
    'set.yaml': workload('StatefulSet', { volumeClaimTemplates: [{ metadata: { name: 'data' } }] }),
    'account.yaml': { ...account(), secrets: [{ name: 'keys' }] },
    'scc.yaml': customScc,
    'driver.yaml': {
      apiVersion: 'storage.k8s.io/v1',
      kind: 'CSIDriver',
      metadata: {
        name: 'disk.example.com',
        labels: { 'security.openshift.io/csi-ephemeral-volume-profile': 'restricted' },
      },
    },
    Dockerfile: 'FROM scratch\nRUN mkdir /data && setcap cap_net_raw=ep /app\nUSER app\nEXPOSE 80\nCMD ["/app"]\n',
    'sccout.yaml': { image: 'Dockerfile' },
  },
  access: {
    'app.yaml': asAccount,
    'list.yaml': {
      apiVersion: 'v1',
      kind: 'List',
      items: [account(), stockGrant('anyuid', { subject: { namespace: 'x' } })],
    },
    'role.yaml': {
      ...role([...rules, { nonResourceURLs: ['/metrics'], verbs: ['get'] }], 'ClusterRole'),
      metadata: { name: 'app', labels: { 'rbac.authorization.k8s.io/aggregate-to-edit': 'true' } },
    },
    'all.yaml': {
      ...role([], 'ClusterRole', 'all'),
      aggregationRule: {
        clusterRoleSelectors: [
          { matchLabels: { a: 'b' }, matchExpressions: [{ key: 'a', operator: 'In', values: ['b'] }] },
        ],
      },
    },
    'binding.yaml': binding('app', {
      kind: 'ClusterRoleBinding',
      roleKind: 'ClusterRole',
      subject: { namespace: 'demo' },
    }),
    'old.yaml': object('authorization.openshift.io/v1', 'RoleBinding', {
      roleRef: { name: 'view' },
      userNames: ['a'],
      groupNames: ['b'],
    }),
    'namespace.yaml': namespace({
      labels: { 'pod-security.kubernetes.io/enforce': 'baseline' },
      annotations: { 'openshift.io/sa.scc.uid-range': '1000/100', 'openshift.io/sa.scc.mcs': 's0:c1,c2' },
    }),
    'crd.yaml': object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', {
      spec: {
        group: 'example.com',
        scope: 'Namespaced',
        names: { kind: 'App', plural: 'apps', shortNames: ['a'] },
        versions: [{ name: 'v1', served: true }],
      },
    }),
    'route.yaml': object('route.openshift.io/v1', 'Route', {
      spec: { host: 'a', tls: { certificate: 'a', externalCertificate: { name: 'a' } } },
    }),
    'hook.yaml': object('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration', {
      webhooks: [
        {
          name: 'a',
          clientConfig: { service: { name: 'app', namespace: 'demo' } },
          rules: [{ apiGroups: [''], resources: ['pods'], operations: ['*'] }],
        },
      ],
    }),
  },
  bundle: {
    'manifests/app.clusterserviceversion.yaml': csv({
      annotations: {
        'operatorframework.io/suggested-namespace': 'app',
        'operatorframework.io/suggested-namespace-template': '{"kind":"Namespace","metadata":{"name":"app"}}',
        'olm.properties': '[{"type":"olm.maxOpenShiftVersion","value":"4.18"}]',
      },
      pod: { securityContext },
      strategy: { clusterPermissions: [{ serviceAccountName: 'app', rules }] },
      version: '1.0.0',
      minKubeVersion: '1.25.0',
      customresourcedefinitions: { owned: [{ name: 'apps.example.com', version: 'v1', kind: 'App' }] },
      apiservicedefinitions: { owned: [{ deploymentName: 'app', group: 'example.org', version: 'v1', name: 'as' }] },
      webhookdefinitions: [
        { deploymentName: 'app', type: 'MutatingAdmissionWebhook', rules: [{ resources: ['pods'] }] },
      ],
    }),
    'metadata/annotations.yaml': {
      annotations: {
        'operators.operatorframework.io.bundle.package.v1': 'app',
        'com.redhat.openshift.versions': 'v4.12-v4.18',
      },
    },
  },
  template: {
    'template.yaml': object('template.openshift.io/v1', 'Template', {
      labels: { app: '${NAME}' },
      parameters: [
        { name: 'NAME', value: 'app', required: true },
        { name: 'KEY', generate: 'expression', from: '[a-z]{8}' },
      ],
      objects: [
        { ...small, apiVersion: 'v1', kind: 'DeploymentConfig' },
        { ...account('${NAME}'), metadata: { name: '${NAME}', namespace: '${NAME}' } },
      ],
    }),
  },
  configuration: {
    'app.yaml': yamlOf(small),
    'sccout.yaml': {
      openshift: ['4.18'],
      namespace: 'demo',
      exclude: ['old'],
      installs: [{ path: '.', param: { A: 'b' } }],
      rules: { 'scc/shadowed': 'off' },
      ignore: [{ rule: 'scc/captured', reason: 'known', object: 'Deployment/app' }],
    },
  },
  cluster: {
    'app.yaml': yamlOf(asAccount, account()),
    '.snapshot.json': JSON.parse(readFileSync('test/fixtures/snapshot-v1.json', 'utf8')),
    '.baseline.json': { baselineVersion: 1, findings: [{ rule: 'scc/rejected', severity: 'error', fingerprint: 'a' }] },
    '.operand.yaml': { ...object('v1', 'Pod', { spec: small.spec.template.spec }), metadata },
    'sccout.yaml': { cluster: '.snapshot.json', baseline: '.baseline.json', operands: '.operand.yaml' },
  },
  image: {
    'app.yaml': yamlOf(small),
    'sccout.yaml': { image: '.oci' },
    '.oci/oci-layout': '{"imageLayoutVersion":"1.0.0"}',
    '.oci/index.json': {
      manifests: [{ digest: 'any:manifest.json', platform: { os: 'linux', architecture: 'amd64' } }],
    },
    '.oci/blobs/any/manifest.json': { config: { digest: 'any:config.json' }, layers: [{ digest: 'any:layer' }] },
    '.oci/blobs/any/config.json': {
      config: {
        User: 'app',
        Entrypoint: ['/app'],
        Cmd: ['--port=80'],
        Env: ['HOME=/x'],
        ExposedPorts: { '80/tcp': {} },
        Volumes: { '/data': {} },
      },
    },
    '.oci/blobs/any/layer': '\0'.repeat(1024),
  },
  savedImage: {
    'app.yaml': yamlOf(small),
    'sccout.yaml': { image: '.saved' },
    '.saved/manifest.json': [{ Config: 'config.json', Layers: ['layer'] }],
    '.saved/config.json': { config: { User: '0' } },
    '.saved/layer': '\0'.repeat(1024),
  },
  auditLog: {
    'account.yaml': yamlOf(account()),
    [AUDIT_LOG]: [
      auditEvent('create', 'rolebindings', binding('app', { subject: { namespace: 'demo' } })),
      auditEvent('update', 'roles', { ...role(rules), metadata }),
      auditEvent('patch', 'routes', [{ op: 'add', path: '/spec/host', value: 'a' }], 'route.openshift.io'),
      auditEvent('create', 'pods', object('v1', 'Pod', { spec: small.spec.template.spec }), ''),
      {
        ...auditEvent('list', 'secrets', undefined, ''),
        user: { username: 'admin', groups: ['admins'], uid: 'a', extra: { scopes: ['a'] } },
        impersonatedUser: { username: ACCOUNT },
        annotations: { 'authorization.k8s.io/decision': 'allow' },
        responseObject: { kind: 'SecretList', items: [{ metadata: { name: 'a', namespace: 'demo' } }] },
      },
    ],
  },
  chart: {
    'Chart.yaml': {
      apiVersion: 'v2',
      name: 'app',
      version: '1.0.0',
      type: 'application',
      kubeVersion: '>=1.20.0',
      dependencies: [
        { name: 'db', version: '1.0.0', alias: 'store', condition: 'store.enabled', repository: 'file://db' },
        { name: 'absent', version: '1.0.0', condition: 'absent.enabled', repository: 'file://absent' },
      ],
    },
    'db/Chart.yaml': { apiVersion: 'v2', name: 'db', version: '1.0.0' },
    'values.yaml': { store: { enabled: true }, absent: { enabled: false }, context: { runAsUser: 5 } },
    'templates/pod.yaml':
      'apiVersion: v1\nkind: Pod\nmetadata:\n  name: app\nspec:\n  containers: [{name: a, image: a}]\n  securityContext: {{ toJson .Values.context }}\n',
  },
  kustomization: {
    'kustomization.yaml': {
      apiVersion: 'kustomize.config.k8s.io/v1beta1',
      kind: 'Kustomization',
      namespace: 'demo',
      namePrefix: 'my-',
      labels: [{ pairs: { a: 'b' } }],
      resources: ['base'],
      images: [{ name: 'a', newTag: '2' }],
      patches: [{ path: 'patch.yaml', target: { kind: 'Deployment' } }],
      configMapGenerator: [{ name: 'settings', files: ['a=patch.yaml'], literals: ['b=c'] }],
      helmGlobals: { chartHome: 'charts' },
      helmCharts: [{ name: 'absent', version: '1.0.0' }],
    },
    'patch.yaml': [{ op: 'add', path: '/spec/template/spec/securityContext', value: { fsGroup: 5 } }],
    'base/kustomization.yaml': { resources: ['app.yaml'] },
    'base/app.yaml': yamlOf(small),
  },
};
