import type { RuleResult } from '../../../core/finding.js';
import { type Manifest, placeOf } from '../../../core/manifest.js';
import { listed } from '../../../core/phrases.js';
import { nameOf, refOf, titleOf } from '../../../k8s/object.js';
import { isBinding, parseAccountUsername, RBAC_GROUP, type Subject } from '../../../k8s/rbac.js';
import { missedGrantsOf } from '../../../simulate/missed-grants.js';
import type { Simulation } from '../../../simulate/simulation.js';
import { groupOfSubject, invalidFieldOf, SUBJECT_KINDS } from '../../../simulate/subjects.js';
import { isUnfilledName } from '../../placeholders.js';
import type { Rule } from '../../rule.js';

type Words = Pick<RuleResult, 'label' | 'help'>;

function nameWords({ name }: Subject): Words {
  if (!name) return { label: 'this subject has no name', help: 'name it, or remove it' };
  const account = parseAccountUsername(name);
  return {
    label: 'this cannot be the name of a service account',
    help: account
      ? `write name: ${account.name} and namespace: ${account.namespace}`
      : "give the account's own name, and its namespace under namespace",
  };
}

function namespaceWords(_: Subject, { expanded }: Simulation): Words {
  const how: Record<string, string> = {
    chart: 'add namespace: {{ .Release.Namespace }} to the subject',
    kustomization: "set the kustomization's namespace, or add the account's namespace to the subject",
    bundle: "move the role's rules to the CSV's clusterPermissions, which OLM binds itself",
  };
  return {
    label: 'a service account in a ClusterRoleBinding needs a namespace',
    help: how[expanded.install.type] ?? "add the account's namespace to the subject",
  };
}

const WORDS: Record<keyof Subject, (subject: Subject, simulation: Simulation) => Words> = {
  kind: () => ({ label: `a subject's kind is ${listed(SUBJECT_KINDS, 3, 'or')}`, help: 'correct the kind' }),
  name: nameWords,
  apiGroup: (subject) => ({
    label: `a ${subject.kind} has ${groupOfSubject(subject) ? `the API group ${RBAC_GROUP}` : 'no API group'}`,
    help: 'remove apiGroup',
  }),
  namespace: namespaceWords,
};

/** An overlay's namespace also goes into the subjects that name an account of its base. */
function isLeftToOverlay({ name }: Subject, { expanded: { install } }: Simulation): boolean {
  return (
    install.mayBeBase === true &&
    install.manifests.some(({ object }) => object.kind === 'ServiceAccount' && nameOf(object) === name)
  );
}

function* invalidSubjectsOf(simulation: Simulation, manifest: Manifest): Generator<RuleResult> {
  const { object } = manifest;
  if (!isBinding(object)) return;
  for (const [index, subject] of (object.subjects ?? []).entries()) {
    const field = invalidFieldOf(subject, object);
    if (!field || (field === 'name' && isUnfilledName(subject.name ?? ''))) continue;
    // scc/grant-misses says this of a grant that a workload lacks, and can mend it.
    if (field === 'namespace' && missedGrantsOf(simulation).some(({ grant }) => grant.manifest === manifest)) continue;
    yield {
      title: `the server would refuse ${titleOf(refOf(object))}, so it grants nothing`,
      ...WORDS[field](subject, simulation),
      ...(field === 'namespace' &&
        isLeftToOverlay(subject, simulation) && {
          severity: 'note',
          title: `the server would refuse ${titleOf(refOf(object))}, unless an overlay sets a namespace`,
        }),
      subject: field,
      place: placeOf(manifest, ['subjects', index, field]),
      object: refOf(object),
    };
  }
}

export const invalidSubject: Rule<'rbac/invalid-subject'> = {
  id: 'rbac/invalid-subject',
  level: 'error',
  summary: "The server would refuse a binding's subject.",
  isSameInEveryMode: true,
  *check(simulation) {
    // An operator often completes a binding's subjects before it writes it.
    for (const manifest of simulation.manifests)
      if (!simulation.operands.has(manifest)) yield* invalidSubjectsOf(simulation, manifest);
  },
};
