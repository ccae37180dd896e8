import { UsageError } from '../core/usage-error.js';
import { host } from '../host/host.js';
import type { Configuration } from '../pipeline/config/configuration.js';
import { CONFIG_NAMES } from '../pipeline/config/names.js';
import type { RunOptions } from '../pipeline/options/options.js';
import { type InputFlags, optionsFrom } from './input-flags.js';

/** The flags over the configuration file, and that file's own wishes for the output. */
export async function resolveInvocation(paths: string[], flags: InputFlags): Promise<Configuration> {
  const given = optionsFrom(paths, flags);
  const file = flags.config ?? CONFIG_NAMES.find((name) => host().exists(name)) ?? false;
  const isFound = flags.config === undefined;
  if (file !== false) return (await import('../pipeline/config/configuration.js')).configure(file, given, { isFound });
  if (paths.length === 0 && flags.source === undefined && flags.cluster === undefined)
    throw new UsageError('name at least one file or folder, such as "." for this one, or list installs in sccout.yaml');
  return { options: given, output: {} };
}

export async function resolveOptions(paths: string[], flags: InputFlags): Promise<RunOptions> {
  return (await resolveInvocation(paths, flags)).options;
}
