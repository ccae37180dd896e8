import { type Contents, contentsOf, grantsRights, heldByDocument } from '../core/contents.js';
import { indirectKindOf } from '../core/indirect-kinds.js';
import type { Manifest } from '../core/manifest.js';
import { objectKey } from '../k8s/object.js';
import { unjudgedOfAddOn } from './add-ons/unjudged.js';
import { isJudged } from './expand.js';
import { pendingInjectors } from './injectors.js';
import { isJudgedAsSample } from './shipped-resources.js';
import type { Simulation } from './simulation.js';

export interface UnjudgedObject extends Contents {
  manifest: Manifest;
  rule?: string;
  /** All that it stands for; unset if a change to it shows without that. */
  content?: unknown;
}

function contentsOfItems({ object }: Manifest): Contents | undefined {
  const holds = heldByDocument(object.items);
  return holds && { holds, reason: 'kubectl takes it for a list, and applies its items', help: 'make it kind: List' };
}

/** The objects that get no verdict, and yet may bring pods or rights to the cluster. */
export function unjudgedObjects(simulation: Simulation): UnjudgedObject[] {
  const objects = simulation.manifests.flatMap((manifest): UnjudgedObject | UnjudgedObject[] => {
    const ofAddOn = unjudgedOfAddOn(simulation, manifest);
    if (ofAddOn) return ofAddOn;
    const contents = isJudged(manifest.object) ? contentsOfItems(manifest) : contentsOf(manifest.object);
    if (contents?.holds === 'pods' && isJudgedAsSample(simulation, manifest)) return [];
    const { followed } = simulation.expanded.settings;
    const name = followed && indirectKindOf(manifest.object) ? objectKey(manifest.object) : '';
    const inFile = `${manifest.origin.document.file} ${name}`;
    const key = followed?.has(inFile) ? inFile : name;
    if (followed?.has(key) && !followed.get(key)) return [];
    return contents ? { ...contents, ...followed?.get(key), manifest, content: manifest.object } : [];
  });
  return [...objects, ...simulation.expanded.unjudged];
}

/** The workloads whose verdict leaves out the containers that a webhook will add. */
export function awaitedSidecars(simulation: Simulation): UnjudgedObject[] {
  return simulation.workloads.flatMap((workload) =>
    pendingInjectors(simulation, workload).map(({ name, help }): UnjudgedObject => ({
      manifest: workload.manifest,
      holds: 'pods',
      reason: `${name} will inject a sidecar, which the SCC must admit too`,
      help: `${help}; to have it judged, check a pod that has the sidecar`,
    })),
  );
}

/** RBAC objects and SCCs in an API version that the release does not serve. Another cluster may serve it. */
export function unservedGrants({ refused }: Simulation): UnjudgedObject[] {
  return [...refused]
    .filter(([{ object }, { trace }]) => grantsRights(object) && trace.refusal?.type === 'unknown-kind')
    .map(([manifest]): UnjudgedObject => ({
      manifest,
      holds: 'rights',
      reason: `the release does not serve it in ${manifest.object.apiVersion}`,
      help: 'correct its apiVersion',
      content: manifest.object,
    }));
}
