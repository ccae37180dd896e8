import { fstatSync, statSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import type { FileChange } from '../core/editor.js';
import { UsageError } from '../core/usage-error.js';
import { markUsed } from './disk.js';
import { decode } from './file-text.js';
import { host } from './host.js';
import { statsOf, STDIN_NAME } from './paths.js';
import { BYTE_ORDER_MARK } from './save.js';

/** With the byte order mark that reading dropped, since a diff has to match the file's first line. */
export function asOnDisk(change: FileChange): FileChange {
  const { file, before, after } = change;
  const isMarked = before !== undefined && statsOf(file)?.isFile() && getBOMEncoding(host().read(file)) === 'utf-8';
  return isMarked ? { file, before: BYTE_ORDER_MARK + before, after: BYTE_ORDER_MARK + after } : change;
}

/** Saves all the changes or none. */
export function writeChanges(changes: readonly FileChange[]): void {
  if (changes.some(({ file }) => file === STDIN_NAME))
    throw new UsageError(
      `cannot write ${STDIN_NAME}: save it in a file first, or apply the diff yourself; no file was changed`,
    );
  host().write(changes);
}

/** Writes one file in full or not at all. A device or pipe, such as /dev/stdout, is written to and never replaced. */
export function replaceFile(file: string, text: string): void {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (stats && !stats.isFile()) return writeFileSync(file, text);
    writeChanges([{ file, before: stats && decode(host().read(file)), after: text }]);
  } catch (error) {
    throw error instanceof UsageError ? error : new UsageError(`cannot write ${file}: ${(error as Error).message}`);
  }
}

/** Writes a result piece by piece, since it may be larger than any string. Without a file, it goes to standard output. */
export async function writeResult(pieces: Iterable<string>, file: string | undefined): Promise<void> {
  if (file !== undefined) {
    await writeFile(file, pieces);
    markUsed(file);
    return;
  }
  // Node's own stream does not notice when a disk fills up in the middle of a write.
  const isRedirected = fstatSync(process.stdout.fd).isFile();
  for (const piece of pieces) {
    if (isRedirected) writeFileSync(process.stdout.fd, piece);
    // Waiting for each piece keeps a slow reader from having the whole result pile up in memory.
    else await new Promise((written) => process.stdout.write(piece, written));
  }
}
