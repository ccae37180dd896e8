import { ensure, unique } from '../../../core/collections.js';
import type { Change } from '../../../core/diff.js';
import { placeOf } from '../../../core/manifest.js';
import { rankOf } from '../../../reach/search.js';
import { type AuditedSimulation, auditSimulation } from '../../../reach/simulation-audit.js';
import type { Release } from '../../../releases/release.js';
import { INSTALL_MODES, type InstallMode } from '../../../simulate/olm/install-modes.js';
import type { Simulation } from '../../../simulate/simulation.js';
import { crdChanges } from '../crds/crd-changes.js';
import type { DraftChange } from './change.js';
import { relocationOf } from './counterparts.js';
import { permissionChanges } from './permissions.js';
import { sccChanges } from './sccs.js';
import { workloadChanges } from './workloads.js';

export type MergedChange = DraftChange & Pick<Change, 'releases' | 'installModes'>;

const modesOf = (simulations: readonly Simulation[]): InstallMode[] =>
  unique(simulations.flatMap(({ scenario }) => scenario.mode ?? []));
const releasesOf = (simulations: readonly Simulation[]): string[] =>
  unique(simulations.map(({ release }) => release.name));
const widthOf = ({ scenario: { mode } }: Simulation): number => INSTALL_MODES.indexOf(mode ?? 'AllNamespaces');

/** The old simulation in the same mode; for a new mode, the next wider one or else the widest. */
function baselineOf<S extends Simulation>(simulation: Simulation, old: readonly S[]): S | undefined {
  const modes = old.filter(({ release }) => release === simulation.release).sort((a, b) => widthOf(a) - widthOf(b));
  return modes.find((each) => widthOf(each) >= widthOf(simulation)) ?? modes.at(-1);
}

function verdictChanges(
  { verdict: from, unbound }: AuditedSimulation,
  { verdict: to }: AuditedSimulation,
): DraftChange[] {
  const grows = rankOf(to) > rankOf(from) && to !== 'not bound';
  const message = `is "${to}", and was "${from}"${unbound && from !== 'not bound' ? ' once bound' : ''}`;
  return from === to ? [] : [{ type: 'verdict-changed', grows, subject: 'the audit verdict', message, from, to }];
}

function compareSimulations(before: AuditedSimulation, after: AuditedSimulation): DraftChange[] {
  const move = relocationOf(before, after);
  const moved: DraftChange[] = move
    ? [
        {
          type: 'renamed',
          grows: false,
          subject: `namespace ${move.to}`,
          message: `takes the place of ${move.from}`,
          ...move,
        },
      ]
    : [];
  return [
    ...verdictChanges(before, after),
    ...permissionChanges(before, after, move),
    ...workloadChanges(before, after, move),
    ...sccChanges(before, after),
    ...moved,
  ];
}

function modeChanges(old: readonly Simulation[], now: readonly Simulation[]): DraftChange[] {
  const only = (simulations: readonly Simulation[], others: readonly Simulation[]): Simulation[] =>
    modesOf(others).length === 0
      ? []
      : simulations.filter(
          ({ scenario: { mode }, release }) =>
            mode && release === simulations[0]?.release && !modesOf(others).includes(mode),
        );
  const change = (
    { scenario, expanded: { bundle } }: Simulation,
    type: DraftChange['type'],
    message: string,
  ): DraftChange => {
    const index = bundle?.csv.object.spec?.installModes?.findIndex((each) => each.type === scenario.mode) ?? 0;
    const place = bundle && placeOf(bundle.csv, ['spec', 'installModes', index]);
    return { type, grows: false, subject: `${scenario.mode} mode`, message, place };
  };
  return [
    ...only(now, old).map((simulation) =>
      change(simulation, 'mode-added', `is new, and is compared with ${baselineOf(simulation, old)?.scenario.mode}`),
    ),
    ...only(old, now).map((simulation) => change(simulation, 'mode-removed', 'is no longer supported')),
  ];
}

/** What changes between two versions of one install, with one entry for what several modes or releases have alike. */
export function compareInstalls(
  old: readonly Simulation[],
  now: readonly Simulation[],
  ownNamespaces: readonly string[],
): MergedChange[] {
  const audited = old.map((simulation) => auditSimulation(simulation, ownNamespaces));
  const merged = new Map<string, { change: DraftChange; simulations: Simulation[] }>();
  const ofCrds = new Map<Release, DraftChange[]>();
  for (const simulation of now) {
    const before = baselineOf(simulation, audited);
    if (!before) continue;
    for (const change of [
      ...ensure(ofCrds, simulation.release, () => crdChanges(before, simulation)),
      ...compareSimulations(before, auditSimulation(simulation, ownNamespaces)),
    ]) {
      const key = JSON.stringify([change.type, change.subject, change.message, change.place?.document.offset]);
      ensure(merged, key, () => ({ change, simulations: [] })).simulations.push(simulation);
    }
  }
  return [
    ...modeChanges(old, now),
    ...[...merged.values()].map(({ change, simulations }) => ({
      ...change,
      ...(releasesOf(simulations).length < releasesOf(now).length && { releases: releasesOf(simulations) }),
      ...(modesOf(simulations).length < modesOf(now).length && { installModes: modesOf(simulations) }),
    })),
  ];
}
