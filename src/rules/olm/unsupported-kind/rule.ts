import { uniqueBy } from '../../../core/collections.js';
import type { RuleResult } from '../../../core/finding.js';
import { type Manifest, placeOf } from '../../../core/manifest.js';
import { refOf, titleOf } from '../../../k8s/object.js';
import { SWITCHES } from '../../../releases/switches.js';
import { BUNDLE_KINDS, documentKindOf } from '../../../simulate/olm/left-out.js';
import type { Rule } from '../../rule.js';
import { unjudgedFor } from '../left-out.js';

const HAVE_IT_CREATED = 'remove it from the bundle, and have the operator create it when it starts';
const WEBHOOK = "remove it from the bundle, and describe the webhook under the CSV's spec.webhookdefinitions";
const INSTEAD = new Map([
  ['Deployment', "move it to the CSV's spec.install.spec.deployments"],
  ['Namespace', "remove it, and name it in the CSV's annotation operatorframework.io/suggested-namespace"],
  ['ValidatingWebhookConfiguration', WEBHOOK],
  ['MutatingWebhookConfiguration', WEBHOOK],
  ['APIService', "remove it from the bundle, and describe it under the CSV's spec.apiservicedefinitions.owned"],
  ['PodMonitor', 'ship a Service and a ServiceMonitor in its place, or have the operator create it when it starts'],
]);

function refusal(manifest: Manifest, label: string, help: string): RuleResult {
  const object = refOf(manifest.object);
  const title = `OLM fails the InstallPlan at ${titleOf(object)}`;
  return { title, label, help, subject: object.kind, place: placeOf(manifest, ['kind']), object };
}

export const unsupportedKind: Rule<'olm/unsupported-kind'> = {
  id: 'olm/unsupported-kind',
  level: 'error',
  summary: 'A bundle holds an object of a kind that OLM does not install.',
  isVerdict: true,
  isSameInEveryMode: true,
  hidesRights: true,
  inAudit: (result) => ({ ...result, severity: 'note' }),
  *check({ expanded: { install, settings, leftOut, manifests }, release }) {
    if (!install.bundleFiles || settings.olm === 'v1') return;
    for (const { manifest } of leftOut.filter(({ why }) => why === 'unsupported-kind')) {
      const { kind } = manifest.object;
      yield refusal(manifest, `a bundle may hold no ${kind}`, INSTEAD.get(kind) ?? HAVE_IT_CREATED);
    }
    const inLists = leftOut.filter(({ why }) => why === 'in-list').map(({ manifest }) => manifest);
    for (const item of uniqueBy(inLists, ({ origin }) => origin.document)) {
      const kind = documentKindOf(item);
      yield {
        title: `OLM fails the InstallPlan at a ${kind}`,
        label: 'OLM takes a list for one object, of a kind that it does not know',
        help: 'give each of its items a file of its own in manifests/',
        subject: kind,
        place: { document: item.origin.document, path: ['kind'] },
      };
    }
    for (const manifest of manifests) {
      const { kind } = manifest.object;
      const needed = BUNDLE_KINDS.get(kind);
      if (!needed || release.has[needed]) continue;
      const [first] = SWITCHES[needed];
      const help = `${HAVE_IT_CREATED}; or offer the bundle from ${first}, in com.redhat.openshift.versions`;
      yield refusal(manifest, `a bundle may hold a ${kind} only from OpenShift ${first}`, help);
    }
  },
  unjudgedRights: (simulation) =>
    unjudgedFor(simulation, ['unsupported-kind', 'in-list'], {
      reason: 'OLM does not install it from a bundle',
      help: 'take it out of the bundle, and give it as a path',
    }),
};
