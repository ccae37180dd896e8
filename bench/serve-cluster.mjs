// The large cluster that the webhook is measured on.
import { inParallel } from '../test/cluster/support/in-parallel.mjs';
import { binding, namespaceNamed } from '../test/cluster/support/objects.mjs';

export const NAMESPACES = Array.from({ length: 5000 }, (_, index) => `team-${index}`);
export const BINDINGS = 20_000;

const account = (namespace, name) => ({ kind: 'ServiceAccount', namespace, name });
const grant = (scc) => `system:openshift:scc:${scc}`;

/** An account beside the default one, and on average 3.4 RoleBindings and 0.6 ClusterRoleBindings. Some of each grant SCCs. */
function objectsOf(namespace, index) {
  const [plain, operator] = [account(namespace, 'default'), account(namespace, 'operator')];
  const local = (name, role, subject) => binding({ namespace, name }, role, subject);
  const global = (role) => binding({ name: `${namespace}-operator` }, role, operator);
  const fourth = [
    local('scc', grant('nonroot-v2'), plain),
    local('scc', grant('anyuid'), operator),
    global(grant('privileged')),
    global('view'),
    global('system:auth-delegator'),
  ];
  return [
    namespaceNamed(namespace),
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name: operator.name } },
    local('admin', 'admin', { kind: 'User', name: `owner-${index}` }),
    local('view', 'view', { kind: 'Group', name: `system:serviceaccounts:${namespace}` }),
    local('edit', 'edit', operator),
    fourth[index % fourth.length],
  ];
}

export async function fillCluster(plane) {
  await inParallel(NAMESPACES, 16, async (namespace, index) => {
    for (const object of objectsOf(namespace, index))
      await plane.must('POST', await plane.collectionOf(object), object);
  });
}
