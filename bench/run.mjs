// Measures the built engine, then the command line on logs and on a folder of manifests.
// Usage: npm run bench [-- DIR]
import { existsSync } from 'node:fs';
import { cpus } from 'node:os';
import { benchAuditLog } from './audit-log.mjs';
import { benchCheck } from './check.mjs';
import { benchDiagnose } from './diagnose.mjs';
import { benchDecisions, benchState } from './engine.mjs';
import { benchGo } from './go.mjs';
import { benchImage } from './image.mjs';
import { benchServe } from './serve.mjs';

const [given] = process.argv.slice(2);
const folder = given ?? '../shared/corpus/bundles';

console.log(`Node ${process.versions.node}, ${cpus()[0]?.model ?? process.arch}`);
benchDecisions();
benchState();
benchAuditLog();
benchImage();
benchDiagnose();
benchGo();
await benchServe();
if (existsSync(folder)) benchCheck(folder);
else {
  console.log(`${folder} does not exist, so sccout check was not measured. Name a folder: npm run bench -- DIR`);
  if (given) process.exitCode = 1;
}
