import type { FixedId } from '../../../core/go.js';
import type { Library } from '../interpreter.js';
import { isOffOpenShift } from '../platform.js';
import {
  type AbstractObject,
  atomsIn,
  type Callable,
  type CallSite,
  conditionsOf,
  ITEMS,
  onlyString,
  schemeIn,
  stored,
  thingsIn,
  type Value,
} from '../values.js';
import { handleClientsets } from './clientsets.js';
import { handleControllerRuntime, watchSource } from './controller-runtime.js';
import { handleFlags } from './flags.js';
import { noteHandOver, noteHeldClients } from './hand-overs.js';
import {
  handleAccessors,
  handleApplyConfigurations,
  handleEvents,
  handleHelpers,
  handleReflection,
} from './helpers.js';
import { handleInformers } from './informers.js';
import { handleKinds } from './kinds.js';
import { handleLocks, lockLiteral } from './leader-election.js';
import { handleOwners } from './owners.js';
import type { Call, Run } from './record.js';
import { handleRestClients } from './rest-clients.js';

const HANDLERS = [
  handleOwners,
  handleFlags,
  handleLocks,
  handleInformers,
  handleRestClients,
  handleControllerRuntime,
  handleClientsets,
  handleApplyConfigurations,
  handleEvents,
  handleKinds,
  handleHelpers,
  handleAccessors,
  handleReflection,
];
const REGISTERS = /^(AddToScheme|AddToSchemes|Install|InstallKube|SchemeBuilder)$/;

/** The methods through which managers, webhook servers, HTTP servers and metrics registries call what they are given. */
const ENTRY_POINTS = [
  'Reconcile',
  'Start',
  'Handle',
  'ServeHTTP',
  'Collect',
  'Default',
  'ValidateCreate',
  'ValidateUpdate',
  'ValidateDelete',
];
const TAKES_ENTRY_POINTS = /^(Complete|Build|Add|New\w*|(Must)?Register|Handle|With\w+|AsReconciler)$/;

/** The methods through which informers and watches call event handlers and predicates. */
const HANDLER_METHODS = ['OnAdd', 'OnUpdate', 'OnDelete', 'Create', 'Update', 'Delete', 'Generic'];
const TAKES_HANDLERS = /^(AddEventHandler\w*|Watch(es\w*)?|With(EventFilter|Predicates)|(Typed)?Kind)$/;

const ID_FIELDS = new Map<string, FixedId['field']>([
  ['RunAsUser', 'runAsUser'],
  ['FSGroup', 'fsGroup'],
]);

const functionsIn = (value: Value): Callable[] => value.filter((atom) => atom.is === 'function');
const isCommand = ({ type }: AbstractObject): boolean =>
  type?.name === 'Command' && /\/(cobra|cli(\/v\d+)?)$/.test(type.package);

const MOST_NESTING = 8;

/** The words that select a subcommand, such as `controller start`. */
export function commandName(command: AbstractObject, depth = 0): string | undefined {
  const name = onlyString(stored([command], command.fields.has('Use') ? 'Use' : 'Name'))?.split(' ')[0];
  const outer = command.parent?.parent && depth < MOST_NESTING ? commandName(command.parent, depth + 1) : undefined;
  return outer && name ? `${outer} ${name}` : name;
}

/** What the code of other modules does with what it is handed. Commands are gathered in `commands`. */
export function libraryOf(run: Run, commands: AbstractObject[]): Library {
  const { interpreter } = run;
  const { heap } = interpreter;
  const started = new Set<AbstractObject>();

  function start(value: Value, callSite: CallSite, depth = 0): void {
    for (const abstractObject of thingsIn(value)) {
      if (started.has(abstractObject) || abstractObject.isOpaque) continue;
      if (!heap.packages.declarationOf(abstractObject.type)) {
        if (depth < 2) for (const held of abstractObject.fields.values()) start(held, callSite, depth + 1);
        continue;
      }
      started.add(abstractObject);
      for (const method of ENTRY_POINTS.flatMap((name) => heap.methodsOf(abstractObject, name)))
        run.afterStartUp(callSite, () => interpreter.call(method, []));
    }
  }

  function addCommands(outer: AbstractObject | undefined, added: readonly AbstractObject[]): void {
    for (const command of added) {
      run.subcommands.add(command);
      if (isCommand(command)) command.parent = outer;
    }
  }

  function unknownCall(call: Call): Value {
    const { name, receiver, values, callSite } = call;
    const given = atomsIn(values);
    noteHandOver(call, given, run);
    if (name === 'AddCommand') addCommands(receiver, thingsIn(given));
    if (name.startsWith('AddKnownType'))
      for (const { type } of thingsIn(given))
        if (type) run.registrations.push({ ...run.site(callSite), package: type.package, isRunning: run.isRunning });
    if (TAKES_ENTRY_POINTS.test(name)) start(given, callSite);
    if (TAKES_HANDLERS.test(name))
      for (const handler of thingsIn(given))
        for (const method of HANDLER_METHODS.flatMap((each) => heap.methodsOf(handler, each)))
          run.afterStartUp(callSite, () => interpreter.call(method, []));
    for (const callback of functionsIn(given)) {
      if (!run.isRunning && /Func$|^Add$|^Handle/.test(name))
        run.afterStartUp(callSite, () => interpreter.call(callback, []));
      else interpreter.call(callback, []);
    }
    if (receiver?.role?.as === 'builder') return [receiver];
    return [heap.make({ isOpaque: true, parent: receiver, madeBy: name })];
  }

  return {
    call(callee, values, callSite) {
      const call: Call = { package: callee.package, name: callee.name, receiver: callee.receiver, values, callSite };
      for (const handle of HANDLERS) {
        const value = handle(call, run);
        if (value) return [value.length > 0 ? value : heap.unknown()];
      }
      return [unknownCall(call)];
    },
    mention(path, name, callSite) {
      // A package's own builder only lists its types.
      const isOwnBuilder = path === callSite.unit.package.path && name === 'SchemeBuilder';
      const isSharedScheme = name === 'Scheme' && path.endsWith('/scheme');
      if ((REGISTERS.test(name) && !isOwnBuilder) || isSharedScheme)
        run.registrations.push({ ...run.site(callSite), package: path, isRunning: run.isRunning, node: callSite.node });
    },
    applied(callee, [first]) {
      // The argument may be a mention of the shared scheme, which comes between.
      const registration = run.registrations.slice(-2).findLast(({ node }) => node === callee);
      if (registration) registration.scheme = schemeIn(first);
    },
    taken(callable) {
      if (interpreter.wasCalled(callable.node) || run.last.has(callable.node)) return;
      run.last.set(
        callable.node,
        run.asRunning(callable, () => interpreter.wasCalled(callable.node) || interpreter.call(callable, [])),
      );
    },
    literal(abstractObject) {
      if (abstractObject.type?.name === 'PodSpec') interpreter.notePod('built');
      watchSource(abstractObject, run);
      lockLiteral(abstractObject, run);
      noteHeldClients(abstractObject, run);
      for (const field of ['Commands', 'Subcommands'])
        if (abstractObject.fields.has(field))
          addCommands(abstractObject, thingsIn(stored([abstractObject], field, ITEMS)).filter(isCommand));
      if (isCommand(abstractObject)) commands.push(abstractObject);
      else if (abstractObject.callSite && abstractObject.type && !heap.packages.get(abstractObject.type.package))
        for (const callback of functionsIn(atomsIn(abstractObject.fields.values()))) {
          // An application's action and a leader's callback still belong to start-up.
          if (/^(App|LeaderCallbacks)$/.test(abstractObject.type.name)) commands.push(abstractObject);
          else run.afterStartUp(abstractObject.callSite, () => interpreter.call(callback, []));
        }
    },
    assigned(holder, name, callSite) {
      const field = ID_FIELDS.get(name);
      if (!field || (holder.type && holder.type.package !== 'k8s.io/api/core/v1')) return;
      const branches = [
        heap.branch,
        ...stored([holder], name).map((atom) => (atom.is === 'constant' ? atom.branch : undefined)),
      ];
      const conditions = branches.flatMap(conditionsOf);
      if (conditions.some(({ condition = '' }) => isOffOpenShift(condition))) return;
      const guard = conditionsOf(heap.branch).find(({ frame }) => frame?.unit === callSite.unit)?.condition;
      run.ids.push({ ...run.site(callSite), field, holder, name, guard });
    },
  };
}
