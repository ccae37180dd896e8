import type { Goal } from '../model/audit.js';
import type { Board } from './board.js';
import type { Source, Use } from './holdings.js';
import type { Move } from './move.js';
import type { Principal } from './principals.js';

/** A right that is exercised and, where it completes something, what that is. */
export interface Step {
  use: Use;
  effects: string[];
  /** The input's rules in a role that this step binds, on which the path relies. */
  gained?: Source[];
}

export type Paths = Partial<Record<Goal, Step[]>>;

/** The fewest steps that meet all needs without the removed rules. */
function stepsFor({ needs, effect }: Pick<Move, 'needs' | 'effect'>, removed: ReadonlySet<string>): Step[] | undefined {
  const steps: Step[] = [];
  for (const uses of needs) {
    let best: Step[] | undefined;
    for (const use of uses) {
      const { source, acquiredBy } = use.holding;
      // Acquiring a rule takes two steps at the least.
      if ((source && removed.has(source.key)) || (acquiredBy && best && best.length <= 2)) continue;
      const option: Step[] | undefined = acquiredBy
        ? stepsFor(acquiredBy, removed)
        : [{ use, effects: [], gained: undefined }];
      if (acquiredBy && source && option) (option.at(-1) as Step).gained = [source];
      if (option && option.length < (best?.length ?? Infinity)) best = option;
      if (best?.length === 1) break;
    }
    if (!best) return undefined;
    // One role that someone gives themselves may meet several needs.
    for (const step of best) {
      const earlier = steps.find(({ use }) => use === step.use);
      if (!earlier) steps.push(step);
      else if (step.gained) earlier.gained = [...(earlier.gained ?? []), ...step.gained];
    }
  }
  const last = steps.pop() as Step;
  steps.push({ use: last.use, effects: [...last.effects, effect], gained: last.gained });
  return steps;
}

/** `tenants` is of no interest once their secrets are reached. */
const GOALS: readonly Goal[] = ['cluster-admin', 'node', 'secrets'];

/** The shortest path from any of the starts to each goal, by Dijkstra's method. It stops once it has those wanted. */
function search(
  board: Board,
  starts: readonly Principal[],
  removed: ReadonlySet<string>,
  wanted: readonly Goal[],
): Paths {
  const paths: Paths = {};
  const visited = new Set<Principal | readonly Principal[]>();
  const queued = new Map<readonly Principal[], number>();
  const shortestTo = (to: Move['to']): number =>
    (typeof to === 'string' ? paths[to]?.length : queued.get(to)) ?? Infinity;
  const byLength: { holders: readonly Principal[]; steps: Step[] }[][] = [[{ holders: starts, steps: [] }]];
  const hasAllWithin = (length: number): boolean => wanted.every((goal) => shortestTo(goal) <= length);
  const follow = (steps: readonly Step[], move: Move): void => {
    const more = shortestTo(move.to) > steps.length + 1 && stepsFor(move, removed);
    if (!more || steps.length + more.length >= shortestTo(move.to)) return;
    const path = [...steps, ...more];
    if (typeof move.to === 'string') paths[move.to] = path;
    else {
      queued.set(move.to, path.length);
      (byLength[path.length] ??= []).push({ holders: move.to, steps: path });
    }
  };
  for (let length = 0; length < byLength.length; length++) {
    for (const { holders, steps } of byLength[length] ?? []) {
      if (visited.has(holders)) continue;
      visited.add(holders);
      for (const holder of holders.filter((each) => visited.size < visited.add(each).size)) {
        if (hasAllWithin(length + 1)) return paths;
        for (const moves of board.movesOf(holder)) {
          if (hasAllWithin(length + 1)) return paths;
          for (const move of moves()) follow(steps, move);
        }
      }
    }
  }
  return paths;
}

/** Paths start at a running workload where one does, since that is where an intruder lands. All other grants count too. */
export function shortestPaths(board: Board, removed: ReadonlySet<string> = new Set()): Paths {
  const { principals, running } = board.territory;
  const exposed = principals.filter(({ id, type }) => type !== 'group' && running.has(id));
  const fromPods = search(board, exposed, removed, GOALS);
  return {
    ...search(
      board,
      principals,
      removed,
      GOALS.filter((goal) => !fromPods[goal]),
    ),
    ...fromPods,
  };
}
