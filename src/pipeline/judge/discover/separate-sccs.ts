import { uniqueBy } from '../../../core/collections.js';
import { fileOfManifest, type Manifest } from '../../../core/manifest.js';
import type { Project } from '../../../inputs/discovery/project.js';
import { ShippedObjects } from '../../../inputs/operands/shipped.js';
import { decode } from '../../../k8s/decode.js';
import { nameOf } from '../../../k8s/object.js';
import { accountUsername, isRole, parseAccountUsername } from '../../../k8s/rbac.js';
import { isScc, SCC_KIND, SCC_RESOURCE } from '../../../k8s/scc.js';
import { refusedPodsIn } from '../../../simulate/go/pods.js';
import type { Finder } from './finder.js';

/**
 * OLM installs no SCC, so projects ship the one for their operands in a file that an admin applies. It counts if a role
 * names it, or if it names an operand's account, in whichever namespace.
 */
export const separateSccsFinder: Finder = {
  async find({ distinctSimulations }, project: Project) {
    const simulation = distinctSimulations.at(-1)!;
    const { expanded, manifests, workloads, state } = simulation;
    const written = workloads.filter(({ isOperand }) => isOperand);
    if (!expanded.settings.source && written.every(({ answer }) => answer.allowed)) return undefined;
    const shipped = await (await project.once(ShippedObjects.of)).written(SCC_KIND);
    // This comes first, since working out the pods that Go source builds is slow, and an audit needs them only here.
    if (shipped.length === 0) return undefined;
    const operands = [...written, ...refusedPodsIn(simulation).map(({ workload }) => workload)];
    if (operands.every(({ answer }) => answer.allowed)) return undefined;
    const named = manifests
      .flatMap(({ object }) => (isRole(object) ? (object.rules ?? []) : []))
      .flatMap(({ resources, resourceNames = [] }) => (resources?.includes(SCC_RESOURCE) ? resourceNames : []));
    const fitting = shipped.flatMap((manifest): Manifest[] => {
      const { object, wrongTypes } = decode(manifest.object);
      if (wrongTypes.length > 0 || !isScc(object) || state.sccs.get(nameOf(object))) return [];
      const accounts = new Set(object.users?.map((user) => parseAccountUsername(user)?.name));
      const users = operands
        .filter(({ account }) => accounts.has(account))
        .map(({ ref, account }) => accountUsername(ref.namespace, account));
      if (users.length === 0 && !named.includes(nameOf(object))) return [];
      return [{ ...manifest, object: { ...object, users: [...(object.users ?? []), ...users] } }];
    });
    // Of several by one name, the variants have the longer file names.
    const prerequisites = uniqueBy(
      fitting.toSorted((a, b) => fileOfManifest(a).length - fileOfManifest(b).length),
      ({ object }) => nameOf(object),
    );
    const existing = [...(expanded.settings.existing ?? []), ...prerequisites];
    const used = prerequisites.map((each) => `the SCC of ${fileOfManifest(each)} (which an admin must apply)`);
    return used.length > 0 ? { used, settings: { existing } } : undefined;
  },
};
