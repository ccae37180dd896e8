import { listed } from '../../core/phrases.js';
import {
  asNotTried,
  type EngineName,
  ENGINES,
  NotTried,
  type TriedContainer,
  TRY_DEFAULTS,
  type TryReport,
} from '../../core/try.js';
import { UsageError } from '../../core/usage-error.js';
import { findEngine, withEngine } from '../../host/container-engine.js';
import { Puller } from '../../inputs/image/pull.js';
import { titleOf } from '../../k8s/object.js';
import { containersOf } from '../../k8s/pod.js';
import { configured, judgeInstalls } from '../../pipeline/judge/judged-installs.js';
import { EXIT } from '../../pipeline/options/exit-status.js';
import type { CheckOptions, RunOptions } from '../../pipeline/options/options.js';
import { leavesUnjudged } from '../../pipeline/options/rule-names.js';
import { policyOf } from '../../pipeline/results/policy.js';
import { ReportBuilder } from '../../pipeline/results/report-builder.js';
import { isPipelineStep } from '../../simulate/add-ons/judge.js';
import { type Process, processesOf } from '../../simulate/processes.js';
import type { Simulation } from '../../simulate/simulation.js';
import { isNamedBy, notFound } from '../explain/explain.js';
import { dryRun } from './dry-run.js';
import { ImageLoader } from './images.js';
import { Scratch } from './scratch.js';
import { parseQuantity, Sources } from './sources.js';
import { notTried, type Trial, tryPod } from './try-pod.js';

const MOST_SECONDS = 3600;
/** Engines refuse less. */
const LEAST_MEMORY_BYTES = 6 * 2 ** 20;

export interface TryOptions extends Omit<CheckOptions, 'explain' | 'baseline'> {
  /** `KIND/NAME`; by default every workload. */
  workload?: string;
  /** By default the first of podman and docker that answers. */
  engine?: EngineName;
  /** The seconds that a container must stay up, and within which an init container must end. */
  timeout?: number;
  /** The limit of each container, as a quantity such as `512Mi`. */
  memory?: string;
  /** Gives the commands, and asks no engine. */
  dryRun?: boolean;
}

type PodTrier = (processes: Process[], simulation: Simulation, options: RunOptions) => Promise<Trial[]> | Trial[];

const REFUSED = new NotTried('OpenShift refuses its pod', '"sccout check" says why, and "sccout fix" what to change');
const IN_A_RUN = new NotTried('it needs the inputs that a run gives it', 'start a run on a cluster for tests');
const ON_WINDOWS = new NotTried('it is for Windows', 'start it on a cluster for tests');

function limitsOf({
  timeout = TRY_DEFAULTS.timeout,
  memory = TRY_DEFAULTS.memory,
  engine,
}: TryOptions): [number, number] {
  const memoryBytes = Math.ceil(parseQuantity(memory));
  if (!(timeout > 0 && timeout <= MOST_SECONDS))
    throw new UsageError(`--timeout takes a number of seconds, up to ${MOST_SECONDS}`);
  if (!Number.isSafeInteger(memoryBytes) || memoryBytes < LEAST_MEMORY_BYTES)
    throw new UsageError('--memory takes a quantity of at least 6Mi, such as 512Mi or 2Gi');
  if (engine && !ENGINES.includes(engine)) throw new UsageError(`--engine takes ${listed(ENGINES, 2, 'or')}`);
  return [timeout, memoryBytes];
}

async function tryEach(
  options: RunOptions,
  target: string | undefined,
  trier: PodTrier,
): Promise<Omit<TryReport, 'engine' | 'assumptions'>> {
  const builder = new ReportBuilder(options);
  const containers: TriedContainer[] = [];
  for await (const judged of judgeInstalls(options)) {
    if (!('judgement' in judged)) {
      builder.add(judged);
      continue;
    }
    const { distinctSimulations, findings } = judged.judgement;
    await builder.addInstall(judged, { findings: findings.filter(leavesUnjudged) });
    const simulation = distinctSimulations.at(-1)!;
    const workloads = simulation.workloads.filter(({ ref }) => target === undefined || isNamedBy(target, ref));
    for (const [position, workload] of workloads.entries()) {
      const { ref, scc, answer, pod } = workload;
      options.onProgress?.(position, workloads.length, `starting ${titleOf(ref)}`);
      const isStep = isPipelineStep(workload);
      const processes = isStep ? [] : processesOf(simulation).filter((process) => process.workload === workload);
      const trials = processes.length > 0 ? await trier(processes, simulation, judged.target.options) : [];
      for (const [index, { container, list }] of containersOf(pod.object.spec).entries()) {
        const trial = trials[index] ?? notTried(answer.allowed ? (isStep ? IN_A_RUN : ON_WINDOWS) : REFUSED);
        containers.push({
          install: judged.name,
          object: ref,
          container: container.name,
          isInit: list === 'initContainers',
          scc,
          ...trial,
        });
      }
    }
  }
  const report = builder.finish(await policyOf({}));
  if (target !== undefined && containers.length === 0) throw notFound(target, report);
  return {
    schemaVersion: 1,
    complete: report.complete,
    release: report.releases.at(-1)!,
    containers,
    unjudged: report.unjudged,
  };
}

/** Starts each container as OpenShift would, through podman or docker. No other function starts an image. */
export async function tryContainers(given: TryOptions): Promise<TryReport> {
  const [seconds, memoryBytes] = limitsOf(given);
  const options = await configured(given);
  const names = given.engine ? [given.engine] : ENGINES;
  const info = given.dryRun ? [] : findEngine(names);
  const notes = new Set<string>();
  if (Array.isArray(info)) {
    const why = given.dryRun
      ? new NotTried('this is a dry run', 'leave out --dry-run')
      : new NotTried(`there is no container engine: ${listed(info)}`, 'install or start podman or docker');
    const report = await tryEach(options, given.workload, (processes, simulation) =>
      processes.map((process) =>
        dryRun(process, new Sources(simulation, memoryBytes, notes), names[0], memoryBytes, why),
      ),
    );
    return { ...report, engine: null, assumptions: [...notes] };
  }
  if (info.lacksLimits) notes.add(`${info.name} cannot limit memory and processes here; with cgroups v2 it can.`);
  const report = await withEngine(info, (engine) => {
    const [loader, puller] = [new ImageLoader(engine), new Puller()];
    const bench = { engine, scratch: new Scratch(engine, notes), memoryBytes };
    return tryEach(options, given.workload, (processes, simulation, { pull }) =>
      tryPod(processes, {
        bench,
        simulation,
        seconds,
        sources: new Sources(simulation, memoryBytes, notes),
        load: (process) => loader.load(process, pull ? puller : undefined),
      }).catch((error: unknown) => processes.map(() => notTried(asNotTried(error)))),
    );
  });
  return { ...report, engine: info.name, assumptions: [...notes] };
}

/** One failure is an answer, whatever else is open. */
export function exitStatusOfTry({ containers, complete }: TryReport): number {
  if (containers.some(({ outcome }) => outcome === 'fails')) return EXIT.findings;
  const isProven = complete && containers.length > 0 && containers.every(({ outcome }) => outcome === 'starts');
  return isProven ? EXIT.clean : EXIT.couldNotJudge;
}
