import type { Connection } from '../kube/kubeconfig.js';

export const DEFAULT_OWN_NAMESPACE = 'sccout-system';
export const POD_PORT = 9443;
export const MODES = ['enforce', 'warn'] as const;

/** What `serve` does to a cluster, wherever it runs. */
export interface Policy {
  release: string;
  /** Where it keeps its Lease, certificate and range ledger. */
  namespace: string;
  mode: (typeof MODES)[number];
  keepEdits: boolean;
  exemptNamespaces: readonly string[];
}

export interface ServeSettings extends Policy {
  connection: Connection;
  /** Where the API server reaches it. Unset in a pod, which is reached through the Service. */
  url?: URL;
  listen: { host?: string; port: number };
  /** In milliseconds. */
  certificateLifetime: number;
  logLevel: string;
}
