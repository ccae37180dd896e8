import type { Bundle, Channel, Package } from '../../core/catalog.js';
import { groupBy, sortedSet, unique } from '../../core/collections.js';
import type { CatalogChoice } from '../../core/input.js';
import type { InputError } from '../../core/install.js';
import { listed } from '../../core/phrases.js';
import { UsageError } from '../../core/usage-error.js';
import { OPM_VALIDATE } from './contents.js';

/** What was asked for, and is not there. */
export interface Miss {
  noun: 'package' | 'channel' | 'version';
  wanted: string;
  offered: string[];
}

export type Choice = { bundles: Bundle[] } | { miss: Miss } | { problem: InputError };

const MOST_OFFERED = 40;

/** Of very many, the newest versions come first, or the names that share a word with the one that was asked for. */
export function offerOf({ noun, wanted, offered }: Miss): string {
  if (offered.length === 0) return `it has no ${noun}s`;
  const words = wanted.split(/\W/).filter((word) => word.length > 2 && word !== 'operator');
  const isLike = (name: string): number => Number(words.some((word) => name.includes(word.slice(0, 4))));
  const names = unique(offered).sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  if (names.length > MOST_OFFERED && noun === 'version') names.reverse();
  else if (names.length > MOST_OFFERED) names.sort((a, b) => isLike(b) - isLike(a));
  return `choose ${listed(names, MOST_OFFERED, 'or')}`;
}

function broken({ package: name, file, line }: Package | Channel | Bundle, message: string): Choice {
  const title = `the package ${name} cannot be read`;
  return { problem: { file: file.name, line, title, message, help: OPM_VALIDATE } };
}

function theOnly(bundles: Bundle[]): Choice {
  return bundles[1] ? broken(bundles[1], `it has the bundle ${bundles[1].name} twice`) : { bundles };
}

/** As in operator-registry, the head is the one entry that no other replaces or skips. Versions and `skipRange` do not count. */
function headOf(channel: Channel, { bundles }: Package): Choice {
  const superseded = new Set(channel.superseded);
  const heads = sortedSet(channel.entries.filter((name) => !superseded.has(name)));
  if (heads.length === 0) return broken(channel, `its channel ${channel.name} has no head`);
  if (heads.length > 1) return broken(channel, `its channel ${channel.name} has several heads: ${listed(heads)}`);
  const found = bundles.filter(({ name }) => name === heads[0]);
  if (found.length > 0) return theOnly(found);
  return broken(channel, `it has no bundle ${heads[0]}, the head of its channel ${channel.name}`);
}

/** The bundle of a package that a choice means. */
export function chooseFrom(own: Package, { channel: wanted, bundleVersion }: CatalogChoice): Choice {
  const { channels, bundles, defaultChannel } = own;
  const channel = channels.find(({ name }) => name === (wanted ?? defaultChannel));
  if (wanted !== undefined && !channel)
    return { miss: { noun: 'channel', wanted, offered: channels.map(({ name }) => name) } };
  if (bundleVersion !== undefined) {
    const among = wanted === undefined ? bundles : bundles.filter(({ name }) => channel?.entries.includes(name));
    const found = among.filter(({ name, version }) => [name, version, `v${version}`].includes(bundleVersion));
    if (found.length > 0) return theOnly(found);
    const offered = among.map(({ name, version }) => version || name);
    return { miss: { noun: 'version', wanted: bundleVersion, offered } };
  }
  if (channel) return headOf(channel, own);
  // `opm render` of a bundle image gives the bundle alone.
  if (channels.length === 0 && bundles.length > 0) return { bundles };
  if (!defaultChannel && channels.length === 1) return headOf(channels[0]!, own);
  return broken(own, defaultChannel ? `it has no channel ${defaultChannel}, its default` : 'it has no default channel');
}

/** What a choice means in each package. It throws if one that was asked for has nothing of the kind, or none has. */
export function choose(all: readonly Package[], choice: CatalogChoice): Map<Package, Exclude<Choice, { miss: Miss }>> {
  const { packages = [], channel } = choice;
  const byName = groupBy(all, ({ name }) => name);
  const chosen = new Map<Package, Exclude<Choice, { miss: Miss }>>();
  for (const wanted of packages.length > 0 ? packages : [undefined]) {
    const among = wanted === undefined ? all : byName.get(wanted);
    if (!among) {
      const offer = offerOf({ noun: 'package', wanted: wanted ?? '', offered: [...byName.keys()] });
      throw new UsageError(`the catalogue has no package "${wanted}": ${offer}`);
    }
    const misses: Miss[] = [];
    for (const own of among) {
      const result = chooseFrom(own, choice);
      if ('miss' in result) misses.push(result.miss);
      else chosen.set(own, result);
    }
    const miss = misses.find(({ noun }) => noun === 'version') ?? misses[0];
    if (!miss || misses.length < among.length) continue;
    const offered = misses.flatMap((each) => (each.noun === miss.noun ? each.offered : []));
    const holder = wanted !== undefined || byName.size === 1 ? `the package ${among[0]!.name}` : 'the catalogue';
    const where = miss.noun === 'version' && channel !== undefined ? ` in the channel ${channel}` : '';
    throw new UsageError(`${holder} has no ${miss.noun} "${miss.wanted}"${where}: ${offerOf({ ...miss, offered })}`);
  }
  return chosen;
}
