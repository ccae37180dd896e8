import type { Package } from '../../core/catalog.js';
import { asksForBundle } from '../../core/indirect-kinds.js';
import type { Remark } from '../../core/input.js';
import type { Install } from '../../core/install.js';
import { keepTrace } from '../../core/manifest.js';
import type { Resolver } from '../../inputs/catalog/subscription.js';
import type { Settings } from '../../simulate/settings.js';
import { judge, type Judgement } from './judgement.js';

export interface Discovered {
  install: Install;
  judgement: Judgement;
}

/** Judges each install that is loaded, and after it the bundles that its Subscriptions and ClusterExtensions lead to. */
export async function* judgeWithSubscriptions(
  all: AsyncIterable<{ install: Install; settings: Settings } | Remark>,
  judgeOne: (install: Install, settings: Settings) => Promise<Discovered>,
  { packages, mayPull }: { packages: readonly Package[]; mayPull?: boolean },
): AsyncGenerator<Discovered | Remark> {
  let resolver: Resolver | undefined;
  for await (const loaded of all) {
    if (!('install' in loaded)) {
      yield loaded;
      continue;
    }
    const { settings } = loaded;
    const { install, judgement } = await judgeOne(loaded.install, settings);
    const { manifests, settings: own } = judgement.expanded;
    if (!(packages.length > 0 || mayPull) || !manifests.some(({ object }) => asksForBundle(object))) {
      yield { install, judgement };
      continue;
    }
    resolver ??= new (await import('../../inputs/catalog/subscription.js')).Resolver(packages, mayPull);
    const { followSubscriptions } = await import('./subscribed.js');
    const newest = judgement.distinctSimulations.at(-1)!;
    // A bundle's findings may point into these. The judged install's trace asks the documents, so it would call itself.
    for (const manifest of newest.manifests) keepTrace(manifest, loaded.install.trace);
    const { followed, bundles, remarks } = await followSubscriptions(newest, settings, resolver);
    yield { install, judgement: judge(install, { ...own, followed }) };
    yield* remarks;
    for (const bundle of bundles) yield await judgeOne(bundle.install, bundle.settings);
  }
}
