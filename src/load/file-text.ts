import { closeSync, constants, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ReadProblem } from '../model/install.js';

export const MAX_FILE_BYTES = 64 * 1024 * 1024;

const PIPE_CHUNK_BYTES = 64 * 1024;
const PIPE_POLL_MS = 5;

// The byte order mark stays, so that offsets count from the file's true start.
const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

export const NO_WRITER = {
  message: 'nothing was written to this pipe or device',
  help: 'check the command that feeds it',
};

export interface Reading {
  maxBytes?: number;
  /** For a file that is never edited, and that ">" in Windows PowerShell may have written. */
  takesUtf16?: boolean;
}

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? 'unknown error';
}

export function diskProblem(file: string, error: unknown): ReadProblem {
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

export function tooLarge(file: string, maxBytes = MAX_FILE_BYTES): ReadProblem {
  return {
    file,
    message: `larger than the limit of ${maxBytes < 2 ** 20 ? `${maxBytes / 2 ** 10} KiB` : `${maxBytes / 2 ** 20} MiB`}`,
    help: 'split it into smaller files, or leave it out with --exclude',
  };
}

export function notUtf8(file: string): ReadProblem {
  return {
    file,
    message: 'not UTF-8 text; it may be UTF-16, which ">" writes in Windows PowerShell, or Latin-1',
    help: 'save it as UTF-8; in PowerShell, pipe to "Out-File -Encoding utf8"',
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
export function checkText(file: string, text: string, maxBytes = MAX_FILE_BYTES): string | ReadProblem {
  if (text.length > maxBytes) return tooLarge(file, maxBytes);
  // UTF-16 without a byte order mark is valid UTF-8, with a zero in every other byte.
  return text.includes('\0') ? notUtf8(file) : text;
}

function decode(
  file: string,
  bytes: Buffer,
  { maxBytes = MAX_FILE_BYTES, takesUtf16 }: Reading = {},
): string | ReadProblem {
  if (bytes.length > maxBytes) return tooLarge(file, maxBytes);
  const isUtf16 = takesUtf16 && bytes[0] === 0xff && bytes[1] === 0xfe;
  try {
    if (isUtf16) return checkText(file, bytes.toString('utf16le'), maxBytes);
    return bytes.includes(0) ? notUtf8(file) : utf8.decode(bytes);
  } catch {
    return notUtf8(file);
  }
}

/** Without O_NONBLOCK, opening a pipe that nothing writes to waits for ever. */
export function openWithoutWaiting(path: string): number {
  return openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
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

export async function readStandardInput(file: string): Promise<string | ReadProblem> {
  try {
    return decode(file, await drain(0));
  } catch (error) {
    return diskProblem(file, error);
  }
}

/** Reads a regular file, or a pipe such as the shell's `<(helm template .)`. */
export async function readText(file: string, path: string, reading: Reading = {}): Promise<string | ReadProblem> {
  const { maxBytes = MAX_FILE_BYTES } = reading;
  let descriptor: number | undefined;
  try {
    descriptor = openWithoutWaiting(path);
    const stats = fstatSync(descriptor);
    if (stats.isFile())
      return stats.size > maxBytes ? tooLarge(file, maxBytes) : decode(file, readFileSync(descriptor), reading);
    const bytes = await drain(descriptor, maxBytes);
    if (bytes.length > 0) return decode(file, bytes, reading);
    return { file, ...NO_WRITER };
  } catch (error) {
    return diskProblem(file, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
