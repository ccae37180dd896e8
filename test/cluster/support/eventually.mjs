import { setTimeout as sleep } from 'node:timers/promises';

/** Calls `attempt` until it neither throws nor returns `false`, and gives its result. The limit only catches hangs. */
export async function eventually(attempt, { timeout = 60_000, interval = 100 } = {}) {
  const deadline = Date.now() + timeout;
  for (;;) {
    try {
      const result = await attempt();
      if (result === false) throw new Error(`Never became true: ${attempt}`);
      return result;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(interval);
  }
}
