// Every request that the operator makes. None leaves its namespace.
import { BatchV1Api, CustomObjectsApi, Watch, type KubeConfig } from '@kubernetes/client-node';
import { JOB_LABELS, type Job } from './job.js';
import { GROUP, VERSION, type NodeService, type NodeSet, type NodeSetStatus } from './resources.js';

const REWATCH_MS = 2000;
const labelSelector = Object.entries(JOB_LABELS)
  .map(([key, value]) => `${key}=${value}`)
  .join();

export class Cluster {
  readonly #namespace: string;
  readonly #batch: BatchV1Api;
  readonly #custom: CustomObjectsApi;
  readonly #watch: Watch;

  constructor(config: KubeConfig, namespace: string) {
    this.#namespace = namespace;
    this.#batch = config.makeApiClient(BatchV1Api);
    this.#custom = config.makeApiClient(CustomObjectsApi);
    this.#watch = new Watch(config);
  }

  nodeSets(): Promise<NodeSet[]> {
    return this.#list<NodeSet>('nodesets');
  }

  nodeServices(): Promise<NodeService[]> {
    return this.#list<NodeService>('nodeservices');
  }

  async jobs(): Promise<Job[]> {
    const { items } = await this.#batch.listNamespacedJob({ namespace: this.#namespace, labelSelector });
    return items as Job[];
  }

  async createJob(body: Job): Promise<void> {
    await this.#batch.createNamespacedJob({ namespace: this.#namespace, body });
  }

  /** In the foreground, so that the Job stays, and keeps its node busy, until its pod is gone. */
  async deleteJob({ metadata: { name } }: Job): Promise<void> {
    await this.#batch.deleteNamespacedJob({ namespace: this.#namespace, name, propagationPolicy: 'Foreground' });
  }

  /** Fails if the set has changed since it was read. */
  async writeStatus(set: NodeSet, status: NodeSetStatus): Promise<void> {
    const target = { group: GROUP, version: VERSION, namespace: this.#namespace, plural: 'nodesets' };
    const body = { ...set, status };
    await this.#custom.replaceNamespacedCustomObjectStatus({ ...target, name: set.metadata.name, body });
  }

  /** Calls `listener` whenever a set, a service or a Job may have changed. */
  onChange(listener: () => void): void {
    const follow = (path: string, query = {}): void => {
      const again = (error: unknown): void => {
        if (error) console.error(`Watching ${path}:`, error);
        setTimeout(() => follow(path, query), REWATCH_MS);
      };
      // A pass lists afresh, so any version will do. For the latest, the server may wait seconds and then give up.
      this.#watch.watch(path, { ...query, resourceVersion: '0' }, listener, again).catch(again);
    };
    follow(`/apis/${GROUP}/${VERSION}/namespaces/${this.#namespace}/nodesets`);
    follow(`/apis/${GROUP}/${VERSION}/namespaces/${this.#namespace}/nodeservices`);
    follow(`/apis/batch/v1/namespaces/${this.#namespace}/jobs`, { labelSelector });
  }

  async #list<T>(plural: string): Promise<T[]> {
    const target = { group: GROUP, version: VERSION, namespace: this.#namespace, plural };
    const { items } = (await this.#custom.listNamespacedCustomObject(target)) as { items: T[] };
    return items;
  }
}
