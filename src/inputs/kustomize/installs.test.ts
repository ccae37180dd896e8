import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { chartFiles, checkHere, deploymentText, enterFolderWith, hasProgram } from '../../../test/support/programs.js';

const ACCOUNT = 'apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: manager}\n';
const STUB = 'apiVersion: operators.coreos.com/v1alpha1\nkind: ClusterServiceVersion\nmetadata: {name: op}\n';
const APP = { 'app/kustomization.yaml': 'resources: [app.yaml]', 'app/app.yaml': deploymentText('app') };

const KUBEBUILDER = {
  'config/default/kustomization.yaml':
    'namePrefix: op-\nresources:\n- ../rbac\n- ../manager\n#- ../extra\npatches:\n#- path: off.yaml\nvars:\n',
  'config/default/off.yaml': deploymentText('manager', 'hostPID: true'),
  'config/rbac/kustomization.yaml': 'resources: [account.yaml]',
  'config/rbac/account.yaml': ACCOUNT,
  'config/manager/kustomization.yaml': 'resources: [manager.yaml]\nconfigMapGenerator: [{name: env, envs: [.env]}]',
  'config/manager/manager.yaml': deploymentText('manager', 'serviceAccountName: manager'),
  'config/extra/kustomization.yaml': 'resources: [extra.yaml]',
  'config/extra/extra.yaml': deploymentText('extra', 'serviceAccountName: manager'),
  'config/idle/kustomization.yaml': 'resources: [account.yaml]',
  'config/idle/account.yaml': ACCOUNT,
  'config/part/kustomization.yaml':
    'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [a.yaml]',
  'config/part/a.yaml': deploymentText('part'),
  'config/manifests/kustomization.yaml': 'resources: [bases/op.clusterserviceversion.yaml, ../default]',
};
const BASE_CSV = 'config/manifests/bases/op.clusterserviceversion.yaml';

afterEach(() => vi.unstubAllEnvs());

it('says how to install Kustomize', async () => {
  vi.stubEnv('PATH', enterFolderWith(APP));
  expect((await checkHere()).problems).toMatchObject([
    { at: 'app', label: 'none of kustomize, kubectl and oc is on PATH' },
  ]);
});

it.skipIf(!hasProgram('kubectl'))('makes do with kubectl', async () => {
  const root = enterFolderWith(APP);
  mkdirSync('.bin');
  symlinkSync(execFileSync('which', ['kubectl'], { encoding: 'utf8' }).trim(), '.bin/kubectl');
  vi.stubEnv('PATH', `${root}/.bin`);
  expect((await checkHere()).verdicts).toEqual(['app app restricted-v2']);
});

const CRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pots.example.com
spec:
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            type: object
`;

describe.skipIf(!hasProgram('kustomize'))('kustomizations', () => {
  it.each([
    ['spec', [], ['app/app.yaml:11']],
    ['status', ['app'], []],
  ])("builds one with a patch of a CRD's schema as Kustomize does: %s", async (field, failed, refused) => {
    const patch = [{ op: 'remove', path: `/spec/versions/0/schema/openAPIV3Schema/properties/${field}` }];
    const patches = [{ target: { kind: 'CustomResourceDefinition' }, patch: JSON.stringify(patch) }];
    enterFolderWith({
      'app/kustomization.yaml': JSON.stringify({ resources: ['app.yaml', 'crd.yaml'], patches }),
      'app/app.yaml': deploymentText('app', 'hostPID: true'),
      'app/crd.yaml': CRD,
    });
    const { problems, rejected } = await checkHere();
    expect([problems.map(({ at }) => at.split('/')[0]), rejected.map(({ at }) => at)]).toEqual([failed, refused]);
  });

  it.each(['spec: {}', 'status: a: b', 'status:\n            1: a', 'status: {a: b, a: c}'])(
    'fails where Kustomize fails on a schema: %s',
    async (line) => {
      enterFolderWith({
        'app/kustomization.yaml': 'resources: [app.yaml, crd.yaml]',
        'app/app.yaml': deploymentText('app'),
        'app/crd.yaml': `${CRD}          ${line}\n`,
      });
      expect((await checkHere()).complete).toBe(false);
    },
  );

  it.each([[{ [BASE_CSV]: STUB }], [{}]])("judges a kubebuilder project's operator once", async (csv) => {
    enterFolderWith({ ...KUBEBUILDER, ...csv });
    const { verdicts, findings, passedOver, complete } = await checkHere();
    expect([verdicts, findings, complete]).toEqual([['config/manifests op-manager restricted-v2'], [], true]);
    expect(passedOver).toEqual({
      'config/default/off.yaml': 'kustomize-patch',
      'config/extra': 'kustomize-fragment',
      'config/idle': 'kustomize-fragment',
      'config/part': 'kustomize-fragment',
    });
  });

  it('keeps the operator when its wrapper for OLM fails', async () => {
    const wrapper = 'config/manifests/kustomization.yaml';
    enterFolderWith({ ...KUBEBUILDER, [wrapper]: `${KUBEBUILDER[wrapper]}\nnosuch: 1` });
    const { verdicts, problems, unjudged } = await checkHere();
    expect(verdicts).toEqual(['config/default op-manager restricted-v2']);
    expect(problems).toEqual([]);
    expect(unjudged).toContainEqual(
      expect.objectContaining({
        file: wrapper,
        reason: 'it does not build: it or a base has the unknown field nosuch',
      }),
    );
  });

  it('renders what is named, and reads a named file as it is', async () => {
    enterFolderWith({ ...APP, 'prod/Kustomization': 'namePrefix: prod-\nresources: [../app]' });
    const namesFor = async (...paths: string[]) =>
      (await checkHere({ paths })).workloads.map(({ install, name }) => `${install} ${name}`);
    expect(await namesFor('.')).toEqual(['prod prod-app']);
    expect(await namesFor('prod', 'app/kustomization.yaml')).toEqual(['app app', 'prod prod-app']);
    expect(await namesFor('prod', 'app/app.yaml')).toEqual(['prod prod-app', 'manifests app']);
  });

  it('passes over a rendered copy, but not one that differs', async () => {
    enterFolderWith({
      ...APP,
      'dist/a.yaml': deploymentText('app').replace('image: app', 'image: app:v2'),
      'dist/b.yaml': deploymentText('app', 'hostPID: true'),
    });
    const { verdicts, passedOver } = await checkHere();
    expect([verdicts, passedOver]).toEqual([['app app restricted-v2', '. app null'], { 'dist/a.yaml': 'copy' }]);
  });

  it('fetches a remote base only when allowed, and judges the rest without it', async () => {
    let requests = 0;
    const server = createServer((_, response) => response.end(deploymentText('remote'), () => requests++)).listen(
      0,
      '127.0.0.1',
    );
    await once(server, 'listening');
    onTestFinished(() => void server.close());
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/remote.yaml`;
    enterFolderWith({
      ...APP,
      'app/kustomization.yaml': `resources:\n- app.yaml\n- ${url}\npatchesStrategicMerge: [p.yaml]`,
      'app/p.yaml': `${deploymentText('remote', 'hostPID: true')}---\n${deploymentText('app', 'hostIPC: true')}`,
    });
    const offline = await checkHere();
    expect([offline.verdicts, offline.complete, requests]).toEqual([['app app null'], false, 0]);
    expect(offline.problems).toMatchObject([
      { at: 'app/kustomization.yaml:3', help: expect.stringContaining('--allow-network') },
    ]);
    expect(offline.rejected).toMatchObject([{ at: 'app/p.yaml:23' }]);
    const online = await checkHere({ allowNetwork: true });
    expect([online.verdicts, online.complete]).toEqual([['app app null', 'app remote null'], true]);

    requests = 0;
    writeFileSync('app/t.yaml', `apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: t}\npath: ${url}`);
    writeFileSync(
      'app/kustomization.yaml',
      `resources: [app.yaml]\ntransformers: [t.yaml]\npatches: [{path: "${url}"}]\nconfigMapGenerator: [{name: a, files: ["k=${url}"]}]`,
    );
    expect([(await checkHere({ paths: ['app/kustomization.yaml'] })).verdicts, requests]).toEqual([
      ['app app restricted-v2'],
      0,
    ]);
  });

  it('judges nothing of a kustomization that has only a remote base', async () => {
    enterFolderWith({ 'kustomization.yaml': 'resources: ["https://git.invalid/a/b//c?ref=v1"]' });
    expect((await checkHere()).problems).toMatchObject([{ severity: 'warning' }]);
  });

  it.skipIf(!hasProgram('helm'))('inflates a local chart, which is then no install of its own', async () => {
    enterFolderWith({
      'kustomization.yaml': 'helmCharts: [{name: c, releaseName: r}]',
      ...chartFiles('charts/c', 'c', { 'values.yaml': '', 'templates/a.yaml': deploymentText('{{ .Release.Name }}') }),
    });
    expect((await checkHere()).verdicts).toEqual(['. r restricted-v2']);
  });

  it.each([
    ['resources:\n- app.yaml\n- gone.yaml', 'app/kustomization.yaml:3', 'no such file'],
    ['resources: [.]', 'app/kustomization.yaml', 'it includes itself'],
    ['resources: [app.yaml, .twin.yaml]', 'app/kustomization.yaml', 'twice'],
    ['resources: [.bad.yaml]', 'app/.bad.yaml:2', 'invalid YAML'],
    ['resources: [app.yaml]\npatches: [{path: .other.yaml}]', 'app/kustomization.yaml', 'a patch is for Deployment'],
    ['resources: [app.yaml]\npatches: [{patch: "password: hunter2"}]', 'app/kustomization.yaml', ''],
    ['a: 1\n\tb: 2', 'app/kustomization.yaml:2', 'invalid YAML'],
  ])('explains what is wrong with %j', async (text, at, label) => {
    enterFolderWith({
      ...APP,
      'app/kustomization.yaml': text,
      'app/.twin.yaml': deploymentText('app'),
      'app/.other.yaml': deploymentText('other'),
      'app/.bad.yaml': 'a: 1\n\tb: hunter2',
    });
    const report = await checkHere({ paths: ['app'] });
    expect(report.problems).toMatchObject([{ at, label: expect.stringContaining(label) }]);
    expect(JSON.stringify(report)).not.toMatch(/hunter2|sccout-render/);
  });
});
