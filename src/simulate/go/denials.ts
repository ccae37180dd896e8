import { admit } from '../../admission/admit.js';
import { heldRules } from '../../admission/rbac/authorize.js';
import { coversAction, fullResource, type Permission } from '../../admission/rbac/matching.js';
import { toBlockDeletionOf, toChangeOwners } from '../../admission/rbac/owner-references.js';
import type { Cause } from '../../admission/trace.js';
import { groupBy, unique } from '../../core/collections.js';
import type { GoPosition, Request, Unresolved } from '../../core/go.js';
import { type KubeObject, refOf } from '../../k8s/object.js';
import { accountUser, isBinding, RBAC_API_VERSION, RBAC_GROUP, type User } from '../../k8s/rbac.js';
import { perSimulation, type Simulation } from '../simulation.js';
import { type Outlook, outlookOf } from './conditions.js';
import { isReached, type Program, programsOf } from './programs.js';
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
  /** Set if the same mistake in the install explains the denials of other resources. */
  sharedCause?: 'no-role' | 'lost-role' | 'one-namespace';
}

const VERBS = ['get', 'list', 'create', 'update', 'patch', 'delete'];
/** The groups that a probe finds on OpenShift, and may miss elsewhere. */
const ALWAYS_SERVED = /\.openshift\.io$|^monitoring\.coreos\.com$/;
const TRIAL_NAME = 'written-by-the-operator';

/** Whether a user has a permission on at least one object name. */
function holds({ state }: Simulation, user: User, namespace: string | undefined, permission: Permission): boolean {
  return heldRules(state.rbac, user, namespace, (rule) => coversAction(rule, permission), 1).length > 0;
}

/** Checks one program's requests. Source rarely tells names or namespaces, so a right on any of them counts. */
class RequestChecker {
  readonly #simulation: Simulation;
  readonly #program: Program;
  readonly #home: string;
  readonly #namespaces: string[];
  readonly #creations: Map<Resource | undefined, Request[]>;

  constructor(simulation: Simulation, program: Program) {
    this.#simulation = simulation;
    this.#program = program;
    this.#home = program.workload.ref.namespace;
    const bound = simulation.manifests.flatMap(({ object }) =>
      isBinding(object) ? (object.metadata.namespace ?? []) : [],
    );
    this.#namespaces = unique([this.#home, ...bound]);
    const creations = program.binary.requests.filter(
      ({ verbs, subresource, mayCreate }) => !subresource && (mayCreate || verbs[0]?.[0] === 'create'),
    );
    this.#creations = groupBy(creations, ({ type }) => resourceOf(simulation, type));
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

  /** What all denials have in common, if the input holds no role of the account, or not all of them. */
  get rolelessness(): Partial<Denial> | undefined {
    const { state, manifestOf } = this.#simulation;
    const { user, workload } = this.#program;
    const own = this.#namespaces
      .flatMap((namespace) => state.rbac.membershipsOf(user, namespace))
      .filter(
        ({ binding, subjectIndex }) => binding.subjects?.[subjectIndex]?.kind !== 'Group' || manifestOf(refOf(binding)),
      );
    const lost = own.find(({ binding }) => !state.rbac.roleOf(binding))?.binding.roleRef?.name;
    const isShipped =
      workload.account === 'default' ||
      manifestOf({ kind: 'ServiceAccount', namespace: this.#home, name: workload.account }) !== undefined;
    // Other rules report the role or the account that is missing.
    if (lost !== undefined)
      return { sharedCause: 'lost-role', isRemote: true, onlyIf: `the role ${lost} does not allow it` };
    if (own.length > 0) return undefined;
    return { sharedCause: 'no-role', ...(!isShipped && { isRemote: true, onlyIf: 'it gets none with its account' }) };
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

  /** Whether nothing suggests that the condition of a request ever holds with this install. */
  #isRemote({ turnsOn }: Outlook, { subresource }: Request, target: Resource): boolean {
    if (turnsOn === 'probe') return !ALWAYS_SERVED.test(target.group);
    if (turnsOn !== 'option') return turnsOn === 'off';
    // An install that means to use a feature grants something on its resource.
    const { group, resource } = target;
    return VERBS.every((verb) => this.#lacks({ verb, group, resource, subresource }, target).length > 0);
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

  *#escalations(request: Request, target: Resource): Generator<Pick<Denial, 'missing' | 'at'>> {
    const { resource } = target;
    const kind =
      (resource.startsWith('cluster') ? 'Cluster' : '') + (resource.endsWith('bindings') ? 'RoleBinding' : 'Role');
    const { grants = [], boundClusterRole: bound } = request;
    const trials = [
      ...grants.map(({ rule, at }) => ({
        at,
        isNamedLater: rule.resourceNames?.length === 0,
        content: { rules: [rule] },
      })),
      ...(bound
        ? [
            {
              at: bound.at,
              isNamedLater: false,
              content: { roleRef: { apiGroup: RBAC_GROUP, kind: 'ClusterRole', name: bound.name } },
            },
          ]
        : []),
    ];
    for (const { at, isNamedLater, content } of trials) {
      const cause = this.#refusal({ apiVersion: RBAC_API_VERSION, kind, ...content }, 'escalation');
      const refused = cause?.type === 'escalation' ? cause.missing.map(({ permission }) => permission) : [];
      const missing = isNamedLater
        ? refused.filter((permission) => this.#lacks(permission, target).length > 0)
        : refused;
      for (const same of groupBy(missing, (permission) => JSON.stringify({ ...permission, verb: '' })).values())
        yield { at, missing: same };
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
    const outlook = outlookOf(this.#program, request);
    const former = formerly && resourceOf(this.#simulation, formerly);
    if (request.isElection && outlook.turnsOn === 'off') return;
    if (former && this.#missingFor(request, former).length === 0) return;
    const isRemote = this.#isRemote(outlook, request, target);
    const common = { program: this.#program, request, target, at: request.at, ...outlook, isRemote };
    const refused = this.#missingFor(request, target, request.isEverywhere);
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
    for (const escalation of this.#escalations(request, target))
      yield { ...common, ...escalation, neededFor: 'escalation' };
  }
}

/** An installer may still correct a binding that names the account in a namespace in which nothing runs as it. */
function misplacedBinding(simulation: Simulation, { program, missing }: Denial): string | undefined {
  const { account } = program.workload;
  const bindings = simulation.manifests.map(({ object }) => object).filter(isBinding);
  for (const { subjects, metadata } of bindings)
    for (const { kind, name, namespace = metadata.namespace ?? simulation.expanded.namespace } of subjects ?? []) {
      if (kind !== 'ServiceAccount' || name !== account) continue;
      if (simulation.workloads.some((other) => other.account === account && other.ref.namespace === namespace))
        continue;
      const isHeld = (permission: Permission): boolean =>
        holds(simulation, accountUser(namespace, account), namespace, permission);
      if (missing.every(isHeld)) return `its binding keeps the namespace "${namespace}"`;
    }
  return undefined;
}

/** Denials grouped by their cause, or else by the resource on which they lack a right, unconditional ones first. */
export function sourceDenials(simulation: Simulation): Denial[][] {
  return perSimulation(simulation, ['source denials'], () => {
    const denials = programsOf(simulation).flatMap((program) => {
      const checker = new RequestChecker(simulation, program);
      const own = program.binary.requests.flatMap((request) => {
        const target = isReached(program, request) ? resourceOf(simulation, request.type) : undefined;
        return target ? [...checker.denialsOf(request, target)] : [];
      });
      const { rolelessness } = checker;
      return own.map((each): Denial => ({ ...each, ...rolelessness }));
    });
    for (const denial of denials) denial.onlyIf ??= misplacedBinding(simulation, denial);
    const groups = groupBy(denials, ({ neededFor, program, sharedCause, missing: [first] }) =>
      [program.user.username, sharedCause ?? [neededFor, first?.group, first && fullResource(first)]].join(' '),
    );
    const doubtOf = ({ onlyIf, isRemote, neededFor }: Denial): number =>
      (isRemote ? 4 : onlyIf === undefined ? 0 : 2) + Number(neededFor !== 'request');
    return [...groups.values()].map((same) => same.toSorted((a, b) => doubtOf(a) - doubtOf(b)));
  });
}

/** What the programs of an install do that could not be judged. */
export function unresolvedIn(simulation: Simulation): Unresolved[] {
  return programsOf(simulation).flatMap((program) => [
    ...program.binary.unresolved,
    ...program.binary.requests.flatMap(({ type, at, owners = [], ...site }) =>
      (isReached(program, { ...site, at })
        ? [type, ...owners.flatMap((owner) => (owner.blocks && owner.type) || [])]
        : []
      ).flatMap((each) =>
        resourceOf(simulation, each)
          ? []
          : { at, reason: `the API group of ${each.kind ?? each.resource} is not known` },
      ),
    ),
  ]);
}
