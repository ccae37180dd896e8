import type { InstallSummary } from '../model/report.js';
import { printable } from './terminal.js';

/** An install's name for a terminal, where the working directory's bare dot would read as punctuation. */
export function installTitle(name: string, installs: readonly InstallSummary[]): string {
  const type = name === '.' ? installs.find((install) => install.name === name)?.type : undefined;
  if (type === undefined) return printable(name);
  return type === 'manifests' ? 'loose manifests' : `this ${type}`;
}
