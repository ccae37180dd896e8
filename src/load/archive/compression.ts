import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Decompress } from 'fzstd';
import { BadArchive, TooLarge } from './tar.js';

const HEAD_BYTES = 512;
/** A few bytes of zstd can expand to a block of 128 KiB, so small bites keep the output small. */
const ZSTD_BITE = 256;
/** As in zstd itself, unless it is told otherwise. */
const MAX_ZSTD_WINDOW_BYTES = 128 * 1024 * 1024;

/** A stream's first bytes, and the whole stream again. */
export async function peek(source: AsyncIterable<Buffer>): Promise<{ head: Buffer; whole: AsyncGenerator<Buffer> }> {
  const chunks = source[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < HEAD_BYTES) {
    const next = await chunks.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* whole(): AsyncGenerator<Buffer> {
    yield head;
    for (let next = await chunks.next(); !next.done; next = await chunks.next()) yield next.value;
  }
  return { head, whole: whole() };
}

async function* unzstd(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const output: Buffer[] = [];
  const decoder = new Decompress((data) => output.push(Buffer.from(data)));
  for await (const chunk of source) {
    for (let at = 0; at < chunk.length; at += ZSTD_BITE) {
      decoder.push(chunk.subarray(at, at + ZSTD_BITE));
      yield* output.splice(0);
    }
  }
  decoder.push(new Uint8Array(0), true);
  yield* output;
}

/** The decoder holds a window of the size that the frame's header asks for: its content's, if it is a single segment. */
function zstdWindowOf(head: Buffer): number {
  const [flags = 0, window = 0] = head.subarray(4);
  if ((flags & 0x20) === 0) return 2 ** (10 + (window >> 3)) * (1 + (window & 7) / 8);
  const start = 5 + ((1 << (flags & 3)) >> 1);
  return head.subarray(start, start + (1 << (flags >> 6))).reduceRight((sum, byte) => sum * 256 + byte, 0);
}

async function* decoded(format: string, output: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  try {
    yield* output;
  } catch (error) {
    if (error instanceof BadArchive || (error as NodeJS.ErrnoException).syscall) throw error;
    throw new BadArchive(`its ${format} data is cut off or damaged`);
  }
}

export function compressionOf(head: Buffer): 'gzip' | 'zstd' | undefined {
  const magic = head.toString('hex', 0, 4);
  if (magic.startsWith('1f8b')) return 'gzip';
  return magic === '28b52ffd' ? 'zstd' : undefined;
}

/** A stream as it is after gzip or zstd, which its first bytes announce. Read it to its end. */
export async function expanded(source: AsyncIterable<Buffer>): Promise<AsyncGenerator<Buffer>> {
  const { head, whole } = await peek(source);
  const format = compressionOf(head);
  if (!format) return whole;
  if (format === 'zstd' && zstdWindowOf(head) > MAX_ZSTD_WINDOW_BYTES)
    throw new TooLarge(`its zstd data needs a window of more than ${MAX_ZSTD_WINDOW_BYTES / 2 ** 20} MiB`);
  if (format === 'zstd') return decoded(format, unzstd(whole));
  const gunzip = createGunzip({ chunkSize: 256 * 1024 });
  // An error destroys the last stream, and so reaches its reader.
  return decoded(
    format,
    pipeline(Readable.from(whole, { objectMode: false }), gunzip, () => {}),
  );
}
