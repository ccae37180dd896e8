// The fields whose values may be shown. Nothing tells a secret from other text, so every other value counts as one.
import type { FieldPath } from '../k8s/field-path.js';

/** By the key that holds them, or under any key if that is `*`. A list counts as its items. */
const HARMLESS: Readonly<Record<string, string>> = {
  '*': `apiVersion kind namespace complianceType
    runAsUser runAsGroup fsGroup fsGroupChangePolicy supplementalGroups supplementalGroupsPolicy procMount
    serviceAccount serviceAccountName priorityClassName runtimeClassName schedulerName nodeName dnsPolicy restartPolicy
    terminationGracePeriodSeconds activeDeadlineSeconds terminationMessagePath terminationMessagePolicy
    image imagePullPolicy pullPolicy workingDir containerPort hostPort port targetPort protocol
    mountPath subPath mountPropagation claimName secretName defaultMode sizeLimit medium storageClassName accessModes
    replicas replicaCount revisionHistoryLimit minReadySeconds backoffLimit podManagementPolicy serviceName schedule
    initialDelaySeconds periodSeconds timeoutSeconds failureThreshold successThreshold topologyKey
    apiGroup apiGroups resources resourceNames verbs nonResourceURLs
    allowedCapabilities defaultAddCapabilities requiredDropCapabilities seccompProfiles allowedUnsafeSysctls
    forbiddenSysctls priority volumes uidRangeMin uidRangeMax
    namePrefix nameSuffix bases components patchesStrategicMerge transformers newName newTag`,
  metadata: 'name generateName creationTimestamp',
  spec: 'group ingressClassName policyTypes',
  backend: 'servicePort',
  service: 'name',
  port: 'name number',
  paths: 'pathType',
  labels: 'app name component tier release version control-plane k8s-app',
  matchLabels: 'app name component tier release version control-plane k8s-app',
  selector: 'app name component tier release version control-plane k8s-app',
  containers: 'name',
  initContainers: 'name',
  ephemeralContainers: 'name',
  deployments: 'name',
  env: 'name',
  ports: 'name',
  volumes: 'name',
  volumeMounts: 'name',
  imagePullSecrets: 'name',
  serviceAccount: 'name',
  configMap: 'name',
  configMapRef: 'name',
  secretRef: 'name',
  configMapKeyRef: 'name key',
  secretKeyRef: 'name key',
  fieldRef: 'fieldPath',
  hostPath: 'path type',
  csi: 'driver',
  httpGet: 'path scheme',
  limits: 'cpu memory ephemeral-storage',
  requests: 'cpu memory ephemeral-storage storage',
  tolerations: 'key operator effect',
  matchExpressions: 'key operator',
  strategy: 'type',
  updateStrategy: 'type',
  installModes: 'type',
  install: 'strategy',
  capabilities: 'add drop',
  sysctls: 'name value',
  seccompProfile: 'type localhostProfile',
  appArmorProfile: 'type localhostProfile',
  seLinuxOptions: 'user role type level',
  seLinuxContext: 'type',
  runAsUser: 'type uid',
  fsGroup: 'type',
  supplementalGroups: 'type',
  ranges: 'min max',
  subjects: 'name',
  roleRef: 'name',
  image: 'registry repository tag digest',
  openshift: 'adaptSecurityContext',
  patches: 'path',
  patchesJson6902: 'path',
  target: 'group version name',
  images: 'name',
};

/** Labels and annotations that Kubernetes, OpenShift and Helm define. */
const WELL_KNOWN_KEY =
  /^(?:(?:app|pod-security)\.kubernetes\.io\/[a-z-]+|kubernetes\.io\/(?:os|arch)|helm\.sh\/(?:chart|hook[a-z-]*)|openshift\.io\/(?:required-scc|sa\.scc\.[a-z-]+)|kubectl\.kubernetes\.io\/default-container|(?:container\.)?(?:seccomp|apparmor)\.security\.\w+\.kubernetes\.io\/[\w-]+)$/;
/** An SCC's users and groups. */
const SYSTEM_NAME = /^system:[\w:.-]+$/;
/** What is below these is named by its author, whatever the name. */
const FREE_FORM = new Set<unknown>(['data', 'stringData', 'binaryData', 'secretGenerator']);
/** A name, number or path, or an image with its digest. It leaves no room for a URL, or for a password before an `@`. */
const PLAIN_FORM = /^(?!.*:\/\/)[\w./:*,+~-]*(?:@sha\d+:[\da-f]+)?$/;

const FIELDS = new Set(
  Object.entries(HARMLESS).flatMap(([holder, keys]) => keys.split(/\s+/).map((key) => `${holder} ${key}`)),
);

/** Takes the path of a scalar from the root of its document, and the scalar as text. */
export function isHarmless(path: FieldPath, value: string): boolean {
  if (/^(?:true|false|null|~|)$/i.test(value)) return true;
  const keys = path.filter((step) => typeof step === 'string');
  const [key = '', holder = ''] = [keys.at(-1), keys.at(-2)];
  if (keys.some((each) => FREE_FORM.has(each)) || !PLAIN_FORM.test(value)) return false;
  return (
    FIELDS.has(`* ${key}`) ||
    FIELDS.has(`${holder} ${key}`) ||
    WELL_KNOWN_KEY.test(key) ||
    (['users', 'groups'].includes(key) && SYSTEM_NAME.test(value))
  );
}
