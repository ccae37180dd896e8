// What an install that the cluster already has has left there.
import { affectsAdmission, isDefinition } from '../../admission/state/cluster-state.js';
import type { InputError, Install } from '../../core/install.js';
import { keepTrace, type Manifest, type Place, placeOf } from '../../core/manifest.js';
import type { UnjudgedDraft } from '../../core/unjudged.js';
import { writtenAt } from '../../inputs/editing/written-at.js';
import { refOf, titleOf } from '../../k8s/object.js';
import { expandInstall, isSccOfAnyVersion } from '../../simulate/expand.js';
import { GLOBAL_OPERATORS } from '../../simulate/olm/subscription.js';
import { DEFAULT_NAMESPACE, type Settings } from '../../simulate/settings.js';
import { simulate } from '../../simulate/simulate.js';
import type { Simulation } from '../../simulate/simulation.js';
import { unjudgedObjects } from '../../simulate/unjudged.js';
import { mergeFindings } from './merge-findings.js';
import { asDeployed } from './as-deployed.js';

export interface Installed {
  manifests: Manifest[];
  problems: InputError[];
  /** What may give rights, and does not count. */
  unjudged: UnjudgedDraft[];
}

/** Where the console puts a bundle: in its suggested namespace, or else with the other operators that serve all. */
function asInConsole(install: Install, settings: Settings): Settings {
  const { bundle, namespace } = expandInstall(install, { ...settings, namespace: undefined });
  const installMode = bundle?.modes.find((mode) => mode === 'AllNamespaces');
  const fallback = installMode ? GLOBAL_OPERATORS : settings.namespace;
  return { ...settings, installMode, namespace: namespace === DEFAULT_NAMESPACE ? fallback : namespace };
}

async function positionOf(place: Place): Promise<Pick<InputError, 'file' | 'line' | 'column'>> {
  const source = place.document.isRendered ? (await place.document.trace?.([place]))?.[0] : writtenAt(place);
  const { file, line, column } = source?.position ?? { file: place.document.file };
  return { file, line, column };
}

/** The objects that would bear on a verdict, and that no such cluster can have. */
function unstored({ manifests, manifestOf }: Simulation): Manifest[] {
  return manifests.filter(
    ({ object }) =>
      (affectsAdmission(object) || isSccOfAnyVersion(object)) && !isDefinition(object) && !manifestOf(refOf(object)),
  );
}

/** The faults that keep an object from counting. Whatever else is wrong with it is not this run's business. */
async function problemsIn(simulation: Simulation): Promise<InputError[]> {
  const problems: InputError[] = [];
  for (const draft of mergeFindings([simulation], (rule) => (rule.leavesUnjudged ? rule.check : undefined))) {
    const { severity, place, title, label, help } = draft;
    if (severity === 'error') problems.push({ ...(await positionOf(place)), title, message: label, help });
  }
  for (const manifest of unstored(simulation))
    problems.push({
      ...(await positionOf(placeOf(manifest, ['kind']))),
      title: `${titleOf(refOf(manifest.object))} of --with does not count`,
      message: simulation.refused.has(manifest)
        ? `OpenShift ${simulation.release.name} would refuse to store it`
        : 'OLM does not install it from a bundle',
      help: '"sccout check" on that path says what is wrong',
    });
  return problems;
}

/**
 * Installs it by itself on the newest release. Unless it `hasOwnNamespace`, its objects without one are left to go
 * where those of the judged install go.
 */
export async function installed(install: Install, given: Settings, hasOwnNamespace: boolean): Promise<Installed> {
  const settings =
    install.type === 'bundle' && !hasOwnNamespace ? asInConsole(install, given) : asDeployed(install, given);
  const expanded = expandInstall(install, settings);
  const simulation = simulate(expanded, { release: settings.releases.at(-1)!, mode: expanded.bundle?.modes[0] }, []);
  for (const manifest of install.manifests) keepTrace(manifest, install.trace);
  const dropped = new Set(expanded.bundle ? unstored(simulation) : []);
  const hidden = unjudgedObjects(simulation).map(({ manifest: { object, origin }, holds, reason, help }) => {
    const { file, line, isRendered } = origin.document;
    return { object: refOf(object), file, line: isRendered ? undefined : line, holds, reason, help };
  });
  return {
    manifests:
      expanded.bundle || hasOwnNamespace || install.deployed?.namespace
        ? simulation.manifests.filter((each) => !dropped.has(each))
        : expanded.manifests,
    problems: await problemsIn(simulation),
    unjudged: [...(install.unjudged ?? []), ...hidden],
  };
}
