import { listed } from '../../../core/phrases.js';
import { valueAt } from '../../../k8s/field-path.js';
import { hasForm, type KubeObject, nameOf, SUBDOMAIN } from '../../../k8s/object.js';
import { type Csv, STRATEGY_PATH, supportedModes } from '../../../simulate/olm/csv.js';
import type { OlmVersion } from '../../../simulate/olm/versions.js';
import { type CsvFault, entriesAt, STAYS_PENDING, textsIn } from './fault.js';
import { OWNED_CRDS } from './owned-crds.js';

type Webhook = Record<string, unknown>;

const WEBHOOKS = ['spec', 'webhookdefinitions'];
const API_SERVICES = ['spec', 'apiservicedefinitions', 'owned'];
/** OLM puts a webhook's name into a label. */
const LONGEST_NAME = 63;
/** What no webhook may intercept. v0 compares a rule's resources with these very words, so the plural names pass. */
const PROTECTED = {
  v0: { group: 'operators.coreos.com', resources: /^(\*|(Mutating|Validating)WebhookConfiguration)$/ },
  v1: { group: 'olm.operatorframework.io', resources: /^(\*|(mutating|validating)webhookconfigurations?)$/i },
};

function* missingDeployments(csv: Csv): Generator<CsvFault> {
  const names = new Set(entriesAt(csv, [...STRATEGY_PATH, 'deployments']).map(({ entry }) => entry.name));
  const help = `set deploymentName to ${listed(textsIn([...names]), 4, 'or') || 'a deployment that you add to the CSV'}`;
  for (const [list, what, title] of [
    [WEBHOOKS, 'webhook', undefined],
    [API_SERVICES, 'API service', STAYS_PENDING],
  ] as const) {
    for (const { entry, path } of entriesAt(csv, list)) {
      const { deploymentName: name } = entry;
      if (names.has(name)) continue;
      const label =
        typeof name === 'string' && name
          ? `the CSV has no deployment ${name} to serve this ${what}`
          : `the ${what} names no deployment`;
      yield { title, label, help, path: [...path, 'deploymentName'] };
    }
  }
}

function* forbiddenRules(webhook: Webhook, olm: OlmVersion): Generator<CsvFault> {
  const { group, resources } = PROTECTED[olm];
  for (const { entry, path } of entriesAt(webhook, ['rules'])) {
    const groups = textsIn(entry.apiGroups);
    const what = [
      groups.includes('*') && 'all API groups',
      groups.includes(group) && `OLM's own group, ${group}`,
      groups.includes('admissionregistration.k8s.io') &&
        textsIn(entry.resources).some((resource) => resources.test(resource)) &&
        'webhook configurations',
    ].find(Boolean);
    if (!what) continue;
    const help = 'list the other groups that it needs, or have the operator register this webhook itself';
    yield { label: `OLM lets no webhook intercept ${what}`, help, path: [...path, 'apiGroups'] };
  }
}

/** What the API server refuses of the configuration that OLM makes. */
function* admissionFaults(
  { generateName: name, sideEffects, timeoutSeconds }: Webhook,
  olm: OlmVersion,
): Generator<CsvFault> {
  if (typeof name === 'string') {
    const help = `name it like vwidget.example.com, in at most ${LONGEST_NAME} characters`;
    if (!hasForm(name, SUBDOMAIN) || name.split('.').length < 3)
      yield { label: `${name} is no domain name of three parts or more`, help, path: ['generateName'] };
    else if (olm === 'v0' && name.length > LONGEST_NAME)
      yield { label: `${name} is too long for the label that OLM makes of it`, help, path: ['generateName'] };
  }
  if (sideEffects !== 'None' && sideEffects !== 'NoneOnDryRun') {
    const label = 'the server takes only None and NoneOnDryRun for sideEffects';
    yield { label, help: 'set sideEffects to one of them', path: ['sideEffects'] };
  }
  if (typeof timeoutSeconds === 'number' && (timeoutSeconds < 1 || timeoutSeconds > 30))
    yield { label: 'the server takes 1 to 30 seconds', help: 'set a timeout in that range', path: ['timeoutSeconds'] };
}

function* conversionFaults(
  webhook: Webhook,
  csv: Csv,
  crds: readonly KubeObject[],
  olm: OlmVersion,
): Generator<CsvFault> {
  const others = supportedModes(csv).filter((mode) => mode !== 'AllNamespaces');
  if (others.length > 0) {
    const label = 'a CSV with a conversion webhook may support only AllNamespaces';
    yield { label, help: `set supported: false for ${listed(others)} under spec.installModes`, path: ['type'] };
  }
  const path = ['conversionCRDs'];
  const names = textsIn(webhook.conversionCRDs);
  if (olm === 'v0' && names.length === 0)
    yield { label: 'the conversion webhook names no CRD', help: 'list its CRDs under conversionCRDs', path };
  const owned = new Set(entriesAt(csv, OWNED_CRDS).map(({ entry }) => entry.name));
  for (const [at, name] of names.entries()) {
    const crd = crds.find((each) => nameOf(each) === name);
    if (!owned.has(name)) {
      const help = 'list it under spec.customresourcedefinitions.owned, or take it out here';
      yield { label: `the CSV converts ${name}, and does not own it`, help, path: [...path, at] };
    } else if (crd && (valueAt(crd, ['spec', 'preserveUnknownFields']) ?? crd.apiVersion.endsWith('/v1beta1'))) {
      const help = 'set spec.preserveUnknownFields: false in the CRD';
      yield { label: `${name} preserves unknown fields, so no webhook may convert it`, help, path: [...path, at] };
    }
  }
}

function* faultsOf(webhook: Webhook, csv: Csv, crds: readonly KubeObject[], olm: OlmVersion): Generator<CsvFault> {
  if (olm === 'v0' || webhook.type !== 'ConversionWebhook') yield* forbiddenRules(webhook, olm);
  if (!textsIn(webhook.admissionReviewVersions).some((version) => version === 'v1' || version === 'v1beta1')) {
    const label = 'the webhook accepts no review version that the server sends';
    yield { label, help: 'set admissionReviewVersions: [v1]', path: ['admissionReviewVersions'] };
  }
  if (webhook.type === 'ConversionWebhook') yield* conversionFaults(webhook, csv, crds, olm);
  else if (webhook.type === 'ValidatingAdmissionWebhook' || webhook.type === 'MutatingAdmissionWebhook')
    yield* admissionFaults(webhook, olm);
  else if (olm === 'v0') {
    const help = 'set it to ValidatingAdmissionWebhook, MutatingAdmissionWebhook or ConversionWebhook';
    yield { label: 'OLM knows no such type of webhook', help, path: ['type'] };
  }
}

/** What only v1 asks of conversion webhooks. */
function* v1ConversionFaults(csv: Csv): Generator<CsvFault> {
  const converted = new Set<string>();
  for (const { entry, path } of entriesAt(csv, WEBHOOKS).filter((each) => each.entry.type === 'ConversionWebhook')) {
    if (!hasForm(textsIn([entry.generateName])[0] ?? '', SUBDOMAIN)) {
      const label = 'the conversion webhook has no valid name';
      yield { label, help: `use only ${SUBDOMAIN.characters}`, path: [...path, 'generateName'] };
    }
    for (const name of textsIn(entry.conversionCRDs))
      if (converted.size === converted.add(name).size)
        yield { label: `${name} is converted twice`, help: 'name each CRD once', path: [...path, 'conversionCRDs'] };
  }
}

/** The faults of a CSV's webhooks and API services. */
export function* webhookFaults(csv: Csv, crds: readonly KubeObject[], olm: OlmVersion = 'v0'): Generator<CsvFault> {
  yield* missingDeployments(csv);
  if (olm === 'v1') yield* v1ConversionFaults(csv);
  const names = new Set<string>();
  for (const { entry, path } of entriesAt(csv, WEBHOOKS)) {
    // v1 lets webhooks of different types share a name.
    if (names.size === names.add(JSON.stringify([entry.generateName, olm === 'v1' && entry.type])).size) {
      const label = 'an earlier webhook has the same generateName';
      yield { label, help: 'give each webhook a name of its own', path: [...path, 'generateName'] };
    }
    for (const fault of faultsOf(entry, csv, crds, olm)) yield { ...fault, path: [...path, ...fault.path] };
  }
}
