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

/** The functions under which the interpreter saw a pod written, or lost sight of what is written. */
export class PodWriters {
  /** How often that was. */
  count = 0;
  readonly #all = new Set<Syntax>();
  /** Those that no function under way made or named: entry points, and callbacks from elsewhere. */
  readonly #starts = new Set<Syntax>();

  /** Takes the calls that are under way, the outermost first. */
  add(calls: readonly Declaration[]): void {
    this.count++;
    for (const call of calls) {
      this.#all.add(call.node);
      const isHandedIn = call.node.type === 'func_literal' && !calls.some((outer) => encloses(outer, call));
      if (call === calls[0] || isHandedIn) this.#starts.add(call.node);
    }
  }

  /** The entry points that may lead to a pod. If a callback does, any of them may be the one that hands it on. */
  among(entries: readonly Declaration[]): readonly Declaration[] {
    const isSettled = [...this.#starts].every((start) => entries.some(({ node }) => node === start));
    return isSettled ? entries.filter(({ node }) => this.#all.has(node)) : entries;
  }
}
