import { importAt, localVariable, variableAt } from './names.js';
import type { Interpreter } from './interpreter.js';
import { select } from './members.js';
import { child, type Syntax, textOf } from './syntax.js';
import {
  type Atom,
  atomsIn,
  type CallSite,
  ITEMS,
  onlyString,
  type Scope,
  stored,
  thingsIn,
  union,
  unionOf,
  type Value,
} from './values.js';

const CONVERSIONS = /^(string|u?int(8|16|32|64)?|any)$/;

const fillsArgument = (callee: Atom): boolean =>
  callee.is === 'foreign' && /Var$|^(Unmarshal|Decode|S?[sS]can)/.test(callee.name);

function builtIn(
  interpreter: Interpreter,
  name: string,
  nodes: readonly Syntax[],
  scope: Scope,
  callSite: CallSite,
): Value | undefined {
  const { heap } = interpreter;
  const first = nodes[0];
  if (!first) return undefined;
  const rest = nodes.slice(1);
  if (CONVERSIONS.test(name) || heap.typeArguments.has(name)) return interpreter.evaluate(first, scope);
  if (name === 'make' || name === 'new') {
    for (const size of rest) interpreter.evaluate(size, scope);
    const traits = heap.traitsOf(callSite.unit, first);
    return traits.type || traits.element ? [heap.make(traits)] : interpreter.evaluate(first, scope);
  }
  if (name !== 'append') return undefined;
  const lists = interpreter.evaluate(first, scope);
  const added = rest.map((node) => {
    const value = interpreter.evaluate(node, scope);
    return node.type === 'variadic_argument' ? stored(value, ITEMS) : value;
  });
  const items = unionOf([stored(lists, ITEMS), ...added]);
  return [heap.make({ element: thingsIn(lists)[0]?.element, fields: new Map([[ITEMS, items]]) })];
}

/** Which of a map's named functions is found depends on the index: that is how a flag turns controllers on. */
function lookUp(items: Value, index: Value, indexText: string): Value {
  if (!items.some((atom) => atom.is === 'function' && atom.key !== undefined)) return items;
  const wanted = onlyString(index);
  return items.flatMap((atom): Value => {
    if (atom.is !== 'function' || atom.key === undefined || atom.key === wanted) return [atom];
    return wanted === undefined ? [{ ...atom, condition: `${indexText} == "${atom.key}"` }] : [];
  });
}

/** The parser cannot tell `f[T]` from `table[key]`; the value can. */
export function indexed(interpreter: Interpreter, value: Value, nodes: readonly Syntax[], scope: Scope): Value {
  if (nodes.length === 0) return value;
  if (value.every(({ is }) => is === 'function' || is === 'foreign') && value.length > 0) {
    // An index into a variable of another module may hold a call.
    for (const node of nodes)
      if (node.type !== 'type_elem' && value[0]!.is === 'foreign') interpreter.evaluate(node, scope);
    const typeArguments = nodes.map((node) => interpreter.heap.traitsOf(scope.frame.unit, node).type);
    return value.map((atom) => (atom.is === 'function' ? { ...atom, typeArguments } : atom));
  }
  const index = asExpression(nodes[0]!);
  const items = unionOf(thingsIn(value).map((collection) => interpreter.heap.read(collection, ITEMS)));
  return lookUp(items, interpreter.evaluate(index, scope), textOf(scope.frame.unit, index));
}

/** What the parser took for a type's name, as the expression that is spelled the same. */
export function asExpression(node: Syntax): Syntax {
  if (node.type === 'type_elem' && node.children[0]) return asExpression(node.children[0]);
  if (node.type === 'type_identifier' || node.type === 'package_identifier') return { ...node, type: 'identifier' };
  return node.type === 'qualified_type'
    ? { ...node, type: 'selector_expression', children: node.children.map(asExpression) }
    : node;
}

/** `f[T](x)` and `table[key](x)` may read as a conversion to a generic type. */
export function conversion(interpreter: Interpreter, node: Syntax, scope: Scope): Value[] {
  const [type, operand] = [child(node, 'type'), child(node, 'operand')!];
  if (type?.type !== 'generic_type') return [interpreter.evaluate(operand, scope)];
  const target = asExpression(child(type, 'type')!);
  return invoke(interpreter, node, target, child(type, 'type_arguments')?.children ?? [], [operand], scope);
}

export function call(interpreter: Interpreter, node: Syntax, scope: Scope): Value[] {
  const target = child(node, 'function')!;
  const nodes = child(node, 'arguments')?.children ?? [];
  const operand = target.children[0];
  // `f[T](x)` reads as an index.
  return target.type === 'index_expression' &&
    !variableAt(interpreter, operand!, scope) &&
    (operand!.type === 'identifier' || importAt(operand!.children[0] ?? target, scope))
    ? invoke(interpreter, node, operand!, target.children.slice(1), nodes, scope)
    : invoke(interpreter, node, target, child(node, 'type_arguments')?.children ?? [], nodes, scope);
}

function invoke(
  interpreter: Interpreter,
  node: Syntax,
  target: Syntax,
  types: readonly Syntax[],
  nodes: readonly Syntax[],
  scope: Scope,
): Value[] {
  const { heap } = interpreter;
  const { unit } = scope.frame;
  const callSite = { unit, node };
  const name = target.type === 'identifier' ? textOf(unit, target) : undefined;
  if (name !== undefined && !localVariable(scope, name) && !unit.package.functions.has(name)) {
    const value = builtIn(interpreter, name, nodes, scope, callSite);
    if (value) return [value];
  }
  const type = name && localVariable(scope, name) ? undefined : heap.packages.typeNamed(unit, target);
  if (nodes[0] && heap.packages.declarationOf(type))
    return [
      interpreter
        .evaluate(nodes[0], scope)
        .map((atom) => (atom.is === 'thing' && !heap.isInterface(type) ? heap.make({ ...atom, type }) : atom)),
    ];

  const callees =
    target.type === 'selector_expression'
      ? select(interpreter, target, scope, types.length === 0)
      : interpreter.evaluate(target, scope);
  const values =
    nodes.length === 1
      ? interpreter.evaluateAll(nodes[0], scope)
      : nodes.map((each) => interpreter.evaluate(each, scope));
  for (const argument of nodes)
    if (argument.type === 'unary_expression' && callees.some(fillsArgument))
      forget(interpreter, argument.children[0]!, scope, callSite);
  // A generic function of another module with one argument is taken to pass it on, as a conversion does.
  const isPassedOn = node.type === 'type_conversion_expression' && callees.every(({ is }) => is === 'foreign');
  if (isPassedOn && !atomsIn(values).some(({ is }) => is === 'function')) return values;
  if (values.length === 1 && target.type === 'selector_expression') interpreter.library.applied(target, values);
  const named = { unit, node: target.type === 'selector_expression' ? target.children[1]! : node };
  return interpreter.callAny(
    indexed(interpreter, callees, types, scope),
    values,
    named,
    nodes.at(-1)?.type === 'variadic_argument',
  );
}

/** A flag or a decoder may put anything where a constant was. */
function forget(interpreter: Interpreter, node: Syntax, scope: Scope, callSite: CallSite): void {
  const { heap } = interpreter;
  const variable = variableAt(interpreter, node, scope);
  if (variable?.value.some(({ is }) => is === 'constant')) variable.value = union(variable.value, heap.unknown());
  if (variable || node.type !== 'selector_expression') return;
  for (const abstractObject of thingsIn(interpreter.evaluate(node.children[0]!, scope))) {
    const name = textOf(callSite.unit, node.children[1]);
    if (abstractObject.fields.get(name)?.some(({ is }) => is === 'constant'))
      heap.write(abstractObject, name, heap.unknown(), callSite);
  }
}
