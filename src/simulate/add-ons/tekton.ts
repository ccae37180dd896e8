// Finds the tasks that a Tekton object holds or starts, and the settings that each is run with.
import { type Field, firstOf } from './field.js';
import { filler, type Parameters, type Reading } from './reading.js';
import { NO_RUN, PARAMETER, passedBy, podOfTask, resolve, type Run, withDefaults } from './tekton-pod.js';

/** `caller` is a TaskRun's spec, or a task of a pipeline. */
function readTask(caller: Field, run: Run, reading: Reading): void {
  const passed = passedBy(caller, run.values);
  const [embedded, reference] = [caller.at('taskSpec'), caller.at('taskRef')];
  if (embedded.at('steps').exists) {
    // An embedded task sees the parameters around it too.
    const own = { values: new Map([...run.values, ...passed]), metadata: [...run.metadata, embedded.at('metadata')] };
    reading.add(() => podOfTask(embedded, { ...run, ...own }, reading));
  } else if (reference.exists) {
    const task = resolve(reference, 'Task', reading);
    // Where nothing starts the pipeline, nothing is known that the Task does not say itself.
    if (!task || run.accounts.length === 0) return;
    const own = { values: new Map(passed), metadata: [...run.metadata, task.at('metadata')] };
    reading.add(() =>
      podOfTask(task.at('spec'), { ...run, ...own, through: [...run.through, task.manifest] }, reading),
    );
  } else reading.skip(caller, 'it runs something else than a task with steps', 'give what it runs as a path');
}

function readPipeline(pipeline: Field, run: Run, overrides: readonly Field[], reading: Reading): void {
  const values = withDefaults(pipeline, run.values);
  for (const task of [...pipeline.items('tasks'), ...pipeline.items('finally')]) {
    const name = task.at('name').text ?? '';
    const own = overrides.filter((each) => firstOf(each.at('pipelineTaskName'), each.at('taskName')).text === name);
    // v1beta1 has other names for these.
    const fields = (now: string, once: string): Field[] => own.map((each) => firstOf(each.at(now), each.at(once)));
    const bound = task.items('workspaces').map((each) => firstOf(each.at('workspace'), each.at('name')).text);
    const settings = {
      workspaces: run.workspaces.filter((each) => bound.includes(each.at('name').text)),
      accounts: [...fields('serviceAccountName', 'taskServiceAccountName'), ...run.accounts],
      podTemplates: [...fields('podTemplate', 'taskPodTemplate'), ...run.podTemplates],
      metadata: [...own.map((each) => each.at('metadata')), ...run.metadata],
    };
    readTask(task, { ...run, ...settings, values, part: `task ${name}` }, reading);
  }
}

/** `outer` are the parameters of a TriggerTemplate that holds the run. */
function readRun(object: Field, reading: Reading, outer: Parameters = new Map()): void {
  const spec = object.at('spec');
  const isTaskRun = object.at('kind').text === 'TaskRun';
  const settings = isTaskRun || object.at('apiVersion').text !== 'tekton.dev/v1' ? spec : spec.at('taskRunTemplate');
  const run: Run = {
    accounts: [settings.at('serviceAccountName')],
    podTemplates: [settings.at('podTemplate')],
    metadata: [object.at('metadata')],
    workspaces: spec.items('workspaces'),
    values: new Map([...outer, ...passedBy(spec, outer)]),
    through: [],
    fill: filler(PARAMETER, outer),
  };
  if (isTaskRun) return readTask(spec, run, reading);
  const overrides = [...spec.items('taskRunSpecs'), ...spec.items('serviceAccountNames')];
  if (spec.at('pipelineSpec').exists) return readPipeline(spec.at('pipelineSpec'), run, overrides, reading);
  const pipeline = resolve(spec.at('pipelineRef'), 'Pipeline', reading);
  if (!pipeline) return;
  const own = { metadata: [...run.metadata, pipeline.at('metadata')], through: [pipeline.manifest] };
  readPipeline(pipeline.at('spec'), { ...run, ...own }, overrides, reading);
}

/** The runs among what a TriggerTemplate creates. */
export function runsIn(object: Field): Field[] {
  if (object.at('kind').text !== 'TriggerTemplate') return [];
  return [...object.items('spec', 'resourcetemplates'), ...object.items('spec', 'resourceTemplates')].filter(
    (each) =>
      each.at('apiVersion').text?.startsWith('tekton.dev/') &&
      ['TaskRun', 'PipelineRun'].includes(each.at('kind').text ?? ''),
  );
}

export function readTekton(object: Field, reading: Reading): void {
  const { kind } = reading.kind;
  const spec = object.at('spec');
  const alone = { ...NO_RUN, metadata: [object.at('metadata')] };
  if (kind === 'TriggerTemplate') {
    const values = withDefaults(spec, new Map(), 'tt.');
    for (const run of runsIn(object)) readRun(run, reading, values);
  } else if (kind.endsWith('Run')) readRun(object, reading);
  else if (kind === 'Pipeline') readPipeline(spec, alone, [], reading);
  else reading.add(() => podOfTask(spec, alone, reading));
}
