// What the OpenShift Pipelines operator (tektoncd/operator) sets up for the pods of tasks.
import type { ClusterState } from '../../admission/state/cluster-state.js';
import { RBAC_API_VERSION, RBAC_GROUP } from '../../k8s/rbac.js';
import { SCC_KIND } from '../../k8s/scc.js';
import { addOnKindOf } from '../../k8s/workload.js';
import type { JudgedWorkload } from '../simulation.js';

/** A run that names no account gets this one. */
export const PIPELINE_ACCOUNT = 'pipeline';
export const PIPELINES_SCC = 'pipelines-scc';

/** Every run in a namespace shares that account, so a grant to it reaches them all. */
export const runsAsPipeline = ({ account, manifest }: JudgedWorkload): boolean =>
  account === PIPELINE_ACCOUNT && addOnKindOf(manifest.object)?.addOn === 'tekton';

const SCC = {
  apiVersion: 'security.openshift.io/v1',
  kind: SCC_KIND,
  metadata: { name: PIPELINES_SCC },
  priority: 10,
  allowPrivilegeEscalation: false,
  allowedCapabilities: ['SETFCAP'],
  requiredDropCapabilities: ['MKNOD'],
  runAsUser: { type: 'RunAsAny' },
  seLinuxContext: { type: 'MustRunAs' },
  fsGroup: { type: 'MustRunAs' },
  supplementalGroups: { type: 'RunAsAny' },
  volumes: ['configMap', 'csi', 'downwardAPI', 'emptyDir', 'ephemeral', 'persistentVolumeClaim', 'projected', 'secret'],
};

/** Names the SCC that `pipeline` gets in one namespace. */
const SCC_ANNOTATION = 'operator.tekton.dev/scc';

const PASSED_OVER = /^(?:openshift|kube)-|^(?:open-cluster-management-agent(?:-addon)?|dedicated-admin)$/;

export const isServedByPipelines = (namespace: string): boolean => !PASSED_OVER.test(namespace);

/** Gives a namespace the account and its SCC, unless the cluster is known to have them. */
export function setUpPipelines(state: ClusterState, namespace: string): void {
  if (state.account(namespace, PIPELINE_ACCOUNT)) return;
  if (!state.sccs.get(PIPELINES_SCC)) state.put(SCC);
  const scc = state.namespace(namespace)?.metadata.annotations?.[SCC_ANNOTATION] || PIPELINES_SCC;
  const role = 'pipelines-scc-role';
  state.put({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name: PIPELINE_ACCOUNT } });
  state.put({
    apiVersion: RBAC_API_VERSION,
    kind: 'Role',
    metadata: { namespace, name: role },
    rules: [
      {
        verbs: ['use'],
        apiGroups: ['security.openshift.io'],
        resources: ['securitycontextconstraints'],
        resourceNames: [scc],
      },
    ],
  });
  state.put({
    apiVersion: RBAC_API_VERSION,
    kind: 'RoleBinding',
    metadata: { namespace, name: 'pipelines-scc-rolebinding' },
    roleRef: { apiGroup: RBAC_GROUP, kind: 'Role', name: role },
    subjects: [{ kind: 'ServiceAccount', name: PIPELINE_ACCOUNT, namespace }],
  });
}
