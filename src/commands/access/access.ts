import type { Permission } from '../../admission/rbac/matching.js';
import type { AccessReport, Asked, CanIReport, Cited, ListAnswer, WhoCanAnswer } from '../../core/access.js';
import { unique } from '../../core/collections.js';
import type { Install } from '../../core/install.js';
import { UsageError } from '../../core/usage-error.js';
import type { User } from '../../k8s/rbac.js';
import { configured, type JudgedInstall } from '../../pipeline/judge/judged-installs.js';
import { simulationsOf } from '../../pipeline/judge/judgement.js';
import { type RunOptions, withoutDiscovery } from '../../pipeline/options/options.js';
import { hasInput } from '../../pipeline/options/targets.js';
import { detached } from '../../core/detached.js';
import { positionsOf, visitInstalls } from '../../pipeline/results/rights-input.js';
import { absentWords } from '../../simulate/cluster/doubts.js';
import type { Simulation } from '../../simulate/simulation.js';
import { accountIn, type Asker, askerIn, homeOf, inputPrincipals } from './questions/askers.js';
import { allGrants, type Citation, type DraftGrant, grantsFor, sccAskedAbout } from './questions/grants.js';
import { nearMiss } from './questions/near-miss.js';
import { parseQuestion, type WrittenQuestion } from './questions/question.js';
import { whoCanIn } from './questions/who-can.js';

export interface AccessOptions extends RunOptions {
  allNamespaces?: boolean;
  /** Who asks; `as` stays who installs. */
  asker?: string;
  askerGroups?: readonly string[];
}

const PARTIAL_RBAC = "the cluster's RBAC is known only in part, so it may allow more than this answer says";

/** An answer in one simulation. Its lines are filled in through `grants`, which it shares. */
interface Draft<Answer extends Asked> {
  answer: Omit<Answer, Exclude<keyof Asked, 'question'>>;
  grants: Partial<DraftGrant>[];
  warnings: string[];
}

type Answering<Answer extends Asked> = (
  simulation: Simulation,
  namespace: string | undefined,
  user: User,
) => Draft<Answer>;

/** OLM puts a bundle wherever it is told, so an account's full name tells where, and `-n` is left to the question. */
function simulationsFor(
  { install, judgement: { expanded, simulations } }: JudgedInstall,
  asker: string | undefined,
): Simulation[] {
  const account = accountIn(asker ?? '');
  if (!expanded.bundle || !account || account.namespace === expanded.namespace) return simulations;
  const accounts = inputPrincipals(simulations[0] as Simulation).flatMap((principal) => principal.account ?? []);
  const homes = accounts.filter(({ name }) => name === account.name).map(({ namespace }) => namespace);
  const moves = homes.includes(expanded.namespace) && !homes.includes(account.namespace);
  return moves ? simulationsOf(install, { ...expanded.settings, namespace: account.namespace }) : simulations;
}

function placementWords(
  { expanded: { install, namespace, bundle, manifests } }: Simulation,
  asked: string | undefined,
): string[] {
  if (bundle) {
    const hint =
      asked === namespace ? `; to install it elsewhere and ask about ${asked}, write --as NAMESPACE/ACCOUNT` : '';
    return [`The operator is installed in ${namespace}${hint}.`];
  }
  if (install.type === 'chart') return [`The chart is installed in ${namespace}.`];
  const isPlaced = manifests.some(
    ({ object: { kind, metadata } }) => !metadata.namespace && ['Role', 'RoleBinding', 'ServiceAccount'].includes(kind),
  );
  return isPlaced ? [`Objects without a namespace are in ${namespace}.`] : [];
}

async function fillInLines(grants: readonly Partial<DraftGrant>[], install: Install): Promise<void> {
  const citations = grants.flatMap(({ binding, source, scc }) =>
    [binding, source, scc].filter((each) => each !== undefined),
  );
  const positionOf = await positionsOf(
    citations.map(({ place }) => place),
    install,
  );
  for (const citation of citations)
    Object.assign(citation, { ...positionOf(citation.place), place: undefined } satisfies Partial<Cited & Citation>);
}

/** Asks in every release and install mode. Where some installs name the asker, the others are left out. */
async function ask<Answer extends Asked>(
  given: AccessOptions,
  needsAsker: boolean,
  answerIn: Answering<Answer>,
): Promise<AccessReport<Answer>> {
  const options: AccessOptions = withoutDiscovery({ ...given, ...(await configured(given)) });
  const results: { answer: Answer; isKnown: boolean; warnings: string[]; assumptions: string[] }[] = [];
  const { complete, findings, unjudged, assumptions } = await visitInstalls(options, async (judged) => {
    const drafts = simulationsFor(judged, options.asker).flatMap((simulation) => {
      const anyone: Asker = { user: { username: '' }, isKnown: true };
      const asker = needsAsker ? askerIn(simulation, options.asker, options.askerGroups ?? []) : anyone;
      if (!asker) return [];
      const namespace = options.allNamespaces ? undefined : (options.namespace ?? homeOf(simulation, asker.user));
      return { simulation, isKnown: asker.isKnown, ...answerIn(simulation, namespace, asker.user) };
    });
    await fillInLines(
      drafts.flatMap(({ grants }) => grants),
      judged.install,
    );
    for (const { simulation, isKnown, answer, warnings } of drafts) {
      const where = { install: judged.name, release: simulation.release.name, installMode: simulation.scenario.mode };
      const placement = placementWords(simulation, options.allNamespaces ? undefined : options.namespace);
      results.push(detached({ answer: { ...where, ...answer } as Answer, isKnown, warnings, assumptions: placement }));
    }
  });
  if (results.length === 0)
    throw new UsageError(`${hasInput(options) ? 'the input has no service account; ' : ''}say who asks with --as`);
  const isKnown = results.some((result) => result.isKnown);
  const kept = results.filter((result) => result.isKnown === isKnown);
  const stranger = options.asker ?? options.askerGroups?.join(' or ');
  return {
    schemaVersion: 1,
    complete,
    answers: kept.map(({ answer }) => answer),
    warnings: unique([
      ...kept.flatMap(({ warnings }) => warnings),
      ...(isKnown
        ? []
        : [`nothing in the input ${options.cluster === undefined ? '' : 'or the cluster '}names ${stranger}`]),
    ]),
    findings,
    unjudged,
    assumptions: unique([...kept.flatMap((result) => result.assumptions), ...assumptions]),
  };
}

function questionIn(
  simulation: Simulation,
  written: WrittenQuestion,
  namespace: string | undefined,
): [Permission, string[]] {
  const { permission, warnings } = parseQuestion(simulation, written, namespace);
  const { verb, resource, name } = permission;
  if (verb === 'use' && resource === 'securitycontextconstraints' && name && !sccAskedAbout(simulation, permission))
    warnings.push(`the SCC '${name}' is ${absentWords(simulation)}`);
  return [permission, warnings];
}

export async function canI(written: WrittenQuestion, options: AccessOptions): Promise<CanIReport> {
  const report = await ask<CanIReport['answers'][number]>(options, true, (simulation, namespace, user) => {
    const [question, warnings] = questionIn(simulation, written, namespace);
    const grants = grantsFor(simulation, user, question);
    const allowed = grants.length > 0;
    if (!allowed && simulation.expanded.settings.cluster?.lacksRbac) warnings.push(PARTIAL_RBAC);
    const nearest = allowed ? undefined : nearMiss(simulation, user, question);
    return { answer: { question, user, allowed, grants, nearest }, grants: nearest ? [nearest] : grants, warnings };
  });
  return { ...report, allowed: report.answers.every(({ allowed }) => allowed) };
}

export function listRules(options: AccessOptions): Promise<AccessReport<ListAnswer>> {
  return ask<ListAnswer>(options, true, (simulation, namespace, user) => {
    const grants = allGrants(simulation, user, namespace);
    return { answer: { question: { namespace }, user, grants }, grants, warnings: [] };
  });
}

export function whoCan(written: WrittenQuestion, options: AccessOptions): Promise<AccessReport<WhoCanAnswer>> {
  return ask<WhoCanAnswer>(options, false, (simulation, namespace) => {
    const [question, warnings] = questionIn(simulation, written, namespace);
    if (simulation.expanded.settings.cluster?.lacksRbac) warnings.push(PARTIAL_RBAC);
    const allowed = whoCanIn(simulation, question);
    return { answer: { question, ...allowed }, grants: allowed.subjects.flatMap(({ grants }) => grants), warnings };
  });
}
