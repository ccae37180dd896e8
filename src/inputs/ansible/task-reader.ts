// Reads a playbook's tasks in order, to find those that apply objects and the variables that they see. Nothing is run:
// only includes, conditions, loops and facts are followed, and the result of any other task is unknown.
import { dirname, join } from 'node:path';
import type { Place } from '../../core/manifest.js';
import { isRecord } from '../../k8s/object.js';
import type { AnsibleRun } from '../operands/watches.js';
import type { OperatorFiles, TextFile } from './files.js';
import { type Context, decide } from './jinja/expression.js';
import { variablesIn } from './jinja/rewrite.js';
import { hasJinja } from './jinja/syntax.js';
import { causeIn, childOf, mapValues, textOf, unknown } from './jinja/values.js';
import type { Lookups } from './lookups.js';
import { argumentsOf, below, factsOf, fieldsOf, type Frame, itemsOf, KEYWORD, listOf, type Visitor } from './task.js';
import { type Fields, fill, type Variables } from './variables.js';

const MAX_DEPTH = 40;
const STEPS_PER_FILE = 200;

export class TaskReader {
  readonly #files: OperatorFiles;
  readonly #variables: Variables;
  readonly #lookups: Lookups;
  readonly #visitor: Visitor;
  /** Why it is unknown from here on whether tasks run, or what they see. */
  #doubt: string | undefined;
  #hasEnded = false;

  constructor(files: OperatorFiles, variables: Variables, lookups: Lookups, visitor: Visitor) {
    this.#files = files;
    this.#variables = variables;
    this.#lookups = lookups;
    this.#visitor = visitor;
  }

  read({ role, playbook }: AnsibleRun, place: Place): void {
    const { root } = this.#files;
    const frame: Frame = {
      parameters: [],
      written: [],
      given: { playbook_dir: root },
      place,
      folders: [root],
      depth: 0,
    };
    if (playbook) this.#playbook(playbook, frame);
    else this.#role(role, frame);
  }

  #contextOf(frame: Frame): Context {
    const context: Context = {
      variable: (name) => this.#variables.get(name, frame, context),
      lookup: (plugin, terms, named, own) => this.#lookups.lookup(plugin, terms, named, frame.folders, own),
      source: (name) => this.#lookups.find(name, 'templates', frame.folders)?.text,
      spend: (steps) => this.#variables.spend(steps),
    };
    return context;
  }

  #lose(frame: Frame, cause: string): void {
    this.#doubt ??= cause;
    this.#visitor.lost(frame.place, cause);
  }

  /** The list in a file of tasks or plays, and the frame for it. */
  #enter(file: TextFile | undefined, name: unknown, frame: Frame): [unknown[], Frame] {
    this.#variables.spend(STEPS_PER_FILE);
    const document = file && frame.depth < MAX_DEPTH ? this.#files.documentOf(file) : undefined;
    if (!file || !document) {
      this.#lose(
        frame,
        causeIn(name) ?? (file ? `${file.name} cannot be followed` : 'a file of tasks is not in the project'),
      );
      return [[], frame];
    }
    this.#visitor.entered(file);
    const place = { document: document.source, path: [] };
    return [
      listOf(document.value),
      { ...frame, place, folders: [...frame.folders, dirname(file.path)], depth: frame.depth + 1 },
    ];
  }

  #variablesOf(file: TextFile | undefined): Fields {
    const document = file && this.#files.documentOf(file);
    if (!document) this.#doubt ??= 'a file of variables cannot be read';
    return fieldsOf(document?.value);
  }

  #playbook(name: string, outer: Frame): void {
    const file = this.#files.find(name, outer.folders);
    const folder = dirname(file?.path ?? '');
    const [plays, inFile] = this.#enter(file, name, { ...outer, folders: [], given: { playbook_dir: folder } });
    for (const [at, play] of plays.map(fieldsOf).entries()) {
      let frame: Frame = { ...below(inFile, at), written: [fieldsOf(play.vars)] };
      const imported = play.import_playbook ?? play['ansible.builtin.import_playbook'];
      if (imported) this.#when(play, frame, (own) => this.#playbook(textOf(imported), own));
      for (const each of listOf(fill(play.vars_files, this.#contextOf(frame)))) {
        const fields = this.#variablesOf(this.#files.find(textOf(each), [folder, join(folder, 'vars')]));
        frame = { ...frame, written: [fields, ...frame.written] };
      }
      // A play's tasks see the variables of all its roles, also before those run.
      for (const role of listOf(play.roles)) this.#share(this.#findRole(role, frame));
      this.#tasks(play, 'pre_tasks', frame);
      for (const [index, role] of listOf(play.roles).entries()) this.#listedRole(role, below(frame, 'roles', index));
      for (const key of ['tasks', 'post_tasks']) this.#tasks(play, key, frame);
      this.#hasEnded = false;
    }
  }

  #findRole(entry: unknown, frame: Frame): string | undefined {
    const name = fill(childOf(entry, 'role') ?? childOf(entry, 'name') ?? entry, this.#contextOf(frame));
    const folders = frame.folders.flatMap((folder) => [join(folder, 'roles'), folder, dirname(folder)]);
    return this.#files.findRole(
      textOf(name),
      folders.filter((folder) => folder.startsWith(this.#files.root)),
    );
  }

  #share(role: string | undefined): { vars: Fields[]; defaults: Fields[] } {
    const read = (part: string): Fields[] =>
      role
        ? this.#files
            .variableFiles(role, part)
            .map((file) => this.#variablesOf(file))
            .reverse()
        : [];
    const [vars, defaults] = [read('vars'), read('defaults')];
    this.#variables.share(vars, defaults);
    return { vars, defaults };
  }

  /** An entry of a play's `roles`, or of a role's `dependencies`. */
  #listedRole(entry: unknown, frame: Frame): void {
    const fields = fieldsOf(entry);
    const parameters = Object.fromEntries(Object.entries(fields).filter(([key]) => !KEYWORD.test(key)));
    const inner = { ...frame, parameters: [parameters, fieldsOf(fields.vars), ...frame.parameters] };
    this.#when(fields, inner, (own) => this.#role(entry, own));
  }

  #role(entry: unknown, outer: Frame, tasksFrom?: string): void {
    this.#variables.spend(STEPS_PER_FILE);
    const role = outer.depth < MAX_DEPTH ? this.#findRole(entry, outer) : undefined;
    if (!role) return this.#lose(outer, causeIn(fill(entry, this.#contextOf(outer))) ?? 'a role is not in the project');
    const { vars, defaults } = this.#share(role);
    const frame: Frame = {
      ...outer,
      written: [...vars, ...outer.written],
      defaults,
      given: { ...outer.given, role_path: role },
      folders: [role, ...outer.folders],
      depth: outer.depth + 1,
    };
    const meta = this.#files.findInRole(role, 'meta');
    for (const dependency of listOf(meta && childOf(this.#files.documentOf(meta)?.value, 'dependencies')))
      this.#listedRole(dependency, frame);
    const tasks = this.#files.findInRole(role, 'tasks', tasksFrom);
    return tasks || tasksFrom ? this.#include(tasks, tasksFrom, frame) : undefined;
  }

  #include(file: TextFile | undefined, name: unknown, outer: Frame): void {
    const [tasks, frame] = this.#enter(file, name, outer);
    for (const [at, task] of tasks.entries()) this.#task(fieldsOf(task), below(frame, at));
  }

  #tasks(holder: Fields, key: string, frame: Frame): void {
    for (const [at, task] of listOf(holder[key]).entries()) this.#task(fieldsOf(task), below(frame, key, at));
  }

  #perhaps(frame: Frame, cause: string, follow: (frame: Frame) => void): void {
    this.#variables.perhaps(() => follow({ ...frame, doubt: frame.doubt ?? cause }), cause, this.#contextOf(frame));
  }

  #when(fields: Fields, frame: Frame, follow: (frame: Frame) => void): void {
    this.#variables.spend();
    const context = this.#contextOf(frame);
    let cause: string | undefined;
    for (const written of listOf(fields.when)) {
      const condition = textOf(hasJinja(textOf(written)) ? fill(written, context) : written);
      const holds = causeIn(condition) ?? decide(condition, context);
      if (holds === false) return this.#visitor.skipped(fields, frame.place, variablesIn(textOf(written)));
      if (holds !== true) cause ??= holds;
    }
    return cause ? this.#perhaps(frame, cause, follow) : follow(frame);
  }

  #task(fields: Fields, outer: Frame): void {
    if (this.#hasEnded) return;
    const frame = { ...outer, written: [fieldsOf(fields.vars), ...outer.written] };
    const items = itemsOf(fields, this.#contextOf(frame));
    const pass = (item: unknown, own: Frame): void => {
      const name = textOf(childOf(fields.loop_control, 'loop_var') ?? 'item');
      this.#when(fields, { ...own, given: { ...own.given, [name]: item } }, (inner) => this.#act(fields, inner));
    };
    if (items === undefined) this.#when(fields, frame, (own) => this.#act(fields, own));
    else if (Array.isArray(items)) for (const item of items) pass(item, frame);
    else {
      const cause = causeIn(items) ?? 'a loop has no list';
      this.#perhaps(frame, cause, (own) => pass(unknown(cause), own));
    }
    const { register } = fields;
    if (typeof register === 'string')
      this.#variables.setFact(register, unknown(`${register} is known only at run time`));
  }

  #act(fields: Fields, frame: Frame): void {
    const key = Object.keys(fields).find((each) => !KEYWORD.test(each)) ?? '';
    const [module, args] = [key.split('.').at(-1)!, argumentsOf(fields[key], fields.args)];
    const context = this.#contextOf(frame);
    const included = { ...frame, parameters: [fieldsOf(fields.vars), ...frame.parameters] };
    const fileName = (): unknown => fill(childOf(args, 'file') ?? args, context);
    if (module === 'block') {
      this.#tasks(fields, 'block', frame);
      if (fields.rescue) this.#perhaps(frame, 'a task may fail', (own) => this.#tasks(fields, 'rescue', own));
      this.#tasks(fields, 'always', frame);
    } else if (['include_tasks', 'import_tasks', 'include'].includes(module)) {
      const folders = [frame.folders.at(-1)!, ...frame.folders.flatMap((folder) => [join(folder, 'tasks'), folder])];
      this.#include(this.#files.find(textOf(fileName()), folders), fileName(), included);
    } else if (module === 'include_role' || module === 'import_role') {
      const from = fill(childOf(args, 'tasks_from'), context);
      this.#role(childOf(args, 'name'), included, from === undefined ? undefined : textOf(from));
    } else if (module === 'include_vars') {
      const file = this.#files.find(
        textOf(fileName()),
        frame.folders.flatMap((folder) => [join(folder, 'vars'), folder]),
      );
      const [read, name] = [this.#variablesOf(file), childOf(args, 'name')];
      const named = typeof name === 'string' ? { [name]: read } : read;
      this.#variables.included.unshift(frame.doubt ? mapValues(named, () => unknown(frame.doubt!)) : named);
    } else if (module === 'set_fact') {
      if (!isRecord(args)) this.#doubt ??= 'a fact is set in a form that is not followed';
      for (const [name, value] of factsOf(args, context)) this.#variables.setFact(name, value);
    } else if (module === 'meta' && /^end_(?:play|host|role|batch)$/.test(textOf(args))) {
      this.#doubt ??= frame.doubt ?? (args === 'end_role' ? 'a role ends early' : undefined);
      this.#hasEnded = !frame.doubt && args !== 'end_role';
    } else {
      const own = { ...below(frame, key), doubt: frame.doubt ?? this.#doubt };
      this.#visitor.task({ module, args, fields, frame: own, context });
    }
  }
}
