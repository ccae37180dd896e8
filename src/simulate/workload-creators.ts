import { covers } from '../admission/rbac/matching.js';
import { subjectName } from '../admission/rbac/store.js';
import { ensure, unique } from '../core/collections.js';
import type { WorkloadCreator } from '../core/report.js';
import { isBinding, parseAccountUsername, type Role } from '../k8s/rbac.js';
import { WORKLOAD_KINDS } from '../k8s/workload.js';
import type { Simulation } from './simulation.js';

const CREATIONS = WORKLOAD_KINDS.map(({ groups: [group], resource }) => ({ verb: 'create', group, resource }));
const RESOURCES = new Set(['*', ...CREATIONS.map(({ resource }) => resource)]);

/** The accounts to which the install gives the right to create workloads, in any namespace. */
export function workloadCreatorsOf({ state: { rbac }, manifests }: Simulation): WorkloadCreator[] {
  const creators = new Map<string, WorkloadCreator>();
  const byRole = new Map<Role, string[]>();
  const creatableWith = (role: Role): string[] => {
    const rules = rbac.rulesOf(role).filter(({ rule }) => rule.resources?.some((resource) => RESOURCES.has(resource)));
    return CREATIONS.filter((creation) => rules.some(({ rule }) => covers(rule, creation))).map(
      ({ resource }) => resource,
    );
  };

  for (const { object: binding } of manifests) {
    if (!isBinding(binding)) continue;
    const role = rbac.roleOf(binding);
    const resources = role ? ensure(byRole, role, () => creatableWith(role)) : [];
    for (const subject of resources.length > 0 ? (binding.subjects ?? []) : []) {
      const username = subjectName(subject, binding);
      const account = parseAccountUsername(username);
      if (!account) continue;
      const creator = ensure(creators, username, () => ({
        namespace: account.namespace,
        serviceAccount: account.name,
        resources: [],
      }));
      creator.resources = unique([...creator.resources, ...resources]);
    }
  }
  return [...creators.values()];
}
