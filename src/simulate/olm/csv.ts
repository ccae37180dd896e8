import { jsonIn } from '../../core/json.js';
import { type Manifest, placeOf } from '../../core/manifest.js';
import { policyRules } from '../../k8s/decode.js';
import { isRecord, type KubeObject, nameOf } from '../../k8s/object.js';
import type { PolicyRule } from '../../k8s/rbac.js';
import { conform, listOf, mapOf, struct } from '../../k8s/shape.js';
import type { InputFault } from '../simulation.js';
import { INSTALL_MODES, type InstallMode } from './install-modes.js';
import type { OlmVersion } from './versions.js';

export interface Permissions {
  serviceAccountName?: string;
  rules?: PolicyRule[];
}

export interface Csv extends KubeObject {
  spec?: {
    minKubeVersion?: string;
    installModes?: { type?: string; supported?: boolean }[];
    install?: {
      spec?: {
        deployments?: { name?: string; label?: Record<string, string>; spec?: Record<string, unknown> }[];
        permissions?: Permissions[];
        clusterPermissions?: Permissions[];
      };
    };
    customresourcedefinitions?: { owned?: { name?: string; version?: string }[] };
    apiservicedefinitions?: { owned?: { name?: string; group?: string; deploymentName?: string }[] };
    webhookdefinitions?: { type?: string; deploymentName?: string; conversionCRDs?: string[] }[];
  };
}

export const STRATEGY_PATH = ['spec', 'install', 'spec'];

const permissions = listOf(struct({ serviceAccountName: 'string', rules: policyRules }));
const webhook = struct({ type: 'string', deploymentName: 'string', conversionCRDs: listOf('string') });
const CSV = struct({
  metadata: struct({ name: 'string', annotations: mapOf('string') }),
  spec: struct({
    installModes: listOf(struct({ type: 'string', supported: 'boolean' })),
    install: struct({
      spec: struct({
        deployments: listOf(struct({ name: 'string', spec: struct() })),
        permissions,
        clusterPermissions: permissions,
      }),
    }),
    customresourcedefinitions: struct({ owned: listOf(struct({ name: 'string' })) }),
    apiservicedefinitions: struct({
      owned: listOf(struct({ name: 'string', group: 'string', deploymentName: 'string' })),
    }),
    webhookdefinitions: listOf(webhook),
  }),
});

export function isCsv(object: KubeObject): boolean {
  // OLM goes by the kind alone, and published bundles have many misspelt API versions.
  return object.kind === 'ClusterServiceVersion';
}

export function decodeCsv(manifest: Manifest): { csv: Manifest<Csv>; faults: InputFault[] } {
  const { value, wrongTypes } = conform(manifest.object, CSV);
  const csv = { ...manifest, object: value as Csv };
  const faults = wrongTypes.map((field): InputFault => ({ type: 'wrong-type', manifest, field }));
  if (faults.length === 0 && !nameOf(csv.object))
    faults.push({ type: 'missing-field', manifest, path: ['metadata', 'name'] });
  return { csv, faults };
}

export function supportedModes({ spec }: Csv): InstallMode[] {
  return INSTALL_MODES.filter((mode) => spec?.installModes?.some(({ type, supported }) => type === mode && supported));
}

/** The modes to judge when none is asked for. v1 takes AllNamespaces, and has the two narrowest only as a preview. */
export function defaultModes(csv: Csv, olm?: OlmVersion): InstallMode[] {
  const supported = supportedModes(csv);
  if (olm === 'v1' && supported.includes('AllNamespaces')) return ['AllNamespaces'];
  const modes = supported.filter((mode) => olm !== 'v1' || mode !== 'MultiNamespace' || supported.length === 1);
  return modes.length > 0 ? modes : ['OwnNamespace'];
}

const SUGGESTED_NAME = 'operatorframework.io/suggested-namespace';
const SUGGESTED_TEMPLATE = `${SUGGESTED_NAME}-template`;

function templateMetadata(text: string | undefined): Record<string, unknown> | undefined {
  // The console passes over a template that is not JSON, too.
  const template = text && jsonIn(text);
  return isRecord(template) && isRecord(template['metadata']) ? template['metadata'] : undefined;
}

/** The Namespace that the console offers to create for an operator. The template, with its labels, wins over the name. */
export function suggestedNamespace(csv: Manifest<Csv>): Manifest | undefined {
  const { annotations = {} } = csv.object.metadata;
  const metadata = templateMetadata(annotations[SUGGESTED_TEMPLATE]);
  const [key, name] =
    typeof metadata?.['name'] === 'string'
      ? [SUGGESTED_TEMPLATE, metadata['name']]
      : [SUGGESTED_NAME, annotations[SUGGESTED_NAME]];
  if (!name) return undefined;
  const object = { apiVersion: 'v1', kind: 'Namespace', metadata: { ...metadata, name } };
  return { object, origin: placeOf(csv, ['metadata', 'annotations', key]) };
}
