import { addTo, groupBy } from '../core/collections.js';
import type { Severity } from '../core/finding.js';
import { withRepeats } from '../core/repeats.js';
import type { Finding, Report, SuppressedFinding, WorkloadVerdict } from '../core/report.js';
import { type ObjectRef, refKey, titleOf } from '../k8s/object.js';
import { junitXml, type TestCase } from './junit-xml.js';
import { cellOf } from './matrix.js';
import { outcomeSentence, scopeSentences, suppressionSentence } from './summary.js';
import { unpainted } from './terminal.js';
import { findingLines } from './text-finding.js';
import { unjudgedSentence, withoutFinding } from './unjudged.js';

const RUN_SUITE = 'sccout';

export interface JunitOptions {
  verbose?: boolean;
  /** Errors always fail a test; `warning` makes warnings do so too. */
  failOn?: Severity | 'never';
}

/** What a test case says of its findings. */
function bodyOf(
  findings: readonly Finding[],
  { verbose = false, failOn }: JunitOptions,
): Omit<TestCase, 'suite' | 'name'> {
  const failing = findings.find(({ severity }) => severity === 'error' || severity === failOn);
  const first = failing ?? findings[0];
  return {
    file: first?.file,
    line: first?.line,
    result: failing && { element: 'failure', message: failing.message, type: failing.rule },
    lines: findings.flatMap((finding) => findingLines(finding, verbose, unpainted)),
  };
}

export function findingCase(finding: Finding | SuppressedFinding, options: JunitOptions): TestCase {
  return {
    suite: finding.install ?? RUN_SUITE,
    name: `${finding.rule}: ${finding.title}`,
    ...bodyOf([finding], options),
    ...('suppressedBy' in finding && { result: { element: 'skipped', message: suppressionSentence(finding) } }),
  };
}

function workloadCase(verdict: WorkloadVerdict, findings: readonly Finding[], options: JunitOptions): TestCase {
  const { install, namespace, release, admitted, operand } = verdict;
  const { result, lines, ...position } = bodyOf(findings, options);
  // A refusal whose finding was suppressed or downgraded neither fails nor passes.
  const excused = { element: 'skipped', message: 'refused, but no finding on it counts as a failure' } as const;
  return {
    suite: install,
    name: `${titleOf(verdict)}${operand ? ' (operand)' : ''} in ${namespace} on OpenShift ${release}`,
    ...position,
    result: result ?? (admitted ? undefined : excused),
    lines: [admitted ? `admitted: ${cellOf(verdict).text}` : 'refused', ...lines],
  };
}

export function completenessCase(complete: boolean, outcome: string, scope: readonly string[]): TestCase {
  return {
    suite: RUN_SUITE,
    name: 'the input can be judged',
    result: complete ? undefined : { element: 'error', message: outcome },
    lines: [outcome, ...scope],
  };
}

export function unjudgedCases(report: Report): TestCase[] {
  return withoutFinding(report).map((entry) => ({
    suite: entry.install ?? RUN_SUITE,
    name: `${entry.object ? titleOf(entry.object) : entry.file} is judged`,
    file: entry.file,
    line: entry.line,
    result: { element: 'skipped', message: entry.reason },
    lines: [unjudgedSentence(entry)],
  }));
}

function keyOf(install: string | undefined, release: string, object: ObjectRef): string {
  return JSON.stringify([install, release, refKey(object)]);
}

/** A case for each workload and release, so that it keeps its name from run to run, and one for each other finding. */
export function renderJunit(report: Report, options: JunitOptions): string {
  const { workloads, findings, suppressed, complete } = report;
  const byKey = groupBy(workloads, (verdict) => keyOf(verdict.install, verdict.release, verdict));
  const findingsOn = new Map<WorkloadVerdict, Finding[]>();
  const others: Finding[] = [];
  for (const finding of withRepeats(findings)) {
    const { install, releases, object } = finding;
    const targets = releases.flatMap((release) => {
      const sameName = (object && byKey.get(keyOf(install, release, object))) ?? [];
      const refused = sameName.filter(({ admitted }) => !admitted);
      return refused.length > 0 ? refused : sameName;
    });
    for (const verdict of targets) addTo(findingsOn, verdict, finding);
    if (targets.length === 0) others.push(finding);
  }
  return junitXml([
    ...workloads.map((verdict) => workloadCase(verdict, findingsOn.get(verdict) ?? [], options)),
    ...[...others, ...suppressed].map((finding) => findingCase(finding, options)),
    ...unjudgedCases(report),
    completenessCase(complete, outcomeSentence(report), scopeSentences(report)),
  ]);
}
