import type { Declaration } from '../packages.js';
import { valueOnOpenShift } from '../platform.js';
import { child, parametersOf, type Syntax, textOf } from '../syntax.js';
import { concatenated, lengthOf, listOf, put } from './collections.js';
import type { Evaluator } from './evaluator.js';
import { addressOf, byName, evaluate, evaluateAll, importAt, localCell } from './expressions.js';
import { fieldOf, load, pointerTo, target, withoutNil } from './fields.js';
import { callForeign, forget } from './library.js';
import { execute } from './statements.js';
import {
  type Address,
  asList,
  type Block,
  type Func,
  joinAll,
  mapOptions,
  optionsOf,
  scalar,
  type Term,
  type Type,
  typeAt,
  UNKNOWN,
  withType,
  ZERO,
} from './terms.js';

const BASIC_TYPE = /^(string|bool|u?int(8|16|32|64)?|float(32|64)|any)$/;
const GENERATED = /\/(clientset|listers|informers)\b/;
const CLIENT_METHOD = /^(Get|List|Create|Update|Patch)\(.*client\.\1Option/s;
const MOST_IMPLEMENTERS = 12;

type Callee = (values: Term[], isSpread: boolean) => Term[];

/** A function's results with their declared types. An error is never known, so that the code for each kind of it is run. */
function resultsOf(evaluator: Evaluator, callee: Declaration, given: readonly Term[][] = []): Term[] {
  return parametersOf(child(callee.node, 'result')).map(({ type }, index) => {
    if (textOf(callee.unit, type) === 'error') return UNKNOWN;
    return evaluator.typed(joinAll(given.map((values) => values[index] ?? UNKNOWN)), typeAt(callee, type));
  });
}

function runBody(evaluator: Evaluator, callee: Func, values: Term[], isSpread: boolean): Term[] {
  const { memory } = evaluator;
  const { unit, node, closure, receiver } = callee;
  const results = parametersOf(child(node, 'result'));
  const call = evaluator.activate(callee, textOf(unit, results.at(-1)?.type) === 'error');
  const block: Block = { variables: new Map(), parent: closure, call, jumps: undefined, isHandlingError: undefined };
  const bind = (name: Syntax | undefined, value: Term, type?: Syntax): void => {
    if (name) block.variables.set(textOf(unit, name), memory.cell(evaluator.typed(value, typeAt(callee, type))));
  };
  for (const { name, type } of parametersOf(child(node, 'receiver'))) {
    const given = receiver ?? UNKNOWN;
    bind(name, type?.type === 'pointer_type' ? given : target(evaluator, withoutNil(given)), type);
  }
  parametersOf(child(node, 'parameters')).forEach(({ name, type, isVariadic }, index) => {
    if (isVariadic && !isSpread) bind(name, values.length > index ? listOf(evaluator, values.slice(index)) : ZERO);
    else bind(name, values[index] ?? UNKNOWN, isVariadic ? undefined : type);
  });
  for (const { name, type } of results) {
    bind(name, textOf(unit, type) === 'error' ? UNKNOWN : ZERO, type);
    if (name) call.namedResults.push(block.variables.get(textOf(unit, name))!);
  }
  evaluator.within(call, () => execute(evaluator, child(node, 'body'), block) && memory.arrive(call.returns));
  memory.close(call.returns);
  memory.forget(call.returns);
  return resultsOf(evaluator, callee, call.results);
}

export function callFunction(evaluator: Evaluator, callee: Func, values: Term[], isSpread = false): Term[] {
  const { unit, node, receiver } = callee;
  const isOpenShift = valueOnOpenShift(textOf(unit, child(node, 'name')));
  if (isOpenShift !== undefined && textOf(unit, parametersOf(child(node, 'result'))[0]?.type) === 'bool')
    return [scalar(isOpenShift), UNKNOWN];
  const given = receiver ? [receiver, ...values] : values;
  const results = GENERATED.test(unit.package.path)
    ? undefined
    : evaluator.ifWorthRunning(callee, given, () => runBody(evaluator, callee, values, isSpread));
  if (results) return results;
  for (const value of given) if (evaluator.holdsPod(value)) forget(evaluator, value);
  return resultsOf(evaluator, callee);
}

/** Runs each callee on a path of its own. */
function callEach(evaluator: Evaluator, callees: readonly Callee[], values: Term[], isSpread: boolean): Term[] {
  if (callees.length === 1) return callees[0]!(values, isSpread);
  const outcomes: Term[][] = [];
  evaluator.memory.fork(callees.map((callee) => () => outcomes.push(callee(values, isSpread)) > 0));
  const count = Math.max(0, ...outcomes.map(({ length }) => length));
  return Array.from({ length: count }, (_, index) => joinAll(outcomes.map((results) => results[index] ?? UNKNOWN)));
}

export function callValue(evaluator: Evaluator, callee: Term, values: Term[], isSpread = false): Term[] {
  const callees = optionsOf(callee)
    .filter(({ is }) => is !== 'zero')
    .map((option): Callee => {
      if (option.is === 'func') return () => callFunction(evaluator, option, values, isSpread);
      const { package: path, name = '' } = option.is === 'unknown' ? option : {};
      return () => callForeign(evaluator, { package: path, name, values });
    });
  return callees.length > 0 ? callEach(evaluator, callees, values, isSpread) : [];
}

/** The methods in the source that a call on one value may reach; only its signature, if their code is not known. */
function methodsOf(evaluator: Evaluator, holder: Term, name: string, address?: Address, depth = 0): Func[] {
  const { types } = evaluator;
  const { type } = target(evaluator, holder);
  const method = name.startsWith('DeepCopy') || depth > 4 ? undefined : types.methodOf(type, name);
  if (!method || !type) return [];
  const { unit, node, path } = method;
  const base = holder.is === 'pointer' ? holder : address;
  const own = base && { cell: base.cell, path: [...base.path, ...path] };
  const part = path.reduce((at, field) => fieldOf(evaluator, at, field), holder);
  if (node.type === 'method_declaration') {
    const isAddressed =
      own && (part.is === 'struct' || (part.is === 'zero' && part.type?.node.type !== 'pointer_type'));
    return [{ is: 'func', unit, node, receiver: isAddressed ? { is: 'pointer', ...own } : part }];
  }
  if (path.length > 0) return optionsOf(part).flatMap((each) => methodsOf(evaluator, each, name, own, depth + 1));
  // An interface that is cut down from controller-runtime's client holds that client.
  const isClient = GENERATED.test(unit.package.path) || CLIENT_METHOD.test(textOf(unit, node));
  const implementers = isClient ? [] : types.implementersOf(type);
  const found = (implementers.length > MOST_IMPLEMENTERS ? [] : implementers).flatMap((each) =>
    methodsOf(evaluator, evaluator.typed(UNKNOWN, each), name, undefined, depth + 2),
  );
  return found.length > 0 ? found : [{ is: 'func', unit, node }];
}

/** What a method may be called on. A path on which the call would go through a nil interface ends there. */
function receiversOf(evaluator: Evaluator, holder: Term, name: string): readonly Term[] {
  const all = optionsOf(withoutNil(holder));
  const isNil = (option: Term): boolean => {
    const method = evaluator.types.methodOf(target(evaluator, option).type, name);
    if (!method || method.node.type === 'method_declaration') return false;
    return method.path.reduce((at, field) => fieldOf(evaluator, at, field), option).is === 'zero';
  };
  const set = all.length > 1 ? all.filter((option) => !isNil(option)) : all;
  return set.length > 0 ? set : all;
}

export function methodValue(evaluator: Evaluator, holder: Term, name: string): Term | undefined {
  const methods: Func[] = [];
  for (const option of receiversOf(evaluator, holder, name)) methods.push(...methodsOf(evaluator, option, name));
  return methods.length > 0 ? joinAll(methods) : undefined;
}

function methodCallees(evaluator: Evaluator, node: Syntax, block: Block): Callee[] {
  const name = textOf(block.call.unit, node.children[1]);
  const address = addressOf(evaluator, node.children[0]!, block);
  return receiversOf(evaluator, load(evaluator, address), name).flatMap((holder): Callee[] => {
    const receiver: Term = holder.is === 'struct' ? { is: 'pointer', ...address } : holder;
    const foreign: Callee = (values) =>
      callForeign(evaluator, { name, receiver, values, at: typeAt(block.call, node) });
    const methods = methodsOf(evaluator, holder, name, address).map((method): Callee => {
      if (child(method.node, 'body')) return (values, isSpread) => callFunction(evaluator, method, values, isSpread);
      return (values) => (foreign(values, false), resultsOf(evaluator, method));
    });
    if (methods.length > 0) return methods;
    const field = fieldOf(evaluator, holder, name);
    const isFunction = optionsOf(field).some(({ is }) => is === 'func');
    return [isFunction ? (values, isSpread) => callValue(evaluator, field, values, isSpread) : foreign];
  });
}

function isType({ types }: Evaluator, node: Syntax, block: Block): boolean {
  const { unit } = block.call;
  if (node.type === 'identifier' && localCell(block, textOf(unit, node))) return false;
  if (node.type.endsWith('_type') || BASIC_TYPE.test(textOf(unit, node))) return true;
  if (node.type === 'selector_expression' && importAt(node.children[0], block) === undefined) return false;
  return types.declarationOf({ unit, node }) !== undefined;
}

function asType(evaluator: Evaluator, value: Term, type: Type): Term {
  if (evaluator.types.isA(type, 'interface')) return value;
  return mapOptions(value, (option) =>
    option.is === 'pointer' || option.is === 'struct' ? option : withType(option, type),
  );
}

/** `f[T](x)` may read as a conversion to a generic type. */
export function converted(evaluator: Evaluator, node: Syntax, block: Block): Term {
  const { unit } = block.call;
  const [operand, type] = [evaluate(evaluator, child(node, 'operand')!, block), child(node, 'type')!];
  if (type.type !== 'generic_type') return asType(evaluator, operand, { unit, node: type });
  const [name = '', qualifier] = textOf(unit, child(type, 'type')).split('.').reverse();
  const path = qualifier ? unit.imports.get(qualifier) : unit.package.path;
  const pack = evaluator.types.packages.get(path ?? '');
  const declared = pack?.functions.get(name);
  if (declared) return callFunction(evaluator, { is: 'func', ...declared }, [operand])[0] ?? UNKNOWN;
  return pack ? operand : (callForeign(evaluator, { package: path, name, values: [operand] })[0] ?? UNKNOWN);
}

function builtIn(evaluator: Evaluator, name: string, nodes: readonly Syntax[], block: Block): Term | undefined {
  const [first, ...rest] = nodes;
  if (!first) return undefined;
  const value = (node: Syntax | undefined): Term => (node ? evaluate(evaluator, node, block) : ZERO);
  const type = typeAt(block.call, first);
  switch (name) {
    case 'len':
      return lengthOf(evaluator, value(first));
    case 'new': {
      const given = isType(evaluator, first, block) ? undefined : value(first);
      const isBlank = !given || (given.is === 'unknown' && given.name !== undefined);
      return pointerTo(evaluator, isBlank ? { is: 'zero', type } : given);
    }
    case 'make': {
      if (evaluator.types.isA(type, 'map')) return { is: 'map', cell: evaluator.memory.cell(ZERO), type };
      const length = value(rest[0]);
      const element: Term = { is: 'zero', type: evaluator.types.elementOf(type) };
      if (!element.type || length.is !== 'scalar') return { is: 'unknown', type };
      return {
        ...listOf(evaluator, Array(Math.max(0, Math.min(Number(length.value) || 0, 1000))).fill(element)),
        type,
      };
    }
    case 'append': {
      const isSpread = rest[0]?.type === 'variadic_argument';
      return concatenated(evaluator, value(first), isSpread ? value(rest[0]) : listOf(evaluator, rest.map(value)));
    }
    case 'copy': {
      const [to, from] = [asList(value(first)), asList(value(rest[0]))];
      for (const [index, { cell }] of to.items.entries())
        evaluator.memory.set(cell, from.items[index]?.cell.value ?? UNKNOWN);
      return UNKNOWN;
    }
    case 'delete':
      put(evaluator, value(first), value(rest[0]), undefined);
      return UNKNOWN;
    default:
      return undefined;
  }
}

function calleesOf(evaluator: Evaluator, node: Syntax, block: Block): Callee[] {
  const path = node.type === 'selector_expression' ? importAt(node.children[0], block) : undefined;
  if (node.type === 'selector_expression' && path === undefined) return methodCallees(evaluator, node, block);
  if (path !== undefined && !evaluator.types.packages.get(path)) {
    const name = textOf(block.call.unit, node.children[1]);
    return [(values) => callForeign(evaluator, { package: path, name, values, at: typeAt(block.call, node) })];
  }
  const callee = evaluate(evaluator, node, block);
  return [(values, isSpread) => callValue(evaluator, callee, values, isSpread)];
}

export function callExpression(evaluator: Evaluator, node: Syntax, block: Block): Term[] {
  const { unit } = block.call;
  let callee = child(node, 'function')!;
  // `pkg.F[T](x)` reads as an index.
  if (callee.type === 'index_expression' && importAt(callee.children[0]?.children[0], block))
    callee = callee.children[0]!;
  const nodes = child(node, 'arguments')?.children ?? [];
  const name = textOf(unit, callee.type === 'selector_expression' ? callee.children[1] : callee);
  const isFree = callee.type === 'identifier' && !localCell(block, name) && !unit.package.functions.has(name);
  const builtInResult = isFree ? builtIn(evaluator, name, nodes, block) : undefined;
  if (builtInResult) return [builtInResult];
  if (nodes[0] && isType(evaluator, callee, block))
    return [asType(evaluator, evaluate(evaluator, nodes[0], block), { unit, node: callee })];
  const callees = calleesOf(evaluator, callee, block);
  const values =
    nodes.length === 1 && nodes[0]!.type === 'call_expression'
      ? evaluateAll(evaluator, nodes[0], block)
      : nodes.map((each) => evaluate(evaluator, each, block));
  const results = callEach(evaluator, callees, values, nodes.at(-1)?.type === 'variadic_argument');
  const first = results[0] ?? UNKNOWN;
  return [callee.type === 'func_literal' ? first : byName(first, name), ...results.slice(1)];
}
