import { type FieldPath, valueAt } from '../../../k8s/field-path.js';
import { isRecord, type KubeObject } from '../../../k8s/object.js';
import type { Rewrite, Step } from './step.js';

function pathsBelow(object: KubeObject, list: FieldPath): FieldPath[] {
  const items = valueAt(object, list);
  return Array.isArray(items) ? items.map((_, index) => [...list, index]) : [];
}

/** Nothing, if the port is neither a number nor a name, as with a Template's parameter. */
function inV1(backend: unknown): object | undefined {
  if (!isRecord(backend)) return undefined;
  const { serviceName: name, servicePort: port, ...rest } = backend;
  if (name === undefined && port === undefined) return rest;
  if (typeof name !== 'string') return undefined;
  if (typeof port === 'number') return { ...rest, service: { name, port: { number: port } } };
  const isName = typeof port === 'string' && /^(?=.*[a-z])[a-z\d-]+$/.test(port);
  return isName ? { ...rest, service: { name, port: { name: port } } } : undefined;
}

export function oldIngress(object: KubeObject): (Step | false)[] {
  const paths = pathsBelow(object, ['spec', 'rules']).flatMap((rule) => pathsBelow(object, [...rule, 'http', 'paths']));
  const fallback = valueAt(object, ['spec', 'backend']) ?? undefined;
  const backends = paths.map((path): Rewrite => [[...path, 'backend'], inV1(valueAt(object, [...path, 'backend']))]);
  if (fallback !== undefined) backends.push([['spec', 'defaultBackend'], inV1(fallback)]);
  const untyped = paths.filter((path) => !valueAt(object, [...path, 'pathType']));
  return [
    fallback !== undefined && { help: 'rename spec.backend to defaultBackend', rewrites: [[['spec', 'backend']]] },
    {
      help: 'write serviceName and servicePort as service.name and service.port',
      rewrites: backends.every(([, backend]) => backend) ? backends : undefined,
    },
    untyped.length > 0 && {
      help: 'give each path a pathType, which was ImplementationSpecific by default',
      rewrites: untyped.map((path) => [[...path, 'pathType'], 'ImplementationSpecific']),
    },
  ];
}
