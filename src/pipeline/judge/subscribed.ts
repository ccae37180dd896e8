// A Subscription's bundle is an install of its own, for which the objects around the Subscription already exist.
import type { Bundle } from '../../core/catalog.js';
import type { Remark } from '../../core/input.js';
import type { Install } from '../../core/install.js';
import type { Manifest } from '../../core/manifest.js';
import type { UnjudgedDraft } from '../../core/unjudged.js';
import { scopeIn } from '../../inputs/catalog/operator-group.js';
import type { Resolver } from '../../inputs/catalog/subscription.js';
import { scalarAt } from '../../inputs/parsing/rendered.js';
import type { Why } from '../../inputs/parsing/unjudged.js';
import { type KubeObject, objectKey } from '../../k8s/object.js';
import { isOlmKind } from '../../simulate/olm/subscription.js';
import type { Settings } from '../../simulate/settings.js';
import type { Simulation } from '../../simulate/simulation.js';

export interface Subscribed {
  /** For the install that holds the Subscriptions. */
  followed: NonNullable<Settings['followed']>;
  bundles: { install: Install; settings: Settings }[];
  remarks: Remark[];
}

/** Which bundle OLM takes for a dependency turns on all the catalogues of the cluster, and on what it has installed. */
function dependenciesOf({ name, file, line, requires }: Bundle, objects: readonly KubeObject[]): UnjudgedDraft[] {
  const subscribed = objects.flatMap((each) => (isOlmKind(each, 'Subscription') ? scalarAt(each.spec, 'name') : []));
  return requires
    .filter((required) => !subscribed.includes(required))
    .map((required) => ({
      install: `${file.name}#${required}`,
      file: file.name,
      line,
      holds: 'rights',
      reason: `${name} requires the package ${required}, which OLM installs too`,
      help: 'give the catalogue as a path, with --package and that name',
    }));
}

export async function followSubscriptions(
  { manifests, expanded }: Simulation,
  settings: Settings,
  resolver: Resolver,
): Promise<Subscribed> {
  const followed = new Map<string, Why | undefined>();
  const subscribed: Subscribed = { followed, bundles: [], remarks: [] };
  const placed = (manifest: Manifest): Manifest => {
    const { object } = manifest;
    if (object.metadata.namespace || !isOlmKind(object, 'OperatorGroup')) return manifest;
    return { ...manifest, object: { ...object, metadata: { ...object.metadata, namespace: expanded.namespace } } };
  };
  const existing = [...(settings.existing ?? []), ...manifests].map(placed);
  const objects = existing.map(({ object }) => object);
  for (const { origin } of manifests) if (origin.document.isRendered) origin.document.trace ??= expanded.install.trace;
  for (const subscription of manifests.filter(({ object }) => isOlmKind(object, 'Subscription'))) {
    const { object } = subscription;
    const result = await resolver.follow(object, objects);
    if (!result) continue;
    if ('why' in result) {
      followed.set(objectKey(object), result.why);
      continue;
    }
    const { bundle, loaded, notes } = result;
    const install = loaded.find((each) => 'install' in each)?.install;
    const entry = install ? undefined : loaded.find((each) => 'unjudged' in each);
    subscribed.remarks.push(...loaded.flatMap((each) => ('install' in each || each === entry ? [] : each)));
    subscribed.remarks.push(...dependenciesOf(bundle, objects).map((unjudged) => ({ unjudged })));
    if (!install) {
      const { reason = 'it cannot be read', help = 'mend it' } = entry?.unjudged ?? {};
      followed.set(objectKey(object), { reason: `it installs ${bundle.name}, but ${reason}`, help });
      continue;
    }
    followed.set(objectKey(object), undefined);
    const namespace = object.metadata.namespace || expanded.namespace;
    const scope = settings.installMode ? { mode: settings.installMode, notes: [] } : scopeIn(namespace, objects);
    subscribed.bundles.push({
      install: { ...install, assumptions: [...(install.assumptions ?? []), ...notes, ...scope.notes] },
      settings: { ...settings, namespace, installMode: scope.mode, watched: scope.targets, subscription, existing },
    });
  }
  return subscribed;
}
