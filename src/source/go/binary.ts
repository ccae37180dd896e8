import { uniqueBy } from '../../core/collections.js';
import type { ApiType, Binary, FixedId } from '../../core/go.js';
import { apiTypeNamed } from './api-types.js';
import { Heap } from './heap.js';
import { Interpreter } from './interpreter.js';
import { commandName, libraryOf } from './library/library.js';
import { Run } from './library/record.js';
import type { Package, Packages } from './packages.js';
import { podBuilderOf } from './pods/build.js';
import { unregisteredTypes } from './schemes.js';
import { type AbstractObject, callable, stored } from './values.js';

const distinct = <T>(items: readonly T[]): T[] => uniqueBy(items, (item) => JSON.stringify(item));

/** An ID counts if nothing but a number was ever put in its field. */
function fixedIdsOf({ ids }: Run): FixedId[] {
  const fixed = ids.flatMap(({ holder, name, ...site }) => {
    const value = stored([holder], name).filter((atom) => atom.is !== 'thing' || atom.parent !== holder);
    const numbers = value.flatMap((atom) =>
      atom.is === 'constant' && typeof atom.value === 'number' ? atom.value : [],
    );
    return numbers.length === value.length ? numbers.map((id) => ({ ...site, id })) : [];
  });
  return uniqueBy(fixed, ({ at, id }) => JSON.stringify([at, id]));
}

function runCommands(run: Run, commands: AbstractObject[]): void {
  const { interpreter } = run;
  const commandOf = new Map<AbstractObject, string | undefined>();
  const done = new Set<unknown>();
  for (const command of commands) {
    if (done.has(command.callSite?.node)) continue;
    done.add(command.callSite?.node);
    const name = commandOf.has(command)
      ? commandOf.get(command)
      : run.subcommands.has(command)
        ? commandName(command)
        : '';
    if (name !== run.command) interpreter.forgetSummaries();
    run.command = name;
    const known = commands.length;
    for (const atom of [...command.fields.values()].flat()) if (atom.is === 'function') interpreter.call(atom, []);
    for (const nested of commands.slice(known)) commandOf.set(nested, name);
  }
}

/** Follows a `main` package from its `init` functions through start-up to its controllers. */
export function analyse(
  packages: Packages,
  main: Package,
): { binary: Omit<Binary, 'folder' | 'names'>; kinds: ApiType[] } {
  const linked = packages.closureOf(main);
  const interpreter = new Interpreter(new Heap(packages, linked));
  const run = new Run(interpreter);
  const commands: AbstractObject[] = [];
  interpreter.library = libraryOf(run, commands);

  for (const pack of linked) interpreter.initialise(pack);
  const entry = main.functions.get('main');
  if (entry) interpreter.call(callable(entry), []);
  runCommands(run, commands);
  const drain = (): void => {
    for (let task = run.later.shift(); task; task = run.later.shift()) task();
  };
  // What start-up asked for under a condition, a controller may ask for always.
  interpreter.forgetSummaries();
  drain();
  for (const task of run.last.values()) {
    task();
    drain();
  }

  return {
    binary: {
      hasManager: run.managers.length > 0,
      subcommands: [...run.subcommands].flatMap((command) => commandName(command) ?? []),
      requests: distinct(run.requests),
      unregistered: unregisteredTypes(run, linked),
      protobufClients: distinct(run.protobufClients),
      fixedIds: fixedIdsOf(run),
      podsFor: podBuilderOf(packages, linked, (node) => interpreter.wasCalled(node), interpreter.podWriters),
      unresolved: distinct([...interpreter.heap.budget.unresolved, ...run.unresolved]),
    },
    kinds: linked.flatMap(({ path, types }) =>
      [...types.keys()].flatMap((name) =>
        name.endsWith('List') ? [] : (apiTypeNamed(interpreter, { package: path, name }) ?? []),
      ),
    ),
  };
}
