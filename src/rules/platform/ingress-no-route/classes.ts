import type { Manifest } from '../../../core/manifest.js';
import { type FieldPath, valueAt } from '../../../k8s/field-path.js';
import { isKind, nameOf } from '../../../k8s/object.js';
import { containersOf } from '../../../k8s/pod.js';
import { templateOf } from '../../../k8s/workload.js';
import type { Ingress } from './ingress.js';

const CLASS_ANNOTATION = 'kubernetes.io/ingress.class';
const DEFAULT_ANNOTATION = 'ingressclass.kubernetes.io/is-default-class';
const ROUTE_CONTROLLER = 'openshift.io/ingress-to-route';

/** The class that an Ingress names, and where. The old annotation wins. */
export function classOf({ manifest, spec }: Ingress): { name?: string; path: FieldPath } {
  const name = manifest.object.metadata.annotations?.[CLASS_ANNOTATION];
  return name === undefined
    ? { name: spec.ingressClassName, path: ['spec', 'ingressClassName'] }
    : { name, path: ['metadata', 'annotations', CLASS_ANNOTATION] };
}

/** Controllers from before IngressClass are told their class by a flag. */
function takesClassByFlag({ object }: Manifest, name: string): boolean {
  return containersOf(templateOf(object)?.spec ?? {}).some(({ container }) => {
    const words = ['command', 'args'].flatMap((field) => valueAt(container, [field]));
    const line = words.filter((word) => typeof word === 'string').join(' ');
    return [...line.matchAll(/ingress[.-]?class[= ](\S+)/gi)].some(([, value]) => value === name);
  });
}

/** Who serves a class, or an Ingress without one: OpenShift's router, a controller among `manifests`, or none known. */
export function controllerOf(name: string | undefined, manifests: readonly Manifest[]): 'router' | 'own' | undefined {
  const defined = manifests.find(
    ({ object }) =>
      isKind(object, 'networking.k8s.io', 'IngressClass') &&
      (name === undefined ? object.metadata.annotations?.[DEFAULT_ANNOTATION] === 'true' : nameOf(object) === name),
  );
  if (defined) return valueAt(defined.object, ['spec', 'controller']) === ROUTE_CONTROLLER ? 'router' : 'own';
  // Each of the cluster's routers has a class `openshift-<its name>`.
  if (name === undefined || name.startsWith('openshift-')) return 'router';
  return manifests.some((manifest) => takesClassByFlag(manifest, name)) ? 'own' : undefined;
}
