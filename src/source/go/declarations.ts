// What a declaration tells before its code is run.
import type { Heap } from './heap.js';
import type { TypeName, Unit } from './packages.js';
import { child, childrenAs, parametersOf, type Syntax, textOf } from './syntax.js';
import { type Callable, sameType, thingsIn, type Value } from './values.js';

/** Whether a variable's value calls the source, or a method: Go runs that even if nothing uses the variable. */
export function hasEffects(heap: Heap, unit: Unit, node: Syntax | undefined): boolean {
  if (!node || node.type === 'func_literal') return false;
  const target = node.type === 'call_expression' ? child(node, 'function') : undefined;
  if (target?.type === 'func_literal' || unit.package.functions.has(textOf(unit, target))) return true;
  if (target?.type === 'selector_expression') {
    const path = unit.imports.get(textOf(unit, target.children[0]));
    if (path === undefined || heap.packages.get(path)) return true;
  }
  return node.children.some((each) => hasEffects(heap, unit, each));
}

/** As they are written out, or else as an argument of that type tells. */
export function typeArgumentsOf(
  { unit, node, typeArguments }: Callable,
  values: Value[],
): Map<string, TypeName | undefined> {
  const parameters = parametersOf(child(node, 'parameters'));
  const names = child(node, 'type_parameters')!.children.flatMap((each) => childrenAs(each, 'name'));
  return new Map(
    names.map((each, index) => {
      const name = textOf(unit, each);
      const [first, ...others] = thingsIn(
        values[parameters.findIndex(({ type }) => textOf(unit, type).replace('*', '') === name)],
      );
      const inferred = others.every(({ type }) => sameType(type, first?.type)) ? first?.type : undefined;
      return [name, typeArguments?.[index] ?? inferred];
    }),
  );
}
