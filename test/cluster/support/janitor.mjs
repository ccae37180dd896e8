// Ends the processes and removes the folders of a run once its input closes, which happens however that run ends.
import { rmSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [pids, folders] = [new Set(), new Set()];
for await (const line of createInterface({ input: process.stdin })) {
  const { started, ended, folder } = JSON.parse(line);
  if (started) pids.add(started);
  if (ended) pids.delete(ended);
  if (folder) folders.add(folder);
}
for (const pid of pids) {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // Ctrl-C reached it first.
  }
}
for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
