import { expect, test } from 'vitest';
import { compareVersions, versionTest } from './version-range.js';

const VERSIONS = ['0.1.0', '0.2.0', '1.2.0', '1.2.5+0.1', '1.10.0', '2.0.0-rc.1', '2.0.0'];

test('versions are ordered by their numbers, with a prerelease before its release', () => {
  expect([...VERSIONS].reverse().sort(compareVersions)).toEqual(VERSIONS);
});

test.each([
  ['1.2.0', ['1.2.0']],
  ['1.2.x', ['1.2.0', '1.2.5+0.1']],
  ['~1.2.1', ['1.2.5+0.1']],
  ['^1.2.1', ['1.2.5+0.1', '1.10.0']],
  ['^0.1', ['0.1.0']],
  ['>1.2, <= 2', ['1.10.0', '2.0.0']],
  ['>=1 !=1.2 <2 || 0.2', ['0.2.0', '1.10.0']],
  ['2.0.0-rc.1', ['2.0.0-rc.1']],
])('%s', (range, expected) => expect(VERSIONS.filter(versionTest(range)!)).toEqual(expected));

test.each(['>=2.0.0-rc.0', 'latest', '1 ||'])('%s is not read', (range) => expect(versionTest(range)).toBeUndefined());
