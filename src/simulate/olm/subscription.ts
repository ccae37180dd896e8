import { type Manifest, placeOf } from '../../core/manifest.js';
import { type FieldPath, valueAt } from '../../k8s/field-path.js';
import { groupOf, isRecord, type KubeObject } from '../../k8s/object.js';

/** OpenShift creates an OperatorGroup here, which watches all namespaces. */
export const GLOBAL_OPERATORS = 'openshift-operators';

export const isOlmKind = (object: KubeObject, kind: string): boolean =>
  object.kind === kind && groupOf(object.apiVersion) === 'operators.coreos.com';

type Fields = Record<string, unknown>;

const POD = ['spec', 'template'];
const CONFIG = ['spec', 'config'];

/** A deployment of a CSV, not yet decoded, with what OLM puts into it from a Subscription's `spec.config`. */
export function withSubscriptionConfig(deployment: Manifest, subscription: Manifest | undefined): Manifest {
  const config = valueAt(subscription?.object, CONFIG);
  if (!subscription || !isRecord(config) || !isRecord(valueAt(deployment.object, [...POD, 'spec']))) return deployment;
  // YAML's aliases share one value, which a copy through JSON takes apart.
  const object = JSON.parse(JSON.stringify(deployment.object)) as KubeObject;
  const moved = [...(deployment.moved ?? [])];
  const note = (path: FieldPath, ...from: FieldPath): unknown =>
    moved.unshift({ path, to: placeOf(subscription, [...CONFIG, ...from]) });
  /** An item replaces its namesake, or else is added. */
  const merge = (path: FieldPath, key: string): void => {
    const [holder, items] = [valueAt(object, path), config[key]];
    if (!isRecord(holder) || !Array.isArray(items)) return;
    const list = (holder[key] ??= []);
    if (!Array.isArray(list)) return;
    const own = list.map((item) => valueAt(item, ['name']));
    for (const [index, item] of (items as unknown[]).entries()) {
      const name = valueAt(item, ['name']);
      const at = name !== undefined && own.includes(name) ? own.indexOf(name) : list.length;
      list[at] = item;
      note([...path, key, at], key, index);
    }
  };

  const template = valueAt(object, POD) as Fields;
  const spec = template['spec'] as Fields;
  for (const key of ['volumes', 'tolerations']) merge([...POD, 'spec'], key);
  // Init containers get nothing.
  for (const index of Array.isArray(spec['containers']) ? spec['containers'].keys() : [])
    for (const key of ['env', 'envFrom', 'volumeMounts']) merge([...POD, 'spec', 'containers', index], key);
  if (config['nodeSelector']) {
    spec['nodeSelector'] = config['nodeSelector'];
    note([...POD, 'spec', 'nodeSelector'], 'nodeSelector');
  }
  const metadata = (template['metadata'] ??= {});
  if (isRecord(config['annotations']) && isRecord(metadata)) {
    const own = isRecord(metadata['annotations']) ? metadata['annotations'] : {};
    for (const key of Object.keys(config['annotations']))
      if (!Object.hasOwn(own, key)) note([...POD, 'metadata', 'annotations', key], 'annotations', key);
    metadata['annotations'] = { ...config['annotations'], ...own };
  }
  return { ...deployment, object, moved };
}
