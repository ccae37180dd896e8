import { CSI_PROFILE_LABEL, type CsiTrace } from '../../../admission/csi-volumes.js';
import { isLevel } from '../../../admission/pod-security/policy.js';
import { placeOf } from '../../../core/manifest.js';
import { shellWord } from '../../../core/phrases.js';
import { titleOf } from '../../../k8s/object.js';
import { pattern, refusedObject, workloadName } from '../../logs/context.js';
import { type LogMessage, WEIGHTS } from '../../logs/log-message.js';
import type { Rule } from '../../rule.js';
import { podPlace, refusedTitle } from '../../workload-words.js';

function driverState({ driver, driverExists, profile }: CsiTrace): string {
  if (!driverExists)
    return `CSIDriver ${driver} is not in the input, and without a profile label it counts as privileged`;
  if (profile === undefined) return `CSIDriver ${driver} has no profile label, so it counts as privileged`;
  return `CSIDriver ${driver} has the profile ${profile}${isLevel(profile) ? '' : ', which is no Pod Security level'}`;
}

const inlineVolume: LogMessage = {
  phrases: ['uses an inline volume provided by CSIDriver'],
  read(context) {
    const [driver, mode] = context.take(
      pattern(`^([\\w.-]+?)and namespace [\\w-]+? has a pod security (enforce|warn)`),
    );
    const name = driver ?? context.wordsAfter(80).trim().split(' ')[0] ?? '';
    return {
      severity: mode === 'warn' ? 'note' : 'error',
      message: `the CSIDriver ${name} has a profile above the namespace's Pod Security level, so its inline volumes ${mode === 'warn' ? 'draw a warning' : 'are refused'}`,
      help: `if the driver is safe for any tenant: oc label csidriver ${shellWord(name)} ${CSI_PROFILE_LABEL}=restricted; or use a claim`,
      subject: name,
      about: workloadName(refusedObject(context).name),
      weight: mode === 'warn' ? WEIGHTS.aside : WEIGHTS.refusal,
    };
  },
};

export const csiInlineVolume: Rule<'csi/inline-volume'> = {
  id: 'csi/inline-volume',
  level: 'error',
  summary: "An inline volume's CSI driver has a profile above the namespace's Pod Security level.",
  isVerdict: true,
  *check(simulation) {
    for (const workload of simulation.workloads) {
      const { answer, ref } = workload;
      const volume = answer.trace.csiVolumes.find(({ mode }) => mode === (answer.allowed ? 'warn' : 'enforce'));
      if (!volume) continue;
      const named = { kind: 'CSIDriver', name: volume.driver };
      const driver = simulation.originOf(named) ?? simulation.expanded.settings.cluster?.manifestOf(named);
      const refusal = driver ? refusedTitle(workload) : `${titleOf(ref)} may be refused`;
      const labelling = `${CSI_PROFILE_LABEL}: ${volume.namespaceLevel}`;
      yield {
        severity: answer.allowed ? 'note' : driver ? 'error' : 'warning',
        title: answer.allowed ? `${titleOf(ref)} draws a warning for its inline volume` : refusal,
        label: `${driverState(volume)}; the namespace is at ${volume.namespaceLevel}`,
        help: driver
          ? `if the driver is safe at that level, label the CSIDriver ${labelling}; or use a PersistentVolumeClaim`
          : `check that the cluster's CSIDriver has the label ${labelling}, and add it to the input`,
        subject: volume.driver,
        serverMessage: answer.allowed ? answer.warnings.at(-1) : answer.message,
        place: podPlace(workload, volume.path),
        related: driver && [
          { place: placeOf(driver, ['metadata', 'labels', CSI_PROFILE_LABEL]), message: 'the driver' },
        ],
        object: ref,
      };
    }
  },
  logs: [inlineVolume],
};
