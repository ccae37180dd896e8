import { layoutWith } from './images.js';
import { csv, yamlOf } from './manifests.js';

export const SECRETS = { apiGroups: [''], resources: ['secrets'], verbs: ['get'] };

/** A CSV whose deployment is called after its package. */
export function csvOf(name: string, { pod = {}, rules = [] as unknown[], clusterRules = [] as unknown[] } = {}) {
  const clusterPermissions = [{ serviceAccountName: 'app', rules: clusterRules }];
  const made = csv({
    pod,
    modes: ['OwnNamespace', 'SingleNamespace', 'MultiNamespace', 'AllNamespaces'],
    strategy: { permissions: [{ serviceAccountName: 'app', rules }], clusterPermissions },
    version: name.split('.v')[1],
  });
  made.spec.install.spec.deployments[0].name = name.split('.')[0];
  return { ...made, metadata: { name } };
}

export const embedded = (object: unknown) => ({
  type: 'olm.bundle.object',
  value: { data: btoa(typeof object === 'string' ? object : JSON.stringify(object)) },
});

export function entryOf(name: string, properties: unknown[] = [embedded(csvOf(name))], image?: string) {
  const [packageName, version] = name.split('.v');
  return {
    schema: 'olm.bundle',
    package: packageName,
    name,
    image: image ?? `registry.example/${packageName}-bundle:${version}`,
    properties: [{ type: 'olm.package', value: { packageName, version } }, ...properties],
  };
}

export const declared = (name: string) => ({ schema: 'olm.package', name, defaultChannel: 'stable' });
export const channelOf = (own: string, name: string, ...entries: unknown[]) => ({
  schema: 'olm.channel',
  package: own,
  name,
  entries,
});

/** A package whose default channel has this one bundle. */
export const packageWith = (entry: ReturnType<typeof entryOf>) => [
  declared(entry.package),
  channelOf(entry.package, 'stable', { name: entry.name }),
  entry,
];

export const bundleFiles = (own: ReturnType<typeof csvOf>, folder = '') => ({
  [`${folder}manifests/app.clusterserviceversion.yaml`]: yamlOf(own),
  [`${folder}metadata/annotations.yaml`]: yamlOf({
    annotations: {
      'operators.operatorframework.io.bundle.mediatype.v1': 'registry+v1',
      'operators.operatorframework.io.bundle.package.v1': own.metadata.name.split('.')[0],
    },
  }),
});

export const bundleImage = (own: ReturnType<typeof csvOf>) => layoutWith([{ entries: [], texts: bundleFiles(own) }]);

export const CONFIGS = '--config.label=operators.operatorframework.io.index.configs.v1=/catalog';
export const catalogImage = (...blobs: unknown[]) =>
  layoutWith([{ entries: [], texts: { 'catalog/index.yaml': yamlOf(...blobs) } }], [CONFIGS]);

export const subscription = (spec = {}, namespace = 'ops') => ({
  apiVersion: 'operators.coreos.com/v1alpha1',
  kind: 'Subscription',
  metadata: { name: 'shop', namespace },
  spec: { name: 'shop', source: 'ours', sourceNamespace: 'openshift-marketplace', ...spec },
});

export const operatorGroup = (spec = {}, name = 'group') => ({
  apiVersion: 'operators.coreos.com/v1',
  kind: 'OperatorGroup',
  metadata: { name, namespace: 'ops' },
  spec,
});

/** What an audit says, apart from where each thing is written. */
export const verdictsOf = ({ audits }) =>
  audits.map(({ installMode, verdict, lowerLimit, paths, lowering }) => ({
    installMode,
    verdict,
    lowerLimit,
    paths: paths.map(({ goal, steps }) => [goal, steps.map(({ message }) => message)]),
    remove: lowering?.remove.map(({ message }) => message),
  }));
