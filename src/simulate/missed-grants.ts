import { isAllowed } from '../admission/rbac/authorize.js';
import { groupBy } from '../core/collections.js';
import { accountUser, RBAC_GROUP } from '../k8s/rbac.js';
import { type Account, accountKey } from './operator.js';
import { type SccGrant, sccGrantsOf } from './scc-grants.js';
import { type JudgedWorkload, perSimulation, type Simulation } from './simulation.js';
import { accessesOf, underScc } from './what-if.js';

/** A grant that was evidently meant for a workload, and the part of it that is wrong. */
export interface MissedGrant {
  grant: SccGrant;
  workload: JudgedWorkload;
  wrong: 'binding-namespace' | 'account-namespace' | 'account-name';
}

/** Words that a script replaces with the namespace before it applies the file. */
const STAND_IN = /^(?:placeholder|(?:change|replace)[-_]?(?:me|this|namespace))$/i;

/** Whether an account can make use of an SCC for others: in pods that it creates, or by granting it on. */
export function mayPassOn(simulation: Simulation, { namespace: home, name }: Account, namespace: string): boolean {
  const writes = [
    { group: '', resource: 'pods' },
    ...['roles', 'rolebindings', 'clusterroles', 'clusterrolebindings'].map((resource) => ({
      group: RBAC_GROUP,
      resource,
    })),
  ];
  return perSimulation(simulation, ['may pass on', home, name, namespace], () =>
    writes.some((write) =>
      isAllowed(simulation.state.rbac, { user: accountUser(home, name), verb: 'create', namespace, ...write }),
    ),
  );
}

export function missedGrantsOf(simulation: Simulation): MissedGrant[] {
  const grants = sccGrantsOf(simulation);
  if (grants.length === 0) return [];
  const checked = simulation.workloads.filter(({ answer }) => !answer.trace.scc?.skipped);
  const byName = groupBy(checked, ({ account }) => account);
  const running = groupBy(simulation.workloads, ({ ref, account }) =>
    accountKey({ namespace: ref.namespace, name: account }),
  );
  const withWorkloads = new Set(simulation.workloads.map(({ ref }) => ref.namespace));
  const refused = simulation.workloads.filter(({ answer }) => answer.trace.refusal?.type === 'scc');

  return grants.flatMap((grant): MissedGrant[] => {
    const {
      account: { namespace, name },
      scope = namespace,
    } = grant;
    const scc = simulation.state.sccs.get(grant.scc);
    if (!scc) return [];
    const lacks = (workload: JudgedWorkload): boolean => accessesOf(simulation, workload, scc).length === 0;
    const missed = (workload: JudgedWorkload | undefined, wrong: MissedGrant['wrong']): MissedGrant[] =>
      workload ? [{ grant, workload, wrong }] : [];
    const inNeed = (): JudgedWorkload | undefined =>
      perSimulation(simulation, ['in need', grant.scc], () =>
        refused.find((workload) => lacks(workload) && underScc(simulation, workload, scc)?.violations.length === 0),
      );

    if (name === undefined) return withWorkloads.has(namespace) ? [] : missed(inNeed(), 'account-namespace');
    const own = running.get(accountKey({ namespace, name }));
    if (own)
      return scope === namespace || mayPassOn(simulation, { namespace, name }, scope)
        ? []
        : missed(
            perSimulation(simulation, ['lacking', grant.scc, namespace, name], () => own.find(lacks)),
            'binding-namespace',
          );
    // An account that the input creates there is no typo; it may be for pods that the operator creates.
    const exists = simulation.originOf({ kind: 'ServiceAccount', namespace, name }) !== undefined;
    const namesake = perSimulation(simulation, ['namesake', grant.scc, name, exists], () =>
      byName.get(name)?.find((workload) => lacks(workload) && (!exists || !workload.answer.allowed)),
    );
    if (namesake?.answer.allowed && STAND_IN.test(namespace)) return [];
    if (namesake) return missed(namesake, 'account-namespace');
    // What an operator grants at run time is not for the workloads that are installed along with it.
    return simulation.operands.has(grant.manifest) && !inNeed()?.isOperand ? [] : missed(inNeed(), 'account-name');
  });
}
