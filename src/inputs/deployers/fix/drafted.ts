// Follows a deployer again, from where following started, as it would be with changed files.
import { resolve } from 'node:path';
import { ensure, groupBy } from '../../../core/collections.js';
import type { Drafts } from '../../../core/editor.js';
import { fileOfManifest, type Manifest } from '../../../core/manifest.js';
import { contains } from '../../../host/checked-tree.js';
import { withDrafts } from '../../../host/draft-files.js';
import { realPathOf, realPathOfNew, statsOf } from '../../../host/paths.js';
import { isRecord, objectKey } from '../../../k8s/object.js';
import { readDocuments } from '../../../yaml/read.js';
import { buildDraft } from '../../kustomize/fix/built.js';
import type { Kustomization } from '../../kustomize/tree.js';
import { extractManifests } from '../../parsing/extract.js';
import { inNamespace, traceable } from '../entry-points.js';
import { hasKustomization } from '../folder.js';
import type { Outcome } from '../install.js';
import type { Asked, Route } from '../route.js';

/** What a deployer asks for, without where that is written. Of what was not followed, any field may count. */
const essenceOf = ({ deployed: { namespace, sources }, manifest }: Asked): string =>
  JSON.stringify(
    [namespace, sources, sources.some(({ type }) => type === 'unknown') && manifest.object.spec],
    (_, value: unknown) =>
      isRecord(value) && isRecord(value.document) && Array.isArray(value.path) ? undefined : value,
  );

function pathsOf({ deployed }: Asked): string[] {
  return deployed.sources
    .flatMap((source): object[] => (source.type === 'chart' ? [source.chart, ...source.values] : [source]))
    .flatMap((each) => ('path' in each && !('isInChart' in each && each.isInChart) ? String(each.path) : []));
}

/** The repository with some drafts. What they do not touch is not read again. */
export class Drafted {
  readonly drafts: Drafts;
  /** The kustomizations that read a changed file. */
  readonly #readers: readonly Kustomization[];
  readonly #held = new Map<unknown, Promise<readonly Manifest[]>>();
  readonly #plans = new Map<Manifest, ReturnType<Route['plan']>>();
  readonly #outcomes = new Map<Route, Promise<Outcome | undefined>>();

  constructor(drafts: Drafts, readers: readonly Kustomization[]) {
    this.drafts = drafts;
    this.#readers = readers;
  }

  /** Unset if the deployer is gone, or no longer makes this install. */
  async asked(route: Route): Promise<Asked | undefined> {
    if (this.drafts.changes.length === 0) return route;
    const beside = await ensure(this.#held, route.beside, () => this.#around(route));
    const { object, origin } = route.manifest;
    const namesakes = beside.filter((each) => objectKey(each.object) === objectKey(object));
    const manifest = namesakes.find((each) => fileOfManifest(each) === origin.document.file) ?? namesakes[0];
    if (!manifest) return undefined;
    const installs = await ensure(this.#plans, manifest, () =>
      withDrafts(this.drafts, () => route.plan(manifest, beside)),
    );
    const { name, cluster } = route.deployed;
    const deployed = installs?.find((each) => each.name === name && each.cluster === cluster);
    return deployed && { manifest, beside, deployed };
  }

  outcome(route: Route): Promise<Outcome | undefined> {
    return ensure(this.#outcomes, route, async () => {
      const asked = await this.asked(route);
      return asked && withDrafts(this.drafts, () => route.load(asked.deployed));
    });
  }

  /** Whether what a route installs may be other than in `earlier`, or than it is on disk. */
  async mayDiffer(route: Route, earlier?: Drafted): Promise<boolean> {
    const [before, after] = [earlier ? await earlier.asked(route) : route, await this.asked(route)];
    if (!before || !after) return before !== after;
    return essenceOf(before) !== essenceOf(after) || pathsOf(after).some((path) => this.#touches(path, earlier));
  }

  #touches(path: string, earlier?: Drafted): boolean {
    const real = realPathOfNew(resolve(path));
    const changes = this.drafts.changes.filter(({ file, after }) => earlier?.drafts.textOf(file) !== after);
    return (
      changes.some(({ file }) => contains(real, realPathOfNew(resolve(file)))) ||
      (changes.length > 0 && this.#readers.some(({ folder }) => contains(real, folder)))
    );
  }

  async #around({ holder, beside, allowNetwork }: Route): Promise<readonly Manifest[]> {
    if (typeof holder !== 'string') {
      if (!(await this.mayDiffer(holder))) return beside;
      const install = (await this.outcome(holder))?.install;
      return install ? traceable(install).map((each) => inNamespace(each, holder.deployed.namespace)) : [];
    }
    if (!statsOf(holder)?.isDirectory())
      return [...groupBy(beside, fileOfManifest)].flatMap(([file, own]) => {
        const text = this.drafts.textOf(file);
        return text === undefined ? own : extractManifests(readDocuments(file, text).documents).manifests;
      });
    if (!hasKustomization(holder) || !this.#touches(holder)) return beside;
    const built = await buildDraft({ name: holder, path: realPathOf(resolve(holder)) }, this.drafts, allowNetwork);
    return 'editFailure' in built ? [] : built.installs.flatMap(traceable);
  }
}
