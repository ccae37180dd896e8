/** Above the 3 MiB that the API server takes as a request's body. */
export const MAX_LINE_BYTES = 4 * 1024 * 1024;

const LINE_FEED = 0x0a;

/** Splits a stream into lines. Of a line above the limit, only the start is passed on. */
export async function readLines(
  source: AsyncIterable<Buffer>,
  onLine: (text: string, isClipped: boolean) => void,
): Promise<void> {
  const line = Buffer.allocUnsafe(MAX_LINE_BYTES);
  let length = 0;
  const finishLine = (): void => {
    onLine(line.toString('utf8', 0, Math.min(length, MAX_LINE_BYTES)), length > MAX_LINE_BYTES);
    length = 0;
  };
  for await (const chunk of source) {
    for (let start = 0; start < chunk.length;) {
      const found = chunk.indexOf(LINE_FEED, start);
      const end = found < 0 ? chunk.length : found;
      if (length < MAX_LINE_BYTES) chunk.copy(line, length, start, end);
      length += end - start;
      if (found >= 0) finishLine();
      start = end + 1;
    }
  }
  if (length > 0) finishLine();
}
