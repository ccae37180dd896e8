import { expect, test } from 'vitest';
import { parseReleases, RELEASES, releasesInWords } from '../src/releases/names.js';
import { sccout } from './support/files.js';
import { account, checkObjects, deployment, stockGrant, yamlOf } from './support/manifests.js';

const ESCALATES = { securityContext: { allowPrivilegeEscalation: true } };
const plain = deployment({}, {}, { name: 'plain' });
const fixed = deployment({}, { securityContext: { runAsUser: 5 } }, { name: 'fixed' });
const escalates = deployment({}, ESCALATES, { name: 'sudo' });
const printed = (objects: unknown[], ...flags: string[]) =>
  sccout(['check', '-', ...flags], { input: yamlOf(...objects) }).stdout;
const UPGRADED = 'A cluster that was upgraded from 4.10 or earlier still lets everyone use restricted.';

test('releases may be given as a range, or as all', () => {
  for (const range of ['4.9-4.11', 'v4.9..v4.11', '4.11 - 4.9'])
    expect(parseReleases(range)).toEqual(['4.9', '4.10', '4.11']);
  expect(parseReleases('all')).toEqual(RELEASES);
  expect(parseReleases('4.18.3')).toEqual(['4.18']);
  expect(() => parseReleases('4.18-4.99')).toThrow('unknown OpenShift release "4.99"');
  expect(() => parseReleases('4.18-')).toThrow('unknown OpenShift release "4.18-"');
  expect(releasesInWords(['4.6', '4.9', '4.10', '4.11', '4.12', '4.14'])).toBe('4.6, 4.9 to 4.12 and 4.14');
});

test('the report leads with the verdicts and SCCs that change', () => {
  expect(printed([plain, fixed, escalates], '--openshift', '4.10,4.22').split('\n\n')[0]).toBe(
    [
      'What changes between the releases:',
      '  4.10 to 4.22  restricted → refused for Deployment/sudo',
      '  4.10 to 4.22  restricted → restricted-v2 for Deployment/plain',
      `  ${UPGRADED} There, Deployment/sudo gets restricted in place of a refusal on 4.22.`,
    ].join('\n'),
  );
});

test('it names the release at which a finding goes, and releases that agree share a column', () => {
  const text = printed(
    [deployment({ serviceAccountName: 'app' }), account(), stockGrant('nonroot-v2')],
    '--openshift=all',
  );
  expect(text).toMatch(/^ {2}4\.10 to 4\.11 {2}no more note rbac\/missing-role: /m);
  expect(text).toMatch(/^WORKLOAD +NAMESPACE +4\.3-4\.10 +4\.11-5\.0$/m);
});

test('it says so where nothing changes', () => {
  expect(printed([fixed], '--openshift', '4.18-4.22')).toContain(
    'Nothing: OpenShift 4.18 to 4.22 give the same verdicts, SCCs and findings.',
  );
});

test.each(['markdown', 'html'])('%s has the changes before the findings', (format) => {
  const text = printed([fixed, escalates], '--openshift', '4.10,4.22', '--format', format);
  const places = ['What changes between the releases', 'refused for', UPGRADED, 'gets no pods'].map((words) =>
    text.indexOf(words),
  );
  expect(places).not.toContain(-1);
  expect(places).toEqual(places.toSorted((a, b) => a - b));
});

test("a finding that differs only in an SCC's name is one, and keeps its fingerprint", async () => {
  const [all, one] = [await checkObjects([fixed], { release: 'all' }), await checkObjects([fixed])];
  expect(all.findings).toMatchObject([{ releases: RELEASES, fingerprint: one.findings[0].fingerprint }]);
  expect(all.findings[0].label).toMatch(/^restricted-v2 \(restricted on 4\.3 to 4\.10\) allows only/);
});

test('what only an older release objects to is not lost in the merged finding', async () => {
  const securityContext = { runAsUser: 5, capabilities: { add: ['NET_BIND_SERVICE'] } };
  const objects = [deployment({ hostNetwork: true }, { securityContext })];
  const { findings } = await checkObjects(objects, { release: '4.10,4.22' });
  expect(findings).toHaveLength(1);
  expect(findings[0].related.map(({ message }) => message)).toContain(
    'on 4.10, restricted does not allow adding NET_BIND_SERVICE',
  );
});

test('only the workloads that an upgraded cluster treats otherwise are marked', async () => {
  const granted = deployment({ serviceAccountName: 'app' }, ESCALATES, { name: 'granted' });
  const pinned = deployment({}, ESCALATES, {
    name: 'pinned',
    annotations: { 'openshift.io/required-scc': 'restricted-v2' },
  });
  const { workloads } = await checkObjects([
    plain,
    fixed,
    escalates,
    granted,
    pinned,
    account(),
    stockGrant('privileged'),
  ]);
  expect(workloads.filter(({ ifUpgraded }) => ifUpgraded)).toMatchObject([
    { name: 'sudo', admitted: false, ifUpgraded: { admitted: true, scc: 'restricted' } },
    { name: 'granted', scc: 'privileged', ifUpgraded: { admitted: true, scc: 'restricted' } },
  ]);
});

test('a report on one release says one line on an upgraded cluster, and only if that differs', () => {
  expect(printed([plain, fixed])).not.toMatch(/upgraded|What changes/);
  expect(printed([escalates], '--openshift', '4.10')).not.toContain('upgraded');
  expect(printed([escalates])).toContain(
    `\n${UPGRADED} There, Deployment/sudo gets restricted in place of a refusal.\n`,
  );
});
