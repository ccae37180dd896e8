import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { packTar } from 'modern-tar';

export async function tarOf(files: Record<string, string | Uint8Array>): Promise<Buffer> {
  const entries = Object.entries(files).map(([name, body]) => ({
    header: { name, size: Buffer.byteLength(body) },
    body,
  }));
  return Buffer.from(await packTar(entries));
}

/** A header that states a size, in GNU's binary form, whatever follows it. */
export async function headerOf(name: string, size: number): Promise<Buffer> {
  const header = (await tarOf({ [name]: '' })).subarray(0, 512);
  header.writeUInt32BE(0x80_00_00_00, 124);
  header.writeBigUInt64BE(BigInt(size), 128);
  const sum = header.fill(' ', 148, 156).reduce((total, byte) => total + byte, 0);
  header.write(`${sum.toString(8).padStart(6, '0')}\0`, 148);
  return header;
}

/** Gzip members may follow each other, so a large expansion is cheap to make. */
export function gzipWithMebibytes(start: string | Buffer, mebibytes: number, fill = '\0'): Buffer {
  const member = gzipSync(Buffer.alloc(2 ** 20, fill));
  return Buffer.concat([gzipSync(start), ...Array.from({ length: mebibytes }, () => member)]);
}

/** A zstd frame with the bytes as they are, and then blocks of 128 KiB of zeros. */
export function zstdFrame(bytes: Buffer, { zeroBlocks = 0, windowBits = 17 } = {}): Buffer {
  const block = (type: number, size: number, isLast = 0) =>
    Buffer.from(Uint32Array.of((size << 3) | (type << 1) | isLast).buffer, 0, 3);
  const zeros = Array.from({ length: zeroBlocks }, () => [block(1, 2 ** 17), Buffer.of(0)]).flat();
  const head = Buffer.of(0x28, 0xb5, 0x2f, 0xfd, 0, (windowBits - 10) << 3);
  return Buffer.concat([head, block(0, bytes.length), bytes, ...zeros, block(0, 0, 1)]);
}

/** The bytes as a stream that is cut at these offsets. */
export function cutAt(bytes: Buffer, offsets: readonly number[]): Readable {
  const ends = [...offsets.map((at) => at % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  return Readable.from(ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end)));
}
