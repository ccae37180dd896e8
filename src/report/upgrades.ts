// What changes from each release that was judged to the next, and where an upgraded cluster differs from a new one.
import { groupBy, unique } from '../core/collections.js';
import type { Severity } from '../core/finding.js';
import { counted, listed } from '../core/phrases.js';
import { withRepeats } from '../core/repeats.js';
import type { Finding, Report } from '../core/report.js';
import { type ObjectRef, refKey, titleOf } from '../k8s/object.js';
import { LAST_WITH_OPEN_RESTRICTED, releasesInWords } from '../releases/names.js';
import { ruleNamed } from '../rules/all.js';
import { cellOf, type MatrixRow, matrixOf } from './matrix.js';
import { installTitle } from './terminal.js';
import { formatPosition } from './text-finding.js';

export const CHANGES_TITLE = 'What changes between the releases';

interface Change {
  text: string;
  tone: Severity | 'good';
}

export interface Changes {
  /** In the order of the releases. A step is such as `4.10 to 4.11`. */
  changes: (Change & { step: string })[];
  sentences: string[];
}

type Step = readonly [from: string, to: string];
type Named = Pick<Finding, 'install' | 'object'> & { file?: string };
type Namer = (things: readonly Named[]) => string;

/** The order in which changes get the room that there is. */
const TONES: readonly Change['tone'][] = ['error', 'warning', 'good', 'note'];
const MOST_CHANGES = 12;
const MOST_NAMES = 3;

const byTone = (a: Change, b: Change): number => TONES.indexOf(a.tone) - TONES.indexOf(b.tone);
const asNamed = (row: MatrixRow): Named => ({ install: row.install, object: row });
const workloadKey = (install: string | undefined, object: ObjectRef): string => `${install}\0${refKey(object)}`;

function namerOf({ installs }: Report, verbose: boolean): Namer {
  const nameOf = ({ install, object, file = '' }: Named): string => {
    if (!object) return file;
    return titleOf(object) + (install && installs.length > 1 ? ` of ${installTitle(install, installs)}` : '');
  };
  return (things) => listed(unique(things.map(nameOf)), verbose ? Infinity : MOST_NAMES);
}

function verdictChanges(rows: readonly MatrixRow[], [from, to]: Step, names: Namer): Change[] {
  const ways = groupBy(rows, ({ verdicts }) => `${cellOf(verdicts.get(from)).text} → ${cellOf(verdicts.get(to)).text}`);
  return [...ways].flatMap(([way, same]): Change[] => {
    const [before, after] = [cellOf(same[0]!.verdicts.get(from)), cellOf(same[0]!.verdicts.get(to))];
    if (before.text === after.text) return [];
    const tone = after.outcome === 'refused' ? 'error' : before.outcome === 'refused' ? 'good' : 'note';
    return [{ text: `${way} for ${names(same.map(asNamed))}`, tone }];
  });
}

/** Set for the refusal of a workload, which is the same one whatever its cause. */
function refusalKey({ rule, install, object }: Finding): string | undefined {
  return object && ruleNamed(rule)?.isOnePerWorkload && workloadKey(install, object);
}

function findingChanges(all: readonly Finding[], [from, to]: Step, names: Namer): Change[] {
  const identityOf = (finding: Finding): string =>
    refusalKey(finding) ?? `${finding.install} ${finding.fingerprint} ${finding.severity}`;
  const onlyOn = (release: string, other: string): Finding[] =>
    all.filter(({ releases }) => releases.includes(release) && !releases.includes(other));
  const [before, after] = [onlyOn(from, to), onlyOn(to, from)];
  const [known, staying] = [new Set(before.map(identityOf)), new Set(after.map(identityOf))];
  const lines = (word: string, findings: Finding[], tone?: Change['tone']): Change[] =>
    [...groupBy(findings, ({ severity, rule }) => `${severity} ${rule}`)].map(([kind, same]) => {
      const first = same[0]!;
      const what = same.length > 1 ? ` for ${names(same)}` : `: ${first.title} (${formatPosition(first)})`;
      return { text: `${word} ${kind}${what}`, tone: first.severity === 'note' ? 'note' : (tone ?? first.severity) };
    });
  return [
    ...lines(
      'new',
      after.filter((finding) => !known.has(identityOf(finding))),
    ),
    ...lines(
      'no more',
      before.filter((finding) => !staying.has(identityOf(finding))),
      'good',
    ),
    ...lines(
      'another cause of',
      after.filter((finding) => known.has(identityOf(finding))),
      'note',
    ),
  ];
}

/** Names the workloads that fare otherwise on a cluster that is older than the v2 SCCs. Empty if there are none. */
export function upgradedSentences(report: Report, verbose: boolean): string[] {
  const names = namerOf(report, verbose);
  const ways = groupBy(matrixOf(report.workloads.filter(({ ifUpgraded }) => ifUpgraded)), ({ verdicts }) => {
    const newest = [...verdicts.values()].at(-1)!;
    const where = report.releases.length > 1 ? ` on ${releasesInWords([...verdicts.keys()])}` : '';
    return `${cellOf({ ...newest, ...newest.ifUpgraded }).text} in place of ${newest.scc ?? 'a refusal'}${where}`;
  });
  const lead = `A cluster that was upgraded from ${LAST_WITH_OPEN_RESTRICTED} or earlier still lets everyone use restricted`;
  const parts = [...ways].map(
    ([way, rows]) => `${names(rows.map(asNamed))} ${rows.length > 1 ? 'get' : 'gets'} ${way}`,
  );
  return parts.length > 0 ? [`${lead}. There, ${parts.join('; ')}.`] : [];
}

/** None for one release. */
export function changesOf(report: Report, verbose: boolean): Changes | undefined {
  const { releases, workloads, findings, installs } = report;
  if (releases.length < 2 || installs.length === 0) return undefined;
  const [rows, names, all] = [matrixOf(workloads), namerOf(report, verbose), withRepeats(findings)];
  const changes = releases.slice(1).flatMap((to, index) => {
    const step: Step = [releases[index]!, to];
    const turned = rows.filter(({ verdicts }) => verdicts.get(step[0])?.admitted !== verdicts.get(to)?.admitted);
    // The line on a verdict stands for its refusal too.
    const told = new Set<string | undefined>(turned.map((row) => workloadKey(row.install, row)));
    const others = all.filter((finding) => !told.has(refusalKey(finding)));
    return [...verdictChanges(rows, step, names), ...findingChanges(others, step, names)]
      .sort(byTone)
      .map((change) => ({ ...change, step: step.join(' to ') }));
  });
  const shown = new Set(verbose ? changes : changes.toSorted(byTone).slice(0, MOST_CHANGES));
  const sentences = [
    changes.length === 0 &&
      `Nothing: OpenShift ${releasesInWords(releases)} give the same verdicts, SCCs and findings.`,
    shown.size < changes.length && `And ${counted(changes.length - shown.size, 'more change')} (--verbose lists them).`,
    ...upgradedSentences(report, verbose),
  ];
  return {
    changes: changes.filter((change) => shown.has(change)),
    sentences: sentences.filter((each) => each !== false),
  };
}
