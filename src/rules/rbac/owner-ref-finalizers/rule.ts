import { pattern, refusedObject } from '../../logs/context.js';
import { type LogMessage, WEIGHTS } from '../../logs/log-message.js';
import type { Rule } from '../../rule.js';
import { deniedRequests } from '../denied-requests.js';
import { forDeniedRequest } from '../fix-requests.js';
import { missing, takeRequest } from '../log-requests.js';
import { deniedWrites } from '../refused-writes.js';
import { forUnmetNeed, withUnmetNeeds } from '../unmet-needs.js';

function plural(kind: string): string {
  return (
    kind
      .toLowerCase()
      .replace(/(?<![aeiou])y$/, 'ie')
      .replace(/(s|x|ch|sh)$/, '$1e') + 's'
  );
}

const reconciled = (field: string): RegExp =>
  pattern(String.raw`(?:controller|reconciler)${field}"[:=]"([\w.-]*)["']`, 'i');
const RECONCILED = { Kind: reconciled('Kind'), Group: reconciled('Group') };

const ownerFinalizers: LogMessage = {
  phrases: ['cannot set blockOwnerDeletion if', 'set finalizers on:'],
  read(context) {
    const why = 'on OpenShift, a blocking owner reference';
    const { name: about } = refusedObject(context);
    context.take(/^anowner.{0,50}?finalizerson:?/, 100);
    // Only OpenShift 3 says who the owner is. A controller's log does too, as the kind that it reconciles.
    const named = context.take(/^(User)[^,]{0,200}?cannotupdate/, 300).length > 0 && takeRequest(context);
    if (named) return missing('update', named.group, named.resource, why, about);
    const record =
      context.before(1000).replace(/^.*(?=Reconcilererror)/, '') + context.wordsAfter(600).replaceAll(' ', '');
    const field = (name: keyof typeof RECONCILED): string | undefined => RECONCILED[name].exec(record)?.[1];
    const [kind, group = 'OWNER-GROUP'] = [field('Kind'), field('Group')];
    const logMatch = missing('update', group, `${kind ? plural(kind) : 'OWNERS'}/finalizers`, why, about);
    if (kind) return { ...logMatch, help: `${logMatch.help}, if the ${kind} that it reconciles is the owner` };
    const message = "on OpenShift, a blocking owner reference takes update on the owner's finalizers";
    return {
      ...logMatch,
      message,
      subject: 'finalizers',
      help: "add update on <owner's resource>/finalizers to the role of whoever wrote it; the owner's kind counts, not the child's",
    };
  },
};

const unknownOwner: LogMessage = {
  phrases: ['cannot find RESTMapping for APIVersion'],
  read(context) {
    const [version, kind] = context.take(pattern(String.raw`^([\w./-]*?) Kind (\w*):(?:no matches for kind)?`));
    const message = `a blocking owner reference names the kind ${kind || '(empty)'} in ${version || '(empty)'}, which the cluster does not serve, so its finalizers cannot be checked`;
    return {
      message,
      help: "correct the reference's apiVersion and kind, or install the owner's CRD first",
      subject: kind ?? '',
      weight: WEIGHTS.refusal,
    };
  },
};

export const ownerRefFinalizers: Rule<'rbac/owner-ref-finalizers'> = {
  id: 'rbac/owner-ref-finalizers',
  level: 'error',
  summary: "An owner reference blocks deletion, and the writer may not update the owner's finalizers.",
  needsGrant: true,
  hidesLaterFaults: true,
  check: (simulation) =>
    withUnmetNeeds(simulation, 'blocking-owner', [
      ...deniedWrites(simulation, { 'blocking-owner': 'on OpenShift, a blocking owner reference' }),
      ...deniedRequests(simulation, 'blocking-owner'),
    ]),
  fix: { stage: 'install', candidates: forUnmetNeed('blocking-owner', forDeniedRequest) },
  logs: [ownerFinalizers, unknownOwner],
};
