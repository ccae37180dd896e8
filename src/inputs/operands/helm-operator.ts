// What operator-sdk's Helm operator does with a watch and a custom resource.
import type { Manifest, Place } from '../../core/manifest.js';
import { placeOf } from '../../core/manifest.js';
import { valueAt } from '../../k8s/field-path.js';
import { isRecord, type KubeObject } from '../../k8s/object.js';
import type { ValuesFile } from '../helm/values.js';
import type { Watch } from './watches.js';

/** Short, and with no zero byte, so that it can be nested or be an argument of Helm. */
const IS_PLAIN = /^[^\0]{1,1000}$/;
const VARIABLE = /\$(?:\{(\w+)\}|(\w+))/g;

/** Nothing if it takes a variable that the pod does not spell out, or is a template. The chart's value then stays. */
function expanded(value: string, variables: ReadonlyMap<string, string>): string | undefined {
  const names = [...value.matchAll(VARIABLE)].map(([, braced, bare]) => (braced ?? bare)!);
  if (value.includes('{{') || !names.every((name) => variables.has(name))) return undefined;
  return value.replace(VARIABLE, (_, braced?: string, bare?: string) => variables.get((braced ?? bare)!)!);
}

function valuesAt(root: Place, values: unknown): ValuesFile {
  return { name: root.document.file, text: JSON.stringify(values), root };
}

/** The resource's spec, and over it each override as a string. */
export function valuesOf(
  watch: Watch,
  sample: Manifest | undefined,
  variables: ReadonlyMap<string, string>,
): { values: ValuesFile[]; set: string[] } {
  const values = isRecord(sample?.object.spec) ? [valuesAt(placeOf(sample, ['spec']), sample.object.spec)] : [];
  const set: string[] = [];
  for (const [key, written] of Object.entries(watch.overrideValues)) {
    const value = expanded(written, variables);
    if (value === undefined || !IS_PLAIN.test(`${key}=${value}`)) continue;
    // Only Helm's own parser can put a value into a list, or read an escape.
    if (/[[\\]/.test(key)) set.push(`${key}=${value}`);
    else {
      const root = { document: watch.place.document, path: [...watch.place.path, 'overrideValues', key] };
      values.push(
        valuesAt(
          root,
          key.split('.').reduceRight<unknown>((inner, step) => ({ [step]: inner }), value),
        ),
      );
    }
  }
  return { values, set };
}

/** The custom resource of a release. */
export interface Owner {
  watch: Watch;
  name: string;
  /** Unset for a cluster-scoped kind. */
  namespace?: string;
}

/**
 * An object whose namespace is settled, as the operator writes it. What the owner cannot own, or is to outlive it, only
 * gets annotations. The real reference also blocks deletion; that is judged once for the kind, and not for each object.
 */
export function ownedBy({ watch, name, namespace }: Owner, object: KubeObject): KubeObject {
  const policy = valueAt(object, ['metadata', 'annotations', 'helm.sh/resource-policy']);
  const isKept = typeof policy === 'string' && policy.trim().toLowerCase() === 'keep';
  if (isKept || (namespace !== undefined && object.metadata.namespace !== namespace)) return object;
  const apiVersion = `${watch.group}/${watch.version}`;
  const ownerReferences = [{ apiVersion, kind: watch.kind, name, uid: name, controller: true }];
  return { ...object, metadata: { ...object.metadata, ownerReferences } };
}
