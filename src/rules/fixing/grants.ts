import { scoreOf } from '../../admission/scc/order.js';
import { addBeside, type Edit } from '../../core/edit.js';
import { listed } from '../../core/phrases.js';
import { titleOf } from '../../k8s/object.js';
import { containersOf, type Pod } from '../../k8s/pod.js';
import { accountUsername } from '../../k8s/rbac.js';
import { type Scc, SCC_KIND } from '../../k8s/scc.js';
import { isWritable } from '../../simulate/add-ons/field.js';
import { isPipelineStep } from '../../simulate/add-ons/judge.js';
import { runsAsPipeline } from '../../simulate/add-ons/openshift-pipelines.js';
import { statedNamespace } from '../../simulate/as-written.js';
import { imageFor } from '../../simulate/processes.js';
import type { JudgedWorkload, Simulation } from '../../simulate/simulation.js';
import { tryIn } from '../../simulate/what-if.js';
import { imageUserKind, leavesNonRootToImage, runAsOf } from '../kubelet/non-root.js';
import { isDefaultScc } from '../scc/default-sccs.js';
import { bindingsOf, ownAccount, sharersOf } from './accounts.js';
import type { FixCandidate, WorkloadFault } from './fix-candidate.js';
import { csvRuleEdits, roleWithBinding, useRule } from './grant-objects.js';
import { allowsNoMoreThan, leastScc } from './least-scc.js';
import { isPinned, pin, requiredBy } from './pod-edits.js';
import { freeName, releasesOf, statedAccount } from './written.js';

/** Where objects for an operand go: beside the install's own, since operands are not edited. */
function anchorOf(simulation: Simulation, { manifest, isOperand }: JudgedWorkload): JudgedWorkload['manifest'] {
  return isOperand ? (simulation.manifests.find((each) => !simulation.operands.has(each)) ?? manifest) : manifest;
}

/** Lets an account of the workload's namespace use an SCC, in a way that works in any namespace. */
export function grantEdits(simulation: Simulation, workload: JudgedWorkload, account: string, scc: string): Edit[] {
  const csv = simulation.expanded.bundle?.csv;
  if (csv) return csvRuleEdits(csv, 'permissions', account, [useRule(scc)]);
  const { namespace } = workload.ref;
  const name = freeName(simulation, scc === account ? `${account}-scc` : `${account}-scc-${scc}`, [
    { kind: 'Role', namespace },
    { kind: 'RoleBinding', namespace },
  ]);
  const anchor = anchorOf(simulation, workload);
  const stated =
    workload.isOperand && namespace !== simulation.expanded.namespace ? namespace : statedNamespace(simulation, anchor);
  return roleWithBinding(
    name,
    [useRule(scc)],
    account === workload.account ? statedAccount(simulation, workload) : account,
    stated,
  ).map((object) => addBeside(anchor, object));
}

/** An SCC such as nonroot-v2 gives runAsNonRoot to a container without a UID, which then needs a numeric user in its image. */
function mayStopKubelet(simulation: Simulation, { ref }: JudgedWorkload, pod: Pod, scc: Scc): boolean {
  const unconfirmedIn = ({ spec }: Pod): number =>
    containersOf(spec).filter(({ container }) => {
      const image = imageFor(simulation.expanded.settings.images ?? [], container);
      return leavesNonRootToImage(runAsOf(spec, container)) && (!image || imageUserKind(image) !== 'number');
    }).length;
  return unconfirmedIn(tryIn(simulation, ref.namespace, pod, scc)?.pod ?? pod) > unconfirmedIn(pod);
}

export interface SccChoice {
  scc: Scc;
  /** It is made for this pod. */
  isNew: boolean;
}

/** The SCCs that admit this form of a workload's pod, those that allow least first. */
export function sccChoices({ simulation, simulations, workload }: WorkloadFault, pod: Pod): SccChoice[] {
  const { release, state, expanded } = simulation;
  const least = leastScc(
    pod,
    freeName(simulation, workload.ref.name, [{ kind: SCC_KIND }]),
    ...releasesOf(simulations),
  );
  const admitsEverywhere = ({ metadata }: Scc): boolean =>
    simulations.every((each) => {
      const scc = each.state.sccs.get(metadata.name);
      return scc && tryIn(each, workload.ref.namespace, pod, scc)?.violations.length === 0;
    });
  const isNeeded = (scc: Scc): boolean => !scc.allowPrivilegedContainer || Boolean(least.allowPrivilegedContainer);
  // An SCC that the pod requires is the one that its author meant it to have.
  const required = state.sccs.get(requiredBy(workload) ?? '');
  const meant = required && admitsEverywhere(required) && isNeeded(required) ? [required] : [];
  const stock = state.sccs
    .ordered()
    .filter((scc) => simulations.every((each) => isDefaultScc(each, scc.metadata.name)) && admitsEverywhere(scc))
    .filter(isNeeded)
    .sort((a, b) => scoreOf(a, release) - scoreOf(b, release));
  // A privileged container is held back by nothing, so no SCC of its own would allow it less.
  const asTight = stock.filter(
    (scc) =>
      (least.allowPrivilegedContainer || allowsNoMoreThan(scc, least)) &&
      !mayStopKubelet(simulation, workload, pod, scc),
  );
  const existing = (sccs: Scc[]): SccChoice[] => sccs.map((scc) => ({ scc, isNew: false }));
  return [
    ...existing([...meant, ...asTight]),
    ...(expanded.bundle ? [] : [{ scc: least, isNew: true }]),
    ...existing(stock.filter((scc) => !asTight.includes(scc))),
  ];
}

/** The ways to grant one SCC. None is ever to `default`, which every pod without an account shares. */
export function* grantsOf(fault: WorkloadFault, { scc, isNew }: SccChoice): Generator<FixCandidate> {
  const { simulation, simulations, workload } = fault;
  // A new account would lack the rights and secrets that OpenShift Pipelines gives its own.
  if (runsAsPipeline(workload)) return;
  const { account, isOperand } = workload;
  const honoursPins = simulations.map(({ release }) => release.has.requiredScc);
  const pinsHold = !honoursPins.includes(false);
  const sharers = sharersOf(simulation, workload);
  const { name } = scc.metadata;
  const creation = isNew ? [addBeside(anchorOf(simulation, workload), scc)] : [];
  const pinning =
    honoursPins.includes(true) && !isOperand ? [pin(workload, name)].filter(({ place }) => isWritable(place)) : [];
  const what = isNew
    ? `add the SCC ${name}, which allows only what the pod asks for, and grant it`
    : `grant the SCC ${name}`;

  const toSameAccount = (): FixCandidate => {
    const isOther = ({ manifest, ref }: JudgedWorkload): boolean =>
      manifest !== workload.manifest || ref.part !== workload.ref.part;
    // The others that run as this account keep the SCC that they have.
    const kept = sharers.filter(
      (other) => pinsHold && isOther(other) && other.scc && !other.isOperand && !isPinned(other),
    );
    return {
      summary: `${what} to account ${account}`,
      edits: [
        ...pinning,
        ...kept.map((other) => pin(other, other.scc ?? '')),
        ...creation,
        ...grantEdits(simulation, workload, account, name),
      ],
      widensAccess: true,
      notes:
        kept.length > 0
          ? [
              `others on this account are pinned to the SCC that they have: ${listed(kept.map(({ ref }) => titleOf(ref)))}`,
            ]
          : [],
    };
  };
  const toOwnAccount = (): FixCandidate => {
    const own = ownAccount(simulation, workload);
    return {
      summary: `${what} to a new account ${own.name}, in place of ${account}`,
      edits: [...pinning, ...own.edits, ...creation, ...grantEdits(simulation, workload, own.name, name)],
      widensAccess: true,
    };
  };
  const same = account === 'default' ? [] : [toSameAccount];
  // A step needs rights of its account, and a new account inherits only those that the input grants.
  const losesRights =
    isPipelineStep(workload) && bindingsOf(simulation, accountUsername(workload.ref.namespace, account)).length === 0;
  const own = !isOperand && !losesRights && (account === 'default' || sharers.length > 1) ? [toOwnAccount] : [];
  // Where pins are not honoured, only accounts keep workloads apart.
  for (const fixCandidate of pinsHold ? [...same, ...own] : [...own, ...same]) yield fixCandidate();
}

/** Grants that admit the pod as it is written. */
export function* newGrants(fault: WorkloadFault): Generator<FixCandidate> {
  for (const choice of sccChoices(fault, fault.workload.pod.object)) yield* grantsOf(fault, choice);
}
