import { unique } from '../../../core/collections.js';
import type { RuleResult } from '../../../core/finding.js';
import { placeOf } from '../../../core/manifest.js';
import { listed } from '../../../core/phrases.js';
import { nameOf } from '../../../k8s/object.js';
import { type Release, releaseOf } from '../../../releases/release.js';
import { SWITCHES } from '../../../releases/switches.js';
import type { ExpandedInstall } from '../../../simulate/expand.js';
import { perInstall } from '../../../simulate/simulation.js';
import type { Rule } from '../../rule.js';
import { definitionRefusals, fileRefusals } from './contents.js';
import { apiServiceRefusals, dependencyRefusals, modeRefusals } from './features.js';
import type { Refusal } from './refusal.js';
import { webhookRefusals } from './webhooks.js';

function refusalsOf(expanded: ExpandedInstall, release: Release): Refusal[] {
  const csv = expanded.bundle?.csv;
  // Decoding has dropped the fields of the wrong type, which would now seem to be missing.
  if (!csv || expanded.faults.some(({ manifest }) => manifest.origin === csv.origin)) return [];
  if (!release.has.olmV1) {
    const label = `OpenShift has OLM v1 from ${SWITCHES.olmV1[0]}`;
    return [{ subject: 'release', label, help: 'judge this release with --olm v0', place: placeOf(csv, ['kind']) }];
  }
  return [
    ...modeRefusals(csv, expanded, release),
    ...dependencyRefusals(csv, expanded),
    ...apiServiceRefusals(csv),
    ...webhookRefusals(csv, expanded, release),
    ...definitionRefusals(csv, expanded, release),
    ...fileRefusals(expanded, release),
  ];
}

/** It is about all the releases that are judged, so that they share one note. */
const noteOf = perInstall((expanded: ExpandedInstall): RuleResult | undefined => {
  const releases = expanded.settings.releases.map(releaseOf).filter(({ has }) => has.olmV1);
  const refusing = releases
    .map((release) => ({ release, refusals: refusalsOf(expanded, release).filter(({ isAlsoInV0 }) => !isAlsoInV0) }))
    .filter(({ refusals }) => refusals.length > 0);
  const refusals = refusing.toReversed().flatMap((each) => each.refusals);
  if (!refusals[0]) return undefined;
  const where = refusing.length < releases.length ? ` on ${listed(refusing.map(({ release }) => release.name))}` : '';
  return {
    severity: 'note',
    title: `OLM v1 would refuse the bundle${where}`,
    label: `it has ${listed(unique(refusals.map(({ subject }) => subject)))}`,
    help: 'this does not matter to a Subscription; --olm v1 gives each reason',
    place: refusals[0].place,
  };
});

export const v1Unsupported: Rule<'olm/v1-unsupported'> = {
  id: 'olm/v1-unsupported',
  level: 'error',
  summary: 'OLM v1 refuses the bundle. Without --olm v1, it is one note.',
  isSameInEveryMode: true,
  *check({ expanded, release }) {
    if (!expanded.bundle) return;
    const object = { kind: expanded.bundle.csv.object.kind, name: nameOf(expanded.bundle.csv.object) };
    if (expanded.settings.olm !== 'v1') {
      const note = noteOf(expanded);
      if (note) yield { ...note, object };
      return;
    }
    for (const { severity, label, help, subject, place, related } of refusalsOf(expanded, release))
      yield { severity, title: 'OLM v1 refuses the bundle', label, help, subject, place, related, object };
  },
};
