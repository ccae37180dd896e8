import type { RuleResult } from '../../../core/finding.js';
import { placeOf } from '../../../core/manifest.js';
import { clipped } from '../../../core/phrases.js';
import { nameOf } from '../../../k8s/object.js';
import { compareReleases } from '../../../releases/names.js';
import type { Rule } from '../../rule.js';
import { isPlaceholder, tolerantVersion } from '../versions.js';
import { annotationPlace, type Declared, declaredInCsv, declaredLimits, PROPERTY } from './declared.js';

type Words = Omit<RuleResult, 'object'>;

const EXAMPLE = `'[{"type": "${PROPERTY}", "value": "4.18"}]'`;
const BLOCKS_ALL = 'the operator blocks every minor upgrade of the cluster';

/** OLM takes the two for one release. */
const normalised = (release: string): string => (release === '4.23' ? '5.0' : release);

function blockage([first, second]: readonly Declared[], release: string, isV1: boolean): Words | undefined {
  if (!first) return undefined;
  const { json, place, isYamlNumber } = first;
  if (second) {
    return {
      severity: 'error',
      title: BLOCKS_ALL,
      label: `OLM allows one ${PROPERTY}, and the bundle gives ${clipped(json, 40)} and ${clipped(second.json, 40)}`,
      help: 'keep one of them',
      place,
      related: [{ place: second.place, message: 'the other is here' }],
    };
  }
  const text = json.replace(/^"|"$/g, '');
  if (json !== text && isPlaceholder(text)) return undefined;
  const version = tolerantVersion(text);
  // For OLM v1, not even v4.18 or 4.18.0 will do.
  if (!version?.isWhole || (isV1 && !/^\d+\.\d+$/.test(text))) {
    const label = `${PROPERTY} must be a major and a minor version, not ${clipped(json, 40)}`;
    return { severity: 'error', title: BLOCKS_ALL, label, help: 'write it like "4.18", in quotes', place };
  }
  const newest = version.majorMinor;
  if (compareReleases(normalised(newest), normalised(release)) > 0) return undefined;
  const mayHaveLostZero = isYamlNumber && /^4\.[123]$/.test(newest);
  return {
    title: 'the operator blocks the next minor upgrade of the cluster',
    label: `its ${PROPERTY} is ${newest}`,
    help: mayHaveLostZero
      ? `put the version in quotes, since YAML reads ${newest}0 as ${newest}`
      : 'upgrade the operator before the cluster; as its author, raise or remove the limit once it runs on later releases',
    place,
  };
}

export const blocksUpgrade: Rule<'olm/blocks-upgrade'> = {
  id: 'olm/blocks-upgrade',
  level: 'warning',
  summary: "A bundle's olm.maxOpenShiftVersion keeps the cluster from upgrading, or cannot be read.",
  isVerdict: true,
  isSameInEveryMode: true,
  *check({ expanded, release }) {
    const csv = expanded.bundle?.csv;
    if (!csv || !release.has.olmHoldsUpgrades) return;
    const common = { subject: PROPERTY, object: { kind: csv.object.kind, name: nameOf(csv.object) } };
    const inCsv = declaredInCsv(csv);
    if (!inCsv) {
      yield {
        ...common,
        title: `OLM never sees this ${PROPERTY}`,
        label: 'olm.properties is no JSON list, so opm passes over it',
        help: `write it as ${EXAMPLE}`,
        place: annotationPlace(csv),
      };
    }
    const limits = declaredLimits(expanded, inCsv ?? []);
    if (inCsv && limits.length === 0 && csv.object.metadata.annotations?.[PROPERTY] !== undefined) {
      yield {
        ...common,
        title: `OLM never sees this ${PROPERTY}`,
        label: 'it is a property of the bundle, and means nothing as an annotation of its own',
        help: `write the annotation olm.properties as ${EXAMPLE}`,
        place: placeOf(csv, ['metadata', 'annotations', PROPERTY]),
      };
    }
    const words = blockage(limits, release.name, expanded.settings.olm === 'v1');
    if (words) yield { ...common, ...words };
  },
};
