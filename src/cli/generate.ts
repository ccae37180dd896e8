import type { Command } from 'commander';
import { addGenerateRbacCommand } from './generate-rbac.js';
import { addGenerateSccCommand } from './generate-scc.js';

export function addGenerateCommand(program: Command): void {
  const generate = program
    .command('generate')
    .description('write the least SCC for a workload, or the least roles for an audit log')
    .addHelpText(
      'after',
      '\nExamples:\n  sccout generate scc ds/agent agent/\n  sccout generate rbac --audit-log audit.log --user shop/operator',
    );
  addGenerateSccCommand(generate);
  addGenerateRbacCommand(generate);
}
