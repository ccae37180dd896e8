import type { GoPosition } from '../../core/go.js';

/** A node of tree-sitter's Go grammar, as plain data. */
export interface Syntax {
  type: string;
  /** The name of the field of its parent that holds it. */
  role: string | undefined;
  /** Where it lies in the file's text. */
  start: number;
  end: number;
  /** Named nodes, without comments. */
  readonly children: readonly Syntax[];
}

export interface GoFile {
  name: string;
  text: string;
  root: Syntax;
}

export function child(node: Syntax | undefined, role: string): Syntax | undefined {
  return node?.children.find((each) => each.role === role);
}

export function childrenAs(node: Syntax, role: string): Syntax[] {
  return node.children.filter((each) => each.role === role);
}

/** The expressions of a list, or the one that stands alone. */
export function expressionsOf(node: Syntax | undefined): readonly Syntax[] {
  return node?.type === 'expression_list' ? node.children : node ? [node] : [];
}

export function parametersOf(list: Syntax | undefined): { name?: Syntax; type?: Syntax; isVariadic?: boolean }[] {
  if (list?.type !== 'parameter_list') return list ? [{ type: list }] : [];
  return list.children.flatMap((parameter) => {
    const common = { type: child(parameter, 'type'), isVariadic: parameter.type === 'variadic_parameter_declaration' };
    const names = childrenAs(parameter, 'name');
    return names.length > 0 ? names.map((name) => ({ ...common, name })) : common;
  });
}

export function textOf({ text }: GoFile, node: Syntax | undefined): string {
  return node ? text.slice(node.start, node.end) : '';
}

/** The operator of a binary expression or an assignment. */
export function operatorOf({ text }: GoFile, node: Syntax): string {
  const between = text.slice(child(node, 'left')?.end ?? node.start, child(node, 'right')?.start);
  return (between.includes('/') ? between.replace(/\/\/.*|\/\*[^]*?\*\//g, '') : between).trim();
}

const lineStarts = new WeakMap<GoFile, number[]>();

export function positionOf(file: GoFile, { start }: Syntax): GoPosition {
  let starts = lineStarts.get(file);
  if (!starts) lineStarts.set(file, (starts = [0, ...[...file.text.matchAll(/\n/g)].map(({ index }) => index + 1)]));
  let [low, high] = [0, starts.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (starts[middle]! <= start) low = middle;
    else high = middle;
  }
  return { file: file.name, line: low + 1, column: start - starts[low]! + 1 };
}
