import { affectsAdmission } from '../admission/state/cluster-state.js';
import type { InputError, Install, Operands } from '../core/install.js';
import type { Manifest, Place } from '../core/manifest.js';
import { decode } from '../k8s/decode.js';
import { groupOf, type KubeObject, nameOf } from '../k8s/object.js';
import { RBAC_KINDS } from '../k8s/rbac.js';
import { SCC_KIND } from '../k8s/scc.js';
import { templateOf, WORKLOAD_KINDS, workloadKindOf } from '../k8s/workload.js';
import { releaseOf } from '../releases/release.js';
import { enforcedByBindings, isPolicy, processPolicy } from './acm/policies.js';
import { syncedOf } from './helm/sync-phases.js';
import { withCurrentApi, withOlmApi } from './legacy-kinds.js';
import { type Csv, decodeCsv, defaultModes, isCsv, suggestedNamespace } from './olm/csv.js';
import { deploymentsOf, withOlmAdditions } from './olm/deployments.js';
import type { InstallMode } from './olm/install-modes.js';
import { type LeftOut, leftOutOf } from './olm/left-out.js';
import { accountsOf } from './olm/permissions.js';
import { withSubscriptionConfig } from './olm/subscription.js';
import { DEFAULT_NAMESPACE, type Settings } from './settings.js';
import type { InputFault } from './simulation.js';
import { isTemplate, processTemplate } from './templates.js';
import type { UnjudgedObject } from './unjudged.js';

/** An install's objects, expanded and decoded: all that is the same in every install mode. */
export interface ExpandedInstall {
  install: Install;
  settings: Settings;
  /** Where objects without a namespace go. */
  namespace: string;
  /** Set on a trial in another namespace: where the install really goes. */
  movedFrom?: string;
  manifests: Manifest[];
  operands: Manifest[];
  operandProblems: InputError[];
  assumptions: string[];
  bundle?: { csv: Manifest<Csv>; modes: InstallMode[] };
  /** What a bundle holds and OLM does not install. It is not among `manifests`. */
  leftOut: LeftOut[];
  faults: InputFault[];
  /** The ACM policy that creates an object, by that object's `origin`. */
  policyOf: Map<Place, Manifest>;
  /** What its policies hold, and is not among `manifests`. */
  unjudged: UnjudgedObject[];
  /** The parameters that its Templates and operands take. */
  parameters: string[];
  /** What `cached` has worked out, for this and for its simulations. */
  cache: WeakMap<object, Map<unknown, { answer: unknown }>>;
}

const WELL_KNOWN_KINDS = new Set([...WORKLOAD_KINDS.map(({ kind }) => kind), ...RBAC_KINDS, 'ServiceAccount']);

/** Whether an object bears on any verdict. The rest of an install is only counted. */
export function isJudged(object: KubeObject): boolean {
  return (
    affectsAdmission(object) ||
    workloadKindOf(object) !== undefined ||
    isSccOfAnyVersion(object) ||
    hasWrongGroup(object)
  );
}

/** A well-known kind under `v1` or `app/v1`, say. It is no custom resource, since the group of one has a dot. */
function hasWrongGroup({ apiVersion, kind }: KubeObject): boolean {
  return WELL_KNOWN_KINDS.has(kind) && !groupOf(apiVersion).includes('.');
}

/** Charts written for OpenShift 3 give SCCs the API version `v1`. */
export function isSccOfAnyVersion({ kind }: KubeObject): boolean {
  return kind === SCC_KIND;
}

function missingField(object: KubeObject): string[] | undefined {
  const template = workloadKindOf(object)?.template;
  if (isJudged(object) && !nameOf(object)) return ['metadata', 'name'];
  return template && !templateOf(object)?.spec.containers?.length
    ? [...template.map(String), 'spec', 'containers']
    : undefined;
}

/** Drops a malformed workload or SCC. Other objects stay, so that one mistake does not fail their dependants. */
function decoded(manifest: Manifest, faults: InputFault[]): Manifest[] {
  const { object, wrongTypes } = decode(manifest.object);
  for (const field of wrongTypes) faults.push({ type: 'wrong-type', manifest, field });
  if (wrongTypes.length > 0 && (workloadKindOf(object) || isSccOfAnyVersion(object))) return [];
  const path = missingField(object);
  if (path && wrongTypes.length === 0) faults.push({ type: 'missing-field', manifest, path });
  return path ? [] : [{ ...manifest, object }];
}

function addBundle(expanded: ExpandedInstall, written: Manifest): void {
  const { settings, manifests, faults } = expanded;
  const { csv, faults: csvFaults } = decodeCsv(written);
  faults.push(...csvFaults);
  const modes = settings.installMode ? [settings.installMode] : defaultModes(csv.object, settings.olm);
  expanded.bundle = { csv, modes };

  const suggested = suggestedNamespace(csv);
  if (suggested && (settings.namespace ?? nameOf(suggested.object)) === nameOf(suggested.object)) {
    expanded.namespace = nameOf(suggested.object);
    manifests.push(...decoded(suggested, faults));
  }
  const shipped = new Set(
    manifests.filter(({ object }) => object.kind === 'ServiceAccount').map(({ object }) => nameOf(object)),
  );
  manifests.push(...accountsOf(csv).filter(({ object }) => !shipped.has(nameOf(object))));
  const configured = deploymentsOf(csv).map((each) => withSubscriptionConfig(each, settings.subscription));
  for (const deployment of configured.flatMap((manifest) => decoded(manifest, faults)))
    manifests.push(withOlmAdditions(deployment, csv, settings.olm));
}

function addPolicies(expanded: ExpandedInstall, policies: readonly Manifest[]): void {
  const overridden = enforcedByBindings(expanded.manifests);
  const release = releaseOf(expanded.settings.releases.at(-1)!);
  for (const policy of policies) {
    const { manifests, unjudged } = processPolicy(policy, overridden, release);
    for (const entry of unjudged) expanded.unjudged.push(entry);
    for (const manifest of manifests) {
      expanded.policyOf.set(manifest.origin, policy);
      expanded.manifests.push(...decoded(withCurrentApi(manifest, false), expanded.faults));
    }
  }
}

function addOperands(expanded: ExpandedInstall, { manifests, problems, parameters, assumptions }: Operands): void {
  expanded.operands = manifests.flatMap((manifest) => decoded(withCurrentApi(manifest, false), expanded.faults));
  expanded.operandProblems = problems;
  expanded.assumptions = assumptions;
  expanded.parameters.push(...parameters);
}

/** `given` is the rendering to take, where an install has several. */
export function expandInstall(install: Install, settings: Settings, given = install.manifests): ExpandedInstall {
  const expanded: ExpandedInstall = {
    install,
    settings,
    namespace: settings.namespace ?? DEFAULT_NAMESPACE,
    manifests: [],
    operands: [],
    operandProblems: [],
    assumptions: [],
    leftOut: leftOutOf(install, given, settings.olm === 'v1'),
    faults: [],
    policyOf: new Map(),
    unjudged: [],
    parameters: [],
    cache: new WeakMap(),
  };
  const dropped = new Set(expanded.leftOut.flatMap(({ manifest, isKept }) => (isKept ? [] : manifest)));
  const installed = syncedOf(install, given, expanded.namespace).filter((manifest) => !dropped.has(manifest));
  const csv = install.type === 'bundle' ? installed.find(({ object }) => isCsv(object)) : undefined;
  const policies: Manifest[] = [];
  for (const written of installed) {
    if (written === csv) continue;
    const manifest = csv && settings.olm !== 'v1' ? withOlmApi(written) : written;
    const processed = isTemplate(manifest.object) ? processTemplate(manifest, settings.params) : undefined;
    expanded.faults.push(...(processed?.faults ?? []));
    expanded.parameters.push(...(processed?.parameters ?? []));
    for (const each of processed?.manifests ?? [manifest])
      if (isPolicy(each.object)) policies.push(each);
      else expanded.manifests.push(...decoded(withCurrentApi(each, processed !== undefined), expanded.faults));
  }
  if (policies.length > 0) addPolicies(expanded, policies);
  if (csv) addBundle(expanded, csv);
  if (settings.operandsIn) addOperands(expanded, settings.operandsIn(expanded.namespace));
  return expanded;
}
