const MOST_GROWTH_BYTES = 128 * 2 ** 20;

const heapBytes = (): number => process.memoryUsage().heapUsed;

async function collectGarbage(): Promise<void> {
  const session = new (await import('node:inspector/promises')).Session();
  session.connect();
  await session.post('HeapProfiler.collectGarbage');
  session.disconnect();
}

/**
 * Left to itself, V8 lets the installs that are done pile up to four times what is alive, which for a whole catalogue is
 * most of a gigabyte.
 */
export class GarbageLimit {
  #alive = heapBytes();
  #wasReached = false;

  /** To be called between installs. */
  async keep(): Promise<void> {
    this.#alive = Math.min(this.#alive, heapBytes());
    if (heapBytes() - this.#alive < Math.max(MOST_GROWTH_BYTES, this.#alive / 2)) return;
    await collectGarbage();
    [this.#alive, this.#wasReached] = [heapBytes(), true];
  }

  /** A large run needs the room for its report. */
  async finish(): Promise<void> {
    if (this.#wasReached) await collectGarbage();
  }
}
