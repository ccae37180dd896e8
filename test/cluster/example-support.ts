// The example operator on a control plane that has no kubelet: this runs its process, and ends its pods.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import type { Fields } from '../support/cluster.js';
import { startControlPlane } from './support/control-plane.mjs';
import { inCheckout, launch, temporaryFolder } from './support/processes.mjs';
import { startServe } from './support/serve.mjs';

export const inExample = (path: string) => inCheckout(`examples/node-operator/${path}`);
export const objectsIn = (path: string) => loadAll(readFileSync(inExample(path), 'utf8')) as Fields[];

/** Builds the operator, and starts a control plane that keeps an audit log, with `sccout serve`. */
export async function startExampleCluster() {
  execFileSync(inCheckout('node_modules/.bin/tsc'), ['-p', inExample('tsconfig.json')]);
  const auditLog = join(temporaryFolder(), 'audit.log');
  const plane: Fields = await startControlPlane({
    apiServerFlags: [`--audit-policy-file=${inExample('audit-policy.yaml')}`, `--audit-log-path=${auditLog}`],
  });
  const serve = await startServe(plane);
  return { plane, auditLog, stop: () => serve.stop().then(plane.stop) };
}

/** Runs the operator with a token of its own account. */
export async function startOperator(plane: Fields, namespace: string) {
  const kubeconfig = await plane.kubeconfigFor(namespace, 'node-operator');
  const environment = [`KUBECONFIG=${kubeconfig}`, `WATCH_NAMESPACE=${namespace}`];
  return launch('env', [...environment, process.execPath, inExample('dist/main.js')]);
}

/** The pods of Jobs that have not ended, each with the node that the scheduler would give it. */
export async function openPods(plane: Fields, namespace: string) {
  const query = 'labelSelector=job-name&fieldSelector=status.phase=Pending';
  const { items } = await plane.must('GET', `/api/v1/namespaces/${namespace}/pods?${query}`);
  return (items as Fields[]).map(({ metadata, spec }) => {
    const [term] = spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms;
    const node: string = term.matchFields[0].values[0];
    const status = `/api/v1/namespaces/${namespace}/pods/${metadata.name}/status`;
    return {
      metadata,
      spec,
      /** Such as `check-cpu on worker-1`. */
      work: `${metadata.name.split(`-${node}-`)[0]} on ${node}`,
      end: (phase: 'Succeeded' | 'Failed') => plane.must('PATCH', status, { status: { phase } }),
    };
  });
}
