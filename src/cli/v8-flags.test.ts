import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { THRIFTY_COMPILER, THRIFTY_HEAP } from './v8-flags.js';

/** Keeps the optimiser busy with functions of many sizes to inline, and flips the flags all the while. */
const FLIPPING = `
  const flags = Object.entries(JSON.parse(process.argv[1]));
  for (let round = 0; round < 150; round++) {
    const callee = 'const f = (x) => {' + 'x = (x * 3) % 7;'.repeat(round % 40) + 'return x };';
    const hot = new Function(callee + 'return (x) => f(x) + f(x + 1) + ' + round)();
    for (let call = 0; call < 20_000; call++) {
      hot(call);
      if (call % 100 === 0) for (const [name, values] of flags) v8.setFlagsFromString(\`--\${name}=\${values[(call / 100) % 2]}\`);
    }
  }`;

test('V8 knows the flags, and bears their change while it optimises', () => {
  const flags = { ...THRIFTY_HEAP, ...(process.versions.node.startsWith('20.') && THRIFTY_COMPILER) };
  const ran = spawnSync(process.execPath, ['--eval', FLIPPING, JSON.stringify(flags)], { encoding: 'utf8' });
  expect(ran).toMatchObject({ stderr: '', status: 0 });
});
