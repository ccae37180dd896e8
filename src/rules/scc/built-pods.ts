import type { SccField } from '../../admission/scc/trace.js';
import { groupBy, unique, uniqueBy } from '../../core/collections.js';
import type { RuleResult } from '../../core/finding.js';
import type { PodSetting } from '../../core/go-pods.js';
import type { GoPosition } from '../../core/go.js';
import { listed } from '../../core/phrases.js';
import { type FieldPath, startsWith } from '../../k8s/field-path.js';
import { type RefusedPod, refusedPodsIn } from '../../simulate/go/pods.js';
import { perSimulation, type Simulation } from '../../simulate/simulation.js';
import { goPlace } from '../workload-words.js';
import { adviceFor } from './rejected/advice.js';
import { wordsFor } from './violation-words.js';
import { closestCandidate, distinctViolations, isRoot, withOverriddenUid } from './violations.js';

/** The finding on one or more pods that the Go source builds. */
export interface BuiltPodFinding {
  result: RuleResult;
  /** Whether fixed IDs are all that is wrong. */
  isAboutIds: boolean;
  isInstalled: boolean;
  /** The lines that it stands for, the one that it points to first. */
  lines: GoPosition[];
}

const IDS = new Set<SccField>(['runAsUser', 'fsGroup', 'supplementalGroups']);

export const lineKey = ({ file, line }: GoPosition): string => `${file}:${line}`;

function settingAt({ built }: RefusedPod, path: FieldPath): Omit<PodSetting, 'path'> {
  const around = built.settings.filter((setting) => startsWith(path, setting.path));
  const inside = built.settings.find((setting) => startsWith(setting.path, path));
  return inside ?? around.toSorted((a, b) => b.path.length - a.path.length)[0] ?? built;
}

function findingOn(simulation: Simulation, refused: RefusedPod): (BuiltPodFinding & { what: string })[] {
  const { workload, trace, isInstalled } = refused;
  const closest = closestCandidate(trace.candidates);
  const scc = closest && simulation.state.sccs.get(closest.name);
  if (!scc) return [];
  const violations = distinctViolations(withOverriddenUid(simulation, workload, scc, closest.violations));
  const faults = violations.map((violation) => ({
    ...wordsFor(violation, scc),
    ...settingAt(refused, violation.path),
  }));
  const [first, ...others] = uniqueBy(faults, ({ at, objection }) => `${lineKey(at)} ${objection}`);
  if (!first) return [];
  const isAboutIds = violations.every(
    ({ field }) => IDS.has(field) || (field === 'runAsNonRoot' && violations.some(isRoot)),
  );
  const ids = violations.filter(({ field }) => IDS.has(field));
  const overrides = uniqueBy(
    faults.flatMap(({ override }) => override ?? []),
    ({ path }) => path,
  );
  const { override } = first;
  const advice =
    isAboutIds && !violations.some(isRoot)
      ? `leave ${listed(unique(ids.map(({ field }) => field)))} unset on OpenShift, which assigns the IDs`
      : adviceFor(simulation, workload, scc, violations).help;
  const result: RuleResult = {
    // Without a sample, it is not known that anybody leaves the default as it is.
    ...(override && !override.hasSample && { severity: 'warning' }),
    title: '',
    label: `${scc.metadata.name} ${first.objection}`,
    help: override
      ? `${advice}; a user can override it through ${listed(
          overrides.map(({ path }) => path),
          3,
        )} of a ${override.kind}`
      : advice,
    subject: first.subject,
    place: goPlace(first.at),
    related: others.map(({ at, objection }) => ({ place: goPlace(at), message: `${scc.metadata.name} ${objection}` })),
  };
  const what = listed(unique(faults.map(({ setting }) => setting.replace(': ', ' ').replace(/ true$/, ''))), 3);
  return [
    { result, isAboutIds, isInstalled, lines: [...faults.map(({ at }) => at), ...refused.built.possibleIds], what },
  ];
}

/** Pods that are refused for the same line of Go are one finding. */
export function builtPodFindings(simulation: Simulation): BuiltPodFinding[] {
  return perSimulation(simulation, ['findings on pods built in Go'], () => {
    const all = refusedPodsIn(simulation).flatMap((refused) =>
      findingOn(simulation, refused).map((finding) => ({ ...finding, kind: refused.built.kind })),
    );
    return [...groupBy(all, ({ lines }) => lineKey(lines[0]!)).values()].map((same) => {
      const { result, what, ...first } = same.find(({ result: { severity } }) => !severity) ?? same[0]!;
      const related = uniqueBy(
        same.flatMap((each) => each.result.related ?? []),
        ({ place, message }) => JSON.stringify([place.shownAt, message]),
      );
      const kinds = unique(same.map(({ kind }) => kind));
      const title = `${kinds.includes('Pod') ? 'a pod' : `the pod of a ${listed(kinds, 3, 'or')}`} with ${what} is refused`;
      return { ...first, result: { ...result, title, related }, lines: same.flatMap(({ lines }) => lines) };
    });
  });
}
