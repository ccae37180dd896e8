import { admit } from '../../../admission/admit.js';
import { isAllowed } from '../../../admission/rbac/authorize.js';
import { uniqueBy } from '../../../core/collections.js';
import { sameValue } from '../../../core/equal.js';
import type { RuleResult } from '../../../core/finding.js';
import { fileOfManifest, type Manifest, placeOf } from '../../../core/manifest.js';
import { listed } from '../../../core/phrases.js';
import { type FixedId, fixedIdsIn } from '../../../k8s/id-fields.js';
import { nameOf, refOf, titleOf } from '../../../k8s/object.js';
import { accountUser, RBAC_GROUP } from '../../../k8s/rbac.js';
import { SCC_RESOURCE } from '../../../k8s/scc.js';
import { workloadKindOf } from '../../../k8s/workload.js';
import { type Account, accountKey } from '../../../simulate/operator.js';
import { PROJECT_ADMIN } from '../../../simulate/people.js';
import { podRequestOf } from '../../../simulate/pods.js';
import { samplesOf, shippedResources } from '../../../simulate/shipped-resources.js';
import type { Simulation } from '../../../simulate/simulation.js';
import type { Rule } from '../../rule.js';

const DEPLOYMENT = { apiVersion: 'apps/v1', kind: 'Deployment' };
const MOST_RELATED = 2;

/** The name of an example that is there to show the setting. */
const SHOWS_THE_SETTING =
  /security[_-]?context|run[_-]?as|fs[_-]?group|non[_-]?root|(?<![a-z])(?:uid|scc|psp)(?![a-z])/i;
/** A key that tells the operator to adapt to OpenShift or to see to an SCC, unless it is switched off. */
const ADAPTS =
  /"(?:\w*open_?shift\w*|\w*scc(?:Name)?|securityContextConstraints?)":(?!false|""|\{"(?:enabled?|create)":false)/i;

/** Which account a pod gets is the operator's affair, so any that would admit it is given the benefit of the doubt. */
function accountsOf({ manifests, workloads, expanded }: Simulation): Account[] {
  const declared = manifests
    .filter(({ object }) => object.kind === 'ServiceAccount')
    .map(({ object }) => ({ namespace: object.metadata.namespace!, name: nameOf(object) }));
  const running = workloads.map(({ ref, account }) => ({ namespace: ref.namespace, name: account }));
  return uniqueBy([{ namespace: expanded.namespace, name: 'default' }, ...running, ...declared], accountKey);
}

function isAdmitted({ state }: Simulation, { origin }: Manifest, { field, id }: FixedId, account: Account): boolean {
  const securityContext = { [field]: field === 'supplementalGroups' ? [id] : id };
  const spec = { serviceAccountName: account.name, securityContext, containers: [{ name: 'main', image: 'main' }] };
  const metadata = { name: 'operand', namespace: account.namespace };
  const object = { ...DEPLOYMENT, metadata, spec: { template: { spec } } };
  const { pod, creator } = podRequestOf({ object, origin }, workloadKindOf(DEPLOYMENT)!, PROJECT_ADMIN);
  return admit(state, { user: creator, operation: 'CREATE', object: pod.object }).allowed;
}

/** By writing an SCC, or by binding a role that it does not hold. One that it may use itself admits the trial pod. */
function mayGrantScc({ state }: Simulation, { namespace, name }: Account): boolean {
  const user = accountUser(namespace, name);
  const may = (verb: string, group: string, resource: string, scope?: string): boolean =>
    isAllowed(state.rbac, { user, verb, group, resource, namespace: scope });
  return (
    ['create', 'update', 'patch'].some((verb) => may(verb, 'security.openshift.io', SCC_RESOURCE)) ||
    may('bind', RBAC_GROUP, 'clusterroles', namespace) ||
    may('escalate', RBAC_GROUP, 'roles', namespace)
  );
}

/** The operand that was built from it has a finding of its own. */
function isInRefusedOperand({ workloads }: Simulation, { field, id }: FixedId): boolean {
  return workloads.some(
    ({ isOperand, answer, pod }) =>
      isOperand &&
      !answer.allowed &&
      fixedIdsIn(pod.object.spec).some((each) => each.field === field && each.id === id),
  );
}

function resultOf(manifest: Manifest, refused: readonly FixedId[]): RuleResult {
  const [first, ...others] = refused as [FixedId, ...FixedId[]];
  const keyOf = ({ path }: FixedId): string => String(path.findLast((step) => typeof step === 'string'));
  const keys = uniqueBy(refused, keyOf).map(keyOf);
  return {
    title: `the pods of ${titleOf(refOf(manifest.object))} are likely to be refused`,
    setting: `${keyOf(first)}: ${first.id}`,
    label: `${first.id} is outside the namespace's range, and the install grants no SCC that allows it`,
    help: `leave ${listed(keys)} unset, so that OpenShift assigns the IDs`,
    edits: keys.map((field) => ({ field })),
    subject: first.field,
    place: placeOf(manifest, first.path),
    related: others
      .slice(0, MOST_RELATED)
      .map((other) => ({ place: placeOf(manifest, other.path), message: `${keyOf(other)}: ${other.id}` })),
    object: { kind: manifest.object.kind, name: nameOf(manifest.object) },
  };
}

interface Faulty {
  manifest: Manifest;
  result: RuleResult;
}

function* faultyResources(simulation: Simulation): Generator<Faulty> {
  for (const manifest of shippedResources(simulation)) {
    const { object } = manifest;
    const ids = fixedIdsIn(object.spec, ['spec']);
    const names = `${fileOfManifest(manifest).split('/').at(-1)} ${nameOf(object)}`;
    if (ids.length === 0 || SHOWS_THE_SETTING.test(names) || ADAPTS.test(JSON.stringify(object.spec))) continue;
    const accounts = accountsOf(simulation);
    if (accounts.some((account) => mayGrantScc(simulation, account))) return;
    const refused = uniqueBy(ids, ({ field, id }) => `${field} ${id}`).filter(
      (fixed) => !accounts.some((account) => isAdmitted(simulation, manifest, fixed, account)),
    );
    const all = ids.filter(({ field, id }) => refused.some((each) => each.field === field && each.id === id));
    if (all.length > 0 && !refused.some((fixed) => isInRefusedOperand(simulation, fixed)))
      yield {
        manifest,
        result: resultOf(
          manifest,
          all.toSorted((a, b) => Number(b.field === 'runAsUser') - Number(a.field === 'runAsUser')),
        ),
      };
  }
}

/** Users start from what a chart renders and from a kind's default sample. One also stands for a fault that most share. */
function isStartingPoint({ manifest }: Faulty, faulty: readonly Faulty[], samples: readonly Manifest[]): boolean {
  const isOfKind = ({ object }: Manifest): boolean => object.kind === manifest.object.kind;
  const ofKind = samples.filter(isOfKind);
  const isDefault = ({ object }: Manifest): boolean => sameValue(object.spec, ofKind[0]!.object.spec);
  if (!ofKind.includes(manifest) || isDefault(manifest)) return true;
  const sharing = faulty.map((each) => each.manifest).filter((each) => ofKind.includes(each));
  return sharing[0] === manifest && sharing.length * 2 > ofKind.length && !sharing.some(isDefault);
}

function noteOn([{ result }, ...others]: readonly [Faulty, ...Faulty[]]): RuleResult {
  if (others.length === 0) return { ...result, severity: 'note' };
  return {
    ...result,
    severity: 'note',
    title: `the pods of ${others.length + 1} special samples are likely to be refused`,
    related: others.map((other) => ({ place: other.result.place!, message: other.result.setting! })),
  };
}

export const operandFixedId: Rule<'operand/fixed-id'> = {
  id: 'operand/fixed-id',
  level: 'warning',
  summary: 'A shipped custom resource fixes an ID that its pods are unlikely to be allowed.',
  isAboutSource: true,
  needsGrant: true,
  *check(simulation) {
    const faulty = [...faultyResources(simulation)];
    const samples = samplesOf(simulation);
    const main = faulty.filter((each) => isStartingPoint(each, faulty, samples));
    yield* main.map(({ result }) => result);
    const [first, ...others] = faulty.filter((each) => !main.includes(each));
    if (first) yield noteOn([first, ...others]);
  },
};
