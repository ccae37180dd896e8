import { MAX_UNPACKED_BYTES } from '../../../core/bundle.js';
import type { RuleResult } from '../../../core/finding.js';
import { fileOfManifest, type Manifest, placeOf } from '../../../core/manifest.js';
import { formatPath } from '../../../k8s/field-path.js';
import { nameOf } from '../../../k8s/object.js';
import type { Simulation } from '../../../simulate/simulation.js';
import type { Rule } from '../../rule.js';
import { unjudgedFor } from '../left-out.js';
import { csvFieldFaults } from './csv-fields.js';
import { ownedCrdFaults } from './owned-crds.js';
import { webhookFaults } from './webhooks.js';

/** Go's gzip and Node's differ by less than this share. */
const GZIP_DOUBT = 0.03;

const refTo = ({ object }: Manifest): RuleResult['object'] => ({ kind: object.kind, name: nameOf(object) });

function* csvCount({ expanded: { install, bundle, leftOut } }: Simulation): Generator<RuleResult> {
  if (!bundle && install.bundleFiles && install.bundleMetadata) {
    yield {
      title: 'opm takes the bundle into no catalogue',
      label: 'manifests/ holds no ClusterServiceVersion',
      help: 'add the CSV; operator-sdk generate bundle writes one',
      place: install.bundleMetadata.origin,
    };
  }
  for (const { manifest } of leftOut.filter(({ why }) => why === 'other-csv')) {
    yield {
      title: 'the bundle has more than one CSV',
      label: 'opm lists the first, which was judged, and OLM installs the last',
      help: 'keep one in manifests/, and give each version a bundle of its own',
      subject: fileOfManifest(manifest).split('/').at(-1),
      place: placeOf(manifest, ['kind']),
      related: bundle && [{ place: placeOf(bundle.csv, ['kind']), message: 'the first is here' }],
      object: refTo(manifest),
    };
  }
}

function* size({ expanded: { install }, release }: Simulation, csv: Manifest): Generator<RuleResult> {
  const isCompressed = release.has.olmCompressesBundles;
  const bytes = install.bundleFiles?.unpackedBytes?.(isCompressed) ?? 0;
  const doubt = isCompressed ? GZIP_DOUBT * MAX_UNPACKED_BYTES : 0;
  if (bytes <= MAX_UNPACKED_BYTES - doubt) return;
  const isSure = bytes > MAX_UNPACKED_BYTES + doubt;
  yield {
    severity: isSure ? 'error' : 'warning',
    title: isSure ? 'OLM cannot unpack the bundle' : 'the bundle is at the limit of what OLM can unpack',
    label: `its manifests take ${isCompressed ? 'about ' : ''}${Math.ceil(bytes / 1024)} KiB${isCompressed ? ' as gzip in base64' : ''}, and a ConfigMap holds 1024`,
    help: "shorten the descriptions in its CRDs, as controller-gen's crd:maxDescLen does, or drop their old versions",
    subject: 'size',
    place: placeOf(csv, ['kind']),
    object: refTo(csv),
  };
}

export const invalidBundle: Rule<'olm/invalid-bundle'> = {
  id: 'olm/invalid-bundle',
  level: 'error',
  summary: 'A bundle cannot be put into a catalogue or unpacked, or its CSV cannot succeed.',
  isVerdict: true,
  isSameInEveryMode: true,
  *check(simulation) {
    yield* csvCount(simulation);
    const { install, bundle, manifests, settings, faults } = simulation.expanded;
    if (!bundle || settings.olm === 'v1') return;
    const { csv } = bundle;
    yield* size(simulation, csv);
    // Decoding has dropped the fields of the wrong type, which would now seem to be missing.
    if (faults.some(({ manifest }) => manifest.origin === csv.origin)) return;

    const { bundleFiles } = install;
    const crds = manifests.map(({ object }) => object).filter(({ kind }) => kind === 'CustomResourceDefinition');
    const hasUnread =
      !bundleFiles ||
      bundleFiles.hasUnread ||
      faults.some(({ manifest }) => manifest.object.kind === 'CustomResourceDefinition');
    for (const { title = 'OLM fails the CSV', path, ...words } of [
      ...ownedCrdFaults(csv.object, crds, hasUnread),
      ...webhookFaults(csv.object, crds),
      // A CSV on its own may be a base that a generator completes.
      ...(bundleFiles ? csvFieldFaults(csv.object) : []),
    ])
      yield { title, ...words, subject: formatPath(path), place: placeOf(csv, path), object: refTo(csv) };
  },
  unjudgedRights: (simulation) =>
    unjudgedFor(simulation, ['other-csv'], {
      reason: 'the bundle has another CSV, which was judged in its place',
      help: 'keep one CSV in manifests/',
    }),
};
