import { posix } from 'node:path';
import { isDefinition } from '../../../admission/state/cluster-state.js';
import { groupBy } from '../../../core/collections.js';
import type { RuleResult } from '../../../core/finding.js';
import { fileOfManifest, type Manifest, type Place, placeOf } from '../../../core/manifest.js';
import { counted } from '../../../core/phrases.js';
import { valueAt } from '../../../k8s/field-path.js';
import { type KubeObject, nameOf, refOf, titleOf } from '../../../k8s/object.js';
import type { Switches } from '../../../releases/switches.js';
import type { Simulation } from '../../../simulate/simulation.js';
import { saying, WEIGHTS } from '../../logs/log-message.js';
import type { Rule } from '../../rule.js';

/** The groups of the Gateway API, and when the ingress operator's admission policy guards each. */
const GUARDED = new Map<unknown, keyof Switches>([
  ['gateway.networking.k8s.io', 'ownsGatewayCrds'],
  ['gateway.networking.x-k8s.io', 'ownsExperimentalGatewayCrds'],
]);

export const guardOf = (crd: KubeObject): keyof Switches | undefined => GUARDED.get(valueAt(crd, ['spec', 'group']));

const HELP = "leave the Gateway API's CRDs out on OpenShift, which has the standard ones and allows no others";

const groupPlace = (crd: Manifest): Place => placeOf(crd, ['spec', 'group']);

function helpFor({ expanded: { bundle, install }, operands }: Simulation, crd: Manifest): string {
  if (operands.has(crd)) return HELP;
  if (bundle) return `${HELP}; in the CSV, move those that the operator needs from the owned CRDs to nativeAPIs`;
  // Admission comes before the server's "already exists", on which Helm would skip a CRD.
  const folder = fileOfManifest(crd)
    .split('/')
    .findLast((name) => name === 'templates' || name === 'charts');
  const isInCrds = install.type === 'chart' && folder !== 'templates' && /(?:^|\/)crds\//.test(fileOfManifest(crd));
  if (!isInCrds) return HELP;
  const subchart = /^charts\/([^/]+)\/crds\//.exec(posix.relative(install.name, fileOfManifest(crd)))?.[1];
  const without = subchart ? `turn off the subchart ${subchart} if it holds nothing else, or ` : '';
  return `${HELP}; ${without}install with --skip-crds, and apply the chart's other CRDs first`;
}

function resultOf(simulation: Simulation, [first, ...others]: Manifest[]): RuleResult {
  const object = refOf(first!.object);
  const crds = titleOf(object) + (others.length > 0 ? ` and ${counted(others.length, 'more CRD')}` : '');
  const common = {
    place: groupPlace(first!),
    related: others.map((crd) => ({ place: groupPlace(crd), message: `so is ${nameOf(crd.object)}` })),
    object,
  };
  return simulation.release.has.gatewayCrdsHoldUpgrade
    ? {
        ...common,
        severity: 'note',
        title: `${crds} will hold up the cluster's upgrade to 4.19`,
        label: 'this is part of the Gateway API, which OpenShift takes over in 4.19',
        help: 'before the upgrade, an admin must remove the experimental CRDs and acknowledge ack-4.18-gateway-api-management-in-4.19; after it, the install must leave these CRDs out',
      }
    : {
        ...common,
        title: `${crds} cannot be installed`,
        label: "this is part of the Gateway API, whose CRDs only OpenShift's ingress operator may write",
        help: helpFor(simulation, first!),
      };
}

function check(simulation: Simulation): RuleResult[] {
  const { has } = simulation.release;
  const owned = simulation.manifests.filter(({ object }) => {
    const guard = isDefinition(object) && guardOf(object);
    return guard && (has[guard] || has.gatewayCrdsHoldUpgrade);
  });
  // The Gateway API is published as one file. Its groups are kept apart, since they are guarded on different releases.
  const keyOf = (crd: Manifest): string =>
    JSON.stringify([fileOfManifest(crd), valueAt(crd.object, ['spec', 'group'])]);
  return [...groupBy(owned, keyOf).values()].map((crds) => resultOf(simulation, crds));
}

export const ownedCrd: Rule<'platform/owned-crd'> = {
  id: 'platform/owned-crd',
  level: 'error',
  summary: 'The install holds CRDs of the Gateway API, which belong to OpenShift from 4.19.',
  check,
  logs: [
    saying(['Gateway API Custom Resource Definitions are managed by the Ingress Operator'], {
      message:
        "a CRD of the Gateway API was refused: only OpenShift's ingress operator may create, change or delete one",
      help: `${HELP}; for a chart's crds/ folder, that is --skip-crds`,
      subject: 'gateway-api',
      weight: WEIGHTS.refusal,
    }),
  ],
};
