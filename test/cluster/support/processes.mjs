// Processes, folders and ports that do not outlive the run.
import { spawn, spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { eventually } from './eventually.mjs';

export const inCheckout = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

// `.ci/install-tools` puts them there.
process.env.PATH = `${process.env.PATH}${delimiter}${inCheckout('.tools/bin')}`;

export const missingPrograms = () =>
  ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl'].filter((name) => spawnSync(name, ['--help']).error);

let janitor;
function tellJanitor(news) {
  if (!janitor) {
    const script = inCheckout('test/cluster/support/janitor.mjs');
    janitor = spawn(process.execPath, [script], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
    janitor.unref();
    janitor.stdin.unref();
  }
  janitor.stdin.write(`${JSON.stringify(news)}\n`);
}

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'sccout-cluster-'));
  tellJanitor({ folder });
  return folder;
}

/** Starts a program. `end` resolves to its exit code, or to the name of the signal that ended it. */
export function launch(program, args) {
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (output += text));
  tellJanitor({ started: child.pid });
  child.on('exit', () => tellJanitor({ ended: child.pid }));
  const exited = once(child, 'close').then(([code, signal]) => code ?? signal);
  const end = (signal = 'SIGKILL') => {
    child.kill(signal);
    return exited;
  };
  return {
    pid: child.pid,
    exited,
    end,
    output: () => output,
    /** Waits until `probe` passes. If it never does, ends the program and throws its last words. */
    async ready(probe) {
      const gone = () => child.exitCode !== null || child.signalCode !== null;
      try {
        await eventually(() => gone() || probe(), { timeout: 120_000 });
        if (gone()) throw new Error(`it ended with ${await exited}`);
      } catch (cause) {
        await end();
        throw new Error(`${program} did not become ready: ${cause.message}\n${output.slice(-4000)}`, { cause });
      }
    },
  };
}

const handedOut = new Set();

/** Below the range of outgoing connections, so that none takes the port while its server restarts. */
export async function freePort() {
  const port = randomInt(15_000, 32_000);
  if (handedOut.has(port)) return freePort();
  handedOut.add(port);
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch (error) {
    if (error.code === 'EADDRINUSE') return freePort();
    throw error;
  }
  await once(server.close(), 'close');
  return port;
}
