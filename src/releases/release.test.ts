import { expect, test } from 'vitest';
import {
  clusterWith,
  controller,
  create,
  inDemo,
  master,
  NO_SCC,
  outcome,
  pod,
  running,
  scc,
  sccOf,
  stored,
} from '../../test/support/cluster.js';
import { compareReleases, parseRelease, RELEASES } from './names.js';
import { releaseOf } from './release.js';
import { SAFE_SYSCTLS, SWITCHES } from './switches.js';

test('the releases run from 4.3 to 5.0, each with its Kubernetes', () => {
  expect(RELEASES).toHaveLength(22);
  expect(['4.3', '4.22', '4.23', '5.0'].map((name) => releaseOf(name).kubernetesMinor)).toEqual([16, 35, 36, 36]);
});

test.each(RELEASES)('%s admits a plain pod and refuses a privileged one', (release) => {
  const cluster = clusterWith([], release);
  const answer = create(cluster, pod(), controller);
  expect(sccOf(answer)).toBe(compareReleases(release, '4.11') < 0 ? 'restricted' : 'restricted-v2');
  expect(stored(answer).spec.containers[0].securityContext.runAsUser).toBe(1000650000);
  expect(outcome(create(cluster, pod(running({ privileged: true })), controller))).toContain(NO_SCC);
});

test.each(RELEASES)('%s accepts its own SCCs', (release) => {
  const cluster = clusterWith([], release);
  for (const entry of releaseOf(release).defaults.sccs) expect(outcome(create(cluster, entry, master))).toBe('allowed');
});

test('every switch names known releases', () => {
  expect(RELEASES).toEqual(expect.arrayContaining([...Object.values(SWITCHES).flat(), ...Object.keys(SAFE_SYSCTLS)]));
});

test.each(['4.23', '5.0'])('%s behaves as 4.22', (release) => {
  expect(releaseOf(release).has).toEqual(releaseOf('4.22').has);
});

test('a release may be written with a patch number or a v', () => {
  expect(['4.18.3', 'v4.18'].map(parseRelease)).toEqual(['4.18', '4.18']);
  expect(() => parseRelease('4.2')).toThrow('unknown OpenShift release "4.2": choose from 4.3 to 5.0');
});

test('an API version is served only by the releases that have it', () => {
  const serves = (release: string) =>
    create(clusterWith([], release), inDemo('batch/v1beta1', 'CronJob', 'c'), master).allowed;
  expect(['4.11', '4.12'].map(serves)).toEqual([true, false]);
});

test.each([
  ['4.5', []],
  ['4.6', ['ephemeral']],
  ['4.17', ['ephemeral']],
  ['4.18', ['ephemeral', 'image']],
])('on %s every volume type includes %j', (release, types) => {
  const { volumes } = stored(create(clusterWith([], release), scc('s'), master));
  expect(['ephemeral', 'image'].filter((type) => volumes.includes(type))).toEqual(types);
});
