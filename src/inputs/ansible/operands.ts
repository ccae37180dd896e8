import { runInNewContext } from 'node:vm';
import { grantsRights, heldByObject, heldByText } from '../../core/contents.js';
import type { Manifest, Place } from '../../core/manifest.js';
import type { Holds } from '../../core/unjudged.js';
import type { KubeObject } from '../../k8s/object.js';
import { workloadKindOf } from '../../k8s/workload.js';
import { locate } from '../../yaml/locate.js';
import type { Watch } from '../operands/watches.js';
import { bearsAt } from './bearing.js';
import { type Definition, definitionsOf } from './definitions.js';
import type { OperatorFiles } from './files.js';
import { resetEngine } from './jinja/expression.js';
import { causeIn, childOf, isTruthy, textOf } from './jinja/values.js';
import { Lookups, type Reading, type Surroundings } from './lookups.js';
import { flawOf, isPatch, withoutUnknowns } from './objects.js';
import { parametersOf } from './parameters.js';
import type { Task } from './task.js';
import { TaskReader } from './task-reader.js';
import { fill, TooMuchWork, Variables } from './variables.js';

/** Fuel does not bound the time that a regular expression takes. */
const TIMEOUT_MS = 20_000;

const ACCOUNT = /kind"?: *["']?ServiceAccount/;
const GRANT = /"kind":"(?:SecurityContextConstraints|(?:Cluster)?Role(?:Binding)?)"/;
const PLAIN_KIND = /kind"?: *["']?\w/;
const POD_SETTING = /["/](?:securityContext|host(?:Network|PID|IPC|Path|Port))["/]/;
const PATCHES_POD = 'it patches the security settings of a pod';
const WRITING_COMMAND = /\b(?:oc|kubectl)\b[^|;&]{0,200}\s(?:apply|create|replace|policy|run|new-app)\s/;

export interface Operand {
  manifest: Manifest;
  /** Why it may not be written, or not like this. */
  doubt?: string;
}

/** What gave no operand, and why. */
export interface Gap {
  file: string;
  line?: number;
  cause: string;
  /** Unset if it holds neither pods nor rights. */
  holds?: Holds;
  /** Whether it may hold the account or the grant that a pod needs. */
  mayAdmit: boolean;
}

/** What Ansible would do for one resource. */
export interface Outcome {
  operands: Operand[];
  gaps: Gap[];
  /** The files that were applied, and those that went into them. */
  readings: Reading[];
  /** The files whose tasks were followed, by name. */
  taskFiles: Set<string>;
  /** The tasks whose condition is false. */
  skipped: { text: string; place: Place; variables: string[] }[];
}

const noOutcome = (): Outcome => ({ operands: [], gaps: [], readings: [], taskFiles: new Set(), skipped: [] });

const positionOf = (place: Place): Pick<Gap, 'file' | 'line'> => ({
  file: place.document.file,
  line: locate(place).line,
});

const gapAt = (place: Place, cause: string): Gap => ({ ...positionOf(place), cause, holds: 'rights', mayAdmit: true });

/** What a text may bring, if it is not known at this line. A document without a kind may be anything. */
function heldAround(text: string, line?: number): Holds | undefined {
  const lines = text.split('\n');
  const start = lines.slice(0, line ?? 0).findLastIndex((each) => each.startsWith('---')) + 1;
  const rest = lines.slice(start).join('\n');
  return heldByText(text) ?? (PLAIN_KIND.test(line ? rest.split('\n---')[0]! : text) ? undefined : 'rights');
}

function addDefinition(
  outcome: Outcome,
  { manifests, reading, fault }: Definition,
  { args, frame }: Task,
  doubt?: string,
): void {
  const addGap = (cause: string, text: string, holds: Holds | undefined, line?: number): void => {
    const position = reading ? { file: reading.file.name, line } : positionOf(frame.place);
    outcome.gaps.push({ ...position, cause, holds, mayAdmit: holds === 'rights' || ACCOUNT.test(text) });
  };
  const written = reading?.file.text ?? JSON.stringify(args);
  if (fault) return addGap(fault.cause, written, heldAround(written), fault.line);
  const gap = reading?.gaps.find((each) => bearsAt(reading.file, each));
  if (gap)
    addGap(
      gap.cause,
      written,
      heldByText(written) ?? heldByText(reading!.text) ?? heldAround(written, gap.line),
      gap.line,
    );
  for (const manifest of manifests) {
    const { kind } = manifest.object;
    if (isPatch(manifest.object)) {
      if (grantsRights(manifest.object)) addGap(`it patches a ${kind}`, '', 'rights');
      else if (POD_SETTING.test(JSON.stringify(manifest.object))) addGap(PATCHES_POD, '', 'pods');
      continue;
    }
    const object = withoutUnknowns(manifest.object) as KubeObject;
    const cause = flawOf(manifest.object, object);
    if (cause) {
      const line = reading?.lines[reading.text.split('\n').findIndex((text) => text.includes(cause))];
      addGap(cause, `kind: ${kind}`, causeIn(kind) ? 'rights' : heldByObject(manifest.object), line);
    } else if (!gap || !workloadKindOf(object)) {
      outcome.operands.push({ manifest: { ...manifest, object }, doubt: doubt ?? gap?.cause });
    }
  }
  return undefined;
}

/** How a task that applies no definition may still bring pods or rights. */
function otherWrite({ module, args, frame: { place } }: Task): Gap | undefined {
  const written = JSON.stringify(args);
  if (module === 'helm') return gapAt(place, 'the task installs a chart');
  if (/^(?:shell|command)$/.test(module))
    return WRITING_COMMAND.test(written) ? gapAt(place, 'the task runs oc or kubectl') : undefined;
  const isPatching = module === 'k8s_json_patch' || (module === 'k8s' && childOf(args, 'state') === 'patched');
  if (!isPatching) return undefined;
  if (GRANT.test(written)) return gapAt(place, 'the task patches a role, binding or SCC');
  return POD_SETTING.test(written) ? { ...gapAt(place, PATCHES_POD), holds: 'pods', mayAdmit: false } : undefined;
}

function addTask(outcome: Outcome, task: Task, lookups: Lookups): void {
  const { module, args, fields, frame, context } = task;
  const gap = otherWrite(task);
  if (gap) outcome.gaps.push(gap);
  if (module !== 'k8s') return;
  const state = textOf(fill(childOf(args, 'state') ?? 'present', context));
  if (state === 'absent' || state === 'patched') return;
  const doubt =
    frame.doubt ??
    causeIn(state) ??
    (isTruthy(fields.ignore_errors) || 'failed_when' in fields ? 'the task may go on after a refusal' : undefined) ??
    (['kubeconfig', 'host', 'api_key'].some((key) => childOf(args, key))
      ? 'the task has credentials of its own'
      : undefined);
  for (const definition of definitionsOf(task, lookups)) {
    if (definition.reading) outcome.readings.push(...lookups.withParts(definition.reading));
    addDefinition(outcome, definition, task, doubt);
  }
}

/** What the role or playbook of a watch applies for a resource. */
export function outcomeOf(
  watch: Watch,
  resource: KubeObject,
  files: OperatorFiles,
  surroundings: Surroundings,
): Outcome {
  const outcome = noOutcome();
  const lookups = new Lookups(files, surroundings);

  const reader = new TaskReader(files, new Variables(parametersOf(watch, resource)), lookups, {
    task: (task) => addTask(outcome, task, lookups),
    skipped: (fields, place, variables) => outcome.skipped.push({ text: JSON.stringify(fields), place, variables }),
    lost: (place, cause) => outcome.gaps.push(gapAt(place, cause)),
    entered: ({ name }) => outcome.taskFiles.add(name),
  });
  try {
    if (!files.isTooMuchWork)
      runInNewContext('read()', { read: () => reader.read(watch, watch.place) }, { timeout: TIMEOUT_MS });
  } catch (error) {
    const isTimeout = (error as { code?: string }).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    if (!isTimeout && !(error instanceof TooMuchWork) && !(error instanceof RangeError)) throw error;
    resetEngine();
    files.isTooMuchWork = true;
  }
  return files.isTooMuchWork
    ? { ...noOutcome(), gaps: [gapAt(watch.place, 'its tasks take too much work to follow')] }
    : outcome;
}
