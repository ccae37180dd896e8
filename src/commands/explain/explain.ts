import { unique } from '../../core/collections.js';
import { listed } from '../../core/phrases.js';
import { withRepeats } from '../../core/repeats.js';
import type { Finding, Report } from '../../core/report.js';
import { UsageError } from '../../core/usage-error.js';
import { type ObjectRef, refKey, titleOf } from '../../k8s/object.js';
import { ADD_ON_KINDS, WORKLOAD_KINDS } from '../../k8s/workload.js';
import type { RunOptions } from '../../pipeline/options/options.js';
import { leavesUnjudged, RULE_NAMES } from '../../pipeline/options/rule-names.js';
import { nearestName } from '../../pipeline/options/suggestion.js';
import { SHORT_NAMES } from '../access/questions/short-names.js';
import { check } from '../check/check.js';

const MOST_LISTED = 20;

/** The kind of workload that `KIND/NAME` names, in any of the ways that kubectl takes. */
function kindIn(target: string): string | undefined {
  const word = /^(\w+)[\w.]*\//.exec(target)?.[1]?.toLowerCase() ?? '';
  return [...WORKLOAD_KINDS, ...ADD_ON_KINDS].find(({ kind, resource }) =>
    [kind.toLowerCase(), resource].includes(SHORT_NAMES.get(word) ?? word),
  )?.kind;
}

/** Rules and workloads are both written `a/b`. */
export function namesWorkload(target: string, hasPaths: boolean): boolean {
  return kindIn(target) !== undefined || (hasPaths && !RULE_NAMES.includes(target));
}

/** Whether `KIND/NAME` or `NAME` means this workload. */
export function isNamedBy(target: string, workload: ObjectRef): boolean {
  const kind = kindIn(target);
  return kind
    ? workload.kind === kind && workload.name === target.slice(target.indexOf('/') + 1)
    : workload.name === target || `${workload.kind}/${workload.name}`.toLowerCase() === target.toLowerCase();
}

export function notFound(target: string, { workloads, findings }: Report): UsageError {
  const titles = unique(workloads.map(titleOf));
  const meant = nearestName(target.slice(target.indexOf('/') + 1), titles);
  const unjudged = findings.find(leavesUnjudged);
  const parts = [
    `found no workload ${target}`,
    titles.length > 0 ? `the input has ${listed(titles, MOST_LISTED)}` : 'the input has none',
    unjudged && `part of it was not judged: ${unjudged.message}; ${unjudged.help}`,
    meant && titles.length > 1 && `did you mean ${meant}?`,
  ];
  return new UsageError(parts.filter(Boolean).join('; '));
}

/** The report, cut down to the workloads that `KIND/NAME` or `NAME` matches, each with its explanation. */
export async function explain(target: string, options: RunOptions): Promise<Report> {
  const narrowed: RunOptions = { ...options, explain: true, pullsFor: (workload) => isNamedBy(target, workload) };
  const report = await check(narrowed);
  const workloads = report.workloads.filter((workload) => isNamedBy(target, workload));
  if (workloads.length === 0) throw notFound(target, report);

  const keyOf = (install: string | undefined, object: ObjectRef): string => `${install} ${refKey(object)}`;
  const matched = new Set(workloads.map((workload) => keyOf(workload.install, workload)));
  const concerns = ({ install, object }: Finding): boolean => Boolean(object && matched.has(keyOf(install, object)));
  return {
    ...report,
    workloads,
    findings: withRepeats(report.findings).filter((finding) => concerns(finding) || leavesUnjudged(finding)),
    suppressed: report.suppressed.filter(concerns),
  };
}
