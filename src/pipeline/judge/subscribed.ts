// A Subscription's bundle is an install of its own, for which the objects around the Subscription already exist.
import type { Bundle, Package } from '../../core/catalog.js';
import { unique } from '../../core/collections.js';
import { asksForBundle } from '../../core/indirect-kinds.js';
import type { Remark } from '../../core/input.js';
import type { Install } from '../../core/install.js';
import type { Manifest } from '../../core/manifest.js';
import { listed } from '../../core/phrases.js';
import type { UnjudgedDraft } from '../../core/unjudged.js';
import { scopeOfExtension } from '../../inputs/catalog/cluster-extension.js';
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
function dependenciesOf(bundle: Bundle, offered: readonly Package[], objects: readonly KubeObject[]): UnjudgedDraft[] {
  const { name, file, line, requires, requiredApis, hasConstraints } = bundle;
  const subscribed = objects.flatMap((each) => (isOlmKind(each, 'Subscription') ? scalarAt(each.spec, 'name') : []));
  const draft = (key: string, what: string, choice: string): UnjudgedDraft => ({
    install: `${file.name}#${key}`,
    file: file.name,
    line,
    holds: 'rights',
    reason: `${name} ${what}`,
    help: `give its catalogue as a path, with --package ${choice}`,
  });
  const packages = requires
    .filter((required) => !subscribed.includes(required))
    .map((required) => draft(required, `requires the package ${required}, which OLM installs too`, 'and that name'));
  const apis = requiredApis.flatMap((api) => {
    const provides = ({ bundles }: Package): boolean => bundles.some(({ providedApis }) => providedApis.includes(api));
    const providers = unique(offered.filter(provides).map((each) => each.name));
    if (providers.some((each) => subscribed.includes(each) || requires.includes(each))) return [];
    const choice = listed(providers, undefined, 'or') || 'and the name of its package';
    return draft(api, `requires the API ${api}, whose operator OLM installs too`, choice);
  });
  const more = 'has an olm.constraint, for which OLM may install another operator';
  return [...packages, ...apis, ...(hasConstraints ? [draft(name, more, "and that operator's name")] : [])];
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
  for (const subscription of manifests.filter(({ object }) => asksForBundle(object))) {
    const { object } = subscription;
    const result = await resolver.follow(object, objects);
    if (!result) continue;
    if ('why' in result) {
      followed.set(objectKey(object), result.why);
      continue;
    }
    const { bundle, loaded, notes, offered } = result;
    const isV1 = object.kind === 'ClusterExtension';
    const install = loaded.find((each) => 'install' in each)?.install;
    const entry = install ? undefined : loaded.find((each) => 'unjudged' in each);
    subscribed.remarks.push(...loaded.flatMap((each) => ('install' in each || each === entry ? [] : each)));
    // OLM v1 installs no dependencies.
    if (!isV1) subscribed.remarks.push(...dependenciesOf(bundle, offered, objects).map((unjudged) => ({ unjudged })));
    if (!install) {
      const { reason = 'it cannot be read', help = 'mend it' } = entry?.unjudged ?? {};
      followed.set(objectKey(object), { reason: `it installs ${bundle.name}, but ${reason}`, help });
      continue;
    }
    followed.set(objectKey(object), undefined);
    const namespace = (isV1 ? scalarAt(object.spec, 'namespace') : object.metadata.namespace) || expanded.namespace;
    const { account, fault, ...shown } = isV1 ? scopeOfExtension(object, namespace) : scopeIn(namespace, objects);
    const { mode, targets, note }: typeof shown = settings.installMode ? { mode: settings.installMode } : shown;
    if (note) notes.push(note);
    if (account) notes.push(`OLM installs into ${namespace} as the account ${account}; its rights were not checked.`);
    const asked: Partial<Settings> = isV1 ? { olm: 'v1' } : { subscription, groupFault: fault };
    subscribed.bundles.push({
      install: { ...install, assumptions: [...(install.assumptions ?? []), ...notes] },
      settings: { ...settings, ...asked, namespace, installMode: mode, watched: targets, existing },
    });
  }
  return subscribed;
}
