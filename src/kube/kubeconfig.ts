import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node';
import { UsageError } from '../model/usage-error.js';

export interface Connection {
  /** By default the files in `KUBECONFIG`, or else `~/.kube/config`. */
  kubeconfig?: string;
  context?: string;
  /** Use the pod's own service account. */
  inCluster?: boolean;
}

function read(file: string): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromFile(file);
  } catch (error) {
    // The rest of a YAML error quotes the file, which holds credentials.
    const [reason] = error instanceof TypeError ? ['it is no kubeconfig'] : (error as Error).message.split('\n');
    throw new UsageError(`cannot read ${file}: ${reason}. Name the cluster with --kubeconfig FILE`);
  }
  return config;
}

/** As kubectl merges: the first file to give a name wins. The library's own default would also guess at localhost. */
function merged(files: readonly string[]): KubeConfig {
  const parts = files.map(read);
  const config = new KubeConfig();
  config.loadFromOptions({
    clusters: parts.flatMap(({ clusters }) => clusters),
    users: parts.flatMap(({ users }) => users),
    contexts: parts.flatMap(({ contexts }) => contexts),
    currentContext: parts.find(({ currentContext }) => currentContext)?.currentContext,
  });
  return config;
}

export function loadKubeconfig({ kubeconfig, context, inCluster }: Connection): KubeConfig {
  if (inCluster) {
    const config = new KubeConfig();
    config.loadFromCluster();
    return config;
  }
  const listed = process.env['KUBECONFIG'] || join(homedir(), '.kube', 'config');
  const files = kubeconfig === undefined ? listed.split(delimiter).filter(Boolean) : [kubeconfig];
  const config = merged(files);
  if (context !== undefined) config.setCurrentContext(context);
  if (config.getCurrentCluster()) return config;
  const lack = config.currentContext ? `no cluster for the context "${config.currentContext}"` : 'no current context';
  const names = config.contexts.map(({ name }) => name).join(', ');
  throw new UsageError(`${files.join(', ')} has ${lack}${names && `. Choose one with --context: ${names}`}`);
}
