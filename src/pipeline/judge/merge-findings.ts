import { ensure, unique } from '../../core/collections.js';
import type { DraftFinding, RuleResult } from '../../core/finding.js';
import { RULES } from '../../rules/all.js';
import type { Check, Rule } from '../../rules/rule.js';
import { withDoubts } from '../../simulate/cluster/doubts.js';
import type { InstallMode } from '../../simulate/olm/install-modes.js';
import type { Simulation } from '../../simulate/simulation.js';
import { withValidSubjects } from '../../simulate/subjects.js';

interface Merged {
  rule: Rule;
  ruleResult: RuleResult;
  simulations: Simulation[];
}

function keyOf(rule: Rule, { place, severity = rule.level, title, label, object }: RuleResult): string {
  const { document, path } = place;
  return [rule.id, severity, title, label, object?.namespace, document.file, document.offset, ...path].join('\0');
}

function modesOf(simulations: readonly Simulation[]): InstallMode[] {
  return unique(simulations.map(({ scenario }) => scenario.mode)).filter((mode) => mode !== undefined);
}

/** Runs the check that `checkOf` picks of each rule on every simulation. What releases or modes say alike is one finding. */
export function mergeFindings<S extends Simulation>(
  simulations: readonly S[],
  checkOf: (rule: Rule) => Check<S> | undefined,
): DraftFinding[] {
  const merged = new Map<string, Merged>();
  const run = (rule: Rule, simulation: S): void => {
    const check = checkOf(rule);
    if (!check) return;
    // An invalid subject is one finding, and not one more for each right that it was to grant.
    const asked = rule.needsGrant && !rule.isVerdict ? (withValidSubjects(simulation) as S) : simulation;
    for (const seen of check(asked)) {
      const ruleResult = rule.needsGrant ? withDoubts(simulation, seen) : seen;
      const entry = ensure(merged, keyOf(rule, ruleResult), (): Merged => ({ rule, ruleResult, simulations: [] }));
      // Releases come oldest first, and the newest one's advice and server wording are the most useful.
      if (entry.simulations.at(-1)?.release !== simulation.release) entry.ruleResult = ruleResult;
      if (rule.isSameInEveryMode)
        entry.simulations.push(...simulations.filter(({ release }) => release === simulation.release));
      else entry.simulations.push(simulation);
    }
  };
  for (const simulation of simulations) {
    const { sameAs, scenario, expanded } = simulation;
    if (sameAs) {
      for (const entry of merged.values()) if (entry.simulations.includes(sameAs)) entry.simulations.push(simulation);
      continue;
    }
    for (const rule of RULES)
      if (!rule.isSameInEveryMode || scenario.mode === expanded.bundle?.modes[0]) run(rule, simulation);
  }

  const allModes = modesOf(simulations);
  return [...merged.values()].map(({ rule, ruleResult, simulations: seenIn }) => {
    const modes = modesOf(seenIn);
    const finding: DraftFinding = {
      ...ruleResult,
      rule: rule.id,
      severity: ruleResult.severity ?? rule.level,
      releases: unique(seenIn.map(({ release }) => release.name)),
    };
    if (modes.length < allModes.length) finding.installModes = modes;
    return finding;
  });
}
