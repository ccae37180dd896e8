// The installs that a deployer sends to one cluster see each other's namespaces, accounts, SCCs and grants.
import { addTo } from '../../core/collections.js';
import type { Loaded, Remark } from '../../core/input.js';
import { type Install, installOf } from '../../core/install.js';
import { fileOfManifest, keepTrace, type Manifest } from '../../core/manifest.js';
import { expandInstall } from '../../simulate/expand.js';
import type { Settings } from '../../simulate/settings.js';
import { simulate } from '../../simulate/simulate.js';
import { asDeployed } from './as-deployed.js';
import { accountsIn, ANY_OPERATOR, needsOf, needsOfAccount, needsOfGrant, offersOf } from './needs.js';

interface Member {
  install: Install;
  needs: Set<string>;
}

type Offers = Map<string, { manifest: Manifest; from: Install }[]>;

/** Adds an install's objects to what its cluster offers. */
function join(install: Install, given: Settings, offers: Offers, forRights: boolean): Member {
  const settings = asDeployed(install, { ...given, existing: undefined, operandsIn: undefined });
  const expanded = expandInstall(install, settings);
  const scenario = { release: settings.releases.at(-1)!, mode: expanded.bundle?.modes[0] };
  const { manifests, workloads } = simulate(expanded, scenario);
  const { impersonates } = install.deployed ?? {};
  const needs = new Set([
    ...manifests.flatMap(({ object }) => needsOf(object)),
    ...workloads.flatMap(({ ref: { namespace }, account: name }) => [
      ...needsOfAccount({ namespace, name }),
      ...(forRights ? [accountsIn(namespace)] : []),
    ]),
    ...(impersonates ? needsOfAccount(impersonates) : []),
  ]);
  for (const manifest of manifests) {
    const keys = new Set(offersOf(manifest.object));
    // The findings of others may point into it.
    if (keys.size > 0) keepTrace(manifest, install.trace);
    // Any one operator may create a role, so one is enough.
    for (const key of keys)
      if (key !== ANY_OPERATOR || !offers.has(key)) addTo(offers, key, { manifest, from: install });
  }
  return { install, needs };
}

/** The objects of the others that bear on an install. The set of needs grows while it is gone through. */
function neededBy({ install, needs }: Member, offers: Offers): Manifest[] {
  const found = new Set<Manifest>();
  for (const key of needs)
    for (const { manifest, from } of offers.get(key) ?? []) {
      if (from === install || found.size === found.add(manifest).size) continue;
      for (const further of needsOfGrant(manifest.object)) needs.add(further);
    }
  return [...found];
}

/** The loose objects of a cluster that none of its installs holds. They are offered here, and judged elsewhere. */
function looseOf(installs: readonly Install[]): Install {
  const held = new Set(installs.flatMap(({ manifests }) => manifests.map(fileOfManifest)));
  const all = installs.find(({ beside }) => beside)?.beside ?? [];
  return installOf(
    '',
    'manifests',
    all.filter((each) => !each.origin.document.isRendered && !held.has(fileOfManifest(each))),
  );
}

/** Gives each install its settings. Those of a cluster wait until all have been loaded. */
export async function* inClusters(
  all: AsyncIterable<Loaded>,
  settings: Settings,
  forRights = false,
): AsyncGenerator<{ install: Install; settings: Settings } | Remark> {
  const clusters = new Map<string, Install[]>();
  for await (const loaded of all) {
    if (!('install' in loaded)) yield loaded;
    else if (loaded.install.cluster === undefined) yield { install: loaded.install, settings };
    else addTo(clusters, loaded.install.cluster, loaded.install);
  }
  for (const [cluster, installs] of clusters) {
    clusters.delete(cluster);
    const offers: Offers = new Map();
    join(looseOf(installs), settings, offers, forRights);
    const members = installs.splice(0).map((install) => join(install, settings, offers, forRights));
    for (const member of members) {
      const existing = [...(settings.existing ?? []), ...neededBy(member, offers)];
      yield { install: member.install, settings: existing.length > 0 ? { ...settings, existing } : settings };
    }
  }
}
