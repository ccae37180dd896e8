import { fullResource, type Permission } from '../../admission/rbac/matching.js';
import { groupBy, unique, uniqueBy } from '../../core/collections.js';
import type { RuleResult } from '../../core/finding.js';
import { clipped, listed } from '../../core/phrases.js';
import { type Denial, sourceDenials } from '../../simulate/go/denials.js';
import type { Simulation } from '../../simulate/simulation.js';
import { goPlace } from '../workload-words.js';
import { permissionWords, userName, whereToAdd } from './refused-writes.js';

const MOST_CONDITION = 60;
const MOST_RESOURCES = 4;

const WORDS: Record<Denial['neededFor'], { does: (denial: Denial) => string; cause?: string; otherwise?: string }> = {
  request: {
    does: ({ missing }) =>
      `${missing[0]?.verb === 'deletecollection' ? 'delete a collection of' : missing[0]?.verb} ${fullResource(missing[0]!)}`,
  },
  'blocking-owner': {
    does: ({ missing }) => `make ${missing[0]?.resource} the owners of what it writes`,
    cause: 'on OpenShift, a blocking owner reference',
    otherwise: 'do not set BlockOwnerDeletion',
  },
  'owner-change': {
    does: ({ target }) => `change the owners of ${target.resource}`,
    cause: 'on OpenShift, changing the owners of an existing object',
  },
  'route-host': {
    does: () => "set a Route's host",
    cause: 'a host of its own choice',
    otherwise: 'leave the host empty',
  },
  escalation: {
    does: ({ missing }) => `grant rights on ${missing[0]?.path ?? fullResource(missing[0]!)}`,
    cause: 'granting it',
    otherwise: 'grant less',
  },
};

const missingFor = (denials: readonly Denial[]): Permission[] =>
  uniqueBy(
    denials.flatMap(({ missing }) => missing),
    (permission) => `${permissionWords(permission)} ${permission.name}`,
  );

/** `get/list on pods and create on secrets`. */
function wordsFor(missing: readonly Permission[]): string {
  const byResource = groupBy(missing, (permission) => permissionWords(permission, ''));
  const words = [...byResource.values()].map((same) =>
    permissionWords(same[0]!, unique(same.map(({ verb }) => verb)).join('/')),
  );
  return listed(words, MOST_RESOURCES);
}

const CAUSES: Partial<Record<NonNullable<Denial['sharedCause']>, string>> = {
  'no-role': ' is bound to no role, and',
  'wrong-role': ' lacks many rights that its code needs, and',
};

function titleFor(denial: Denial): string {
  const { program, neededFor, sharedCause, request, target } = denial;
  const isEverywhere = neededFor === 'request' && request.isEverywhere && target.namespaced !== false;
  const who = `${userName(program.user)}${(sharedCause && CAUSES[sharedCause]) ?? ''}`;
  return `${who} cannot ${WORDS[neededFor].does(denial)}${isEverywhere ? ' in all namespaces' : ''}`;
}

export function ruleResultOf(simulation: Simulation, denials: readonly Denial[]): RuleResult {
  const [first, ...others] = denials as [Denial, ...Denial[]];
  const { program, request, neededFor, onlyIf, isRemote, sharedCause, grantedBy, at } = first;
  const { cause = request.action } = WORDS[neededFor];
  const otherwise = sharedCause === 'one-namespace' ? 'read only its own namespace' : WORDS[neededFor].otherwise;
  const permission = first.missing[0]!;
  const { help, related = [] } = whereToAdd(
    simulation,
    { user: program.user, isOperand: true },
    permission,
    wordsFor(missingFor(denials)),
  );
  const lines = uniqueBy(
    [
      { at, message: '' },
      { at: request.at, message: `the ${first.target.kind ?? 'object'} is written here` },
      ...others.map((other) => ({ at: other.at, message: `${wordsFor(other.missing)} is needed here too` })),
    ],
    (each) => `${each.at.file}:${each.at.line}`,
  ).slice(1);
  // The name of a file is of no use in part.
  const condition = grantedBy ? onlyIf : clipped(onlyIf?.replace(/\s+/g, ' ') ?? '', MOST_CONDITION);
  return {
    ...(onlyIf !== undefined && { severity: isRemote ? 'note' : 'warning' }),
    title: titleFor(first),
    label: `${cause} takes ${wordsFor(first.missing)}${onlyIf === undefined ? '' : `, if ${condition}`}`,
    help: otherwise ? `${help}, or ${otherwise}` : help,
    subject: permission.path ?? fullResource(permission),
    place: goPlace(at),
    related: [...related, ...lines.map((line) => ({ place: goPlace(line.at), message: line.message }))],
    object: { kind: 'ServiceAccount', namespace: program.workload.ref.namespace, name: program.workload.account },
  };
}

/** One finding for each resource on which the Go source needs more than its account holds. */
export function deniedRequests(simulation: Simulation, ...reasons: Denial['neededFor'][]): RuleResult[] {
  return sourceDenials(simulation).flatMap((denials) =>
    reasons.includes(denials[0]!.neededFor) ? ruleResultOf(simulation, denials) : [],
  );
}
