import { subjectName } from '../../admission/rbac/store.js';
import { addTo, groupBy, unique } from '../../core/collections.js';
import { addBeside, appendItem, type Edit, setField } from '../../core/edit.js';
import { type Manifest, placeOf } from '../../core/manifest.js';
import { type KubeObject, nameOf } from '../../k8s/object.js';
import { accountUsername, isBinding } from '../../k8s/rbac.js';
import { statedNamespace, writtenValue } from '../../simulate/as-written.js';
import { STRATEGY_PATH } from '../../simulate/olm/csv.js';
import { type JudgedWorkload, perSimulation, type Simulation } from '../../simulate/simulation.js';
import { accountObject } from './grant-objects.js';
import { freeName, isFromCsv } from './written.js';

const usernameOf = ({ ref, account }: JudgedWorkload): string => accountUsername(ref.namespace, account);

/** The workloads that run as this one's account, itself included. */
export function sharersOf(simulation: Simulation, workload: JudgedWorkload): readonly JudgedWorkload[] {
  const byAccount = perSimulation(simulation, ['workloads by account'], () =>
    groupBy(simulation.workloads, usernameOf),
  );
  return byAccount.get(usernameOf(workload)) ?? [];
}

export function bindingsOf(simulation: Simulation, username: string): Manifest[] {
  const bySubject = perSimulation(simulation, ['bindings by subject'], () => {
    const found = new Map<string | undefined, Manifest[]>();
    for (const manifest of simulation.manifests) {
      const { object } = manifest;
      if (!isBinding(object)) continue;
      for (const name of unique((object.subjects ?? []).map((subject) => subjectName(subject, object))))
        addTo(found, name, manifest);
    }
    return found;
  });
  return bySubject.get(username) ?? [];
}

/** Whatever the old account may do, the new one must too. */
export function inheritedRights(simulation: Simulation, { account, ref }: JudgedWorkload, name: string): Edit[] {
  const csv = simulation.expanded.bundle?.csv;
  const inCsv = (['permissions', 'clusterPermissions'] as const).flatMap((field) =>
    (csv?.object.spec?.install?.spec?.[field] ?? [])
      .filter(({ serviceAccountName }) => serviceAccountName === account)
      .flatMap(({ rules }) =>
        csv ? appendItem(csv, [...STRATEGY_PATH, field], { serviceAccountName: name, rules }) : [],
      ),
  );
  const inBindings = bindingsOf(simulation, accountUsername(ref.namespace, account)).flatMap((manifest) => {
    const { object } = manifest;
    if (!isBinding(object) || isFromCsv(simulation, manifest)) return [];
    const index =
      object.subjects?.findIndex(
        (subject) => subjectName(subject, object) === accountUsername(ref.namespace, account),
      ) ?? -1;
    if (index < 0) return [];
    const stated =
      object.subjects?.[index]?.kind === 'User'
        ? ref.namespace
        : writtenValue(simulation, placeOf(manifest, ['subjects', index, 'namespace']));
    return appendItem(manifest, ['subjects'], {
      kind: 'ServiceAccount',
      name,
      ...(stated ? { namespace: stated } : {}),
    });
  });
  return [...inCsv, ...inBindings];
}

/** An account named after a workload, which pulls images and mounts its token as the old one does. */
export function newAccount(
  simulation: Simulation,
  { ref, account }: JudgedWorkload,
  stated: string | undefined,
): KubeObject {
  const { namespace } = ref;
  const wanted = ['default', 'builder', 'deployer'].includes(ref.name)
    ? `${ref.name}-${ref.kind.toLowerCase()}`
    : ref.name;
  const name = freeName(simulation, wanted, [{ kind: 'ServiceAccount', namespace }]);
  const { imagePullSecrets, automountServiceAccountToken } =
    (simulation.state.account(namespace, account) as Record<string, unknown> | undefined) ?? {};
  const object = { ...accountObject(name, stated), imagePullSecrets, automountServiceAccountToken };
  return JSON.parse(JSON.stringify(object)) as KubeObject;
}

/** Moves a workload to a new account, which can do all that its old one could. */
export function ownAccount(simulation: Simulation, workload: JudgedWorkload): { name: string; edits: Edit[] } {
  const { manifest, pod } = workload;
  const object = newAccount(simulation, workload, statedNamespace(simulation, manifest));
  const name = nameOf(object);
  return {
    name,
    edits: [
      setField(pod, ['spec', 'serviceAccountName'], name),
      ...(pod.object.spec.serviceAccount ? [setField(pod, ['spec', 'serviceAccount'], name)] : []),
      // OLM creates the account of every entry under permissions.
      ...(isFromCsv(simulation, manifest) ? [] : [addBeside(manifest, object)]),
      ...inheritedRights(simulation, workload, name),
    ],
  };
}
