import { uniqueBy } from '../../core/collections.js';
import type { DraftFinding, RuleResult } from '../../core/finding.js';
import type { InputError, Install } from '../../core/install.js';
import type { Place } from '../../core/manifest.js';
import { clipped, listed } from '../../core/phrases.js';
import type { Finding, Related } from '../../core/report.js';
import { releasesInWords } from '../../releases/names.js';
import { ruleNamed } from '../../rules/all.js';
import { unreadableInput } from '../../rules/input/unreadable/rule.js';
import type { Judgement } from '../judge/judgement.js';
import type { SourceOf } from './sources.js';
import { type Mended, MOST_CHARACTERS, type Setting, triedValues } from './value-advice.js';

function distinct(settings: readonly Setting[]): Setting[] {
  return uniqueBy(settings, ({ key }) => key);
}

function valuePlaces(settings: readonly Setting[]): Related[] {
  return distinct(settings).flatMap(({ key, position }) =>
    position ? { ...position, message: `set by the value ${key}` } : [],
  );
}

/** Adds to a rule's help how to follow it with Helm's values, in the longest form that fits. */
function helpWithValues(result: RuleResult, all: readonly Setting[], tried: string | undefined, most: number): string {
  const help = result.isFixable ? `${result.help} (sccout fix does this)` : result.help;
  const settings = distinct(all);
  if (settings.length === 0) return clipped(help, most);
  const keys = settings.map(({ key }) => key);
  const hints = [...(tried ? [tried] : []), ...[4, 2].map((shown) => `in the values, see ${listed(keys, shown)}`)];
  return hints.map((hint) => `${help}; ${hint}`).find((text) => text.length <= most) ?? clipped(help, most);
}

function headline({ rule, title, releases, installModes }: DraftFinding, allReleases: readonly string[]): string {
  const namesReleases = ruleNamed(rule)?.isVerdict || releases.length < allReleases.length;
  const where = namesReleases ? ` on OpenShift ${releasesInWords(releases)}` : '';
  return `${title}${where}${installModes ? ` in ${listed(installModes)} mode` : ''}`;
}

export const placesOf = ({ place, related = [] }: DraftFinding): Place[] => [
  place,
  ...related.map((other) => other.place),
];

/** Turns field paths into lines, and into the values that set them. Advice on those is tried against `judgement`. */
export async function locateFindings(
  drafts: readonly DraftFinding[],
  install: Install,
  sourceOf: SourceOf,
  allReleases: readonly string[],
  judgement?: Judgement,
  mended: ReadonlyMap<DraftFinding, Mended> = new Map(),
): Promise<Finding[]> {
  if (drafts.length === 0) return [];
  const settingsOf = (draft: DraftFinding): Setting[] =>
    placesOf(draft).flatMap((place) => {
      const set = sourceOf(place).value;
      return set ? { ...set, field: place.path } : [];
    });
  const open = new Map(drafts.filter((draft) => !mended.has(draft)).map((draft) => [draft, settingsOf(draft)]));
  const tried = judgement && (await triedValues(open, install, judgement));
  return drafts.map((draft) => {
    const { rule, severity, label, setting, subject, serverMessage, releases, installModes, object, rights } = draft;
    const title = headline(draft, allReleases);
    const { position, value, also } = sourceOf(draft.place);
    const settings = settingsOf(draft);
    // Whether a deployer can be given the change shows only when `fix` tries.
    const isUnsure = !install.openEditor || install.readOnly || (install.deployed && install.renderings);
    const advised = isUnsure ? { ...draft, isFixable: false } : draft;
    return {
      rule,
      severity,
      message: clipped(`${title}${setting ? ` because of ${setting};` : ':'} ${label}`, MOST_CHARACTERS),
      help: helpWithValues(advised, settings, tried?.get(draft), MOST_CHARACTERS),
      title,
      label,
      subject,
      serverMessage,
      valuesKey: value?.key,
      ...(draft.heldBy && { heldBy: draft.heldBy }),
      ...mended.get(draft),
      ...position,
      related: [
        ...valuePlaces(settings),
        ...(also ? [also] : []),
        ...(draft.related ?? []).map(({ place, message }) => ({ ...sourceOf(place).position, message })),
      ],
      install: install.name,
      releases,
      installModes,
      object,
      rights,
    };
  });
}

export function unreadable(problem: InputError, releases: readonly string[]): Finding {
  const { message, help, title = `${problem.file} cannot be read`, severity = 'error', ...position } = problem;
  return {
    rule: unreadableInput.id,
    severity,
    message: clipped(`${title}: ${message}`, MOST_CHARACTERS),
    help: clipped(help, MOST_CHARACTERS),
    title,
    label: message,
    ...position,
    related: [],
    releases: [...releases],
  };
}
