import { ensure } from '../../../core/collections.js';
import type { KubeObject } from '../../../k8s/object.js';
import { type Declaration, initialiserOf, type Package } from '../packages.js';
import { child, type Syntax, textOf } from '../syntax.js';
import { callExpression, callFunction, callValue, converted, methodValue } from './calls.js';
import { evaluate } from './expressions.js';
import { deepCopy, fieldOf, load, pointerTo, target, withField } from './fields.js';
import { Memory } from './memory.js';
import type { BinaryFacts } from './program.js';
import { decodeResource, jsonNameIn } from './resources.js';
import {
  type Activation,
  type Block,
  type Cell,
  type Func,
  mapOptions,
  optionsOf,
  type Origin,
  type Term,
  type Type,
  typeAt,
  UNKNOWN,
  withType,
} from './terms.js';
import type { Types } from './types.js';

/** The run has used up its steps. */
export class TooLong extends Error {}

/** What the one who runs the code is told. */
export interface Observer {
  written(object: Term, method: string, call: Declaration): void;
  built(spec: Declaration): void;
  /** A field is given a value, in a literal or by an assignment. */
  set(field: Syntax): void;

  /** A function is taken as a value, and may be called from where the source does not show. */
  taken(callee: Func): void;
  sampleOf(type: Type): KubeObject | undefined;
}

const POD_PARTS =
  /^(Pod|Deployment|(Stateful|Daemon|Replica)Set|(Cron)?Job|PodTemplate)(Spec)?$|^(Container|(Pod)?SecurityContext)$/;
const MOST_DEPTH = 48;
/** What the next read shows of an update. */
const KEPT = ['Spec', 'Labels', 'Annotations'];
/** A function that took this many steps in all, and had no bearing on a pod, is not run again. */
const MOST_IDLE_STEPS = 4000;
const CHEAP_CALL = 120;

/**
 * Runs the code on one custom resource, as Go would, and takes both branches only where a condition is not known. The
 * interpreter finds all that a program may ask for; this finds what a pod is sure to hold.
 */
export class Evaluator {
  readonly memory = new Memory();
  /** Calls run statements, which hold expressions, which hold calls. The last step goes through here. */
  readonly calls = { callExpression, callValue, converted, methodValue };
  readonly types: Types;
  readonly called = new Map<Syntax, Declaration>();
  readonly #facts: BinaryFacts;
  readonly #observer: Observer;
  readonly #mostSteps: number;
  /** The resources that the code has written back, by their types. */
  readonly updated = new Map<unknown, Term>();
  isSecondPass = false;
  readonly #globals = new Map<Declaration, Cell>();
  readonly #resources = new Map<unknown, Term>();
  /** The resources as the server returns them. The code gets only copies, so these never change. */
  readonly #stored = new Map<unknown, { resource: Term; effects: number }>();
  readonly #costs = new Map<Syntax, { calls: number; steps: number; bearsOnPods: boolean }>();
  readonly #active: Syntax[] = [];
  #current: Activation | undefined;
  #guard: string | undefined;
  #effects = 0;

  constructor(facts: BinaryFacts, observer: Observer, mostSteps: number) {
    this.types = facts.types;
    this.#facts = facts;
    this.#observer = observer;
    this.#mostSteps = mostSteps;
  }

  step(): void {
    if (++this.memory.steps > this.#mostSteps) throw new TooLong();
  }

  activate({ unit, node }: Declaration, returnsError = false): Activation {
    const returns = this.memory.open();
    return {
      unit,
      node,
      caller: this.#current,
      returns,
      results: [],
      namedResults: [],
      returnsError,
      tested: new Set(),
    };
  }

  within(call: Activation, run: () => unknown): void {
    this.#current = call;
    run();
    this.#current = call.caller;
  }

  guardedBy(field: string | undefined, run: () => boolean): boolean {
    const outer = this.#guard;
    this.#guard = field ?? outer;
    const result = run();
    this.#guard = outer;
    return result;
  }

  ifWorthRunning({ unit, node }: Func, given: readonly Term[], run: () => Term[]): Term[] | undefined {
    const cost = ensure(this.#costs, node, () => ({ calls: 0, steps: 0, bearsOnPods: false }));
    const isIdle =
      !cost.bearsOnPods && cost.calls > 2 && cost.steps > Math.max(MOST_IDLE_STEPS, cost.calls * CHEAP_CALL);
    const depth = this.#active.filter((each) => each === node).length;
    if (depth > (node.type === 'func_literal' ? 6 : 1) || this.#active.length > MOST_DEPTH) return undefined;
    if (isIdle && !given.some((value) => value.is === 'func' || this.holdsPod(value))) return undefined;
    const { steps } = this.memory;
    const effects = this.#effects;
    this.called.set(node, { unit, node });
    this.#active.push(node);
    const results = run();
    this.#active.pop();
    cost.calls++;
    cost.steps += this.memory.steps - steps;
    cost.bearsOnPods ||= this.#effects > effects;
    return results;
  }

  /** A variable of a package is known only if nothing changes it. */
  global(pack: Package, name: string): Cell | undefined {
    const declaration = pack.variables.get(name);
    if (!declaration) return undefined;
    const known = this.#globals.get(declaration);
    if (known) return known;
    const type = typeAt(declaration, child(declaration.node, 'type'));
    const cell = this.memory.static({ is: 'unknown', type });
    this.#globals.set(declaration, cell);
    const written = initialiserOf(declaration);
    if (!written) return cell;
    const value = this.typed(evaluate(this, written, { variables: new Map(), call: this.activate(declaration) }), type);
    // A function is held in a variable so that tests can replace it.
    const isFunction = value.is === 'func' || (value.is === 'unknown' && value.name !== undefined);
    const mayChange = !isFunction && declaration.node.type === 'var_spec' && this.#facts.mayChange(pack, name);
    cell.value = mayChange ? { is: 'unknown', type: target(this, value).type } : value;
    return cell;
  }

  /** A new copy of the custom resource of this type, with the defaults of its webhook. */
  resourceOf(type: Type | undefined): Term | undefined {
    if (!type || !this.#facts.isResource(type)) return undefined;
    const key = this.#keyOf(type);
    const written = this.isSecondPass && this.updated.get(key);
    if (written)
      return KEPT.reduce(
        (resource, name) => withField(this, resource, name, deepCopy(this, fieldOf(this, written, name))),
        this.#decoded(type),
      );
    const { resource, effects } = ensure(this.#stored, key, () => {
      const before = this.#effects;
      return { resource: deepCopy(this, this.#defaulted(type)), effects: this.#effects - before };
    });
    // A function that reads a resource bears on pods as much as the defaulting does.
    this.#effects += effects;
    return withType(deepCopy(this, resource), type);
  }

  #keyOf(type: Type): unknown {
    return this.types.declarationOf(type) ?? type.node;
  }

  #decoded(type: Type): Term {
    return decodeResource(this, type, this.#observer.sampleOf(type));
  }

  #defaulted(type: Type): Term {
    const resource = pointerTo(this, this.#decoded(type));
    for (const defaulter of this.#facts.defaultersOf(type)) {
      const isOwn = child(defaulter.node, 'parameters')?.children.length === 0;
      callFunction(this, { is: 'func', ...defaulter, receiver: isOwn ? resource : UNKNOWN }, [UNKNOWN, resource]);
    }
    return target(this, resource);
  }

  /** A value as a variable of a declared type holds it. An unknown custom resource is taken to be the sample. */
  typed(term: Term, type: Type | undefined): Term {
    if (!type) return term;
    return mapOptions(term, (option) => {
      if (option.is === 'pointer' || option.is === 'func') return option;
      if (option.is !== 'unknown' || !this.#facts.isResource(type)) {
        const isVague = option.is === 'unknown' && this.types.isA(option.type, 'interface');
        return option.type && !isVague ? option : withType(option, type);
      }
      const key = this.#keyOf(type);
      if (!this.#resources.has(key)) {
        const cell = this.memory.static({ is: 'unknown', type });
        this.#resources.set(key, { is: 'pointer', cell, path: [] });
        cell.value = this.resourceOf(type)!;
      }
      const shared = this.#resources.get(key)!;
      return type.node.type === 'pointer_type' ? shared : target(this, shared);
    });
  }

  jsonNameOf(type: Type | undefined, name: string): string {
    const field = this.types.fieldsOf(type)?.get(name);
    return field ? jsonNameIn(field) : name.replace(/^[A-Z]+(?=[A-Z][a-z]|$)|^[A-Z]/, (start) => start.toLowerCase());
  }

  #isPodPart({ type }: Term): boolean {
    const name = this.types.nameOf(type);
    return name !== undefined && name.package.startsWith('k8s.io/') && POD_PARTS.test(name.name);
  }

  /** Whether this is, points to or lists a part of a pod that the code built. */
  holdsPod(term: Term, depth = 0): boolean {
    return optionsOf(term).some((option) => {
      if (option.is === 'struct') return this.#isPodPart(option) && option.fields.size > 0;
      if (depth > 2) return false;
      if (option.is === 'pointer') return this.holdsPod(load(this, option), depth + 1);
      return option.is === 'list' && option.items.some(({ cell }) => this.holdsPod(cell.value, depth + 1));
    });
  }

  originAt(node: Syntax, { call }: Block): Origin {
    const origin = { unit: call.unit, node, call, guard: this.#guard };
    this.#observer.set(node);

    // A defaulting function must be run on each copy of a resource.
    if (node.type === 'selector_expression' && textOf(call.unit, node).includes('.Spec.')) this.#effects++;
    return origin;
  }

  noteTest({ from }: Term, { call }: Block): void {
    if (from) call.tested.add(from);
  }

  noteLiteral(struct: Term): void {
    if (struct.is !== 'struct' || struct.fields.size === 0 || !this.#isPodPart(struct)) return;
    if (struct.fields.has('name') && !struct.fields.has('spec') && !struct.fields.has('image')) return;
    this.#effects++;
    if (struct.literal && this.types.nameOf(struct.type)?.name === 'PodSpec') this.#observer.built(struct.literal);
  }

  noteFunction(callee: Func): void {
    this.#observer.taken(callee);
  }

  noteWrite(object: Term, method: string, call: Declaration): void {
    if (this.holdsPod(object)) this.#effects++;
    const { type } = target(this, object);
    if (type && this.#facts.isResource(type) && /^(Update|Patch)/.test(method))
      this.updated.set(this.#keyOf(type), deepCopy(this, object));
    this.#observer.written(object, method, call);
  }
}
