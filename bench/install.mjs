import { join } from 'node:path';
import { SHAPES, writeInstall } from './large-install.mjs';
import { inScratchFolder, inTurns, sccout } from './process.mjs';
import { printMemory, printRatio } from './targets.mjs';

export function benchInstall({ rounds }) {
  console.log('sccout on one install with 10,000 workloads and 10,000 bindings, against 1,000 of each');
  for (const [label, shape] of Object.entries(SHAPES)) {
    inScratchFolder((folder) => {
      const paths = [1000, 10_000].map((count) => {
        writeInstall(join(folder, String(count)), count, shape);
        return join(folder, String(count));
      });
      for (const command of ['check', 'audit']) {
        const [small, large] = inTurns(
          paths.map((path) => sccout(command, path, '--format', 'json')),
          rounds,
        );
        printRatio(`${label}: ${command}`, large, small, 11);
        printMemory(`${label}: ${command}, peak memory`, large, small);
      }
    });
  }
}
