import { posix } from 'node:path';
import type { Loaded } from '../../core/input.js';
import type { Install } from '../../core/install.js';
import { fileOfManifest, type Manifest } from '../../core/manifest.js';
import { type KubeObject, nameOf, groupOf } from '../../k8s/object.js';
import { isBinding, isRole } from '../../k8s/rbac.js';
import { isCsv } from '../../simulate/olm/csv.js';
import { isWorkload } from '../parsing/object-tests.js';
import { scalarAt } from '../parsing/rendered.js';

/** Whether an object makes pods, and so makes what holds it an install of something. */
export const runsPods = (object: KubeObject): boolean =>
  isWorkload(object) || isCsv(object) || object.kind === 'Template';

const isCustom = ({ apiVersion }: KubeObject): boolean =>
  groupOf(apiVersion).includes('.') && !groupOf(apiVersion).endsWith('.k8s.io');

/** What stays the same from one version to the next: its workloads, or else its custom resources. A CSV's name is that of its package, a dot, and the version. */
function identitiesOf(manifests: readonly Manifest[]): string[] {
  const workloads = manifests.filter(({ object }) => runsPods(object));
  return (workloads.length > 0 ? workloads : manifests.filter(({ object }) => isCustom(object))).map(
    ({ object }) => `${object.kind}/${isCsv(object) ? nameOf(object).split('.')[0] : nameOf(object)}`,
  );
}

/** What the installs of a run have held so far. Only names are kept. */
export class Shipped {
  readonly #workloads = new Set<string>();
  readonly #folders = new Set<string>();
  readonly #creators = new Map<string, string>();

  remember({ name, manifests }: Pick<Install, 'name' | 'manifests'>): void {
    this.rememberWorkloads(manifests);
    for (const manifest of manifests) {
      const { object } = manifest;
      if (isWorkload(object)) this.#folders.add(name).add(posix.dirname(fileOfManifest(manifest)));
      const key = (isRole(object) || object.kind === 'ServiceAccount') && `${object.kind}/${nameOf(object)}`;
      if (key && !this.#creators.has(key)) this.#creators.set(key, name);
    }
  }

  rememberWorkloads(manifests: readonly Manifest[]): void {
    for (const identity of identitiesOf(manifests)) this.#workloads.add(identity);
  }

  /** Whether the source of these workloads has been read already. */
  hasSourceOf(manifests: readonly Manifest[]): boolean {
    return identitiesOf(manifests).some((identity) => this.#workloads.has(identity));
  }

  hasWorkloadIn(folder: string): boolean {
    return this.#folders.has(folder);
  }

  /** Another way to install the same workloads is never applied along with this one, so its roles do not count. */
  rolesElsewhere({ manifests }: Install): Map<string, string> {
    const bound = manifests.flatMap(({ object }) =>
      isBinding(object) ? `${scalarAt(object.roleRef, 'kind')}/${scalarAt(object.roleRef, 'name')}` : [],
    );
    const keys = this.hasSourceOf(manifests) ? [] : bound.filter((key) => this.#creators.has(key));
    return new Map(keys.map((key) => [key, this.#creators.get(key)!]));
  }

  /** The install that holds this account or role. */
  creatorOf(kind: string, name: string): string | undefined {
    return this.#creators.get(`${kind}/${name}`);
  }
}

/** Drops all that came of the newest of several versions, if the repository also has its source. */
export async function unlessSuperseded(
  path: string,
  loading: AsyncIterable<Loaded>,
  shipped: Shipped,
  loose: readonly Manifest[] = [],
): Promise<{ loaded: Loaded[]; isSuperseded: boolean }> {
  const loaded: Loaded[] = [];
  for await (const each of loading) loaded.push(each);
  const manifests = [...loose, ...loaded.flatMap((each) => ('install' in each ? each.install.manifests : []))];
  const isSuperseded = shipped.hasSourceOf(manifests);
  return { loaded: isSuperseded ? [{ skipped: { path, reason: 'old-version' } }] : loaded, isSuperseded };
}
