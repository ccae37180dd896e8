import type { Unresolved } from '../../core/go.js';
import { positionOf, type Syntax } from './syntax.js';
import type { CallSite, Scope } from './values.js';

/** A step is an expression or statement that is run, a value that is passed, or an object that is made. */
const MOST_STEPS = 5_000_000;
/** Of expressions and statements, through all the calls that are under way. The analysis recurses. */
const MOST_NESTING = 400;

/** Bounds the work on one binary by counting, so that the result is the same on every machine. */
export class Budget {
  /** What was not followed. */
  readonly unresolved: Unresolved[] = [];
  readonly #named = new Set<Syntax>();
  #steps = 0;
  #nesting = 0;
  #hasStopped = false;

  /** Whether the analysis ended before the program did. */
  get hasStopped(): boolean {
    return this.#hasStopped;
  }

  get isSpent(): boolean {
    return this.#steps > MOST_STEPS;
  }

  spend(steps: number): void {
    this.#steps += steps;
  }

  giveUp({ unit, node }: CallSite, reason: string): void {
    if (!this.#named.has(node)) this.unresolved.push({ at: positionOf(unit, node), reason });
    this.#named.add(node);
  }

  /** Whether a node may be run. If so, `leave` must follow. */
  enter(node: Syntax, { frame: { unit } }: Scope): boolean {
    if (this.#hasStopped) return false;
    if (++this.#steps > MOST_STEPS) {
      this.#hasStopped = true;
      const reason = `the analysis stopped here, at its limit of ${MOST_STEPS / 1e6} million steps, and the rest was not read`;
      this.unresolved.push({ at: positionOf(unit, node), reason });
      return false;
    }
    if (this.#nesting >= MOST_NESTING) {
      this.giveUp({ unit, node }, `this is nested deeper than the limit of ${MOST_NESTING} levels, with its callers`);
      return false;
    }
    this.#nesting++;
    return true;
  }

  leave(): void {
    this.#nesting--;
  }
}
