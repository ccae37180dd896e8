import { fullResource } from '../../../admission/rbac/matching.js';
import type { Escalation } from '../../../admission/trace.js';
import { groupBy, unique } from '../../../core/collections.js';
import type { RuleResult } from '../../../core/finding.js';
import { type Manifest, placeOf } from '../../../core/manifest.js';
import { listed } from '../../../core/phrases.js';
import { refKey, refOf, titleOf } from '../../../k8s/object.js';
import { isBinding, roleRefOf } from '../../../k8s/rbac.js';
import type { RefusedWrite, Simulation } from '../../../simulate/simulation.js';
import type { Rule } from '../../rule.js';
import { deniedRequests } from '../denied-requests.js';
import { forDeniedRequest } from '../fix-requests.js';
import { permissionWords, userName, whereToAdd } from '../refused-writes.js';
import { escalationLogs } from './logs.js';

function missingWords(missing: readonly Escalation[]): string {
  const permissions = missing.map(({ permission }) => permission);
  const byTarget = groupBy(
    permissions,
    (permission) =>
      permissionWords(permission, '') + (permission.name === undefined ? '' : ` named ${permission.name}`),
  );
  return listed(
    [...byTarget].map(([target, same]) => unique(same.map(({ verb }) => verb)).join('/') + target),
    3,
  );
}

function notHeld(
  simulation: Simulation,
  manifest: Manifest,
  write: RefusedWrite,
  missing: readonly Escalation[],
  first: Escalation,
): Omit<RuleResult, 'title'> {
  const words = missingWords(missing);
  const { help, related = [] } = whereToAdd(simulation, write, first.permission, words);
  const source = simulation.originOf(first.source);
  const rule = source && { place: placeOf(source, ['rules', first.ruleIndex]), message: 'the rule that is granted' };
  const isBound = isBinding(manifest.object);
  return {
    label: `it grants what its writer does not hold: ${words}`,
    help: `${help}, or grant less`,
    subject: first.permission.path ?? fullResource(first.permission),
    place: isBound || !rule ? placeOf(manifest, ['roleRef', 'name']) : rule.place,
    related: [...(isBound && rule ? [rule] : []), ...related],
  };
}

export const escalation: Rule<'rbac/escalation'> = {
  id: 'rbac/escalation',
  level: 'error',
  summary: 'A role or binding grants what its writer does not hold.',
  needsGrant: true,
  hidesLaterFaults: true,
  *check(simulation) {
    const escalating = new Set(
      [...simulation.refused].flatMap(([{ object }, { trace }]) =>
        trace.refusal?.type === 'escalation' ? refKey(refOf(object)) : [],
      ),
    );
    for (const [manifest, write] of simulation.refused) {
      const { object } = manifest;
      const cause = write.trace.refusal;
      const common = {
        title: `${userName(write.user)} cannot write ${titleOf(refOf(object))}`,
        serverMessage: write.message,
        object: refOf(object),
      };
      if (cause?.type === 'aggregation') {
        const help = 'list the rules in the role itself, or allow its writer the verb escalate on clusterroles';
        const label = 'only a cluster admin may aggregate roles';
        yield { ...common, label, help, subject: 'aggregationRule', place: placeOf(manifest, ['aggregationRule']) };
      }
      // Whatever mends a refused role mends its bindings too.
      if (
        cause?.type !== 'escalation' ||
        !cause.missing[0] ||
        (isBinding(object) && escalating.has(refKey(roleRefOf(object))))
      )
        continue;
      yield { ...common, ...notHeld(simulation, manifest, write, cause.missing, cause.missing[0]) };
    }
    yield* deniedRequests(simulation, 'escalation');
  },
  fix: { stage: 'install', candidates: forDeniedRequest },
  logs: escalationLogs,
};
