// Most controllers and commands of an operator write no pod, and to run them on a sample as well would be slow.
import { WORKLOAD_KINDS } from '../../../k8s/workload.js';
import type { Declaration } from '../packages.js';
import type { Syntax } from '../syntax.js';
import type { Atom, Value } from '../values.js';

/** The functions of other modules that send what they are given to the server. */
export const WRITES =
  /^(Create|Update|Patch|Apply|Reconcile|Ensure|Sync|Upsert)(?!Status|Scale|\w*(Merge|Patch)(?<!OrPatch))/;

const HOLDS_POD = new Set<string | undefined>([...WORKLOAD_KINDS.map(({ kind }) => kind), 'Unstructured']);

const mayHoldPod = (atom: Atom): boolean =>
  atom.is === 'thing' && (HOLDS_POD.has(atom.type?.name) || HOLDS_POD.has(atom.apiType?.kind));

export const mayWritePod = (name: string, values: readonly Value[]): boolean =>
  WRITES.test(name) && values.some((value) => value.some(mayHoldPod));

const encloses = (outer: Declaration, { unit, node }: Declaration): boolean =>
  outer.unit === unit && outer.node.start < node.start && node.end <= outer.node.end;

/** A request for an object of unknown kind counts as `written`, to be safe. */
export type PodEvent = 'built' | 'written';

/** The functions under which the interpreter saw a pod built or written. */
export class PodWriters {
  /** In the order in which they happened. */
  readonly events: PodEvent[] = [];
  readonly #under = { built: new Set<Syntax>(), written: new Set<Syntax>() };
  /** The writers that were called from outside the source, or that their callers were handed. */
  readonly #starts = new Set<Syntax>();

  /** Takes the calls that are under way, the outermost first. */
  add(event: PodEvent, calls: readonly Declaration[]): void {
    this.events.push(event);
    for (const call of calls) {
      this.#under[event].add(call.node);
      const isHandedIn = call.node.type === 'func_literal' && !calls.some((outer) => encloses(outer, call));
      if (event === 'written' && (call === calls[0] || isHandedIn)) this.#starts.add(call.node);
    }
  }

  writes({ node }: Declaration): boolean {
    return this.#under.written.has(node);
  }

  /** The entry points that may lead to a pod. If a callback writes one, any of them may be the one that hands it on. */
  among(entries: readonly Declaration[]): readonly Declaration[] {
    const isSettled = [...this.#starts].every((start) => entries.some(({ node }) => node === start));
    return isSettled ? entries.filter((entry) => this.writes(entry) || this.#under.built.has(entry.node)) : entries;
  }
}
