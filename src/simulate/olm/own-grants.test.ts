import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { event } from '../../../test/support/audit-events.js';
import { folderWith, sccout } from '../../../test/support/files.js';
import { operator, sourceFindings } from '../../../test/support/go.js';
import { binding, checkObjects, csv, installOf, useRule, yamlOf } from '../../../test/support/manifests.js';
import { isAllowed } from '../../admission/rbac/authorize.js';
import { audit, diff, generateRbac } from '../../index.js';
import { accountUser } from '../../k8s/rbac.js';
import { judge } from '../../pipeline/judge/judgement.js';

const webhook = {
  type: 'ValidatingAdmissionWebhook',
  generateName: 'v.example.com',
  deploymentName: 'app',
  sideEffects: 'None',
  admissionReviewVersions: ['v1'],
};
const serving = (more = {}) => csv({ webhookdefinitions: [webhook], ...more });
const allowing = (...rules: object[]) => ({ strategy: { permissions: [{ serviceAccountName: 'app', rules }] } });
const GET_PODS = { apiGroups: [''], resources: ['pods'], verbs: ['get'] };

function answers(object: object, questions: object[], settings = {}, account = 'app') {
  const { simulations } = judge(installOf([object], 'bundle'), { releases: ['4.22'], params: {}, ...settings });
  const user = accountUser('demo', account);
  return questions.map((question) => isAllowed(simulations[0].state.rbac, { user, verb: 'get', ...question }));
}

describe('what v0 adds by itself', () => {
  const QUESTIONS = [
    { verb: 'create', group: 'authorization.k8s.io', resource: 'subjectaccessreviews' },
    { resource: 'configmaps', namespace: 'kube-system', name: 'extension-apiserver-authentication' },
    { resource: 'secrets', namespace: 'demo', name: 'app-service-cert' },
    { verb: 'patch', group: 'operators.coreos.com', resource: 'operatorconditions', namespace: 'demo', name: 'app.v1' },
    { resource: 'secrets', namespace: 'demo', name: 'other' },
  ];

  test.each([
    ['a webhook', serving(), {}, [true, true, true, true, false]],
    [
      'an API service',
      csv({ apiservicedefinitions: { owned: [{ deploymentName: 'app' }] } }),
      {},
      [true, true, true, true, false],
    ],
    ['neither', csv(), {}, [false, false, false, true, false]],
    ['a webhook under v1', serving(), { olm: 'v1' }, [false, false, false, false, false]],
  ])('for %s', (_, object, settings, expected) => expect(answers(object, QUESTIONS, settings)).toEqual(expected));

  test('the default roles get each kind that the CSV owns, and can-i cites its entry', () => {
    const owned = ['pots', 'cups'].map((plural) => ({ name: `${plural}.example.com` }));
    const input = yamlOf(csv({ customresourcedefinitions: { owned } }), binding('view', { roleKind: 'ClusterRole' }));
    const canI = (verb: string, resource: string) => sccout(['can-i', verb, resource, '-'], { input });
    for (const { name } of owned) {
      const line = input.split('\n').findIndex((text) => text.includes(name)) + 1;
      expect(canI('list', name)).toMatchObject({ status: 0, stdout: expect.stringContaining(`<stdin>:${line}`) });
    }
    expect(canI('delete', 'pots.example.com').status).toBe(1);
  });

  test('can-i cites the webhook', () => {
    const input = yamlOf(serving());
    const line = input.split('\n').findIndex((text) => text.includes('deploymentName')) + 1;
    const { status, stdout } = sccout(['can-i', 'create', 'tokenreviews', '-'], { input });
    expect([status, stdout]).toEqual([0, expect.stringContaining(`<stdin>:${line}`)]);
  });

  test('an audit holds none of it against the author', async () => {
    const of = async (object: object) => {
      const { findings, audits } = await audit({ paths: ['-'], stdin: yamlOf(object) });
      return [findings.map(({ fingerprint }) => fingerprint), audits.map(({ verdict }) => verdict)];
    };
    expect(await of(serving())).toEqual(await of(csv()));
  });

  test('diff names a first webhook without counting it as growth, and passes over the next version', async () => {
    const next = { ...serving(), metadata: { name: 'app.v2' } };
    const folder = folderWith({ 'a.yaml': yamlOf(csv()), 'b.yaml': yamlOf(serving()), 'c.yaml': yamlOf(next) });
    const between = (old: string, now: string) => diff({ old: join(folder, old), new: join(folder, now) });
    expect(await between('a.yaml', 'b.yaml')).toMatchObject({ grows: false, changes: [{ type: 'permission-gained' }] });
    expect((await between('b.yaml', 'c.yaml')).changes).toEqual([]);
  });

  test('generate rbac finds it neither missing nor unused', async () => {
    const user = { username: 'system:serviceaccount:demo:app' };
    const log = ['get secrets demo app-service-cert', 'patch operatorconditions.operators.coreos.com demo app.v1']
      .map((request) => JSON.stringify(event(request, { user })))
      .join('\n');
    const folder = folderWith({ 'audit.log': log, 'csv.yaml': yamlOf(serving()) });
    const options = { auditLogs: [join(folder, 'audit.log')], user: 'demo/app', paths: [join(folder, 'csv.yaml')] };
    expect(await generateRbac(options)).toMatchObject({ requests: 2, items: [], unused: [] });
  });

  test("the certificate's Secret does not pass for those that the source reads", () => {
    const files = operator('r.direct.Get(ctx, req.NamespacedName, &corev1.Secret{})\nreturn ctrl.Result{}, nil');
    const findingsOf = (object: object) => sourceFindings(files, yamlOf(object));
    expect(findingsOf(serving(allowing(GET_PODS)))).toEqual(findingsOf(csv(allowing(GET_PODS))));
    expect(findingsOf(serving(allowing(GET_PODS))).join()).toContain('rbac/missing-permission secrets');
  });

  test.each([
    [{}, undefined, []],
    [{ olm: 'v1' }, undefined, ['psa/violation']],
    [{}, 'false', ['psa/violation']],
  ])('label sync in an openshift- namespace, with %j and the label %s', async (options, label, rules) => {
    const labels = { 'security.openshift.io/scc.podSecurityLabelSync': label };
    const template = JSON.stringify({ metadata: { name: 'openshift-app', labels } });
    const annotations = { 'operatorframework.io/suggested-namespace-template': template };
    const object = csv({ pod: { hostPID: true }, annotations, ...allowing(useRule('privileged')) });
    expect((await checkObjects([object], options)).rules.filter((rule) => rule.startsWith('psa/'))).toEqual(rules);
  });
});

describe("v1's roles and accounts", () => {
  const object = csv({ modes: ['OwnNamespace', 'SingleNamespace', 'AllNamespaces'], ...allowing(GET_PODS) });
  const PODS = ['demo', 'target-1', 'other'].map((namespace) => ({ resource: 'pods', namespace }));

  test.each([
    [{}, [true, true, true, true]],
    [{ releases: ['4.18'] }, [true, true, true, false]],
    [{ installMode: 'SingleNamespace' }, [false, true, false, false]],
    [{ installMode: 'OwnNamespace' }, [true, false, false, false]],
  ])('with %j', (settings, expected) => {
    const questions = [...PODS, { verb: 'list', resource: 'namespaces' }];
    expect(answers(object, questions, { olm: 'v1', ...settings })).toEqual(expected);
  });

  test('permissions without an account go to default', () => {
    const unnamed = csv({ strategy: { permissions: [{ rules: [GET_PODS] }] } });
    expect(answers(unnamed, PODS, { olm: 'v1' }, 'default')).toEqual([true, true, true]);
  });

  test("a deployment's own account is created up to 4.19", async () => {
    const objects = [csv({ pod: { serviceAccountName: 'other' } })];
    expect((await checkObjects(objects, { olm: 'v1', release: '4.19,4.20' })).findings).toMatchObject([
      { rule: 'rbac/missing-service-account', releases: ['4.20'] },
    ]);
  });

  test("a pod's annotation wins over the CSV's", async () => {
    const required = (name: string) => ({ 'openshift.io/required-scc': name });
    const both = csv({ annotations: required('anyuid'), ...allowing(useRule('anyuid', 'nonroot-v2')) });
    both.spec.install.spec.deployments[0].spec.template.metadata = { annotations: required('nonroot-v2') };
    expect((await checkObjects([both])).sccs).toEqual(['anyuid']);
    expect((await checkObjects([both], { olm: 'v1' })).sccs).toEqual(['nonroot-v2']);
  });
});
