import { posix } from 'node:path';
import { uniqueBy } from '../../core/collections.js';
import type { Binary, Request, Site } from '../../core/go.js';
import type { OutlinedSource } from '../../core/main-package.js';
import { listed } from '../../core/phrases.js';
import { titleOf } from '../../k8s/object.js';
import type { Container } from '../../k8s/pod.js';
import { accountUser, type User } from '../../k8s/rbac.js';
import { accountKey, runningAccounts } from '../operator.js';
import { type JudgedWorkload, perSimulation, type Simulation } from '../simulation.js';
import { mainRunBy, wordsOf } from './matching.js';

/** A binary of the source, as one workload runs it. */
export interface Program {
  binary: Binary;
  /** Empty if none is given. */
  subcommand: string;
  /** The words of its command line. */
  words: string[];
  workload: JudgedWorkload;
  user: User;
}

function programOf(binary: Binary, workload: JudgedWorkload, container: Container): Program {
  const subcommand = wordsOf(container).find((word) => binary.subcommands.includes(word)) ?? '';
  const words = wordsOf(container).flatMap((word) => [...word.split(/[=,]/), posix.basename(word)]);
  return { binary, subcommand, words, workload, user: accountUser(workload.ref.namespace, workload.account) };
}

export function containersIn({ workloads }: Simulation): { workload: JudgedWorkload; container: Container }[] {
  return workloads.flatMap((workload) =>
    (workload.pod.object.spec.containers ?? []).map((container) => ({ workload, container })),
  );
}

function findPrograms(simulation: Simulation, source: OutlinedSource): Program[] {
  const { install, settings } = simulation.expanded;
  const containers = containersIn(simulation);
  const programs = containers.flatMap(({ workload, container }) => {
    const main = mainRunBy(source, container, install.name, { isNamed: !source.isFound });
    const binary = source.binaries.find(({ folder }) => folder === main?.folder);
    return binary ? programOf(binary, workload, container) : [];
  });
  if (source.isFound || settings.sharesSource) return programs;
  // Whoever names the source of one install says that it runs there. That settles it, if neither offers a choice.
  const [sole, another] =
    source.binaries.length === 1 ? source.binaries : source.binaries.filter(({ hasManager }) => hasManager);
  if (!sole || another || programs.some(({ binary }) => binary === sole)) return programs;
  const running = new Set(
    runningAccounts(simulation.manifests.filter((each) => !simulation.operands.has(each))).map(accountKey),
  );
  const candidates = containers
    .filter(({ workload }) => !workload.isOperand && !programs.some((program) => program.workload === workload))
    .filter(({ workload: { ref, account } }) => running.has(accountKey({ namespace: ref.namespace, name: account })))
    .map(({ workload, container }) => programOf(sole, workload, container));
  const accounts = uniqueBy(candidates, ({ user }) => user.username);
  return accounts.length === 1
    ? [...programs, candidates.find(({ subcommand }) => subcommand) ?? candidates[0]!]
    : programs;
}

export function programsOf(simulation: Simulation): Program[] {
  const { source } = simulation.expanded.settings;
  return source ? perSimulation(simulation, ['programs'], () => findPrograms(simulation, source)) : [];
}

/** Whether a request belongs to the command that the container runs, down to the innermost. */
export function isOfCommand({ subcommand, words }: Program, { command, nestedCommands = [] }: Request): boolean {
  return (command === undefined || command === subcommand) && nestedCommands.every((name) => words.includes(name));
}

/** The parts of a start-up condition that the container's command line does not already satisfy. */
export function openCondition({ words }: Program, { onlyIf }: Site): string | undefined {
  const isMet = (part: string): boolean => {
    const name = /^[\w.[\]]+ == "([^"]+)"$/.exec(part)?.[1];
    return name !== undefined && words.includes(name);
  };
  return (
    onlyIf
      ?.split(' && ')
      .filter((part) => !isMet(part))
      .join(' && ') || undefined
  );
}

/** The binaries that the `go/` rules look at: all of them, if they were named for this install and none is known to run. */
export function binariesOf(simulation: Simulation): Binary[] {
  const programs = programsOf(simulation);
  const { source, sharesSource } = simulation.expanded.settings;
  return programs.length > 0 || source?.isFound || sharesSource
    ? [...new Set(programs.map(({ binary }) => binary))]
    : (source?.binaries ?? []);
}

export function sourceAssumptions(simulation: Simulation): string[] {
  const { source } = simulation.expanded.settings;
  if (!source || source.isFound) return [];
  const programs = programsOf(simulation);
  const idle = source.binaries.filter(
    (binary) => binary.requests.length > 0 && !programs.some((program) => program.binary === binary),
  );
  return [
    ...programs.map(
      ({ binary, subcommand, workload }) =>
        `${titleOf(workload.ref)} runs the Go package "${binary.folder}"${subcommand && `, as its command ${subcommand}`}.`,
    ),
    ...(idle.length > 0 && programs.length > 0
      ? [
          `No workload of ${simulation.expanded.install.name} is known to run ${listed(idle.map(({ folder }) => `"${folder}"`))}, whose requests were not judged.`,
        ]
      : []),
  ];
}
