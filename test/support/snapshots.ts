import { join } from 'node:path';
import { renderSnapshot } from '../../src/kube/snapshot.js';
import { releaseOf } from '../../src/releases/release.js';
import { folderWith } from './files.js';
import { namespace } from './manifests.js';

export const SHOP_UID = 1_000_700_000;

export const shop = (labels = {}) =>
  namespace({
    name: 'shop',
    labels,
    annotations: { 'openshift.io/sa.scc.uid-range': `${SHOP_UID}/10000`, 'openshift.io/sa.scc.mcs': 's0:c26,c25' },
  });

/** A new cluster with the namespace `shop`. An object replaces the default of its name; `without` names defaults to drop. */
export function snapshotText(objects: any[] = [], { release = '4.22', without = [], ...fields }: any = {}) {
  const { sccs, roles, bindings } = releaseOf(release).defaults;
  const keyOf = ({ kind, metadata }) => `${kind} ${metadata.namespace} ${metadata.name}`;
  const defaults = [...sccs, ...roles, ...bindings].filter(({ metadata }) => !without.includes(metadata.name));
  return renderSnapshot({
    kind: 'ClusterSnapshot',
    schemaVersion: 1,
    version: { openshift: `${release}.3` },
    missing: [],
    served: [],
    objects: [...new Map([...defaults, shop(), ...objects].map((object) => [keyOf(object), object])).values()],
    ...fields,
  });
}

export const savedAs = (content: string | Uint8Array) => join(folderWith({ 'cluster.json': content }), 'cluster.json');

export const snapshotOf = (objects: unknown[] = [], options = {}) => savedAs(snapshotText(objects, options));

export const defaultScc = (name: string) =>
  releaseOf('4.22').defaults.sccs.find(({ metadata }) => metadata.name === name);

/** A pod of `shop` as the restricted SCC left it, though it may say that it ran under another. */
export const runningPod = (name: string, scc: string, owner?: string, spec = {}) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: {
    name,
    namespace: 'shop',
    annotations: { 'openshift.io/scc': scc },
    ownerReferences: owner ? [{ apiVersion: 'apps/v1', kind: 'ReplicaSet', name: owner, controller: true }] : [],
  },
  spec: {
    serviceAccountName: 'app',
    securityContext: {
      fsGroup: SHOP_UID,
      seLinuxOptions: { level: 's0:c26,c25' },
      seccompProfile: { type: 'RuntimeDefault' },
    },
    containers: [
      {
        name: 'app',
        securityContext: {
          runAsUser: SHOP_UID,
          runAsNonRoot: true,
          allowPrivilegeEscalation: false,
          capabilities: { drop: ['ALL'] },
        },
      },
    ],
    ...spec,
  },
});

export const replicaSet = (name: string, securityContext = {}, annotations = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'ReplicaSet',
  metadata: {
    name,
    namespace: 'shop',
    ownerReferences: [{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', controller: true }],
  },
  spec: {
    template: {
      metadata: { annotations },
      spec: { serviceAccountName: 'app', containers: [{ name: 'app', securityContext }] },
    },
  },
});
