import { execSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import {
  account,
  binding,
  deployment,
  pod,
  podSpec,
  role,
  scc,
  stockGrant,
  useRule,
  yamlOf,
} from '../../../test/support/manifests.js';
import { chartFiles, checkHere, enterFolderWith, hasProgram } from '../../../test/support/programs.js';
import { audit, check, fix } from '../../index.js';

const AS_1001 = { serviceAccountName: 'app', securityContext: { runAsUser: 1001 } };
const job = (name = 'migrate', spec: object = AS_1001) => ({
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: { name },
  spec: { template: { spec: podSpec(spec) } },
});
function hook(object, events: string, weight?: number | string, policy?: string) {
  const annotations = {
    'helm.sh/hook': events,
    'helm.sh/hook-weight': weight?.toString(),
    'helm.sh/hook-delete-policy': policy,
  };
  return { ...object, metadata: { ...object.metadata, annotations } };
}
const grant = (name = 'grant') => stockGrant('nonroot-v2', { name });
const early = hook(account(), 'pre-install', -5);
const kept = (object) => ({
  ...object,
  metadata: { ...object.metadata, annotations: { 'helm.sh/resource-policy': 'keep' } },
});
const GONE = 'before-hook-creation, hook-succeeded';
const ownScc = scc({ users: ['system:serviceaccount:demo:app'] });

/** As `helm template` prints them. */
const piped = (objects: unknown[], options = {}) =>
  check({
    paths: ['-'],
    stdin: objects.map((each) => `---\n# Source: c/templates/all.yaml\n${yamlOf(each)}`).join(''),
    ...options,
  });
const errorsOf = ({ findings }) => findings.filter(({ severity }) => severity === 'error');

describe("Helm's order", () => {
  it.each([
    ['post-install', [account(), grant(), hook(job(), 'post-install')]],
    ['pre-upgrade', [account(), grant(), hook(job(), 'pre-upgrade')]],
    ['pre-rollback and pre-delete', [account(), grant(), hook(job(), 'pre-rollback,pre-delete')]],
    ['a test', [account(), grant(), hook(pod(AS_1001), 'test-success')]],
    ['a lower weight', [early, hook(grant('z'), 'pre-install', -1), hook(job(), 'pre-install')]],
    ['weights as numbers', [early, hook(grant('z'), 'pre-install', 9), hook(job(), 'pre-install', 10)]],
    ['an earlier name', [early, hook(grant('a'), 'pre-install'), hook(job(), 'pre-install')]],
    ['the same name', [early, hook(grant('migrate'), 'pre-install'), hook(job(), 'pre-install')]],
    ['deletion after the event', [early, hook(grant(), 'pre-install', -1, GONE), hook(job(), 'Pre-Install ')]],
    ['hooks that stay', [early, hook(grant(), 'post-install'), hook(job(), 'post-delete')]],
    ['objects that are kept', [kept(account()), kept(grant()), hook(job(), 'post-delete')]],
    ['a hook that nothing waits for', [account(), grant(), hook(deployment(AS_1001), 'pre-install')]],
    ['a controller that tries again', [account(), hook(grant(), 'post-install'), deployment(AS_1001)]],
    ['a Job beside passing hooks', [account(), hook(grant(), 'post-install', 0, GONE), job()]],
    ['a hook that Helm skips', [account(), grant(), hook(job(), 'crd-install,pre-install')]],
    ['a second grant', [early, grant('a'), hook(grant('b'), 'pre-install', -1), hook(job(), 'pre-install')]],
    [
      'a repeat for each event',
      [
        ...['pre-install', 'post-delete'].flatMap((event) =>
          [account(), grant()].map((each) => hook(each, event, -1, GONE)),
        ),
        hook(job(), 'pre-install,post-delete'),
      ],
    ],
  ])('admits with %s', async (_, objects) => {
    const report = await piped(objects);
    expect([report.findings, report.workloads.map((each) => each.scc)]).toEqual([[], ['nonroot-v2']]);
  });

  it.each([
    ['creates it only after the pre-install hooks', [early, grant(), hook(job(), 'pre-upgrade,pre-install')]],
    ['deletes it before the post-delete hooks', [early, grant(), hook(job(), 'post-delete')]],
    ['of weight 1 against 0', [early, hook(grant('a'), 'pre-install', 1), hook(job(), 'pre-install')]],
    ['goes by name', [early, hook(grant('z'), 'pre-install', '-1.5'), hook(job(), 'pre-install')]],
    ['hook-succeeded deletes it', [early, hook(grant(), 'pre-install', -1, GONE), hook(job(), 'post-install')]],
    ['hook-succeeded deletes it', [early, hook(grant(), 'pre-install', -1, GONE), deployment(AS_1001)]],
    ['a hook only for pre-upgrade', [early, hook(grant(), 'pre-upgrade'), hook(job(), 'pre-delete')]],
    ['only after the pre-install', [early, grant(), hook(deployment(AS_1001), 'pre-install', 0, GONE)]],
    ['needs SecurityContextConstraints/custom', [early, ownScc, hook(job(), 'pre-install')]],
    ['needs Role/app', [early, role([useRule('anyuid')]), hook(binding(), 'pre-install'), hook(job(), 'pre-install')]],
    ['creates SCCs after Pods', [account(), ownScc, pod(AS_1001)]],
  ])('refuses, and says "%s"', async (words, objects) => {
    const report = await piped(objects);
    expect(report.findings).toMatchObject([{ rule: 'scc/rejected', message: expect.stringContaining(words) }]);
    expect(report.workloads).toMatchObject([{ admitted: false }]);
  });

  it('names the rights of an account that comes late along with it', async () => {
    const { findings } = await piped([account(), role([]), binding(), hook(job('migrate', AS_1001), 'pre-install', 2)]);
    expect(findings).toMatchObject([
      {
        rule: 'rbac/missing-service-account',
        help: 'annotate ServiceAccount/app, RoleBinding/app and Role/app with helm.sh/hook: "pre-install" and helm.sh/hook-weight: "1"',
      },
    ]);
  });

  it('gives the SCC that a hook gets without the grant', async () => {
    const plain = { serviceAccountName: 'app' };
    const report = await piped([early, stockGrant('anyuid'), deployment(plain), hook(job('a', plain), 'pre-install')]);
    expect([report.findings, report.workloads.map((each) => each.scc)]).toEqual([[], ['anyuid', 'restricted-v2']]);
  });

  it('does not hold for what kubectl applies', async () => {
    enterFolderWith({
      'all.yaml': `# Source: c/templates/all.yaml\n${yamlOf(account(), grant(), hook(job(), 'pre-install'))}`,
    });
    expect((await checkHere()).verdicts).toEqual(['. migrate nonroot-v2']);
  });
});

describe.skipIf(!hasProgram('helm') || !hasProgram('kustomize'))('a chart with hooks', { timeout: 120_000 }, () => {
  const enterChart = (...objects: unknown[]) =>
    enterFolderWith(chartFiles('c', 'c', { 'templates/all.yaml': yamlOf(...objects) }));

  /** Fixes the chart, and judges what the printed command renders. */
  async function fixed(options = {}) {
    const report = await fix({ paths: ['c'], write: true, allowGrants: true, keepUser: true, ...options });
    const command = report.commands[0]?.replace('upgrade --install', 'template') ?? 'helm template demo ./c';
    const stdin = execSync(command, { encoding: 'utf8' });
    const after = await check({ paths: ['-'], stdin });
    expect(errorsOf(after)).toEqual([]);
    return { ...report, stdin, verdicts: after.workloads.map((each) => `${each.serviceAccount} ${each.scc}`) };
  }

  it("counts a passing hook's rights in an audit", async () => {
    const admin = binding('cluster-admin', {
      name: 'admin',
      roleKind: 'ClusterRole',
      kind: 'ClusterRoleBinding',
      subject: { namespace: 'demo' },
    });
    enterChart(...[account(), admin, job()].map((each) => hook(each, 'pre-upgrade', 0, GONE)));
    expect((await audit({ paths: ['c'] })).audits).toMatchObject([{ verdict: 'as good as cluster admin' }]);
  });

  it('has what lies in crds/ before any hook', async () => {
    enterFolderWith({
      ...chartFiles('c', 'c', { 'crds/scc.yaml': yamlOf(ownScc) }),
      ...chartFiles('c/charts/crds', 'crds', {
        'templates/all.yaml': yamlOf(early, stockGrant('anyuid'), hook(job(), 'pre-install')),
      }),
    });
    expect((await checkHere()).verdicts).toEqual(['c migrate custom']);
  });

  it('concludes nothing about an upgrade from a template that renders otherwise then', async () => {
    const event = 'pre-{{ if .Release.IsUpgrade }}upgrade{{ else }}install{{ end }}';
    enterFolderWith(
      chartFiles('c', 'c', {
        'templates/account.yaml': yamlOf(hook(account(), event, -1, GONE)),
        'templates/job.yaml': yamlOf(hook(job('migrate', { serviceAccountName: 'app' }), 'pre-install,pre-upgrade')),
      }),
    );
    expect((await checkHere()).verdicts).toEqual(['c migrate restricted-v2']);
  });

  it('holds for the chart that an operator installs', async () => {
    const admin = binding('cluster-admin', { roleKind: 'ClusterRole', subject: { name: 'operator' } });
    enterFolderWith({
      'operator.yaml': yamlOf(account('operator'), admin, deployment({ serviceAccountName: 'operator' })),
      ...chartFiles('c', 'c', { 'templates/all.yaml': yamlOf(early, grant(), hook(job(), 'pre-install')) }),
    });
    expect(errorsOf(await checkHere({ paths: ['operator.yaml'], operands: ['c'] }))).toMatchObject([
      { rule: 'scc/rejected', message: expect.stringContaining('only after the pre-install hooks') },
    ]);
  });

  it('makes hooks of an account and its grant that only a hook uses', async () => {
    enterChart(account(), grant(), hook(job(), 'pre-install,post-delete', 3));
    const { stdin, verdicts } = await fixed();
    expect([verdicts, stdin.match(/hook-weight: "2"/g)?.length]).toEqual([['app nonroot-v2'], 2]);
  });

  it('lowers a weight in the template', async () => {
    enterChart(early, hook(grant(), 'pre-install', 5), hook(job(), 'pre-install'));
    const { patches, verdicts } = await fixed({ editTemplates: true });
    expect([verdicts, patches.map(({ file }) => file)]).toEqual([['app nonroot-v2'], ['c/templates/all.yaml']]);
  });

  it('leaves a shared account in the release, and gives the hook its own with the same rights', async () => {
    enterChart(account(), role([useRule('nonroot-v2')]), binding(), deployment(AS_1001), hook(job(), 'pre-install'));
    const { stdin, verdicts } = await fixed();
    expect(verdicts).toEqual(['app nonroot-v2', 'migrate nonroot-v2']);
    expect(stdin.match(/hook-succeeded/g)).toHaveLength(2);
  });

  it('adds a grant for a hook whose binding a Deployment needs too', async () => {
    enterChart(early, grant(), deployment(AS_1001), hook(job(), 'pre-install'));
    expect((await fixed()).verdicts).toEqual(['app nonroot-v2', 'app nonroot-v2']);
  });

  it('keeps an account that a Deployment needs', async () => {
    enterChart(hook(account(), 'pre-install', 0, GONE), deployment({ serviceAccountName: 'app' }));
    expect((await fixed({ allowGrants: false, keepUser: false })).verdicts).toEqual(['app restricted-v2']);
  });

  it('creates the SCC for a bare Pod before it', async () => {
    enterChart(account(), pod({ serviceAccountName: 'app', hostPID: true }));
    expect((await fixed()).verdicts).toEqual(['app app']);
  });
});
