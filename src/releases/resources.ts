import { groupOf } from '../k8s/object.js';
import apis from './tables/apis.json' with { type: 'json' };

export interface ApiResource {
  apiVersion: string;
  kind: string;
  group: string;
  resource: string;
  namespaced: boolean;
}

/** A kind of Kubernetes in one API version. */
export interface KubernetesApi extends ApiResource {
  /** The first and last minor version of Kubernetes on which OpenShift serves it. Unset if it is never on by default. */
  served?: { first: number; last: number };
}

/**
 * The kinds that OpenShift 3 served as plain `v1`, in their groups of today. `Kind:plural` spells an irregular plural,
 * and `!` marks cluster scope.
 */
const ONCE_UNGROUPED_KINDS: Readonly<Record<string, string>> = {
  'security.openshift.io/v1': '!SecurityContextConstraints:securitycontextconstraints',
  'route.openshift.io/v1': 'Route',
  'apps.openshift.io/v1': 'DeploymentConfig',
  'build.openshift.io/v1': 'Build BuildConfig',
  'image.openshift.io/v1': '!Image ImageStream ImageStreamImport ImageStreamMapping ImageStreamTag ImageTag',
  'template.openshift.io/v1': 'Template TemplateInstance',
  'project.openshift.io/v1': '!Project !ProjectRequest',
  'user.openshift.io/v1': '!User !Group !Identity:identities',
  'oauth.openshift.io/v1': '!OAuthClient !OAuthAccessToken !OAuthAuthorizeToken',
  'quota.openshift.io/v1': '!ClusterResourceQuota',
};

/** What OpenShift adds to Kubernetes. */
const OPENSHIFT_KINDS: Readonly<Record<string, string>> = {
  ...ONCE_UNGROUPED_KINDS,
  'security.internal.openshift.io/v1': '!RangeAllocation',
  'console.openshift.io/v1':
    '!ConsoleCLIDownload !ConsoleLink !ConsoleNotification !ConsolePlugin !ConsoleQuickStart !ConsoleYAMLSample',
  'config.openshift.io/v1':
    '!ClusterOperator !ClusterVersion !Infrastructure !Ingress:ingresses !Network !Proxy:proxies',
  'machineconfiguration.openshift.io/v1': '!MachineConfig !MachineConfigPool !KubeletConfig !ContainerRuntimeConfig',
  'k8s.cni.cncf.io/v1': 'NetworkAttachmentDefinition:network-attachment-definitions',
  'monitoring.coreos.com/v1': 'Alertmanager PodMonitor Probe Prometheus:prometheuses PrometheusRule ServiceMonitor',
  'operators.coreos.com/v1': 'OperatorGroup',
  'operators.coreos.com/v1alpha1': 'CatalogSource ClusterServiceVersion InstallPlan Subscription',
};

function parseKinds([apiVersion, kinds]: [string, string]): ApiResource[] {
  return kinds.split(' ').map((entry) => {
    const [kind = '', resource = `${kind.toLowerCase()}s`] = entry.replace('!', '').split(':');
    return { apiVersion, kind, group: groupOf(apiVersion), resource, namespaced: !entry.startsWith('!') };
  });
}

export function resourceKey({ apiVersion, kind }: { apiVersion: string; kind: string }): string {
  return `${apiVersion} ${kind}`;
}

/** The API version of today, for a kind that OpenShift 3 served as plain `v1`. */
export function groupedVersionOf(kind: string): string | undefined {
  return Object.entries(ONCE_UNGROUPED_KINDS)
    .flatMap(parseKinds)
    .find((each) => each.kind === kind)?.apiVersion;
}

let parsedApis: KubernetesApi[] | undefined;

/** Every kind that Kubernetes has or had, with the preferred version of each first. */
export function kubernetesApis(): readonly KubernetesApi[] {
  return (parsedApis ??= Object.entries(apis).map(([key, row]): KubernetesApi => {
    const [entry, first, last = Infinity] = row as [string, number?, number?];
    const [[apiVersion = '', kind = ''], [resource = '', scope]] = [key.split(' '), entry.split(' ')];
    const served = first === undefined ? undefined : { first, last };
    return { apiVersion, kind, group: groupOf(apiVersion), resource, namespaced: !scope, served };
  }));
}

/** It is found whether or not any release serves it. */
export function kubernetesApiOf({ apiVersion, kind }: { apiVersion: string; kind: string }): KubernetesApi | undefined {
  return kubernetesApis().find((each) => each.kind === kind && each.apiVersion === apiVersion);
}

export function resourcesOf(kubernetesMinor: number): ReadonlyMap<string, ApiResource> {
  const own = kubernetesApis().flatMap(({ served, ...resource }) =>
    served && served.first <= kubernetesMinor && kubernetesMinor <= served.last ? resource : [],
  );
  const added = Object.entries(OPENSHIFT_KINDS).flatMap(parseKinds);
  return new Map([...own, ...added].map((resource) => [resourceKey(resource), resource]));
}
