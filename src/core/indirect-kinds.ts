import { groupOf } from '../k8s/object.js';
import type { Holds } from './unjudged.js';

/** Kinds that bring pods or rights to a cluster without spelling them out. */
export interface IndirectKinds {
  group: string;
  kinds: readonly string[];
  holds: Holds;
  reason: string;
  help: string;
}

const OPERATOR = {
  holds: 'rights',
  reason: 'it installs an operator, whose pods and roles are not in the input',
  help: "unpack the operator's bundle, and give that folder as a path",
} as const;
const FROM_CATALOG = { ...OPERATOR, help: 'give its catalogue with --with, or its bundle as a path' } as const;
const DEPLOYER = {
  holds: 'rights',
  reason: 'a controller installs what it points at',
  help: 'give the chart or manifests that it points at as a path, with its values and namespace',
} as const;
const POLICY = {
  holds: 'rights',
  reason: 'a controller creates the objects that it describes',
  help: 'save those objects as manifests, and give them as a path',
} as const;
export const POD_HOLDER = {
  holds: 'pods',
  reason: 'a controller makes pods from it',
  help: 'export the workloads that it leads to from a cluster, and give them as a path or with --operands',
} as const;

// prettier-ignore
export const INDIRECT_KINDS: readonly IndirectKinds[] = [
  { group: 'operators.coreos.com', kinds: ['Subscription'], ...FROM_CATALOG },
  { group: 'operators.coreos.com', kinds: ['InstallPlan', 'ClusterServiceVersion'], ...OPERATOR },
  { group: 'olm.operatorframework.io', kinds: ['ClusterExtension'], ...FROM_CATALOG },
  { group: 'pkg.crossplane.io', kinds: ['Provider', 'Function', 'Configuration'], ...DEPLOYER },
  { group: 'helm.crossplane.io', kinds: ['Release'], ...DEPLOYER },
  { group: 'argoproj.io', kinds: ['Application', 'ApplicationSet'], ...DEPLOYER },
  { group: 'helm.toolkit.fluxcd.io', kinds: ['HelmRelease'], ...DEPLOYER },
  { group: 'helm.fluxcd.io', kinds: ['HelmRelease'], ...DEPLOYER },
  { group: 'kustomize.toolkit.fluxcd.io', kinds: ['Kustomization'], ...DEPLOYER },
  { group: 'fluxcd.controlplane.io', kinds: ['FluxInstance', 'ResourceSet'], ...DEPLOYER },
  { group: 'helm.cattle.io', kinds: ['HelmChart'], ...DEPLOYER },
  { group: 'fleet.cattle.io', kinds: ['GitRepo', 'Bundle'], ...DEPLOYER },
  { group: 'kappctrl.k14s.io', kinds: ['App'], ...DEPLOYER },
  { group: 'packaging.carvel.dev', kinds: ['PackageInstall'], ...DEPLOYER },
  { group: 'configsync.gke.io', kinds: ['RootSync', 'RepoSync'], ...DEPLOYER },
  { group: 'addons.cluster.x-k8s.io', kinds: ['ClusterResourceSet', 'HelmChartProxy'], ...DEPLOYER },
  { group: 'apps.open-cluster-management.io', kinds: ['Subscription', 'HelmRelease'], ...DEPLOYER },
  { group: 'policy.open-cluster-management.io', kinds: ['Policy', 'ConfigurationPolicy', 'OperatorPolicy', 'PolicyGenerator'], ...POLICY },
  { group: 'work.open-cluster-management.io', kinds: ['ManifestWork', 'ManifestWorkReplicaSet'], ...POLICY },
  { group: 'hive.openshift.io', kinds: ['SyncSet', 'SelectorSyncSet'], ...POLICY },
  { group: 'template.openshift.io', kinds: ['TemplateInstance'], ...POLICY },
  { group: 'rbacmanager.reactiveops.io', kinds: ['RBACDefinition'], ...POLICY },
  {
    group: 'user.openshift.io', kinds: ['Group'], holds: 'rights',
    reason: 'its members get whatever the cluster binds to that group',
    help: 'ask "sccout can-i --list --as-group GROUP --cluster SNAPSHOT", and leave the file out with --exclude',
  },
  { group: 'operators.coreos.com', kinds: ['CatalogSource'], ...POD_HOLDER },
  { group: 'kubevirt.io', kinds: ['VirtualMachine', 'VirtualMachineInstance'], ...POD_HOLDER },
];

const BY_TYPE = new Map(INDIRECT_KINDS.flatMap((row) => row.kinds.map((kind) => [`${row.group}/${kind}`, row])));

/** Whether it has OLM install a bundle from a catalogue. */
export const asksForBundle = (object: { apiVersion: string; kind: string }): boolean =>
  indirectKindOf(object)?.help === FROM_CATALOG.help;

export function indirectKindOf({ apiVersion, kind }: { apiVersion: string; kind: string }): IndirectKinds | undefined {
  return BY_TYPE.get(`${groupOf(apiVersion)}/${kind}`);
}
