import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inScratchFolder, inTurns, sccout, timed } from './process.mjs';
import { printMemory, printRatio } from './targets.mjs';
import { print } from './timing.mjs';

const COMMANDS = ['check', 'audit'];
const FORMATS = ['text', 'json'];
const PARSE_ONLY = fileURLToPath(new URL('parse-only.mjs', import.meta.url));

export function benchBundles({ folder, rounds }) {
  console.log(`sccout on ${folder}, against js-yaml parsing the same files`);
  const parse = () => ({ seconds: Number(execFileSync(process.execPath, [PARSE_ONLY, folder])) });
  const runs = COMMANDS.flatMap((command) => FORMATS.map((format) => [command, '--format', format]));
  const [parsed, ...results] = inTurns([parse, ...runs.map((args) => sccout(...args, folder))], rounds);
  runs.forEach((args, index) => printRatio(args.join(' '), results[index], parsed));
  runs.forEach((args, index) => printMemory(`${args.join(' ')}, peak memory`, results[index]));
}

/** With these, trivy uses the checks that are built into it, and calls no server. */
const OFFLINE = ['--skip-check-update', '--skip-version-check', '--disable-telemetry'];

const SHARE_OF_TRIVY = { check: 1 / 20, audit: 1 / 15 };

export function benchTrivy({ folder, rounds }) {
  console.log(`sccout on ${folder}, against trivy config`);
  const { error, stdout } = spawnSync('trivy', ['--version'], { encoding: 'utf8' });
  if (error) return print('not measured', 'trivy is not on the PATH');
  print('trivy', stdout.split('\n')[0]);
  const flags = ['--misconfig-scanners=kubernetes', '--cache-dir=.', '--timeout=2h', '--format=json', '--quiet'];
  const scan = () =>
    inScratchFolder((cwd) => timed('trivy', ['config', ...OFFLINE, ...flags, resolve(folder)], { cwd, statuses: [0] }));
  const runs = COMMANDS.map((command) => sccout(command, folder, '--format', 'json'));
  const [trivy, ...results] = inTurns([scan, ...runs], rounds);
  COMMANDS.forEach((command, index) => printRatio(command, results[index], trivy, SHARE_OF_TRIVY[command]));
}

export function benchTenfold({ folder, rounds }) {
  console.log(`sccout on ten copies of ${folder}, against one`);
  inScratchFolder((copies) => {
    for (let index = 0; index < 10; index++) cpSync(folder, join(copies, `copy-${index}`), { recursive: true });
    for (const command of COMMANDS) {
      const [one, ten] = inTurns(
        [join(copies, 'copy-0'), copies].map((path) => sccout(command, path, '--format', 'json')),
        rounds,
      );
      printRatio(command, ten, one, 11);
      printMemory(`${command}, peak memory`, ten, one);
    }
  });
}
