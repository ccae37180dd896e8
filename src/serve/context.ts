import type { Logger } from 'pino';
import type { KubeClient } from '../kube/client.js';
import type { Metrics } from './metrics.js';
import type { ServeSettings } from './settings.js';

/** What every part of a running replica shares. */
export interface Context {
  settings: ServeSettings;
  client: KubeClient;
  log: Logger;
  metrics: Metrics;
}
