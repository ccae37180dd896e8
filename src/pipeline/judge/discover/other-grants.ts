import { coversAction, permissionsOf } from '../../../admission/rbac/matching.js';
import { groupBy, uniqueBy } from '../../../core/collections.js';
import { fileOfManifest } from '../../../core/manifest.js';
import type { ProjectPart, WrittenObject } from '../../../inputs/discovery/written-rbac.js';
import type { KubeObject } from '../../../k8s/object.js';
import { isBinding, isRole, type PolicyRule } from '../../../k8s/rbac.js';
import { holds, lackOfRoles, type OtherGrant } from '../../../simulate/go/bindings.js';
import { sourceDenials } from '../../../simulate/go/denials.js';
import type { Program } from '../../../simulate/go/programs.js';
import type { Simulation } from '../../../simulate/simulation.js';
import type { Finder } from './finder.js';

/** A role of which the account holds this share stands in for its own, and what it has more is drift. */
const SHARE_OF_A_COPY = 0.75;
/** Past this many words, a rule is not multiplied out. */
const MOST_PERMISSIONS = 2000;

const isSmall = ({ apiGroups = [], resources = [], verbs = [] }: PolicyRule): boolean =>
  apiGroups.length * resources.length * verbs.length <= MOST_PERMISSIONS;

function grantsIn(simulation: Simulation, program: Program, { chart, objects }: ProjectPart): OtherGrant[] {
  const { account, ref } = program.workload;
  const rendered = groupBy(simulation.manifests, fileOfManifest);
  const objectsOf = (file: string): KubeObject[] | undefined => rendered.get(file)?.map(({ object }) => object);
  const isOwnChart = chart !== undefined && objects.some(({ file }) => rendered.has(file));
  // A part that brings an account of its own is another way to install, unless loose files leave this one unbound.
  const isUnbound =
    simulation.expanded.install.foundFiles && lackOfRoles(simulation, program)?.sharedCause === 'no-role';
  const brought = new Set(objects.flatMap(({ accounts }) => accounts));
  const mayBeAccount = (subject: string): boolean =>
    subject.includes('{{')
      ? chart !== undefined && (isOwnChart || !brought.has(subject))
      : subject === account && account !== 'default' && (isOwnChart || !!isUnbound || !brought.has(subject));
  const mayBind = ({ file, subjects }: WrittenObject): boolean => {
    const known = objectsOf(file)?.filter(isBinding) ?? [];
    const isOthers = known.length > 0 && !known.some((each) => each.subjects?.some(({ name }) => name === account));
    return !isOthers && subjects.some(mayBeAccount);
  };
  const bindings = groupBy(objects.filter(mayBind), ({ roleRef }) => roleRef);

  return objects.flatMap(({ file, name, rules }) => {
    const bound = name === undefined ? undefined : bindings.get(name);
    if (!bound) return [];
    const shown = (objectsOf(file) ?? []).filter(isRole).flatMap((role) => role.rules ?? []);
    const all = rules.filter(isSmall).flatMap(permissionsOf);
    const held = all.filter((permission) => holds(simulation, program.user, ref.namespace, permission));
    if (shown.length === 0 && held.length >= all.length * SHARE_OF_A_COPY) return [];
    return {
      account,
      file,
      isClusterWide: bound.some(({ kinds }) => kinds.includes('ClusterRoleBinding')),
      permissions: all.filter((permission) => !shown.some((rule) => coversAction(rule, permission))),
    };
  });
}

/** Finds the rights that a project gives a program's account apart from the install: by another part, or behind a value. */
export const otherGrantsFinder: Finder = {
  async find({ expanded, distinctSimulations }, project) {
    if (!expanded.settings.source) return undefined;
    const simulation = distinctSimulations.at(-1)!;
    const denied = sourceDenials(simulation).flatMap(([first]) => (first!.isRemote ? [] : first!.program));
    if (denied.length === 0) return undefined;
    const parts = await project.once((await import('../../../inputs/discovery/written-rbac.js')).writtenRbacIn);
    const otherGrants = uniqueBy(denied, ({ user }) => user.username)
      .flatMap((program) => parts.flatMap((part) => grantsIn(simulation, program, part)))
      .filter(({ permissions }) => permissions.length > 0);
    return otherGrants.length > 0 ? { settings: { otherGrants } } : undefined;
  },
};
