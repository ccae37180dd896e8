// What OLM v0 does not install of the objects that a bundle holds.
import { groupBy } from '../../core/collections.js';
import type { Install } from '../../core/install.js';
import { fileOfManifest, type Manifest } from '../../core/manifest.js';
import { valueAt } from '../../k8s/field-path.js';
import { RBAC_KINDS } from '../../k8s/rbac.js';
import { SCC_KIND } from '../../k8s/scc.js';
import type { Switches } from '../../releases/switches.js';
import { valueOf } from '../../yaml/read.js';
import { isCsv } from './csv.js';

const ALWAYS = [
  ...RBAC_KINDS,
  ...'ClusterServiceVersion CustomResourceDefinition Subscription Secret ConfigMap Service ServiceAccount'.split(' '),
  ...'PrometheusRule ServiceMonitor PodDisruptionBudget PriorityClass VerticalPodAutoscaler ConsoleYAMLSample'.split(
    ' ',
  ),
];

/** The kinds that an InstallPlan creates, each with the switch that it needs, if any. OLM does not look at the group. */
export const BUNDLE_KINDS: ReadonlyMap<string, keyof Switches | undefined> = new Map<
  string,
  keyof Switches | undefined
>([
  ...ALWAYS.map((kind): [string, undefined] => [kind, undefined]),
  ['ConsoleQuickStart', 'olmInstallsConsoleKinds'],
  ['ConsoleCLIDownload', 'olmInstallsConsoleKinds'],
  ['ConsoleLink', 'olmInstallsConsoleKinds'],
  ['NetworkPolicy', 'olmInstallsNetworkPolicies'],
  ['ConsolePlugin', 'olmInstallsConsolePlugins'],
]);

export interface LeftOut {
  manifest: Manifest;
  why: 'unread' | 'in-list' | 'unsupported-kind' | 'other-csv';
  /** Set on the only CSV, which is judged all the same. */
  isKept: boolean;
}

/** The kind of the document that an object was written in, which for an item is that of its list. */
export function documentKindOf({ origin, object }: Manifest): string {
  return origin.path.length > 0 ? String(valueAt(valueOf(origin.document), ['kind'])) : object.kind;
}

/** Only a folder that is laid out as a bundle is sure to reach OLM as it is. */
export function leftOutOf({ bundleFiles }: Install, manifests: readonly Manifest[], isV1: boolean): LeftOut[] {
  if (!bundleFiles) return [];
  const reasons = new Map<Manifest, LeftOut['why']>();
  for (const [file, own] of isV1 ? [] : groupBy(manifests, fileOfManifest)) {
    const oddity = bundleFiles.odd.get(file);
    for (const manifest of own) {
      const { object, origin } = manifest;
      const isLater = oddity === 'several-documents' && origin.document !== own[0]?.origin.document;
      if (isLater || oddity === 'in-subfolder' || oddity === 'empty-start') reasons.set(manifest, 'unread');
      else if (origin.path[0] === 'items') reasons.set(manifest, 'in-list');
      // An SCC stays, since the simulation never installs it and the rules on SCCs have advice for it.
      else if (!BUNDLE_KINDS.has(object.kind) && object.kind !== SCC_KIND) reasons.set(manifest, 'unsupported-kind');
    }
  }
  // Nothing could be judged without a CSV, so one stays wherever it was written.
  const csvs = manifests.filter(({ object }) => isCsv(object));
  const kept = csvs.find((csv) => !reasons.has(csv)) ?? csvs[0];
  for (const csv of csvs) if (csv !== kept && !reasons.has(csv)) reasons.set(csv, 'other-csv');
  return [...reasons].map(([manifest, why]) => ({ manifest, why, isKept: manifest === kept }));
}
