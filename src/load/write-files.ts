import { randomUUID } from 'node:crypto';
import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { UsageError } from '../model/usage-error.js';
import type { FileChange } from '../model/workbench.js';
import { STDIN_NAME } from './paths.js';

/**
 * Saves all the changes or none. Each file is written in full beside its target and then renamed over it, so an
 * interrupted run leaves no half of one. A link stays a link, and a file keeps its permissions.
 */
export function writeChanges(changes: readonly FileChange[]): void {
  const staged = new Map<string, string>();
  const folders: string[] = [];
  let current = '';
  try {
    for (const { file, before, after } of changes) {
      current = file;
      if (file === STDIN_NAME) throw new Error('save it in a file first, or apply the diff yourself');
      const exists = existsSync(file);
      if ((exists ? readFileSync(file, 'utf8') : undefined) !== before)
        throw new Error('it has changed since it was read');
      const target = exists ? realpathSync(file) : file;
      const temporary = join(dirname(target), `.sccout-${randomUUID()}`);
      const mode = exists ? statSync(target).mode : undefined;
      // A rename would replace it all the same.
      if (exists) accessSync(target, constants.W_OK);
      const made = mkdirSync(dirname(target), { recursive: true });
      if (made) folders.push(made);
      staged.set(temporary, target);
      writeFileSync(temporary, after, { flag: 'wx', mode: mode ?? (after.startsWith('#!') ? 0o777 : 0o666) });
      if (mode !== undefined) chmodSync(temporary, mode);
    }
    folders.length = 0;
    for (const [temporary, target] of staged) renameSync(temporary, (current = target));
  } catch (error) {
    throw new UsageError(`cannot write ${current}: ${(error as Error).message}`);
  } finally {
    for (const temporary of staged.keys()) rmSync(temporary, { force: true });
    for (const folder of folders) rmSync(folder, { force: true, recursive: true });
  }
}

/** Writes one file in full or not at all. A device or pipe, such as /dev/stdout, is written to and never replaced. */
export function replaceFile(file: string, text: string): void {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (stats && !stats.isFile()) return writeFileSync(file, text);
    writeChanges([{ file, before: stats && readFileSync(file, 'utf8'), after: text }]);
  } catch (error) {
    throw error instanceof UsageError ? error : new UsageError(`cannot write ${file}: ${(error as Error).message}`);
  }
}
