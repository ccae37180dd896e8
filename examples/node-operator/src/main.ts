import { setTimeout as sleep } from 'node:timers/promises';
import { KubeConfig } from '@kubernetes/client-node';
import { Cluster } from './cluster.js';
import { describe, reconcile } from './reconcile.js';

/** Changes that come within this time share a pass. */
const PAUSE_MS = 250;
/** A pass at least this often tries again what failed, and finds what a watch missed. */
const RESYNC_MS = 30_000;
/** The client's requests have no timeout, so a pass that takes this long ends the process, and the next takes over. */
const STUCK_MS = 300_000;

const namespace = process.env['WATCH_NAMESPACE'];
if (!namespace) throw new Error('Set WATCH_NAMESPACE to the namespace that the operator serves.');

const config = new KubeConfig();
config.loadFromDefault();
const cluster = new Cluster(config, namespace);

// A container's first process ignores signals that it does not handle. There is no state to save.
process.on('SIGTERM', () => process.exit(0));

let due = true;
cluster.onChange(() => (due = true));
setInterval(() => (due = true), RESYNC_MS);

for (;;) {
  if (due) {
    due = false;
    const watchdog = setTimeout(() => {
      throw new Error('The API server does not answer.');
    }, STUCK_MS);
    await reconcile(cluster).catch((error: unknown) => console.error(describe(error)));
    clearTimeout(watchdog);
  }
  await sleep(PAUSE_MS);
}
