import { expect, test } from 'vitest';
import { checkBundle, findingsBy } from '../../../../test/support/bundles.js';
import { csv } from '../../../../test/support/manifests.js';

const found = findingsBy('olm/blocks-upgrade');
const annotated = (text: string) => ({ 'manifests/csv.yaml': csv({ annotations: { 'olm.properties': text } }) });
const inCsv = (json: string) => annotated(`[{"type": "olm.maxOpenShiftVersion", "value": ${json}}]`);
const inFile = (yaml: string) => ({
  'metadata/properties.yaml': `properties:\n  - type: olm.maxOpenShiftVersion\n    value: ${yaml}\n`,
});
const severities = async (files, release: string, options = {}) =>
  (await found(files, { release: [release], ...options })).map((text) => text.split(' ')[0]).join();

test.each([
  ['"4.18"', '4.17', ''],
  ['"4.18"', '4.18', 'warning'],
  ['"4.18"', '4.22', 'warning'],
  ['4.20', '4.19', ''],
  ['"v4.20.0"', '4.19', ''],
  ['"4.23"', '4.22', ''],
  ['"4.23"', '5.0', 'warning'],
  ['"5.0"', '4.23', 'warning'],
  ['"5.1"', '4.23', ''],
  ['"4.6"', '4.7', ''],
  ['"${NEWEST}"', '4.12', ''],
  ['"4.18.2"', '4.12', 'error'],
  ['"4.x"', '4.12', 'error'],
  ['""', '4.12', 'error'],
  ['null', '4.12', 'error'],
])('%s on %s gives "%s"', async (json, release, severity) => {
  expect(await severities(inCsv(json), release)).toBe(severity);
});

test('OLM v1 takes only two numbers', async () => {
  expect(await severities(inCsv('"v4.20"'), '4.19', { olm: 'v1' })).toBe('error');
  expect(await severities(inCsv('"4.20"'), '4.19', { olm: 'v1' })).toBe('');
});

test('properties.yaml counts, where a number loses its last zero', async () => {
  expect(await severities(inFile('"4.20"'), '4.18')).toBe('');
  expect((await checkBundle(inFile('4.20'), { release: ['4.18'] })).findings).toMatchObject([
    { line: 3, label: 'its olm.maxOpenShiftVersion is 4.2', help: expect.stringContaining('quotes') },
  ]);
});

test('both places may give the very same value, and no other', async () => {
  expect(await severities({ ...inCsv('"4.19"'), ...inFile('"4.19"') }, '4.18')).toBe('');
  expect(await severities({ ...inCsv('"4.19"'), ...inFile('4.19') }, '4.18')).toBe('error');
});

test('an annotation that is no JSON list holds nothing back', async () => {
  expect(await found(annotated('{"type": "olm.maxOpenShiftVersion", "value": "4.8"}'))).toEqual([
    expect.stringMatching(/^warning .* no JSON list/),
  ]);
});

test('the limit is said once, with the releases that it holds back', async () => {
  expect((await checkBundle(inCsv('"4.18"'), { release: ['4.16', '4.18', '4.22'] })).findings).toMatchObject([
    { rule: 'olm/blocks-upgrade', releases: ['4.18', '4.22'] },
  ]);
});

test('an annotation of its own is never seen, which matters only without the property', async () => {
  const own = { 'manifests/csv.yaml': csv({ annotations: { 'olm.maxOpenShiftVersion': '4.18' } }) };
  expect(await found(own)).toEqual([expect.stringContaining('means nothing as an annotation')]);
  expect(await severities({ ...own, ...inFile('"4.18"') }, '4.17')).toBe('');
});
