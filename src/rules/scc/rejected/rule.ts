import type { Refused } from '../../../admission/request.js';
import type { SccBlocker, SccTrace } from '../../../admission/scc/trace.js';
import type { FieldError } from '../../../admission/wording.js';
import type { RuleResult } from '../../../core/finding.js';
import { placeOf } from '../../../core/manifest.js';
import { valueAt } from '../../../k8s/field-path.js';
import { REQUIRED_SCC_ANNOTATION } from '../../../k8s/scc.js';
import { absentWords } from '../../../simulate/cluster/doubts.js';
import type { JudgedWorkload, Simulation } from '../../../simulate/simulation.js';
import { orderReason } from '../../hook-words.js';
import type { Rule } from '../../rule.js';
import { accountPlace, grantAdvice, podPlace, refusedTitle, SCC_APART_FROM_BUNDLE } from '../../workload-words.js';
import { builtPodFindings } from '../built-pods.js';
import { everybodysScc } from '../default-sccs.js';
import { wordsFor } from '../violation-words.js';
import { closestCandidate, distinctViolations, isNeed, withOverriddenUid } from '../violations.js';
import { adviceFor } from './advice.js';
import { forRejected } from './fix.js';
import { sccRejectedLogs } from './logs.js';

type Reason = Omit<RuleResult, 'title'>;

const REQUIRED_PATH = ['metadata', 'annotations', REQUIRED_SCC_ANNOTATION];

function blocked(simulation: Simulation, workload: JudgedWorkload, blocker: SccBlocker): Reason | undefined {
  if (blocker.type === 'required-scc-missing') {
    return {
      subject: REQUIRED_SCC_ANNOTATION,
      label: `it requires the SCC ${blocker.name}, which is ${absentWords(simulation)}`,
      help: simulation.expanded.bundle
        ? `${SCC_APART_FROM_BUNDLE}; or name one that exists`
        : 'install that SCC with the workload, or name one that exists; if the cluster has it, give it with --with',
      place: podPlace(workload, REQUIRED_PATH),
    };
  }
  // An incomplete SCC and missing defaults stop every pod, and have one finding of their own.
  if (blocker.type !== 'namespace-annotation') return undefined;
  const namespace = simulation.originOf({ kind: 'Namespace', name: workload.ref.namespace }) ?? workload.manifest;
  return {
    subject: blocker.key,
    label: `namespace ${workload.ref.namespace} has no valid ${blocker.key}`,
    help: "remove the namespace's openshift.io/sa.scc annotations, so that OpenShift assigns them all",
    edits: [{ field: blocker.key }],
    place: placeOf(namespace, ['metadata', 'annotations', blocker.key]),
  };
}

function noneUsable(simulation: Simulation, workload: JudgedWorkload, { candidates }: SccTrace): Reason {
  const required = candidates.length === 1 ? candidates[0]?.name : undefined;
  return {
    subject: required ? REQUIRED_SCC_ANNOTATION : 'serviceAccountName',
    label: `account ${workload.account} may not use ${required ? `the required SCC ${required}` : 'any SCC that takes this pod as it is'}`,
    help: grantAdvice(workload, required ?? everybodysScc(simulation), simulation.expanded.bundle !== undefined),
    place: required ? podPlace(workload, REQUIRED_PATH) : accountPlace(workload),
  };
}

function refusedByAll(simulation: Simulation, workload: JudgedWorkload, trace: SccTrace): Reason {
  const closest = closestCandidate(trace.candidates);
  const scc = closest && simulation.state.sccs.get(closest.name);
  const violations = distinctViolations(scc ? withOverriddenUid(simulation, workload, scc, closest.violations) : []);
  const pod = workload.pod.object;
  const isNetworkRefused = violations.some(({ field }) => field === 'hostNetwork');
  const [first, ...others] = violations.flatMap((violation) => {
    const words = wordsFor(violation, scc!, pod.spec.hostNetwork);
    const isImplied = violation.field === 'hostPort' && !valueAt(pod, violation.path);
    // Such a port goes or stays with hostNetwork, and changing it mends nothing.
    if (isImplied && isNetworkRefused) return [];
    const place = podPlace(workload, isImplied ? violation.path.with(-1, 'containerPort') : violation.path);
    return { subject: words.subject, setting: words.setting, label: `${closest?.name} ${words.objection}`, place };
  });
  if (!scc || !first) return noneUsable(simulation, workload, trace);
  const related = others.map(({ place, label }) => ({ place, message: label }));
  return { ...first, related, ...adviceFor(simulation, workload, scc, violations) };
}

function contradictory(workload: JudgedWorkload, { path, detail }: FieldError, { trace }: Refused): Reason {
  const filledBy =
    valueAt(workload.pod.object, path.with(-1, 'allowPrivilegeEscalation')) === undefined && trace.scc?.chosen;
  return {
    subject: 'allowPrivilegeEscalation',
    label: `${filledBy ? `${filledBy} turns privilege escalation off, and a container` : 'a container'} ${detail.replaceAll('`', '')}`,
    help: filledBy
      ? `set allowPrivilegeEscalation: true in the SCC ${filledBy}`
      : 'remove allowPrivilegeEscalation: false from this container',
    edits: filledBy ? [] : [{ field: 'allowPrivilegeEscalation' }],
    place: podPlace(workload, path),
  };
}

function reasonFor(simulation: Simulation, workload: JudgedWorkload, answer: Refused): Reason | undefined {
  const { refusal, confirmation, scc: trace } = answer.trace;
  if (refusal?.type === 'invalid' && refusal.errors[0]) return contradictory(workload, refusal.errors[0], answer);
  const deciding = confirmation ?? trace;
  if (refusal?.type !== 'scc' || !deciding) return undefined;
  const reason = deciding.blocker
    ? blocked(simulation, workload, deciding.blocker)
    : refusedByAll(simulation, workload, deciding);
  const order = orderReason(simulation, workload);
  if (!reason || !order) return reason;
  if (deciding.blocker) return { ...order, subject: reason.subject };
  const related = [...(order.related ?? []), { place: reason.place, message: reason.label }];
  const needsGrant = closestCandidate(deciding.candidates)?.violations.some(isNeed) ?? true;
  const other = needsGrant ? {} : { help: `${order.help}; or ${reason.help}`, edits: reason.edits };
  return { ...order, subject: reason.subject, related, ...other };
}

export const sccRejected: Rule<'scc/rejected'> = {
  id: 'scc/rejected',
  level: 'error',
  summary: 'No SCC that the pod may use admits it.',
  isOnePerWorkload: true,
  needsGrant: true,
  isVerdict: true,
  *check(simulation) {
    for (const workload of simulation.workloads) {
      const { answer } = workload;
      if (answer.allowed) continue;
      const reason = reasonFor(simulation, workload, answer);
      if (reason)
        yield { title: refusedTitle(workload), object: workload.ref, serverMessage: answer.message, ...reason };
    }
    if (!simulation.expanded.settings.source) return;
    for (const { result, isAboutIds, isInstalled } of builtPodFindings(simulation))
      if (isInstalled && !isAboutIds) yield result;
  },
  explainedBy: ['scc/grant-misses'],
  chartHint: "sccout fix looks for the chart's own values that get a refused pod admitted.",
  fix: { stage: 'admission', candidates: forRejected, isBatched: true },
  logs: sccRejectedLogs,
};
