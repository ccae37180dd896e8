import { fullResource } from '../../admission/rbac/matching.js';
import type { RuleResult } from '../../core/finding.js';
import { type FrameworkNeed, type UnmetNeed, unmetNeeds } from '../../simulate/framework-needs.js';
import type { Simulation } from '../../simulate/simulation.js';
import type { Fixer } from '../fixing/fix-candidate.js';
import { grantsTo } from './fix-permissions.js';
import { permissionWords, userName, whereToAdd } from './refused-writes.js';

function resultOf(simulation: Simulation, { need, workload, user, missing }: UnmetNeed): RuleResult {
  const permission = missing[0]!;
  const verbs = missing.map(({ verb }) => verb).join('/');
  const words = permissionWords(permission, verbs);
  const does =
    need.neededFor === 'request'
      ? `${verbs} ${permission.resource}`
      : `make ${permission.resource} the owners of what it writes`;
  return {
    ...(need.isMinor && { severity: 'warning' }),
    title: `${userName(user)} cannot ${does}`,
    label: `${need.action} takes ${words}`,
    ...whereToAdd(simulation, { user, isOperand: true }, permission, words),
    subject: fullResource(permission),
    place: need.place,
    object: { kind: 'ServiceAccount', namespace: workload.ref.namespace, name: workload.account },
  };
}

/** Adds what the operator's framework lacks to a rule's results, unless one of them is about that resource already. */
export function withUnmetNeeds(
  simulation: Simulation,
  neededFor: FrameworkNeed['neededFor'],
  results: RuleResult[],
): RuleResult[] {
  const unmet = unmetNeeds(simulation, neededFor).map((each) => resultOf(simulation, each));
  return [...results, ...unmet.filter(({ subject }) => !results.some((other) => other.subject === subject))];
}

/** Grants what a framework lacks, and leaves any other finding to `otherwise`. */
export const forUnmetNeed =
  (neededFor: FrameworkNeed['neededFor'], otherwise: Fixer): Fixer =>
  (fault) => {
    const { simulation, finding } = fault;
    const unmet = unmetNeeds(simulation, neededFor).find((each) => {
      const { title, label } = resultOf(simulation, each);
      return title === finding.title && label === finding.label;
    });
    return unmet ? grantsTo(simulation, { user: unmet.user, isOperand: true }, unmet.missing) : otherwise(fault);
  };
