import { describe, expect, it } from 'vitest';
import { yamlOf } from '../../../test/support/manifests.js';
import { chartFiles, checkHere, deploymentText, enterFolderWith, hasProgram } from '../../../test/support/programs.js';

const crd = (group: string, kind: string) =>
  yamlOf({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `things.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural: 'things' },
      versions: [
        { name: 'v1', served: true, schema: { openAPIV3Schema: { description: '{{ lookup .Values.nothing }}' } } },
        { name: 'v2', served: false },
      ],
    },
  });

/** A template whose Deployment is named after the answers. */
const asking = (...apis: string[]) => ({
  'templates/app.yaml': deploymentText(
    `is-${apis.map((api) => `{{ .Capabilities.APIVersions.Has "${api}" }}`).join('-')}`,
  ),
});
const answers = async (options = {}) =>
  (await checkHere({ paths: ['c'], ...options })).workloads.map(({ name }) => name);

describe.skipIf(!hasProgram('helm'))("a chart's capabilities", { timeout: 60_000 }, () => {
  it('hold what crds/ serves, and not what the templates will define', async () => {
    enterFolderWith(
      chartFiles('c', 'c', {
        ...asking('a.example/v1', 'a.example/v1/Thing', 'a.example/v2', 'b.example/v1'),
        'crds/deep/a.yml': crd('a.example', 'Thing'),
        'templates/b.yaml': crd('b.example', 'Thing').replace('{{', ''),
      }),
    );
    const { workloads, findings, unjudged } = await checkHere();
    expect([workloads[0]?.name, findings, unjudged]).toEqual(['is-true-true-false-false', [], []]);
  });

  it('hold the CRDs of the subcharts that are on', async () => {
    const dependencies = 'dependencies: [{name: db, version: 1.0.0, condition: db.enabled}]';
    const refusal =
      '{{ if and (not .Values.db.enabled) (.Capabilities.APIVersions.Has "a.example/v1") }}{{ fail "" }}{{ end }}';
    enterFolderWith({
      ...chartFiles(
        'c',
        'c',
        { ...asking('a.example/v1'), 'values.yaml': 'db: {enabled: true}', 'templates/no.yaml': refusal },
        dependencies,
      ),
      ...chartFiles('c/charts/db', 'db', { 'crds/a.yaml': crd('a.example', 'Thing') }),
    });
    expect([await answers(), await answers({ set: ['db.enabled=false'] })]).toEqual([['is-true'], ['is-false']]);
  });

  it("hold each release's own groups", async () => {
    const apis = [
      'operator.openshift.io/v1',
      'gateway.networking.k8s.io/v1/HTTPRoute',
      'snapshot.storage.k8s.io/v1beta1',
      'k8s.ovn.org/v1/EgressFirewall',
    ];
    enterFolderWith(chartFiles('c', 'c', asking(...apis)));
    expect(await answers({ release: '4.10,4.19' })).toEqual(['is-true-false-true-false', 'is-true-true-false-true']);
  });

  it('hold the CRDs that the cluster already has', async () => {
    enterFolderWith({
      ...chartFiles('c', 'c', asking('a.example/v1/Thing')),
      'crd.yaml': crd('a.example', 'Thing').replace('{{', ''),
    });
    expect([await answers(), await answers({ with: ['crd.yaml'] })]).toEqual([['is-false'], ['is-true']]);
  });
});
