import { exchange } from './https.mjs';
import { freePort, inCheckout, launch } from './processes.mjs';

export { eventually } from './eventually.mjs';

/**
 * Runs the built `sccout serve` beside a control plane, and waits until it is ready unless `wait` is false.
 * With `registeredUrl` it still listens on `port`, but has the API server call that address. `cli` is another
 * program, with its first arguments, to run as sccout.
 */
export async function startServe(plane, options = {}) {
  const { args = [], port = await freePort(), kubeconfig = plane.kubeconfig, registeredUrl, wait = true } = options;
  const url = `https://127.0.0.1:${port}`;
  const address = registeredUrl ? ['--url', registeredUrl, '--listen', `127.0.0.1:${port}`] : ['--url', url];
  const [program, ...first] = options.cli ?? [process.execPath, inCheckout('dist/cli.js')];
  const server = launch(program, [...first, 'serve', '--kubeconfig', kubeconfig, ...address, ...args]);

  /** `{ status, body }`. Like the kubelet's probes, it does not verify the certificate; the API server does. */
  async function get(path) {
    const { status, text } = await exchange(url + path, { rejectUnauthorized: false, agent: false });
    return { status, body: text };
  }

  const ready = () => server.ready(async () => (await get('/readyz')).status === 200);
  if (wait) await ready();
  return {
    url,
    port,
    pid: server.pid,
    get,
    ready,
    /** The value of one series, such as `sccout_cached_objects{kind="Namespace"}`. */
    async metric(series) {
      const line = (await get('/metrics')).body.split('\n').find((each) => each.startsWith(`${series} `));
      return line && Number(line.slice(series.length));
    },
    /** Everything it has printed, as text. */
    logs: server.output,
    // These three resolve to the exit code, or to the name of the signal.
    exited: server.exited,
    stop: () => server.end('SIGTERM'),
    kill: () => server.end('SIGKILL'),
  };
}
