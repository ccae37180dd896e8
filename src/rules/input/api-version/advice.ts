import { placeOf } from '../../../core/manifest.js';
import { groupOf } from '../../../k8s/object.js';
import { discoveredKinds } from '../../../releases/discovery.js';
import { firstReleaseOn } from '../../../releases/names.js';
import { groupedVersionOf, type KubernetesApi, kubernetesApis } from '../../../releases/resources.js';
import { writtenValue } from '../../../simulate/as-written.js';
import type { Simulation } from '../../../simulate/simulation.js';
import { stepsToStable } from './migrations.js';
import type { Rewrite } from './step.js';
import type { Unserved } from './unserved.js';

export interface Advice {
  help: string;
  /** Set if writing this API version, and making the rewrites, keeps the object's meaning. */
  evident?: string;
  rewrites?: Rewrite[];
}

const WITHOUT_POLICY =
  'remove it, since SCCs decide what pods may do on OpenShift; a chart often has a value that leaves it out';

const isStable = (apiVersion: string): boolean => /\bv\d+$/.test(apiVersion);

/** The same on every release that it holds for, so that those share one finding. */
export function labelOf({ manifest: { object }, written, isEarly }: Unserved): string {
  const lack = `the server has no ${object.kind} in ${object.apiVersion}`;
  if (!written) return lack;
  if (!written.served) return `${lack}, which is off by default wherever it exists`;
  const { first, last } = written.served;
  return isEarly ? `${lack} before ${firstReleaseOn(first)}` : `${lack} after ${firstReleaseOn(last)}`;
}

function withoutReplacement({ release }: Simulation, { manifest: { object }, versions }: Unserved): string {
  if (object.kind === 'PodSecurityPolicy') return WITHOUT_POLICY;
  const coming = versions.find(({ served }) => served && served.first > release.kubernetesMinor);
  return coming?.served
    ? `leave it out on this release; OpenShift serves it from ${firstReleaseOn(coming.served.first)}, in ${coming.apiVersion}`
    : 'leave it out, since this release does not have the kind at all';
}

export function adviceFor(simulation: Simulation, unserved: Unserved): Advice {
  const { manifest, written, isEarly, replacement } = unserved;
  const { object } = manifest;
  if (!replacement) return { help: withoutReplacement(simulation, unserved) };
  const write = `write apiVersion: ${replacement}`;
  if (!written) {
    // These kinds only ever had one set of fields. The fields of others may be those of any version.
    const isSlip = replacement === 'v1' || replacement === groupedVersionOf(object.kind);
    return { help: write, evident: isSlip && !groupOf(object.apiVersion).includes('.') ? replacement : undefined };
  }
  if (isEarly || !isStable(replacement))
    return { help: `${write} for this release, and compare its fields; later ones may need another version` };

  // A rewrite copies values, so it takes them as written, and never from what a program rendered.
  const { isRendered } = manifest.origin.document;
  const spec = isRendered ? undefined : writtenValue(simulation, placeOf(manifest, ['spec']));
  const steps = stepsToStable(spec ? { ...object, spec } : object);
  const isServed = (name: string): boolean =>
    discoveredKinds(name).some(({ apiVersion, kind }) => apiVersion === replacement && kind === object.kind);
  const lacking = simulation.expanded.settings.releases.findLast((name) => !isServed(name));
  const help = [
    write,
    ...steps.map((step) => step.help),
    ...(lacking ? [`${lacking} lacks that version, and needs its own manifest`] : []),
  ];
  const isEvident = !lacking && steps.every(({ rewrites }) => spec && rewrites);
  return {
    help: help.join('; '),
    evident: isEvident ? replacement : undefined,
    rewrites: steps.flatMap(({ rewrites = [] }) => rewrites),
  };
}

/** For a message in a log, which tells neither the release nor the object's fields. */
export function helpWithoutRelease({ apiVersion, kind, served }: KubernetesApi): string {
  if (kind === 'PodSecurityPolicy') return WITHOUT_POLICY;
  if (served?.first && isStable(apiVersion))
    return `OpenShift serves it from ${firstReleaseOn(served.first)}; before that, use an older version or leave it out`;
  if (isStable(apiVersion)) return 'every release serves it, so see whether the client can read the list of APIs';
  const stable = kubernetesApis().find((each) => each.kind === kind && each.group !== '' && isStable(each.apiVersion));
  return stable
    ? `write apiVersion: ${stable.apiVersion}; sccout check says what else must change`
    : 'leave it out, since OpenShift does not turn this API on';
}
