import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, inScratchFolder, inTurns, timed } from './process.mjs';
import { printRatio } from './targets.mjs';

const deployment = (setting) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  selector:
    matchLabels: { app: api }
  template:
    metadata:
      labels: { app: api }
    spec:
      securityContext:
        ${setting}
      containers:
        - name: api
          image: registry.example/api:1.0
`;

export function benchStart() {
  console.log('sccout check on one manifest, against node -e 0');
  inScratchFolder((cwd) => {
    writeFileSync(join(cwd, 'clean.yaml'), deployment('runAsNonRoot: true'));
    writeFileSync(join(cwd, 'refused.yaml'), deployment('runAsUser: 65532'));
    const node =
      (status, ...args) =>
      () =>
        timed(process.execPath, args, { cwd, statuses: [status] });
    const [bare, clean, refused] = inTurns(
      [node(0, '-e', '0'), node(0, CLI, 'check', 'clean.yaml'), node(1, CLI, 'check', 'refused.yaml')],
      21,
    );
    printRatio('a clean manifest', clean, bare, 4);
    printRatio('a manifest with a finding', refused, bare, 4);
  });
}
