import { compareText } from '../../core/collections.js';
import type { Span } from '../../yaml/lines.js';
import {
  type Dialect,
  evaluate,
  type Evaluated,
  FILLS_TOO_MUCH,
  MAX_FILLED,
  type Scope,
} from './go-template-pipeline.js';
import { type Action, type Branch, TemplateFault, type TemplateNode } from './go-template-syntax.js';
import { isTrue, type Lookup, textOf, type Value } from './go-template-values.js';

/** A stretch of the template that gives output: itself, or `filled` in its place. */
export interface Piece extends Span {
  filled?: string;
}

/** A parameter that was read and is not given. A condition's span is the whole block that it decides. */
export interface Unset extends Span {
  name: string;
  use: 'value' | 'condition' | 'default';
}

export interface Filled {
  /** In the template's order, unless the dialect repeats. */
  pieces: Piece[];
  unset: Unset[];
  faults: TemplateFault[];
}

const MAX_REPEATED_NODES = 20_000;

/** Takes `$a, $b :=` off the front of an action. */
function declaration(action: Action): { names: string[]; rest: Action } {
  const at = action.tokens.indexOf(':=');
  const names = action.tokens.slice(0, Math.max(at, 0)).filter((token) => token !== ',');
  return { names, rest: { ...action, tokens: action.tokens.slice(at + 1) } };
}

/** A parameter stands for a list of one item. More would give several objects' fields one and the same line. */
function onlyItem(list: Value, names: readonly string[], { lookup }: Scope, offset: number): Value {
  const { data, path } = list;
  if (!path || names.length > 1 || (Array.isArray(data) && data.length > 1))
    throw new TemplateFault('"range" over a map or several items is beyond a simple template', offset);
  return Array.isArray(data) ? lookup([...path, '0']) : list;
}

/** Runs a body for each item of a list, or of a map in the order of its keys. */
function repeat(
  { data, path }: Value,
  names: readonly string[],
  { head, body }: Branch,
  scope: Scope,
  into: Filled,
): void {
  if (typeof data !== 'object') throw new TemplateFault('"range" needs a list or a map', head.start);
  const entries = Object.entries<unknown>({ ...data });
  for (const [key, item] of Array.isArray(data) ? entries : entries.sort(([a], [b]) => compareText(a, b))) {
    if ((scope.budget.nodes -= body.length + 1) < 0) throw new TemplateFault('"range" repeats too often', head.start);
    const dot = { data: item, path: path && [...path, key] };
    const values = names.length > 1 ? [{ data: Array.isArray(data) ? Number(key) : key }, dot] : [dot];
    names.forEach((name, index) => scope.variables.set(name, values[index] ?? dot));
    const before = into.pieces.length;
    run(body, { ...scope, dot }, into);
    for (const { start, end, filled } of into.pieces.slice(before))
      scope.budget.characters -= filled?.length ?? end - start;
    if (scope.budget.characters < 0) throw new TemplateFault(FILLS_TOO_MUCH, head.start);
  }
}

function note({ unset, defaulted }: Evaluated, use: Unset['use'], { start, end }: Span, into: Filled): void {
  for (const name of unset) into.unset.push({ name, use, start, end });
  for (const name of defaulted) into.unset.push({ name, use: 'default', start, end });
}

function runBlock(branches: readonly Branch[], end: number, outer: Scope, into: Filled): void {
  const scope = { ...outer, variables: new Map(outer.variables) };
  for (const branch of branches) {
    const { keyword, head, body } = branch;
    if (keyword === 'define') return;
    if (keyword === 'else') return run(body, scope, into);
    if (!['if', 'with', 'range'].includes(keyword))
      throw new TemplateFault('"block" is beyond a simple template', head.start);
    const { names, rest } = declaration(head);
    const result = evaluate(rest, scope);
    note(result, 'condition', { start: head.start, end }, into);
    if (!isTrue(result.value)) continue;
    if (keyword === 'range' && scope.repeats) return repeat(result.value, names, branch, scope, into);
    const value = keyword === 'range' ? onlyItem(result.value, names, scope, head.start) : result.value;
    for (const name of names) scope.variables.set(name, value);
    return run(body, keyword === 'if' ? scope : { ...scope, dot: value }, into);
  }
}

function runAction(action: Action, scope: Scope, into: Filled): void {
  const { start, end, tokens } = action;
  const { names, rest } = declaration(action);
  if (tokens.length === 0) return;
  // Go would refuse a variable that is not declared, so `{{ $labels.pod }}` is meant for another program.
  if (rest.tokens.some((token) => /^\$\w/.test(token) && !scope.variables.has(token.split('.', 1)[0]!))) {
    into.pieces.push({ start, end });
    return;
  }
  const result = evaluate(rest, scope);
  for (const name of names) scope.variables.set(name, result.value);
  // A variable that only stands for a field is missed where it is used.
  if (names.length === 0 || !result.value.path) note(result, 'value', action, into);
  if (names.length === 0) into.pieces.push({ start, end, filled: textOf(result.value) });
}

function run(nodes: readonly TemplateNode[], scope: Scope, into: Filled): void {
  for (const node of nodes) {
    try {
      if (node.type === 'text') into.pieces.push({ start: node.start, end: node.end });
      else if (node.type === 'action') runAction(node, scope, into);
      else runBlock(node.branches, node.end, scope, into);
    } catch (error) {
      if (!(error instanceof TemplateFault)) throw error;
      into.faults.push(error);
    }
  }
}

/** Runs a template to its end whatever is missing, so that one run names all of it. */
export function fillTemplate(nodes: readonly TemplateNode[], lookup: Lookup, dialect: Dialect = {}): Filled {
  const filled: Filled = { pieces: [], unset: [], faults: [] };
  const root = lookup([]);
  run(
    nodes,
    {
      ...dialect,
      budget: { nodes: MAX_REPEATED_NODES, characters: MAX_FILLED },
      lookup,
      dot: root,
      variables: new Map([['$', root]]),
    },
    filled,
  );
  let size = 0;
  const excess = filled.pieces.find((piece) => (size += piece.filled?.length ?? 0) > MAX_FILLED);
  if (excess) filled.faults.push(new TemplateFault(FILLS_TOO_MUCH, excess.start));
  return filled;
}
