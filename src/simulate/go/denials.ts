import { admit } from '../../admission/admit.js';
import { fullResource, type Permission } from '../../admission/rbac/matching.js';
import { toBlockDeletionOf, toChangeOwners } from '../../admission/rbac/owner-references.js';
import type { Cause } from '../../admission/trace.js';
import { groupBy } from '../../core/collections.js';
import type { GoPosition, Request, Unresolved } from '../../core/go.js';
import type { KubeObject } from '../../k8s/object.js';
import { RBAC_API_VERSION, RBAC_GROUP } from '../../k8s/rbac.js';
import { perSimulation, type Simulation } from '../simulation.js';
import {
  grantedElsewhere,
  holds,
  isNamespaceAssumed,
  lackOfRoles,
  misplacedBinding,
  namespacesOf,
} from './bindings.js';
import { isRemoteFor, type Outlook, outlookOf } from './conditions.js';
import { isOfCommand, type Program, programsOf } from './programs.js';
import { type Resource, resourceOf } from './resources.js';

/** A request in the source that its account may not make. */
export interface Denial extends Outlook {
  neededFor: 'request' | 'owner-change' | 'blocking-owner' | 'route-host' | 'escalation';
  program: Program;
  request: Request;
  /** What is written or read. */
  target: Resource;
  /** Verbs on one resource. */
  missing: Permission[];
  at: GoPosition;
  /** Set if the install gives no sign that the request is ever made. */
  isRemote?: boolean;
  /** The file of the project that gives what is missing, though not in this install. */
  grantedBy?: string;
  /** Set if the same mistake in the install explains the denials of other resources. */
  sharedCause?: 'no-role' | 'lost-role' | 'misplaced-binding' | 'one-namespace' | 'wrong-role';
}

const TRIAL_NAME = 'written-by-the-operator';

/** Checks one program's requests. Source rarely tells names or namespaces, so a right on any of them counts. */
class RequestChecker {
  readonly #simulation: Simulation;
  readonly #program: Program;
  readonly #home: string;
  readonly #namespaces: string[];
  readonly #creations: Map<Resource | undefined, Request[]>;
  readonly #probingFiles: Set<string>;

  constructor(simulation: Simulation, program: Program) {
    this.#simulation = simulation;
    this.#program = program;
    this.#home = program.workload.ref.namespace;
    this.#namespaces = namespacesOf(simulation, program);
    const creations = program.binary.requests.filter(
      ({ verbs, subresource, mayCreate }) => !subresource && (mayCreate || verbs[0]?.[0] === 'create'),
    );
    this.#creations = groupBy(creations, ({ type }) => resourceOf(simulation, type));
    const probes = program.binary.requests.filter(({ type }) =>
      /^customresourcedefinitions?$/i.test(type.resource ?? type.kind ?? ''),
    );
    this.#probingFiles = new Set(probes.map(({ at }) => at.file));
  }

  #lacks(permission: Permission, { namespaced, resource }: Resource, isEverywhere = false): Permission[] {
    // A Role reaches the Namespace object that it lies in, but no list of them.
    const isOwnNamespace = resource === 'namespaces' && !/^(list|watch|create)$/.test(permission.verb);
    const isClusterWide = isEverywhere || (namespaced === false && !isOwnNamespace);
    const isHeld = (isClusterWide ? [undefined] : this.#namespaces).some((namespace) =>
      holds(this.#simulation, this.#program.user, namespace, permission),
    );
    return isHeld
      ? []
      : [{ ...permission, name: undefined, namespace: isEverywhere || namespaced === false ? undefined : this.#home }];
  }

  /** What a request lacks: of its sets of verbs, the first. */
  #missingFor(request: Request, target: Resource, isEverywhere = false): Permission[] {
    const { group, resource } = target;
    const options = request.verbs.map((set) =>
      set.flatMap((verb) =>
        this.#lacks({ verb, group, resource, subresource: request.subresource }, target, isEverywhere),
      ),
    );
    return options.every(({ length }) => length > 0) ? options[0]! : [];
  }

  /** The server asks for `create` only if the object is new, which a node or the reconciled resource is not. */
  #mayApplyAnew({ isApply, owners = [] }: Request, { group, resource }: Resource): boolean {
    if (!isApply || resource === 'nodes') return false;
    const isReconciled = this.#program.binary.requests.some((other) => {
      const watched = other.isReconciled ? resourceOf(this.#simulation, other.type) : undefined;
      return watched?.group === group && watched.resource === resource;
    });
    return !isReconciled || owners.length > 0;
  }

  /** A file that looks up CRDs, and uses an API that neither the release nor the install brings, asks for it first. */
  #outlookOf(request: Request, { namespaced }: Resource): Outlook {
    const outlook = outlookOf(this.#program, request);
    const isProbed = !outlook.turnsOn && namespaced === undefined && this.#probingFiles.has(request.at.file);
    if (isProbed) return { onlyIf: outlook.onlyIf ?? 'its CRD is installed', turnsOn: 'probe' };
    return { ...outlook, onlyIf: outlook.onlyIf ?? request.optIn };
  }

  /** Why the server refuses an object, if it does so in every namespace in which the account has rights. */
  #refusal(object: Omit<KubeObject, 'metadata'>, type: Cause['type']): Cause | undefined {
    const causes = this.#namespaces.map((namespace) => {
      const written = { ...object, metadata: { name: TRIAL_NAME, namespace } } as KubeObject;
      return admit(this.#simulation.state, { user: this.#program.user, operation: 'CREATE', object: written }).trace
        .refusal;
    });
    return causes.includes(undefined) ? undefined : causes.find((cause) => cause?.type === type);
  }

  *#escalations(request: Request, target: Resource): Generator<Pick<Denial, 'missing' | 'at'> & { optIn?: string }> {
    const { resource } = target;
    const kind =
      (resource.startsWith('cluster') ? 'Cluster' : '') + (resource.endsWith('bindings') ? 'RoleBinding' : 'Role');
    const { grants = [], boundClusterRole: bound } = request;
    const trials = [
      ...grants.map(({ rule, at, optIn }) => ({
        at,
        optIn,
        isNamedLater: rule.resourceNames?.length === 0,
        content: { rules: [rule] },
      })),
      ...(bound
        ? [
            {
              at: bound.at,
              optIn: undefined,
              isNamedLater: false,
              content: { roleRef: { apiGroup: RBAC_GROUP, kind: 'ClusterRole', name: bound.name } },
            },
          ]
        : []),
    ];
    for (const { at, optIn, isNamedLater, content } of trials) {
      const cause = this.#refusal({ apiVersion: RBAC_API_VERSION, kind, ...content }, 'escalation');
      const refused = cause?.type === 'escalation' ? cause.missing.map(({ permission }) => permission) : [];
      const missing = isNamedLater
        ? refused.filter((permission) => this.#lacks(permission, target).length > 0)
        : refused;
      for (const same of groupBy(missing, (permission) => JSON.stringify({ ...permission, verb: '' })).values())
        yield { at, optIn, missing: same };
    }
  }

  /** An object that the program made with the same owner keeps it, and needs no `delete`. */
  #ownerChange(request: Request, target: Resource): Pick<Denial, 'at' | 'onlyIf' | 'isRemote'> | undefined {
    const made = [...this.#creations].flatMap(([resource, requests]) =>
      resource?.resource === target.resource && resource.group === target.group ? requests : [],
    );
    for (const owner of request.owners ?? []) {
      const alike = made.filter(({ owners }) => owners?.some(({ type }) => type?.kind === owner.type?.kind));
      // A pod is replaced, and its successor is another owner.
      const isKept = alike.length > 0 && owner.type?.kind !== 'Pod';
      if (made.length === 0 || (request.wasRead && !isKept)) return { at: owner.at };
      // Creating what a read did not find is a create-or-update, written by hand.
      if (request.mayCreate || (request.wasRead && alike.some(({ wasRead }) => wasRead)))
        return { at: owner.at, onlyIf: 'the object exists without this owner', isRemote: true };
    }
    return undefined;
  }

  *denialsOf(request: Request, target: Resource): Generator<Denial> {
    const { group, resource } = target;
    const { verbs, owners = [], routeHostAt, formerly } = request;
    const outlook = this.#outlookOf(request, target);
    const former = formerly && resourceOf(this.#simulation, formerly);
    // A review is never stored, so no right would let anything else be done with it.
    if (group.endsWith('.k8s.io') && resource.endsWith('reviews') && verbs[0]?.[0] !== 'create') return;
    if (request.isElection && outlook.turnsOn === 'off') return;
    if (former && this.#missingFor(request, former).length === 0) return;
    const refused = this.#missingFor(request, target, request.isEverywhere);
    const isRemote = isRemoteFor(outlook, group, refused.length === 0);
    const common = { program: this.#program, request, target, at: request.at, ...outlook, isRemote };
    const isTooNarrow = request.isEverywhere && refused.length > 0 && this.#missingFor(request, target).length === 0;
    if (refused.length > 0)
      yield { ...common, neededFor: 'request', missing: refused, ...(isTooNarrow && { sharedCause: 'one-namespace' }) };
    const creation = this.#mayApplyAnew(request, target)
      ? this.#lacks({ verb: 'create', group, resource }, target)
      : [];
    if (creation.length > 0) {
      const doubt = request.wasRead && { onlyIf: 'the object is not there yet', isRemote: owners.length === 0 };
      yield { ...common, ...(!outlook.onlyIf && doubt), neededFor: 'request', missing: creation };
    }

    for (const { type, blocks, at } of owners) {
      const owner = blocks && type ? resourceOf(this.#simulation, type) : undefined;
      const missing = owner ? this.#lacks(toBlockDeletionOf(owner), owner) : [];
      if (missing.length > 0) yield { ...common, neededFor: 'blocking-owner', missing, at };
    }
    const change = verbs[0]?.[0] === 'create' ? undefined : this.#ownerChange(request, target);
    const undeletable = change ? this.#lacks(toChangeOwners(target), target) : [];
    if (undeletable.length > 0)
      yield {
        ...common,
        ...(isRemote ? { at: change?.at ?? request.at } : change),
        neededFor: 'owner-change',
        missing: undeletable,
      };

    const route = {
      apiVersion: 'route.openshift.io/v1',
      kind: 'Route',
      spec: { host: 'a.example.com', to: { kind: 'Service', name: 'a' } },
    };
    const cause = routeHostAt && this.#refusal(route, 'permission');
    if (routeHostAt && cause?.type === 'permission' && cause.neededFor === 'route-host')
      yield { ...common, neededFor: 'route-host', missing: [cause.permission], at: routeHostAt };
    for (const { optIn, ...escalation } of this.#escalations(request, target))
      yield { ...common, ...escalation, onlyIf: common.onlyIf ?? optIn, neededFor: 'escalation' };
  }
}

/** A denial with what the bindings of the install, and the rest of the project, say of it. */
function explained(simulation: Simulation, denial: Denial): Denial {
  const { program, missing, sharedCause, neededFor, target } = denial;
  const misplaced = misplacedBinding(simulation, program, missing);
  // An account without any role is explained by any binding that names it.
  const stray = misplaced ?? (sharedCause === 'no-role' ? misplacedBinding(simulation, program, []) : undefined);
  if (stray && isNamespaceAssumed(simulation, program))
    return { ...denial, onlyIf: stray, isRemote: true, sharedCause: sharedCause ?? 'misplaced-binding' };
  if (misplaced)
    return { ...denial, onlyIf: denial.onlyIf ?? misplaced, sharedCause: sharedCause ?? 'misplaced-binding' };
  const isClusterWide = neededFor === 'escalation' ? target.namespaced === false : missing[0]?.namespace === undefined;
  const grantedBy = denial.isRemote ? undefined : grantedElsewhere(simulation, program, missing, isClusterWide);
  return grantedBy ? { ...denial, grantedBy, isRemote: true, onlyIf: `${grantedBy} does not grant it` } : denial;
}

const MOST_LACKING = 6;

/** An account that cannot watch its own resource, and lacks many others, is missing its role. That is one fault. */
function withMissingRole(denials: readonly Denial[]): readonly Denial[] {
  const sure = denials.filter(
    ({ neededFor, sharedCause, onlyIf }) => neededFor === 'request' && !sharedCause && !onlyIf,
  );
  const lacking = groupBy(sure, ({ target }) => `${target.group}/${target.resource}`);
  if (lacking.size <= MOST_LACKING || !sure.some(({ request }) => request.isReconciled)) return denials;
  return denials.map((each) => ({ ...each, sharedCause: 'wrong-role' }));
}

/** How far a denial is from being a fault of this install. */
function distanceOf({ turnsOn, request, grantedBy }: Denial): number {
  return turnsOn === 'off' && !request.excuse ? 2 : Number(grantedBy !== undefined);
}

function doubtOf(denial: Denial): number {
  const { onlyIf, isRemote, neededFor } = denial;
  return distanceOf(denial) * 6 + (isRemote ? 4 : onlyIf === undefined ? 0 : 2) + Number(neededFor !== 'request');
}

/** Denials grouped by their cause, or else by the resource on which they lack a right, unconditional ones first. */
export function sourceDenials(simulation: Simulation): Denial[][] {
  return perSimulation(simulation, ['source denials'], () => {
    const denials = programsOf(simulation).flatMap((program) => {
      const checker = new RequestChecker(simulation, program);
      const own = program.binary.requests.flatMap((request) => {
        const target = isOfCommand(program, request) ? resourceOf(simulation, request.type) : undefined;
        return target ? [...checker.denialsOf(request, target)] : [];
      });
      const lack = lackOfRoles(simulation, program);
      return withMissingRole(own.map((each): Denial => explained(simulation, { ...each, ...lack })));
    });
    const groups = groupBy(denials, ({ neededFor, program, sharedCause, missing: [first] }) =>
      [program.user.username, sharedCause ?? [neededFor, first?.group, first && fullResource(first)]].join(' '),
    );
    return [...groups.values()].map((same) => {
      const sorted = same.toSorted((a, b) => doubtOf(a) - doubtOf(b));
      // What is turned off or granted elsewhere is no part of a fault that this install has.
      const least = distanceOf(sorted[0]!);
      return sorted.filter((each) => distanceOf(each) === least);
    });
  });
}

/** What the programs of an install do that could not be judged. */
export function unresolvedIn(simulation: Simulation): Unresolved[] {
  return programsOf(simulation).flatMap((program) => [
    ...program.binary.unresolved,
    ...program.binary.requests
      .filter((request) => isOfCommand(program, request))
      .flatMap(({ type, at, owners = [] }) =>
        [type, ...owners.flatMap((owner) => (owner.blocks && owner.type) || [])].flatMap((each) =>
          resourceOf(simulation, each)
            ? []
            : { at, reason: `the API group of ${each.kind ?? each.resource} is not known` },
        ),
      ),
  ]);
}
