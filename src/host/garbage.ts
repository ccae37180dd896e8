const MOST_GROWTH_BYTES = 128 * 2 ** 20;

const heapBytes = (): number => process.memoryUsage().heapUsed;

async function collectGarbage(): Promise<void> {
  const session = new (await import('node:inspector/promises')).Session();
  session.connect();
  await session.post('HeapProfiler.collectGarbage');
  session.disconnect();
}

/**
 * Gives a function to call between installs. Left to itself, V8 lets the installs that are done pile up to four times
 * what is alive, which for a whole catalogue is most of a gigabyte.
 */
export function garbageLimiter(): () => Promise<void> {
  let alive: number | undefined;
  return async () => {
    alive = Math.min(alive ?? Infinity, heapBytes());
    if (heapBytes() - alive < Math.max(MOST_GROWTH_BYTES, alive / 2)) return;
    await collectGarbage();
    alive = heapBytes();
  };
}
