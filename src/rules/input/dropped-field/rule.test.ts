import { expect, test } from 'vitest';
import { checkObjects, csv, deployment, podSpec, role, scc } from '../../../../test/support/manifests.js';

const withSpec = (fields: object) => ({ ...deployment(), spec: { ...deployment().spec, ...fields } });
const GET_SECRETS = { apiGroups: [''], resources: ['secrets'], verbs: ['get'] };

test.each([
  [
    deployment({ securityContext: { privileged: true } }),
    'privileged: true',
    "move it to a container's securityContext",
  ],
  [deployment({}, { securityContext: { fsGroup: 5 } }), 'fsGroup: 5', "move it to the pod's securityContext"],
  [deployment({}, { hostNetwork: true }), 'hostNetwork: true', "move it to the pod's spec"],
  [deployment({}, { securityContext: { runAsuser: 5 } }), 'runAsuser: 5', 'write runAsUser'],
  [deployment({ serviceaccountName: 'x' }), 'serviceaccountName: x', 'write serviceAccountName'],
  [{ ...deployment(), securityContext: {} }, 'securityContext: {}', "move it to the pod's spec or a container"],
  [withSpec({ securityContext: {} }), 'securityContext: {}', "move it to the pod's spec or a container"],
  [withSpec({ serviceAccountName: 'a' }), 'serviceAccountName: a', "move it to the pod's spec"],
  [withSpec({ template: { spec: podSpec(), securityContext: {} } }), 'securityContext: {}', 'move it'],
  [withSpec({ template: { spec: podSpec(), metadata: { runAsUser: 5 } } }), 'runAsUser: 5', 'move it'],
  [deployment({}, { resources: { securityContext: {} } }), 'securityContext: {}', 'move it'],
  [deployment({}, { ports: [{ containerPort: 8080, privileged: true }] }), 'privileged: true', 'move it'],
  [deployment({}, { runAsUser: 5 }), 'runAsUser: 5', "move it to a container's securityContext"],
  [deployment({}, { securityContext: { capabilities: { privileged: true } } }), 'privileged: true', 'move it'],
  [deployment({}, { securityContext: { capabilities: { dorp: [] } } }), 'dorp: []', 'correct its name'],
  [deployment({ podSecurityContext: {} }), 'podSecurityContext: {}', 'write securityContext'],
  [deployment({}, { securtyContext: {} }), 'securtyContext: {}', 'write securityContext'],
  [deployment({}, { securityContex: {} }), 'securityContex: {}', 'write securityContext'],
  [role([{ ...GET_SECRETS, resourceName: 'a' }]), 'resourceName: a', 'write resourceNames'],
  [role([{ ...GET_SECRETS, resource_names: 'a' }], 'ClusterRole'), 'resource_names: a', 'write resourceNames'],
  [role([{ ...GET_SECRETS, namespace: 'a' }]), 'namespace: a', 'correct its name'],
  [
    csv({
      modes: ['SingleNamespace'],
      strategy: { permissions: [{ serviceAccountName: 'app', rules: [{ ...GET_SECRETS, resourcenames: 'a' }] }] },
    }),
    'resourcenames: a',
    'write resourceNames',
  ],
  [deployment({ securityContext: { ['__proto__']: 5 } }), '__proto__: 5', 'correct its name'],
  [deployment({}, { securityContext: { ['__proto__']: { privileged: true } } }), '__proto__:', 'correct its name'],
  [scc({ allowPrivileged: true }), 'allowPrivileged: true', 'correct its name'],
])('points at a field that would be dropped: %#', async (object, at, help) => {
  expect((await checkObjects([object], { rules: { 'olm/v1-unsupported': 'off' } })).findings).toMatchObject([
    { rule: 'input/dropped-field', at, help: expect.stringContaining(help) },
  ]);
});

test('is silent for sound fields, and for those that admission does not read', async () => {
  const spec = { nodeName: 'a', securityContext: { fsGroupChangePolicy: 'Always', privileged: null } };
  expect((await checkObjects([deployment(spec, { tty: true })])).rules).toEqual([]);
});

test.each([
  [deployment({}, { '\u00A0\u00A0runAsUser': 5 }), 'runAsUser'],
  [deployment({ '\u200BhostNetwork': true }), 'hostNetwork'],
  [deployment({}, { securityContext: { 'privileged\u00A0': true } }), 'privileged'],
  [scc({ '\u2003priority': 1 }), 'priority'],
])('names a special space as the cause: %#', async (object, subject) => {
  expect((await checkObjects([object])).findings).toMatchObject([
    { rule: 'input/dropped-field', subject, label: expect.stringContaining('special space') },
  ]);
});
