import { expect, test } from 'vitest';
import { folderWith, sccout } from '../../test/support/files.js';
import { chartFiles, deploymentText, hasProgram } from '../../test/support/programs.js';

const refused = (name: string) => deploymentText(name, 'securityContext: { runAsUser: 5 }');

test.skipIf(!hasProgram('helm'))('the working directory is named by what it holds, and a chart points at fix', () => {
  const chart = chartFiles('chart', 'app', { 'templates/app.yaml': refused('app') });
  const cwd = folderWith({ 'app.yaml': refused('other'), ...chart });
  expect(sccout(['check', '.'], { cwd }).stdout).toMatch(
    /^sccout fix looks for the chart's[^]*^loose manifests +Deployment/m,
  );
  expect(sccout(['check', 'app.yaml'], { cwd }).stdout).not.toContain('chart');
  expect(sccout(['fix', '.'], { cwd }).stdout).toMatch(/^ {2}in loose manifests$/m);
  expect(sccout(['audit', '.'], { cwd }).stdout).toMatch(/^loose manifests +confined/m);
  expect(sccout(['audit', '.'], { cwd: `${cwd}/chart` }).stdout).toMatch(/^this chart: confined/);
});

test.skipIf(!hasProgram('kustomize'))('loose manifests are told from the kustomization in their folder', () => {
  const kustomization = 'resources: [a.yaml]';
  const cwd = folderWith({
    'in/a.yaml': refused('a'),
    'in/b.yaml': refused('b'),
    'in/kustomization.yaml': kustomization,
  });
  expect(sccout(['check', 'in'], { cwd }).stdout).toMatch(
    /^in +Deployment\/a .*\nin \(loose manifests\) +Deployment\/b /m,
  );
  expect(sccout(['check', '.'], { cwd: `${cwd}/in` }).stdout).toMatch(/^this kustomization .*\nloose manifests /m);
});

test.skipIf(!hasProgram('kustomize'))('a fault of a shared base is shown once, with the overlays that have it', () => {
  const cwd = folderWith({
    'base/app.yaml': refused('app'),
    'base/kustomization.yaml': 'resources: [app.yaml]',
    'dev/kustomization.yaml': 'resources: [../base]',
    'prod/kustomization.yaml': 'resources: [../base]',
  });
  const { stdout } = sccout(['check', '.'], { cwd });
  expect(stdout.match(/^error .*|^ {2}the same .*|\d errors?/gm)).toEqual([
    expect.stringContaining('scc/rejected'),
    '  the same in prod',
    '1 error',
  ]);
});
