import type { DraftFinding } from '../../core/finding.js';
import type { Place } from '../../core/manifest.js';
import type { Finding, InstallSummary, Report, WorkloadVerdict } from '../../core/report.js';
import type { UnjudgedDraft } from '../../core/unjudged.js';
import { isAuditRule } from '../../rules/all.js';
import { undecidedPodsIn } from '../../simulate/go/pods.js';
import { imageNamesIn } from '../../simulate/processes.js';
import { isCheckable } from '../judge/checkable.js';
import type { JudgedInstall } from '../judge/judged-installs.js';
import type { Judgement } from '../judge/judgement.js';
import { mergeReleases } from '../judge/merge-releases.js';
import { rootOf, type RunOptions, settingsOf } from '../options/options.js';
import { type StableName, stableNames } from '../options/places.js';
import type { Target } from '../options/targets.js';
import { annotationsOf } from './annotations.js';
import { detached } from '../../core/detached.js';
import { locateFindings, placesOf } from './findings.js';
import { fingerprinter } from './fingerprints.js';
import { inItsFile, type SourceOf, sourcesOf } from './sources.js';
import { unjudgedIn } from './unjudged.js';
import type { Unshown, WhyUnshown } from './unshown.js';
import { savedFixesFor } from './value-advice.js';

/** What a command has to say of an install. The workloads are by default the judgement's. */
export interface Examined<T = unknown> {
  findings: readonly DraftFinding[];
  workloads?: readonly WorkloadVerdict[];
  /** Whether the command had anything to judge; by default, whether the install holds pods or rights. */
  hasSubstance?: boolean;
  /** Set if the findings of the audit's own rules are not printed. */
  isOnlyRanked?: boolean;
  /** What else the command keeps of it, as plain data. One trace finds the lines of these places and of the findings. */
  more?: { places: readonly Place[]; located: (sourceOf: SourceOf) => T };
}

/** What `check` has to say. */
export function checked(judgement: Judgement): Examined<never> {
  return { findings: judgement.findings, hasSubstance: isCheckable(judgement) };
}

export interface ReportedFinding {
  finding: Finding;
  /** Set if an annotation suppresses it. */
  reason?: string;
  /** Set if it was not traced, or only in part. */
  unshownAs?: Unshown;
}

/** All that a report keeps of an install. It is plain data, of which only the findings hold on to the input. */
export interface InstallResult<T = unknown> {
  name: string;
  target: Target;
  more?: T;
  summary: InstallSummary;
  findings: ReportedFinding[];
  workloads: readonly WorkloadVerdict[];
  unjudged: UnjudgedDraft[];
  assumptions: string[];
  unresolved: NonNullable<Report['unresolved']>;
  parameters: string[];
  images: { name: string; isUsed: boolean }[];
  /** The references of the images that were pulled. */
  pulled: string[];
  hasSubstance: boolean;
}

/** What all results of a run have in common. */
export interface ResultScope {
  releases: readonly string[];
  stableName: StableName;
}

export function resultScopeOf(options: RunOptions): ResultScope {
  const { paths = [], installs = [], configuredIn, release } = options;
  return {
    releases: settingsOf({ release }).releases,
    stableName: stableNames([
      ...(configuredIn === undefined ? [] : [rootOf(options)]),
      ...paths,
      ...installs.flatMap((install) => install.paths ?? []),
    ]),
  };
}

export async function resultOf<T>(
  judged: JudgedInstall,
  examined: Examined<T>,
  { releases, stableName }: ResultScope,
  whyUnshown?: WhyUnshown,
): Promise<InstallResult<T>> {
  const { name, install, judgement, target } = judged;
  const { findings: found, workloads = judgement.workloads, hasSubstance = judgement.hasSubstance, more } = examined;
  const annotations = annotationsOf(judgement);
  const drafts = [...(releases.length > 1 ? mergeReleases(found) : found), ...annotations.faults];
  const fingerprintOf = fingerprinter({ install: judgement.summary, variant: target.variant, stableName });
  const saved = await savedFixesFor(drafts, judged);
  const known = drafts.map((draft) => {
    const { rule, severity, rights, object, heldBy, place } = draft;
    const fingerprint = fingerprintOf(draft);
    // An audit is for the admin, so the author of what is audited has no say in it.
    const reason = isAuditRule(rule) ? undefined : annotations.reasonFor(draft);
    const untraced = { rule, severity, rights, object, heldBy, fingerprint, install: name, file: place.document.file };
    const isHidden = isAuditRule(rule) && examined.isOnlyRanked === true;
    const isRendered = placesOf(draft).some(({ document }) => document.isRendered);
    const unshownAs = isRendered ? whyUnshown?.(untraced, { isAnnotated: reason !== undefined, isHidden }) : undefined;
    return { fingerprint, reason, unshownAs };
  });
  const shown = drafts.flatMap((draft, index) => {
    const { unshownAs } = known[index]!;
    return unshownAs === 'brief' ? draft.place : unshownAs ? [] : placesOf(draft);
  });
  const places = [...shown, ...(more?.places ?? [])];
  const sourceOf = drafts.length + places.length > 0 ? await sourcesOf(places, install) : inItsFile;
  const findings = await locateFindings(drafts, install, sourceOf, releases, judgement, saved.mended);
  // Working out the pods that Go source builds is slow, and an audit does not judge them.
  const undecidedPods = target.options.forRights ? [] : undecidedPodsIn(judgement.distinctSimulations.at(-1)!);
  const result = detached({
    summary: judgement.summary,
    workloads,
    unjudged: await unjudgedIn(judged, findings),
    assumptions: [...judgement.assumptions, ...saved.assumptions],
    unresolved: [...judgement.unresolved, ...undecidedPods].map(({ at, reason }) => ({ ...at, message: reason })),
    parameters: judgement.parameters,
    images: judgement.distinctSimulations.flatMap(imageNamesIn),
    pulled: judgement.expanded.settings.images?.flatMap(({ image, isPulled }) => (isPulled ? image.file : [])) ?? [],
    hasSubstance,
  });
  const reported = findings.map((finding, index): ReportedFinding => {
    const { fingerprint, ...notes } = known[index]!;
    return { finding: { ...finding, install: name, fingerprint }, ...notes };
  });
  return { ...result, name, target, findings: reported, more: more?.located(sourceOf) };
}
