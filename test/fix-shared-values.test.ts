import { execSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { fix } from '../src/index.js';
import { account, stockGrant, yamlOf } from './support/manifests.js';
import { chartFiles, checkHere, deploymentText, enterFolderWith, hasProgram } from './support/programs.js';

const SHARED = 'securityContext: {{ toJson .Values.podSecurityContext }}';
const IDS = { runAsUser: 1234, fsGroup: 1234 };
const MOUNT = '  volumeMounts: [{name: data, mountPath: /data}]';
const CLAIM = 'volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]';
const ROOT_INIT = 'initContainers: [{name: tune, image: tools, securityContext: {privileged: true, runAsUser: 0}}]';

/** Fixes a chart, and gives what the printed command installs. A second run must change nothing. */
async function fixedChart(values: object, templates: string[], options = {}) {
  enterFolderWith(chartFiles('c', 'c', { 'values.yaml': yamlOf(values), 'templates/a.yaml': templates.join('---\n') }));
  const { commands, fixes } = await fix({ paths: ['c'], write: true, ...options });
  expect((await fix({ paths: ['c'], ...options })).patches).toEqual([]);
  const command = commands[0]?.replace('upgrade --install', 'template') ?? 'helm template demo ./c';
  const stdin = execSync(command, { encoding: 'utf8' });
  const { workloads, findings } = await checkHere({ paths: ['-'], stdin });
  const objects = parseAllDocuments(stdin).map((each) => each.toJS());
  return {
    fixes,
    sccs: Object.fromEntries(workloads.map(({ name, scc }) => [name, scc])),
    rules: findings.map(({ rule }) => rule),
    contextOf: (name: string) =>
      objects.find(({ kind, metadata }) => kind === 'Deployment' && metadata.name === name).spec.template.spec
        .securityContext,
  };
}

describe.skipIf(!hasProgram('helm') || !hasProgram('kustomize'))('a chart', { timeout: 90_000 }, () => {
  const plain = deploymentText('plain', SHARED);
  const values = { podSecurityContext: IDS };

  test.each([
    ['has a root init container', [ROOT_INIT]],
    ['has a claim, and waits for a grant', [MOUNT, CLAIM, 'hostPID: true']],
    ['has both', [MOUNT, CLAIM, ROOT_INIT]],
  ])('keeps a shared value for a workload that %s', async (_, lines) => {
    const store = deploymentText('store', ...lines, SHARED);
    const { sccs, rules, contextOf } = await fixedChart(values, [store, plain], { allowGrants: true });
    expect([sccs.plain, rules, contextOf('store')]).toEqual(['restricted-v2', [], IDS]);
  });

  test.each([{}, { editTemplates: true }])('keeps it for a workload that runs with it, given %j', async (options) => {
    const running = deploymentText('running', 'serviceAccountName: app', SHARED);
    const grant = yamlOf(account(), stockGrant('nonroot-v2'));
    const { sccs, contextOf } = await fixedChart(values, [grant, running, plain], options);
    expect([sccs, contextOf('running')]).toEqual([{ running: 'nonroot-v2', plain: 'restricted-v2' }, IDS]);
  });

  test('changes a shared value that all its workloads need changed', async () => {
    const { sccs } = await fixedChart(values, [plain, deploymentText('other', SHARED)]);
    expect(sccs).toEqual({ plain: 'restricted-v2', other: 'restricted-v2' });
    expect(execSync('ls c', { encoding: 'utf8' })).not.toContain('post-render');
  });

  test('is trusted where its own switch takes root away', async () => {
    const lines = ['{{- if not .Values.openshift }}', 'securityContext: {runAsUser: 0}', '{{- end }}'];
    const { fixes, contextOf } = await fixedChart({ openshift: false }, [deploymentText('app', ...lines)]);
    expect(contextOf('app')).toBeUndefined();
    expect(fixes[0].notes).toEqual([
      'in Deployment/app, container app runs as a UID that OpenShift assigns, not as root',
    ]);
  });

  test.each([
    ['at once', [account()], 'ready'],
    ['with its roles, as a grant', [account(), stockGrant('restricted-v2')], 'needs-grants'],
  ])('creates its own account %s, and gets no empty one', async (_, objects, status) => {
    const own = `{{- if .Values.serviceAccount.create }}\n${yamlOf(...objects)}{{- end }}\n`;
    const templates = [deploymentText('app', 'serviceAccountName: app'), own];
    const { fixes } = await fixedChart({ serviceAccount: { create: false } }, templates);
    expect(fixes).toMatchObject([{ status, summary: "set the chart's own value serviceAccount.create: true" }]);
  });
});

test('a chart that is listed twice gets no value for one listing that harms the other', async () => {
  const pod = deploymentText('app', 'serviceAccountName: app', 'securityContext: {{ toJson .Values.context }}');
  enterFolderWith(
    chartFiles('chart', 'app', {
      'values.yaml': 'context: {runAsUser: 5}\n',
      'templates/app.yaml': `${pod}---\n${yamlOf(account())}`,
      'templates/grant.yaml': `{{- if .Values.grant }}\n${yamlOf(stockGrant('anyuid'))}{{- end }}\n`,
    }),
  );
  const installs = [
    { id: 'granted', paths: ['chart'], set: ['grant=true'] },
    { id: 'plain', paths: ['chart'] },
  ];
  const { patches, fixes } = await fix({ installs });
  expect(patches).toEqual([]);
  expect(fixes).toMatchObject([
    { install: 'plain', status: 'by-hand', summary: expect.stringContaining('shares its files with granted') },
  ]);
});
