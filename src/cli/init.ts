import type { Command } from 'commander';
import { counted } from '../core/phrases.js';
import { repeatable } from './input-flags.js';
import { complain, withProgress } from './output.js';

async function runInit(path: string, { exclude }: { exclude?: string[] }): Promise<void> {
  const { init } = await import('../commands/init/init.js');
  const { file, installs } = await withProgress((onProgress) => init(path, { exclude, onProgress }));
  complain(`wrote ${file}, with ${counted(installs, 'install')}; run "sccout check" in its folder`);
}

export function addInitCommand(program: Command): void {
  program
    .command('init')
    .description('write a sccout.yaml that lists what was found in a folder')
    .argument('[path]', 'the folder, where the file is written too', '.')
    .option('--exclude <glob>', 'what to pass over below it; repeatable', repeatable)
    .addHelpText('after', '\nExample:\n  sccout init .')
    .action(runInit);
}
