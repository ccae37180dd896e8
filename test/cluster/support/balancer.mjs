import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { freePort } from './processes.mjs';

/** Deals TCP connections to loopback ports in turn, as a Service does to its pods. */
export async function startBalancer(ports) {
  const serving = new Set(ports);
  const portOfClient = new Map();
  let turn = 0;
  const server = createServer({ noDelay: true }, (client) => {
    const port = [...serving][turn++ % serving.size];
    portOfClient.set(client, port);
    pipeline(client, connect({ port, host: '127.0.0.1', noDelay: true }), client, () => portOfClient.delete(client));
  });
  await once(server.listen(await freePort(), '127.0.0.1'), 'listening');

  function withdraw(port) {
    serving.delete(port);
    for (const [client, target] of portOfClient) if (target === port) client.destroy();
  }

  return {
    url: `https://127.0.0.1:${server.address().port}`,
    withdraw,
    restore: (port) => serving.add(port),
    async stop() {
      for (const port of ports) withdraw(port);
      await once(server.close(), 'close');
    },
  };
}
