import { type InputError, type Install, installOf } from '../../core/install.js';
import type { Manifest } from '../../core/manifest.js';
import { nameOf } from '../../k8s/object.js';
import { isCsv } from '../../simulate/olm/csv.js';
import type { ClassifiedFile } from '../parsing/classify.js';
import { isWorkload } from '../parsing/object-tests.js';

export function noCsvProblem(bundle: string): InputError {
  return {
    file: bundle,
    message: 'the bundle was not judged, as it has no readable ClusterServiceVersion',
    help: 'mend the ClusterServiceVersion, on which its other manifests depend',
  };
}

function csvBundles(file: string, csvs: Manifest[]): Install[] {
  const isRepeated = new Set(csvs.map(({ object }) => nameOf(object))).size < csvs.length;
  return csvs.map((csv) => {
    // `oc get csv -A` holds a copy of a CSV for every namespace that it watches.
    const { namespace } = csv.object.metadata;
    const suffix = `#${isRepeated && namespace ? `${namespace}/` : ''}${nameOf(csv.object)}`;
    return installOf(csvs.length > 1 ? file + suffix : file, 'bundle', [csv]);
  });
}

/**
 * Groups the files of a folder that is not laid out as a bundle. Its only CSV takes the other manifests, unless a
 * workload among them shows that they are another way to install the same operator.
 */
export class FolderGrouping {
  readonly #name: string;
  readonly #others: Manifest[] = [];
  #waiting: Install[] = [];
  #csvCount = 0;
  #hasWorkload = false;

  constructor(name: string) {
    this.#name = name;
  }

  get #isOneBundle(): boolean {
    return this.#csvCount === 1 && !this.#hasWorkload;
  }

  /** Takes in a file, and returns the bundles that are now known to be complete. */
  add({ name, manifests }: ClassifiedFile, hasBrokenCsv: boolean): Install[] {
    const csvs = manifests.filter(({ object }) => isCsv(object));
    this.#csvCount += csvs.length || Number(hasBrokenCsv);
    this.#waiting = this.#waiting.concat(csvBundles(name, csvs));
    for (const manifest of manifests) {
      this.#hasWorkload ||= isWorkload(manifest.object);
      if (!isCsv(manifest.object)) this.#others.push(manifest);
    }
    return this.#isOneBundle ? [] : this.#waiting.splice(0);
  }

  finish(): { bundle?: Install; problem?: InputError; loose: Manifest[] } {
    if (!this.#isOneBundle) return { loose: this.#others };
    const [alone] = this.#waiting;
    // The CSV is broken, and its siblings mean nothing without it.
    if (!alone) return this.#others.length > 0 ? { problem: noCsvProblem(this.#name), loose: [] } : { loose: [] };
    const bundle = installOf(this.#name, 'bundle', [...alone.manifests, ...this.#others]);
    return { bundle: bundle.files.length > 1 ? bundle : { ...bundle, name: alone.name }, loose: [] };
  }
}
