import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import type { Report } from '../src/core/report.js';
import { folderWith, sccout } from './support/files.js';
import { hasProgram } from './support/programs.js';

const INSTALL = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pots.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Pot, plural: pots}
  versions:
    - name: v1
      served: true
      schema:
        openAPIV3Schema:
          properties:
            spec:
              properties:
                schemaUser: {type: integer, default: 77}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: operator, namespace: pots}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: operator, namespace: pots}
rules:
  - {apiGroups: [example.com], resources: [pots, pots/status], verbs: ['*']}
  - {apiGroups: [apps], resources: [deployments], verbs: ['*']}
  - {apiGroups: [''], resources: [secrets], verbs: ['*']}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: operator, namespace: pots}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: operator}
subjects: [{kind: ServiceAccount, name: operator, namespace: pots}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: operator, namespace: pots}
spec:
  template:
    spec:
      serviceAccountName: operator
      containers: [{name: manager, image: example.com/operator, env: [{name: POT_USER, value: '55'}]}]
`;

/** `more` starts at line 14. */
const deployment = (more = '') => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: '{{ ansible_operator_meta.name }}-web'
  namespace: '{{ ansible_operator_meta.namespace }}'
spec:
  replicas: {{ replicas }}
  template:
    spec:
      containers:
        - name: web
          image: {{ image }}
          env: [{name: PASSWORD, value: "{{ lookup('password', '/dev/null') }}"}]
${more}
`;
const asUser = (user: string) => `      securityContext:\n        runAsUser: {{ ${user} }}`;
const APPLY = `- kubernetes.core.k8s:\n    definition: "{{ lookup('template', 'web.yaml.j2') | from_yaml }}"\n`;
const [TEMPLATE, TASKS] = ['roles/pot/templates/web.yaml.j2', 'roles/pot/tasks/main.yml'];

const operatorWith = (files: Record<string, string>) =>
  folderWith({
    'deploy/operator.yaml': INSTALL,
    'config/samples/pot.yaml': 'apiVersion: example.com/v1\nkind: Pot\nmetadata: {name: tea}\nspec: {sampleUser: 66}\n',
    'watches.yaml': '- {group: example.com, version: v1, kind: Pot, role: pot, vars: {watch_user: 88}}\n',
    'roles/pot/defaults/main.yml':
      'default_user: "{{ base }}"\nbase: 44\nsample_user: 1\nas_root: false\nis_k8s: true\n',
    [TASKS]: APPLY,
    [TEMPLATE]: deployment(),
    ...files,
  });

function checked(cwd: string, ...flags: string[]) {
  const env = { ...process.env, POT_HOME: '999' };
  const { stdout, status } = sccout(['check', '.', '--format', 'json', ...flags], { cwd, env });
  const { findings, unjudged, workloads } = JSON.parse(stdout) as Report;
  const places = findings.map(({ rule, file, line }) => `${rule} ${file}:${line}`);
  const named = unjudged.map(({ file, line, reason }) => `${file}${line ? `:${line}` : ''} ${reason}`);
  const operands = workloads.filter(({ operand }) => operand).map(({ name, scc }) => `${name} ${scc}`);
  return { stdout, status, findings, places, named, operands };
}
const check = (files: Record<string, string>, ...flags: string[]) => checked(operatorWith(files), ...flags);

it('judges a template whose missing values bear on no verdict, and says nothing', () => {
  expect(check({})).toMatchObject({ status: 0, places: [], named: [], operands: ['tea-web restricted-v2'] });
});

it.each([
  ['default_user', 44],
  ["lookup('env', 'POT_USER')", 55],
  ["lookup('env', 'POT_HOME') or 33", 33],
  ['sample_user', 66],
  ['schema_user', 77],
  ['watch_user', 88],
  ['fact_user', 45],
])('finds the UID that %s gives, at the line of the template', (expression, uid) => {
  const { places, findings } = check({
    [TASKS]: `- set_fact: {fact_user: "{{ base + 1 }}", sample_user: 2}\n${APPLY}`,
    [TEMPLATE]: `{# a comment #}\n${deployment(asUser(expression))}`.replaceAll('\n', '\r\n'),
  });
  expect(places).toEqual([`scc/rejected ${TEMPLATE}:16`]);
  expect(JSON.stringify(findings)).toContain(`runAsUser: ${uid}`);
});

it.skipIf(!hasProgram('kustomize'))('takes the defaults of a CRD that a kustomization builds', () => {
  const files = {
    'deploy/kustomization.yaml': 'resources: [operator.yaml]',
    [TEMPLATE]: deployment(asUser('schema_user')),
  };
  expect(JSON.stringify(check(files).findings)).toContain('runAsUser: 77');
});

it('judges inline definitions and plain files, through a playbook, includes and loops', () => {
  const { places, named } = check({
    'watches.yaml': '- {group: example.com, version: v1, kind: Pot, playbook: /opt/ansible/playbooks/pot.yml}\n',
    'playbooks/pot.yml': '- hosts: localhost\n  roles: [pot]\n',
    [TASKS]: '- include_tasks: "{{ item }}.yml"\n  loop: [web, more]\n',
    'roles/pot/tasks/web.yml': '- k8s: {template: web.yaml.j2}\n',
    'roles/pot/tasks/more.yml': `- k8s:
    definition:
      apiVersion: v1
      kind: Service
      metadata: {name: "{{ ansible_operator_meta.name }}", labels: "{{ labels | default(omit) }}"}
      spec: {ports: [{port: 80}]}
- k8s: {src: "{{ role_path }}/files/agent.yaml"}
`,
    'roles/pot/files/agent.yaml': `apiVersion: apps/v1
kind: Deployment
metadata: {name: agent}
spec:
  template:
    spec:
      hostPID: true
      containers: [{name: agent, image: example.com/agent}]
`,
  });
  expect(places.toSorted()).toEqual([
    'rbac/missing-permission roles/pot/tasks/more.yml:4',
    'scc/rejected roles/pot/files/agent.yaml:7',
  ]);
  expect(named).toEqual([]);
});

it('takes the branch for OpenShift, and does not name the one for Kubernetes', () => {
  const probe = `- set_fact:\n    is_k8s: "{{ 'route.openshift.io' not in lookup('k8s', cluster_info='api_groups') }}"\n`;
  expect(
    check({ [TASKS]: probe + APPLY, [TEMPLATE]: deployment(`{% if is_k8s %}\n${asUser('1000')}\n{% endif %}`) }),
  ).toMatchObject({
    places: [],
    named: [],
    operands: ['tea-web restricted-v2'],
  });
});

it('names root behind a switch that is off, with the switch', () => {
  const root = '{% if as_root | bool %}\n          securityContext:\n            runAsUser: 0\n{% endif %}';
  expect(check({ [TEMPLATE]: deployment(root) })).toMatchObject({
    status: 0,
    named: [`${TEMPLATE}:16 runAsUser: 0 is off for the sample on OpenShift, and depends on as_root`],
  });
});

const PROBE = '- k8s_info: {kind: Secret}\n  register: found\n';

it.each([
  ['a missing value', APPLY, asUser('uid'), ':15 what Ansible applies is not known, since uid has no value'],
  [
    'a filter of its own',
    APPLY,
    asUser('base | pick'),
    ':15 what Ansible applies is not known, since the filter pick is not known',
  ],
  [
    'an unknown branch',
    PROBE + APPLY,
    `{% if found.resources %}\n${asUser('0')}\n{% endif %}`,
    ':14 what Ansible applies is not known, since found is known only at run time',
  ],
  [
    'an unknown part of a pod',
    APPLY,
    '      {{ more | indent(6) }}',
    ':14 what Ansible applies is not known, since more has no value',
  ],
  [
    'a fact that may be set',
    `${PROBE}- set_fact: base=0\n  when: found.resources\n${APPLY}`,
    asUser('base'),
    ':15 what Ansible applies is not known, since found is known only at run time',
  ],
  [
    'an unknown condition',
    `${PROBE}${APPLY}  when: found.resources\n`,
    asUser('0'),
    ':15 it may break scc/rejected, but found is known only at run time',
  ],
  [
    'a false condition',
    `${APPLY}  when: as_root\n`,
    asUser('0'),
    ':15 runAsUser is off for the sample on OpenShift, and depends on as_root',
  ],
  ['no task', '[]', '', ' no task was found to apply it for the sample resource'],
])('names a template, and finds no fault, given %s', (_, tasks, more, entry) => {
  expect(check({ [TASKS]: tasks, [TEMPLATE]: deployment(more) })).toMatchObject({
    status: 0,
    places: [],
    operands: [],
    named: [TEMPLATE + entry],
  });
});

it('judges a sound template under an unknown condition, with an unknown branch that bears on nothing', () => {
  const volume =
    '      volumes:\n{% if found.resources %}\n        - name: ca\n          secret: {secretName: ca}\n{% endif %}';
  expect(check({ [TASKS]: `${PROBE}${APPLY}  when: found.resources\n`, [TEMPLATE]: deployment(volume) })).toMatchObject(
    {
      places: [],
      named: [],
      operands: ['tea-web restricted-v2'],
    },
  );
});

it('refuses no pod when a task may grant it an SCC', () => {
  const { places, named } = check({
    [TASKS]: `${APPLY}- command: oc adm policy add-scc-to-user anyuid -z default\n`,
    [TEMPLATE]: deployment(asUser('0')),
  });
  expect(places).toEqual([]);
  expect(named.toSorted()).toEqual([
    `${TASKS}:3 what Ansible applies is not known, since the task runs oc or kubectl`,
    `${TEMPLATE}:15 it may break scc/rejected, but an account or a grant that it may need was not judged`,
  ]);
});

it('does not fault each write when the operator is bound in another namespace', () => {
  const install = INSTALL.replace('name: operator, namespace: pots}]', 'name: operator, namespace: other}]');
  const { findings, named } = check({ 'deploy/operator.yaml': install });
  expect(findings.filter(({ file }) => file === TEMPLATE)).toEqual([]);
  expect(named).toEqual([expect.stringContaining('a binding names the account operator in another namespace')]);
});

it('takes no patch, deletion or kind of another operator for a fault', () => {
  const tasks = `${APPLY}- k8s: {definition: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 0}}}
- k8s: {definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: old, labels: {a: b}}}}
- k8s: {state: absent, definition: {apiVersion: v1, kind: Service, metadata: {name: old}, spec: {}}}
- k8s: {definition: {apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: ca}, spec: {}}}
`;
  expect(check({ [TASKS]: tasks })).toMatchObject({ places: [], named: [], operands: ['tea-web restricted-v2'] });
});

const [INCLUDE, HOST_PID] = ['{% include "part.j2" %}', '      hostPID: true'];
const when = (condition: string, body: string) => `{% if ${condition} %}\n${body}\n{% endif %}\n`;

it.each([
  ['an unknown branch in it', INCLUDE, when('probe', HOST_PID), 'probe has no value'],
  ['an unknown branch around it', when('probe', INCLUDE), HOST_PID, 'probe has no value'],
  ['a switch in it', INCLUDE, when('as_root', HOST_PID), 'hostPID: true is off'],
  ['a switch around it', when('as_root', INCLUDE), HOST_PID, 'hostPID: true is off'],
])('names what an included template holds behind %s', (_, more, part, reason) => {
  const { named } = check({ [TEMPLATE]: deployment(more), 'roles/pot/templates/part.j2': part });
  expect(named).toEqual([expect.stringMatching(`^${TEMPLATE}:14 .*${reason}`)]);
});

it('judges a pod though an included template has an unknown branch that bears on nothing', () => {
  const part = when('probe', '      nodeSelector: {a: b}');
  const { named, operands } = check({ [TEMPLATE]: deployment(INCLUDE), 'roles/pot/templates/part.j2': part });
  expect([named, operands]).toEqual([[], ['tea-web restricted-v2']]);
});

it.each(['', 'apiVersion: v1\nkind: Secret\nmetadata: {name: key}\ndata: {}\n---\n'])(
  'names a document that is wholly unknown',
  (before) => {
    const { named } = check({
      [TASKS]: '- k8s: {template: web.yaml.j2}\n',
      [TEMPLATE]: `${before}{{ extra | to_nice_yaml }}\n`,
    });
    expect(named).toEqual([expect.stringContaining('extra has no value')]);
  },
);

const POD_PATCH =
  '{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {template: {spec: {hostPID: true}}}}';

it.each([
  `k8s: {definition: ${POD_PATCH}}`,
  `k8s: {state: patched, definition: ${POD_PATCH}}`,
  'k8s_json_patch: {kind: Deployment, name: a, patch: [{op: add, path: /spec/template/spec/hostPID, value: true}]}',
])("names a patch of a pod's security settings: %s", (task) => {
  expect(check({ [TASKS]: `${APPLY}- ${task}\n` }).named).toEqual([expect.stringMatching(`^${TASKS}:3 .*patches`)]);
});

it('reads nothing outside the project, by a path or by a link', () => {
  const outside = join(folderWith({ uid: '4242' }), 'uid');
  for (const name of [outside, `../../../../../../../..${outside}`, 'link']) {
    const root = operatorWith({ [TEMPLATE]: deployment(asUser(`lookup('template', '${name}')`)) });
    symlinkSync(outside, join(root, 'roles/pot/templates/link'));
    expect(checked(root).named).toContain(
      `${TEMPLATE}:15 what Ansible applies is not known, since a file that is looked up is not in the project`,
    );
  }
});

it('prints no value of a Secret or of the environment', () => {
  const secret =
    'apiVersion: v1\nkind: Secret\nmetadata: {name: key, namespace: pots}\nstringData: {key: "{{ base }}-hunter2"}\n';
  const { stdout, places } = check({
    'deploy/operator.yaml': INSTALL.replace('[secrets]', '[events]'),
    [TASKS]: '- k8s: {template: web.yaml.j2}\n',
    [TEMPLATE]: `${secret}---\n${deployment(asUser('0')).replace('value: "', 'value: "hunter2')}`,
  });
  expect(places).toHaveLength(2);
  expect(stdout).not.toContain('hunter2');
});

it.each([
  ['loops', { [TEMPLATE]: `${'{% for i in range(999) %}'.repeat(4)}${'{% endfor %}'.repeat(4)}` }],
  ['includes', { [TASKS]: '- include_tasks: main.yml\n  loop: [1, 2]\n' }],
])(
  'gives up on endless %s',
  (_, files) => {
    const { status, named } = check(files);
    expect(status).toBe(0);
    expect(named).toContain(
      'watches.yaml:1 what Ansible applies is not known, since its tasks take too much work to follow',
    );
  },
  60_000,
);

it('names the templates when no install runs the operator, and leaves them alone without discovery', () => {
  expect(check({ 'watches.yaml': '- {group: other.io, version: v1, kind: Pan, role: pot}\n' }).named).toEqual([
    `${TEMPLATE} it is an Ansible operator's, and no install was found to run that operator`,
  ]);
  expect(check({}, '--no-discover')).toMatchObject({
    operands: [],
    named: [`${TEMPLATE} it is an unrendered template`],
  });
});

it('has fix leave a template as it is', () => {
  const text = deployment(asUser('0'));
  const cwd = operatorWith({ [TEMPLATE]: text });
  expect(sccout(['fix', '.', '--write'], { cwd }).status).toBe(1);
  expect(readFileSync(join(cwd, TEMPLATE), 'utf8')).toBe(text);
});
