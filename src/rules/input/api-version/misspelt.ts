import { groupBy, memoize } from '../../../core/collections.js';
import type { RuleResult } from '../../../core/finding.js';
import { type Manifest, placeOf } from '../../../core/manifest.js';
import { listed } from '../../../core/phrases.js';
import { refOf, titleOf } from '../../../k8s/object.js';
import { RBAC_API_VERSION } from '../../../k8s/rbac.js';
import type { Release } from '../../../releases/release.js';
import type { Simulation } from '../../../simulate/simulation.js';
import { isBuiltIn, PLACEHOLDER } from './unserved.js';

/**
 * All their kinds bear on verdicts, and no CustomResourceDefinition adds any. Other versions hold more than resources,
 * as `v1` does kubeconfigs, so there only near misses count.
 */
const CLOSED_VERSIONS = new Set(['apps/v1', 'batch/v1', RBAC_API_VERSION]);
/** The kinds of `v1` that bear on verdicts. */
const CORE_KINDS = new Set(['Pod', 'ReplicationController', 'ServiceAccount', 'Namespace']);

const resourcesByVersion = memoize(({ resources }: Release) => groupBy(resources.values(), (each) => each.apiVersion));

const lettersOf = (kind: string): string =>
  kind
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/[^a-z]/g, '');

/** With a slip in its kind, an object would pass for one that bears on no verdict. */
export function misspeltKind(
  { release, state, refused }: Simulation,
  manifest: Manifest,
  onlyJudged: boolean,
): RuleResult[] {
  const { object } = manifest;
  const { apiVersion, kind } = object;
  const isClosed = CLOSED_VERSIONS.has(apiVersion);
  if (state.kinds.find(object) || refused.has(manifest) || PLACEHOLDER.test(kind) || isBuiltIn(object)) return [];
  const kinds = (resourcesByVersion(release).get(apiVersion) ?? []).map((each) => each.kind);
  const meant = kinds.find((each) => lettersOf(each) === lettersOf(kind));
  if (!isClosed && (!meant || (onlyJudged && !CORE_KINDS.has(meant)))) return [];
  return [
    {
      title: `${titleOf(refOf(object))} is refused`,
      label: `the server has no ${kind} in ${apiVersion}`,
      help: meant ? `write kind: ${meant}` : `write one of ${listed(kinds, kinds.length, 'or')}`,
      subject: 'kind',
      place: placeOf(manifest, ['kind']),
      object: refOf(object),
    },
  ];
}
