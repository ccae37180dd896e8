// The accounts that the OpenShift GitOps operator (argoproj-labs/argocd-operator) creates, which sync hooks often run as.
import type { ClusterState } from '../../admission/state/cluster-state.js';
import type { Manifest } from '../../core/manifest.js';
import { isKind, nameOf } from '../../k8s/object.js';
import { accountOf } from '../../k8s/pod.js';
import { templateOf } from '../../k8s/workload.js';

/** The name and the namespace of the instance that the operator creates by itself. */
const DEFAULT_INSTANCE = 'openshift-gitops';

/** An account, and the role that goes with it, is named for its instance and its component. */
export const OF_ARGO_INSTANCE =
  /^(.+)-(?:argocd-(?:application-controller|server|dex-server)|applicationset-controller)$/;

/** Creates those of the accounts that workloads run as. */
export function setUpGitOps(state: ClusterState, manifests: readonly Manifest[], existing: readonly Manifest[]): void {
  for (const { object: workload } of manifests) {
    const spec = templateOf(workload)?.spec;
    const [name, instance] = (spec && OF_ARGO_INSTANCE.exec(accountOf(spec))) ?? [];
    const { namespace } = workload.metadata;
    if (!name || !namespace || state.account(namespace, name)) continue;
    const isDeclared = [...manifests, ...existing].some(
      ({ object }) =>
        isKind(object, 'argoproj.io', 'ArgoCD') &&
        nameOf(object) === instance &&
        (object.metadata.namespace ?? namespace) === namespace,
    );
    if (isDeclared || (instance === DEFAULT_INSTANCE && namespace === DEFAULT_INSTANCE))
      state.put({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name } });
  }
}
