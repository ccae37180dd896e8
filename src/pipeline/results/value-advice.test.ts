import { describe, expect, it } from 'vitest';
import { chartFiles, checkHere, deploymentText, enterFolderWith, hasProgram } from '../../../test/support/programs.js';
import { renderFixText } from '../../commands/fix/text.js';
import { check, fix } from '../../index.js';
import { renderText } from '../../report/text.js';

const fromValue = (name: string): string =>
  deploymentText(name, 'securityContext:', `  {{- toYaml .Values.${name} | nindent 8 }}`);
const ONE = { 'templates/a.yaml': fromValue('a'), 'values.yaml': 'a: {runAsUser: 7}' };

async function helpFor(files: Record<string, string>): Promise<string[]> {
  enterFolderWith(chartFiles('.', 'c', files));
  return (await checkHere()).rejected.map(({ help }) => help);
}

describe.skipIf(!hasProgram('helm'))('advice on values', () => {
  it('gives no --set that leaves the pod refused', async () => {
    const lines = [
      'securityContext:',
      '  runAsUser: 5',
      '{{- with .Values.group }}',
      '  fsGroup: {{ . }}',
      '{{- end }}',
    ];
    const files = { 'templates/a.yaml': deploymentText('a', ...lines), 'values.yaml': 'group: 7' };
    expect(await helpFor(files)).toEqual([expect.stringMatching(/in the values, see group$/)]);
  });

  it("gives no --set that the chart's schema refuses, and keeps the others", async () => {
    const help = await helpFor({
      ...ONE,
      'templates/b.yaml': fromValue('b'),
      'values.yaml': 'a: {runAsUser: 7}\nb: {runAsUser: 8}',
      'values.schema.json': JSON.stringify({ properties: { a: { required: ['runAsUser'] } } }),
    });
    expect(help).toEqual([expect.stringMatching(/see a.runAsUser$/), expect.stringMatching(/--set b.runAsUser=null$/)]);
  });

  it.each(['{a.runAsUser: null}', 'a.runAsUser=null'])('takes it in sccout.yaml as set: %s', async (set) => {
    enterFolderWith({ ...chartFiles('c', 'c', ONE), 'sccout.yaml': `installs: [{path: c, set: ${set}}]` });
    expect((await check({ config: 'sccout.yaml' })).workloads).toMatchObject([{ admitted: true }]);
  });

  it('names the file that fix wrote, in place of advising fix again', async () => {
    enterFolderWith(chartFiles('c', 'c', ONE));
    await fix({ paths: ['c'], write: true });
    const { rejected, assumptions } = await checkHere();
    expect(rejected[0]?.help).toMatch(/^this is mended already by c\/values-openshift.yaml; give that file/);
    expect(assumptions).toContainEqual(expect.stringMatching(/sccout check .* -f c\/values-openshift.yaml/));
  });

  it('leads with a patch and ends with its script, and names both afterwards', async () => {
    const template = deploymentText('a', 'securityContext: {runAsUser: 5}');
    enterFolderWith(chartFiles('c', 'c', { 'templates/a.yaml': template }));
    const text = renderFixText(await fix({ paths: ['c'], write: true }), { verbose: true });
    expect(text).toMatch(/op: remove[^]*Install and check with:[^]*#!\/bin\/sh/);
    const report = await check({ paths: ['c'] });
    expect(report.findings).toMatchObject([{ mendedBy: ['c/post-render-demo-c'] }]);
    expect(renderText(report)).not.toContain('sccout fix');
  });

  it('does not name a values file that does not help', async () => {
    const [help] = await helpFor({ ...ONE, 'values-openshift.yaml': 'other: 1' });
    expect(help).toMatch(/--set a.runAsUser=null$/);
  });
});
