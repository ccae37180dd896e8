import { basename, dirname } from 'node:path';
import { imageNamesIn } from '../judge/processes.js';
import { compareText, ensure, unique, uniqueBy } from '../model/collections.js';
import { type DraftFinding, SEVERITIES } from '../model/finding.js';
import type { Install, ReadProblem, Skipped } from '../model/install.js';
import type { Finding, Report, WorkloadVerdict } from '../model/report.js';
import { annotationsOf } from './annotations.js';
import { assumptionsOf } from './assumptions.js';
import { locateFindings, unreadable } from './findings.js';
import { digest, fingerprinter, numberTwins } from './fingerprints.js';
import type { InstallAliases } from './ignore-entries.js';
import type { JudgedInstall } from './judged-installs.js';
import { rootOf, type RunOptions, settingsOf } from './options.js';
import { type StableName, stableNames } from './places.js';
import { applyBaseline, applyIgnores, applyLevels, noteUnsuppressable, type Policy, suppress } from './policy.js';
import { leavesUnjudged } from './rule-names.js';
import { clusterSuffices, type Target } from './targets.js';

function inReadingOrder(a: Finding, b: Finding): number {
  return (
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    compareText(a.file, b.file) ||
    (a.line ?? 0) - (b.line ?? 0)
  );
}

/** A copy that shares no string with the files' text, which would otherwise stay in memory, and has no unset fields. */
export function detached<T>(value: T): T {
  return JSON.parse(JSON.stringify(value)) as T;
}

/** Gathers what a command says of each install, and makes one report of it. */
export class ReportBuilder {
  readonly #options: RunOptions;
  readonly #report: Report;
  readonly #stableName: StableName;
  readonly #problems = new Set<string>();
  readonly #annotated = new Map<Finding, string>();
  readonly #aliases = new Map<string, InstallAliases>();
  readonly #parametersTaken = new Map<Target, Set<string>>();
  readonly #imageNamesUsed = new Map<string, boolean>();
  #hasSubstance = false;

  constructor(options: RunOptions) {
    const { paths = [], installs = [], configuredIn } = options;
    this.#options = options;
    this.#stableName = stableNames([
      ...(configuredIn === undefined ? [] : [rootOf(options)]),
      ...paths,
      ...installs.flatMap((install) => install.paths ?? []),
    ]);
    this.#report = {
      schemaVersion: 1,
      complete: true,
      releases: [...settingsOf({ release: options.release }).releases],
      workloads: [],
      findings: [],
      suppressed: [],
      installs: [],
      skipped: [],
      assumptions: [],
    };
    const known = options.loadedCluster?.known;
    if (known) this.#report.cluster = { name: known.saved.name, type: known.saved.type, release: known.own.name };
  }

  addSkipped(skipped: Skipped): void {
    this.#report.skipped.push(skipped);
  }

  /** Installs may share a file, whose problem is still one. */
  addProblem(problem: ReadProblem): void {
    const key = JSON.stringify(problem);
    if (this.#problems.has(key)) return;
    this.#problems.add(key);
    const finding = unreadable(problem, this.#report.releases);
    const fingerprint = digest(finding.rule, this.#stableName(dirname(problem.file)), basename(problem.file));
    this.#report.findings.push(detached({ ...finding, fingerprint }));
  }

  /** Installs may share their Go source, whose own faults are still one each. */
  #isRepeated({ rule, file, line, column, message }: Finding): boolean {
    if (!rule.startsWith('go/')) return false;
    return this.#problems.size === this.#problems.add(JSON.stringify([file, line, column, message])).size;
  }

  async addInstall(
    { name, install, judgement, target }: JudgedInstall,
    findings: readonly DraftFinding[] = judgement.findings,
    workloads: readonly WorkloadVerdict[] = judgement.workloads,
  ): Promise<void> {
    const report = this.#report;
    const annotations = annotationsOf(judgement);
    const drafts = [...findings, ...annotations.faults];
    const fingerprintOf = fingerprinter({
      install: judgement.summary,
      variant: target.variant,
      stableName: this.#stableName,
    });
    for (const [index, located] of (await locateFindings(drafts, install, report.releases)).entries()) {
      const draft = drafts[index] as DraftFinding;
      const finding = detached({ ...located, install: name, fingerprint: fingerprintOf(draft) });
      // An audit is for the admin, so the author of what is audited has no say in it.
      const reason = draft.rule.startsWith('audit/') ? undefined : annotations.reasonFor(draft);
      if (reason !== undefined) this.#annotated.set(finding, detached(reason));
      if (!this.#isRepeated(finding)) report.findings.push(finding);
    }
    for (const row of detached(workloads)) report.workloads.push({ ...row, install: name });
    report.installs.push(detached({ ...judgement.summary, name }));
    report.assumptions.push(...detached(judgement.assumptions));
    for (const { at, reason } of detached(judgement.unresolved))
      (report.unresolved ??= []).push({ ...at, message: reason });

    const { listed } = target;
    this.#aliases.set(name, {
      names: [name, listed?.id ?? [], listed?.name ?? []].flat(),
      paths: listed && install.type === 'manifests' ? [...listed.paths] : [install.name],
    });
    const taken = ensure(this.#parametersTaken, target, () => new Set<string>());
    for (const parameter of detached(judgement.parameters)) taken.add(parameter);
    for (const image of judgement.distinctScenes.flatMap(imageNamesIn))
      if (!this.#imageNamesUsed.get(image.name)) this.#imageNamesUsed.set(image.name, image.isUsed);
    this.#hasSubstance ||= judgement.hasSubstance;
  }

  /** Findings on the cluster's own objects belong to no install. Their fingerprints hold from one snapshot to the next. */
  async addCluster(drafts: readonly DraftFinding[], assumptions: readonly string[] = []): Promise<void> {
    const report = this.#report;
    const nothing: Install = { name: '', type: 'manifests', files: [], manifests: [] };
    for (const located of await locateFindings(drafts, nothing, report.releases)) {
      const fingerprint = digest(located.rule, located.object, located.subject);
      report.findings.push(detached({ ...located, install: undefined, fingerprint }));
    }
    report.assumptions.push(...assumptions);
    this.#hasSubstance ||= clusterSuffices(this.#options);
  }

  /** Applies the levels, and then suppresses by annotation, ignore entry and baseline, in that order. */
  finish(policy: Policy): Report {
    const report = this.#report;
    report.complete = this.#hasSubstance && !report.findings.some(leavesUnjudged);
    report.skipped = uniqueBy(report.skipped, ({ path }) => path);
    if (report.unresolved) report.unresolved = uniqueBy(report.unresolved, (call) => JSON.stringify(call));
    report.assumptions = unique([
      ...assumptionsOf(this.#options, report, this.#parametersTaken),
      ...[...this.#imageNamesUsed]
        .filter(([, isUsed]) => !isUsed)
        .map(([name]) => `No container or image is called "${name}", so that --image had no effect.`),
      ...report.assumptions,
    ]);
    numberTwins(report.findings);
    applyLevels(report, policy.levels);
    report.findings.sort(inReadingOrder);
    suppress(report, (finding) => {
      const reason = this.#annotated.get(finding);
      return reason === undefined ? undefined : { suppressedBy: 'annotation', reason };
    });
    applyIgnores(report, policy, this.#aliases);
    if (policy.baseline) applyBaseline(report, policy.baseline);
    noteUnsuppressable(report, policy, this.#aliases);
    report.suppressed.sort(inReadingOrder);
    return report;
  }
}
