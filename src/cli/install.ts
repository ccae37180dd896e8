import type { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { emit } from './output.js';
import { addPolicyFlags, type PolicyFlags, policyFrom } from './policy-flags.js';

interface InstallFlags extends PolicyFlags {
  containerImage: string;
  remove?: boolean;
  output?: string;
}

async function runInstall(flags: InstallFlags): Promise<void> {
  const [policy, { installation, removal }, { toYamlStream }] = await Promise.all([
    policyFrom(flags),
    import('../serve/objects/installation.js'),
    import('../yaml/write.js'),
  ]);
  await emit(toYamlStream(flags.remove ? removal(policy) : installation(policy, flags.containerImage)), flags.output);
}

export function addInstallCommand(program: Command): void {
  addPolicyFlags(program.command('install').description('print the manifests that run sccout serve in a cluster'))
    .option('--container-image <reference>', "the image built from sccout's Dockerfile", `sccout:${manifest.version}`)
    .option('--remove', 'print what to delete, including all that serve made')
    .option('--output <file>', 'write to a file in place of standard output')
    .addHelpText(
      'after',
      '\nExamples:\n  sccout install | kubectl apply -f -\n  sccout install --remove | kubectl delete --ignore-not-found -f -',
    )
    .action(runInstall);
}
