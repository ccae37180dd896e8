import { closeSync, readSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { InputError } from '../core/install.js';
import { markUsed, openWithoutWaiting } from './disk.js';
import { host } from './host.js';

export const MAX_FILE_BYTES = 64 * 1024 * 1024;

const PIPE_CHUNK_BYTES = 64 * 1024;
const PIPE_POLL_MS = 5;

export const NO_WRITER = {
  message: 'nothing was written to this pipe or device',
  help: 'check the command that feeds it',
};

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? 'unknown error';
}

export function diskProblem(file: string, error: unknown): InputError {
  const code = codeOf(error);
  switch (code) {
    case 'ENOENT':
    case 'ENOTDIR':
      return { file, message: 'no such file or folder', help: 'check the path, and where it points if it is a link' };
    case 'EACCES':
    case 'EPERM':
      return { file, message: 'permission denied', help: 'make it readable, or leave it out with --exclude' };
    case 'ERR_INVALID_ARG_VALUE':
      return { file, message: 'the path holds a zero byte', help: 'check the path' };
    case 'EISDIR':
      return { file, message: 'it is a folder', help: 'name a file' };
    case 'ELOOP':
      return {
        file,
        message: 'symbolic links lead in a circle',
        help: 'mend the link, or leave it out with --exclude',
      };
    default:
      return { file, message: `cannot be read (${code})`, help: 'check the path, or leave it out with --exclude' };
  }
}

export function tooLarge(file: string, maxBytes = MAX_FILE_BYTES): InputError {
  return {
    file,
    message: `larger than the limit of ${maxBytes < 2 ** 20 ? `${maxBytes / 2 ** 10} KiB` : `${maxBytes / 2 ** 20} MiB`}`,
    help: 'split it into smaller files, or leave it out with --exclude',
  };
}

export function notText(file: string): InputError {
  return {
    file,
    message: 'it holds zero bytes: it is not text, or is UTF-16 without a byte order mark',
    help: 'save it as UTF-8',
  };
}

export const BARE_RETURNS = {
  message: 'its lines end in a carriage return alone',
  help: 'save it with LF or CRLF line endings',
};

/** For formats whose own tools would take the whole text for one line. */
export function endsLinesInReturns(text: string): boolean {
  return !text.includes('\n') && text.trimEnd().includes('\r');
}

/** Checks text that did not come from a file of ours, such as standard input that a caller has read. */
export function checkText(file: string, text: string, maxBytes = MAX_FILE_BYTES): string | InputError {
  if (text.length > maxBytes) return tooLarge(file, maxBytes);
  return text.includes('\0') ? notText(file) : text;
}

/** As kubectl reads a file: UTF-8, unless a byte order mark says UTF-16. The mark is dropped. */
export function decode(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

export function textOf(file: string, bytes: Uint8Array, maxBytes = MAX_FILE_BYTES): string | InputError {
  if (bytes.length > maxBytes) return tooLarge(file, maxBytes);
  // Bytes are searched far faster than text beyond Latin-1. UTF-16 has zero bytes, and yet may be text.
  return bytes.includes(0) ? checkText(file, decode(bytes)) : decode(bytes);
}

/** Reads until the writer is done. */
export async function* chunksOf(descriptor: number): AsyncGenerator<Buffer> {
  const chunk = Buffer.allocUnsafe(PIPE_CHUNK_BYTES);
  for (;;) {
    try {
      const length = readSync(descriptor, chunk);
      if (length === 0) return;
      yield Buffer.from(chunk.subarray(0, length));
    } catch (error) {
      // Windows reports the end of a pipe as an error.
      if (codeOf(error) === 'EOF') return;
      if (codeOf(error) !== 'EAGAIN') throw error;
      await sleep(PIPE_POLL_MS);
    }
  }
}

/** Stops just past the size limit. */
async function drain(descriptor: number, maxBytes = MAX_FILE_BYTES): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let total = 0;
  for await (const chunk of chunksOf(descriptor)) {
    chunks.push(chunk);
    if ((total += chunk.length) > maxBytes) break;
  }
  return Buffer.concat(chunks);
}

export async function readStandardInput(file: string): Promise<string | InputError> {
  try {
    markUsed(0);
    return textOf(file, await drain(0));
  } catch (error) {
    return diskProblem(file, error);
  }
}

/** Reads a regular file, or a pipe such as the shell's `<(helm template .)`. */
export async function readText(
  file: string,
  path: string,
  { maxBytes = MAX_FILE_BYTES } = {},
): Promise<string | InputError> {
  let descriptor: number | undefined;
  try {
    const stats = host().stat(path);
    if (stats.isFile() && stats.size <= maxBytes) return textOf(file, host().read(path), maxBytes);
    // Opening it also keeps a file that is too large from being replaced by a result.
    descriptor = openWithoutWaiting(path);
    if (stats.isFile()) return tooLarge(file, maxBytes);
    const bytes = await drain(descriptor, maxBytes);
    return bytes.length > 0 ? textOf(file, bytes, maxBytes) : { file, ...NO_WRITER };
  } catch (error) {
    return diskProblem(file, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
