import { isAllowed } from '../../admission/rbac/authorize.js';
import { coversAction } from '../../admission/rbac/matching.js';
import { subjectName } from '../../admission/rbac/store.js';
import { sccRulesOf, USE_SCC } from '../../admission/scc/access.js';
import { unique } from '../../core/collections.js';
import type { RuleResult } from '../../core/finding.js';
import { type Manifest, placeOf } from '../../core/manifest.js';
import { listed } from '../../core/phrases.js';
import { nameOf, refOf } from '../../k8s/object.js';
import { type Binding, isBinding, type PolicyRule, type Role } from '../../k8s/rbac.js';
import { SCC_GROUP, SCC_KIND, SCC_RESOURCE } from '../../k8s/scc.js';
import { DEFAULT_RELEASE } from '../../releases/names.js';
import { releaseOf } from '../../releases/release.js';
import { deliberateSccRules } from '../../simulate/scc-grants.js';
import { perSimulation, type Simulation } from '../../simulate/simulation.js';

/** The role that a binding would find if its `roleRef.kind` were the other one. */
export function roleOfOtherKind({ state }: Simulation, binding: Binding): Role | undefined {
  const kind = binding.roleRef?.kind === 'ClusterRole' ? 'Role' : 'ClusterRole';
  return state.rbac.roleOf({ ...binding, roleRef: { ...binding.roleRef, kind } });
}

export function grantsSccs({ state }: Simulation, role: Role): boolean {
  return sccRulesOf(state.rbac, role).some(({ rule }) => rule.resources?.includes(SCC_RESOURCE));
}

function* wrongKind(simulation: Simulation, manifest: Manifest<Binding>): Generator<RuleResult> {
  const other = roleOfOtherKind(simulation, manifest.object);
  if (!other || !grantsSccs(simulation, other)) return;
  const written = manifest.object.roleRef?.kind;
  yield {
    title: `the binding ${nameOf(manifest.object)} grants no SCC`,
    label: `${nameOf(other)} is a ${other.kind}, and ${written ? `no ${written} has that name` : 'roleRef has no kind'}`,
    help: `write kind: ${other.kind}`,
    subject: 'roleRef.kind',
    place: placeOf(manifest, ['roleRef', 'kind']),
    object: refOf(manifest.object),
  };
}

/** The field that keeps a rule from granting the SCCs that it evidently means. */
export function misspeltField(rule: PolicyRule): 'apiGroups' | 'resources' | undefined {
  const meansSccs = rule.resources?.some((resource) => /^(sccs?|securitycontextconstraints?)(\..*)?$/i.test(resource));
  const meansUse = rule.verbs?.includes('use') || (rule.verbs?.includes('*') && rule.resourceNames?.length);
  if (!meansSccs || !meansUse || coversAction(rule, USE_SCC)) return undefined;
  return coversAction({ ...rule, apiGroups: [SCC_GROUP] }, USE_SCC) ? 'apiGroups' : 'resources';
}

function* misspeltRules(simulation: Simulation, binding: Binding, role: Role): Generator<RuleResult> {
  for (const { rule, role: source, index } of simulation.state.rbac.rulesOf(role)) {
    const field = misspeltField(rule);
    const manifest = field && simulation.manifestOf(refOf(source));
    if (!manifest) continue;
    // Roles that also serve OpenShift 3 repeat the rule for its group.
    const holds = (username: string): boolean =>
      (rule.resourceNames ?? [undefined]).every((name) =>
        isAllowed(simulation.state.rbac, {
          user: { username },
          ...USE_SCC,
          name,
          namespace: binding.metadata.namespace,
        }),
      );
    if (binding.subjects?.every((subject) => holds(subjectName(subject, binding)))) continue;
    yield {
      title: `a rule grants no SCC, although it names ${listed(rule.resourceNames ?? []) || 'them'}`,
      label: field === 'apiGroups' ? `SCCs are in the group ${SCC_GROUP}` : `the resource is spelt ${SCC_RESOURCE}`,
      help: `write apiGroups: [${SCC_GROUP}] and resources: [${SCC_RESOURCE}]`,
      subject: field,
      place: placeOf(manifest, ['rules', index, field, 0]),
      object: refOf(source),
    };
  }
}

/** Other operators of the platform bring these, so a bare API server does not have them. */
const PLATFORM_SCCS = new Set([
  'node-exporter',
  'machine-api-termination-handler',
  'pipelines-scc',
  'insights-runtime-extractor-scc',
]);

function mayCreateSccs(simulation: Simulation): boolean {
  const { rbac } = simulation.state;
  const creates = (role: Role | undefined): boolean =>
    role !== undefined && rbac.rulesOf(role).some(({ rule }) => coversAction(rule, { ...USE_SCC, verb: 'create' }));
  return perSimulation(simulation, ['may create SCCs'], () =>
    simulation.manifests.some(
      ({ object }) => isBinding(object) && object.kind === 'ClusterRoleBinding' && creates(rbac.roleOf(object)),
    ),
  );
}

function* unknownSccs(
  simulation: Simulation,
  binding: Manifest<Binding>,
  inInput: ReadonlySet<string>,
): Generator<RuleResult> {
  for (const {
    rule: { resourceNames = [] },
    role,
    index,
  } of deliberateSccRules(simulation, binding.object)) {
    const unknown = unique(resourceNames).filter(
      (name) => !simulation.state.sccs.get(name) && !inInput.has(name) && !PLATFORM_SCCS.has(name),
    );
    const [first] = unknown;
    const isNewer = (name: string): boolean =>
      releaseOf(DEFAULT_RELEASE).defaults.sccs.some(({ metadata }) => metadata.name === name);
    // A list that covers old and new releases alike is meant that way.
    if (first === undefined || (unknown.every(isNewer) && unknown.length < resourceNames.length)) continue;
    const manifest = simulation.manifestOf(refOf(role));
    const mayAppear = mayCreateSccs(simulation);
    yield {
      severity: mayAppear ? 'note' : 'warning',
      title: `the grant of ${listed(unknown)} ${mayAppear ? 'waits for the operator to create that SCC' : 'has no effect'}`,
      label:
        first === '*'
          ? 'in resourceNames, * is only a name'
          : `no such SCC is in the input or ${simulation.expanded.settings.cluster ? 'the cluster' : 'among the defaults'}`,
      help: mayAppear
        ? 'give the SCC with --operands to have it judged, or with --with if an admin applies it'
        : 'if an admin applies that SCC first, give its file with --with; or correct the name: "sccout explain" on a workload lists those there are',
      subject: first,
      place: manifest
        ? placeOf(manifest, ['rules', index, 'resourceNames', resourceNames.indexOf(first)])
        : placeOf(binding, ['roleRef', 'name']),
      object: refOf((manifest ?? binding).object),
    };
  }
}

/** Grants that give no SCC to anyone, because of how their role is named or written. */
export function* misdirectedRoles(simulation: Simulation): Generator<RuleResult> {
  const inInput = new Set(
    simulation.manifests.filter(({ object }) => object.kind === SCC_KIND).map(({ object }) => nameOf(object)),
  );
  for (const manifest of simulation.manifests) {
    const { object } = manifest;
    if (!isBinding(object)) continue;
    const role = simulation.state.rbac.roleOf(object);
    if (!role) yield* wrongKind(simulation, manifest);
    else yield* [...misspeltRules(simulation, object, role), ...unknownSccs(simulation, manifest, inInput)];
  }
}
