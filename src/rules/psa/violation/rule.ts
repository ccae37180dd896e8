import type { PodSecurityTrace } from '../../../admission/pod-security/evaluate.js';
import { levelLabel } from '../../../admission/pod-security/policy.js';
import { unique } from '../../../core/collections.js';
import { appendItem, type FieldEdit, setField } from '../../../core/edit.js';
import type { AdvisedEdit, RuleResult } from '../../../core/finding.js';
import { placeOf } from '../../../core/manifest.js';
import { listed } from '../../../core/phrases.js';
import { valueAt } from '../../../k8s/field-path.js';
import { titleOf } from '../../../k8s/object.js';
import type { JudgedWorkload, Simulation } from '../../../simulate/simulation.js';
import { forWorkload } from '../../fixing/fix-candidate.js';
import type { Rule } from '../../rule.js';
import { podPlace, refusedTitle } from '../../workload-words.js';
import { HARDENING } from './hardening.js';
import { psaViolationLogs } from './logs.js';

/** The hardening that one Helm value can set. */
const SCALAR_EDITS: Readonly<Record<string, AdvisedEdit>> = {
  allowPrivilegeEscalation: { field: 'allowPrivilegeEscalation', value: 'false' },
  runAsNonRoot: { field: 'runAsNonRoot', value: 'true' },
  seccompProfile: { field: 'type', value: 'RuntimeDefault' },
};

function adviceFor({ mode, violations }: PodSecurityTrace, namespace: string): Pick<RuleResult, 'help' | 'edits'> {
  const faults = violations.flatMap(({ field, paths }) =>
    paths.map((path) => ({ field, setting: HARDENING[path.at(-1) === 'drop' ? 'drop' : field] })),
  );
  const needs = unique(faults.flatMap(({ field, setting }) => (setting ? [] : field)));
  if (needs.length > 0)
    return {
      help: `if it cannot do without ${listed(needs)}, relax the label ${levelLabel(mode)} of namespace ${namespace}`,
    };
  return {
    help: `in each container's securityContext, set ${listed(unique(faults.flatMap(({ setting }) => setting ?? [])))}`,
    edits: faults.flatMap(({ field }) => SCALAR_EDITS[field] ?? []),
  };
}

function resultFor(simulation: Simulation, workload: JudgedWorkload, policy: PodSecurityTrace): RuleResult | undefined {
  const { answer, ref, pod } = workload;
  const faults = policy.violations.map(({ field, reason, detail, paths }) => {
    const written = paths.find((path) => valueAt(pod.object, path) !== undefined);
    return {
      field,
      written,
      place: podPlace(workload, written ?? paths[0] ?? []),
      message: detail.includes(' must ') ? detail : `${reason}: ${detail}`,
    };
  });
  const [first, ...others] = faults.sort((a, b) => Number(!a.written) - Number(!b.written));
  if (!first) return undefined;

  const label = levelLabel(policy.mode);
  const namespace = simulation.originOf({ kind: 'Namespace', name: ref.namespace });
  const setBy = namespace?.object.metadata.labels?.[label] && {
    place: placeOf(namespace, ['metadata', 'labels', label]),
    message: 'the namespace asks for this level',
  };
  return {
    severity: answer.allowed ? 'note' : 'error',
    title: answer.allowed ? `${titleOf(ref)} draws a Pod Security warning` : refusedTitle(workload),
    label: `not allowed at the Pod Security level ${policy.level}: ${first.message}`,
    ...adviceFor(policy, ref.namespace),
    subject: first.field,
    serverMessage: answer.allowed ? answer.warnings[0] : answer.message,
    place: first.place,
    related: [...others.map(({ place, message }) => ({ place, message })), ...(setBy ? [setBy] : [])],
    object: ref,
  };
}

const SETTINGS: Readonly<Record<string, unknown>> = {
  allowPrivilegeEscalation: false,
  runAsNonRoot: true,
  seccompProfile: { type: 'RuntimeDefault' },
};

/** Declares the hardening that Pod Security asks for. A pod that asks for more than the level allows is left alone. */
const forPodSecurity = forWorkload(function* ({ workload: { answer, pod, isOperand } }) {
  const paths = answer.trace.podSecurity[0]?.violations.flatMap((violation) => violation.paths) ?? [];
  const edits = paths.flatMap((path): FieldEdit[] => {
    const field = String(path.at(-1));
    if (field === 'drop') return [appendItem(pod, path, 'ALL')];
    return Object.hasOwn(SETTINGS, field) ? [setField(pod, path, SETTINGS[field])] : [];
  });
  if (isOperand || edits.length === 0 || edits.length < paths.length) return;
  const fields = unique(paths.map((path) => (path.at(-1) === 'drop' ? 'capabilities.drop' : String(path.at(-1)))));
  yield { summary: `set ${fields.join(', ')} as Pod Security asks`, edits, widensAccess: false };
});

export const psaViolation: Rule<'psa/violation'> = {
  id: 'psa/violation',
  level: 'error',
  summary: "The pod, after SCC admission, does not meet its namespace's Pod Security level.",
  isOnePerWorkload: true,
  isVerdict: true,
  check: (simulation) =>
    simulation.workloads.flatMap((workload) => {
      const { allowed, trace } = workload.answer;
      const policy = (allowed || trace.refusal?.type === 'pod-security') && trace.podSecurity[0];
      return (policy && resultFor(simulation, workload, policy)) || [];
    }),
  fix: { stage: 'admission', candidates: forPodSecurity, isBatched: true },
  logs: psaViolationLogs,
};
