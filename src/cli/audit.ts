import type { Command } from 'commander';
import { UsageError } from '../core/usage-error.js';
import type { IgnoreEntry } from '../pipeline/options/options.js';
import { addInputFlags, type InputFlags, repeatable } from './input-flags.js';
import { addReportFlags, type ReportFlags } from './report-flags.js';

interface AuditFlags extends InputFlags, ReportFlags {
  ownNamespace?: string[];
  accept?: string[];
}

function parseAcceptance(text: string): IgnoreEntry {
  const [rule, reason] = text.split(/=(.*)/s, 2).map((part) => part.trim());
  if (rule && reason) return { rule, reason };
  throw new UsageError("--accept takes RULE=REASON, such as 'audit/cluster-secrets=it copies certificates to tenants'");
}

async function runAudit(paths: string[], flags: AuditFlags): Promise<void> {
  const accepted = (flags.accept ?? []).map(parseAcceptance);
  const [{ audit }, { overlaid, settingsOf }, { runReporting }] = await Promise.all([
    import('../commands/audit/audit.js'),
    import('../pipeline/options/options.js'),
    import('./reporting.js'),
  ]);
  const own = { ownNamespaces: flags.ownNamespace };
  // It throws for what cannot name a namespace.
  for (const namespace of flags.ownNamespace ?? []) settingsOf({ namespace });
  await runReporting(
    ({ explain: _, installs, ignore = [], ...options }) =>
      audit({
        ...overlaid(options, own),
        installs: installs?.map((install) => overlaid(install, own)),
        ignore: [...accepted, ...ignore],
      }),
    paths,
    flags,
  );
}

export function addAuditCommand(program: Command): void {
  addReportFlags(
    addInputFlags(program.command('audit'))
      .option('--own-namespace <name>', "a namespace that counts as the install's own; repeatable", repeatable)
      .option('--accept <rule=reason>', 'accept a right, so that it no longer fails the run; repeatable', repeatable),
    'show findings in full and, for many installs, the paths of each',
  )
    .description('say how far each install reaches in a shared cluster, and which rules to remove')
    .argument(
      '[paths...]',
      'manifests, charts, kustomizations, OLM bundles, catalogues, their images, Templates or folders of them; - is standard input (default: the installs in sccout.yaml, or only the --cluster)',
    )
    .addHelpText(
      'after',
      "\nExample:\n  sccout audit bundles/1.5.0 --accept 'audit/cluster-secrets=it copies certificates to tenants'",
    )
    .action(runAudit);
}
