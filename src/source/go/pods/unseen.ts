// Names the settings that need an SCC, and that a run on the samples did not put into a pod.
import { memoize } from '../../../core/collections.js';
import { partsOf } from '../../../core/go-conditions.js';
import type { Unresolved } from '../../../core/go.js';
import type { Unit } from '../packages.js';
import { isOffOpenShift } from '../platform.js';
import { child, positionOf, type Syntax, textOf } from '../syntax.js';

/** A field of Go that is set to a constant, the same in an apply configuration, and a key of a map or of JSON. */
const SETTING = new RegExp(
  [
    String.raw`\b(Host(?:Network|PID|IPC)|Privileged) *[:=] *(?:(?:[\w.]+\()?true\b|&(?!\w*[fF]alse)\w+\b(?!\.))`,
    String.raw`\b(HostPath) *[:=] *&`,
    String.raw`(?<=\.)With(Host(?:Network|PID|IPC|Path)|Privileged|RunAsUser|FSGroup)\((?!false)`,
    String.raw`"(host(?:Network|PID|IPC)|privileged)\\?" *: *true\b`,
  ].join('|'),
  'g',
);

const settingsIn = memoize(({ text }: Unit) => [...text.matchAll(SETTING)]);

/** The nodes that hold a position, the outermost first. */
function nodesAt(node: Syntax, index: number): Syntax[] {
  const inner = node.children.find(({ start, end }) => start <= index && index < end);
  return inner ? [inner, ...nodesAt(inner, index)] : [];
}

function isForOtherPlatform(unit: Unit, nodes: readonly Syntax[]): boolean {
  return nodes.some((node, at) => {
    if (node.type !== 'if_statement') return false;
    const condition = textOf(unit, child(node, 'condition'));
    const { role } = nodes[at + 1] ?? {};
    if (role === 'consequence') return partsOf(condition).some(isOffOpenShift);
    return role === 'alternative' && !/&&|\|\|/.test(condition) && isOffOpenShift(`!${condition}`);
  });
}

/** `seen` holds the fields of literals, and the targets of assignments, whose effect is known. */
export function unseenSettings(
  units: readonly Unit[],
  seen: ReadonlySet<Syntax>,
  isLive: (node: Syntax) => boolean,
): Unresolved[] {
  return units.flatMap((unit) =>
    settingsIn(unit).flatMap((match) => {
      const nodes = nodesAt(unit.root, match.index);
      const [outermost, innermost] = [nodes[0], nodes.at(-1)];
      // A comment is no node.
      if (!outermost || !innermost || innermost.children.length > 0) return [];
      const isDead = /^(function|method)_/.test(outermost.type) && !isLive(outermost);
      const setter = nodes.findLast(({ type }) => type === 'keyed_element' || type === 'selector_expression');
      const isSeen = !match[4] && [setter, innermost].some((node) => node && seen.has(node));
      if (isDead || isSeen || isForOtherPlatform(unit, nodes)) return [];
      const name = match.slice(1).find(Boolean)!;
      const at = positionOf(unit, { ...innermost, start: match.index });
      return { at, reason: `no sample resource is seen to lead to a new pod with this ${name}` };
    }),
  );
}
