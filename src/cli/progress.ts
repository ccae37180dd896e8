import { printable } from '../report/terminal.js';

const CLEAR_LINE = '\r\u001b[K';
const INTERVAL_MS = 80;

export type OnProgress = (done: number, total: number, file: string) => void;

/** Shows how far a job has come on one line of a terminal, and wipes it at the end. Logs and pipes get nothing. */
export async function withProgress<T>(job: (onProgress: OnProgress | undefined) => Promise<T>): Promise<T> {
  const { stderr } = process;
  if (!stderr.isTTY || process.env['TERM'] === 'dumb') return job(undefined);
  let shownAt = -Infinity;
  try {
    return await job((done, total, file) => {
      if (performance.now() - shownAt < INTERVAL_MS) return;
      shownAt = performance.now();
      stderr.write(CLEAR_LINE + `${done}/${total} ${printable(file)}`.slice(0, (stderr.columns || 80) - 1));
    });
  } finally {
    stderr.write(CLEAR_LINE);
  }
}
