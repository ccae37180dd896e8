import type { Manifest } from '../../../core/manifest.js';
import { sameValue } from '../../../core/equal.js';
import { type FieldPath, valueAt } from '../../../k8s/field-path.js';
import { isKind, type KubeObject, nameOf } from '../../../k8s/object.js';
import type { Release } from '../../../releases/release.js';
import type { Ingress, IngressPath } from './ingress.js';
import type { Reason } from './reasons.js';

/** A part of an Ingress that gets no Route. */
export interface Skipped {
  reason: Reason;
  path: FieldPath;
}

/** An Ingress, and what decides its Routes. */
export interface Conversion {
  ingress: Ingress;
  manifests: readonly Manifest[];
  release: Release;
}

/** One that the install lacks may well be on the cluster, so only those that it has are judged. */
function beside({ ingress, manifests }: Conversion, kind: string, name: string | undefined): KubeObject | undefined {
  const { namespace } = ingress.manifest.object.metadata;
  return manifests.find(
    ({ object }) => isKind(object, '', kind) && nameOf(object) === name && object.metadata.namespace === namespace,
  )?.object;
}

function lacksPort(conversion: Conversion, { backend }: IngressPath): boolean {
  const { name, port } = backend?.service ?? {};
  const ports = valueAt(beside(conversion, 'Service', name), ['spec', 'ports']);
  const [field, wanted] = port?.name ? ['name', port.name] : ['port', port?.number];
  return (
    Array.isArray(ports) &&
    wanted !== undefined &&
    !ports.some((each) => String(valueAt(each, [field])) === String(wanted))
  );
}

/** Whether a Route for another path of the rule takes the same requests to the same backend. */
function isCovered({ path = '', backend }: IngressPath, paths: readonly IngressPath[]): boolean {
  return paths.some(
    (other) =>
      other.pathType !== 'Exact' &&
      sameValue(other.backend, backend) &&
      `${path}/`.startsWith(`${other.path ?? ''}/`.replace(/\/\/$/, '/')),
  );
}

function skippedPath(conversion: Conversion, each: IngressPath, at: FieldPath): Skipped | undefined {
  const { annotations } = conversion.ingress.manifest.object.metadata;
  if (each.backend?.resource) return { reason: 'resource-backend', path: [...at, 'backend', 'resource'] };
  if (each.pathType === 'Exact' && conversion.release.has.routesFollowClassAndPathType)
    return { reason: 'exact-path', path: [...at, 'pathType'] };
  if (lacksPort(conversion, each)) return { reason: 'service-port', path: [...at, 'backend', 'service', 'port'] };
  return each.path && annotations?.['route.openshift.io/termination'] === 'passthrough'
    ? { reason: 'passthrough-path', path: [...at, 'path'] }
    : undefined;
}

function skippedHost(conversion: Conversion, host: string, at: FieldPath): Skipped | undefined {
  if (host.startsWith('*.')) return { reason: 'wildcard', path: [...at, 'host'] };
  const { tls = [] } = conversion.ingress.spec;
  const index = tls.findIndex(({ hosts }) => hosts?.includes(host));
  if (index < 0) return undefined;
  const { secretName } = tls[index]!;
  if (!secretName) return { reason: 'tls-without-secret', path: ['spec', 'tls', index, 'hosts'] };
  const secret = beside(conversion, 'Secret', secretName);
  return secret && secret['type'] !== 'kubernetes.io/tls'
    ? { reason: 'tls-secret', path: ['spec', 'tls', index, 'secretName'] }
    : undefined;
}

export interface Outcome {
  hasRoute: boolean;
  skipped: Skipped[];
}

/** Follows route-controller-manager through an Ingress that is its to convert. */
export function convert(conversion: Conversion): Outcome {
  const { rules = [], defaultBackend, backend } = conversion.ingress.spec;
  const skipped: Skipped[] = [];
  let hasRoute = false;
  for (const [index, { host, http: { paths = [] } = {} }] of rules.entries()) {
    if (paths.length === 0) continue;
    const at = ['spec', 'rules', index];
    const whole: Skipped | undefined = host ? skippedHost(conversion, host, at) : { reason: 'no-host', path: at };
    if (whole) skipped.push(whole);
    for (const [place, each] of paths.entries()) {
      const part = skippedPath(conversion, each, [...at, 'http', 'paths', place]);
      if (part && !(part.reason === 'exact-path' && isCovered(each, paths))) skipped.push(part);
      hasRoute ||= !whole && !part;
    }
  }
  if (!hasRoute && skipped.length === 0 && (defaultBackend ?? backend))
    skipped.push({ reason: 'default-backend', path: ['spec', defaultBackend ? 'defaultBackend' : 'backend'] });
  return { hasRoute, skipped };
}
