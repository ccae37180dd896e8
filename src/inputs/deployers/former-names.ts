// A deployer adds its fields to a folder's own kustomization, while sccout lays them over what that has built. So
// Kustomize is told what each object was called before, which is the name that the deployer's patches go by.
import { unique } from '../../core/collections.js';
import type { Overlay } from '../../core/deployed.js';
import { type KubeObject, nameOf } from '../../k8s/object.js';
import { type Kustomization, layersOf } from '../kustomize/tree.js';
import { scalarAt } from '../parsing/rendered.js';

const FORMER = 'internal.config.kubernetes.io/previous';

function withoutAffixes(name: string, { document }: Kustomization, keys = ['namePrefix', 'nameSuffix']): string {
  const [prefix = '', suffix = ''] = ['namePrefix', 'nameSuffix'].map((key) =>
    keys.includes(key) ? scalarAt(document?.value, key) : '',
  );
  const rest = name.startsWith(prefix) ? name.slice(prefix.length) : name;
  return (suffix && rest.endsWith(suffix) ? rest.slice(0, -suffix.length) : rest) || name;
}

export function withFormerNames(object: KubeObject, top: Kustomization, fields: Overlay['fields']): KubeObject {
  const { kind, metadata } = object;
  const [built, layers] = [nameOf(object), layersOf(top)];
  const names = [
    layers.reduceRight((name, layer) => withoutAffixes(name, layer), built),
    withoutAffixes(built, top),
    built,
  ];
  const isMoved = layers.some(({ document }) => scalarAt(document?.value, 'namespace'));
  // Kustomize joins these with commas, and calls the namespace of an object that has none "default".
  if (built.includes(',') || (!isMoved && names[0] === built)) return object;
  const namespaces = unique([...(isMoved ? ['default'] : []), metadata.namespace ?? 'default']);
  const ids = unique(names).flatMap((name) =>
    namespaces.map((namespace) => ({ Names: name, Namespaces: namespace, Kinds: kind })),
  );
  const former = (['Names', 'Namespaces', 'Kinds'] as const).map((key): [string, string] => [
    FORMER + key,
    ids.map((id) => id[key]).join(','),
  ]);
  // The deployer's prefix or suffix takes the place of the folder's own.
  const name = withoutAffixes(built, top, Object.keys(fields));
  return {
    ...object,
    metadata: { ...metadata, name, annotations: { ...metadata.annotations, ...Object.fromEntries(former) } },
  };
}
