// Every file is opened here, so that no result can replace a file that the run read.
import { type BigIntStats, constants, createReadStream, fstatSync, openSync, readFileSync, statSync } from 'node:fs';
import type { Readable } from 'node:stream';

/** Unset unless the command line tracks them: the library writes no results, and keeps nothing between runs. */
let used: Set<string | number> | undefined;

/** The same for every name of a file, hard links included. */
function identityOf(file: string | number): string | undefined {
  try {
    const stats: BigIntStats =
      typeof file === 'number' ? fstatSync(file, { bigint: true }) : statSync(file, { bigint: true });
    return stats.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
  } catch {
    return undefined;
  }
}

export function trackUsedFiles(): void {
  used ??= new Set();
}

/** Takes a path or a descriptor. It is for a file that is read or written by other means than this module's. */
export function markUsed(file: string | number): void {
  used?.add(file);
}

export function wasUsed(path: string): boolean {
  const identity = identityOf(path);
  return identity !== undefined && [...(used ?? [])].some((file) => identityOf(file) === identity);
}

export function readFromDisk(path: string): Buffer {
  markUsed(path);
  return readFileSync(path);
}

export function streamFromDisk(path: string, maxBytes = Infinity): Readable {
  markUsed(path);
  return createReadStream(path, { highWaterMark: 256 * 1024, end: maxBytes - 1 });
}

/** Without O_NONBLOCK, opening a pipe that nothing writes to waits for ever. */
export function openWithoutWaiting(path: string): number {
  markUsed(path);
  return openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
}
