import { listed } from '../../../core/phrases.js';
import { valueAt } from '../../../k8s/field-path.js';
import { isRecord, type KubeObject } from '../../../k8s/object.js';
import { oldIngress } from './old-ingress.js';
import type { Step } from './step.js';

/** What else an object must change to keep its meaning in the stable version. It is empty where nothing must. */
type Migration = (object: KubeObject) => (Step | string | false)[];

const at = (value: unknown, path: string): unknown => valueAt(value, path.split('.'));
const has = (value: unknown, path: string): boolean => (at(value, path) ?? undefined) !== undefined;
const isFilled = (value: unknown): boolean => Object.keys(value ?? {}).length > 0;

function budget(object: KubeObject): (string | false)[] {
  const selector = at(object, 'spec.selector');
  const isEmpty = isRecord(selector) && !Object.values(selector).some(isFilled);
  return [isEmpty && 'fill in or remove its empty selector, which matched no pod and would match all'];
}

function workload(object: KubeObject): ReturnType<Migration> {
  const { apiVersion, kind } = object;
  const hadLooserRollout = kind === 'Deployment' && apiVersion === 'extensions/v1beta1';
  const limits = ['maxSurge', 'maxUnavailable'].filter((key) => !has(object, `spec.strategy.rollingUpdate.${key}`));
  const labels = at(object, 'spec.template.metadata.labels');
  return [
    !has(object, 'spec.selector') && {
      help: "add spec.selector, with the template's labels",
      rewrites: isFilled(labels) ? [[['spec', 'selector'], { matchLabels: labels }]] : undefined,
    },
    ...['rollbackTo', 'templateGeneration'].map((key) => has(object, `spec.${key}`) && `remove spec.${key}`),
    hadLooserRollout &&
      at(object, 'spec.strategy.type') !== 'Recreate' &&
      limits.length > 0 && {
        help: `set the rolling update's ${listed(limits)}, whose default goes from 1 to 25%`,
        rewrites: limits.map((key) => [['spec', 'strategy', 'rollingUpdate', key], 1]),
      },
    ['DaemonSet', 'StatefulSet'].includes(kind) &&
      !has(object, 'spec.updateStrategy.type') && {
        help: 'set spec.updateStrategy.type, whose default goes from OnDelete to RollingUpdate',
        // With rollingUpdate and no type, it is unclear which was meant.
        rewrites: isFilled(at(object, 'spec.updateStrategy'))
          ? undefined
          : [[['spec', 'updateStrategy', 'type'], 'OnDelete']],
      },
  ];
}

function webhooks(object: KubeObject): (string | false)[] {
  const all: unknown[] = Array.isArray(object['webhooks']) ? object['webhooks'] : [];
  const lacking = (key: string): boolean => all.some((webhook) => !has(webhook, key));
  const defaults = Object.entries({ failurePolicy: 'Ignore', matchPolicy: 'Exact', timeoutSeconds: 30 })
    .filter(([key]) => lacking(key))
    .map(([key, value]) => `${key}: ${value}`);
  return [
    lacking('admissionReviewVersions') && 'add admissionReviewVersions',
    all.some((webhook) => !String(at(webhook, 'sideEffects')).startsWith('None')) &&
      'set sideEffects to None or NoneOnDryRun',
    new Set(all.map((webhook) => at(webhook, 'name'))).size < all.length && 'give each webhook its own name',
    defaults.length > 0 && `to keep the old defaults, set ${listed(defaults)}`,
  ];
}

function definition(object: KubeObject): (string | false)[] {
  const moved = ['version', 'validation', 'subresources', 'additionalPrinterColumns'].filter((key) =>
    has(object, `spec.${key}`),
  );
  return [
    moved.length > 0 && `move ${listed(moved, 4)} into spec.versions`,
    'give each version a structural schema.openAPIV3Schema, since fields that it lacks are pruned',
  ];
}

/**
 * By the kind and the version that is left, and the first row that matches counts. The facts are those of Kubernetes'
 * guide to deprecated APIs.
 */
const MIGRATIONS: readonly [kind: RegExp, version: RegExp, Migration][] = [
  [/^PodDisruptionBudget$/, /v1beta1$/, budget],
  [/^(Deployment|DaemonSet|StatefulSet|ReplicaSet)$/, /v1beta1$/, workload],
  [/WebhookConfiguration$/, /v1beta1$/, webhooks],
  [/^CustomResourceDefinition$/, /v1beta1$/, definition],
  [
    /^HorizontalPodAutoscaler$/,
    /v2beta1$/,
    (object) => [
      isFilled(at(object, 'spec.metrics')) &&
        'give each metric a target, so that targetAverageUtilization becomes target.averageUtilization with target.type',
    ],
  ],
  [/^Ingress$/, /v1beta1$/, oldIngress],
  [
    /^PriorityLevelConfiguration$/,
    /beta\d$/,
    (object) => [
      has(object, 'spec.limited.assuredConcurrencyShares') &&
        'rename assuredConcurrencyShares to nominalConcurrencyShares',
      at(object, 'spec.limited.nominalConcurrencyShares') === 0 && 'write nominalConcurrencyShares: 30, which 0 meant',
    ],
  ],
  [/^EndpointSlice$/, /v1beta1$/, () => ["replace each endpoint's topology with nodeName and zone"]],
  [/^CertificateSigningRequest$/, /v1beta1$/, () => ['state spec.signerName and spec.usages']],
  [/^Event$/, /v1beta1$/, () => ['state eventTime, action, reason, reportingController and reportingInstance']],
  [/SubjectAccessReview$/, /v1beta1$/, (object) => [has(object, 'spec.group') && 'rename spec.group to groups']],
  [/./, /^resource\.k8s\.io\/v1beta1$/, () => ['compare its fields, which were rearranged']],
  // The other beta versions have the fields and defaults of their stable ones.
  [/./, /beta\d$/, () => []],
  [/./, /alpha\d$/, () => ['compare its fields, which may have changed since the alpha version']],
];

/** The further steps that take an object from a version that Kubernetes once had to the stable one. */
export function stepsToStable(object: KubeObject): Step[] {
  const row = MIGRATIONS.find(([kind, version]) => kind.test(object.kind) && version.test(object.apiVersion));
  return (row?.[2](object) ?? []).flatMap((step) => (typeof step === 'string' ? { help: step } : step || []));
}
