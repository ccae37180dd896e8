import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';
import { INSTALLED, licencesOf, packagesApart } from './packages.mjs';

const common = {
  outdir: 'dist',
  bundle: true,
  external: INSTALLED,
  loader: { '.md': 'text' },
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
  metafile: true,
};

const rewrite = (path, change) => writeFileSync(path, change(readFileSync(path, 'utf8')));
const scriptsOf = ({ metafile }) => Object.keys(metafile.outputs).filter((path) => path.endsWith('.js'));

rmSync('dist', { recursive: true, force: true });
const library = await build({
  ...common,
  entryPoints: { index: 'src/index.ts' },
  chunkNames: 'chunks/[name]-[hash]',
  splitting: true,
  format: 'esm',
  // For the packages that are CommonJS.
  banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
});

const apart = {};
// The program is a function that src/cli/launch.ts calls.
const commandLine = await build({
  ...common,
  entryPoints: { program: 'src/cli/main.ts' },
  entryNames: '[name]-[hash]',
  plugins: [packagesApart(apart)],
  format: 'cjs',
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': 'programUrl' },
  banner: { js: '(function (require, programUrl) {"use strict";' },
  footer: { js: '})' },
  minify: true,
});
const packages = await build({
  ...common,
  entryPoints: apart,
  outExtension: { '.js': '.cjs' },
  format: 'cjs',
  minify: true,
});
const [program] = scriptsOf(commandLine);
// esbuild leaves regular expressions as written, and one character beyond ASCII makes the whole script slow to decode.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
rewrite(program, (code) => code.replace(/[\u0080-\uffff]/g, escaped));
await build({
  ...common,
  entryPoints: { cli: 'src/cli/launch.ts' },
  format: 'esm',
  define: { PROGRAM: JSON.stringify(basename(program)) },
});
chmodSync('dist/cli.js', 0o755);
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licencesOf([library, commandLine, packages]));

// A first run leaves the bytecode, for users who cannot write to the installed package.
for (const command of ['check', 'audit'])
  execFileSync(process.execPath, ['dist/cli.js', command, 'scripts/warm-up', '--no-config', '--fail-on', 'never']);
