import { admit } from '../../../admission/admit.js';
import { isDefinition } from '../../../admission/state/cluster-state.js';
import { groupBy } from '../../../core/collections.js';
import type { RuleResult } from '../../../core/finding.js';
import { placeOf } from '../../../core/manifest.js';
import { refOf, titleOf } from '../../../k8s/object.js';
import { isJudged } from '../../../simulate/expand.js';
import { CLUSTER_ADMIN } from '../../../simulate/people.js';
import type { Simulation } from '../../../simulate/simulation.js';
import { isEditable } from '../../fixing/written.js';
import type { Rule } from '../../rule.js';
import { adviceFor, labelOf } from './advice.js';
import { declaredInstead } from './declared.js';
import { withServedVersion } from './fix.js';
import { misspeltKind } from './misspelt.js';
import { type Unserved, unservedIn } from './unserved.js';

function refusal(simulation: Simulation, unserved: Unserved): RuleResult {
  const { manifest } = unserved;
  const { help, evident } = adviceFor(simulation, unserved);
  const answer = admit(simulation.state, { user: CLUSTER_ADMIN, operation: 'CREATE', object: manifest.object });
  return {
    title: `${titleOf(refOf(manifest.object))} is refused`,
    label: labelOf(unserved),
    help,
    isFixable: evident !== undefined && isEditable(simulation, manifest),
    subject: 'apiVersion',
    serverMessage: answer.allowed ? undefined : answer.message,
    place: placeOf(manifest, ['apiVersion']),
    object: refOf(manifest.object),
  };
}

function* refusals(simulation: Simulation, all: readonly Unserved[]): Generator<RuleResult> {
  // A version that Kubernetes never had is wrong on every release, whichever ones a bundle declares.
  const declared = all.length > 0 ? declaredInstead(simulation) : undefined;
  const isExcused = ({ written }: Unserved): boolean => declared !== undefined && written?.served !== undefined;
  for (const unserved of all) if (!isExcused(unserved)) yield refusal(simulation, unserved);

  for (const [first, ...others] of groupBy(
    all.filter(isExcused),
    ({ manifest: { object } }) => `${object.apiVersion} ${object.kind}`,
  ).values()) {
    const result = refusal(simulation, first!);
    yield {
      ...result,
      severity: 'note',
      title: `${titleOf(refOf(first!.manifest.object))} would be refused`,
      help: `the bundle declares ${declared}; before you widen that, ${result.help}`,
      isFixable: false,
      related: others.map(({ manifest }) => ({
        place: placeOf(manifest, ['apiVersion']),
        message: `so would ${titleOf(refOf(manifest.object))}`,
      })),
    };
  }
}

export const apiVersion: Rule<'input/api-version'> = {
  id: 'input/api-version',
  level: 'error',
  summary: 'The release does not serve the object in this API version.',
  isVerdict: true,
  hidesLaterFaults: true,
  *check(simulation) {
    for (const manifest of simulation.manifests) yield* misspeltKind(simulation, manifest, false);
    yield* refusals(simulation, unservedIn(simulation));
  },
  *hidesRights(simulation) {
    for (const manifest of simulation.manifests) yield* misspeltKind(simulation, manifest, true);
    const judged = unservedIn(simulation).filter(
      ({ manifest: { object } }) => isJudged(object) && !isDefinition(object),
    );
    yield* refusals(simulation, judged);
  },
  fix: { stage: 'install', candidates: withServedVersion, isBatched: true },
};
