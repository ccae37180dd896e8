import { expect, test } from 'vitest';
import { discoveredKinds } from './discovery.js';
import { RELEASES } from './names.js';

test.each([
  ['network.operator.openshift.io/v1', 'OperatorPKI', '4.3'],
  ['tuned.openshift.io/v1', 'Profile', '4.4'],
  ['operators.coreos.com/v1', 'OperatorCondition', '4.7'],
  ['gateway.networking.k8s.io/v1', 'BackendTLSPolicy', '4.22'],
  ['gateway.networking.k8s.io/v1', 'TLSRoute', '4.23'],
])('%s has %s from %s', (apiVersion, kind, first) => {
  const has = (release: string) =>
    discoveredKinds(release).some((each) => each.apiVersion === apiVersion && each.kind === kind);
  expect(RELEASES.find(has)).toBe(first);
});
