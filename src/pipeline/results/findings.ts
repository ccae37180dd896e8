import { uniqueBy } from '../../core/collections.js';
import type { AdvisedEdit, DraftFinding, RuleResult } from '../../core/finding.js';
import type { InputError, Install } from '../../core/install.js';
import type { Place, ValueSource } from '../../core/manifest.js';
import { clipped, listed, shellWord } from '../../core/phrases.js';
import type { Finding, Related } from '../../core/report.js';
import type { FieldPath } from '../../k8s/field-path.js';
import { releasesInWords } from '../../releases/names.js';
import { ruleNamed } from '../../rules/all.js';
import { unreadableInput } from '../../rules/input/unreadable/rule.js';
import { sourcesOf } from './sources.js';

/** A Helm value, and the field of a finding that it sets. */
export interface Setting extends ValueSource {
  field: FieldPath;
}

function distinct(settings: readonly Setting[]): Setting[] {
  return uniqueBy(settings, ({ key }) => key);
}

function valuePlaces(settings: readonly Setting[]): Related[] {
  return distinct(settings).flatMap(({ key, position }) =>
    position ? { ...position, message: `set by the value ${key}` } : [],
  );
}

/** The `--set` entry that makes the advised edit of this field. Removing a map is removing each field of it. */
function assignmentFor(edits: readonly AdvisedEdit[], { key, field, isRemovable }: Setting): string[] {
  if (edits.some((edit) => edit.value === undefined && field.slice(-2).includes(edit.field)))
    return isRemovable ? [`${key}=null`] : [];
  const value = edits.find((edit) => edit.field === field.at(-1))?.value;
  return value && !key.includes('[') ? [`${key}=${value}`] : [];
}

/** Adds to a rule's help how to follow it with Helm's values, in the longest form that fits. */
function helpWithValues(result: RuleResult, all: readonly Setting[], most: number): string {
  const help = result.isFixable ? `${result.help} (sccout fix does this)` : result.help;
  const settings = distinct(all);
  if (settings.length === 0) return clipped(help, most);
  const assignments = settings.flatMap((setting) => assignmentFor(result.edits ?? [], setting));
  const keys = settings.map(({ key }) => key);
  const hints = [
    ...(assignments.length > 0 ? [`with Helm, --set ${shellWord(assignments.join(','))}`] : []),
    ...[4, 2].map((shown) => `in the values, see ${listed(keys, shown)}`),
  ];
  return hints.map((hint) => `${help}; ${hint}`).find((text) => text.length <= most) ?? clipped(help, most);
}

const MOST_CHARACTERS = 300;

function headline({ rule, title, releases, installModes }: DraftFinding, allReleases: readonly string[]): string {
  const namesReleases = ruleNamed(rule)?.isVerdict || releases.length < allReleases.length;
  const where = namesReleases ? ` on OpenShift ${releasesInWords(releases)}` : '';
  return `${title}${where}${installModes ? ` in ${listed(installModes)} mode` : ''}`;
}

/** Turns field paths into lines, and into the values that set them. */
export async function locateFindings(
  drafts: readonly DraftFinding[],
  install: Install,
  allReleases: readonly string[],
): Promise<Finding[]> {
  if (drafts.length === 0) return [];
  const placesOf = ({ place, related = [] }: DraftFinding): Place[] => [place, ...related.map((other) => other.place)];
  const sourceOf = await sourcesOf(drafts.flatMap(placesOf), install);
  return drafts.map((draft) => {
    const { rule, severity, label, setting, subject, serverMessage, releases, installModes, object, rights } = draft;
    const title = headline(draft, allReleases);
    const { position, value } = sourceOf(draft.place);
    const settings = placesOf(draft).flatMap((place) => {
      const set = sourceOf(place).value;
      return set ? { ...set, field: place.path } : [];
    });
    return {
      rule,
      severity,
      message: clipped(`${title}${setting ? ` because of ${setting};` : ':'} ${label}`, MOST_CHARACTERS),
      help: helpWithValues(install.readOnly ? { ...draft, isFixable: false } : draft, settings, MOST_CHARACTERS),
      title,
      label,
      subject,
      serverMessage,
      valuesKey: value?.key,
      ...position,
      related: [
        ...valuePlaces(settings),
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
