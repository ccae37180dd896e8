import { type Place, placeOf } from '../../../core/manifest.js';
import { valueAt } from '../../../k8s/field-path.js';
import { refOf } from '../../../k8s/object.js';
import { compareReleases } from '../../../releases/names.js';
import type { Release } from '../../../releases/release.js';
import type { ExpandedInstall } from '../../../simulate/expand.js';
import type { Rule } from '../../rule.js';

interface Limit {
  declared: string;
  excludes: (release: Release) => boolean;
  place: Place;
}

const VERSIONS_PATH = ['annotations', 'com.redhat.openshift.versions'];

/** `v4.12` and the older list form mean "and later", `=v4.12` means only that one, and `v4.12-v4.16` a range. */
function versionsLimit({ install: { bundleMetadata } }: ExpandedInstall): Limit | undefined {
  const text = valueAt(bundleMetadata?.value, VERSIONS_PATH);
  const [first, second] = (typeof text === 'string' && text.match(/\d+\.\d+/g)) || [];
  if (!bundleMetadata || typeof text !== 'string' || !first) return undefined;
  const last = text.trim().startsWith('=') ? first : text.includes('-') ? second : undefined;
  return {
    declared: `OpenShift ${first}${last ? (last === first ? ' only' : ` to ${last}`) : ' and later'}`,
    excludes: ({ name }) => compareReleases(name, first) < 0 || compareReleases(name, last ?? name) > 0,
    place: { document: bundleMetadata.origin.document, path: [...bundleMetadata.origin.path, ...VERSIONS_PATH] },
  };
}

function kubernetesLimit({ csv }: NonNullable<ExpandedInstall['bundle']>): Limit | undefined {
  const oldest = csv.object.spec?.minKubeVersion;
  const minor = typeof oldest === 'string' ? /^v?1\.(\d+)/.exec(oldest)?.[1] : undefined;
  if (minor === undefined) return undefined;
  return {
    declared: `Kubernetes 1.${minor} and later`,
    excludes: ({ kubernetesMinor }) => kubernetesMinor < Number(minor),
    place: placeOf(csv, ['spec', 'minKubeVersion']),
  };
}

/** The first of a bundle's declarations that keeps it from being offered on the release. */
export function excludingLimit(expanded: ExpandedInstall, release: Release): Limit | undefined {
  const limits = expanded.bundle ? [versionsLimit(expanded), kubernetesLimit(expanded.bundle)] : [];
  return limits.find((limit) => limit?.excludes(release));
}

export const bundleRelease: Rule<'input/bundle-release'> = {
  id: 'input/bundle-release',
  level: 'note',
  summary: 'The release is outside those that the bundle declares.',
  isVerdict: true,
  *check({ expanded, release }) {
    const limit = excludingLimit(expanded, release);
    if (!expanded.bundle || !limit) return;
    yield {
      title: 'the bundle is not offered',
      label: `it declares ${limit.declared}`,
      help: 'choose a release that it declares with --openshift, or widen what it declares',
      place: limit.place,
      object: refOf({ ...expanded.bundle.csv.object, metadata: { name: expanded.bundle.csv.object.metadata.name } }),
    };
  },
};
