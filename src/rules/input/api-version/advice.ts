import { groupOf } from '../../../k8s/object.js';
import { firstReleaseOn } from '../../../releases/names.js';
import { releaseOf } from '../../../releases/release.js';
import { groupedVersionOf, resourceKey } from '../../../releases/resources.js';
import type { Simulation } from '../../../simulate/simulation.js';
import { stepsToStable } from './migrations.js';
import type { Unserved } from './unserved.js';

export interface Advice {
  help: string;
  /** Set if writing this API version is all that it takes, and keeps the object's meaning. */
  evident?: string;
}

const isStable = (apiVersion: string): boolean => /\bv\d+$/.test(apiVersion);

/** The same on every release that it holds for, so that those share one finding. */
export function labelOf({ release }: Simulation, { manifest: { object }, written }: Unserved): string {
  const lack = `the server has no ${object.kind} in ${object.apiVersion}`;
  if (!written) return lack;
  if (!written.served) return `${lack}, which is off by default wherever it exists`;
  const { first, last } = written.served;
  return release.kubernetesMinor < first
    ? `${lack} before ${firstReleaseOn(first)}`
    : `${lack} after ${firstReleaseOn(last)}`;
}

function withoutReplacement({ release }: Simulation, { manifest: { object }, versions }: Unserved): string {
  if (object.kind === 'PodSecurityPolicy')
    return 'remove it, since SCCs decide what pods may do on OpenShift; a chart often has a value that leaves it out';
  const coming = versions.find(({ served }) => served && served.first > release.kubernetesMinor);
  return coming?.served
    ? `leave it out on this release; OpenShift serves it from ${firstReleaseOn(coming.served.first)}, in ${coming.apiVersion}`
    : 'leave it out, since this release does not have the kind at all';
}

export function adviceFor(simulation: Simulation, unserved: Unserved): Advice {
  const { manifest, written, replacement } = unserved;
  const { object } = manifest;
  if (!replacement) return { help: withoutReplacement(simulation, unserved) };
  const write = `write apiVersion: ${replacement}`;
  if (!written) {
    // These kinds only ever had one set of fields. The fields of others may be those of any version.
    const isSlip = replacement === 'v1' || replacement === groupedVersionOf(object.kind);
    return { help: write, evident: isSlip && !groupOf(object.apiVersion).includes('.') ? replacement : undefined };
  }
  const isEarly = simulation.release.kubernetesMinor < (written.served?.first ?? 0);
  if (isEarly || !isStable(replacement))
    return { help: `${write} for this release, and compare its fields; later ones may need another version` };

  const steps = stepsToStable(object);
  const key = resourceKey({ apiVersion: replacement, kind: object.kind });
  const lacking = simulation.expanded.settings.releases.findLast((name) => !releaseOf(name).resources.has(key));
  const help = [write, ...steps, ...(lacking ? [`${lacking} lacks that version, and needs its own manifest`] : [])];
  return { help: help.join('; '), evident: help.length === 1 ? replacement : undefined };
}
