import { groupBy } from '../../../core/collections.js';
import { type Manifest, placeOf } from '../../../core/manifest.js';
import { shellWord } from '../../../core/phrases.js';
import type { JudgedWorkload, Simulation } from '../../../simulate/simulation.js';
import { orderReason } from '../../hook-words.js';
import { type Context, pattern, refusedObject } from '../../logs/context.js';
import { type LogMessage, WEIGHTS } from '../../logs/log-message.js';
import type { Rule } from '../../rule.js';
import { accountPlace, refusedTitle } from '../../workload-words.js';
import { isCleanup } from '../log-requests.js';
import { forMissingAccount, meetingPlace } from './fix.js';

function adviceToMeet(simulation: Simulation, workload: JudgedWorkload, account: Manifest): string {
  const stated = meetingPlace(simulation, workload, account);
  if (!stated) return 'put the account and the workload in one namespace';
  const holder = stated === workload.ref.namespace ? 'workload' : 'account';
  return `only the ${holder} names a namespace: remove that, so that both go where they are installed; or install with -n ${shellWord(stated)}`;
}

const LOOKUP = pattern(
  String.raw`^([\w-]+)/([\w.-]+?)(?::(?:serviceaccounts?"[\w.-]+?"not found|(?=serviceaccount))|was not found)`,
);
const NOT_FOUND = pattern(String.raw`^s?["']+([a-z\d.-]+)" not found`);

function takeAccount(context: Context): (string | undefined)[] {
  const whole = context.take(LOOKUP);
  return whole.length > 0 ? whole : (/^ ?([\w-]+)\/([\w.-]*\w)/.exec(context.wordsAfter(200))?.slice(1) ?? []);
}

const missingAccount: LogMessage = {
  phrases: ['service account'],
  read(context) {
    const isLookup = context.before(9) === 'lookingup' || /^[\w-]+\/[\w.-]+wasnotfound/.test(context.after(200));
    const [namespace, name] = isLookup ? takeAccount(context) : [undefined, ...context.take(NOT_FOUND, 300)];
    if (!name || (!isLookup && isCleanup(context))) return undefined;
    return {
      message: `the service account ${name} does not exist${namespace ? ` in namespace ${namespace}` : ''}`,
      help: `oc create serviceaccount ${name}${namespace ? ` -n ${namespace}` : ''}; or correct serviceAccountName`,
      subject: name,
      about: refusedObject(context).name,
      weight: isLookup ? WEIGHTS.refusal : WEIGHTS.cause,
    };
  },
};

export const missingServiceAccount: Rule<'rbac/missing-service-account'> = {
  id: 'rbac/missing-service-account',
  level: 'error',
  summary: 'A workload names a service account that nothing creates.',
  hidesLaterFaults: true,
  *check(simulation) {
    const { workloads, manifests, expanded } = simulation;
    const accounts = groupBy(
      manifests.filter(({ object }) => object.kind === 'ServiceAccount'),
      ({ object }) => object.metadata.name,
    );
    for (const workload of workloads) {
      const { answer, account, ref } = workload;
      if (answer.allowed || answer.trace.refusal?.type !== 'missing-service-account') continue;
      const [elsewhere] = accounts.get(account) ?? [];
      const create = expanded.bundle
        ? `list ${account} under the CSV's permissions, which makes OLM create it`
        : workload.manifest.object.metadata['uid']
          ? `export its account and grants too: oc get all,serviceaccounts,roles,rolebindings -o yaml -n ${shellWord(ref.namespace)}`
          : `add a ServiceAccount named ${account}; if another file creates it, check both together, or give that with --with`;
      // The part of a chart or kustomization that was not fetched may hold the account.
      const { cluster } = expanded.settings;
      const mayExist =
        cluster?.lacks('ServiceAccount') &&
        (cluster.saved.type === 'snapshot' || cluster.find({ kind: 'Namespace', name: ref.namespace }));
      const creator = expanded.install.createdElsewhere?.get(`ServiceAccount/${account}`);
      const doubt = creator
        ? `${creator} is applied too`
        : expanded.install.isPartial
          ? 'the part that was not fetched creates its account'
          : mayExist && `the cluster has its account, which the ${cluster?.saved.type} does not tell`;
      const isUndecided = doubt && !elsewhere;
      yield {
        severity: isUndecided ? (creator ? 'note' : 'warning') : 'error',
        title: isUndecided ? `${refusedTitle(workload)}, unless ${doubt}` : refusedTitle(workload),
        label: `nothing creates the service account ${account} in namespace ${ref.namespace}`,
        help: elsewhere ? adviceToMeet(simulation, workload, elsewhere) : create,
        subject: account,
        serverMessage: answer.message,
        place: accountPlace(workload),
        related: elsewhere && [
          {
            place: placeOf(elsewhere, ['metadata', 'namespace']),
            message: `this one is in ${elsewhere.object.metadata.namespace}`,
          },
        ],
        object: ref,
        ...orderReason(simulation, workload),
      };
    }
  },
  fix: { stage: 'install', candidates: forMissingAccount, isBatched: true, addsAccount: true },
  logs: [missingAccount],
};
