import { heldRules } from '../../../admission/rbac/authorize.js';
import { coversAction, fullResource, type Permission, permissionsOf } from '../../../admission/rbac/matching.js';
import { toBlockDeletionOf, toChangeOwners } from '../../../admission/rbac/owner-references.js';
import { groupBy, unique, uniqueBy } from '../../../core/collections.js';
import type { RuleResult } from '../../../core/finding.js';
import type { Request } from '../../../core/go.js';
import { placeOf } from '../../../core/manifest.js';
import { listed } from '../../../core/phrases.js';
import { type KubeObject, refKey, refOf } from '../../../k8s/object.js';
import { isBinding, type PolicyRule, RBAC_GROUP } from '../../../k8s/rbac.js';
import { unresolvedIn } from '../../../simulate/go/denials.js';
import { isOfCommand, type Program, programsOf } from '../../../simulate/go/programs.js';
import { resourceOf } from '../../../simulate/go/resources.js';
import { WATCH_NAMESPACES } from '../../../simulate/olm/permissions.js';
import type { Simulation } from '../../../simulate/simulation.js';
import { userName } from '../../rbac/refused-writes.js';
import type { Rule } from '../../rule.js';

/** What leader election, event recorders and metrics endpoints use from inside libraries. */
const USED_BY_LIBRARIES = new Set(['leases', 'events', 'tokenreviews', 'subjectaccessreviews']);

const REQUEST_VERBS = new Set(['get', 'list', 'watch', 'create', 'update', 'patch', 'delete', 'deletecollection']);
/** Other subresources are asked for by admission or by the kubelet, or with a verb that depends on the protocol. */
const PLAIN_SUBRESOURCES = new Set([undefined, '', 'status', 'scale', 'log', 'eviction']);
/** The proxies that guard a metrics endpoint ask only for reviews. */
const PROXY = /(rbac|oauth)-proxy/;

const allowing = (permission: Permission): PolicyRule => ({
  apiGroups: [permission.group ?? ''],
  resources: [fullResource(permission)],
  verbs: [permission.verb],
});

/** All that a request may need, generously. */
function needsOf(simulation: Simulation, request: Request): PolicyRule[] {
  const { type, subresource, verbs, owners = [], grants = [], mayCreate, formerly } = request;
  const target = resourceOf(simulation, type);
  if (!target) return [];
  const { group, resource } = target;
  const blocked = owners.flatMap((owner) => (owner.blocks && owner.type && resourceOf(simulation, owner.type)) || []);
  const own = verbs.flat().flatMap((verb) => (verb === 'watch' ? [verb, 'get'] : verb));
  const permissions: Permission[] = [
    ...own.map((verb) => ({ verb, group, resource, subresource })),
    ...blocked.map(toBlockDeletionOf),
    ...(owners.length > 0 ? [toChangeOwners(target)] : []),
    ...(mayCreate
      ? [
          { verb: 'create', group, resource },
          { verb: 'patch', group, resource, subresource: 'status' },
        ]
      : []),
    ...(formerly ? own.map((verb) => ({ verb, group: formerly.group, resource: formerly.resource })) : []),
    // The server lets only those give a Route a certificate who may read its Secret.
    ...(resource === 'routes'
      ? ['get', 'list', 'watch'].map((verb) => ({ verb, group: '', resource: 'secrets' }))
      : []),
  ];
  return [...permissions.map(allowing), ...grants.map(({ rule }) => rule)];
}

/** Whoever writes a binding, or a role that the source does not spell out, must hold rights only to grant them. */
function grantsUnseen(simulation: Simulation, { type, verbs, grants = [] }: Request): boolean {
  const isWrite = /^(create|update|patch)$/.test(verbs[0]?.[0] ?? '');
  return isWrite && resourceOf(simulation, type)?.group === RBAC_GROUP && grants.length === 0;
}

/** Whether anything but these programs uses the account. */
function isShared({ workloads }: Simulation, programs: readonly Program[]): boolean {
  const { workload } = programs[0]!;
  const sharing = workloads.filter(
    ({ account, ref }) => account === workload.account && ref.namespace === workload.ref.namespace,
  );
  const containers = sharing
    .flatMap(({ pod: { object } }) => [...(object.spec.containers ?? []), ...(object.spec.initContainers ?? [])])
    .filter(({ image = '' }) => !PROXY.test(image));
  return containers.length > programs.length;
}

/** Whether a role is bound to another subject too, who may need what this one does not. */
function servesOthers({ manifests }: Simulation, role: KubeObject, account: string): boolean {
  return manifests.some(
    ({ object }) =>
      isBinding(object) &&
      object.roleRef?.kind === role.kind &&
      object.roleRef.name === role.metadata.name &&
      object.subjects?.some(({ name }) => name !== account),
  );
}

function* unusedBy(simulation: Simulation, programs: readonly Program[]): Generator<RuleResult> {
  const { user, workload } = programs[0]!;
  const requests = programs.flatMap((program) =>
    program.binary.requests.filter((request) => isOfCommand(program, request)),
  );
  // The command that the container runs was not recognised.
  if (requests.length === 0 && programs.some(({ binary }) => binary.requests.length > 0)) return;
  if (isShared(simulation, programs) || requests.some((request) => grantsUnseen(simulation, request))) return;
  const needs = requests.flatMap((request) => needsOf(simulation, request));
  const isUnused = (permission: Permission): boolean =>
    permission.path === undefined &&
    REQUEST_VERBS.has(permission.verb) &&
    PLAIN_SUBRESOURCES.has(permission.subresource) &&
    ![permission.group, permission.resource].includes('*') &&
    !USED_BY_LIBRARIES.has(permission.resource ?? '') &&
    !needs.some((rule) => coversAction(rule, permission));

  const held = heldRules(simulation.state.rbac, user, workload.ref.namespace, () => true);
  for (const { role, rule, index } of uniqueBy(held, (each) => `${refKey(refOf(each.role))} ${each.index}`)) {
    const manifest = simulation.manifestOf(refOf(role));
    const unused = groupBy(permissionsOf(rule).filter(isUnused), fullResource);
    // Leader election once locked with a config map, and scaffolds still grant that.
    if (role.rules?.some(({ resources }) => resources?.includes('leases'))) unused.delete('configmaps');
    if (!manifest || rule === WATCH_NAMESPACES || unused.size === 0 || servesOthers(simulation, role, workload.account))
      continue;
    const words = [...unused].map(
      ([resource, same]) => `${unique(same.map(({ verb }) => verb)).join('/')} on ${resource}`,
    );
    yield {
      title: `${userName(user)} has rights that its code does not use`,
      label: `nothing in the source needs ${listed(words, 3)}`,
      help: 'remove them, unless a library of another module makes these requests',
      subject: [...unused.keys()].join(', '),
      place: placeOf(manifest, ['rules', index]),
      object: refOf(role),
    };
  }
}

export const unusedRights: Rule<'audit/unused'> = {
  id: 'audit/unused',
  level: 'note',
  summary: "A role grants what nothing in the operator's Go source asks for.",
  *audit(simulation) {
    if (unresolvedIn(simulation).length > 0) return;
    for (const programs of groupBy(programsOf(simulation), ({ user }) => user.username).values())
      yield* unusedBy(simulation, programs);
  },
};
