import { describe, expect, test } from 'vitest';
import { diagnose } from '../src/commands/diagnose/diagnose.js';
import { type Sample, testMessages, testSilence } from './support/log-messages.js';

const REFUSED = 'pods "node-exporter-" is forbidden: unable to validate against any security context constraint:';
const unusable = (name: string) => `provider "${name}": Forbidden: not usable by user or serviceaccount`;
const UID =
  'provider restricted-v2: .containers[0].runAsUser: Invalid value: 70: must be in the ranges: [1000910000, 1000919999]';
const uidOf = (container: string, uid: number) => UID.replace('containers[0]', container).replace('70', String(uid));
const adds = (container: string, capability: string) =>
  `provider restricted-v2: .${container}.capabilities.add: Invalid value: "${capability}": capability may not be added`;
const WARNED = 'Warning: would violate PodSecurity "restricted:latest":';
const HOST_PATH = 'spec.volumes[1]: Invalid value: "hostPath": hostPath volumes are not allowed to be used';
const SECCOMP = 'pod.metadata.annotations[seccomp.security.alpha.kubernetes.io/pod]: Forbidden: seccomp may not be set';
const USER = 'User "system:serviceaccount:shop:till"';
const OWNER =
  'services "till" is forbidden: cannot set blockOwnerDeletion if an ownerReference refers to a resource you can\'t set finalizers on:';
const AVC =
  'type=AVC msg=audit(1700000000.1:7): avc:  denied  { write } for  pid=9 comm="till" name="spool" dev="sda4" ino=5';
const contexts = (source: string) =>
  `scontext=system_u:system_r:${source}:s0:c1,c2 tcontext=system_u:object_r:var_t:s0 tclass=dir`;

/** By rule: a message, and the words that its one finding must have. */
const KNOWN: Record<string, Sample[]> = {
  'scc/rejected': [
    [
      `${REFUSED} [${SECCOMP}, ${UID.replace('provider restricted-v2: ', 'spec')}, ${unusable('restricted')}]`,
      'anyuid refuses the pods of node-exporter for its seccomp profile, and restricted-v2 for runAsUser',
    ],
    [
      `${REFUSED} [${unusable('anyuid')}, ${HOST_PATH}, ${unusable('restricted')}]`,
      'restricted-v2 refuses',
      'hostPath',
    ],
    [
      `${REFUSED} [${unusable('anyuid')}, ${UID}, ${unusable('privileged')}]`,
      'restricted-v2 refuses the pods of node-exporter for runAsUser: 70',
      '1000910000-1000919999',
    ],
    [
      `${REFUSED} [${SECCOMP}, ${UID}, ${unusable('nonroot-v2')}]`,
      'anyuid refuses',
      'seccomp',
      'restricted-v2 for runAsUser',
      'nonroot-v2',
    ],
    [
      `${REFUSED} [${HOST_PATH}, ${UID}, ${unusable('nonroot')}, provider agent: .containers[0].capabilities.add: Invalid value: "BPF": capability may not be added]`,
      'agent refuses the pods of node-exporter for the capability BPF',
    ],
    [
      `${REFUSED} [fsGroup: Invalid value: []int64{70}: 70 is not an allowed group spec.containers[0].securityContext.securityContext.runAsUser: Invalid value: 70: must be in the ranges: [1000910000, 1000919999]]`,
      'runAsUser: 70 and fsGroup: 70',
    ],
    [
      `${REFUSED} [securityContext.runAsUser: Invalid value: 70: UID on container till does not match required range.  Found 70, required min: 1000040000 max: 1000049999]`,
      'runAsUser: 70',
      '1000040000-1000049999',
    ],
    [
      `${REFUSED} [seLinuxOptions.level: Invalid value: "s0:c1,c2": seLinuxOptions.level on till does not match required level.  Found s0:c1,c2, wanted s0:c7,c4]`,
      'seLinuxOptions.level: s0:c1,c2',
    ],
    [
      `${REFUSED} [provider restricted: .spec.containers[0].securityContext.privileged: invalid value 'true', Details: Privileged containers are not allowed]`,
      'privileged: true',
    ],
    [
      `${REFUSED} [${unusable('anyuid')}, provider restricted-v2: .containers[0].runAsUser: Invalid value: 70: must b...`,
      'runAsUser: 70',
    ],
    [
      `${REFUSED} [${unusable('anyuid')}, provider restricted-v2: .spec.securityContext.fsGroup: Invalid value: []int64{7`,
      'for fsGroup',
    ],
    [
      'Error creating: pods "till-6d5f7c9b84-" is forbidden: unable to validate against any security con…',
      'pods of till;',
      'cut off',
    ],
    [`...or serviceaccount, ${UID}`, 'runAsUser: 70'],
    [`${REFUSED} [provider restricted-v3: .spec.hostUsers: Invalid value: true: must be false]`, 'hostUsers: false'],
    [unusable('anyuid'), 'only that anyuid', 'add-scc-to-user anyuid'],
    [
      'provider restricted-v2: .containers[0].runAsUser: Invalid value: 70: m…',
      'restricted-v2 refuses',
      'runAsUser: 70',
    ],
    ['runAsUser: Invalid value: 70: must be in the ranges', 'runAsUser: 70'],
    ['70 is not an allowed group', 'fsGroup: 70'],
    ['provider "agent": .containers[0].runAsUser: Invalid value: 70: must be: 71', 'agent refuses', 'only 71'],
    ['provider restricted-v2: .containers[0].seLinuxOptions.type: Invalid value: "spc_t": must be ', 'spc_t'],
    ['provider nonroot: .containers[0].runAsNonRoot: Invalid value: false: must be true', 'runAsNonRoot: true'],
    [
      'provider restricted-v3: .spec.securityContext.hostUsers: Invalid value: null: Host Users must be set to false',
      'only its part',
      "restricted-v2's reasons",
    ],
    [
      `${REFUSED} [${uidOf('containers[1]', 1337)}]`,
      'Istio injects',
      'global.platform=openshift',
      'if not, remove runAsUser',
    ],
    [`${REFUSED} [${uidOf('containers[0]', 2102)}]`, 'Linkerd injects', 'cniEnabled'],
    [
      `${REFUSED} [${uidOf('initContainers[0]', 100)}, ${uidOf('containers[1]', 100)}]`,
      'Vault injects',
      'agent-set-security-context',
    ],
    [`${REFUSED} [${uidOf('containers[0]', 100)}]`, 'runAsUser: 100', '!inject'],
    [`${REFUSED} [${adds('initContainers[0]', 'NET_ADMIN')}, ${adds('initContainers[0]', 'NET_RAW')}]`, 'CNI plugin'],
    [`${REFUSED} [${adds('containers[0]', 'NET_ADMIN')}, ${adds('containers[0]', 'NET_RAW')}]`, '!inject'],
  ],
  'scc/invalid': [
    ['missing required field "allowHostIPC" in io.openshift.security.v1.SecurityContextConstraints', 'allowHostIPC'],
    ['unable to recognize "scc.yaml": no matches for /, Kind=SecurityContextConstraints', 'security.openshift.io/v1'],
    [
      'The SecurityContextConstraints "till" is invalid: \n* allowHostIPC: Required value\n* readOnlyRootFilesystem: Required value',
      'till',
      'allowHostIPC and readOnlyRootFilesystem',
    ],
    [
      'Error: INSTALLATION FAILED: error validating data: [ValidationError(SecurityContextConstraints): missing required field "allowHostPID" in io.openshift.security.v1.SecurityContextConstraints, ValidationError(SecurityContextConstraints): missing required field "allowHostPorts" in io.openshift.security.v1.SecurityContextConstraints]',
      'allowHostPID and allowHostPorts',
    ],
    [
      'resource mapping not found for name: "till" namespace: "" from "": no matches for kind "SecurityContextConstraints" in version "v1"',
      'security.openshift.io/v1',
    ],
  ],
  'scc/defaults-missing': [
    ['pods "till-" is forbidden: securitycontextconstraints.security.openshift.io cache is missing anyuid, restricted'],
    ['pods "till-" is forbidden: no SecurityContextConstraints found in cluster'],
  ],
  'input/api-version': [
    ['no matches for kind "PodDisruptionBudget" in version "policy/v1beta1"', 'write apiVersion: policy/v1;'],
    ['no matches for kind "PodSecurityPolicy" in version "policy/v1beta1"', 'remove it'],
    ['no matches for kind "HorizontalPodAutoscaler" in version "autoscaling/v2"', 'from 4.10'],
  ],
  'input/unknown-kind': [
    [
      'one or more synchronization tasks are not valid: no matches for kind "Route" in version "route.openshift.io/v1"',
      'Route',
    ],
  ],
  'psa/violation': [
    [
      'pods "till-x7k2p" is forbidden: violates PodSecurity "baseline:latest": hostPath volumes (volume "logs")',
      'pods of till at',
      'do without hostPath volumes',
    ],
    [
      `${WARNED} restricted volume types (volume "logs" uses restricted volume type "hostPath"), runAsUser=0 (pod must not set runAsUser=0)`,
      'default SCC, restricted-v2, refuses hostPath volumes and runAsUser: 0',
    ],
    [
      `${WARNED} unrestricted capabilities (container "till" must not include "BPF" in securityContext.capabilities.add)`,
      'refuses added capabilities',
    ],
    [
      `${WARNED} unrestricted capabilities (container "till" must set securityContext.capabilities.drop=["ALL"])`,
      'only warns',
      '!SCC',
    ],
  ],
  'rbac/missing-permission': [
    [
      `deployments.apps is forbidden: ${USER} cannot list deployments.apps in the namespace "shop": ${USER} cannot list deployments.apps in project "shop"`,
      'till may not list deployments (apps) in namespace shop',
    ],
    [`${USER} cannot list all nodes in the cluster`, 'may not list nodes cluster-wide'],
    [`${USER} cannot create pods/exec at the cluster scope: no RBAC policy matched`, 'pods/exec cluster-wide'],
    [
      `leases.coordination.k8s.io "lock" is forbidden: ${USER} cannot get resource "leases" in API gr`,
      'get leases (coordination.k8s.io)',
    ],
    [`forbidden: ${USER} cannot get path "/metrics"`, 'the URL /metrics'],
    ['User "system:anonymous" cannot list resource "pods" in API group "" at the cluster scope', 'no credentials'],
  ],
  'rbac/escalation': [
    [
      'roles.rbac.authorization.k8s.io "r" is forbidden: attempt to grant extra privileges: [PolicyRule{APIGroups:[""], Resources:["pods"], Verbs:["get"]} PolicyRule{APIGroups:[""], Resources:["pods"], Verbs:["list"]}] user=&{system:serviceaccount:shop:till  [system:authenticated] map[]}',
      'till grants',
      'get/list on pods',
    ],
    [
      'clusterroles.rbac.authorization.k8s.io "r" is forbidden: attempt to grant extra privileges: [{[get] [] [nodes] [] []} {[watch] [] [nodes] [] []}] user=&{admin',
      'get/watch on nodes',
    ],
  ],
  'rbac/owner-ref-finalizers': [
    [
      `${OWNER} ${USER} cannot update shops/finalizers.example.com in project "shop", <nil>`,
      'update on shops/finalizers',
    ],
    [`message: '${OWNER.replace("'", "''")} , <nil>'`, 'finalizers'],
    [
      `ERROR Reconciler error {"reconciler group": "example.com", "reconciler kind": "Bakery", "error": "${OWNER} , <nil>"}`,
      'bakeries/finalizers',
    ],
  ],
  'rbac/missing-service-account': [
    ['pods "till-" is forbidden: error looking up service account shop/till', 'till does not exist in namespace shop'],
    [
      'pods "till-" is forbidden: service account shop/till was not found, retry after the service account is created',
      'till',
      'shop',
    ],
    ['MountVolume.SetUp failed: failed to fetch token: serviceaccounts "till" not found', 'till'],
  ],
  'go/scheme-not-registered': [
    ['no kind is registered for the type v1.Route in scheme "pkg/runtime/scheme.go:100"', 'type v1.Route before'],
  ],
  'go/protobuf-on-crd': [
    [
      'the server responded with the status code 415 but did not return more information (post securitycontextconstraints.security.openshift.io)',
    ],
    [
      'the body of the request was in an unknown format - accepted media types include: application/json, application/yaml',
    ],
  ],
  'kubelet/non-root-conflict': [
    [`Error: container's runAsUser breaks non-root policy (pod: "till-0_shop(1f)", container: till)`, 'runAsUser: 0'],
  ],
  'image/non-root-unverifiable': [
    [
      'Error: container has runAsNonRoot and image will run as root (pod: "till-0_shop(1f)", container: till)',
      'is root',
    ],
  ],
  'image/unwritable-path': [
    ['mkdir: cannot create directory ‘/var/run/till’: Permission denied', '/var/run/till;'],
    ['/start.sh: line 3: /etc/hosts: Permission denied', '/etc/hosts;'],
    ['/start.sh: line 3: till.log: Permission denied', 'to till.log;'],
    ["PermissionError: [Errno 13] Permission denied: '/.cache'", '/.cache;', 'HOME'],
    ["PermissionError: [Errno 13] Permission denied: 'till.db'", 'till.db;'],
    ["Error: EACCES: permission denied, mkdir '/home/node/.till'", '/home/node/.till;'],
    ['npm ERR! code EACCES\nnpm ERR! syscall mkdir\nnpm ERR! path /.npm\nnpm ERR! errno -13', '/.npm;'],
    ['Errno::EACCES: Permission denied @ rb_sysopen - /app/log/production.log', '/app/log/production.log;'],
    ['java.io.FileNotFoundException: /opt/till/logs/gc.log (Permission denied)', '/opt/till/logs/gc.log;'],
    [
      'Caused by: java.nio.file.AccessDeniedException: /usr/share/till/data/nodes\nLikely the cause of the exit',
      '/usr/share/till/data/nodes;',
    ],
    ['(13)Permission denied: AH00099: could not create /run/httpd/httpd.pid', '/run/httpd/httpd.pid;'],
    ["System.UnauthorizedAccessException: Access to the path '/app/keys' is denied.", '/app/keys;'],
    ["TILL_DATA='/var/lib/till' is not writable.", '/var/lib/till;'],
    ['Error: Permission denied (os error 13)', 'does not name'],
    ['failed to make a temporary folder: mkdir /tmp/till: read-only file system', '/tmp/till,', 'emptyDir'],
  ],
  'image/privileged-port': [
    ['    self.socket.bind(self.server_address)\nPermissionError: [Errno 13] Permission denied', 'below 1024'],
    ['2025/01/02 09:31:02 [emerg] 1#1: bind() to 0.0.0.0:80 failed (13: Permission denied)', 'port 80,'],
    ['listen tcp :443: bind: permission denied', 'port 443,'],
    ['(13)Permission denied: AH00072: make_sock: could not bind to address [::]:80', 'port 80,'],
    ['Error: listen EACCES: permission denied 0.0.0.0:80', 'port 80,'],
  ],
  'image/file-capability': [
    ['exec /usr/bin/till: operation not permitted', '/usr/bin/till'],
    ['[dumb-init] /usr/bin/till: Operation not permitted', '/usr/bin/till'],
    ['/start.sh: /venv/bin/till: /venv/bin/python3: bad interpreter: Operation not permitted', '/venv/bin/python3'],
    ['exec container process `/usr/bin/till`: Operation not permitted', '/usr/bin/till'],
    ['sh: 1: ping: Operation not permitted', 'ping'],
    ['standard_init_linux.go:228: exec user process caused: operation not permitted'],
  ],
  'runtime/missing-capability': [
    ['unable to set CAP_SETFCAP effective capability: Operation not permitted', 'capability SETFCAP'],
    [
      'sudo: The "no new privileges" flag is set, which prevents sudo from running as root.',
      'allowPrivilegeEscalation',
    ],
    ["chown: changing ownership of '/var/lib/till': Operation not permitted", 'CHOWN', '/var/lib/till'],
    ['chmod: /var/lib/mount: Operation not permitted', 'FOWNER'],
    ["    os.chown(path, uid, gid)\nPermissionError: [Errno 1] Operation not permitted: '/data'", 'CHOWN', '/data'],
    ['[emerg] 7#7: setgid(101) failed (1: Operation not permitted)', 'SETGID'],
    ['error: failed switching to "till": operation not permitted', 'SETUID'],
    ['ping: socket: Operation not permitted', 'NET_RAW'],
    ['/start.sh: line 4: ulimit: open files: cannot modify limit: Operation not permitted', 'SYS_RESOURCE'],
    ['rename /var/log/audit/a: operation not permitted', 'does not say which'],
  ],
  'runtime/selinux-denied': [
    [`${AVC} ${contexts('container_t')} permissive=0`, 'container_t write the dir spool', 'var_t'],
    [AVC, 'spool'],
  ],
  'image/no-passwd-entry': [["KeyError: 'getpwuid(): uid not found: 1000910000'"]],
};

describe.each(Object.entries(KNOWN))('%s', testMessages);

testSilence([
  'git@example.com: Permission denied (publickey).',
  'ERROR: permission denied for table orders, in /app/db.py',
  'call /till.Till/Open failed: rpc error: code = PermissionDenied desc = permission denied',
  'GET /v1/secret/till: Code: 403. Errors: permission denied',
  'checked the access to /var/lib/till',
  'write udp 10.0.0.1:4000->10.0.0.2:53: write: operation not permitted',
  'cannot list pods in the namespace "shop" since the server is down',
  'admission webhook denied the request: Privileged containers are not allowed',
  `pods "till-" is forbidden: unable to validate against any pod security policy: [${HOST_PATH}]`,
  'error when deleting "a.yaml": clusterroles.rbac.authorization.k8s.io "till" not found',
  'securitycontextconstraints.security.openshift.io/till created\nserviceaccount/till created',
  'the body of the request was in an unknown format - accepted media types include: application/json-patch+json',
  `${AVC} ${contexts('container_t')} permissive=1`,
  `${AVC} ${contexts('chronyd_t')} permissive=0`,
]);

test('a refusal ends with its list', async () => {
  const { findings } = await diagnose({ text: `${REFUSED} [${UID}]\n...${HOST_PATH}` });
  expect(findings.map(({ subject }) => subject)).toEqual(['runAsUser', 'hostPath']);
});
