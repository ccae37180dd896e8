import { groupOf, type KubeObject } from '../object.js';
import { all, listOf, type Misfits, misfitsOf, type Shape, struct } from '../shape.js';
import { claim, claimSpec, metadata, named, selector, stringMap, strings } from './common.js';
import { podSpec } from './pod.js';

const template = struct({ metadata, spec: podSpec });
const surge = struct({ ...all('int-or-string', 'maxSurge maxUnavailable'), partition: 'int32' });
const strategy = struct({ type: 'string', rollingUpdate: surge });
const replicated = { ...all('int32', 'replicas minReadySeconds revisionHistoryLimit'), selector, template };
const deployment = { ...replicated, paused: 'boolean', progressDeadlineSeconds: 'int32', strategy } as const;

const job = struct({
  ...all('int32', 'parallelism completions backoffLimit backoffLimitPerIndex maxFailedIndexes ttlSecondsAfterFinished'),
  ...all('string', 'completionMode podReplacementPolicy managedBy'),
  ...all('boolean', 'suspend manualSelector'),
  activeDeadlineSeconds: 'integer',
  selector,
  template,
});

const servicePort = struct({
  ...all('string', 'name protocol appProtocol'),
  ...all('int32', 'port nodePort'),
  targetPort: 'int-or-string',
});

const withSpec = (fields: Record<string, Shape>): Record<string, Shape> => ({ spec: struct(fields) });

/** The fields of the kinds that most installs hold, by `<group>/<kind>`. */
const FIELDS: Record<string, Record<string, Shape>> = {
  '/Pod': { spec: podSpec },
  '/PodTemplate': { template },
  '/ReplicationController': withSpec({ ...replicated, selector: stringMap }),
  'apps/Deployment': withSpec(deployment),
  'apps/ReplicaSet': withSpec(replicated),
  'apps/DaemonSet': withSpec({
    ...all('int32', 'minReadySeconds revisionHistoryLimit'),
    selector,
    template,
    updateStrategy: strategy,
  }),
  'apps/StatefulSet': withSpec({
    ...replicated,
    ...all('string', 'serviceName podManagementPolicy'),
    ordinals: struct({ start: 'int32' }),
    persistentVolumeClaimRetentionPolicy: struct(all('string', 'whenDeleted whenScaled')),
    updateStrategy: strategy,
    volumeClaimTemplates: listOf(claim),
  }),
  'apps.openshift.io/DeploymentConfig': withSpec({
    ...replicated,
    ...all('boolean', 'paused test'),
    selector: stringMap,
    strategy: struct({ type: 'string' }),
    triggers: listOf(struct({ type: 'string' })),
  }),
  'batch/Job': { spec: job },
  'batch/CronJob': withSpec({
    ...all('string', 'schedule timeZone concurrencyPolicy'),
    ...all('int32', 'successfulJobsHistoryLimit failedJobsHistoryLimit'),
    jobTemplate: struct({ metadata, spec: job }),
    startingDeadlineSeconds: 'integer',
    suspend: 'boolean',
  }),
  '/ConfigMap': { ...all(stringMap, 'data binaryData'), immutable: 'boolean' },
  '/Secret': { ...all(stringMap, 'data stringData'), immutable: 'boolean', type: 'string' },
  '/ServiceAccount': all(listOf(named), 'secrets imagePullSecrets'),
  '/PersistentVolumeClaim': { spec: claimSpec },
  '/Service': withSpec({
    ...all('string', 'type clusterIP externalName loadBalancerIP loadBalancerClass sessionAffinity ipFamilyPolicy'),
    ...all('string', 'externalTrafficPolicy internalTrafficPolicy trafficDistribution'),
    ...all(strings, 'clusterIPs externalIPs ipFamilies loadBalancerSourceRanges'),
    ...all('boolean', 'publishNotReadyAddresses allocateLoadBalancerNodePorts'),
    healthCheckNodePort: 'int32',
    ports: listOf(servicePort),
    selector: stringMap,
  }),
  'policy/PodDisruptionBudget': withSpec({
    ...all('int-or-string', 'minAvailable maxUnavailable'),
    selector,
    unhealthyPodEvictionPolicy: 'string',
  }),
};

const HEAD = { ...all('string', 'apiVersion kind'), metadata };
const SHAPES = new Map(Object.entries(FIELDS).map(([key, fields]) => [key, struct({ ...HEAD, ...fields })]));

/** Where an object departs from the API's types, in the fields that admission does not read as well. */
export function apiMisfitsOf(object: KubeObject): Misfits | undefined {
  const shape = SHAPES.get(`${groupOf(object.apiVersion)}/${object.kind}`);
  return shape && misfitsOf(object, shape);
}
