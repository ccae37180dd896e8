// Releases word one fault differently: restricted refuses on 4.10 what restricted-v2 refuses later. It is one finding.
import { groupBy, unique } from '../../core/collections.js';
import type { DraftFinding } from '../../core/finding.js';
import type { Place } from '../../core/manifest.js';
import { listed } from '../../core/phrases.js';
import { compareReleases, releasesInWords } from '../../releases/names.js';

const MOST_OTHER_WORDS = 2;
const AFTER_WORD = /([,;:.]?(?: |$))/;
/** A release of OpenShift or Kubernetes. The headline names the releases, so a difference in these needs no remark. */
const VERSION = /^v?[145]\.\d+$/;

const placeKey = ({ document, path }: Place): string => [document.file, document.offset, ...path].join('\0');

function keyOf({ rule, severity, subject, object, installModes, place, rights }: DraftFinding): string {
  return JSON.stringify([rule, severity, subject, object, installModes, rights, placeKey(place)]);
}

function releasesOf(findings: readonly DraftFinding[]): string[] {
  return findings.flatMap(({ releases }) => releases).sort(compareReleases);
}

/** The words that an older text has in place of the newest one's, and where. None if it says something else altogether. */
function swapsIn(older: string, newest: string): { words: string[]; first: number } | undefined {
  const [before, now] = [older.split(AFTER_WORD), newest.split(AFTER_WORD)];
  const differs = (word: string, index: number): boolean => word !== now[index] && !VERSION.test(word);
  const words = unique(before.filter(differs));
  return before.length === now.length && words.length <= MOST_OTHER_WORDS
    ? { words, first: before.findIndex(differs) }
    : undefined;
}

/** The newest text with the older ones' words in brackets, and the older texts that cannot be told in that way. */
function reworded(newest: string, older: readonly DraftFinding[], field: 'label' | 'help'): [string, string[]] {
  const variants = groupBy(older, (each) => {
    const swaps = swapsIn(each[field], newest);
    return swaps ? listed(swaps.words) : each[field];
  });
  const [asides, others, places] = [[] as string[], [] as string[], new Set<number>()];
  for (const [text, same] of variants) {
    const [where, swaps] = [releasesInWords(releasesOf(same)), swapsIn(same[0]![field], newest)];
    if (!swaps) others.push(`on ${where}, ${text}`);
    else if (text) {
      asides.push(`${text} on ${where}`);
      places.add(swaps.words.length === 1 ? swaps.first : Infinity);
    }
  }
  const parts = newest.split(AFTER_WORD);
  // Help may hold a command, which has to stay whole.
  const end = field === 'label' && places.size === 1 ? [...places][0]! + 1 : Infinity;
  if (asides.length > 0) parts.splice(end, 0, ` (${asides.join('; ')})`);
  return [parts.join(''), others];
}

function merged(newest: DraftFinding, older: readonly DraftFinding[]): DraftFinding {
  const [label, otherLabels] = reworded(newest.label, older, 'label');
  const [help, otherHelps] = reworded(newest.help, older, 'help');
  const related = [...(newest.related ?? [])];
  const shown = new Set([newest, ...related].map(({ place }) => placeKey(place)));
  for (const each of older.toReversed())
    for (const { place, message } of each.related ?? [])
      if (shown.size < shown.add(placeKey(place)).size)
        related.push({ place, message: `on ${releasesInWords(each.releases)}, ${message}` });
  for (const message of [...otherLabels, ...otherHelps]) related.push({ place: newest.place, message });
  return { ...newest, label, help, related, releases: releasesOf([...older, newest]) };
}

/** Makes one finding, in the newest release's words, of those that different releases give for the same field. */
export function mergeReleases(drafts: readonly DraftFinding[]): DraftFinding[] {
  const replaced = new Map<DraftFinding, DraftFinding[]>();
  for (const same of groupBy(drafts, keyOf).values()) {
    const releases = releasesOf(same);
    // Two findings of one release are two faults.
    if (same.length === 1 || unique(releases).length < releases.length) continue;
    const older = same.toSorted((a, b) => compareReleases(a.releases.at(-1)!, b.releases.at(-1)!));
    const newest = older.pop()!;
    if (older.some(({ title }) => !swapsIn(title, newest.title))) continue;
    for (const each of same) replaced.set(each, each === same[0] ? [merged(newest, older)] : []);
  }
  return drafts.flatMap((draft) => replaced.get(draft) ?? draft);
}
