import type { Manifest } from '../../../core/manifest.js';
import { strings } from '../../../k8s/schema/common.js';
import { all, listOf, struct } from '../../../k8s/shape.js';
import { networkingObjects, type WithSpec } from '../specs.js';

export interface IngressPath {
  path?: string;
  pathType?: string;
  backend?: { service?: { name?: string; port?: { name?: string; number?: number } }; resource?: object };
}

export type Ingress = WithSpec<{
  ingressClassName?: string;
  defaultBackend?: object;
  /** The default backend, in `v1beta1`. */
  backend?: object;
  tls?: { hosts?: string[]; secretName?: string }[];
  rules?: { host?: string; http?: { paths?: IngressPath[] } }[];
}>;

const backend = struct({ service: struct({ name: 'string', port: struct({ name: 'string', number: 'int32' }) }) });
const paths = listOf(struct({ ...all('string', 'path pathType'), backend }));
const SPEC = struct({
  ingressClassName: 'string',
  tls: listOf(struct({ hosts: strings, secretName: 'string' })),
  rules: listOf(struct({ host: 'string', http: struct({ paths }) })),
});

export const ingressesIn = (manifests: readonly Manifest[]): Ingress[] => networkingObjects(manifests, 'Ingress', SPEC);
