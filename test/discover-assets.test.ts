import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith, sccout } from './support/files.js';
import { install } from './support/go.js';
import { checked, deleting, MODULE, reportIn } from './support/projects.js';

const RIGHTS = ['delete pods', 'create apps:daemonsets', 'create serviceaccounts'];
const EMBED = '//go:embed assets/*.yaml\nvar assets embed.FS';

const agent = (context = '{}', metadata = '{name: agent}', account = 'agent') => `apiVersion: apps/v1
kind: DaemonSet
metadata: ${metadata}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      serviceAccountName: ${account}
      containers:
      - name: agent
        image: FILLED BY THE OPERATOR
        securityContext: ${context}
`;
const PRIVILEGED = agent('{privileged: true}');

const project = (asset: string, { code = EMBED, rights = RIGHTS, folder = 'assets', image = 'acme/teapot' } = {}) => ({
  ...MODULE,
  'main.go': deleting('Pods', code),
  'deploy/app.yaml': install(rights, 'teapot', { image }),
  [`${folder}/account.yaml`]: 'apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: agent}\n',
  [`${folder}/agent.yaml`]: asset,
});
const operandsOf = ({ workloads }) =>
  workloads.filter(({ operand }) => operand).map(({ name, namespace }) => `${namespace}/${name}`);

test.each([
  ['embeds', project(PRIVILEGED)],
  ['reads', project(PRIVILEGED, { code: 'const file = "bindata/agent.yaml"', folder: 'bindata' })],
  [
    'finds in its image',
    {
      ...project(PRIVILEGED, { code: 'const folder = "/opt/tea/states"', folder: 'states' }),
      Dockerfile: 'FROM scratch\nCOPY states /opt/tea/states\nUSER 1000\nENTRYPOINT ["/teapot"]\n',
    },
  ],
])('what a program %s are its operands', (_, files) => {
  const report = checked(files);
  expect(operandsOf(report)).toEqual(['demo/agent']);
  expect(report.faults).toEqual([expect.stringMatching(/^scc\/rejected/)]);
});

test('the operator needs the right to write them', () => {
  const rights = ['delete pods', 'create serviceaccounts'];
  expect(checked(project(agent(), { rights })).faults).toEqual(['rbac/missing-permission daemonsets']);
});

test.each([
  ['no name', agent('{}', '{}')],
  ['placeholders', agent('{}', '{name: "${NAME}", namespace: FILLED BY THE OPERATOR}')],
  [
    "a template's values",
    agent('{}', '\n  name: agent\n  namespace: {{ .Namespace }}').replace(/FILLED.*/, '{{ .Image }}'),
  ],
])('what the code fills in is no fault: %s', (_, asset) => {
  const report = checked(project(asset));
  expect([operandsOf(report), report.faults, report.unjudged]).toEqual([['demo/agent'], [], []]);
});

test.each([
  ['its account is a placeholder', project(agent('{privileged: true}', '{name: agent}', '"${ACCOUNT}"'))],
  ['the code creates its account', project(agent('{}', '{name: agent}', 'other'))],
  ['its user is a parameter', project(agent('\n          runAsUser: {{ .User }}'))],
  ['the code may grant it an SCC', project(PRIVILEGED, { code: `${EMBED}\nconst group = "security.openshift.io"` })],
])('a pod is not judged if %s', (_, files) => {
  expect(checked(files)).toMatchObject({ complete: true, faults: [], unjudged: [{ file: 'assets/agent.yaml' }] });
});

test('assets are named if nothing runs their program', () => {
  const { unjudged, faults } = checked(project(PRIVILEGED, { image: 'else/where' }));
  expect([unjudged.map(({ file }) => file), faults]).toEqual([['assets', 'go.mod'], []]);
});

test('a folder that the code does not name holds loose manifests, as does the install that it embeds', () => {
  expect(checked(project(agent(), { code: '' })).workloads.map(({ operand }) => operand)).toEqual([
    undefined,
    undefined,
  ]);
  const own = checked({
    ...MODULE,
    'main.go': deleting('Pods', '//go:embed k8s\nvar own embed.FS'),
    'k8s/app.yaml': install([], 'teapot'),
  });
  expect([operandsOf(own), own.faults]).toEqual([[], ['rbac/missing-permission pods']]);
});

test('an audit counts a right in an asset, though the operator may not grant it', () => {
  const binding = `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: agent}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: teapot, namespace: demo}]
`;
  const cwd = folderWith({ ...project(agent()), 'assets/binding.yaml': binding });
  const rules = (...flags: string[]) =>
    reportIn(cwd, 'audit', '.', ...flags)
      .findings.filter(({ severity }) => severity === 'error')
      .map(({ rule }) => rule);
  expect(rules()).toEqual(rules('--no-discover'));
  expect(rules()).not.toEqual([]);
});

test('fix grants the right to write an asset, and leaves what the code fills in', () => {
  const asset = agent('{}', '{namespace: FILLED BY THE OPERATOR}');
  const cwd = folderWith(project(asset, { rights: ['delete pods', 'create serviceaccounts'] }));
  sccout(['fix', '.', '--write', '--allow-grants'], { cwd });
  expect(reportIn(cwd, 'check', '.').findings).toEqual([]);
  expect(readFileSync(join(cwd, 'assets/agent.yaml'), 'utf8')).toBe(asset);
});
