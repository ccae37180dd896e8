// Follows a Subscription or a ClusterExtension to the bundle that OLM would install for it.
import type { Bundle, Package } from '../../core/catalog.js';
import { ensure, uniqueBy } from '../../core/collections.js';
import type { Loaded } from '../../core/input.js';
import { listed } from '../../core/phrases.js';
import { type KubeObject, titleOf, refOf } from '../../k8s/object.js';
import { isOlmKind } from '../../simulate/olm/subscription.js';
import { scalarAt } from '../parsing/rendered.js';
import type { Why } from '../parsing/unjudged.js';
import { loadBundles } from './bundles.js';
import { chooseFrom, offerOf } from './choose.js';
import { catalogFilterOf, highestBundle } from './cluster-extension.js';
import { readImage, shownReference } from './images.js';
import { foundIn } from './load.js';

export type Followed =
  | { bundle: Bundle; loaded: Loaded[]; notes: string[]; offered: readonly Package[] }
  | { why: Why };

function bundleFor(spec: unknown, own: Package): Bundle | Why {
  const [channel, bundleVersion] = ['channel', 'startingCSV'].map((key) => scalarAt(spec, key) || undefined);
  const choice = chooseFrom(own, { channel, bundleVersion });
  if ('problem' in choice)
    return { reason: `${choice.problem.title}: ${choice.problem.message}`, help: choice.problem.help };
  if ('miss' in choice && choice.miss.noun === 'channel')
    return { reason: `the package ${own.name} has no channel "${channel}"`, help: offerOf(choice.miss) };
  // A startingCSV is a bundle's name, and never its version alone.
  const [bundle, other] = 'bundles' in choice ? choice.bundles : [];
  if (other) return { reason: `the package ${own.name} has no channels`, help: 'give the whole catalogue' };
  if (bundle && (bundleVersion ?? bundle.name) === bundle.name) return bundle;
  const offered = own.channels.find(({ name }) => name === channel)?.entries ?? own.bundles.map(({ name }) => name);
  return {
    reason: `the package ${own.name} has no bundle "${bundleVersion}"${channel ? ` in the channel ${channel}` : ''}`,
    help: offerOf({ noun: 'version', wanted: '', offered }),
  };
}

/** Unless its upgrades wait for approval, OLM does not stay at the `startingCSV`. */
function notesOn(subscription: KubeObject, bundle: Bundle, own: Package): string[] {
  const { spec } = subscription;
  const head = bundleFor({ channel: scalarAt(spec, 'channel') }, own);
  const channel = own.channels.find(({ name }) => name === (scalarAt(spec, 'channel') || own.defaultChannel));
  const isBehind = subscription.kind === 'Subscription' && head !== bundle && channel?.entries.includes(bundle.name);
  const goesOn = 'name' in head && isBehind && scalarAt(spec, 'installPlanApproval') !== 'Manual';
  const upgrade = goesOn ? `, which OLM then upgrades to ${head.name} without approval; that was not judged` : '';
  return [`${titleOf(refOf(subscription))} installs ${bundle.name}${upgrade}.`];
}

/** Resolves the Subscriptions of one run, through the catalogues that were given and those that CatalogSources name. */
export class Resolver {
  readonly #given: readonly Package[];
  readonly #mayPull: boolean;
  readonly #pulled = new Map<string, Promise<Package[] | Why>>();

  constructor(given: readonly Package[], mayPull = false) {
    this.#given = given;
    this.#mayPull = mayPull;
  }

  async #pull(image: string): Promise<Package[] | Why> {
    const { packages, problems } = foundIn([await readImage(image, `docker://${image}`, true)]);
    const problem = problems[0];
    if (packages.length > 0 || !problem) return packages;
    return { reason: `its catalogue ${shownReference(image)} cannot be read: ${problem.message}`, help: problem.help };
  }

  /** A catalogue on disk has no name, so any that was given may be the Subscription's `source`. */
  async #packagesFor(spec: unknown, around: readonly KubeObject[]): Promise<readonly Package[] | Why> {
    const source = around.find(
      (each) => isOlmKind(each, 'CatalogSource') && each.metadata.name === scalarAt(spec, 'source'),
    );
    const image = scalarAt(source?.spec, 'image');
    const isGiven = ({ file }: Package): boolean => file.name.replace(/^docker:\/\//, '').startsWith(`${image}/`);
    if (image && this.#given.some(isGiven)) return this.#given.filter(isGiven);
    if (!image || !this.#mayPull || this.#given.some(({ name }) => name === scalarAt(spec, 'name'))) return this.#given;
    return ensure(this.#pulled, image, () => this.#pull(image));
  }

  /** Gives nothing if there is no catalogue to ask. `around` are the objects that the cluster has beside it. */
  async follow(subscription: KubeObject, around: readonly KubeObject[]): Promise<Followed | undefined> {
    const { spec } = subscription;
    const isExtension = subscription.kind === 'ClusterExtension';
    const filter = catalogFilterOf(subscription);
    const wanted = isExtension ? scalarAt(filter, 'packageName') : scalarAt(spec, 'name');
    const all = isExtension ? this.#given : await this.#packagesFor(spec, around);
    if ('reason' in all) return { why: all };
    if (all.length === 0) return undefined;
    const packages = all.filter(({ name }) => name === wanted);
    if (packages.length === 0) {
      const offer = offerOf({ noun: 'package', wanted, offered: all.map(({ name }) => name) });
      const help = `give the catalogue of its source with --with, or ${offer}`;
      return { why: { reason: `no catalogue that was given has the package "${wanted}"`, help } };
    }
    const results = packages.map((own) => (isExtension ? highestBundle(filter, own) : bundleFor(spec, own)));
    const [bundle, ...others] = uniqueBy(results, (each) => ('name' in each ? `${each.name} ${each.image}` : ''));
    if (others.length > 0) {
      const reason = `the catalogues in ${listed(packages.map(({ file }) => file.name))} differ on the package ${wanted}`;
      return { why: { reason, help: 'give only the catalogue of its source with --with' } };
    }
    if (!('name' in bundle!)) return { why: bundle! };
    const loaded: Loaded[] = [];
    for await (const each of loadBundles([bundle], { pull: this.#mayPull })) loaded.push(...each.loaded);
    return { bundle, loaded, notes: notesOn(subscription, bundle, packages[0]!), offered: all };
  }
}
