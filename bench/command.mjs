import { spawnSync } from 'node:child_process';
import { CLI, PEAK_MEMORY } from './process.mjs';
import { print, whole } from './timing.mjs';

/** Runs the built command line for JSON, and prints a summary of that, the wall time and the peak memory. */
export function measureCommand(args, summaryOf) {
  const start = performance.now();
  const { status, stdout, stderr, output, error } = spawnSync(
    process.execPath,
    ['--import', PEAK_MEMORY, CLI, ...args, '--format', 'json'],
    { encoding: 'utf8', maxBuffer: Infinity, stdio: ['ignore', 'pipe', 'pipe', 'pipe'] },
  );
  const seconds = (performance.now() - start) / 1000;
  if (error || !stdout) {
    console.error(`  no report: ${error?.message ?? stderr.trim()}`);
    process.exitCode = 1;
    return;
  }
  print('report', `${summaryOf(JSON.parse(stdout))}, exit status ${status}`);
  print('wall time', `${seconds.toFixed(2)} s`);
  print('peak memory', `${whole(Number(output[3]) / 1024)} MiB`);
}
