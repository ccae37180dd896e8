import { admit } from '../../../admission/admit.js';
import { groupBy, unique } from '../../../core/collections.js';
import type { RuleResult } from '../../../core/finding.js';
import { isWithin } from '../../../core/go-pods.js';
import { partsOf } from '../../../core/go-conditions.js';
import type { Binary, FixedId } from '../../../core/go.js';
import { clipped, listed } from '../../../core/phrases.js';
import { workloadKindOf } from '../../../k8s/workload.js';
import { builtPodsOf, grantsAnScc, knownAccounts } from '../../../simulate/go/pods.js';
import { binariesOf, programsOf } from '../../../simulate/go/programs.js';
import type { Account } from '../../../simulate/operator.js';
import { PROJECT_ADMIN } from '../../../simulate/people.js';
import { podRequestOf } from '../../../simulate/pods.js';
import type { Simulation } from '../../../simulate/simulation.js';
import type { Rule } from '../../rule.js';
import { builtPodFindings, lineKey } from '../../scc/built-pods.js';
import { goPlace } from '../../workload-words.js';

const DEPLOYMENT = { apiVersion: 'apps/v1', kind: 'Deployment' };
const MOST_CONDITION = 80;

function isAdmitted({ state }: Simulation, { field, id, at }: FixedId, { namespace, name }: Account): boolean {
  const spec = {
    serviceAccountName: name,
    securityContext: { [field]: id },
    containers: [{ name: 'main', image: 'main' }],
  };
  const object = {
    ...DEPLOYMENT,
    metadata: { name: 'operand', namespace },
    spec: { template: { spec } },
  };
  const { pod, creator } = podRequestOf({ object, origin: goPlace(at) }, workloadKindOf(DEPLOYMENT)!, PROJECT_ADMIN);
  return admit(state, { user: creator, operation: 'CREATE', object: pod.object }).allowed;
}

/** Whether the ID is set only for a resource that asks for it, as by `spec.runAsNonRoot: true` or `spec.metrics: {}`. */
const isOptIn = ({ guard }: FixedId): boolean =>
  partsOf(guard).some((part) => /^\*?[\w.()]*Spec\.[\w.()]+(?: != nil| == true| == "[^"]+")?$/.test(part));

/** The fixed IDs that no verdict on a whole pod covers, such as those of a pod that no sample leads to. */
function* looseIds(simulation: Simulation, binary: Binary, reported: ReadonlySet<string>): Generator<RuleResult> {
  if (grantsAnScc(simulation, binary)) return;
  const { pods, followed } = builtPodsOf(simulation, binary);

  const possible = new Set(pods.flatMap(({ possibleIds }) => possibleIds.map(lineKey)));
  const accounts = knownAccounts(simulation).map((name) => ({ namespace: simulation.expanded.namespace, name }));
  // What an operator may use in its own namespace, it may hand on. Where no SCC applies, any ID would pass.
  const mayBeHandedOn = (fixed: FixedId): boolean =>
    programsOf(simulation).some(
      ({ workload: { ref, account, scc } }) =>
        scc && isAdmitted(simulation, fixed, { namespace: ref.namespace, name: account }),
    );
  const loose = binary.fixedIds.filter((fixed) => {
    const line = lineKey(fixed.at);
    if (reported.has(line) || (!possible.has(line) && followed.some((lines) => isWithin(fixed.at, lines))))
      return false;
    // Which account the pod gets is not known, so one that would admit it is given the benefit of the doubt.
    return !accounts.some((account) => isAdmitted(simulation, fixed, account));
  });
  const labelOf = ({ id }: FixedId): string =>
    `${id} is outside the namespace's range, and no account of the install may use an SCC that allows it`;
  for (const same of groupBy(loose, ({ at }) => at.file).values()) {
    const isUnsure = ({ guard, at }: FixedId): boolean => guard !== undefined || possible.has(lineKey(at));
    const first = same.find((fixed) => !isUnsure(fixed)) ?? same[0]!;
    // A test of an error tells the reader nothing.
    const condition =
      first.guard && !/\berr\b/.test(first.guard) && clipped(first.guard.replace(/\s+/g, ' '), MOST_CONDITION);
    const when = condition
      ? `; it is set only if ${condition}`
      : isUnsure(first)
        ? '; it is set only on some paths of the code'
        : '';
    yield {
      ...(isUnsure(first) && { severity: same.every(isOptIn) ? 'note' : 'warning' }),
      title: `a pod with ${listed(unique(same.map(({ field, id }) => `${field} ${id}`)))} is refused`,
      label: labelOf(first),
      ...(mayBeHandedOn(first) && {
        severity: 'note',
        label: `${first.id} is outside the namespace's range, unless the operator hands its own SCC on`,
      }),
      help: `leave ${listed(unique(same.map(({ field }) => field)))} unset, so that OpenShift assigns it${when}`,
      subject: first.field,
      place: goPlace(first.at),
      related: same.flatMap((fixed) =>
        fixed === first ? [] : { place: goPlace(fixed.at), message: `${fixed.field} ${fixed.id}` },
      ),
    };
  }
}

export const fixedId: Rule<'go/fixed-id'> = {
  id: 'go/fixed-id',
  level: 'error',
  summary: 'A pod that is built in Go has a fixed UID or fsGroup that its SCCs refuse.',
  isAboutSource: true,
  *check(simulation) {
    const binaries = binariesOf(simulation);
    if (binaries.length === 0) return;
    const findings = builtPodFindings(simulation).filter(({ isAboutIds, isInstalled }) => isAboutIds || isInstalled);
    for (const { isAboutIds, result } of findings) if (isAboutIds) yield result;
    const reported = new Set(findings.flatMap(({ lines }) => lines.map(lineKey)));
    for (const binary of binaries) yield* looseIds(simulation, binary, reported);
  },
};
