import { expect, test } from 'vitest';
import { auditBundle, checkBundle, findingsBy, object } from '../../../../test/support/bundles.js';
import { csv, stockGrant, yamlOf } from '../../../../test/support/manifests.js';

const found = findingsBy('olm/ignored-manifest');
const [settings, grant] = [object('ConfigMap'), stockGrant('anyuid')];
const needsGrant = { 'manifests/csv.yaml': csv({ pod: { securityContext: { runAsUser: 0 } } }) };
const isAdmitted = async (files, options = {}) =>
  (await checkBundle({ ...needsGrant, ...files }, options)).workloads[0].admitted;

test.each([
  ['a later document', 'x.yaml', yamlOf(settings, grant), /^warning manifests\/x.yaml:7 OLM reads only the first/],
  ['a JSON stream', 'x.json', JSON.stringify(settings) + JSON.stringify(grant), /^warning .* only the first/],
  ['a subfolder', 'rbac/x.yaml', yamlOf(grant), /^error manifests\/rbac\/x.yaml:2 .* subfolder/],
  ['a subfolder named like tests', 'tests/x.yaml', yamlOf(grant), /^error .* subfolder/],
  ['comments above a separator', 'x.yaml', `# Licence\n---\n${yamlOf(grant)}`, /^error manifests\/x.yaml:4 /],
  ['the same with CRLF', 'x.yaml', `---\n\n---\n${yamlOf(grant)}`.replaceAll('\n', '\r\n'), /^error .* only comments/],
])('a grant in %s admits nothing, and an audit names it', async (_, name, text, finding) => {
  const files = { [`manifests/${name}`]: text };
  expect(await found(files)).toEqual([expect.stringMatching(finding)]);
  expect(await isAdmitted(files)).toBe(false);
  expect((await auditBundle(files)).unjudged).toMatchObject([{ object: { kind: grant.kind }, holds: 'rights' }]);
});

test.each([
  ['x.yaml', `---\n# Licence\n${yamlOf(grant)}---\n# The end\n`],
  ['x.yaml', `\uFEFF--- # Licence\r\n${yamlOf(grant)}`],
  ['x.json', `\n\n${JSON.stringify(grant)}`],
  ['x.txt', yamlOf(grant)],
  ['x', yamlOf(grant)],
])('OLM reads the one object of %s', async (name, text) => {
  const files = { [`manifests/${name}`]: text };
  expect(await found(files)).toEqual([]);
  expect(await isAdmitted(files)).toBe(true);
});

test('a hidden file is installed, though the catalogue lacks it', async () => {
  const files = { 'manifests/.x.yaml': grant };
  expect(await found(files)).toEqual([expect.stringMatching(/^warning .* starts with a dot/)]);
  expect(await isAdmitted(files)).toBe(true);
});

test('an object without a kind is named', async () => {
  expect(await found({ 'manifests/x.yaml': { ...settings, kind: undefined } })).toEqual([
    'warning manifests/x.yaml:1 the object has no kind, so OLM passes over the file',
  ]);
});

test('files that are no manifests matter only to OLM v1', async () => {
  const files = { 'manifests/.gitkeep': '', 'manifests/.DS_Store': '\0\0', 'manifests/README.md': 'See: a: b\n' };
  expect(await checkBundle(files)).toMatchObject({
    findings: [{ rule: 'olm/v1-unsupported', severity: 'note' }],
    complete: true,
  });
});

test('a bundle that its build takes from a subfolder is judged whole, and says so', async () => {
  const report = await checkBundle({
    'manifests/csv.yaml': null,
    'manifests/stable/csv.yaml': needsGrant['manifests/csv.yaml'],
    'manifests/stable/grant.yaml': grant,
  });
  expect(report).toMatchObject({ findings: [], workloads: [{ admitted: true }] });
  expect(report.assumptions).toContainEqual(expect.stringContaining('put together by its build'));
});

test("the image references of OpenShift's build are no part of the bundle", async () => {
  const files = { 'manifests/image-references': object('ImageStream', 'image.openshift.io/v1') };
  expect((await checkBundle(files)).findings).toEqual([]);
});

test('OLM v1 reads every document', async () => {
  const files = { 'manifests/x.yaml': [settings, grant] };
  expect(await found(files, { olm: 'v1' })).toEqual([]);
  expect(await isAdmitted(files, { olm: 'v1' })).toBe(true);
});
