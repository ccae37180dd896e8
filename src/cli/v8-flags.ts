import type { OnProgress } from './progress.js';

/**
 * Each of V8's flags with our value, and with its own. A flag must bear a change while another thread is optimising:
 * `max-inlined-bytecode-size`, for one, is read twice there, and V8 aborts if the two differ.
 */
type Flags = Readonly<Record<string, readonly [tuned: number, usual: number]>>;

/**
 * Judging runs much code, each piece of it briefly, so that V8 spends more on optimising it than it saves. These have
 * it inline less and wait longer, the more so with long functions. They are Node 20's; later versions lack some.
 */
export const THRIFTY_COMPILER: Flags = {
  'max-inlined-bytecode-size-cumulative': [60, 920],
  'interrupt-budget': [100_000, 67_584],
  'max-bytecode-size-for-early-opt': [0, 81],
  'bytecode-size-allowance-per-tick': [50, 150],
};
const MANY_FILES = 200;

/** On a large machine, V8 lets the heap grow to four times what is in use before it collects again. */
export const THRIFTY_HEAP: Flags = { 'heap-growing-percent': [40, 0] };
const VERY_MANY_FILES = 3000;
const LARGE_HEAP_BYTES = 32 * 2 ** 20;

/** Tunes V8 once a run proves to be large. Any changed flag voids cached bytecode, so they are set late and put back. */
export async function withTunedV8<T>(
  onProgress: OnProgress | undefined,
  job: (onProgress: OnProgress | undefined) => Promise<T>,
): Promise<T> {
  const inForce = new Set<Flags>();
  const set = (flags: Flags, isTuned: boolean): void => {
    for (const [name, [tuned, usual]] of Object.entries(flags))
      process.getBuiltinModule('node:v8').setFlagsFromString(`--${name}=${isTuned ? tuned : usual}`);
  };
  const tune = (flags: Flags): void => {
    if (inForce.size < inForce.add(flags).size) set(flags, true);
  };
  const isNode20 = process.versions.node.startsWith('20.');
  try {
    return await job((done, total, file) => {
      if (isNode20 && total >= MANY_FILES) tune(THRIFTY_COMPILER);
      // Loose manifests are judged together, after the last file.
      if (total >= VERY_MANY_FILES || (done === total && process.memoryUsage().heapUsed > LARGE_HEAP_BYTES))
        tune(THRIFTY_HEAP);
      onProgress?.(done, total, file);
    });
  } finally {
    for (const flags of inForce) set(flags, false);
  }
}
