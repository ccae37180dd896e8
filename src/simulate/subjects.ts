import type { Manifest } from '../core/manifest.js';
import { hasForm, SUBDOMAIN } from '../k8s/object.js';
import { type Binding, isBinding, parseAccountUsername, RBAC_GROUP, type Subject } from '../k8s/rbac.js';
import { simulate } from './simulate.js';
import { perSimulation, type Simulation } from './simulation.js';

export const SUBJECT_KINDS = ['ServiceAccount', 'User', 'Group'];

/** Kubernetes fills this in where it is empty. */
export const groupOfSubject = ({ kind }: Subject): string => (kind === 'ServiceAccount' ? '' : RBAC_GROUP);

/** The field for which the server's validation refuses a subject, and with it the whole binding. */
export function invalidFieldOf(subject: Subject, binding: Binding): keyof Subject | undefined {
  const { kind = '', name, namespace, apiGroup } = subject;
  if (!SUBJECT_KINDS.includes(kind)) return 'kind';
  if (!name || (kind === 'ServiceAccount' && !hasForm(name, SUBDOMAIN))) return 'name';
  if (apiGroup && apiGroup !== groupOfSubject(subject)) return 'apiGroup';
  return kind === 'ServiceAccount' && binding.kind === 'ClusterRoleBinding' && !namespace ? 'namespace' : undefined;
}

/** The account that an invalid subject was evidently meant for. */
function meantBy({ expanded, workloads }: Simulation, subject: Subject): Subject {
  const { name = '', namespace } = parseAccountUsername(subject.name ?? '') ?? subject;
  const running = workloads.find(({ account }) => account === name)?.ref.namespace;
  return { kind: 'ServiceAccount', name, namespace: namespace || running || expanded.namespace };
}

function withMeantSubjects(simulation: Simulation, manifest: Manifest): Manifest {
  const { object } = manifest;
  if (!isBinding(object) || !object.subjects?.some((subject) => invalidFieldOf(subject, object))) return manifest;
  const subjects = object.subjects.map((subject) =>
    invalidFieldOf(subject, object) ? meantBy(simulation, subject) : subject,
  );
  return { ...manifest, object: { ...object, subjects } };
}

/** The install once its invalid subjects are mended, so that what is missing then has another cause. */
export function withValidSubjects(simulation: Simulation): Simulation {
  return perSimulation(simulation, ['valid subjects'], () => {
    const { expanded, scenario } = simulation;
    const manifests = expanded.manifests.map((manifest) => withMeantSubjects(simulation, manifest));
    const isSame = manifests.every((manifest, index) => manifest === expanded.manifests[index]);
    return isSame ? simulation : simulate({ ...expanded, manifests }, scenario);
  });
}
