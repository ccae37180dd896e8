import { join } from 'node:path';
import { UsageError } from '../../core/usage-error.js';
import { isLink } from '../../host/checked-tree.js';
import { host } from '../../host/host.js';
import { nameOfPath, statsOf } from '../../host/paths.js';
import { writeChanges } from '../../host/write-files.js';
import { CONFIG_NAMES } from '../../pipeline/config/names.js';
import type { CheckOptions } from '../../pipeline/options/options.js';
import { entriesIn } from './entries.js';
import { configurationText } from './text.js';

/** Writes a configuration with which `check` judges what it would find in the folder. It replaces none. */
export async function init(
  folder: string,
  options: Pick<CheckOptions, 'exclude' | 'onProgress'>,
): Promise<{ file: string; installs: number }> {
  if (!statsOf(folder)?.isDirectory()) throw new UsageError(`${folder} is not a folder; name the top of a repository`);
  const files = CONFIG_NAMES.map((name) => nameOfPath(join(folder, name)));
  const existing = files.find((file) => host().exists(file) || isLink(file));
  if (existing) throw new UsageError(`${existing} exists already; edit it, or remove it to start again`);
  const entries = await entriesIn(folder, options);
  if (entries.length === 0) throw new UsageError(`found no workloads, SCCs or RBAC objects in ${folder}`);
  writeChanges([{ file: files[0]!, before: undefined, after: configurationText(entries, options.exclude) }]);
  return { file: files[0]!, installs: entries.length };
}
