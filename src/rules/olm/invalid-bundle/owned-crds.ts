import { listed } from '../../../core/phrases.js';
import { valueAt } from '../../../k8s/field-path.js';
import { type KubeObject, nameOf } from '../../../k8s/object.js';
import type { Csv } from '../../../simulate/olm/csv.js';
import { type CsvFault, entriesAt, STAYS_PENDING } from './fault.js';

export const OWNED_CRDS = ['spec', 'customresourcedefinitions', 'owned'];
const NO_CATALOGUE = 'opm takes the bundle into no catalogue';

/** Whether each version is served. A v1beta1 CRD may give a single `version` instead. */
function versionsOf(crd: KubeObject): Map<unknown, boolean> {
  const single = valueAt(crd, ['spec', 'version']);
  const versions = new Map<unknown, boolean>(single && crd.apiVersion.endsWith('/v1beta1') ? [[single, true]] : []);
  for (const { entry } of entriesAt(crd, ['spec', 'versions'])) versions.set(entry.name, entry.served === true);
  return versions;
}

/** operator-registry wants each owned name, version and kind among the bundle's CRDs. */
export function* ownedCrdFaults(csv: Csv, crds: readonly KubeObject[], hasUnread: boolean): Generator<CsvFault> {
  const owned = entriesAt(csv, OWNED_CRDS);
  const byName = new Map(crds.map((crd) => [nameOf(crd), crd]));
  // On the cluster, OLM keeps only the last entry of each name.
  const last = new Map(owned.map(({ entry }) => [entry.name, entry]));
  for (const { entry, path } of owned) {
    const { name, version, kind } = entry;
    if (typeof name !== 'string') continue;
    const crd = byName.get(name);
    if (!crd) {
      if (hasUnread || last.get(name) !== entry) continue;
      const label = `the CSV owns ${name}, and OLM finds no such CRD in the bundle`;
      const help = 'give the CRD a file of its own in manifests/; if another operator brings it, list it as required';
      yield { title: NO_CATALOGUE, label, help, path: [...path, 'name'] };
      continue;
    }
    const versions = versionsOf(crd);
    const served = [...versions].flatMap(([each, isServed]) => (isServed ? String(each) : []));
    const actualKind = valueAt(crd, ['spec', 'names', 'kind']);
    const help = `name a version that it serves${served.length > 0 ? `: ${listed(served, 4, 'or')}` : ''}`;
    if (!versions.has(version)) {
      const label =
        typeof version === 'string' ? `the CRD ${name} has no version ${version}` : `${name} needs a version`;
      yield { title: NO_CATALOGUE, label, help, path: [...path, 'version'] };
    } else if (typeof actualKind === 'string' && kind !== actualKind) {
      const label = `the kind of the CRD ${name} is ${actualKind}`;
      yield { title: NO_CATALOGUE, label, help: `write kind: ${actualKind}`, path: [...path, 'kind'] };
    } else if (!versions.get(version) && last.get(name) === entry) {
      const label = `the CRD ${name} does not serve ${String(version)}`;
      yield { title: STAYS_PENDING, label, help, path: [...path, 'version'] };
    }
  }
}
