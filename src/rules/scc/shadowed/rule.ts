import { removeField, setField } from '../../../core/edit.js';
import { titleOf } from '../../../k8s/object.js';
import { REQUIRED_SCC_ANNOTATION, SCC_KIND } from '../../../k8s/scc.js';
import { placeOfAccess } from '../../../simulate/scc-grants.js';
import { type Shadowing, shadowingOf } from '../../../simulate/shadowing.js';
import type { Simulation } from '../../../simulate/simulation.js';
import { forWorkload } from '../../fixing/fix-candidate.js';
import { pin } from '../../fixing/pod-edits.js';
import type { Rule } from '../../rule.js';
import { accountPlace, podPlace } from '../../workload-words.js';
import { isDefaultScc } from '../default-sccs.js';

function whyFirst({ winner, loser }: Shadowing): string {
  if (winner.priority > loser.priority) return 'has the higher priority';
  return winner.score < loser.score ? 'is stricter at the same priority' : 'comes first by name';
}

function howToInsist(simulation: Simulation, { winner, loser, refusedProfile }: Shadowing): string {
  if (loser.outcome === 'refuses') return 'remove the seccomp profile';
  const reorder = simulation.release.has.requiredScc
    ? `annotate the pod template ${REQUIRED_SCC_ANNOTATION}: ${loser.name}`
    : isDefaultScc(simulation, loser.name)
      ? `grant a copy of it with a priority above ${winner.priority}`
      : `give ${loser.name} a priority above ${winner.priority}`;
  return refusedProfile ? `remove the seccomp profile and ${reorder}` : reorder;
}

const forShadowed = forWorkload(function* ({ simulation, simulations, workload }) {
  const shadowing = shadowingOf(simulation, workload);
  if (!shadowing) return;
  const { winner, loser, refusedProfile } = shadowing;
  const { name } = loser;
  const profile = refusedProfile?.includes('seccompProfile')
    ? refusedProfile.slice(0, refusedProfile.indexOf('seccompProfile') + 1)
    : refusedProfile;
  if (profile && workload.isOperand) return;
  const unblock = profile ? [removeField(workload.pod, profile)] : [];
  const first = profile ? `remove the seccomp profile, which ${name} refuses, and ` : '';
  const written = !isDefaultScc(simulation, name) && simulation.manifestOf({ kind: SCC_KIND, name });
  const priority = winner.priority + 1;
  const raising = `give the SCC ${name} the priority ${priority}`;

  if (!workload.isOperand && simulations.every(({ release }) => release.has.requiredScc)) {
    const notes = written ? [`another way: ${raising}, which can also capture other pods that may use it`] : [];
    yield {
      summary: `${first}pin it to the SCC ${name}`,
      edits: [...unblock, pin(workload, name)],
      widensAccess: false,
      notes,
    };
  }
  if (written)
    yield {
      summary: first + raising,
      edits: [...unblock, setField(written, ['priority'], priority)],
      widensAccess: false,
    };
  else if (profile)
    yield { summary: `remove the seccomp profile, which ${name} refuses`, edits: unblock, widensAccess: false };
});

export const shadowed: Rule<'scc/shadowed'> = {
  id: 'scc/shadowed',
  level: 'warning',
  summary: 'An SCC is granted to the account, yet a stricter one wins and assigns the UID.',
  *check(simulation) {
    for (const workload of simulation.workloads) {
      const shadowing = shadowingOf(simulation, workload);
      if (!shadowing) continue;
      const { winner, loser, access, uid, refusedProfile } = shadowing;
      const grant = placeOfAccess({ manifestOf: simulation.originOf }, loser.name, access);
      const why = refusedProfile
        ? `${loser.name} refuses its seccomp profile and ${winner.name} does not`
        : `${winner.name} ${whyFirst(shadowing)} and admits the pod`;
      yield {
        title: `${titleOf(workload.ref)} runs under ${winner.name}, not ${loser.name}`,
        label: `${why}, so it runs as UID ${uid}, not as its image's user`,
        help: `if it needs ${loser.name}, ${howToInsist(simulation, shadowing)}; if not, set runAsNonRoot: true and drop the grant`,
        subject: loser.name,
        place: refusedProfile ? podPlace(workload, refusedProfile) : accountPlace(workload),
        related: grant && [{ place: grant, message: `${loser.name} is granted here` }],
        object: workload.ref,
      };
    }
  },
  fix: { stage: 'selection', candidates: forShadowed, isBatched: true },
};
