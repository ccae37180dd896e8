// A repository often ships one operator as a chart, a kustomization and a bundle. Their shared fault is one finding.
import { isDeepStrictEqual } from 'node:util';
import { isDefinition } from '../../admission/state/cluster-state.js';
import { sortedSet } from '../../core/collections.js';
import { SEVERITIES } from '../../core/finding.js';
import type { Finding, InstallSummary } from '../../core/report.js';
import { nameOf, type ObjectRef, refKey } from '../../k8s/object.js';
import type { JudgedInstall } from '../judge/judged-installs.js';
import { renderOptionsOf } from '../options/options.js';

/** What tells that two installs are forms or versions of one product. */
export interface Product {
  /** The first of its CRDs, by name. */
  definition?: string;
  /** That of its first workload, without registry and tag. */
  image?: string;
  /** Set if it has just one workload. */
  workload?: ObjectRef;
  /** What a chart puts before its names. */
  releaseName?: string;
}

export function productOf({ judgement: { expanded, distinctSimulations }, target }: JudgedInstall): Product {
  const [first, second] = distinctSimulations.at(-1)?.workloads.filter(({ isOperand }) => !isOperand) ?? [];
  return {
    definition: sortedSet(expanded.manifests.flatMap(({ object }) => (isDefinition(object) ? nameOf(object) : [])))[0],
    image: first?.pod.object.spec.containers?.[0]?.image?.replace(/^.*\/|[:@][^/]*$/g, ''),
    workload: second ? undefined : first?.ref,
    releaseName: renderOptionsOf(target.options, expanded.settings).name,
  };
}

/** The forms that people edit come before those that are generated from them. */
const SOURCES_FIRST: readonly InstallSummary['type'][] = ['kustomization', 'chart', 'manifests', 'bundle'];

/** A note is no repeat of an error: a bundle that declares only older releases is not at fault beside one that is. */
function faultOf({ rule, severity, subject, label, releases, object }: Finding): string {
  const words = object?.namespace ? label.replaceAll(object.namespace, '') : label;
  return [rule, severity === 'note', subject, words, ...releases].join('\0');
}

/** The keys that a copy of the finding's object would have in another install. */
function likenessesOf({ object }: Finding, { definition, image, workload, releaseName }: Product = {}): string[] {
  if (!object) return [];
  const name = `${object.kind}/${object.name.replace(`${releaseName}-`, '').replaceAll('-', '')}`;
  const isOnlyWorkload = workload && refKey(workload) === refKey(object);
  return [
    definition && `crd ${definition} ${name}`,
    image && `image ${image} ${name}`,
    definition && isOnlyWorkload && `operator ${definition}`,
  ].filter((key) => typeof key === 'string');
}

interface Cause {
  first: Finding;
  byInstall: Map<string | undefined, Finding>;
}

/** Within one install, only another file's definition of the very same object is a copy. */
function mayRepeat({ install, file, object }: Finding, { byInstall }: Cause): boolean {
  const known = byInstall.get(install);
  return !known || (known.file !== file && isDeepStrictEqual(known.object, object));
}

/** Moves each finding that has the cause of another into the `repeats` of the gravest. The order stays. */
export function mergeRepeats(
  findings: readonly Finding[],
  installs: readonly InstallSummary[],
  products: ReadonlyMap<string | undefined, Product>,
): Finding[] {
  const ranks = new Map<string | undefined, number>(
    installs.map(({ name, type }) => [name, SOURCES_FIRST.indexOf(type)]),
  );
  const rankOf = ({ severity, install }: Finding): number =>
    SEVERITIES.indexOf(severity) * SOURCES_FIRST.length + (ranks.get(install) ?? 0);
  const causes = new Map<string, Cause>();
  const merged = new Set<Finding>();
  for (const finding of findings.toSorted((a, b) => rankOf(a) - rankOf(b))) {
    const { file, line, column, install, title, valuesKey } = finding;
    const fault = faultOf(finding);
    const atPlace = [
      ...(line === undefined ? [] : [`${fault} at ${file}:${line}:${column}`]),
      // Input that cannot be read belongs to no install, and one file may have the same slip many times.
      ...(install === undefined ? [`${fault} in ${file} ${title}`] : []),
      ...(valuesKey === undefined ? [] : [`${fault} value ${install} ${valuesKey}`]),
    ];
    const alike = likenessesOf(finding, products.get(install)).map((key) => `${fault} ${key}`);
    const [samePlace] = atPlace.flatMap((key) => causes.get(key) ?? []);
    const copy = alike.map((key) => causes.get(key)).find((cause) => cause && mayRepeat(finding, cause));
    const cause = samePlace ?? copy ?? { first: finding, byInstall: new Map<string | undefined, Finding>() };
    cause.byInstall.set(install, finding);
    for (const key of [...atPlace, ...alike]) if (!causes.has(key)) causes.set(key, cause);
    if (cause.first === finding) continue;
    (cause.first.repeats ??= []).push(finding);
    merged.add(finding);
  }
  return findings.filter((finding) => !merged.has(finding));
}
