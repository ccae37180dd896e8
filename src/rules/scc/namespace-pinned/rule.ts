import type { SccViolation } from '../../../admission/scc/trace.js';
import { groupBy, unique, uniqueBy } from '../../../core/collections.js';
import { removeField } from '../../../core/edit.js';
import type { RuleResult } from '../../../core/finding.js';
import { type Place, placeOf } from '../../../core/manifest.js';
import { listed } from '../../../core/phrases.js';
import { GROUPS_ANNOTATION, parseIdBlock, UID_RANGE_ANNOTATION } from '../../../k8s/namespace.js';
import { refOf, titleOf } from '../../../k8s/object.js';
import { containersOf } from '../../../k8s/pod.js';
import { isBinding } from '../../../k8s/rbac.js';
import { type Elsewhere, inOtherNamespace, movesFreely, withOtherUidRange } from '../../../simulate/elsewhere.js';
import { sccGrantsOf } from '../../../simulate/scc-grants.js';
import { type JudgedWorkload, perSimulation, type Simulation } from '../../../simulate/simulation.js';
import { type FixCandidate, type FixRequest, forWorkload } from '../../fixing/fix-candidate.js';
import { grantEdits } from '../../fixing/grants.js';
import { editsToMeet } from '../../fixing/pod-edits.js';
import type { Rule } from '../../rule.js';
import { accountPlace, podPlace } from '../../workload-words.js';
import { distinctViolations, withOverriddenUid } from '../violations.js';

/** Many workloads may share many grants, and a finding for each need not list them all. */
const MOST_GRANTS = 10;

/** Whether its pod states an SELinux level, or an ID of its namespace's ranges. No other setting can depend on them. */
function usesAllocation({ state }: Simulation, { pod, ref }: JudgedWorkload): boolean {
  const { spec } = pod.object;
  const { fsGroup, supplementalGroups = [] } = spec.securityContext ?? {};
  const contexts = [spec, ...containersOf(spec).map(({ container }) => container)].map((each) => each.securityContext);
  const ids = [fsGroup, ...supplementalGroups, ...contexts.map((each) => each?.runAsUser)];
  const { annotations = {} } = state.namespace(ref.namespace)?.metadata ?? {};
  // A list of several blocks is not read, and may hold any ID.
  const isAllocated = (id: number): boolean =>
    [UID_RANGE_ANNOTATION, GROUPS_ANNOTATION].some((key) => {
      const { min = 0, max = Infinity } = parseIdBlock(annotations[key] ?? '') ?? {};
      return min <= id && id <= max;
    });
  return (
    contexts.some((each) => each?.seLinuxOptions?.level !== undefined) ||
    ids.some((id) => id !== undefined && isAllocated(id))
  );
}

/** OLM moves a bundle's accounts with it, so a pod whose SCC is open to everyone runs anywhere. */
function runsAnywhere(simulation: Simulation, workload: JudgedWorkload): boolean {
  const { bundle, settings } = simulation.expanded;
  const access = workload.answer.trace.scc?.candidates.find(({ name }) => name === workload.scc)?.access;
  const grant = access?.through === 'rbac' ? access.grant : undefined;
  const isOpen = grant?.binding.kind === 'ClusterRoleBinding' && grant.subject.name === 'system:authenticated';
  return isOpen && bundle !== undefined && !settings.operandsIn && !usesAllocation(simulation, workload);
}

function* tiedToNamespace(simulation: Simulation, running: readonly JudgedWorkload[]): Generator<RuleResult> {
  const { namespace } = simulation.expanded;
  const movable = running.filter(
    ({ ref, account, answer }) =>
      ref.namespace === namespace &&
      (account !== 'default' ||
        answer.trace.scc?.candidates.some(({ access }) => access?.identity === 'serviceaccount')),
  );
  const mayBeTied = movable.some((workload) => !runsAnywhere(simulation, workload)) && !movesFreely(simulation);
  const elsewhere = mayBeTied && inOtherNamespace(simulation);
  if (!elsewhere) return;
  const { there, refused } = elsewhere;
  // What still names this namespace after the move is what is hard-coded.
  const left = groupBy(
    sccGrantsOf(there).filter(({ account, scope }) => account.namespace === namespace || scope === namespace),
    ({ scc, account }) => `${scc} ${account.name ?? ''}`,
  );

  for (const workload of movable) {
    const other = refused.get(workload);
    if (!other) continue;
    const { account, ref, scc = '' } = workload;
    const strayAccount =
      other.answer.trace.refusal?.type === 'missing-service-account' &&
      there.manifestOf({ kind: 'ServiceAccount', namespace, name: account });
    const grants = [account, ''].flatMap((name) => left.get(`${scc} ${name}`)?.slice(0, MOST_GRANTS) ?? []);
    const places: Place[] = [
      ...(strayAccount ? [placeOf(strayAccount, ['metadata', 'namespace'])] : []),
      ...grants.flatMap((grant) => [
        ...(grant.account.namespace === namespace ? [grant.place] : []),
        ...(grant.scope === namespace ? [placeOf(grant.manifest, ['metadata', 'namespace'])] : []),
      ]),
    ];
    // An account or a grant that only the cluster has is nothing that the input hard-codes. Nor is the grant of an
    // operand, which fails there only because its operator's own rights stayed behind.
    const isBeside = simulation.expanded.settings.cluster !== undefined || simulation.existing.length > 0;
    if (places.length === 0 && (isBeside || workload.isOperand)) continue;
    const [place = accountPlace(workload), ...others] = uniqueBy(
      places,
      ({ document, path }) => `${document.file} ${document.offset} ${path.join('/')}`,
    );
    const grantAdvice = simulation.expanded.bundle
      ? `grant ${scc} in the CSV's permissions`
      : `grant ${scc} through a RoleBinding, and give neither it nor its subject a namespace`;
    yield {
      title: `${titleOf(ref)} runs only in namespace ${namespace}`,
      label: strayAccount
        ? `its account stays in ${namespace} when the workload goes elsewhere`
        : `the grant of ${scc} names ${namespace}, so anywhere else the pods are refused`,
      help: strayAccount ? "leave out the account's namespace, or state the workload's too" : grantAdvice,
      subject: 'namespace',
      place,
      related: others.map((also) => ({ place: also, message: `${namespace} is hard-coded here too` })),
      object: ref,
    };
  }
}

/** What a workload's SCC objects to in it, under another range. */
function violationsElsewhere({ there, refused }: Elsewhere, workload: JudgedWorkload): SccViolation[] {
  const other = refused.get(workload);
  if (!other) return [];
  const violations = other.answer.trace.scc?.candidates.find(({ name }) => name === workload.scc)?.violations ?? [];
  const scc = there.state.sccs.get(workload.scc ?? '');
  return distinctViolations(scc ? withOverriddenUid(there, other, scc, violations) : violations);
}

function* tiedToRange(simulation: Simulation, running: readonly JudgedWorkload[]): Generator<RuleResult> {
  const assumed = new Set(
    simulation.namespaces.filter(({ source }) => source === 'assumed').map(({ object }) => object.metadata.name),
  );
  const fixed = running.filter(
    (workload) => assumed.has(workload.ref.namespace) && usesAllocation(simulation, workload),
  );
  if (fixed.length === 0) return;
  const elsewhere = withOtherUidRange(simulation);
  for (const workload of fixed) {
    const violations = violationsElsewhere(elsewhere, workload);
    const [first, ...others] = violations;
    if (!first) continue;
    const isLevel = first.field === 'seLinuxOptions';
    yield {
      title: `${titleOf(workload.ref)} runs only in a namespace with this ${isLevel ? 'SELinux level' : 'UID range'}`,
      label: `${first.value} is ${isLevel ? 'the level' : 'in the range'} that was assumed here, but every namespace gets its own`,
      help: `remove ${listed(unique(violations.map(({ field }) => field)))}, and let OpenShift assign the IDs`,
      edits: violations.map(({ field }) => ({ field })),
      subject: first.field,
      place: podPlace(workload, first.path),
      related: others.map(({ path, field }) => ({
        place: podPlace(workload, path),
        message: `${field} is tied to the range too`,
      })),
      object: workload.ref,
    };
  }
}

const NAMESPACE = ['metadata', 'namespace'];
const inOtherRange = (simulation: Simulation): Elsewhere =>
  perSimulation(simulation, ['in another UID range'], () => withOtherUidRange(simulation));

function* freedFromRange({ simulation, workload }: Required<FixRequest>): Generator<FixCandidate> {
  const violations = violationsElsewhere(inOtherRange(simulation), workload);
  const scc = simulation.state.sccs.get(workload.scc ?? '');
  const change = scc && violations.length > 0 && editsToMeet(simulation, workload, scc, violations);
  if (change && !workload.isOperand) yield { ...change, widensAccess: false };
}

function* freedFromNamespace({ simulation, workload }: Required<FixRequest>): Generator<FixCandidate> {
  const { account, scc = '' } = workload;
  const { namespace } = workload.ref;
  const own = simulation.manifestOf({ kind: 'ServiceAccount', namespace, name: account });
  const freeAccount = own ? [removeField(own, NAMESPACE)] : [];
  if (own)
    yield {
      summary: `let account ${account} follow the workload into any namespace`,
      edits: freeAccount,
      widensAccess: false,
    };

  if (account === 'default') return;
  for (const { manifest, place } of sccGrantsOf(simulation).filter(
    (grant) => grant.scc === scc && grant.account.name === account && grant.scope === namespace,
  )) {
    const role = isBinding(manifest.object) && simulation.state.rbac.roleOf(manifest.object);
    const written = role && role.kind === 'Role' && simulation.manifestOf(refOf(role));
    const subject = ['subjects', Number(place.path.at(-2)), 'namespace'];
    const edits = [
      ...freeAccount,
      removeField(manifest, subject),
      removeField(manifest, NAMESPACE),
      ...(written ? [removeField(written, NAMESPACE)] : []),
    ];
    yield {
      summary: `take the namespace out of ${titleOf(refOf(manifest.object))}, so that it follows the workload`,
      edits,
      widensAccess: true,
    };
  }
  yield {
    summary: `grant ${scc} in a way that works in any namespace`,
    edits: [...freeAccount, ...grantEdits(simulation, workload, account, scc)],
    widensAccess: true,
  };
}

const forNamespacePinned = forWorkload((fault) =>
  fault.finding.subject === 'namespace' ? freedFromNamespace(fault) : freedFromRange(fault),
);

export const namespacePinned: Rule<'scc/namespace-pinned'> = {
  id: 'scc/namespace-pinned',
  level: 'warning',
  summary: 'The workload runs here, but not in another namespace or with another UID range.',
  isSameInEveryMode: true,
  *check(simulation) {
    const running = simulation.workloads.filter(({ scc }) => scc !== undefined);
    yield* tiedToNamespace(simulation, running);
    yield* tiedToRange(simulation, running);
  },
  fix: { stage: 'selection', candidates: forNamespacePinned },
};
