import { runInNewContext } from 'node:vm';
import { grantsRights, heldByObject, heldByText } from '../../core/contents.js';
import type { Manifest, Place } from '../../core/manifest.js';
import type { Holds } from '../../core/unjudged.js';
import { decode } from '../../k8s/decode.js';
import { formatPath } from '../../k8s/field-path.js';
import { isRecord, type KubeObject } from '../../k8s/object.js';
import { templateOf, workloadKindOf } from '../../k8s/workload.js';
import { locate } from '../../yaml/locate.js';
import type { Watch } from '../operands/watches.js';
import { leavesOf } from '../parsing/rendered.js';
import { bearsAt, bearsOnVerdict, isIdentity } from './bearing.js';
import { type Definition, definitionsOf } from './definitions.js';
import type { OperatorFiles } from './files.js';
import { resetEngine } from './jinja/expression.js';
import { causeIn, childOf, isTruthy, isUnknown, textOf, withStandIns } from './jinja/values.js';
import { Lookups, type Reading, type Surroundings } from './lookups.js';
import { parametersOf } from './parameters.js';
import { type Task, TaskReader } from './tasks.js';
import { fill, TooMuchWork, Variables } from './variables.js';

/** Fuel does not bound the time that a regular expression takes. */
const TIMEOUT_MS = 20_000;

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
  holds: Holds;
  /** Set if it is known to hold roles, bindings or SCCs. */
  grants?: boolean;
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

const positionOf = (place: Place): Pick<Gap, 'file' | 'line'> => ({
  file: place.document.file,
  line: locate(place).line,
});

/** The module patches an object that exists, so a definition may be only a part of one. */
function isPatch(object: KubeObject): boolean {
  const { apiVersion: _apiVersion, kind, metadata: _metadata, ...body } = object;
  if (!workloadKindOf(object)) return Object.keys(body).length === 0 && !['ServiceAccount', 'Namespace'].includes(kind);
  const containers: unknown = templateOf(object)?.spec.containers;
  return !causeIn(body)
    ? !Array.isArray(containers) || containers.some((each) => childOf(each, 'image') === undefined)
    : !containers && !isUnknown(body.spec);
}

/** Why a field that bears on a verdict is unknown. */
function unknownField(object: KubeObject): string | undefined {
  for (const { path, value } of leavesOf(object)) {
    const keys = path.filter((step) => typeof step === 'string');
    const bears = grantsRights(object)
      ? !['labels', 'annotations'].includes(keys[1]!)
      : workloadKindOf(object)
        ? bearsOnVerdict(keys)
        : isIdentity(keys);
    const cause = bears ? causeIn(value) : undefined;
    if (cause) return cause;
  }
  return undefined;
}

/** What is wholly unknown is left out, since it may be of any type. A name has to be there. */
function withoutUnknowns(value: unknown): unknown {
  if (typeof value === 'string') return withStandIns(value);
  if (Array.isArray(value)) return value.filter((item) => !isUnknown(item)).map(withoutUnknowns);
  if (!isRecord(value)) return value;
  const known = Object.entries(value).filter(
    ([key, item]) => key === 'name' || !(key === 'image' ? causeIn(item) : isUnknown(item)),
  );
  return Object.fromEntries(known.map(([key, item]) => [withStandIns(key), withoutUnknowns(item)]));
}

function addDefinition(
  outcome: Outcome,
  { manifests, reading, fault }: Definition,
  { args, frame }: Task,
  doubt?: string,
): void {
  const addGap = (cause: string, holds: Holds | undefined, line?: number): void => {
    const position = reading ? { file: reading.file.name, line } : positionOf(frame.place);
    if (holds) outcome.gaps.push({ ...position, cause, holds, grants: holds === 'rights' });
  };
  const gap = reading?.gaps.find((each) => bearsAt(reading.file, each));
  if (fault) {
    const isNamed = /"kind":"\w+"/.test(JSON.stringify(args));
    const held = heldByText(reading?.file.text ?? JSON.stringify(args));
    return addGap(fault.cause, held ?? (reading || isNamed ? undefined : 'pods'), fault.line);
  }
  if (gap) addGap(gap.cause, heldByText(reading!.file.text), gap.line);
  for (const manifest of manifests.filter(({ object }) => !isPatch(object))) {
    const object = withoutUnknowns(manifest.object) as KubeObject;
    const [wrong] = decode(object).wrongTypes;
    const cause = unknownField(manifest.object) ?? (wrong && `${formatPath(wrong.path)} comes out as ${wrong.found}`);
    const holds = heldByObject(manifest.object);
    const line = reading?.lines[reading.text.split('\n').findIndex((text) => cause && text.includes(cause))];
    if (cause) addGap(cause, holds, line);
    else if (!gap || !workloadKindOf(object))
      outcome.operands.push({ manifest: { ...manifest, object }, doubt: doubt ?? gap?.cause });
  }
  return undefined;
}

function addTask(outcome: Outcome, task: Task, lookups: Lookups): void {
  const { module, args, fields, frame, context } = task;
  if (module === 'helm')
    outcome.gaps.push({ ...positionOf(frame.place), cause: 'the task installs a chart', holds: 'rights' });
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
  const outcome: Outcome = { operands: [], gaps: [], readings: [], taskFiles: new Set(), skipped: [] };
  const lookups = new Lookups(files, surroundings);
  const lost = (place: Place, cause: string): number =>
    outcome.gaps.push({ ...positionOf(place), cause, holds: 'rights' });
  const reader = new TaskReader(files, new Variables(parametersOf(watch, resource)), lookups, {
    task: (task) => addTask(outcome, task, lookups),
    skipped: (fields, place, variables) => outcome.skipped.push({ text: JSON.stringify(fields), place, variables }),
    lost,
    entered: ({ name }) => outcome.taskFiles.add(name),
  });
  try {
    runInNewContext('read()', { read: () => reader.read(watch, watch.place) }, { timeout: TIMEOUT_MS });
    return outcome;
  } catch (error) {
    const isTimeout = (error as { code?: string }).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    if (!isTimeout && !(error instanceof TooMuchWork) && !(error instanceof RangeError)) throw error;
    resetEngine();
    const cause = 'its tasks take too much work to follow';
    return {
      operands: [],
      gaps: [{ ...positionOf(watch.place), cause, holds: 'rights' }],
      readings: [],
      taskFiles: new Set(),
      skipped: [],
    };
  }
}
