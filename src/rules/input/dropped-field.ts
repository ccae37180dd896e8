import type { Scene } from '../../judge/scene.js';
import { containerContext } from '../../model/api-shapes/container.js';
import { podContext } from '../../model/api-shapes/pod.js';
import { type FieldPath, formatPath, startsWith } from '../../model/field-path.js';
import type { Observation } from '../../model/finding.js';
import { placeOf } from '../../model/manifest.js';
import { refOf, titleOf } from '../../model/object.js';
import { isScc } from '../../model/scc.js';
import { templatePathOf } from '../../model/workload.js';
import type { Rule } from '../rule.js';
import { misfitsIn } from './misfits.js';

interface Holder {
  name: string;
  fields: readonly string[];
  /** Set if `fields` holds only those that bear on admission, so that a field that is not among them may be sound. */
  isPartial?: true;
}

const words = (text: string): string[] => text.trim().split(/\s+/);

const POD: Holder = {
  name: "the pod's spec",
  fields: words('securityContext serviceAccountName serviceAccount hostNetwork hostPID hostIPC hostUsers'),
  isPartial: true,
};
const CONTAINER: Holder = { name: 'a container', fields: ['securityContext'], isPartial: true };
const POD_CONTEXT: Holder = { name: "the pod's securityContext", fields: Object.keys(podContext) };
const CONTAINER_CONTEXT: Holder = { name: "a container's securityContext", fields: Object.keys(containerContext) };
const IN_PODS = [CONTAINER_CONTEXT, POD_CONTEXT, POD, CONTAINER];
const SCC: Holder = {
  name: 'an SCC',
  fields: words(`apiVersion kind metadata priority users groups runAsUser seLinuxContext fsGroup supplementalGroups
    allowPrivilegedContainer allowPrivilegeEscalation defaultAllowPrivilegeEscalation readOnlyRootFilesystem
    allowHostDirVolumePlugin allowHostNetwork allowHostPorts allowHostPID allowHostIPC userNamespaceLevel volumes
    allowedFlexVolumes allowedCapabilities defaultAddCapabilities requiredDropCapabilities seccompProfiles
    allowedUnsafeSysctls forbiddenSysctls`),
};

/** `podSecurityContext`, `security_context`, `securtyContext` */
const LIKE_CONTEXT = /sec\w{2,6}[_-]?cont|^security$/i;

type Words = Pick<Observation, 'label' | 'help' | 'subject'>;

function homeOf(key: string, holders: readonly Holder[]): string | undefined {
  if (key === 'securityContext' && holders.includes(POD)) return `${POD.name} or ${CONTAINER.name}`;
  return holders.find(({ fields }) => fields.includes(key))?.name;
}

function wordsFor(key: string, holder: Holder, others: readonly Holder[]): Words | undefined {
  const spelt =
    holder.fields.find((field) => field.toLowerCase() === key.toLowerCase()) ??
    (LIKE_CONTEXT.test(key) ? holder.fields.find((field) => field === 'securityContext') : undefined);
  const home = homeOf(LIKE_CONTEXT.test(key) ? 'securityContext' : key, others);
  if (holder.isPartial && !spelt && !home) return undefined;
  const help = spelt ? `write ${spelt}` : home ? `move it to ${home}, or remove it` : 'correct its name, or remove it';
  return { label: `${holder.name} has no field ${key}`, help, subject: key };
}

/** `at` leads from the workload to a map, and `template` to its pod. */
function holderAt(at: FieldPath, template: FieldPath, kind: string): Holder {
  const inSpec = startsWith(at, [...template, 'spec']) ? at.slice(template.length + 1) : undefined;
  const isInContainer = /containers$/i.test(String(inSpec?.[0]));
  const [first, ...deeper] = inSpec?.slice(isInContainer ? 2 : 0) ?? [];
  if (inSpec && first === undefined) return isInContainer ? CONTAINER : POD;
  if (first === 'securityContext' && deeper.length === 0) return isInContainer ? CONTAINER_CONTEXT : POD_CONTEXT;
  const name = inSpec ? formatPath(at.slice(at.findLastIndex((step) => typeof step === 'string'))) : formatPath(at);
  return { name: name || `a ${kind}`, fields: [], ...(first !== 'securityContext' && { isPartial: true }) };
}

function* inWorkloads(scene: Scene): Generator<Observation> {
  const unlistedIn = new Map(misfitsIn(scene).map(({ manifest, unlisted }) => [manifest.object, unlisted]));
  for (const { manifest, ref } of scene.workloads) {
    const template = templatePathOf(manifest.object) ?? [];
    for (const path of unlistedIn.get(manifest.object) ?? []) {
      const said = wordsFor(String(path.at(-1)), holderAt(path.slice(0, -1), template, ref.kind), IN_PODS);
      const title = `a setting of ${titleOf(ref)} has no effect`;
      if (said) yield { ...said, title, place: placeOf(manifest, path), object: ref };
    }
  }
}

function* inSccs({ manifests }: Scene): Generator<Observation> {
  for (const manifest of manifests.filter(({ object }) => isScc(object))) {
    const object = refOf(manifest.object);
    for (const key of Object.keys(manifest.object)) {
      const said = !SCC.fields.includes(key) && wordsFor(key, SCC, []);
      const title = `a setting of the SCC ${object.name} has no effect`;
      if (said) yield { ...said, title, place: placeOf(manifest, [key]), object };
    }
  }
}

export const droppedField: Rule = {
  name: 'input/dropped-field',
  level: 'warning',
  summary: 'A security setting is misspelt or misplaced, so the server would drop it.',
  isSameInEveryMode: true,
  observe: (scene) => [...inWorkloads(scene), ...inSccs(scene)],
};
