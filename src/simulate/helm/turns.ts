import { admit } from '../../admission/admit.js';
import type { AdmissionAnswer } from '../../admission/request.js';
import { unique } from '../../core/collections.js';
import { fileOfManifest, type Manifest, type Place, type SourceDocument } from '../../core/manifest.js';
import type { ObjectRef } from '../../k8s/object.js';
import { isBinding, isRole } from '../../k8s/rbac.js';
import { isScc, SCC_KIND } from '../../k8s/scc.js';
import { workloadKindOf } from '../../k8s/workload.js';
import { identityOf } from '../duplicates.js';
import type { ExpandedInstall } from '../expand.js';
import { withNamespace } from '../namespaces.js';
import { type JudgedWorkload, perSimulation, type Simulation } from '../simulation.js';
import { rightsOf } from '../writes.js';
import { isOfArgo, momentsOfSync } from './sync-phases.js';
import { type Moment, momentsOf } from './timeline.js';

/** Why a workload of a Helm release fares otherwise than it would with all of the chart's objects. */
export interface Turn extends Moment {
  /** The account or grants that it would use, and that do not exist then. */
  lacking: Manifest[];
  /** The SCC that it would have with them. */
  scc?: string;
}

interface Timeline {
  /** The release's accounts and grants, by their origin. */
  grants: Map<Place, Manifest>;
  moments: Map<unknown, Moment[]>;
}

const isGrant = ({ object }: Manifest): boolean =>
  object.kind === 'ServiceAccount' || isRole(object) || isBinding(object) || isScc(object);

/**
 * The objects that Helm makes of a chart's templates. What lies in `crds/` precedes them all, and stays. A file that
 * `helm template` once wrote is as a rule applied with kubectl, to which a hook is like any other object.
 */
function releaseIn({ install, manifests, operands }: ExpandedInstall, isOperand: boolean): Manifest[] {
  const sourceOf = ({ file, text, trace }: SourceDocument): string | undefined => {
    if (isOperand) return trace && file;
    if (install.type === 'chart') return file.startsWith(`${install.name}/`) ? file.slice(install.name.length) : file;
    return file === '<stdin>' ? /^# Source: (.*)/m.exec(text)?.[1] : undefined;
  };
  return (isOperand ? operands : manifests).filter(({ origin }) => {
    const source = sourceOf(origin.document);
    return source !== undefined && (source.includes('templates/') || !source.includes('crds/'));
  });
}

function timelineOf({ expanded, state }: Simulation, isOperand: boolean): Timeline {
  const { namespace, settings } = expanded;
  // Repeats count here, since each may be a hook of another event.
  const all = releaseIn(expanded, isOperand).map((each) => withNamespace(each, state.kinds, namespace, false));
  const ofInstaller = settings.installer && rightsOf(settings.installer, all);
  const grants = all.filter((each) => isGrant(each) && !ofInstaller?.has(each));
  const workloads = all.filter(({ object }) => workloadKindOf(object));
  const isSync = !isOperand && isOfArgo(expanded.install);
  return {
    grants: new Map(grants.map((each) => [each.origin, each])),
    moments: (isSync ? momentsOfSync : momentsOf)(grants.length > 0 ? [...grants, ...workloads] : []),
  };
}

/** The objects without which a pod would not get the answer that it got. To take away any other changes nothing. */
function reliedOn(
  { manifestOf }: Simulation,
  { ref: { namespace }, account, answer, scc }: JudgedWorkload,
): Manifest[] {
  const access = answer.trace.scc?.candidates.find(({ name }) => name === scc)?.access;
  const refs: ObjectRef[] = [
    ...(account === 'default' ? [] : [{ kind: 'ServiceAccount', namespace, name: account }]),
    ...(access?.through === 'rbac' ? [access.grant.binding, access.grant.role, access.grant.source] : []),
    ...(scc ? [{ kind: SCC_KIND, name: scc }] : []),
  ];
  return unique(refs.flatMap((ref) => manifestOf(ref) ?? []));
}

const outcomeOf = ({ allowed, trace }: AdmissionAnswer): string =>
  `${allowed} ${allowed ? trace.scc?.chosen : trace.refusal?.type}`;

/** Judges a workload again with only what exists when Helm creates it. Of several such times, the worst counts. */
export function inItsTurn(
  simulation: Simulation,
  workload: JudgedWorkload,
  simulate: (expanded: ExpandedInstall) => Simulation,
): JudgedWorkload {
  const { expanded, refused } = simulation;
  const { manifest, isOperand, creator, pod, scc } = workload;
  const { grants, moments } = perSimulation(simulation, ['timeline', isOperand], () =>
    timelineOf(simulation, isOperand),
  );
  const own = moments.get(identityOf(manifest.object));
  if (!own || refused.has(manifest)) return workload;
  const used = reliedOn(simulation, workload).filter(({ origin }) => grants.has(origin));
  // What is at hand is a first install's rendering, and such a template may give other hooks on an upgrade.
  const mayDiffer = (each: Manifest): boolean => expanded.install.upgradeTemplates?.has(fileOfManifest(each)) ?? false;

  const otherwise = own.flatMap((moment): JudgedWorkload[] => {
    const isThere = ({ object, origin }: Manifest): boolean => moment.find(object)?.origin === origin;
    const isUpgrade = !moment.isSync && /upgrade|rollback/.test(moment.event ?? '');
    if (used.every(isThere) || (isUpgrade && [manifest, ...used].some(mayDiffer))) return [];
    const absent = new Set<Place>([...grants.values()].filter((each) => !isThere(each)).map(({ origin }) => origin));
    const left = (all: Manifest[]): Manifest[] => all.filter(({ origin }) => !absent.has(origin));
    const { state } = simulate({ ...expanded, manifests: left(expanded.manifests), operands: left(expanded.operands) });
    const answer = admit(state, { user: creator, operation: 'CREATE', object: pod.object });
    if (outcomeOf(answer) === outcomeOf(workload.answer)) return [];
    const lacking = used.filter(({ object }) => !moment.find(object));
    const chosen = answer.allowed ? answer.trace.scc?.chosen : undefined;
    return [{ ...workload, answer, scc: chosen, turn: { ...moment, lacking, scc } }];
  });
  return otherwise.find(({ answer }) => !answer.allowed) ?? otherwise[0] ?? workload;
}
