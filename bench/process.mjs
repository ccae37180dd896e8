import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { median } from './timing.mjs';

export const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url));
export const PEAK_MEMORY = new URL('peak-memory.mjs', import.meta.url).href;

/** Reading extra certificates slows every start of Node alike, which would flatter the ratios. */
const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;

/** Runs a program to its end, with its output discarded. Status 1 means findings; anything higher spoils the figure. */
export function timed(program, args, { cwd, statuses = [0, 1] } = {}) {
  const start = performance.now();
  const { status, stderr, output, error } = spawnSync(program, args, {
    cwd,
    env,
    encoding: 'utf8',
    maxBuffer: Infinity,
    stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
  });
  const seconds = (performance.now() - start) / 1000;
  if (error || !statuses.includes(status))
    throw new Error(`${program} ${args.join(' ')} ended with status ${status}: ${error?.message ?? stderr.trim()}`);
  return { seconds, megabytes: (Number(output[3]) * 1024) / 1e6 };
}

/** A job that runs the built command line, and reports its peak memory too. */
export const sccout =
  (...args) =>
  () =>
    timed(process.execPath, ['--import', PEAK_MEMORY, CLI, ...args]);

/** Each job's median time and highest peak. The jobs take turns, so that a busy spell slows them alike. */
export function inTurns(jobs, rounds) {
  const runs = Array.from({ length: rounds }, () => jobs.map((job) => job()));
  return jobs.map((_job, index) => ({
    seconds: median(runs.map((round) => round[index].seconds)),
    megabytes: Math.max(...runs.map((round) => round[index].megabytes)),
  }));
}

export function inScratchFolder(job) {
  const folder = mkdtempSync(join(tmpdir(), 'sccout-bench-'));
  try {
    return job(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
