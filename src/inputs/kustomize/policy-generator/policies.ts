// Makes the Policies that a PolicyGenerator would. Each object keeps its place in the file that it comes from.
import { fileOfManifest, type Manifest, type Place, placeOf } from '../../../core/manifest.js';
import { type FieldPath, valueAt } from '../../../k8s/field-path.js';
import { groupOf, isRecord, type KubeObject, refOf } from '../../../k8s/object.js';
import { itemsAt } from '../../../simulate/acm/object-templates.js';
import { POLICY_GROUP } from '../../../simulate/acm/policies.js';
import { scalarAt } from '../../parsing/rendered.js';
import { heldByManifests, unjudgedFile } from '../../parsing/unjudged.js';
import { API_VERSION, type Reading, readInput } from './inputs.js';

const MOST_OBJECTS = 5000;
export const PATCHED = {
  reason: 'its PolicyGenerator patches it',
  help: 'build the policies with "kustomize build --enable-alpha-plugins", and give the result as a path',
};

/** A lone patch of a lone object may give it another name and namespace. Nothing is made of any other patch. */
function patched(manifests: Manifest[], patches: readonly unknown[], { unjudged }: Reading): Manifest[] {
  if (patches.length === 0) return manifests;
  const { apiVersion: _version, kind: _kind, metadata, ...rest } = isRecord(patches[0]) ? patches[0] : {};
  const [only] = manifests;
  if (only && manifests.length + patches.length === 2 && isRecord(metadata) && Object.keys(rest).length === 0)
    return [{ ...only, object: { ...only.object, metadata: { ...only.object.metadata, ...metadata } } }];
  return manifests.filter((manifest) => {
    const { object, origin } = manifest;
    const entries = unjudgedFile(fileOfManifest(manifest), [object, patches], heldByManifests([manifest]), PATCHED);
    const line = origin.document.isRendered ? undefined : origin.document.line;
    unjudged.push(...entries.map((entry) => ({ ...entry, object: refOf(object), line })));
    return entries.length === 0;
  });
}

export async function policyOf(generator: Manifest, index: number, reading: Reading): Promise<Manifest> {
  const policy = valueAt(generator.object, ['policies', index]);
  const origin = placeOf(generator, ['policies', index]);
  const templates: unknown[] = [];
  const moved: { path: FieldPath; to: Place }[] = [];
  const setting = (field: string, entry?: unknown): unknown =>
    [entry, policy, generator.object.policyDefaults]
      .map((level) => valueAt(level, [field]))
      .find((each) => each !== undefined && each !== '');
  for (const entry of itemsAt(policy, 'manifests')) {
    const inputs = await readInput(reading, scalarAt(entry, 'path') || '""', origin);
    if ((reading.count += inputs.length) > MOST_OBJECTS) {
      const message = `its policies hold more than ${MOST_OBJECTS} objects`;
      reading.problems.push({ file: fileOfManifest(generator), message, help: 'divide it into several generators' });
      break;
    }
    const [complianceType = 'musthave', remediationAction = 'inform', namespaceSelector, objectSelector] = [
      'complianceType',
      'remediationAction',
      'namespaceSelector',
      'objectSelector',
    ].map((field) => setting(field, entry));
    for (const input of patched(inputs, itemsAt(entry, 'patches'), reading)) {
      const { object } = input;
      const at = ['spec', 'policy-templates', templates.length, 'objectDefinition'];
      const metadata = { name: scalarAt(policy, 'name'), annotations: setting('configurationPolicyAnnotations') };
      const wrapping = (spec: object): KubeObject => ({
        apiVersion: API_VERSION,
        kind: 'ConfigurationPolicy',
        metadata: metadata as KubeObject['metadata'],
        spec: { remediationAction, namespaceSelector, ...spec },
      });
      // A policy among the inputs is taken as it is, with its own action.
      const isOwn = groupOf(object.apiVersion) === POLICY_GROUP && /.Policy$/.test(object.kind);
      const own = object.metadata.name ? object : wrapping(object.spec ?? {});
      const template = { complianceType, objectSelector, objectDefinition: object };
      templates.push({ objectDefinition: isOwn ? own : wrapping({ 'object-templates': [template] }) });
      const root = isOwn ? at : [...at, 'spec', 'object-templates', 0, 'objectDefinition'];
      for (const move of [...(input.moved ?? []), { path: [], to: input.origin }])
        moved.push({ path: [...root, ...move.path], to: move.to });
    }
  }
  const metadata = {
    name: scalarAt(policy, 'name'),
    namespace: scalarAt(generator.object.policyDefaults, 'namespace'),
  };
  const spec = { disabled: setting('disabled'), 'policy-templates': templates };
  return { object: { apiVersion: API_VERSION, kind: 'Policy', metadata, spec }, origin, moved };
}
