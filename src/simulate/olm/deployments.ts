import { type Manifest, placeOf } from '../../core/manifest.js';
import { type FieldPath, valueAt } from '../../k8s/field-path.js';
import { nameOf } from '../../k8s/object.js';
import { templateOf } from '../../k8s/workload.js';
import { type Csv, STRATEGY_PATH } from './csv.js';
import type { OlmVersion } from './versions.js';

const CERTIFICATE_VOLUMES = ['apiservice-cert', 'webhook-cert'];
const POD_ANNOTATIONS = ['spec', 'template', 'metadata', 'annotations'];

export const certificateSecretOf = (deployment: string): string => `${deployment}-service-cert`;

export function accountOfDeployment({ spec }: { spec?: unknown }): string {
  const name = valueAt(spec, ['template', 'spec', 'serviceAccountName']);
  return typeof name === 'string' && name ? name : 'default';
}

/** Where the CSV first says that a deployment serves a webhook or an API service. */
export function servingPathOf({ spec }: Csv, deployment: string | undefined): FieldPath | undefined {
  const lists = [
    [['webhookdefinitions'], spec?.webhookdefinitions],
    [['apiservicedefinitions', 'owned'], spec?.apiservicedefinitions?.owned],
  ] as const;
  for (const [path, servers] of lists) {
    const index = servers?.findIndex(({ deploymentName }) => deploymentName === deployment) ?? -1;
    if (index >= 0) return ['spec', ...path, index, 'deploymentName'];
  }
  return undefined;
}

/** The CSV's deployments as they are written, not yet decoded. */
export function deploymentsOf(csv: Manifest<Csv>): Manifest[] {
  return (csv.object.spec?.install?.spec?.deployments ?? []).map(({ name, spec }, index) => {
    const at = [...STRATEGY_PATH, 'deployments', index];
    return {
      object: { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name }, spec },
      origin: placeOf(csv, at),
      moved: [{ path: ['metadata'], to: placeOf(csv, at) }],
    };
  });
}

/** A decoded deployment of the CSV, with what OLM adds to its pods. */
export function withOlmAdditions(deployment: Manifest, csv: Manifest<Csv>, olm?: OlmVersion): Manifest {
  const { object, moved = [] } = deployment;
  const template = templateOf(object);
  if (!template) return deployment;
  const serves = servingPathOf(csv.object, object.metadata.name);
  // Where both have an annotation, v0 takes the CSV's and v1 the template's.
  const annotations = { ...csv.object.metadata.annotations };
  if (olm === 'v1') for (const key of Object.keys(template.metadata.annotations ?? {})) delete annotations[key];

  // A volume of the same name is replaced where it stands, so that the others keep their positions.
  const volumes = [...(template.spec.volumes ?? [])];
  for (const name of serves ? CERTIFICATE_VOLUMES : []) {
    const index = volumes.findIndex((volume) => volume.name === name);
    volumes[index < 0 ? volumes.length : index] = {
      name,
      secret: { secretName: certificateSecretOf(nameOf(object)) },
    };
  }
  const metadata = { ...template.metadata, annotations: { ...template.metadata.annotations, ...annotations } };
  const fromCsv = Object.keys(annotations).map((key) => ({
    path: [...POD_ANNOTATIONS, key],
    to: placeOf(csv, ['metadata', 'annotations', key]),
  }));
  const spec = { ...(object['spec'] as object), template: { metadata, spec: { ...template.spec, volumes } } };
  return { ...deployment, object: { ...object, spec }, moved: [...fromCsv, ...moved] };
}
