import type { Command } from 'commander';
import { addInputFlags, type InputFlags } from './input-flags.js';
import { addReportFlags, type ReportFlags } from './report-flags.js';

async function runCheck(paths: string[], flags: InputFlags & ReportFlags): Promise<void> {
  const [{ check }, { runReporting }] = await Promise.all([
    import('../commands/check/check.js'),
    import('./reporting.js'),
  ]);
  await runReporting(check, paths, flags);
}

export function addCheckCommand(program: Command): void {
  addReportFlags(addInputFlags(program.command('check')))
    .description('say whether each workload will run, and what to change if not')
    .argument(
      '[paths...]',
      'manifests, charts, kustomizations, OLM bundles, catalogues, their images, Templates or folders of them; - is standard input (default: the installs in sccout.yaml)',
    )
    .addHelpText('after', '\nExample:\n  sccout check deploy/ --openshift 4.18,4.22 -n my-operator')
    .action(runCheck);
}
