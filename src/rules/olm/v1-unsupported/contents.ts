import { posix } from 'node:path';
import { uniqueBy } from '../../../core/collections.js';
import { fileOfManifest, type Manifest, placeOf } from '../../../core/manifest.js';
import { valueAt } from '../../../k8s/field-path.js';
import { hasForm, nameOf, SUBDOMAIN } from '../../../k8s/object.js';
import { SCC_KIND } from '../../../k8s/scc.js';
import type { Release } from '../../../releases/release.js';
import { type Switches, SWITCHES } from '../../../releases/switches.js';
import type { ExpandedInstall } from '../../../simulate/expand.js';
import { type Csv, STRATEGY_PATH } from '../../../simulate/olm/csv.js';
import { BUNDLE_KINDS } from '../../../simulate/olm/left-out.js';
import { type Refusal, repeated } from './refusal.js';

/** v1 takes v0's kinds but for Subscriptions, and these from a release of its own. */
const LATE_KINDS = new Map<string, keyof Switches>([
  ['ConsolePlugin', 'olmV1TakesPluginsAndPolicies'],
  ['NetworkPolicy', 'olmV1TakesPluginsAndPolicies'],
  ['PodMonitor', 'olmV1TakesPodMonitors'],
]);
const PACKAGE_PATH = ['annotations', 'operators.operatorframework.io.bundle.package.v1'];

const startOf = (file: string): Refusal['place'] => ({
  document: { file, text: '', offset: 0, line: 1, column: 1 },
  path: [],
});

/** Only a folder that is laid out as a bundle is sure to reach OLM as it is. */
export function* fileRefusals({ install }: ExpandedInstall, { has }: Release): Generator<Refusal> {
  const { bundleFiles, bundleMetadata, manifests } = install;
  if (!bundleFiles) return;
  for (const manifest of manifests) {
    const { kind } = manifest.object;
    const [late, inV0] = [LATE_KINDS.get(kind), BUNDLE_KINDS.get(kind)];
    // scc/invalid has the advice for an SCC.
    if (late ? has[late] : kind === SCC_KIND || (BUNDLE_KINDS.has(kind) && kind !== 'Subscription')) continue;
    yield {
      subject: `the ${kind} ${nameOf(manifest.object)}`,
      label: late
        ? `a bundle may hold a ${kind} only from OpenShift ${SWITCHES[late][0]}`
        : `a bundle may hold no ${kind}`,
      help: 'remove it from the bundle, and have the operator create it when it starts',
      place: placeOf(manifest, ['kind']),
      isAlsoInV0: !BUNDLE_KINDS.has(kind) || (inV0 && !has[inV0]),
    };
  }
  const unreadable = [...bundleFiles.odd].filter(([, oddity]) => oddity === 'in-subfolder' || oddity === 'no-kind');
  for (const [file, oddity] of uniqueBy(unreadable, ([name, each]) =>
    each === 'no-kind' ? name : posix.dirname(name),
  )) {
    const isNested = oddity === 'in-subfolder';
    yield {
      subject: isNested ? `the folder ${posix.basename(posix.dirname(file))}` : `the file ${posix.basename(file)}`,
      label: isNested ? 'manifests/ may hold no folder' : 'every document in manifests/ needs a kind',
      help: isNested ? 'move its files up into manifests/, or out of the bundle' : 'add its kind, or remove the file',
      place: startOf(file),
      isAlsoInV0: isNested,
    };
  }
  for (const file of bundleFiles.strays ?? []) {
    const [label, help] = ['every file in manifests/ must hold objects alone', 'move it out of manifests/'];
    yield { subject: `the file ${posix.basename(file)}`, label, help, place: startOf(file) };
  }
  if (has.olmV1Validates && bundleMetadata && !valueAt(bundleMetadata.value, PACKAGE_PATH)) {
    const help = `name the package in the annotation ${PACKAGE_PATH[1]}`;
    const { origin: place } = bundleMetadata;
    yield { subject: 'no package name', label: 'the bundle names no package', help, place, isAlsoInV0: true };
  }
}

export function* definitionRefusals(
  csv: Manifest<Csv>,
  { install }: ExpandedInstall,
  { has }: Release,
): Generator<Refusal> {
  const deployments = csv.object.spec?.install?.spec?.deployments ?? [];
  const nameAt = (index: number): Refusal['place'] => placeOf(csv, [...STRATEGY_PATH, 'deployments', index, 'name']);
  // Where no validator looks at the name, the server refuses it.
  for (const [index, { name }] of deployments.entries())
    if (name && !hasForm(name, SUBDOMAIN)) {
      const [label, help] = [`${name} is no valid name`, `use only ${SUBDOMAIN.characters}`];
      yield { subject: `the deployment ${name}`, label, help, place: nameAt(index), isAlsoInV0: true };
    }
  if (!has.olmV1Validates) return;
  for (const [index, { name }] of repeated(deployments, (each) => each.name)) {
    const [label, help] = [`two deployments are named ${name}`, 'give each deployment a name of its own'];
    yield { subject: `the deployment ${name} twice`, label, help, place: nameAt(index) };
  }
  if (!install.bundleFiles) return;
  const crds = install.manifests.filter(({ object }) => object.kind === 'CustomResourceDefinition');
  for (const [, crd] of repeated(crds, ({ object }) => nameOf(object))) {
    const first = crds.find(({ object }) => nameOf(object) === nameOf(crd.object))!;
    yield {
      subject: `the CRD ${nameOf(crd.object)} twice`,
      label: `${posix.basename(fileOfManifest(first))} has this CRD too`,
      help: 'keep one of them',
      place: placeOf(crd, ['metadata', 'name']),
    };
  }
  if (install.bundleFiles.hasUnread) return;
  const names = new Set(crds.map(({ object }) => nameOf(object)));
  for (const [index, { name }] of (csv.object.spec?.customresourcedefinitions?.owned ?? []).entries()) {
    if (!name || names.size === names.add(name).size) continue;
    yield {
      subject: `no CRD ${name}`,
      label: `the CSV owns ${name}, and the bundle has no such CRD`,
      help: 'add the CRD to manifests/',
      place: placeOf(csv, ['spec', 'customresourcedefinitions', 'owned', index, 'name']),
      isAlsoInV0: true,
    };
  }
}
