import { child, type Syntax, textOf } from '../syntax.js';
import { type CallSite, conditionsOf } from '../values.js';
import type { Run } from './record.js';

const EVERY_NAMESPACE = /^(""|\w+\.NamespaceAll)$/;
const SCOPE = /namespace(?!All)|scope|cluster_?wide|\bns\b/i;

/** The nodes that hold a call, the outermost first. */
function nodesAround({ unit, node }: CallSite): Syntax[] {
  const around: Syntax[] = [];
  const holds = ({ start, end }: Syntax): boolean => start <= node.start && node.end <= end;
  for (let at = unit.root.children.find(holds); at; at = at.children.find(holds)) around.push(at);
  return around;
}

/** The text of the declaration that holds a call. */
export const functionAround = (callSite: CallSite): string => textOf(callSite.unit, nodesAround(callSite)[0]);

/** The arguments of a call, as they are written. */
export function writtenArguments(callSite: CallSite): string[] {
  const call = nodesAround(callSite).findLast(({ type }) => type === 'call_expression');
  return (child(call, 'arguments')?.children ?? []).map((each) => textOf(callSite.unit, each));
}

/** Whether nothing on the way to a call chooses between one namespace and all. */
export function isScopeFixed(run: Run, callSite: CallSite): boolean {
  const tests = functionAround(callSite).match(/\b(if|case|switch) [^\n{;]*[{:]/g) ?? [];
  const conditions = conditionsOf(run.interpreter.heap.branch).map(({ condition = '' }) => condition);
  return ![...tests, ...conditions].some((text) => SCOPE.test(text));
}

/** Only the written word counts: a variable that starts out empty is usually filled from a flag or the environment. */
export function namesEveryNamespace(run: Run, callSite: CallSite, index: number): boolean {
  return EVERY_NAMESPACE.test(writtenArguments(callSite)[index] ?? '') && isScopeFixed(run, callSite);
}

/** The field that marks a client or an informer factory as one for all namespaces. */
export const EVERYWHERE = 'NamespaceAll()';
