import { type BundleFiles, MAX_UNPACKED_BYTES } from '../../core/bundle.js';

const GZIP_HEADER_BYTES = 23;

/** OLM gzips each file by itself, and stores that as base64. */
export async function unpackedBytesOf(texts: readonly string[]): Promise<BundleFiles['unpackedBytes']> {
  const sum = (sizeOf: (text: string) => number): number => texts.reduce((total, text) => total + sizeOf(text), 0);
  const plain = sum((text) => Buffer.byteLength(text));
  const isFarBelow = (bytes: number): boolean => bytes < 0.95 * MAX_UNPACKED_BYTES;
  if (isFarBelow(((plain + texts.length * GZIP_HEADER_BYTES) * 4) / 3)) return undefined;

  const { gzipSync } = await import('node:zlib');
  const atLevel = (level: number): number => sum((text) => Math.ceil(gzipSync(text, { level }).length / 3) * 4);
  const measure = (): number => {
    // The fastest level gives more bytes than OLM's, and so clears nearly every bundle.
    const rough = atLevel(1);
    return isFarBelow(rough) ? rough : atLevel(6);
  };
  let compressed: number | undefined;
  return (isCompressed) => (isCompressed ? (compressed ??= measure()) : plain);
}
