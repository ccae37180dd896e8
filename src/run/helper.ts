import { Worker } from 'node:worker_threads';
import type { BundleFolder } from '../load/bundle-folder.js';
import type { BundleHelper } from '../load/installs.js';
import type { Remark } from '../load/loaded.js';
import type { InstallResult } from './install-result.js';
import type { RunOptions } from './options.js';
import type { Target } from './targets.js';

/** By default V8 reserves a far wider range of addresses for a thread's code, and aborts where `ulimit -v` denies them. */
const RESOURCE_LIMITS = { codeRangeSizeMb: 64 };

export interface Assignment {
  command: 'check' | 'audit';
  options: RunOptions;
  target: Target;
  bundles: readonly BundleFolder[];
}

/** For each bundle, whether a thread has taken it. */
export type Claims = Int32Array;
export const claim = (claims: Claims, index: number): boolean => Atomics.exchange(claims, index, 1) === 0;

export type Helped = Remark | { result: InstallResult };

/** Without an outcome, the bundle goes back to the main thread. */
export interface Answer {
  index: number;
  outcome: Helped[] | undefined;
}

/**
 * A second thread, which judges bundles from the last one back until it meets the main thread. If it is slow to start
 * or fails, that one simply does more.
 */
export class Helper implements BundleHelper<Helped> {
  readonly ended: Promise<void>;
  readonly #worker: Worker;
  readonly #claims: Claims;
  readonly #answers = new Map<number, Answer>();
  #hasEnded = false;
  #onNews: (() => void) | undefined;

  constructor(script: string, { command, options, target, bundles }: Assignment) {
    const plain = (given: RunOptions): RunOptions => ({ ...given, onProgress: undefined });
    const assignment = {
      command,
      bundles,
      options: plain(options),
      target: { ...target, options: plain(target.options) },
    };
    this.#claims = new Int32Array(new SharedArrayBuffer(bundles.length * Int32Array.BYTES_PER_ELEMENT));
    this.#worker = new Worker(script, {
      workerData: [assignment, this.#claims],
      execArgv: [],
      resourceLimits: RESOURCE_LIMITS,
    });
    this.#worker.on('message', (answer: Answer) => {
      this.#answers.set(answer.index, answer);
      this.#onNews?.();
    });
    // What broke it will come up again in the main thread, which can report it.
    this.#worker.on('error', () => {});
    this.ended = new Promise((resolve) => {
      this.#worker.once('exit', () => {
        this.#hasEnded = true;
        this.#onNews?.();
        resolve();
      });
    });
  }

  async outcomeOf(index: number): Promise<Helped[] | undefined> {
    if (claim(this.#claims, index)) return undefined;
    while (!this.#answers.has(index) && !this.#hasEnded) await new Promise<void>((resolve) => (this.#onNews = resolve));
    const outcome = this.#answers.get(index)?.outcome;
    this.#answers.delete(index);
    return outcome;
  }

  stop(): void {
    void this.#worker.terminate();
  }
}
