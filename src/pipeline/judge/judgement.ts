import { ensure } from '../../core/collections.js';
import type { DraftFinding } from '../../core/finding.js';
import type { Unresolved } from '../../core/go.js';
import { type InputError, type Install, OTHER_NAMESPACE } from '../../core/install.js';
import type { Manifest } from '../../core/manifest.js';
import type { InstallSummary, WorkloadVerdict } from '../../core/report.js';
import { UID_RANGE_ANNOTATION } from '../../k8s/namespace.js';
import { refKey } from '../../k8s/object.js';
import { addOnAssumptions } from '../../simulate/add-ons/judge.js';
import { type ExpandedInstall, expandInstall, isJudged } from '../../simulate/expand.js';
import { unresolvedIn } from '../../simulate/go/denials.js';
import { programsOf, sourceAssumptions } from '../../simulate/go/programs.js';
import { alikeModesOf, inAlikeMode, modesAreAlike } from '../../simulate/olm/modes-alike.js';
import { PROJECT_ADMIN } from '../../simulate/people.js';
import { imageAssumptions } from '../../simulate/processes.js';
import type { Settings } from '../../simulate/settings.js';
import { simulate } from '../../simulate/simulate.js';
import type { JudgedWorkload, Simulation } from '../../simulate/simulation.js';
import { workloadCreatorsOf } from '../../simulate/workload-creators.js';
import { asDeployed } from './as-deployed.js';
import { mergeFindings } from './merge-findings.js';

export interface Row {
  verdict: WorkloadVerdict;
  simulation: Simulation;
  workload: JudgedWorkload;
}

export interface Judgement {
  /** The install as expanded for the newest release. */
  expanded: ExpandedInstall;
  readonly simulations: Simulation[];
  /** As `simulations`, without the install modes of which `check` has nothing else to say. */
  distinctSimulations: Simulation[];
  rows: Row[];
  workloads: WorkloadVerdict[];
  readonly findings: DraftFinding[];
  summary: InstallSummary;
  /** Operands that could not be read. */
  problems: InputError[];
  assumptions: string[];
  /** The requests of the Go source that were not judged. */
  unresolved: Unresolved[];
  /** The parameters that the install takes. */
  parameters: string[];
  /** Whether it holds anything that bears on a verdict. */
  hasSubstance: boolean;
}

/** One row for each workload and release. Where install modes disagree, the refusal shows. */
function rowsOf(simulations: readonly Simulation[]): Row[] {
  const rows = new Map<string, Row>();
  const add = (key: string, row: Row): void => {
    if (ensure(rows, key, () => row).verdict.admitted && !row.verdict.admitted) rows.set(key, row);
  };
  for (const simulation of simulations) {
    for (const [position, workload] of simulation.workloads.entries()) {
      const { ref, account, answer, scc = null, isOperand } = workload;
      const where = { install: simulation.expanded.install.name, release: simulation.release.name };
      const verdict = {
        ...where,
        ...ref,
        serviceAccount: account,
        admitted: answer.allowed,
        scc,
        ...(isOperand && { operand: true as const }),
      };
      const row = { verdict, simulation, workload };
      const key = `${where.release} ${position}`;
      add(key, row);
      // A Task has the verdicts of the runs that it is judged in.
      for (const run of workload.runs ?? [])
        add(`${where.release} ${refKey(run)} ${account}`, { ...row, verdict: { ...verdict, part: undefined, ...run } });
    }
  }
  return [...rows.values()];
}

function assumptionsOf({ expanded, operator, workloads }: Simulation): string[] {
  const { installer, cluster } = expanded.settings;
  return [
    installer &&
      `${installer.username} installs, and holds what ${cluster ? 'the cluster' : "the release's defaults"} and the input's bindings give that user.`,
    !installer &&
      workloads.some(({ creator }) => creator === PROJECT_ADMIN) &&
      'Bare Pods are created by a project admin.',
    operator && `The operands are written by ${operator.username}.`,
    ...addOnAssumptions(workloads),
    ...(expanded.install.assumptions ?? []),
    ...expanded.assumptions,
  ].filter((assumption) => typeof assumption === 'string');
}

function summaryOf(simulation: Simulation): InstallSummary {
  const { install, namespace, bundle, settings } = simulation.expanded;
  const inUse = new Set(simulation.workloads.map(({ ref }) => ref.namespace));
  return {
    name: install.name,
    type: install.type as InstallSummary['type'],
    files: install.files.length,
    objects: install.manifests.length,
    namespace,
    namespaces: simulation.namespaces
      .filter(({ object }) => inUse.has(object.metadata.name))
      .map(({ object: { metadata }, source }) => ({
        name: metadata.name,
        uidRange: metadata.annotations?.[UID_RANGE_ANNOTATION] ?? '',
        source,
      })),
    ...(bundle && { installModes: bundle.modes }),
    workloadCreators: workloadCreatorsOf(simulation),
    ...(programsOf(simulation).length > 0 && { source: settings.source?.name }),
    ...(install.discovered?.length && { discovered: install.discovered }),
  };
}

/** A simulation for each release and install mode that the settings ask for, but only one of modes that are alike. */
function distinctSimulationsOf(install: Install, given: Settings): Simulation[] {
  const settings = asDeployed(install, given);
  const expandedInstalls = new Map<Manifest[], ExpandedInstall>();
  return settings.releases.flatMap((release) => {
    const rendering = install.renderings?.find(
      (each) => each.release === release && each.namespace !== OTHER_NAMESPACE,
    );
    // Why a chart did not render for a release has been reported, and no verdict is made up for it.
    if (install.renderings && !rendering) return [];
    const { manifests } = rendering ?? install;
    const expanded = ensure(expandedInstalls, manifests, () => expandInstall(install, settings, manifests));
    const modes = expanded.bundle?.modes ?? [undefined];
    return (modesAreAlike(expanded) ? modes.slice(0, 1) : modes).map((mode) =>
      simulate(expanded, { release, mode, uidRange: settings.uidRange }),
    );
  });
}

function withAlikeModes(simulation: Simulation): Simulation[] {
  return [simulation, ...alikeModesOf(simulation).map((mode) => inAlikeMode(simulation, mode))];
}

/** A simulation for each release and install mode that the settings ask for. */
export function simulationsOf(install: Install, settings: Settings): Simulation[] {
  return distinctSimulationsOf(install, settings).flatMap(withAlikeModes);
}

/** V8 keeps an object literal's getters in its old generation, and the whole install with them. A class shares its own. */
class Simulations {
  /** As `simulations`, without the install modes of which `check` has nothing else to say. */
  readonly distinctSimulations: Simulation[];
  #simulations: Simulation[] | undefined;
  #findings: DraftFinding[] | undefined;

  constructor(distinctSimulations: Simulation[]) {
    this.distinctSimulations = distinctSimulations;
  }

  get simulations(): Simulation[] {
    return (this.#simulations ??= this.distinctSimulations.flatMap(withAlikeModes));
  }

  /** Other commands have rules of their own, and never ask. */
  get findings(): DraftFinding[] {
    return (this.#findings ??= mergeFindings(this.distinctSimulations, (rule) => rule.check));
  }
}

export function judge(install: Install, settings: Settings): Judgement {
  const distinctSimulations = distinctSimulationsOf(install, settings);
  const newest = distinctSimulations.at(-1) as Simulation;
  const { expanded } = newest;
  const rows = rowsOf(distinctSimulations);
  return Object.assign(new Simulations(distinctSimulations), {
    expanded,
    rows,
    workloads: rows.map(({ verdict }) => verdict),
    summary: summaryOf(newest),
    problems: expanded.operandProblems,
    assumptions: [...assumptionsOf(newest), ...imageAssumptions(newest), ...sourceAssumptions(newest)],
    unresolved: unresolvedIn(newest),
    parameters: expanded.parameters,
    hasSubstance:
      newest.workloads.length > 0 ||
      expanded.operands.length > 0 ||
      Boolean(settings.source?.binaries.length) ||
      expanded.manifests.some(
        ({ object }) => isJudged(object) && !['Namespace', 'CustomResourceDefinition'].includes(object.kind),
      ),
  });
}
