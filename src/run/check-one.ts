import type { Examined } from './install-result.js';
import type { JudgedInstall } from './judged-installs.js';

export async function checkOne({ judgement, target }: JudgedInstall): Promise<Examined> {
  const explain = target.options.explain ? (await import('./explain-workloads.js')).explainWorkloads : undefined;
  return { findings: judgement.findings, workloads: await explain?.(judgement) };
}
