import { createCluster } from '../dist/index.js';
import { admitted, mixed, namespace, refused } from './pods.mjs';
import { cpuSeconds, print, rateOf, whole } from './timing.mjs';

const RBAC = 'rbac.authorization.k8s.io';

function benchDecisions() {
  const cluster = createCluster({ objects: [namespace] });
  const allows = (request) => cluster.admit(request).allowed;
  if (!admitted.every(allows) || refused.some(allows)) throw new Error('a pod did not get its expected verdict');

  console.log('Pod creations against the default SCCs, on one core');
  for (const [label, requests] of Object.entries({ 'three admitted to one refused': mixed, admitted, refused })) {
    const rate = rateOf((index) => cluster.admit(requests[index % requests.length]), 12_000);
    print(label, `${whole(rate)} decisions a second`);
  }
}

function accountWithBinding(name, role) {
  const metadata = { namespace: 'demo', name };
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    {
      apiVersion: `${RBAC}/v1`,
      kind: 'RoleBinding',
      metadata,
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role },
      subjects: [{ kind: 'ServiceAccount', name }],
    },
  ];
}

/** As a webhook sees a namespace grow: each change is followed by a decision that depends on it. */
function grow(accounts) {
  const cluster = createCluster({ objects: [namespace] });
  const [request] = admitted;
  for (let index = 0; index < accounts; index++) {
    const serviceAccountName = `account-${index}`;
    const role = index % 2 ? 'edit' : 'system:openshift:scc:nonroot-v2';
    for (const object of accountWithBinding(serviceAccountName, role)) cluster.apply(object);
    cluster.admit({ ...request, object: { ...request.object, spec: { ...request.object.spec, serviceAccountName } } });
  }
}

function benchState() {
  console.log('Cluster state');
  print('createCluster', `${whole(rateOf(() => createCluster({ objects: [namespace] }), 1000))} a second`);
  const firstDecision = () => createCluster({ objects: [namespace] }).admit(admitted[0]);
  print('createCluster and its first decision', `${whole(rateOf(firstDecision, 1000))} a second`);
  grow(2500);
  for (const accounts of [2500, 10_000]) {
    const seconds = cpuSeconds(() => grow(accounts));
    print(`${whole(accounts)} accounts, bindings and pods in one namespace`, `${seconds.toFixed(2)} s`);
  }
}

export function benchEngine() {
  benchDecisions();
  benchState();
}
