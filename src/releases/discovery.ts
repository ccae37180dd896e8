import { compareReleases } from './names.js';
import { releaseOf } from './release.js';
import type { KubernetesApi } from './resources.js';

/**
 * The kinds that a default cluster serves beyond those of `resources`, each with its first release. They count among a
 * chart's capabilities. Those of tech previews, of one platform or of another network plugin than the default are left out.
 */
const MORE_KINDS: readonly [apiVersion: string, kinds: string, first?: string, last?: string][] = [
  ['apiserver.openshift.io/v1', 'APIRequestCount', '4.8'],
  ['authorization.openshift.io/v1', 'ClusterRole ClusterRoleBinding Role RoleBinding RoleBindingRestriction'],
  ['autoscaling.openshift.io/v1', 'ClusterAutoscaler'],
  ['autoscaling.openshift.io/v1beta1', 'MachineAutoscaler'],
  ['cloudcredential.openshift.io/v1', 'CredentialsRequest'],
  ['config.openshift.io/v1', 'APIServer Authentication Build Console DNS FeatureGate Image OAuth OperatorHub'],
  ['config.openshift.io/v1', 'Project Scheduler'],
  ['config.openshift.io/v1', 'ImageContentPolicy', '4.10'],
  ['config.openshift.io/v1', 'Node', '4.11'],
  ['config.openshift.io/v1', 'ImageDigestMirrorSet ImageTagMirrorSet', '4.13'],
  ['config.openshift.io/v1', 'ClusterImagePolicy ImagePolicy', '4.20'],
  ['console.openshift.io/v1', 'ConsoleExternalLogLink'],
  ['console.openshift.io/v1', 'ConsoleSample', '4.14'],
  ['console.openshift.io/v1alpha1', 'ConsolePlugin', '4.7', '4.19'],
  ['controlplane.operator.openshift.io/v1alpha1', 'PodNetworkConnectivityCheck', '4.7'],
  ['gateway.networking.k8s.io/v1', 'Gateway GatewayClass GRPCRoute HTTPRoute', '4.19'],
  ['gateway.networking.k8s.io/v1beta1', 'Gateway GatewayClass HTTPRoute ReferenceGrant', '4.19'],
  ['gateway.networking.k8s.io/v1', 'BackendTLSPolicy', '4.22'],
  ['gateway.networking.k8s.io/v1', 'ListenerSet ReferenceGrant TLSRoute', '4.23'],
  ['helm.openshift.io/v1beta1', 'HelmChartRepository', '4.6'],
  ['helm.openshift.io/v1beta1', 'ProjectHelmChartRepository', '4.10'],
  ['imageregistry.operator.openshift.io/v1', 'Config'],
  ['imageregistry.operator.openshift.io/v1', 'ImagePruner', '4.4'],
  ['ingress.operator.openshift.io/v1', 'DNSRecord'],
  ['k8s.ovn.org/v1', 'EgressFirewall EgressIP EgressQoS', '4.12'],
  ['k8s.ovn.org/v1', 'AdminPolicyBasedExternalRoute EgressService', '4.14'],
  ['k8s.ovn.org/v1', 'ClusterUserDefinedNetwork UserDefinedNetwork', '4.18'],
  ['machine.openshift.io/v1', 'ControlPlaneMachineSet', '4.12'],
  ['machine.openshift.io/v1beta1', 'Machine MachineHealthCheck MachineSet'],
  ['machineconfiguration.openshift.io/v1', 'ControllerConfig'],
  ['metrics.k8s.io/v1beta1', 'NodeMetrics PodMetrics'],
  ['migration.k8s.io/v1alpha1', 'StorageState StorageVersionMigration'],
  ['monitoring.coreos.com/v1', 'ThanosRuler', '4.5'],
  ['monitoring.coreos.com/v1alpha1', 'AlertmanagerConfig', '4.7'],
  ['monitoring.coreos.com/v1beta1', 'AlertmanagerConfig', '4.11'],
  ['monitoring.openshift.io/v1', 'AlertingRule AlertRelabelConfig', '4.14'],
  ['network.operator.openshift.io/v1', 'OperatorPKI'],
  ['network.operator.openshift.io/v1', 'EgressRouter', '4.8'],
  ['olm.operatorframework.io/v1', 'ClusterCatalog ClusterExtension', '4.18'],
  ['operator.openshift.io/v1', 'Authentication Console DNS IngressController Network ServiceCA'],
  ['operator.openshift.io/v1', 'KubeAPIServer KubeControllerManager KubeScheduler'],
  ['operator.openshift.io/v1', 'OpenShiftAPIServer OpenShiftControllerManager'],
  ['operator.openshift.io/v1', 'CSISnapshotController', '4.4'],
  ['operator.openshift.io/v1', 'CloudCredential Config', '4.5'],
  ['operator.openshift.io/v1', 'ClusterCSIDriver Etcd Storage', '4.6'],
  ['operator.openshift.io/v1alpha1', 'ImageContentSourcePolicy'],
  ['operators.coreos.com/v1', 'Operator', '4.6'],
  ['operators.coreos.com/v1', 'OperatorCondition', '4.7'],
  ['operators.coreos.com/v1', 'OLMConfig', '4.10'],
  ['operators.coreos.com/v1alpha2', 'OperatorGroup'],
  ['operators.coreos.com/v2', 'OperatorCondition', '4.8'],
  ['packages.operators.coreos.com/v1', 'PackageManifest'],
  ['performance.openshift.io/v2', 'PerformanceProfile', '4.11'],
  ['policy.networking.k8s.io/v1alpha1', 'AdminNetworkPolicy BaselineAdminNetworkPolicy', '4.16'],
  ['quota.openshift.io/v1', 'AppliedClusterResourceQuota'],
  ['samples.operator.openshift.io/v1', 'Config'],
  ['snapshot.storage.k8s.io/v1', 'VolumeSnapshot VolumeSnapshotClass VolumeSnapshotContent', '4.7'],
  ['snapshot.storage.k8s.io/v1beta1', 'VolumeSnapshot VolumeSnapshotClass VolumeSnapshotContent', '4.4', '4.10'],
  ['tuned.openshift.io/v1', 'Tuned'],
  ['tuned.openshift.io/v1', 'Profile', '4.4'],
  ['whereabouts.cni.cncf.io/v1alpha1', 'IPPool'],
];

/** Every kind that a release's API discovery lists. */
export function discoveredKinds(release: string): { apiVersion: string; kind: string }[] {
  const more = MORE_KINDS.flatMap(([apiVersion, kinds, first = release, last = release]) =>
    compareReleases(first, release) <= 0 && compareReleases(release, last) <= 0
      ? kinds.split(' ').map((kind) => ({ apiVersion, kind }))
      : [],
  );
  return [...releaseOf(release).resources.values(), ...more];
}

/** When OpenShift served a version of a kind that it adds to Kubernetes, if it has since removed that version. */
export function removedPlatformApi(type: { apiVersion: string; kind: string }): KubernetesApi['served'] {
  const [, , first, last] =
    MORE_KINDS.find(([apiVersion, kinds]) => apiVersion === type.apiVersion && kinds.split(' ').includes(type.kind)) ??
    [];
  return first && last ? { first: releaseOf(first).kubernetesMinor, last: releaseOf(last).kubernetesMinor } : undefined;
}

export const hasRemovedVersion = (kind: string): boolean =>
  MORE_KINDS.some(([, kinds, , last]) => last !== undefined && kinds.split(' ').includes(kind));
