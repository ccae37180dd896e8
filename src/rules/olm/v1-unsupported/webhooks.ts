import { uniqueBy } from '../../../core/collections.js';
import { type Manifest, placeOf } from '../../../core/manifest.js';
import { valueAt } from '../../../k8s/field-path.js';
import type { Release } from '../../../releases/release.js';
import { SWITCHES } from '../../../releases/switches.js';
import type { ExpandedInstall } from '../../../simulate/expand.js';
import type { Csv } from '../../../simulate/olm/csv.js';
import { webhookFaults } from '../invalid-bundle/webhooks.js';
import type { Refusal } from './refusal.js';

export function webhookRefusals(csv: Manifest<Csv>, { install }: ExpandedInstall, { has }: Release): Refusal[] {
  if (!csv.object.spec?.webhookdefinitions?.length) return [];
  if (!has.olmV1Webhooks) {
    const [first] = SWITCHES.olmV1Webhooks;
    const [label, help] = [`it installs webhooks only from OpenShift ${first}`, 'install it with a Subscription'];
    return [{ subject: 'a webhook', label, help, place: placeOf(csv, ['spec', 'webhookdefinitions']) }];
  }
  const crds = install.manifests.map(({ object }) => object).filter(({ kind }) => kind === 'CustomResourceDefinition');
  const inV0 = new Set([...webhookFaults(csv.object, crds)].map(({ label }) => label));
  // Several webhooks may have one cause.
  return uniqueBy([...webhookFaults(csv.object, crds, 'v1')], ({ label }) => label).map(({ label, help, path }) => {
    const name = valueAt(csv.object, [...path.slice(0, 3), 'generateName']);
    const subject = typeof name === 'string' ? `the webhook ${name}` : 'a webhook';
    return { subject, label, help, place: placeOf(csv, path), isAlsoInV0: inV0.has(label) };
  });
}
