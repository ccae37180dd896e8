import { groupMember } from './api-types.js';
import { importAt, localVariable } from './names.js';
import type { Heap } from './heap.js';
import type { Interpreter } from './interpreter.js';
import type { Package } from './packages.js';
import { type Syntax, textOf } from './syntax.js';
import {
  type AbstractObject,
  type Callable,
  callable,
  type CallSite,
  type Foreign,
  type Scope,
  unionOf,
  type Value,
} from './values.js';

const CLIENT_PACKAGE = /\/client-go\/|\/controller-runtime\b|\/(clientset|informers|typed)\b/;

export function taken(interpreter: Interpreter, callee: Callable): Callable {
  interpreter.library.taken(callee);
  return callee;
}

export function member(interpreter: Interpreter, pack: Package, name: string): Value {
  const declared = pack.functions.get(name);
  return declared
    ? [taken(interpreter, callable(declared))]
    : (interpreter.global(pack, name)?.value ?? interpreter.heap.unknown());
}

/** A name of the package with this path. */
export function imported(interpreter: Interpreter, path: string, name: string, callSite: CallSite): Value {
  const { heap } = interpreter;
  interpreter.library.mention(path, name, callSite);
  const pack = heap.packages.get(path);
  return pack
    ? member(interpreter, pack, name)
    : (groupMember(heap, path, name) ?? [{ is: 'foreign', package: path, name }]);
}

/** A method whose source is in another module, on the embedded client that it is promoted from, if there is one. */
export function foreignMethod(heap: Heap, outer: AbstractObject, name: string): Foreign[] {
  const parts = heap.foreignPartsOf(outer);
  if (parts.length === 0) return [{ is: 'foreign', name, receiver: outer }];
  const getters = parts.filter(({ field }) => field === `${name}Getter`);
  const clients = parts.filter(
    ({ field, part }) => !field.endsWith('Getter') && (part.role || CLIENT_PACKAGE.test(part.type?.package ?? '')),
  );
  const receivers = (getters.length > 0 ? getters : clients).map(({ part }) => part);
  return (receivers.length > 0 ? receivers : [outer]).map((receiver) => ({ is: 'foreign', name, receiver }));
}

/** `T.Method`, which takes its receiver as the first argument. */
function methodExpression({ heap }: Interpreter, operand: Syntax, name: string, scope: Scope): Callable[] {
  const { unit } = scope.frame;
  if (operand.type === 'identifier' && localVariable(scope, textOf(unit, operand))) return [];
  const type = heap.packages.typeNamed(unit, operand);
  if (!heap.packages.declarationOf(type)) return [];
  const methods = heap.methodsOf(heap.make({ type, isOpaque: true }), name);
  return methods.map((method) => ({ ...method, takesReceiver: true }));
}

export function select(interpreter: Interpreter, node: Syntax, scope: Scope, isCallee: boolean): Value {
  const { heap } = interpreter;
  const { unit } = scope.frame;
  const operand = node.children[0]!;
  const name = textOf(unit, node.children[1]);
  const path = importAt(operand, scope);
  if (path !== undefined) return imported(interpreter, path, name, { unit, node });
  const unbound = methodExpression(interpreter, operand, name, scope);
  if (unbound.length > 0) return unbound.map((method) => taken(interpreter, method));
  const operands = interpreter.evaluate(operand, scope);
  heap.budget.spend(operands.length);
  const selected: Value[] = [];
  for (const atom of operands) {
    // Generated copies only hide what they copy.
    const methods = name.startsWith('DeepCopy') ? [] : heap.methodsOn(atom, name);
    if (methods.length > 0) selected.push(isCallee ? methods : methods.map((method) => taken(interpreter, method)));
    else if (atom.is === 'thing') {
      const isMethod =
        isCallee && !atom.fields.get(name)?.some(({ is }) => is === 'function') && !heap.hasField(atom, name);
      selected.push(isMethod ? foreignMethod(heap, atom, name) : heap.read(atom, name));
    }
  }
  if (selected.length > 0) return unionOf(selected);
  return isCallee ? [{ is: 'foreign', name }] : heap.unknown();
}

/** What calling a value runs: an unknown field of something is a method that was taken as a value. */
export function calledAs(heap: Heap, value: AbstractObject): Foreign[] {
  const { parent } = value;
  const name = parent && [...parent.fields].find(([, held]) => held.includes(value))?.[0];
  return parent && name && !heap.hasField(parent, name)
    ? foreignMethod(heap, parent, name)
    : [{ is: 'foreign', name: '' }];
}
