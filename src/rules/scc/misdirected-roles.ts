import { coversAction } from '../../admission/rbac/matching.js';
import { sccRulesOf, USE_SCC } from '../../admission/scc/access.js';
import { isAllowed } from '../../admission/rbac/authorize.js';
import { subjectName } from '../../admission/rbac/store.js';
import { perScene } from '../../judge/per-scene.js';
import { deliberateSccRules } from '../../judge/scc-grants.js';
import type { Scene } from '../../judge/scene.js';
import { unique } from '../../model/collections.js';
import type { Observation } from '../../model/finding.js';
import { type Manifest, placeOf } from '../../model/manifest.js';
import { nameOf, refOf } from '../../model/object.js';
import { listed } from '../../model/phrases.js';
import { type Binding, isBinding, type PolicyRule, type Role } from '../../model/rbac.js';
import { SCC_GROUP, SCC_KIND, SCC_RESOURCE } from '../../model/scc.js';
import { DEFAULT_RELEASE } from '../../releases/names.js';
import { releaseOf } from '../../releases/release.js';

/** The role that a binding would find if its `roleRef.kind` were the other one. */
export function roleOfOtherKind({ state }: Scene, binding: Binding): Role | undefined {
  const kind = binding.roleRef?.kind === 'ClusterRole' ? 'Role' : 'ClusterRole';
  return state.rbac.roleOf({ ...binding, roleRef: { ...binding.roleRef, kind } });
}

export function grantsSccs({ state }: Scene, role: Role): boolean {
  return sccRulesOf(state.rbac, role).some(({ rule }) => rule.resources?.includes(SCC_RESOURCE));
}

function* wrongKind(scene: Scene, manifest: Manifest<Binding>): Generator<Observation> {
  const other = roleOfOtherKind(scene, manifest.object);
  if (!other || !grantsSccs(scene, other)) return;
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

function* misspeltRules(scene: Scene, binding: Binding, role: Role): Generator<Observation> {
  for (const { rule, role: source, index } of scene.state.rbac.rulesOf(role)) {
    const field = misspeltField(rule);
    const manifest = field && scene.manifestOf(refOf(source));
    if (!manifest) continue;
    // Roles that also serve OpenShift 3 repeat the rule for its group.
    const holds = (username: string): boolean =>
      (rule.resourceNames ?? [undefined]).every((name) =>
        isAllowed(scene.state.rbac, { user: { username }, ...USE_SCC, name, namespace: binding.metadata.namespace }),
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

function mayCreateSccs(scene: Scene): boolean {
  const { rbac } = scene.state;
  const creates = (role: Role | undefined): boolean =>
    role !== undefined && rbac.rulesOf(role).some(({ rule }) => coversAction(rule, { ...USE_SCC, verb: 'create' }));
  return perScene(scene, ['may create SCCs'], () =>
    scene.manifests.some(
      ({ object }) => isBinding(object) && object.kind === 'ClusterRoleBinding' && creates(rbac.roleOf(object)),
    ),
  );
}

function* unknownSccs(scene: Scene, binding: Manifest<Binding>, inInput: ReadonlySet<string>): Generator<Observation> {
  for (const {
    rule: { resourceNames = [] },
    role,
    index,
  } of deliberateSccRules(scene, binding.object)) {
    const unknown = unique(resourceNames).filter(
      (name) => !scene.state.sccs.get(name) && !inInput.has(name) && !PLATFORM_SCCS.has(name),
    );
    const [first] = unknown;
    const isNewer = (name: string): boolean =>
      releaseOf(DEFAULT_RELEASE).defaults.sccs.some(({ metadata }) => metadata.name === name);
    // A list that covers old and new releases alike is meant that way.
    if (first === undefined || (unknown.every(isNewer) && unknown.length < resourceNames.length)) continue;
    const manifest = scene.manifestOf(refOf(role));
    const mayAppear = mayCreateSccs(scene);
    yield {
      severity: mayAppear ? 'note' : 'warning',
      title: `the grant of ${listed(unknown)} ${mayAppear ? 'waits for the operator to create that SCC' : 'has no effect'}`,
      label:
        first === '*'
          ? 'in resourceNames, * is only a name'
          : `no such SCC is in the input or ${scene.plan.settings.cluster ? 'the cluster' : 'among the defaults'}`,
      help: mayAppear
        ? 'give the SCC with --operands to have it judged'
        : 'correct the name, or install the SCC too; "sccout explain" on a workload lists those there are',
      subject: first,
      place: manifest
        ? placeOf(manifest, ['rules', index, 'resourceNames', resourceNames.indexOf(first)])
        : placeOf(binding, ['roleRef', 'name']),
      object: refOf((manifest ?? binding).object),
    };
  }
}

/** Grants that give no SCC to anyone, because of how their role is named or written. */
export function* misdirectedRoles(scene: Scene): Generator<Observation> {
  const inInput = new Set(
    scene.manifests.filter(({ object }) => object.kind === SCC_KIND).map(({ object }) => nameOf(object)),
  );
  for (const manifest of scene.manifests) {
    const { object } = manifest;
    if (!isBinding(object)) continue;
    const role = scene.state.rbac.roleOf(object);
    if (!role) yield* wrongKind(scene, manifest);
    else yield* [...misspeltRules(scene, object, role), ...unknownSccs(scene, manifest, inInput)];
  }
}
