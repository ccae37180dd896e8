import { subjectName } from '../../../admission/rbac/store.js';
import { addBeside } from '../../../core/edit.js';
import type { Manifest } from '../../../core/manifest.js';
import { nameOf } from '../../../k8s/object.js';
import { isBinding, parseAccountUsername } from '../../../k8s/rbac.js';
import { isScc } from '../../../k8s/scc.js';
import { statedNamespace } from '../../../simulate/as-written.js';
import { type Account, accountKey } from '../../../simulate/operator.js';
import { type JudgedWorkload, perSimulation, type Simulation } from '../../../simulate/simulation.js';
import { forWorkload } from '../../fixing/fix-candidate.js';
import { accountObject } from '../../fixing/grant-objects.js';
import { inTime } from '../../fixing/hook-order.js';
import { statedAccount } from '../../fixing/written.js';

interface Accounts {
  /** Those that the install creates, and then those to which it gives a role or an SCC. */
  known: Account[];
  grantedKeys: ReadonlySet<string>;
  /** A created one that no workload runs as. */
  unused: Account | undefined;
}

function accountsIn({ manifests, workloads }: Simulation): Accounts {
  const objects = manifests.map(({ object }) => object);
  const created = objects
    .filter(({ kind }) => kind === 'ServiceAccount')
    .map((object) => ({ namespace: object.metadata.namespace ?? '', name: nameOf(object) }));
  const granted = objects
    .flatMap((object) => {
      if (isBinding(object)) return (object.subjects ?? []).map((subject) => subjectName(subject, object));
      return isScc(object) ? (object.users ?? []) : [];
    })
    .flatMap((username) => parseAccountUsername(username ?? '') ?? []);
  const used = new Set(workloads.map(({ ref, account }) => accountKey({ namespace: ref.namespace, name: account })));
  const unused = created.find((account) => account.name !== 'default' && !used.has(accountKey(account)));
  return { known: [...created, ...granted], grantedKeys: new Set(granted.map(accountKey)), unused };
}

/** Whether one letter is added, dropped or changed, or two are swapped. Names that differ in a digit are a series. */
function isMistyped(a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > 1 || a.length < 5) return false;
  let [start, end] = [0, 0];
  while (start < a.length && a[start] === b[start]) start++;
  while (end < Math.min(a.length, b.length) - start && a.at(-1 - end) === b.at(-1 - end)) end++;
  const [left, right] = [a.slice(start, a.length - end), b.slice(start, b.length - end)];
  const isSwap = left.length === 2 && right === `${left[1]}${left[0]}`;
  return !/\d/.test(left + right) && (isSwap || Math.max(left.length, right.length) === 1);
}

/**
 * The account that the author evidently meant, where a workload names one that nothing creates: one of that name
 * elsewhere, one whose name has gained a prefix or suffix or differs by a slip, or one that nothing uses.
 */
function meantAccount(simulation: Simulation, { account, ref }: JudgedWorkload): Account | undefined {
  const { known, grantedKeys, unused } = perSimulation(simulation, ['accounts'], () => accountsIn(simulation));
  // The install gives rights to this very account, so a new one is not empty.
  if (grantedKeys.has(accountKey({ namespace: ref.namespace, name: account }))) return undefined;
  const isAlike = ({ name }: Account): boolean => `-${name}-`.includes(`-${account}-`) || isMistyped(account, name);
  return known.find(({ name }) => name === account) ?? known.find(isAlike) ?? unused;
}

export const forMissingAccount = forWorkload(function* ({ simulation, workload }) {
  if (workload.turn) yield* inTime(simulation, workload);
  if (workload.turn || workload.isOperand) return;
  const account = accountObject(statedAccount(simulation, workload), statedNamespace(simulation, workload.manifest));
  const meant = meantAccount(simulation, workload);
  yield {
    summary: `add the service account ${workload.account}`,
    edits: [addBeside(workload.manifest, account)],
    widensAccess: false,
    drawback:
      meant && `it would have none of the rights of ${meant.name} in ${meant.namespace}, which seems to be meant`,
  };
});

/** The namespace that only one of a workload and its account states. Installed there, the two would meet. */
export function meetingPlace(simulation: Simulation, workload: JudgedWorkload, account: Manifest): string | undefined {
  const [ofWorkload, ofAccount] = [workload.manifest, account].map((each) => statedNamespace(simulation, each));
  return ofWorkload && ofAccount ? undefined : (ofWorkload ?? ofAccount);
}
