import { detached } from '../../core/detached.js';
import type { Install } from '../../core/install.js';
import { valueAt } from '../../k8s/field-path.js';
import { nameOf } from '../../k8s/object.js';
import { isCsv } from '../../simulate/olm/csv.js';
import { digestsOf } from '../discovery/copies.js';
import { digestOf } from '../parsing/unjudged.js';

const PACKAGE = ['annotations', 'operators.operatorframework.io.bundle.package.v1'];

/** A pipeline stamps dates and digests on the CSV that it publishes, so only what OLM installs from it counts. */
function digestOfBundle({ manifests }: Install): string {
  const bearing = manifests.map((manifest) => {
    const { object } = manifest;
    if (!isCsv(object)) return manifest;
    const spec = ['install', 'installModes'].map((key) => valueAt(object, ['spec', key]));
    return { ...manifest, object: { ...object, metadata: { name: nameOf(object) }, spec } };
  });
  return digestOf([...digestsOf(bearing)].sort());
}

/** The bundles of a run so far, to tell the entries of a catalogue that repeat them. */
export class Repeats {
  /** Those that have a bundle outside the catalogues. */
  readonly packages = new Set<string>();
  readonly names = new Set<string>();
  readonly #digests = new Set<string>();

  /** Says whether it is new. */
  remember(install: Install): boolean {
    const csv = install.type === 'bundle' && install.manifests.find(({ object }) => isCsv(object));
    if (!csv) return true;
    const [name, written] = detached([nameOf(csv.object), valueAt(install.bundleMetadata?.value, PACKAGE)]);
    this.names.add(String(name));
    if (!install.packageName) this.packages.add(typeof written === 'string' ? written : String(name).split('.')[0]!);
    return this.#digests.size < this.#digests.add(digestOfBundle(install)).size;
  }
}
