import type { SccAccess, SccBlocker, SccCandidate, SccViolation } from '../../admission/scc/trace.js';
import type { Cause } from '../../admission/trace.js';
import { unique } from '../../core/collections.js';
import type { ExplainedFill, ExplainedGrant, ExplainedScc, Explanation, Written } from '../../core/explanation.js';
import { type Place, placeOf } from '../../core/manifest.js';
import { listed } from '../../core/phrases.js';
import { type FieldPath, formatPath, valueAt } from '../../k8s/field-path.js';
import type { ObjectRef } from '../../k8s/object.js';
import { REQUIRED_SCC_ANNOTATION, SCC_KIND } from '../../k8s/scc.js';
import { lackInTurn } from '../../rules/hook-words.js';
import { wordsFor } from '../../rules/scc/violation-words.js';
import { distinctViolations } from '../../rules/scc/violations.js';
import { grantOrigin } from '../../simulate/cluster/origins.js';
import type { JudgedWorkload, Simulation } from '../../simulate/simulation.js';
import { underScc } from '../../simulate/what-if.js';

function blockerWords(blocker: SccBlocker, namespace: string): string {
  switch (blocker.type) {
    case 'required-scc-missing':
      return `the pod requires the SCC ${blocker.name}, which does not exist`;
    case 'required-scc-changed':
    case 'required-scc-mismatch':
      return `the pod's ${REQUIRED_SCC_ANNOTATION} changed`;
    case 'defaults-missing':
      return `the cluster lacks the default SCCs ${listed(blocker.names)}`;
    case 'namespace-annotation':
      return `namespace ${namespace} has no valid ${blocker.key}`;
    case 'incomplete':
      return `the incomplete SCC ${listed(blocker.sccs.map(({ name, detail }) => `${name} (${detail})`))} blocks every pod`;
  }
}

function otherRefusal(cause: Cause | undefined, message: string): string {
  switch (cause?.type) {
    case 'missing-service-account':
      return `No SCC is tried: the service account ${cause.name} does not exist.`;
    case 'pod-security':
      return 'Pod Security refuses the pod.';
    case 'csi-volume':
      return "An inline CSI volume is refused: its driver's profile is above the namespace's level.";
    default:
      return `The server refuses it: ${message}`;
  }
}

/** What the list of SCCs does not show: why it is empty or short, or what else refuses the pod. */
function remarkOn(workload: JudgedWorkload): string | undefined {
  const { answer, ref, pod } = workload;
  const lack = lackInTurn(workload);
  const { refusal, confirmation, scc: selection } = answer.trace;
  const { blocker, skipped, candidates = [] } = confirmation ?? selection ?? {};
  const required = pod.object.metadata.annotations?.[REQUIRED_SCC_ANNOTATION];
  const remarks = [
    skipped === 'exempt-namespace' && `SCCs do not apply in namespace ${ref.namespace}.`,
    skipped === 'windows' && 'SCCs do not apply to Windows pods.',
    blocker && `No SCC is tried: ${blockerWords(blocker, ref.namespace)}.`,
    required && candidates.length === 1 && `Only ${required} is tried, because ${REQUIRED_SCC_ANNOTATION} names it.`,
    !answer.allowed && refusal?.type !== 'scc' && otherRefusal(refusal, answer.message),
    lack && `In Helm's order, ${lack}.`,
  ];
  return remarks.filter(Boolean).join(' ') || undefined;
}

/** What is being explained, and how to turn a field into a line. */
interface Subject {
  simulation: Simulation;
  workload: JudgedWorkload;
  writtenAt: (place: Place) => Written;
}

function grantOf({ simulation, writtenAt }: Subject, scc: string, access: SccAccess): ExplainedGrant {
  const where = (ref: ObjectRef, path: FieldPath): Written | undefined => {
    const manifest = grantOrigin(simulation, ref);
    return manifest && writtenAt(placeOf(manifest, path));
  };
  const { identity, through } = access;
  if (access.through === 'masters') return { identity, through, subject: 'system:masters' };
  if (access.through !== 'rbac') {
    const at = where({ kind: SCC_KIND, name: scc }, [through, access.index]);
    return { identity, through, subject: access.name, at };
  }
  const { binding, role, source, subject, subjectIndex, ruleIndex } = access.grant;
  return {
    identity,
    through,
    subject: subject.name ?? '',
    binding,
    role,
    at: where(binding, ['subjects', subjectIndex]),
    ruleAt: where(source, ['rules', ruleIndex]),
  };
}

function objections({ simulation, workload }: Subject, name: string, violations: readonly SccViolation[]): string[] {
  const scc = simulation.state.sccs.get(name)!;
  return unique(
    distinctViolations(violations).map((violation) => {
      const { objection, setting } = wordsFor(violation, scc, workload.pod.object.spec.hostNetwork);
      const isAboutValue = violation.allowedIds ?? ['seLinuxOptions', 'seccompProfile'].includes(violation.field);
      return isAboutValue ? `${objection}, and the pod has ${setting}` : objection;
    }),
  );
}

function whyEarlier(winner: SccCandidate, loser: SccCandidate): string {
  if (winner.priority > loser.priority) return 'its priority is higher';
  return winner.score < loser.score
    ? 'at the same priority, it is stricter'
    : 'at the same score, its name sorts first';
}

function explainScc(subject: Subject, candidate: SccCandidate, winner: SccCandidate | undefined): ExplainedScc {
  const { simulation, workload } = subject;
  const { name, priority, score, outcome, access } = candidate;
  const wasTried = ['chosen', 'refuses', 'would-change'].includes(outcome);
  const violations = wasTried
    ? candidate.violations
    : underScc(simulation, workload, simulation.state.sccs.get(name)!)?.violations;
  const reasons: Record<SccCandidate['outcome'], () => string[]> = {
    chosen: () => [],
    refuses: () => objections(subject, name, candidate.violations),
    'would-change': () => ['would fill in a field, which only a create allows'],
    unusable: () => [`not granted to account ${workload.account}`],
    incomplete: () => ['lacks a UID or a bound of its UID range'],
    'not-reached': () => (winner ? [`${winner.name} comes first: ${whyEarlier(winner, candidate)}`] : []),
  };
  return {
    name,
    priority,
    score,
    outcome,
    grant: access && grantOf(subject, name, access),
    reasons: reasons[outcome](),
    wouldAdmit: violations?.length === 0,
  };
}

function fillsOf({ pod }: JudgedWorkload, winner: SccCandidate | undefined): ExplainedFill[] {
  return (winner?.fills ?? []).map(({ path, value }) => ({
    path: formatPath(path),
    container: typeof path[2] === 'number' ? (valueAt(pod.object, [...path.slice(0, 3), 'name']) as string) : undefined,
    value,
  }));
}

/** Why a workload's pod gets its SCC and no other, from the engine's trace. */
export function explanationOf(
  simulation: Simulation,
  workload: JudgedWorkload,
  writtenAt: Subject['writtenAt'],
): Explanation {
  const { confirmation, scc: selection } = workload.answer.trace;
  const candidates = (confirmation ?? selection)?.candidates ?? [];
  const winner = candidates.find(({ outcome }) => outcome === 'chosen');
  return {
    creator: workload.creator.username,
    remark: remarkOn(workload),
    sccs: candidates.map((candidate) => explainScc({ simulation, workload, writtenAt }, candidate, winner)),
    fills: fillsOf(workload, winner),
  };
}
