import { Argument, type Command } from 'commander';
import type { CommandOutline } from './completion/outline.js';
import { emit } from './output.js';

const SCRIPTS = {
  bash: async () => (await import('./completion/bash.js')).bashScript,
  zsh: async () => (await import('./completion/zsh.js')).zshScript,
  fish: async () => (await import('./completion/fish.js')).fishScript,
} satisfies Record<string, () => Promise<(commands: CommandOutline[]) => string>>;

async function runCompletion(program: Command, shell: keyof typeof SCRIPTS): Promise<void> {
  const [{ outlinesOf }, script] = await Promise.all([import('./completion/outline.js'), SCRIPTS[shell]()]);
  await emit(script(outlinesOf(program)), undefined);
}

export function addCompletionCommand(program: Command): void {
  program
    .command('completion')
    .description('print the script that completes commands, flags and rule names in a shell')
    .addArgument(new Argument('<shell>', 'the shell').choices(Object.keys(SCRIPTS)))
    .addHelpText(
      'after',
      `
Examples:
  eval "$(sccout completion bash)"   # in ~/.bashrc
  eval "$(sccout completion zsh)"    # in ~/.zshrc, after compinit
  sccout completion fish | source    # in ~/.config/fish/config.fish`,
    )
    .action((shell: keyof typeof SCRIPTS) => runCompletion(program, shell));
}
