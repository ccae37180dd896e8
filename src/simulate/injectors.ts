// Webhooks that add containers to a pod before SCCs judge it. What they add depends on settings that are not in the input.
import { containersOf } from '../k8s/pod.js';
import type { JudgedWorkload, Simulation } from './simulation.js';

/** A label or an annotation, and the values with which it turns an injector on or off. */
interface Switch {
  of: 'pod' | 'namespace';
  in: 'labels' | 'annotations';
  key: string;
  on?: RegExp;
  off?: RegExp;
}

export interface InjectedContainer {
  name: string;
  /** The UID that it has by default; unset if it is left to the SCC. */
  uid?: number;
  capabilities?: readonly string[];
}

export interface Injector {
  name: string;
  /** The repository and the files that the row agrees with. */
  source: string;
  /** The first switch that has a say decides. */
  switches: readonly Switch[];
  skipsHostNetwork?: true;
  containers: readonly InjectedContainer[];
  /** The setting with which OpenShift admits those containers, as an instruction. */
  help: string;
}

const ANY = /./;
const TRUE = { on: /^(?:true|t|1)$/i, off: ANY };
const TRUE_OR_FALSE = { on: /^true$/, off: /^false$/ };
const UNLESS_FALSE = { on: /^(?!false$)./i, off: ANY };
const REDIRECTS = ['NET_ADMIN', 'NET_RAW'];

const annotation = (key: string, values: Pick<Switch, 'on' | 'off'>): Switch => ({
  of: 'pod',
  in: 'annotations',
  key,
  ...values,
});
const label = (key: string, values: Pick<Switch, 'on' | 'off'>): Switch => ({
  ...annotation(key, values),
  in: 'labels',
});
const ofNamespace = (each: Switch): Switch => ({ ...each, of: 'namespace' });
const orOfNamespace = (each: Switch): Switch[] => [each, ofNamespace(each)];

export const INJECTORS: readonly Injector[] = [
  {
    name: 'Istio',
    source: 'istio/istio: pkg/kube/inject/inject.go, and mutatingwebhook.yaml and injection-template.yaml of its chart',
    switches: [
      ofNamespace(label('istio-injection', { off: /^(?!enabled$)/ })),
      label('sidecar.istio.io/inject', TRUE_OR_FALSE),
      annotation('sidecar.istio.io/inject', TRUE_OR_FALSE),
      ofNamespace(label('istio-injection', { on: ANY })),
      ...orOfNamespace(label('istio.io/rev', { on: ANY })),
    ],
    skipsHostNetwork: true,
    containers: [
      { name: 'istio-proxy', uid: 1337 },
      { name: 'istio-init', uid: 0, capabilities: REDIRECTS },
      { name: 'istio-validation', uid: 1337 },
    ],
    help: "install Istio with global.platform=openshift, whose CNI plugin replaces istio-init and whose proxy takes a UID of the namespace's range",
  },
  {
    name: 'Linkerd',
    source: 'linkerd/linkerd2: pkg/inject/report.go, charts/linkerd-control-plane/values.yaml',
    switches: [
      ofNamespace(label('config.linkerd.io/admission-webhooks', { off: /^disabled$/ })),
      ...orOfNamespace(annotation('linkerd.io/inject', { on: /^(?:enabled|ingress)$/, off: ANY })),
    ],
    skipsHostNetwork: true,
    containers: [
      { name: 'linkerd-proxy', uid: 2102 },
      { name: 'linkerd-init', uid: 65534, capabilities: REDIRECTS },
      { name: 'linkerd-network-validator', uid: 65534 },
    ],
    help: "install Linkerd with cniEnabled=true, which replaces linkerd-init, and let the pod's account use the SCC nonroot-v2 for the proxy's own UID (config.linkerd.io/proxy-uid)",
  },
  {
    name: 'Vault',
    source: 'hashicorp/vault-k8s: agent-inject/agent/agent.go and annotations.go',
    switches: [
      annotation('vault.hashicorp.com/agent-inject-status', { off: /^injected$/ }),
      annotation('vault.hashicorp.com/agent-inject', TRUE),
    ],
    containers: [
      { name: 'vault-agent', uid: 100 },
      { name: 'vault-agent-init', uid: 100 },
    ],
    help: 'annotate the pod with vault.hashicorp.com/agent-set-security-context: "false", so that the SCC gives the agent its UID; agent-run-as-same-user fails unless the first container has a runAsUser',
  },
  {
    name: 'Consul',
    source: 'hashicorp/consul-k8s: control-plane/connect-inject/webhook',
    switches: [annotation('consul.hashicorp.com/connect-inject', TRUE)],
    containers: [
      { name: 'consul-dataplane', uid: 5995 },
      { name: 'consul-connect-inject-init', uid: 0, capabilities: ['NET_ADMIN'] },
    ],
    help: 'install Consul with global.openshift.enabled=true and connectInject.cni.enabled=true',
  },
  {
    name: 'Kuma',
    source: 'kumahq/kuma: pkg/plugins/runtime/k8s/webhooks/injector, pkg/config/plugins/runtime/k8s',
    switches: orOfNamespace(label('kuma.io/sidecar-injection', { on: /^(?:enabled|true)$/, off: ANY })),
    containers: [
      { name: 'kuma-sidecar', uid: 5678 },
      { name: 'kuma-init', uid: 0, capabilities: REDIRECTS },
      { name: 'kuma-validation', uid: 5678 },
    ],
    help: "install Kuma with cni.enabled=true, which replaces kuma-init, and let the pod's account use the SCC nonroot-v2 for the proxy's own UID",
  },
  {
    name: 'Dapr',
    source: 'dapr/dapr: pkg/injector/patcher, charts/dapr/README.md',
    switches: [annotation('dapr.io/enabled', { on: /^(?:y|yes|true|t|on|1)$/i })],
    containers: [{ name: 'daprd' }],
    help: 'leave dapr_sidecar_injector.sidecarRunAsUser unset, so that the SCC gives the sidecar its UID',
  },
  {
    name: 'OpenTelemetry',
    source: 'open-telemetry/opentelemetry-operator: pkg/sidecar/annotation.go',
    switches: orOfNamespace(annotation('sidecar.opentelemetry.io/inject', UNLESS_FALSE)),
    containers: [{ name: 'otc-container' }],
    help: "set no runAsUser in the OpenTelemetryCollector's securityContext, so that the SCC gives the sidecar its UID",
  },
  {
    name: "OpenTelemetry's Go instrumentation",
    source: 'open-telemetry/opentelemetry-operator: internal/instrumentation/golang.go',
    switches: orOfNamespace(annotation('instrumentation.opentelemetry.io/inject-go', UNLESS_FALSE)),
    containers: [{ name: 'opentelemetry-auto-instrumentation', uid: 0 }],
    help: "its sidecar is privileged and root, so the pod's account needs an SCC that allows both",
  },
];

/** The injector that gives a container this name. */
export function injectorOf(containerName: string): Injector | undefined {
  return INJECTORS.find(({ containers }) => containers.some(({ name }) => name === containerName));
}

/** The injectors that are asked to add containers to a workload's pod, and have not done so in the input. */
export function pendingInjectors({ state }: Simulation, { pod, ref }: JudgedWorkload): Injector[] {
  const { metadata, spec } = pod.object;
  const holders = { pod: metadata, namespace: state.namespace(ref.namespace)?.metadata };
  const verdictOf = ({ of, in: map, key, on, off }: Switch): boolean | undefined => {
    const value = holders[of]?.[map]?.[key];
    if (value === undefined) return undefined;
    return on?.test(value) ? true : off?.test(value) ? false : undefined;
  };
  const asked = INJECTORS.filter(({ switches }) => switches.map(verdictOf).find((verdict) => verdict !== undefined));
  if (asked.length === 0) return [];
  // The image `auto` only holds the place of a container that Istio fills in.
  const done = containersOf(spec).map(({ container }) => container.image !== 'auto' && injectorOf(container.name));
  return asked.filter((injector) => !(injector.skipsHostNetwork && spec.hostNetwork) && !done.includes(injector));
}
