import type { Interpreter } from './interpreter.js';
import { type Syntax, textOf } from './syntax.js';
import type { Scope, Variable } from './values.js';

export function localVariable(scope: Scope | undefined, name: string): Variable | undefined {
  for (let at = scope; at; at = at.parent) {
    const variable = at.variables.get(name);
    if (variable) return variable;
  }
  return undefined;
}

/** The variable that an expression names, if it names one. */
export function variableAt(interpreter: Interpreter, node: Syntax, scope: Scope): Variable | undefined {
  const { unit } = scope.frame;
  if (node.type === 'identifier') {
    const name = textOf(unit, node);
    return localVariable(scope, name) ?? interpreter.global(unit.package, name);
  }
  const path = node.type === 'selector_expression' ? importAt(node.children[0]!, scope) : undefined;
  const pack = path === undefined ? undefined : interpreter.heap.packages.get(path);
  return pack && interpreter.global(pack, textOf(unit, node.children[1]));
}

export function importAt(node: Syntax, scope: Scope): string | undefined {
  if (node.type !== 'identifier') return undefined;
  const name = textOf(scope.frame.unit, node);
  return localVariable(scope, name) ? undefined : scope.frame.unit.imports.get(name);
}
