import { type BundleFiles, MAX_UNPACKED_BYTES } from '../../core/bundle.js';

const FAR_BELOW = 0.8 * MAX_UNPACKED_BYTES;
/** Text of this length is far below the limit even if it does not compress. */
const UNSAMPLED = 0.5 * MAX_UNPACKED_BYTES;
const SAMPLE = { length: 4096, every: 65_536, level: 1 };

const inBase64 = (bytes: number): number => Math.ceil(bytes / 3) * 4;
const sum = (sizes: readonly number[]): number => sizes.reduce((total, size) => total + size, 0);
const bytesOf = (texts: readonly string[]): number => sum(texts.map((text) => Buffer.byteLength(text)));

/** Samples compress worse than the whole does. */
function estimateOf(text: string): number {
  let sample = '';
  for (let at = 0; at < text.length; at += SAMPLE.every) sample += text.slice(at, at + SAMPLE.length);
  const packed = process.getBuiltinModule('node:zlib').gzipSync(sample, { level: SAMPLE.level });
  return (packed.length * text.length) / sample.length;
}

/** Compressing all takes longer than judging. So the largest files are sampled, and the others count at their full size. */
function isFarBelow(texts: readonly string[]): boolean {
  const rest = texts.toSorted((a, b) => a.length - b.length);
  let [estimate, characters] = [0, sum(rest.map(({ length }) => length))];
  while (characters > 0 && estimate + characters > UNSAMPLED) {
    const text = rest.pop()!;
    estimate += estimateOf(text);
    characters -= text.length;
  }
  return inBase64(estimate + bytesOf(rest)) < FAR_BELOW;
}

/** OLM gzips each file by itself, and stores that as base64. */
async function compressedBytesOf(texts: readonly string[]): Promise<number> {
  const gzip = (await import('node:util')).promisify((await import('node:zlib')).gzip);
  return sum(
    (await Promise.all(texts.map((text) => gzip(text, { chunkSize: 2 ** 17 })))).map(({ length }) => inBase64(length)),
  );
}

export async function unpackedBytesOf(texts: readonly string[]): Promise<BundleFiles['unpackedBytes']> {
  const compressed = isFarBelow(texts) ? undefined : await compressedBytesOf(texts);
  return (isCompressed) => (isCompressed ? compressed : bytesOf(texts));
}
