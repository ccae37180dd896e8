import { unique } from '../../core/collections.js';
import { hasEffects, typeArgumentsOf } from './declarations.js';
import { evaluate, evaluateAll } from './expressions.js';
import type { Heap } from './heap.js';
import { calledAs } from './members.js';
import { type Declaration, initialiserOf, type Package, type Unit } from './packages.js';
import { mayWritePod, type PodEvent, PodWriters } from './pods/writers.js';
import { answerTo, probeBy } from './probes.js';
import { execute } from './statements.js';
import { callKey, shapeKey, Summaries } from './summaries.js';
import { child, parametersOf, type Syntax, textOf } from './syntax.js';
import type { Tolerance } from './tolerance.js';
import {
  type AbstractObject,
  type Branch,
  branchOff,
  type Callable,
  callable,
  type CallSite,
  type Foreign,
  ITEMS,
  type Probe,
  sameType,
  type Scope,
  thingsIn,
  union,
  unionOf,
  type Value,
  type Variable,
} from './values.js';

/** What the code of other modules does. */
export interface Library {
  call(callee: Foreign, values: Value[], callSite: CallSite): Value[];
  /** A name of a package is used. */
  mention(path: string, name: string, callSite: CallSite): void;
  /** What an expression names is called. */
  applied(callee: Syntax, values: Value[]): void;
  /** A function is taken as a value, and may be called from where the source does not show. */
  taken(callable: Callable): void;
  literal(abstractObject: AbstractObject): void;
  assigned(abstractObject: AbstractObject, field: string, callSite: CallSite): void;
}

/** Past this many calls of one function, calls with arguments of the same types share one summary. */
const MOST_EXACT_CALLS = 40;
const MOST_DEPTH = 60;

/** How many loops or guards, one inside the other, are run case by case. */
const MOST_SPLITS = 2;
/** How many of the calls under way are taken to answer a probe, if they return a `bool`. */
const PROBE_REACH = 3;

const scopeOf = (unit: Unit, parent?: Scope): Scope => ({
  variables: new Map(),
  parent,
  frame: { unit, results: [], namedResults: [] },
});

/**
 * Runs a program on sets of possible values: every branch once, and every function for the arguments of each call,
 * so that a wrapper's callers are not merged.
 */
export class Interpreter {
  readonly heap: Heap;
  readonly podWriters = new PodWriters();
  library!: Library;
  /** What the spec of a resource must ask for, if this point is to be reached. It holds to the end of the branch. */
  optIn: string | undefined;
  readonly #root: Branch;
  readonly #globals = new Map<Declaration, Variable>();
  readonly #summaries: Summaries;
  readonly #calls = new Map<Syntax, number>();
  readonly #active: { callee: Callable; values: Value[]; probe?: Probe }[] = [];
  /** With the depth of calls down to which it holds: through one wrapper, since a handler far above a request is there for any error. */
  #tolerance: (Tolerance & { reach: number }) | undefined;
  #splits = 0;

  constructor(heap: Heap) {
    this.heap = heap;
    this.#root = heap.branch;
    this.#summaries = new Summaries(heap);
  }

  evaluate(node: Syntax, scope: Scope): Value {
    return evaluate(this, node, scope);
  }

  evaluateAll(list: Syntax | undefined, scope: Scope): Value[] {
    return evaluateAll(this, list, scope);
  }

  wasCalled(node: Syntax): boolean {
    return this.#calls.has(node);
  }

  notePod(event: PodEvent): void {
    this.podWriters.add(
      event,
      this.#active.map(({ callee }) => callee),
    );
  }

  /** What follows belongs to another subcommand, and must be seen again. */
  forgetSummaries(): void {
    this.#summaries.clear();
  }

  within<T>(branch: Branch, run: () => T): T {
    const outer = this.heap.branch;
    const { optIn } = this;
    this.heap.branch = branch;
    this.optIn = branch.optIn ?? optIn;
    const result = run();
    this.optIn = optIn;
    this.heap.branch = outer;
    return result;
  }

  /** What the running function has asked the server. */
  get probe(): Probe | undefined {
    return this.#active.at(-1)?.probe;
  }

  /** The probe without whose answer this point is not reached. */
  get guard(): Probe | undefined {
    let at: Branch | undefined = this.heap.branch;
    while (at && !at.probe) at = at.parent;
    return at?.probe;
  }

  /** How the code lives with a refusal of a request that is made now, if it does. */
  get tolerance(): Tolerance['excuse'] | undefined {
    return this.#tolerance && this.#active.length <= this.#tolerance.reach ? this.#tolerance.excuse : undefined;
  }

  tolerating(tolerance: Tolerance | undefined, run: () => void): void {
    const outer = this.#tolerance;
    if (tolerance) this.#tolerance = { ...tolerance, reach: this.#active.length + 1 };
    run();
    this.#tolerance = outer;
  }

  get maySplit(): boolean {
    return this.#splits < MOST_SPLITS;
  }

  eachCase(cases: readonly Value[][], run: (values: Value[]) => void): void {
    const splits = cases.length > 1 ? 1 : 0;
    this.#splits += splits;
    for (const values of cases) run(values);
    this.#splits -= splits;
  }

  /** What Go does for a package before `main`. Variables without effects are left until they are used. */
  initialise(pack: Package): void {
    for (const [name, { unit, node }] of pack.variables)
      if (hasEffects(this.heap, unit, child(node, 'value'))) this.global(pack, name);
    for (const { unit, node } of pack.blanks)
      if (hasEffects(this.heap, unit, child(node, 'value'))) evaluateAll(this, child(node, 'value'), scopeOf(unit));
    for (const init of pack.inits) this.call(callable(init), []);
  }

  global(pack: Package, name: string): Variable | undefined {
    const declaration = pack.variables.get(name);
    if (!declaration) return undefined;
    const known = this.#globals.get(declaration);
    if (known) return known;
    const variable: Variable = { value: [], branch: this.#root, isParameter: false };
    this.#globals.set(declaration, variable);
    const { unit, node, index } = declaration;
    const scope = scopeOf(unit);
    const own = initialiserOf(declaration);
    this.within(this.#root, () => {
      const value = own ? evaluate(this, own, scope) : (evaluateAll(this, child(node, 'value'), scope)[index] ?? []);
      variable.value = this.heap.declared(value, unit, child(node, 'type'));
      if (!child(node, 'value')) for (const abstractObject of thingsIn(variable.value)) abstractObject.isZero = true;
    });
    return variable;
  }

  callAny(callees: Value, values: Value[], callSite: CallSite, isSpread = false): Value[] {
    const outcomes: Value[][] = [];
    for (const callee of callees) {
      if (this.heap.budget.isSpent) break;
      this.heap.budget.spend(values.reduce((sum, { length }) => sum + length, 1));
      if (callee.is === 'function') outcomes.push(this.call(callee, values, isSpread));
      else if (callee.is === 'foreign') outcomes.push(this.#callForeign(callee, values, callSite));
      else if (callee.is === 'thing')
        for (const each of calledAs(this.heap, callee)) outcomes.push(this.#callForeign(each, values, callSite));
    }
    if (outcomes.length <= 1) return outcomes[0] ?? [];
    const count = Math.max(0, ...outcomes.map(({ length }) => length));
    return Array.from({ length: count }, (_, index) => unionOf(outcomes.map((results) => results[index] ?? [])));
  }

  #callForeign(callee: Foreign, values: Value[], callSite: CallSite): Value[] {
    const { yielded } = callee;
    if (yielded) {
      for (const [index, value] of values.entries()) yielded[index] = union(yielded[index] ?? [], value);
      return [this.heap.unknown()];
    }
    if (mayWritePod(callee.name, values)) this.notePod('written');
    const results = this.library.call(callee, values, callSite);
    const probe = probeBy(callee, values);
    if (probe) for (const active of this.#active.slice(-PROBE_REACH)) active.probe ??= probe;
    // Asked for one API, the server answers by an error.
    const isForOne = probe === 'discovery' && values.length > 0;
    return isForOne ? [results[0] ?? [], [...this.heap.unknown(), ...answerTo(probe, false)]] : results;
  }

  call(callee: Callable, values: Value[], isSpread = false): Value[] {
    const { node, receiver, closure, condition } = callee;
    if (callee.takesReceiver) {
      const [given = [], ...rest] = values;
      const own = thingsIn(given).filter(({ type }) => receiver?.is === 'thing' && sameType(type, receiver.type));
      const bound = (own.length > 0 ? own : [receiver]).map((each) => ({
        ...callee,
        receiver: each,
        takesReceiver: undefined,
      }));
      return this.callAny(bound, rest, callee, isSpread);
    }
    if (condition !== undefined)
      return this.within(branchOff(this.heap.branch, undefined, condition), () =>
        this.call({ ...callee, condition: undefined }, values, isSpread),
      );
    const calls = (this.#calls.get(node) ?? 0) + 1;
    this.#calls.set(node, calls);
    const isSpent = calls > MOST_EXACT_CALLS;
    if (this.heap.budget.hasStopped || this.#isRepeat(callee, values)) return [];
    if (this.#active.length >= MOST_DEPTH) {
      this.heap.budget.giveUp(callee, `this function is called deeper than the limit of ${MOST_DEPTH} calls`);
      return [];
    }
    // A closure depends on more than its arguments, and is bounded by the function around it.
    if (closure && !isSpent) return this.#run(callee, values, isSpread);
    const key = callKey(callee, values, this.#circumstances(), isSpent);
    this.heap.budget.spend(key.length >> 8);
    const takesFunction = !isSpent && values.some((value) => value.some((atom) => atom.is === 'function'));
    if (takesFunction) return this.#run(callee, values, isSpread);
    const known = this.#summaries.get(node, key);
    if (known) {
      for (const event of known.podEvents) this.notePod(event);
      return known.results;
    }
    const since = this.heap.nextId;
    const { events } = this.podWriters;
    const earlier = events.length;
    const results = this.#run(callee, values, isSpread, isSpent);
    this.#summaries.set(node, key, { since, results, podEvents: unique(events.slice(earlier)) });
    return results;
  }

  /** What makes a request doubtful. A call that was seen under a doubt is seen again without it. */
  #circumstances(): string {
    let at: Branch | undefined = this.heap.branch;
    while (at && !at.isOptional) at = at.parent;
    return `${this.guard} ${at !== undefined} ${this.optIn !== undefined} ${(this.#tolerance?.reach ?? 0) > this.#active.length}`;
  }

  /** A function is followed into itself once, and only for other kinds of object or other callbacks. */
  #isRepeat(callee: Callable, values: Value[]): boolean {
    const same = this.#active.filter((each) => each.callee.node === callee.node);
    if (same.length !== 1) return same.length > 1;
    const outer = same[0]!;
    const seen = new Set([outer.callee.receiver ?? [], ...outer.values].flat().map(shapeKey));
    return [callee.receiver ?? [], ...values]
      .flat()
      .every(
        (atom) =>
          (atom.is !== 'function' && (atom.is !== 'thing' || !atom.callSite || !atom.type)) || seen.has(shapeKey(atom)),
      );
  }

  #run(callee: Callable, values: Value[], isSpread: boolean, isShared = false): Value[] {
    const { heap } = this;
    const outer = heap.typeArguments;
    if (child(callee.node, 'type_parameters')) heap.typeArguments = typeArgumentsOf(callee, values);
    this.#active.push({ callee, values, probe: undefined });
    const results = this.#runBody(callee, values, isSpread, isShared);
    this.#active.pop();
    heap.typeArguments = outer;
    return results;
  }

  #runBody(
    { unit, node, closure, receiver }: Callable,
    values: Value[],
    isSpread: boolean,
    isShared: boolean,
  ): Value[] {
    const { heap } = this;
    const scope = scopeOf(unit, closure);
    const bind = (name: Syntax | undefined, value: Value): Variable => {
      // A run that stands for other calls too must take the cases of their strings and numbers.
      const isParameter = !isShared || value.every((atom) => shapeKey(atom) !== '');
      const variable: Variable = { value, branch: heap.branch, isParameter };
      if (name) scope.variables.set(textOf(unit, name), variable);
      return variable;
    };
    if (receiver) bind(child(child(node, 'receiver')?.children[0], 'name'), [receiver]);
    parametersOf(child(node, 'parameters')).forEach(({ name, type, isVariadic }, index) => {
      if (isVariadic && !isSpread)
        bind(name, [heap.make({ fields: new Map([[ITEMS, unionOf(values.slice(index))]]) })]);
      else bind(name, isVariadic ? (values[index] ?? []) : heap.declared(values[index] ?? [], unit, type));
    });
    const results = parametersOf(child(node, 'result'));
    for (const { name } of results) if (name) scope.frame.namedResults.push(bind(name, []));
    for (const [index, variable] of scope.frame.namedResults.entries()) {
      variable.value = [heap.make({ ...heap.traitsOf(unit, results[index]?.type), isOpaque: true, isZero: true })];
      variable.isParameter = false;
    }

    this.within(heap.branch, () => execute(this, child(node, 'body'), scope));
    return results.map(({ type }, index) => {
      const value = scope.frame.results[index] ?? [];
      if (this.probe && textOf(unit, type) === 'bool' && !value.some(({ is }) => is === 'foreign'))
        return union(value, answerTo(this.probe));
      const isNil = value.every((atom) => atom.is === 'constant' && atom.value === null);
      return isNil ? union(value, heap.declared([], unit, type)) : heap.declared(value, unit, type);
    });
  }
}
